"""Draws the test charts in this folder. Needs NumPy, Pillow and the environment's fonts."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Floats = NDArray[np.floating]

FOLDER = Path(__file__).parent
FONT = Path(sys.prefix) / "fonts" / "Ubuntu-M.ttf"
OVER = 4  # shapes are drawn this many times too large, then averaged down
INK, PAPER, SLATE = "#12161f", "#f4f1ea", "#283044"
HUES = [
    "#ef476f",
    "#f78c45",
    "#ffd166",
    "#83d45a",
    "#06d6a0",
    "#22b8e0",
    "#4c7cf3",
    "#a566f0",
]


class Sheet:
    """A picture that is drawn on in its final pixels, with smooth edges."""

    def __init__(self, width: int, height: int, colour: str) -> None:
        self.image = Image.new("RGB", (width * OVER, height * OVER), colour)
        self.draw = ImageDraw.Draw(self.image)

    def box(self, x: int, y: int, width: int, height: int, colour: str) -> None:
        corners = (x * OVER, y * OVER, (x + width) * OVER - 1, (y + height) * OVER - 1)
        self.draw.rectangle(corners, colour)

    def disc(self, x: int, y: int, radius: int, colour: str) -> None:
        self.draw.circle((x * OVER, y * OVER), radius * OVER, colour)

    def text(self, x: int, y: int, words: str, size: int, colour: str) -> None:
        font = ImageFont.truetype(FONT, size * OVER)
        self.draw.text((x * OVER, y * OVER), words, colour, font, anchor="mm")

    def paste(self, x: int, y: int, values: Floats, *, as_disc: bool = False) -> None:
        """Places values in 0...1, one for each final pixel."""
        patch = picture(values)
        size = (patch.width * OVER, patch.height * OVER)
        mask = Image.new("L", size, 0 if as_disc else 255)
        ImageDraw.Draw(mask).ellipse((0, 0, *size), 255)
        self.image.paste(patch.resize(size, Image.Resampling.NEAREST), (x * OVER, y * OVER), mask)

    def finish(self) -> Image.Image:
        return self.image.reduce(OVER)


def picture(values: Floats) -> Image.Image:
    return Image.fromarray(np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)).convert("RGB")


def centres(width: int, height: int, over: int = 1) -> tuple[Floats, Floats]:
    """x and y of `over` samples a pixel each way, from the middle of the picture."""
    x, y = np.meshgrid(np.arange(width * over) + 0.5, np.arange(height * over) + 0.5)
    return x / over - width / 2, y / over - height / 2


def shrink(values: Floats) -> Floats:
    height, width = values.shape[0] // OVER, values.shape[1] // OVER
    return np.asarray(values.reshape(height, OVER, width, OVER, *values.shape[2:]).mean((1, 3)))


def rainbow(turns: Floats) -> Floats:
    return np.asarray(0.56 + 0.42 * np.cos(2 * np.pi * (turns[..., None] - np.arange(3) / 3)))


def main_chart() -> Image.Image:
    sheet = Sheet(1024, 768, SLATE)
    for row in range(12):
        for column in range(16):
            x, y = column * 64, row * 64
            if (row + column) % 2:
                sheet.box(x, y, 64, 64, "#323c55")
            if row in (0, 11):
                sheet.box(x, y, 64, 64, HUES[column // 2] if row == 0 else PAPER)
                sheet.text(x + 32, y + 32, chr(ord("A") + column), 30, INK)
            elif column in (0, 15):
                sheet.box(x, y, 64, 64, "#b9c4dc" if column == 0 else INK)
                sheet.text(x + 32, y + 32, str(row), 30, INK if column == 0 else PAPER)
    for at in range(64, 1024, 64):
        sheet.box(at, 0, 1, 768, "#66728f")
        sheet.box(0, at, 1024, 1, "#66728f")

    # A zone plate, which reaches 0.4 cycles a pixel at its rim, and three more round targets.
    for x, y in ((160, 160), (864, 160), (160, 608), (864, 608)):
        sheet.disc(x, y, 83, PAPER)
    dx, dy = centres(160, 160)
    sheet.paste(80, 80, 0.5 + 0.5 * np.cos(np.pi * (dx**2 + dy**2) / 200), as_disc=True)
    wheel = rainbow(np.arctan2(dy, dx) / (2 * np.pi))
    sheet.paste(80, 528, 1 + (wheel - 1) * np.hypot(dx, dy)[..., None] / 80, as_disc=True)
    dx, dy = centres(160, 160, OVER)
    sheet.paste(784, 80, shrink(1.0 * (np.sin(24 * np.arctan2(dy, dx)) > 0)), as_disc=True)
    slanted = (dx + 0.0875 * dy) * (dy - 0.0875 * dx) > 0
    sheet.paste(784, 528, shrink(0.15 + 0.6 * slanted), as_disc=True)

    sheet.disc(512, 384, 292, PAPER)
    face = Sheet(576, 576, INK)
    for index, hue in enumerate(HUES):
        face.box(index * 72, 0, 72, 160, hue)
    for index in range(16):
        face.box(index * 36, 160, 36, 64, "#" + f"{index * 17:02x}" * 3)
    face.text(288, 276, "Texelscope", 78, PAPER)
    face.text(288, 332, "1024 \u00d7 768   \u00b7   x right, y down", 17, "#9aa7c7")
    for index, bar in enumerate((16, 8, 4, 3, 2, 1)):
        face.paste(index * 96, 352, np.tile(1.0 * (np.arange(96) // bar % 2), (64, 1)))
    face.paste(0, 416, np.tile(rainbow(np.linspace(-0.1, 1.1, 576)), (64, 1, 1)))
    face.paste(0, 480, np.tile(np.clip(np.linspace(-0.2, 1.2, 576), 0, 1), (96, 1)))
    sheet.paste(224, 96, np.asarray(face.finish()) / 255, as_disc=True)
    return sheet.finish()


def tile() -> Image.Image:
    """Eight texels each way, with no symmetry and a different colour along each edge."""
    rows = [
        "01122334",
        "7......4",
        "7.####.4",
        "7.#....5",
        "6.###..5",
        "6.#....5",
        "6.#....6",
    ]
    colours = {".": SLATE, "#": PAPER} | {str(index): hue for index, hue in enumerate(HUES)}
    image = Image.new("RGB", (8, 8))
    for y, row in enumerate([*rows, "55443321"]):
        for x, letter in enumerate(row):
            image.paste(colours[letter], (x, y, x + 1, y + 1))
    return image


def checker() -> Image.Image:
    x, y = centres(256, 256)
    return picture((x // 16 + y // 16) % 2)


def through_a_lens(chart: Image.Image) -> Image.Image:
    """The chart as a camera with k1 = -0.22, k2 = 0.04 and a focal length of 420 sees it."""
    seen_x, seen_y = (value / 420 for value in centres(640, 480, OVER))
    x, y = seen_x, seen_y
    for _ in range(30):
        r2 = x * x + y * y
        scale = 1 - 0.22 * r2 + 0.04 * r2 * r2
        x, y = seen_x / scale, seen_y / scale
    column, row = (
        np.floor(x * 672 + 512).astype(int),
        np.floor(y * 672 + 384).astype(int),
    )
    inside = (column >= 0) & (column < 1024) & (row >= 0) & (row < 768)
    values = np.asarray(chart)[row % 768, column % 1024] / 255
    return picture(shrink(np.where(inside[..., None], values, 0.06)))


def panorama() -> Image.Image:
    """An equirectangular view from the middle of a room with four lettered walls."""
    walls = []
    for letter, hue in zip("NESW^v", [*HUES[::2], "#b9c4dc", "#66728f"], strict=True):
        wall = Sheet(512, 512, hue)
        for at in range(0, 513, 64):
            wall.box(at - 1, 0, 2, 512, INK)
            wall.box(0, at - 1, 512, 2, INK)
        wall.disc(256, 256, 96, INK)
        wall.text(256, 256, letter if letter.isupper() else "+", 120, PAPER)
        walls.append(np.asarray(wall.finish()) / 255)
    longitude, latitude = (value * np.pi / 512 for value in centres(1024, 512, OVER))
    x, y, z = np.sin(longitude), np.tan(latitude), np.cos(longitude)
    depths = np.stack([z, x, -z, -x, -y, y])
    face, depth = depths.argmax(0), depths.max(0)
    across, down = (
        np.choose(face, [x, -z, -x, z, x, x]),
        np.choose(face, [y, y, y, y, z, -z]),
    )
    row, column = (
        np.clip(value / depth * 256 + 256, 0, 511).astype(int) for value in (down, across)
    )
    return picture(shrink(np.stack(walls)[face, row, column]))


def st_map() -> NDArray[np.float32]:
    """A waving flag: s runs right and t runs up, as compositors store them."""
    x, y = centres(64, 48)
    s = 0.5 + 1.15 * x / 64 + 0.02 * np.sin(y / 6)
    t = 0.5 - 1.2 * y / 48 + 0.05 * np.sin(x / 5)
    return np.stack([s, t], -1).astype(np.float32)


def teal_and_orange() -> str:
    blue, green, red = np.meshgrid(*[np.linspace(0, 1, 9)] * 3, indexing="ij")
    colour = np.stack([red, green, blue], -1).reshape(-1, 3)
    luma = (colour @ [0.2126, 0.7152, 0.0722])[:, None]
    graded = 0.55 * colour + 0.45 * luma + (luma - 0.45) * [0.42, 0.02, -0.38]
    lines = [" ".join(f"{value:.4f}" for value in row) for row in np.clip(graded, 0, 1)]
    return "\n".join(['TITLE "Teal and orange"', "LUT_3D_SIZE 9", *lines, ""])


def main() -> None:
    chart = main_chart()
    pictures = {
        "chart": chart,
        "tile": tile(),
        "checker": checker(),
        "lens": through_a_lens(chart),
        "panorama": panorama(),
    }
    for name, image in pictures.items():
        image.save(FOLDER / f"{name}.png", optimize=True)
    np.save(FOLDER / "st_map.npy", st_map())
    (FOLDER / "teal_orange.cube").write_text(teal_and_orange())


if __name__ == "__main__":
    main()
