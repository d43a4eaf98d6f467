"""The benchmark's workloads: each as a script, and as array code that any peer can run."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
GAIN = (1.1, 0.9, 1.05, 1.0)
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
KERNEL = tuple(math.comb(8, k) / 256 for k in range(9))
ANGLE, TWIST, CUBIC_A = 0.5, 0.8, -0.75  # PyTorch and OpenCV have only this cubic

SWIRL = f"""
twist = param({TWIST}, -4, 4)
dx = x - width / 2
dy = y - height / 2
a = twist * exp(-(dx**2 + dy**2) / (height / 2)**2)
out = sample(img, width/2 + dx*cos(a) - dy*sin(a), height/2 + dx*sin(a) + dy*cos(a),
             address="mirror", filter="FILTER", cubic_a={CUBIC_A})
"""


@dataclass
class Workload:
    name: str
    script: str
    inputs: Callable[[int, int], dict[str, Array]]  # from a width and a height
    formula: Callable[..., Array]  # of an array library and the inputs
    tolerance: float  # on data in 0...1; relative for larger results


def noise(*shape: int) -> Array:
    return np.random.default_rng(shape).random(shape, np.float32)


def rgba(width: int, height: int) -> dict[str, Array]:
    return {"img": noise(height, width, 4)}


def frames(width: int, height: int) -> dict[str, Array]:
    shape = (16, height // 4, width // 4, 3)
    return {"frames": np.random.default_rng(0).integers(0, 256, shape, np.uint8)}


def centred(xp: Any, height: int, width: int) -> tuple[Array, Array]:
    dx = xp.arange(width, dtype=xp.float32) - width / 2
    return dx[None, :], xp.arange(height, dtype=xp.float32)[:, None] - height / 2


def swirl_map(xp: Any, height: int, width: int) -> tuple[Array, Array]:
    dx, dy = centred(xp, height, width)
    a = TWIST * xp.exp(-(dx**2 + dy**2) / (height / 2) ** 2)
    cos, sin = xp.cos(a), xp.sin(a)
    return width / 2 + dx * cos - dy * sin, height / 2 + dx * sin + dy * cos


def taps(xp: Any, x: Array, size: int, cubic: bool = False) -> list[tuple[Array, Array]]:
    """Mirrored indices and their weights, which gain an axis for the channels."""
    whole = xp.floor(x)
    t = (x - whole)[..., None]
    s, a = 1 - t, CUBIC_A
    weights = [s, t]
    if cubic:
        inner = [((a + 2) * d - (a + 3)) * d * d + 1 for d in (t, s)]
        weights = [a * t * s * s, *inner, a * t * t * s]
    indices = [(whole.astype(xp.int32) + k - cubic) % (2 * size) for k in range(len(weights))]
    return [(xp.minimum(i, 2 * size - 1 - i), w) for i, w in zip(indices, weights, strict=True)]


def grade(xp: Any, img: Array, gain: Array, row: Array) -> Array:
    return xp.clip((img * gain + row * 0.1) * 2 / (1 + img), 0, 1)


def swirl(xp: Any, img: Array, cubic: bool = False) -> Array:
    height, width = img.shape[:2]
    x, y = swirl_map(xp, height, width)
    across, down = taps(xp, x, width, cubic), taps(xp, y, height, cubic)
    return sum(wy * sum(wx * img[j, i] for i, wx in across) for j, wy in down)


def inertia(xp: Any, m: Array) -> Array:
    dx, dy = centred(xp, *m.shape[:2])
    return xp.sum(m[..., 0] * (dx * math.cos(ANGLE) + dy * math.sin(ANGLE)) ** 2, dtype=xp.float64)


def batch(xp: Any, frames: Array) -> Array:
    def axis(size: int) -> list[tuple[Array, Array]]:
        return taps(xp, (xp.arange(size * 2 // 3, dtype=xp.float32) + 0.5) * 1.5 - 0.5, size)

    down, across = map(axis, frames.shape[1:3])
    small: Array = sum(
        wy[:, None] * wx * frames[:, j[:, None], i] for j, wy in down for i, wx in across
    )
    planes = [(small[..., c] / 255 - MEAN[c]) / STD[c] for c in range(3)]
    return xp.stack(planes, axis=1)


def blur(xp: Any, img: Array) -> Array:
    height, width = img.shape[:2]
    rows: Array = sum(w * img[:, k : width - 8 + k] for k, w in enumerate(KERNEL))
    return sum(w * rows[k : height - 8 + k] for k, w in enumerate(KERNEL))


def look_up(xp: Any, img: Array, lut: Array) -> Array:
    size = lut.shape[0]
    red, green, blue = (taps(xp, img[..., c] * (size - 1), size) for c in range(3))
    return sum(wb * wg * wr * lut[b, g, r] for b, wb in blue for g, wg in green for r, wr in red)


# White noise turns a coordinate's last bit, a thousandth of a pixel here, into as large an error.
WORKLOADS = [
    Workload(
        "grade",
        "clip((img*gain + row*0.1) * 2 / (1+img), 0, 1)",
        lambda w, h: rgba(w, h) | {"gain": np.array(GAIN, np.float32), "row": noise(h, 1, 1)},
        grade,
        1e-6,
    ),
    Workload("swirl_linear", SWIRL.replace("FILTER", "linear"), rgba, swirl, 1e-2),
    Workload(
        "swirl_cubic",
        SWIRL.replace("FILTER", "cubic"),
        rgba,
        lambda xp, img: swirl(xp, img, cubic=True),
        1e-2,
    ),
    Workload(
        "inertia",
        f"t = param({ANGLE}); dx = x - width / 2; dy = y - height / 2\n"
        "moment = sum(m * (dx*cos(t) + dy*sin(t))**2, dtype=float64)\n"
        "stack([moment, grad(moment, t)])",
        lambda w, h: {"m": noise(h, w, 1)},
        inertia,
        1e-5,
    ),
    Workload(
        "batch",
        "frames = load('frames.npy', layout='NHWC', normalize=True)\n"
        "size(frames.shape[2] * 2 // 3, frames.shape[1] * 2 // 3)\n"
        f"to_layout((sample(frames, u, v, coords='normalized') - {MEAN}) / {STD}, 'NCHW')",
        frames,
        batch,
        1e-2,
    ),
    Workload(
        "blur",
        f"rows = 0; out = 0; kernel = {KERNEL}\n"
        "for k, w in enumerate(kernel): rows += w * img[:, k : width - 8 + k]\n"
        "for k, w in enumerate(kernel): out += w * rows[k : height - 8 + k]",
        rgba,
        blur,
        1e-6,
    ),
    Workload(
        "look_up",
        "sample(lut, img.r, img.g, img.b, coords='unit')",
        lambda w, h: {"img": noise(h, w, 3), "lut": noise(33, 33, 33, 3)},
        look_up,
        1e-4,
    ),
]
