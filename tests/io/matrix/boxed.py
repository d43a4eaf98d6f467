"""HEIC and AVIF: lossless frames from x265 and aomenc, in boxes that are written here."""

import re
import struct
import subprocess
from dataclasses import dataclass, field

import numpy as np
from cases import ORIENTATIONS, Array, Cases, exif, noise, scaled, upright
from PIL import Image

# The quarter turns anticlockwise, and then the axis of the mirror, that each EXIF code stands for.
CHANGES = {
    1: (0, -1),
    2: (0, 1),
    3: (2, -1),
    4: (0, 0),
    5: (1, 0),
    6: (3, -1),
    7: (3, 0),
    8: (1, -1),
}
CODED = (64, 96)
SHOWN = (45, 71)
ALPHA = {
    b"hvc1": b"urn:mpeg:hevc:2015:auxid:1",
    b"av01": b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha",
}


@dataclass
class Item:
    kind: bytes
    data: bytes
    properties: list[bytes]
    references: list[tuple[bytes, list[int]]] = field(default_factory=list)


def box(name: bytes, *parts: bytes) -> bytes:
    return struct.pack(">I", 8 + sum(map(len, parts))) + name + b"".join(parts)


def full_box(name: bytes, *parts: bytes, version: int = 0) -> bytes:
    return box(name, bytes([version, 0, 0, 0]), *parts)


def extent(size: tuple[int, ...]) -> bytes:
    return full_box(b"ispe", struct.pack(">II", size[1], size[0]))


def heif_file(items: list[Item], primary: int = 1, more_brands: bytes = b"") -> bytes:
    brand = b"avif" if any(item.kind == b"av01" for item in items) else b"heic"
    start = box(b"ftyp", brand, bytes(4), brand, b"mif1", more_brands)
    places = names = references = links = b""
    offset, properties = len(start) + 8, list[bytes]()
    for number, item in enumerate(items, 1):
        places += struct.pack(">HxxHII", number, 1, offset, len(item.data))
        offset += len(item.data)
        names += full_box(b"infe", struct.pack(">Hxx4sx", number, item.kind), version=2)
        for name, to in item.references:
            references += box(name, struct.pack(f">HH{len(to)}H", number, len(to), *to))
        indices = [0x81 + len(properties) + i for i in range(len(item.properties))]
        links += struct.pack(">HB", number, len(indices)) + bytes(indices)
        properties += item.properties
    count = struct.pack(">H", len(items))
    meta = full_box(
        b"meta",
        full_box(b"hdlr", bytes(4), b"pict", bytes(13)),
        full_box(b"pitm", struct.pack(">H", primary)),
        full_box(b"iloc", b"\x44\0", count, places),
        full_box(b"iinf", count, names),
        full_box(b"iref", references),
        box(b"iprp", box(b"ipco", *properties), full_box(b"ipma", bytes(2), count, links)),
    )
    return start + box(b"mdat", *(item.data for item in items)) + meta


def coded(kind: bytes, planes: list[Array], bits: int, matrix: int, full: bool = True) -> Item:
    """`planes` are grey, or luma and chroma; under the matrix 0 they are green, blue and red."""
    chroma = 0 if len(planes) == 1 else 3 if planes[1].shape == planes[0].shape else 1
    (height, width), raw = planes[0].shape, b"".join(plane.tobytes() for plane in planes)
    if kind == b"hvc1":
        command = f"x265 --input - --input-res {width}x{height} --input-csp {chroma} --fps 1"
        command += f" --input-depth {bits} -D {bits} --lossless -p ultrafast --no-info -o -"
        command += f" --range {'full' if full else 'limited'}"
    else:
        command = f"aomenc - -w {width} -h {height} --input-bit-depth={bits} -b {bits} --limit=1"
        command += " --lossless=1 --cpu-used=9 --allintra --passes=1 --obu -o -"
        command += [" --monochrome", "", "", " --i444"][chroma]
        raw += bytes(len(raw) // 2 if chroma == 0 else 0)
    stream = subprocess.run(command.split(), input=raw, capture_output=True, check=True).stdout
    if kind == b"hvc1":
        *sets, frame = re.split(b"\0?\0\0\1", stream)[1:]
        fields = bytes([1, *bytes(15), chroma, bits - 8, bits - 8, 0, 0, 3, len(sets)])
        units = [struct.pack(">BHH", unit[0] >> 1, 1, len(unit)) + unit for unit in sets]
        setup, stream = box(b"hvcC", fields, *units), struct.pack(">I", len(frame)) + frame
    else:
        profile = 2 if bits == 12 else chroma // 3
        flags = (bits > 8) << 6 | (bits == 12) << 5 | [0x1C, 0x0C, 0, 0][chroma]
        setup = box(b"av1C", bytes([0x81, profile << 5, flags, 0]))
    colours = box(b"colr", b"nclx", struct.pack(">HHHB", 1, 13, matrix, full << 7))
    return Item(kind, stream, [setup, extent((height, width)), colours])


def changes(code: int, cropped: bool) -> list[bytes]:
    turns, axis = CHANGES[code]
    turn = [box(b"irot", bytes([turns]))] + [box(b"imir", bytes([axis & 1]))] * (axis >= 0)
    return [crop(SHOWN, CODED)] * cropped + turn


def crop(shown: tuple[int, ...], whole: tuple[int, ...]) -> bytes:
    """Leaves out a row at the top, two columns at the left, and the rest opposite them."""
    shift = [4 + shown[1] - whole[1], 2, 2 + shown[0] - whole[0], 2]  # of the centre, as fractions
    return box(b"clap", struct.pack(">8i", shown[1], 1, shown[0], 1, *shift))


def changed(item: Item, more: list[bytes]) -> Item:
    return Item(item.kind, item.data, item.properties + more, item.references)


def exact(kind: bytes, samples: Array, bits: int) -> list[Item]:
    channels = samples.shape[2]
    planes = [samples[..., c] for c in ([1, 2, 0] if channels >= 3 else [0])]
    items = [coded(kind, planes, bits, 0 if channels >= 3 else 6)]
    if channels % 2 == 0:
        alpha = coded(kind, [samples[..., -1]], bits, 6)
        alpha.references.append((b"auxl", [1]))
        items.append(changed(alpha, [full_box(b"auxC", ALPHA[kind], b"\0")]))
    return items


def subsampled(kind: bytes, bits: int, matrix: int, full: bool) -> tuple[Item, Array]:
    """Chroma changes slowly, since decoders are free to interpolate it or not."""
    unit, top = 2 ** (bits - 8), 2**bits - 1
    luma = noise(CODED, 1, bits - 1)[..., 0].astype("u1" if bits == 8 else "u2") + 64 * unit
    y, x = np.indices(CODED) // 2
    blue, red = (x - 24) * unit // 2, (abs(16 - y) - 8) * unit // 2
    chroma = [(plane[::2, ::2] + 128 * unit).astype(luma.dtype) for plane in (blue, red)]
    level = luma / top if full else (luma / unit - 16) / 219
    blue, red = (plane / (top if full else 224 * unit) for plane in (blue, red))
    kr, kb = {1: (0.2126, 0.0722), 6: (0.299, 0.114), 9: (0.2627, 0.0593)}[matrix]
    r, b = level + 2 * (1 - kr) * red, level + 2 * (1 - kb) * blue
    rgb = np.dstack([r, (level - kr * r - kb * b) / (1 - kr - kb), b])
    return coded(kind, [luma, *chroma], bits, matrix, full), scaled(rgb.clip(0, 1) * top, bits)


def heif(cases: Cases, kind: bytes, suffix: str) -> None:
    def in_each_orientation(name: str, items: list[Item], right: Array, tolerance: int) -> None:
        for code in ORIENTATIONS:
            cropped = (code + len(items)) % 3 > 0
            data = heif_file([changed(item, changes(code, cropped)) for item in items])
            shown = right[1 : 1 + SHOWN[0], 2 : 2 + SHOWN[1]] if cropped else right
            if right.dtype == np.uint16 and len(items) == 2 and (cropped or code >= 5):
                cases.refused(name + suffix, data, "turned HEIF file with alpha of over 8 bits")
                continue
            cases.right(name + suffix, data, shown, orientation=code, tolerance=tolerance)

    for bits, channels in [(8, 1), (8, 2), (8, 4), (10, 2), (10, 4), (12, 3)]:
        samples = noise(CODED, channels, bits)
        items = exact(kind, samples, bits)
        in_each_orientation(f"{channels} channels {bits} bits", items, scaled(samples, bits), 0)
    for bits, matrix, full in [(8, 6, True), (8, 1, False), (10, 9, True), (10, 9, False)]:
        item, right = subsampled(kind, bits, matrix, full)
        name = f"4:2:0 {bits} bits matrix {matrix} full {full}"
        in_each_orientation(name, [item], right, 2 if bits == 8 else 2 * 257)

    grey = noise(CODED, 1)
    item = coded(kind, [grey[..., 0]], 8, 6)
    for code in ORIENTATIONS:
        turned = upright(grey, code)
        data = heif_file([changed(item, [*changes(code, False), crop((9, 7), turned.shape)])])
        right = upright(turned[1:10, 2:9], {6: 8, 8: 6}.get(code, code))
        cases.right("cropped last" + suffix, data, right, orientation=code)
    right = scaled((grey.clip(16, 235) - 16) / 219 * 255, 8)
    cases.right(
        "video range" + suffix, heif_file([coded(kind, [grey[..., 0]], 8, 6, False)]), right
    )

    # A phone's photograph: tiles that overhang, and a turn that its EXIF data repeats.
    parts = [subsampled(kind, 8, 6, True) for _ in range(2)]
    size = (101, 85)
    layout = struct.pack(">xxBBHH", 1, 0, size[1], size[0])
    grid = Item(b"grid", layout, [extent(size), *changes(6, False)], [(b"dimg", [2, 3])])
    tags = Item(b"Exif", struct.pack(">I", 6) + exif(6), [], [(b"cdsc", [1])])
    data = heif_file([grid, *(item for item, _ in parts), tags])
    right = np.vstack([rgb for _, rgb in parts])[: size[0], : size[1]]
    cases.right("grid" + suffix, data, right, orientation=6, tolerance=2)
    cases.refused("cut" + suffix, data[:-20], "damaged")

    data = heif_file([item for item, _ in parts], primary=2)
    cases.frames("collection" + suffix, data, [rgb for _, rgb in parts[::-1]], tolerance=2)
    data = heif_file([parts[0][0]], more_brands=b"msf1")
    cases.refused("sequence" + suffix, data, "later frame of an AVIF or HEIC sequence", page=1)


def heic(cases: Cases) -> None:
    heif(cases, b"hvc1", ".heic")


def avif(cases: Cases) -> None:
    heif(cases, b"av01", ".avif")
    luma, chroma = noise(CODED, 1)[..., 0], noise((CODED[0] // 2, CODED[1] // 2), 2)
    planes = [Image.fromarray(chroma[..., c].astype("f4")) for c in range(2)]
    blue, red = (np.asarray(p.resize(CODED[::-1], Image.Resampling.BILINEAR)) - 128 for p in planes)
    rgb = (
        np.dstack([1.402 * red, -0.344136 * blue - 0.714136 * red, 1.772 * blue]) + luma[..., None]
    )
    data = heif_file([coded(b"av01", [luma, chroma[..., 0], chroma[..., 1]], 8, 6)])
    cases.right("sharp chroma.avif", data, scaled(rgb.clip(0, 255), 8), tolerance=1)
