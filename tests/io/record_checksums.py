"""Decode the public test images with libraries other than ours, and print checksums.txt.

    pip install numpy pillow pypng tifffile imagecodecs OpenEXR opencv-python-headless
    python tests/io/record_checksums.py "$TEXELSCOPE_TEST_IMAGES" > tests/io/checksums.txt

A line gives a file, a page, the type, the shape, and the Adler-32 of the upright samples.
"""

import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import OpenEXR
import png
import tifffile
from PIL import Image, ImageOps

Pages = list[np.ndarray[Any, Any]]


def from_png(path: Path) -> Pages:
    reader = png.Reader(bytes=path.read_bytes())
    reader.preamble()
    reader.sbit = None  # only advice on how many bits matter
    width, height, rows, info = reader.asDirect()
    samples = np.array([list(row) for row in rows]).reshape(height, width, -1)
    if info["bitdepth"] == 16:
        return [samples.astype(np.uint16)]
    return [(samples * 255 // (2 ** info["bitdepth"] - 1)).astype(np.uint8)]


def from_pillow(path: Path) -> Pages:
    image = ImageOps.exif_transpose(Image.open(path))
    mode = {"1": "L", "P": "RGB", "CMYK": "RGB", "I": "I;16"}.get(image.mode, image.mode)
    return [np.asarray(image.convert(mode))]


def from_opencv(path: Path) -> Pages:
    return [np.atleast_3d(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)))[..., ::-1]]


def from_tiff(path: Path) -> Pages:
    pages: Pages = []
    with tifffile.TiffFile(path) as file:
        for page in file.pages:
            if page.photometric.name in ("PALETTE", "SEPARATED", "MINISWHITE"):
                return from_pillow(path)
            samples = page.asarray()
            pages.append(np.moveaxis(samples, 0, -1) if page.axes == "SYX" else samples)
    return pages


def from_exr(path: Path) -> Pages:
    def place(name: str) -> tuple[str, int, str]:
        layer, _, channel = name.rpartition(".")
        return layer, ["R", "G", "B", "Y", "A", "Z", channel].index(channel), channel

    parts = OpenEXR.File(str(path), separate_channels=True).parts
    return [
        np.dstack([part.channels[name].pixels for name in sorted(part.channels, key=place)])
        for part in parts
    ]


def from_bmp(path: Path) -> Pages:
    """Pillow misreads 4-bit runs and most channel masks, so those are unpacked by other means."""
    data = path.read_bytes()
    start, size, width, height, _, bits, compression = struct.unpack_from("<IIiiHHI", data, 10)
    if compression != 3:
        return from_opencv(path) if bits == 4 else [np.asarray(Image.open(path).convert("RGB"))]
    masks = struct.unpack_from("<4I" if size >= 56 else "<3I", data, 54)
    pixels = np.frombuffer(data, f"<u{bits // 8}", offset=start).reshape(abs(height), -1)
    pixels = pixels[:: -1 if height > 0 else 1, :width]
    return [np.dstack([np.rint((pixels & m) / m * 255) for m in masks if m]).astype(np.uint8)]


DECODERS: dict[str, Callable[[Path], Pages]] = {
    ".bmp": from_bmp,
    ".png": from_png,
    ".tif": from_tiff,
    ".tiff": from_tiff,
    ".exr": from_exr,
    ".hdr": from_opencv,
    ".pfm": from_opencv,
    ".npy": lambda path: [np.load(path)],
}


def decode(path: Path) -> Pages:
    pages = DECODERS.get(path.suffix, from_pillow)(path)
    pages = [page.astype(page.dtype.newbyteorder("<")) for page in pages]
    return pages if path.suffix == ".npy" else [np.atleast_3d(page) for page in pages]


def main(folder: Path) -> None:
    for path in sorted(folder.glob("*/*")):
        for number, page in enumerate(decode(path)):
            checksum = zlib.adler32(page.tobytes(order="C"))
            print(path.relative_to(folder), number, page.dtype, page.shape, f"{checksum:08x}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
