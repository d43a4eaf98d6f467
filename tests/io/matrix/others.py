"""BMP, TGA, Netpbm, icons and JPEG 2000, and the formats that are refused."""

import itertools
import struct
import subprocess

import numpy as np
from cases import SIZES, Array, Cases, by_pillow, noise, pack_rows, picture, saved, scaled
from PIL import Image


def bmp_rows(samples: Array, bits: int) -> bytes:
    rows = pack_rows(samples, bits)
    return np.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)]).tobytes()


def bmp(cases: Cases) -> None:
    for size, bits, down in itertools.product(SIZES, (1, 4, 8, 24, 32), (False, True)):
        samples, colours = noise(size, max(1, bits // 8), min(bits, 8)), noise((1, 256), 4)[0]
        palette = colours[: 1 << bits].tobytes() if bits <= 8 else b""
        pixels = bmp_rows(samples[:: 1 if down else -1], min(bits, 8))
        start, height = 54 + len(palette), -size[0] if down else size[0]
        fields = (start + len(pixels), start, 40, size[1], height, 1, bits)
        data = b"BM" + struct.pack("<I4xIIiiHH24x", *fields) + palette + pixels
        right = (colours[samples[..., 0]] if palette else samples)[..., 2::-1]
        cases.frames(f"{bits} bits down {down}.bmp", data, [right])
    for size, mode in itertools.product(SIZES, "1L"):
        data = saved(picture(noise(size, 1), mode), "BMP")
        cases.right(f"{mode}.bmp", data, by_pillow(data, "L" if mode == "L" else "RGB"))


def tga(cases: Cases) -> None:
    for mode, runs, code in itertools.product(
        ("L", "LA", "P", "RGB", "RGBA"), (0, 1), (1, 2, 3, 4)
    ):
        image = picture(noise(SIZES[code % 2 + 1], len(mode)), mode)
        data = bytearray(saved(image, "TGA", rle=runs, orientation=1))
        data[17] ^= {1: 0, 2: 0x10, 3: 0x30, 4: 0x20}[code]  # which corner the first pixel is in
        right = np.atleast_3d(np.asarray(image.convert(mode.replace("P", "RGB"))))
        right = right[:: -1 if code > 2 else 1, :: -1 if code in (2, 3) else 1]
        for footer in (26, 0):
            name = f"{mode} runs {runs} corner {code} footer {footer}.tga"
            cases.right(name, bytes(data[: len(data) - 26 + footer]), right)
    for size in SIZES:
        words = noise(size, 1, 16)
        data = bytearray(struct.pack("<xxB9xHHBB", 2, size[1], size[0], 16, 0x20) + words.tobytes())
        right = scaled(np.dstack([(words & m) / m * 255 for m in (0x7C00, 0x3E0, 0x1F)]), 8)
        cases.right("16 bits.tga", bytes(data), right, tolerance=1)
        data[17] |= 1
        cases.refused(
            "16 bits.tga", bytes(data), "a TGA file with alpha in a palette or in one bit"
        )
    table = struct.pack("<xBBxxHB4xHHBB", 1, 1, 2, 32, 1, 1, 8, 0x28) + bytes(9)
    cases.refused("clear palette.tga", table, "a TGA file with alpha in a palette")


def pnm(cases: Cases) -> None:
    for size, channels in itertools.product(SIZES, (1, 3)):
        sides = f"\n{size[1]} {size[0]}\n"
        for bits in (4, 8, 10, 16):
            samples, kind = noise(size, channels, bits), 2 + channels // 3
            text = " ".join(map(str, samples.ravel())).encode()
            binary = samples.astype(samples.dtype.newbyteorder(">")).tobytes()
            for number, body in [(kind, text), (kind + 3, binary)]:
                data = f"P{number}{sides}{2**bits - 1}\n".encode() + body
                cases.frames(f"P{number} {bits} bits.pnm", data, [scaled(samples, bits)])
        for order, scale in [("<", -1), (">", 1)]:
            samples = noise(size, channels).astype("f4") / 7
            data = f"P{'fF'[channels // 3]}{sides}{scale}\n".encode()
            cases.right(
                f"{order}.pfm", data + samples[::-1].astype(order + "f4").tobytes(), samples
            )
        data = saved(picture(noise(size, 1), "1"), "PPM")
        cases.right("a.pbm", data, by_pillow(data, "L"))


def ico(cases: Cases) -> None:
    for mode, kind in [("RGBA", "bmp"), *itertools.product(("RGBA", "RGB", "P", "L"), ["png"])]:
        images = [picture(noise((side, side), len(mode)), mode) for side in (7, 16, 33)]
        options = {"sizes": [image.size for image in images], "append_images": images[:2]}
        data = saved(images[2], "ICO", bitmap_format=kind, **options)
        shown = mode.replace("P", "RGB")
        pages = [np.atleast_3d(np.asarray(image.convert(shown))) for image in images]
        cases.frames(f"{mode} {kind}.ico", data, pages)
    for size, bits in itertools.product([*SIZES, (16, 16)], (1, 4, 8, 24)):
        samples, colours = noise(size, max(1, bits // 8), min(bits, 8)), noise((1, 256), 4)[0]
        palette, clear = colours[: 1 << bits].tobytes() if bits <= 8 else b"", noise(size, 1, 1)
        body = struct.pack("<IiiHH24x", 40, size[1], 2 * size[0], 1, bits) + palette
        body += bmp_rows(samples[::-1], min(bits, 8)) + bmp_rows(clear[::-1], 1)
        data = (
            struct.pack(
                "<xxHHBBBxHHII", 1, 1, size[1], size[0], 2**bits % 256, 1, bits, len(body), 22
            )
            + body
        )
        rgb = (colours[samples[..., 0]] if palette else samples)[..., 2::-1]
        cases.right(f"masked {bits} bits.ico", data, np.dstack([rgb, 255 - 255 * clear]))


def jpeg2000(cases: Cases) -> None:
    for size, mode, bare in itertools.product(SIZES, ("L", "LA", "RGB", "RGBA", "I;16"), (0, 1)):
        samples = noise(size, 1, 16) if mode == "I;16" else noise(size, len(mode))
        image = picture(samples, mode)
        cases.frames(f"{mode}.jp2", saved(image, "JPEG2000", no_jp2=bare), [samples])
    rgb = noise((21, 35), 3) // 2 + 64
    image = Image.fromarray(rgb)
    tiles = {"offset": (3, 5), "tile_offset": (1, 2), "tile_size": (64, 64), "num_resolutions": 1}
    cases.right("tiles.jp2", saved(image, "JPEG2000", tile_size=(16, 16), num_resolutions=2), rgb)
    data = saved(image, "JPEG2000", **tiles)
    cases.right("offset.jp2", data, rgb)
    cases.right("YCC.jp2", saved(image.convert("YCbCr"), "JPEG2000"), rgb, tolerance=3)
    cases.refused("CMYK.jp2", saved(image.convert("CMYK"), "JPEG2000"), "JPEG 2000 file in CMYK")
    cases.refused("cut.jp2", data[:-200], "damaged")
    for bits, sign in itertools.product((5, 12), "us"):
        samples = noise((18, 5), 1, bits)
        if sign == "s":
            samples = (samples.astype(int) - 2 ** (bits - 1)).astype(f"i{samples.itemsize}")
        raw, packed = cases.folder / "a.rawl", cases.folder / "a.j2k"
        raw.write_bytes(samples.tobytes())
        options = ["-i", str(raw), "-o", str(packed), "-n", "1", "-F", f"5,18,1,{bits},{sign}"]
        subprocess.run(["opj_compress", *options], capture_output=True, check=True)
        right = samples if sign == "s" else scaled(samples, bits)
        cases.right(f"{sign}{bits}.j2k", packed.read_bytes(), right)


def unread(cases: Cases) -> None:
    for name, start, words in [
        ("a.dcm", bytes(128) + b"DICM", "a DICOM file"),
        ("a.mp4", b"\0\0\0\x18ftypisom", "a video"),
        ("a.cr3", b"\0\0\0\x18ftypcrx ", "a camera's raw file"),
        ("a.cin", b"\x80\x2a\x5f\xd7", "a Cineon file"),
        ("a.fits", b"SIMPLE  =    T".ljust(2880), "a FITS file"),
        ("a.pam", b"P7\nWIDTH 1\n", "a PAM file"),
    ]:
        for given in (name, "a.png"):
            cases.refused(
                given, start + bytes(64), f"it is {words}, which Texelscope does not read"
            )
