"""Draws the two diagrams of docs/sampling.md. Its pictures are exports of the examples."""

import math
from collections.abc import Callable
from pathlib import Path

COLOURS = ["#ef476f", "#d98a00", "#06a77d", "#4c7cf3"]


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def line(points: list[tuple[float, float]], colour: str, width: float = 1) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def save(name: str, height: int, parts: list[str]) -> None:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" '
        'font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="#fff"/>'
    )
    (Path(__file__).parent / name).write_text("\n".join([head, *parts, "</svg>\n"]))


def pixel_centres() -> list[str]:
    conventions: dict[str, Callable[[float], float]] = {
        "index": lambda i: i,
        "texel": lambda i: i + 0.5,
        "normalized": lambda i: (i + 0.5) / 4,
        "unit": lambda i: i / 3,
        "ndc": lambda i: (2 * i + 1) / 4 - 1,
        "ndc_corners": lambda i: 2 * i / 3 - 1,
    }
    parts = []
    for i, colour in enumerate(COLOURS):
        parts.append(f'<rect x="{150 + 140 * i}" y="14" width="140" height="50" fill="{colour}"/>')
        parts.append(f'<circle cx="{220 + 140 * i}" cy="39" r="5" fill="#fff"/>')
    for row, (name, place) in enumerate(conventions.items()):
        y = 92 + 28 * row
        parts.append(text(14, y, name, "start"))
        for half in range(9):
            label = f"{place(half / 2 - 0.5):.3g}"
            parts.append(text(150 + 70 * half, y, label, colour="#222" if half % 2 else "#999"))
    return parts


def keys(d: float, a: float) -> float:
    return (d - 1) * ((a + 2) * d * d - d - 1) if d < 1 else a * (d - 1) * min(d - 2, 0) ** 2


def bspline(d: float) -> float:
    return (max(2 - d, 0) ** 3 - 4 * max(1 - d, 0) ** 3) / 6


def prefiltered(d: float) -> float:
    root = math.sqrt(3)
    return sum(root * (root - 2) ** abs(k) * bspline(abs(d - k)) for k in range(-2, 7))


def cubic_kernels() -> list[str]:
    kernels: dict[str, Callable[[float], float]] = {
        "Keys, a = -0.5: cubic, Vulkan, CV-CUDA": lambda d: keys(d, -0.5),
        "Keys, a = -0.75: OpenCV, PyTorch": lambda d: keys(d, -0.75),
        "Prefiltered spline: SciPy": prefiltered,
        "B-spline: bspline": bspline,
    }
    parts = []
    for d in range(4):
        parts.append(line([(60 + 220 * d, 20), (60 + 220 * d, 300)], "#ddd"))
        parts.append(text(60 + 220 * d, 318, str(d)))
    for weight in (0, 0.5, 1):
        parts.append(line([(60, 260 - 230 * weight), (720, 260 - 230 * weight)], "#ddd"))
        parts.append(text(50, 265 - 230 * weight, f"{weight:g}", "end"))
    parts.append(text(390, 336, "weight against distance, in texels"))
    for row, ((name, kernel), colour) in enumerate(zip(kernels.items(), COLOURS, strict=True)):
        curve = [(60 + 5.5 * i, 260 - 230 * kernel(i / 40)) for i in range(121)]
        parts += [line(curve, colour, 2), text(300, 56 + 22 * row, name, "start", colour)]
    return parts


if __name__ == "__main__":
    save("pixel_centres.svg", 250, pixel_centres())
    save("cubic_kernels.svg", 350, cubic_kernels())
