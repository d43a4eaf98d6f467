"""Times the installed Python module beside PyTorch: `python tests/bench/module.py cpu|cuda`."""

import functools
import itertools
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import texelscope as ts
import torch
from torch.nn.functional import grid_sample

DEVICE = sys.argv[1]
STEPS = 200
FIT = ts.Script("""
h = param((1, 0, 0, 0, 1, 0, 0, 0))
gx = 2 * u - 1; gy = 2 * v - 1
w = h[6] * gx + h[7] * gy + 1
warped = sample(img, (h[0] * gx + h[1] * gy + h[2]) / w, (h[3] * gx + h[4] * gy + h[5]) / w,
                coords="ndc")
loss = mean((warped - goal) ** 2)
slope = grad(loss, h)
""")


def wait() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def seconds(work: Callable[[], object], calls: int, rounds: int = 7, waiting: bool = True) -> float:
    """The median time of one call, with or without the wait for the GPU."""
    time.sleep(0.3)  # PyTorch's threads spin for a while after its last call
    times = []
    for _ in range(rounds + 1):
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        if waiting:
            wait()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times[1:])


def time_import() -> None:
    code = "import numpy, time; t = time.perf_counter(); import texelscope; print(time.perf_counter() - t)"
    times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
    print(f"import after NumPy: {statistics.median(times) * 1e3:.1f} ms")


def time_calls() -> None:
    image, at = torch.rand(8, 8, 3, device=DEVICE), torch.rand(8, 8, device=DEVICE)
    script, counter = ts.Script("k = param(1); sample(img, x * k, y * k)"), itertools.count()
    calls: dict[str, Callable[[], object]] = {
        "ts.sample": lambda: ts.sample(image, at, at, address="mirror"),
        "ts.evaluate": lambda: ts.evaluate("sample(img, x * k, y * k)", img=image, k=0.5),
        "a Script, with a new param": lambda: script(img=image, k=next(counter) * 1e-6),
        "ts.evaluate, with a new number": lambda: ts.evaluate(
            "img * k", img=image, k=next(counter)
        ),
    }
    if DEVICE == "cpu":
        calls["ts.sample, NumPy"] = functools.partial(
            ts.sample, image.numpy(), at.numpy(), at.numpy()
        )
    for name, call in calls.items():
        print(f"host time of {name}: {seconds(call, 200, 15, waiting=False) * 1e6:.1f} us")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for _ in range(100_000):
        script(img=image, k=next(counter) * 1e-6)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    print(f"peak memory over 100,000 more calls: {grown:+} KiB")


def grid_of(h: Any, height: int, width: int) -> Any:
    gx = (torch.arange(width, device=DEVICE) * 2 + 1) / width - 1
    gy = ((torch.arange(height, device=DEVICE) * 2 + 1) / height - 1)[:, None]
    w = h[6] * gx + h[7] * gy + 1
    return torch.stack(
        [(h[0] * gx + h[1] * gy + h[2]) / w, (h[3] * gx + h[4] * gy + h[5]) / w], -1
    )[None]


def time_sampling() -> None:
    sizes = [(256, 256), (512, 512), (1024, 1024), (2160, 3840)]
    formats = {"NCHW": torch.contiguous_format, "channels last": torch.channels_last}
    for (height, width), name, filter in itertools.product(sizes, formats, ["linear", "cubic"]):
        image = torch.rand(1, 3, height, width, device=DEVICE).contiguous(
            memory_format=formats[name]
        )
        grid = grid_of([0.9, 0.2, 0, -0.2, 0.9, 0, 0, 0], height, width)
        theirs = functools.partial(grid_sample, image, grid, "bi" + filter, "border", False)
        ours = functools.partial(
            ts.sample, image, grid[..., 0], grid[..., 1],
            layout="NCHW", coords="ndc", filter=filter, cubic_a=-0.75,
        )  # fmt: skip
        torch.testing.assert_close(ours().permute(0, 3, 1, 2), theirs(), atol=2e-3, rtol=0)
        calls = 50 if DEVICE == "cuda" else max(1, 2**20 // (height * width))
        mine, peer = seconds(ours, calls) * 1e3, seconds(theirs, calls) * 1e3
        print(
            f"{width}x{height} {name} {filter}: {mine:.3f} ms, grid_sample {peer:.3f}, {mine / peer:.2f}x"
        )


def time_fit(side: int = 512) -> None:
    truth = [1.02, 0.03, 0.02, -0.03, 0.98, -0.01, 0.01, 0.02]
    image = torch.nn.functional.interpolate(
        torch.rand(1, 3, 8, 8, device=DEVICE), side, mode="bicubic"
    )
    goal = grid_sample(image, grid_of(truth, side, side), "bilinear", "border", False)
    arrays = {"img": image[0].permute(1, 2, 0), "goal": goal[0].permute(1, 2, 0)}

    def by_autograd(h: Any) -> None:
        warped = grid_sample(image, grid_of(h, side, side), "bilinear", "border", False)
        ((warped - goal) ** 2).mean().backward()

    def by_script(h: Any) -> None:
        h.grad = FIT(h=h, outputs=["loss", "slope"], **arrays)[1].to(h)

    def fit(slope: Callable[[Any], None]) -> None:
        h = torch.tensor([1.0, 0, 0, 0, 1, 0, 0, 0], device=DEVICE, requires_grad=True)
        optimiser = torch.optim.Adam([h], 2e-3)
        for _ in range(STEPS):
            optimiser.zero_grad()
            slope(h)
            optimiser.step()
        np.testing.assert_allclose(h.tolist(), truth, atol=2e-3)

    mine, peer = (seconds(functools.partial(fit, way), 1, 1) for way in (by_script, by_autograd))
    print(f"a homography fit at {side}x{side}, {STEPS} steps: {mine:.2f} s, autograd {peer:.2f}")


if __name__ == "__main__":
    torch.manual_seed(0)
    print(
        torch.cuda.get_device_name()
        if DEVICE == "cuda"
        else f"CPU, {torch.get_num_threads()} threads"
    )
    time_import()
    time_calls()
    time_sampling()
    time_fit()
