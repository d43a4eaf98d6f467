"""Times `texelscope serve` from a slider's event until a client on loopback has decoded its frame.

    python tests/serve/bench.py build/texelscope [--backend cpu] [--size WxH] [--window WxH]

It prints JSON. The slider twists the whole picture, and sets the grey of a square at its centre, by
which the client knows whose frame it has.
"""

import argparse
import asyncio
import itertools
import json
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from client import Point, Viewer, connect, names_in, serving

CHART = Path(__file__).resolve().parents[2] / "assets/charts/chart.png"
SCRIPT = """img = load({chart}, address="mirror", filter="linear")
size({width}, {height})
twist = param(0.5, 0, 1)
dx = u - 0.5
dy = v - 0.5
a = 4 * twist * exp(-4 * (dx**2 + dy**2))
px = (0.5 + dx*cos(a) - dy*sin(a)) * img.shape[1]
py = (0.5 + dx*sin(a) + dy*cos(a)) * img.shape[0]
out = where((abs(dx) < 0.04) & (abs(dy) < 0.04), twist, sample(img, px, py).rgb)
"""


class Slider:
    def __init__(self, viewer: Viewer, left: Point, right: Point, square: Point) -> None:
        self.viewer, self.left, self.right, self.square = viewer, left, right, square

    async def pull(self, value: float) -> None:
        x = self.left[0] + (self.right[0] - self.left[0]) * value
        await self.viewer.point((x, self.left[1]), 1)

    def shown(self) -> float:
        return float(self.viewer.colour(self.square)[0] / 255)

    async def latency_ms(self, value: float) -> float:
        await asyncio.sleep(0.005)
        start = time.perf_counter()
        await self.pull(value)
        await self.viewer.until(lambda: abs(self.shown() - value) < 0.04)
        return float(self.viewer.frames[-1].time - start) * 1000

    async def rate(self, seconds: float) -> dict[str, float]:
        """Of frames with a new picture, while a 125 Hz mouse sweeps to and fro."""
        greys = [self.shown()]
        first = len(self.viewer.frames)
        self.viewer.on_frame = lambda: greys.append(self.shown())
        start = time.perf_counter()
        while (now := time.perf_counter() - start) < seconds:
            await self.pull(0.1 + 0.8 * abs(now % 1 * 2 - 1))
            await asyncio.sleep(0.008)
        pictures = sum(a != b for a, b in itertools.pairwise(greys))
        sent = sum(frame.bytes for frame in self.viewer.frames[first:])
        return {
            "frames_a_second": round(pictures / now, 1),
            "megabits_a_second": round(sent * 8e-6 / now, 1),
        }


async def measure(viewer: Viewer, runs: int) -> dict[str, Any]:
    description = await viewer.settle()
    if description["error"]:
        raise RuntimeError(description["error"])
    ends = [await viewer.find("twist", (part, 0.5)) for part in (0, 1)]
    slider = Slider(viewer, ends[0], ends[1], await viewer.find("Picture"))
    await slider.pull(0.5)
    times = sorted([await slider.latency_ms(0.1 + i * 0.3 % 0.8) for i in range(runs)])
    rate = await slider.rate(3)
    await viewer.send("pointer")
    start = time.perf_counter()
    await viewer.settle()
    exact = viewer.frames[-1].time - start
    return {
        "status": [
            n for n in names_in(description) if n.startswith(("CUDA", "CPU", "Ext", "Stag"))
        ],
        "median_ms": round(statistics.median(times), 2),
        "p95_ms": round(times[len(times) * 95 // 100], 2),
        **rate,
        "until_exact_ms": round(exact * 1000),
    }


def size(text: str) -> tuple[int, int]:
    width, height = text.split("x")
    return int(width), int(height)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--size", type=size, default=(3840, 2160), help="of the result")
    parser.add_argument("--window", type=size, default=(1600, 900))
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    width, height = options.size
    script = SCRIPT.format(chart=repr(str(CHART)), width=width, height=height)
    with tempfile.TemporaryDirectory() as state:
        environment = os.environ | {"XDG_STATE_HOME": state}
        async with (
            serving(
                options.program, "-e", script, "--backend", options.backend, env=environment
            ) as server,
            connect(server.url, options.window) as viewer,
        ):
            figures = await measure(viewer, options.runs)
    print(json.dumps({"size": options.size, "window": options.window, **figures}))


if __name__ == "__main__":
    asyncio.run(main())
