"""Records the slopes of PyTorch's grid_sample by its grid, where they are most easily wrong.

    python -m tests.sampling.libraries.record_slopes

slopes.txt has a line for each call: the texture, the coordinates' convention, the address mode and
the filter. Row k of slopes.TEXTURE.npy is for that texture's k-th line, and has for each point of
TEXTURE.edges.CONVENTION.npy the sum of its channels, then that sum's slope along each axis.
"""

import importlib
import itertools
from pathlib import Path

import numpy as np

from tests.sampling.libraries.record import BY_GRID, FILTERS, Array, grids_of, make_inputs
from tests.support import library_names as names


def edge_indices(size: Array) -> Array:
    """Along each axis in turn, every centre and edge of a texel, through two reflections.

    A long axis has only its first few centres.
    """
    random = np.random.default_rng(0)
    sweeps = []
    for axis, count in enumerate(size):
        along = np.arange(-2 * count - 1, 3 * count + 1, 0.5) if count < 10 else np.arange(-1, 4)
        sweep = np.rint(random.random((len(along), len(size))) * (size - 1) * 4) / 4
        sweep[:, axis] = along
        sweeps.append(sweep)
    return np.concatenate([*sweeps, random.random((24, len(size))) * (size + 5) - 3])


def slopes(texels: Array, points: Array, coords: str, address: str, kind: str) -> Array:
    torch = importlib.import_module("torch")
    leaf = torch.from_numpy(points.astype(texels.dtype)).requires_grad_()
    grid = leaf
    if points.shape[1] == 1:  # a line becomes an image of one row, sampled along its middle
        texels, grid = texels[None], torch.nn.functional.pad(leaf, (0, 1))
    result = torch.nn.functional.grid_sample(
        torch.from_numpy(np.moveaxis(texels, -1, 0)[None].copy()),
        grid.reshape((1,) * grid.shape[1] + grid.shape),
        mode=names.TORCH_MODES[kind],
        padding_mode=names.TORCH_PADDINGS[address],
        align_corners=coords == "ndc_corners",
    )
    sums = result.reshape(-1, len(points)).sum(0)
    sums.sum().backward()
    return np.column_stack([sums.detach().numpy(), leaf.grad.numpy()])


def main() -> None:
    folder = Path(__file__).parent
    lines = [f"# torch {importlib.import_module('torch').__version__}"]
    for texture in ["f32", "f64", "tiny", "line", "volume", "row", "rod"]:
        texels, _ = make_inputs(texture, 1)
        np.save(folder / f"{texture}.npy", texels)
        size = np.array(texels.shape[-2::-1])
        grids = grids_of(edge_indices(size), size)
        results = []
        for (coords, address), kind in itertools.product(BY_GRID, FILTERS):
            if (len(size), kind) == (3, "cubic"):
                continue
            points = grids[coords].astype(texels.dtype)
            np.save(folder / f"{texture}.edges.{coords}.npy", points)
            results.append(slopes(texels, points, coords, address, kind))
            lines.append(f"{texture} {coords} {address} {kind}")
        np.save(folder / f"slopes.{texture}.npy", np.ascontiguousarray(results))
    (folder / "slopes.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
