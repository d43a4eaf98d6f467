"""PNG, JPEG, WebP and GIF: from known samples, or else as Pillow decodes them."""

import itertools
import struct
import zlib

import numpy as np
from cases import (
    ORIENTATIONS,
    SIZES,
    Array,
    Cases,
    by_pillow,
    exif,
    noise,
    pack_rows,
    picture,
    saved,
    scaled,
)
from PIL import Image

ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7.append((1, 0, 2, 1))


def png_chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png_file(
    samples: Array, bits: int, kind: int, interlaced: bool, before: bytes = b"", after: bytes = b""
) -> bytes:
    parts = [samples[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [samples]
    rows = [b"\0" + row.tobytes() for part in parts if part.size for row in pack_rows(part, bits)]
    header = struct.pack(">IIBBxxB", *samples.shape[1::-1], bits, kind, interlaced)
    pixels = png_chunk(b"IDAT", zlib.compress(b"".join(rows)))
    chunks = png_chunk(b"IHDR", header) + before + pixels + after + png_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def png(cases: Cases) -> None:
    kinds = [(0, 1, bits) for bits in (1, 2, 4)]
    kinds += [(*kind, bits) for kind in [(0, 1), (4, 2), (2, 3), (6, 4)] for bits in (8, 16)]
    for size, interlaced in itertools.product(SIZES, (False, True)):
        for kind, channels, bits in kinds:
            samples = noise(size, channels, bits)
            name, expected = f"type {kind} {bits} bits.png", scaled(samples, bits)
            gamma = png_chunk(b"gAMA", struct.pack(">I", 45455))
            cases.right(name, png_file(samples, bits, kind, interlaced, gamma), expected)
            if kind in (0, 2):
                key = png_chunk(b"tRNS", samples[0, 0].astype(">u2").tobytes())
                alpha = (samples != samples[0, 0]).any(axis=2) * np.iinfo(expected.dtype).max
                keyed = np.dstack([expected, alpha.astype(expected.dtype)])
                cases.right(f"keyed {name}", png_file(samples, bits, kind, interlaced, key), keyed)
        for bits, channels in itertools.product((1, 2, 4, 8), (3, 4)):
            indices, colours = noise(size, 1, bits), noise((1, 1 << bits), channels)[0]
            palette = png_chunk(b"PLTE", colours[:, :3].tobytes())
            palette += png_chunk(b"tRNS", colours[:, 3].tobytes()) if channels == 4 else b""
            data = png_file(indices, bits, 3, interlaced, palette)
            cases.right(f"palette {bits} bits.png", data, colours[indices[..., 0]])
    for code, place, interlaced in itertools.product(
        ORIENTATIONS, ("before", "after"), (False, True)
    ):
        samples = noise(SIZES[1], 4, 16)
        tags = {place: png_chunk(b"eXIf", exif(code)[6:])}
        data = png_file(samples, 16, 6, interlaced, **tags)
        cases.right(f"EXIF {place} pixels.png", data, samples, orientation=code)
    for index, disposals in enumerate(itertools.product(range(3), repeat=3)):
        kind, channels, bits = kinds[3 + index % 8]
        animated_png(cases, kind, channels, bits, disposals, 1 + index % 8 * (index % 3 == 0))


def blended(over: Array, under: Array) -> Array:
    full = np.iinfo(over.dtype).max
    shown = under[..., -1:] * (1 - over[..., -1:] / full)
    alpha = over[..., -1:] + shown
    colour = (over[..., :-1] * 1.0 * over[..., -1:] + under[..., :-1] * shown) / alpha
    return np.asarray(np.rint(np.dstack([colour, alpha])), over.dtype)


def animated_png(
    cases: Cases, kind: int, channels: int, bits: int, disposals: tuple[int, ...], code: int
) -> None:
    """Composed here as the specification says. The first picture may be outside the animation."""
    first, is_apart = noise((7, 9), channels, bits) | 1, sum(disposals) % 2
    canvas, frames, serial = np.zeros_like(first), [first] * is_apart, itertools.count()
    before = png_chunk(b"eXIf", exif(code)[6:]) + png_chunk(b"acTL", struct.pack(">II", 4, 0))
    after = b""
    for step, disposal in enumerate((*disposals, 0)):
        part = first if step + is_apart == 0 else noise((4, 5), channels, bits) | 1
        (height, width), blends = part.shape[:2], step % 2
        fields = (next(serial), width, height, step, step, 1, 10, disposal, blends)
        control = png_chunk(b"fcTL", struct.pack(">5I2H2B", *fields))
        if part is first:
            before += control
        else:
            rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pack_rows(part, bits)))
            after += control + png_chunk(b"fdAT", struct.pack(">I", next(serial)) + rows)
        shown, area = canvas.copy(), np.s_[step : step + height, step : step + width]
        shown[area] = blended(part, canvas[area]) if blends and channels % 2 == 0 else part
        frames.append(shown)
        canvas = canvas if disposal == 2 else shown.copy()
        if disposal == 1:
            canvas[area] = 0
    data = png_file(first, bits, kind, False, before, after)
    name = f"type {kind} {bits} bits disposals {disposals}.png"
    cases.frames(name, data, frames, orientation=code, tolerance=1 - channels % 2)


def jpeg(cases: Cases) -> None:
    forms: list[tuple[str, dict[str, int]]] = [("RGB", {"subsampling": s}) for s in (0, 1, 2)]
    forms += [("L", {}), ("CMYK", {}), ("RGB", {"keep_rgb": 1}), ("RGB", {"progressive": 1})]
    for (mode, options), code in itertools.product(forms, ORIENTATIONS):
        image = picture(noise(SIZES[code % 3], len(mode)), mode)
        data = saved(image, "JPEG", exif=exif(code), **options)
        expected = by_pillow(data, "L" if mode == "L" else "RGB")
        cases.right(f"{mode} {options}.jpg", data, expected, orientation=code)
    image = picture(noise(SIZES[1], 3), "RGB")
    stale = b'<x:xmpmeta><rdf:Description tiff:Orientation="3"></rdf:Description></x:xmpmeta>'
    data = saved(image, "JPEG", exif=exif(6), xmp=stale)
    cases.right("EXIF over XMP.jpg", data, by_pillow(data, "RGB"), orientation=6)
    data = saved(image, "MPO", save_all=True, append_images=[image.rotate(180)])
    cases.right("two pictures.jpg", data, by_pillow(data, "RGB"))


def moving(mode: str, size: tuple[int, int] = (11, 13)) -> list[Image.Image]:
    """A patch that moves, so that encoders store parts of frames."""
    frames = []
    for step in range(4):
        samples = np.zeros((*size, len(mode)), np.uint8)
        samples[2 * step + 2 : 2 * step + 5, 3 * step : 3 * step + 4] = noise((3, 4), len(mode)) | 1
        if mode == "RGBA":
            samples[..., 3] = (samples[..., 3] > 0) * 255
        frames.append(picture(samples, mode))
    return frames


def webp(cases: Cases) -> None:
    for mode, code, lossless in itertools.product(("RGB", "RGBA"), ORIENTATIONS, (True, False)):
        samples = noise(SIZES[code % 3], len(mode))
        data = saved(picture(samples, mode), "WEBP", lossless=lossless, exact=True, exif=exif(code))
        expected = samples if lossless else by_pillow(data, mode)
        cases.right(f"{mode} lossless {lossless}.webp", data, expected, orientation=code)
    for mode, code, lossless in itertools.product(("RGB", "RGBA"), (1, 6), (True, False)):
        first, *rest = moving(mode)
        options = {"append_images": rest, "lossless": lossless, "exif": exif(code)}
        data = saved(first, "WEBP", save_all=True, **options)
        stored = "RGBA" if data[20] & 0x10 else "RGB"
        frames = [by_pillow(data, stored, page) for page in range(4)]
        cases.frames(f"moving {mode} lossless {lossless}.webp", data, frames, orientation=code)


def gif_frame(indices: Array, at: tuple[int, int], control: int, palette: bytes) -> bytes:
    """With 128 colours, and a clear code before each pixel, every LZW code is a byte."""
    codes = b"".join(b"\2\x80" + bytes([index]) for index in indices.ravel()) + b"\1\x81\0"
    place = struct.pack("<4HB", *at, *indices.shape[1::-1], 0x86 if palette else 0)
    return b"!\xf9\4" + bytes([control, 0, 0, 1, 0]) + b"," + place + palette + b"\7" + codes


def gif(cases: Cases) -> None:
    for size, interlace, clear in itertools.product(SIZES + [(33, 17)], (0, 1), (False, True)):
        image = picture(noise(size, 1) % 5, "P")
        keyed = {"transparency": image.getpixel((0, 0))} if clear else {}
        data = saved(image, "GIF", interlace=interlace, **keyed)
        cases.frames(f"interlace {interlace} {clear}.gif", data, [by_pillow(data, "RGBA")])
    # Composed here as the specification says, with entry 1 transparent and entry 2 the background.
    for disposals, clear in itertools.product(itertools.permutations(range(4), 3), (False, True)):
        shared, own = np.dstack([noise((2, 128), 3), np.full((2, 128), 255, np.uint8)])
        data = b"GIF89a" + struct.pack("<HHBBx", 9, 7, 0x86, 2) + shared[:, :3].tobytes()
        backdrop = shared[1] * [1, 1, 1, 0] if clear else shared[2]
        canvas, frames = np.full((7, 9, 4), backdrop, np.uint8), []
        for step, disposal in enumerate((*disposals, 0)):
            indices, area = noise((4, 5), 1, 2), np.s_[step : step + 4, step + 1 : step + 6]
            palette = own[:, :3].tobytes() if step == 3 else b""
            data += gif_frame(indices, (step + 1, step), disposal << 2 | clear, palette)
            shown = canvas.copy()
            colours = (own if palette else shared)[indices[..., 0]]
            shown[area] = np.where((indices == 1) & clear, canvas[area], colours)
            frames.append(shown)
            canvas = canvas if disposal == 3 else shown.copy()
            if disposal == 2:
                canvas[area] = backdrop
        cases.frames(f"disposals {disposals} transparent {clear}.gif", data + b";", frames)
    first, *rest = moving("RGB")
    data = saved(first, "GIF", save_all=True, append_images=rest)
    cases.frames("moving.gif", data, [by_pillow(data, "RGBA", page) for page in range(4)])
