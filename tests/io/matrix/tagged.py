"""TIFF: written here tag by tag, or compressed by Pillow."""

import itertools
import struct
from typing import Any

import numpy as np
from cases import ORIENTATIONS, SIZES, Array, Cases, noise, pack_rows, picture, saved, scaled
from PIL import Image

Tags = dict[int, list[int]]
COLOURS, ORIENTATION, PALETTE, EXTRA, SUBSAMPLING = 262, 274, 320, 338, 530
ARRANGEMENTS = list(itertools.product("<>", (0, 16), (False, True)))


def tiff_file(
    samples: Array,
    bits: int,
    tags: Tags,
    order: str = "<",
    tile: int = 0,
    planar: bool = False,
) -> bytes:
    height, width, channels = samples.shape
    planes = np.dsplit(samples, channels) if planar else [samples]
    if tile:
        planes = [
            np.pad(plane, [(0, -height % tile), (0, -width % tile), (0, 0)]) for plane in planes
        ]
    rows, columns = (tile, tile) if tile else (3, width)
    corners = itertools.product(planes, range(0, height, rows), range(0, width, columns))
    parts = [plane[y : y + rows, x : x + columns] for plane, y, x in corners]
    blocks = [
        (
            pack_rows(part, bits) if bits % 8 else part.astype(part.dtype.newbyteorder(order))
        ).tobytes()
        for part in parts
    ]
    sizes = [len(block) for block in blocks]
    offsets = list(itertools.accumulate(sizes[:-1], initial=8))
    kind = {"u": 1, "i": 2, "f": 3, "c": 6}[samples.dtype.kind]
    fields = {256: [width], 257: [height], 258: [bits] * channels, 259: [1], 277: [channels]}
    fields |= {284: [1 + planar], 339: [kind] * channels}
    if tile:
        fields |= {322: [columns], 323: [rows], 324: offsets, 325: sizes}
    else:
        fields |= {278: [rows], 273: offsets, 279: sizes}
    body, entries = b"".join(blocks), b""
    for tag, values in sorted((fields | tags).items()):
        packed = struct.pack(f"{order}{len(values)}I", *values)
        if len(values) > 1:
            packed, body = struct.pack(f"{order}I", 8 + len(body)), body + packed
        entries += struct.pack(f"{order}HHI", tag, 4, len(values)) + packed
    start = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return start + body + struct.pack(f"{order}H", len(entries) // 12) + entries + bytes(4)


def colour_cases(size: tuple[int, int]) -> list[tuple[str, Array, int, Tags, Array]]:
    """A name, the stored samples, their bits, the tags, and the right picture."""
    found = []
    for bits in (1, 2, 4, 8, 10, 12, 14, 16):
        for channels in (1, 2, 3, 4):
            samples = noise(size, channels, bits)
            tags = {COLOURS: [1 + channels // 3]} | ({} if channels % 2 else {EXTRA: [bits % 3]})
            found.append((f"{channels} channels", samples, bits, tags, scaled(samples, bits)))
        grey = noise(size, 1, bits)
        found.append(("inverted", grey, bits, {COLOURS: [0]}, ~scaled(grey, bits)))
        if bits <= 10:
            colours = noise((1, 1 << bits), 3)[0]
            tags = {COLOURS: [3], PALETTE: (colours.T.ravel().astype(int) * 257).tolist()}
            found.append(("palette", grey, bits, tags, colours[grey[..., 0]]))
    for bits, channels in itertools.product((8, 16), (4, 5)):
        inks, top = noise(size, channels, bits), 2**bits - 1
        rgb = np.rint((top - inks[..., :3]) / top * (top - inks[..., 3:4])).astype(inks.dtype)
        tags = {COLOURS: [5]} | ({EXTRA: [2]} if channels == 5 else {})
        found.append(("CMYK", inks, bits, tags, np.dstack([rgb, inks[..., 4:]])))
    for name in ("i1", "i2", "i4", "i8", "u4", "u8", "f2", "f4", "f8"):
        samples = (noise(size, 3).astype(int) - (0 if name[0] == "u" else 128)).astype(name)
        found.append((name, samples, 8 * samples.itemsize, {COLOURS: [2]}, samples))
    return found


def smooth(size: tuple[int, int], channels: int) -> Array:
    y, x = np.indices(size)
    return np.dstack([40 + 4 * x, 200 - 5 * y, 60 + x + y, 250 - x])[..., :channels].astype("u1")


def tiff(cases: Cases) -> None:
    # Each kind of sample meets each orientation and each arrangement, in pairs that vary.
    for code in ORIENTATIONS:
        for index, (name, samples, bits, tags, right) in enumerate(colour_cases(SIZES[code % 3])):
            order, tile, planar = ARRANGEMENTS[(index + code) % 8]
            data = tiff_file(samples, bits, tags | {ORIENTATION: [code]}, order, tile, planar)
            name = f"{name} {bits} bits {order} tile {tile} planar {planar}.tif"
            cases.right(name, data, right, orientation=code)
    for code, tile in itertools.product(ORIENTATIONS, (0, 32)):
        rgb = smooth((19, 35), 3)
        ycbcr = np.asarray(Image.fromarray(rgb).convert("YCbCr"))
        tags = {COLOURS: [6], SUBSAMPLING: [1, 1], ORIENTATION: [code]}
        data = tiff_file(ycbcr, 8, tags, tile=tile)
        cases.right(f"YCbCr tile {tile}.tif", data, rgb, orientation=code, tolerance=3)
    for code, mode in itertools.product(ORIENTATIONS, ("L", "RGB", "YCbCr", "RGBA")):
        samples = smooth((19, 35), 3 if mode == "YCbCr" else len(mode))
        image = picture(samples, mode.replace("YCbCr", "RGB")).convert(mode)
        options: dict[str, Any] = {"tiffinfo": {ORIENTATION: code}, "strip_size": 1000}
        data = saved(image, "TIFF", compression="jpeg", quality=100, **options)
        cases.right(f"JPEG {mode}.tif", data, samples, orientation=code, tolerance=4)
    for compression in (
        "raw",
        "packbits",
        "tiff_lzw",
        "tiff_adobe_deflate",
        "lzma",
        "zstd",
        "group4",
    ):
        modes = ["1"] * 3 if compression == "group4" else ["RGBA", "L", "LA"]
        images = [picture(noise(size, len(mode)), mode) for size, mode in zip(SIZES, modes)]
        options = {"compression": compression, "big_tiff": compression == "raw"}
        data = saved(images[0], "TIFF", save_all=True, append_images=images[1:], **options)
        pages = [np.atleast_3d(np.asarray(im.convert(im.mode.replace("1", "L")))) for im in images]
        cases.frames(f"{compression}.tif", data, pages)
    samples = noise((32, 5), 3)
    volume = tiff_file(samples, 8, {COLOURS: [2], 257: [16], 32997: [2]}, tile=16)
    cases.right("volume.tif", volume, samples.reshape(2, 16, 5, 3))
    cases.refused("Lab.tif", tiff_file(samples, 8, {COLOURS: [8]}), "TIFF file in Lab")
    cases.refused("inks.tif", tiff_file(samples, 8, {COLOURS: [5]}), "TIFF file of inks")
    cases.refused("a.tif", tiff_file(samples.astype("c8"), 64, {COLOURS: [2]}), "complex64")
    cases.refused("a.nef", tiff_file(samples, 8, {COLOURS: [2]}), "camera's raw file")
    dng = tiff_file(samples, 8, {COLOURS: [2], 50706: [1, 4, 0, 0]})
    cases.refused("really DNG.tif", dng, "camera's raw file")
