"""Records 100 seeded warps made by the real OpenCV, PyTorch and SciPy, for the tests of `match`.

    python -m tests.inspect.match_cases.record

cases.txt has a line for each, with tabs between: the texture, the reference's type, the script's
last line, and the true settings: address, border, filter, coords, like, and `bgr` if the channels
were swapped. Row k of references.TYPE.npy is the k-th reference of that type.
"""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tests.support import library_names as names

Array = NDArray[Any]

SIZE = (14, 18)


def make_textures(random: np.random.Generator) -> dict[str, Array]:
    """Noise, and a picture with smooth shading and an edge; each in 8 bits and as floats."""
    y, x = np.mgrid[:20, :24]
    smooth = np.stack([np.sin(x / 4 + y / 7), np.cos(y / 3), np.sin(x * y / 60)], -1)
    smooth = 0.45 + 0.3 * smooth + 0.2 * (x + y > 20)[..., None]
    textures = {}
    for name, values in {"noise": random.random((20, 24, 3)), "smooth": smooth}.items():
        textures[f"{name}.uint8"] = np.rint(values * 255).astype(np.uint8)
        textures[f"{name}.float32"] = values.astype(np.float32)
    return textures


def make_map(random: np.random.Generator, ndc: bool) -> tuple[str, list[Array]]:
    """An affine map that leaves the texture on every side, as script text and as arrays."""
    angle, zoom = random.uniform(-0.7, 0.7), random.uniform(1.5, 2.3)
    matrix = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    offset = np.array([11.5, 9.5]) - matrix @ [8.5, 6.5] + random.uniform(-1, 1, 2)
    rows = np.column_stack([matrix, offset])
    if ndc:
        rows = rows / [[12], [10]] - [0, 0, 1]
    y, x = np.mgrid[: SIZE[0], : SIZE[1]].astype(np.float32)
    terms = [[round(float(value), 4) for value in row] for row in rows]
    text = ", ".join(f"{a} * x + {b} * y + {c}" for a, b, c in terms)
    return text, [a * x + b * y + c for a, b, c in terms]


def warp(like: str, texture: Array, at: list[Array], settings: dict[str, Any]) -> Array:
    address, kind = settings["address"], settings["filter"]
    border = settings["border"] * (255 if texture.dtype == np.uint8 else 1)
    if like == "opencv":
        cv2 = importlib.import_module("cv2")
        flags = getattr(cv2, f"INTER_{kind.upper()}")
        mode = getattr(cv2, f"BORDER_{names.OPENCV_BORDERS[address]}")
        return np.asarray(cv2.remap(texture, *at, flags, None, mode, (border,) * 4))
    if like == "scipy":
        run = importlib.import_module("scipy.ndimage").map_coordinates
        options = (
            None,
            names.SCIPY_ORDERS[kind],
            names.SCIPY_MODES[address],
            border,
            kind == "cubic",
        )
        return np.stack([run(texture[..., c], at[::-1], *options) for c in range(3)], -1)
    torch = importlib.import_module("torch")
    floats = texture / np.float32(255) if texture.dtype == np.uint8 else texture
    planes = torch.nn.functional.grid_sample(
        torch.from_numpy(floats).permute(2, 0, 1)[None],
        torch.from_numpy(np.stack(at, -1))[None],
        mode=names.TORCH_MODES[kind],
        padding_mode=names.TORCH_PADDINGS[address],
        align_corners=settings["coords"] == "ndc_corners",
    )
    result = np.asarray(planes[0].permute(1, 2, 0).numpy())
    if texture.dtype == np.uint8:
        return np.asarray(np.rint(result.clip(0, 1) * 255).astype(np.uint8))
    return result


def choose_settings(random: np.random.Generator, like: str) -> dict[str, Any]:
    filters = ["nearest", "linear", "cubic"] + ["bspline"] * (like == "scipy")
    settings: dict[str, Any] = {
        "address": str(random.choice(list(names.SCIPY_MODES))),
        "border": float(random.choice([0, 0, 0.4, 1])),
        "filter": str(random.choice(filters)),
        "coords": "index",
    }
    if like == "torch":
        corners = random.random() < 0.5
        reflection = "reflect101" if corners else "mirror"
        settings["address"] = str(random.choice(["clamp", "border", reflection]))
        settings["coords"] = "ndc_corners" if corners else "ndc"
    if like == "torch" or settings["address"] != "border":
        settings["border"] = 0.0
    return settings


def main() -> None:
    folder = Path(__file__).parent
    random = np.random.default_rng(6)
    textures = make_textures(random)
    for name, texture in textures.items():
        np.save(folder / f"{name}.npy", texture)
    lines = []
    references: dict[str, list[Array]] = {"uint8": [], "float32": []}
    for case in range(100):
        like = ("opencv", "torch", "scipy")[case % 3]
        dtype = "uint8" if random.random() < 0.6 else "float32"
        name = f"{random.choice(['noise', 'smooth'])}.{dtype}"
        settings = choose_settings(random, like)
        text, at = make_map(random, like == "torch")
        swapped = like == "opencv" and random.random() < 0.3
        result = warp(like, textures[name], at, settings)
        references[dtype].append(result[..., ::-1] if swapped else result)
        truth = " ".join(map(str, [*settings.values(), like, "bgr" if swapped else "rgb"]))
        lines.append(f"{name}\t{dtype}\tout = sample(img, {text})\t{truth}\n")
    (folder / "cases.txt").write_text("".join(lines))
    for dtype, arrays in references.items():
        np.save(folder / f"references.{dtype}.npy", np.stack(arrays))
    for library in ("cv2", "torch", "scipy"):
        print(library, importlib.import_module(library).__version__)


if __name__ == "__main__":
    main()
