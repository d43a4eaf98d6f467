"""Records a GPU's texture unit through CuPy, with none of Texelscope's code.

    python record.py FOLDER

NAME.texels.npy is the texture, channels last; integers are read as normalised floats.
NAME.coords.npy is (2, N, dimensions), x first: unnormalised, then normalised.
NAME.expected.npy is (2, 4, 2, N, channels): by normalised; by wrap, clamp, mirror and border; by
point and linear. The border is 0, or (0.25, 0.5, 0.7, 1) if the name ends in -border.

This makes the cases in CASES. The folder's other recordings have the same form.
"""

import importlib
import itertools
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TYPES = {"u8": "u1", "i8": "i1", "u16": "u2", "i16": "i2", "f16": "f2", "f32": "f4"}
# Type, size, channels and perhaps a kind of content.
CASES = """
    u8-37-c1 f32-37-c2-border f16-37-c1-nonfinite f32-9x11-c1-border u16-9x11-c2
    i8-37-c1 i8-9x11-c2-border i8-5x6x7-c1 i16-9x11-c2-border i16-5x6x7-c1
    f16-5x6x7-c4-border f32-5x6x7-c4-spread f32-5x6x7-c2-nonfinite f32-5x6x7-c1-edges
    f32-9x11-c2-tiny f16-9x11-c2-tiny u8-8193x3-c1 u8-70001-c1 u8-4097x2x3-c1 u8-3x2x8193-c1
    u8-2300x2x3-c1 u8-2301x2x3-c1
"""
KERNEL = """
extern "C" __global__ void fetch(cudaTextureObject_t t, const float* at, float4* out, int k) {
  at += blockIdx.x * k;
  out[blockIdx.x] = k == 1   ? tex1D<float4>(t, at[0])
                    : k == 2 ? tex2D<float4>(t, at[0], at[1])
                             : tex3D<float4>(t, at[0], at[1], at[2]);
}
"""
POINTS = 200


def make_texels(name: str, random: np.random.Generator) -> Array:
    type_name, size, channels = name.split("-")[:3]
    shape = (*map(int, size.split("x")), int(channels[1:]))
    dtype = np.dtype(TYPES[type_name])
    pick = random.integers(0, 20, shape)
    if dtype.kind != "f":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        whole = np.select([pick == 0, pick == 1], [low, high], random.integers(low, high, shape))
        return whole.astype(dtype)
    spread = 100 if name.endswith("spread") else 6
    values = random.normal(size=shape) * 2.0 ** random.integers(-spread, spread, shape)
    if name.endswith("tiny"):
        values = np.where(pick < 10, -0.0, values * float(np.finfo(dtype).smallest_normal) / 8)
    if name.endswith("nonfinite"):
        values = np.select([pick == 0, pick == 1, pick == 2], [np.nan, np.inf, -np.inf], values)
    return values.astype(dtype)


def make_coords(name: str, size: Array, random: np.random.Generator) -> Array:
    at = random.random((POINTS, len(size))) * (size + 2) - 1
    at[0::5] = (random.random(at[0::5].shape) * 7 - 3) * size
    at[1::5] = np.rint(at[1::5] * 512) / 512
    at[2::5] = np.rint(at[2::5] * 2) / 2 + random.integers(-2, 3, at[2::5].shape) / 256
    both = np.stack([at, at / size])
    if name.endswith("edges"):
        wild = random.choice([np.nan, np.inf, -np.inf, -1e-40, 1e30, -3e9, 70000.3], both.shape)
        both = np.where(random.random(both.shape) < 0.3, wild, both)
    return both.astype(np.float32)


def fetch_all(texels: Array, coords: Array, border: tuple[float, ...]) -> Array:
    cupy = importlib.import_module("cupy")
    texture, runtime = cupy.cuda.texture, cupy.cuda.runtime
    channels, dimensions = texels.shape[-1], coords.shape[-1]
    bits = [8 * texels.itemsize * (channel < channels) for channel in range(4)]
    array = texture.CUDAarray(
        texture.ChannelFormatDescriptor(*bits, "iuf".index(texels.dtype.kind)),
        *texels.shape[-2::-1],
    )
    array.copy_from(texels.reshape(*texels.shape[:-2], -1))
    resource = texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array)
    kernel = cupy.RawKernel(KERNEL, "fetch")
    results = np.zeros((2, 4, 2, POINTS, channels), np.float32)
    for normalised, address, linear in itertools.product(range(2), range(4), range(2)):
        sampler = texture.TextureDescriptor(
            (address,) * dimensions,
            linear,
            int(texels.dtype.kind != "f"),
            borderColors=border,
            normalizedCoords=normalised,
        )
        handle = texture.TextureObject(resource, sampler)
        out = cupy.zeros((POINTS, 4), np.float32)
        kernel(
            (POINTS,),
            (1,),
            (handle, cupy.asarray(coords[normalised]), out, np.int32(dimensions)),
        )
        results[normalised, address, linear] = out.get()[:, :channels]
    return results


def main(folder: Path) -> None:
    for name in CASES.split():
        random = np.random.default_rng(zlib.crc32(name.encode()))
        texels = make_texels(name, random)
        coords = make_coords(name, np.array(texels.shape[-2::-1]), random)
        border = (0.25, 0.5, 0.7, 1.0) if name.endswith("border") else (0.0,) * 4
        np.save(folder / f"{name}.texels.npy", texels)
        np.save(folder / f"{name}.coords.npy", coords)
        np.save(folder / f"{name}.expected.npy", fetch_all(texels, coords, border))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
