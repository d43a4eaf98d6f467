"""The picture that `show` puts in a notebook's cell. A loop updates it in place."""

import base64
import struct
import sys
import time
import warnings
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._inputs import Inputs
from ._script import as_script

_LONGEST_SIDE = 768
_LEAST_SIDE = 192
_INTERVAL = 0.25  # seconds; drawing takes longer than many a loop's step

Values = np.ndarray[Any, Any]


def shell() -> Any:
    """IPython's shell if this is a notebook's kernel, else None."""
    ipython = sys.modules.get("IPython")
    found = ipython.get_ipython() if ipython else None
    return found if hasattr(found, "kernel") else None


@dataclass
class _Picture:
    """One name's place in the running cell."""

    handle: Any = None
    drawn: float = -_INTERVAL
    waiting: Any = None  # a reduced copy, of the sender's library and device
    axes: tuple[int, ...] = ()  # of that copy: the rows, columns and channels that it has
    kept: tuple[bool, ...] = ()  # which of those three it has
    caption: str = ""

    def draw(self) -> None:
        from IPython.display import display

        shared = Inputs({"picture": self.waiting})
        shared.wait()
        values = shared.values["picture"].to_numpy().transpose(self.axes)
        values = values[tuple(slice(None) if has else None for has in self.kept)]
        png = base64.b64encode(_as_png(_as_levels(np.asarray(values)))).decode()
        bundle = {"image/png": png, "text/plain": self.caption}
        if self.handle:
            self.handle.update(bundle, raw=True)
        else:
            self.handle = display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call, unused-ignore]
        self.waiting, self.drawn = None, time.monotonic()


_pictures: dict[str, _Picture] = {}


def draw(notebook: Any, name: str, shared: Inputs, layout: str) -> None:
    """Draws it now or, if that name was drawn a moment ago, by the end of the cell."""
    elements = shared.values[name]
    shape, *axes = _native.picture_of(elements, layout)
    if 0 in shape:
        return
    rows, columns, channels = axes
    step = -(-max(shape[axis] if axis >= 0 else 1 for axis in (rows, columns)) // _LONGEST_SIDE)
    index = {rows: f"::{step}", columns: f"::{step}"}
    if channels >= 0:
        index[channels] = ":3" if shape[channels] > 4 else ":"
    part = f"a[{', '.join(index.get(axis, '0') for axis in range(len(shape)))}]" if shape else "a"
    try:
        call = as_script(part)._native.prepare({"a": elements}, {}, None, ("",))
        reduced = shared.run(call)[0]
    except _native.Error as error:
        warnings.warn(f"cannot draw {name!r} in the cell: {error}", RuntimeWarning, stacklevel=3)
        return
    if _finish_cell not in notebook.events.callbacks["post_run_cell"]:
        notebook.events.register("post_run_cell", _finish_cell)
    picture = _pictures.setdefault(name, _Picture())
    present = [axis for axis in axes if axis >= 0]
    picture.waiting, picture.caption = reduced, f"{name} {tuple(shape)}"
    picture.axes = tuple(sorted(present).index(axis) for axis in present)
    picture.kept = tuple(axis >= 0 for axis in axes)
    if time.monotonic() - picture.drawn >= _INTERVAL:
        picture.draw()


def _finish_cell(_result: object = None) -> None:
    while _pictures:
        _, picture = _pictures.popitem()
        if picture.waiting is not None:
            picture.draw()


def _as_levels(values: Values) -> Values:
    """(H, W, C) as bytes of grey, RGB or RGBA. Values beyond 0...1 are stretched to fit it."""
    if values.dtype != np.uint8:
        halves = values.astype(np.float64) / 2  # so that their range cannot overflow
        finite = halves[np.isfinite(halves)]
        low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
        if (low >= 0 and high <= 0.5) or low == high:
            low, high = 0, 0.5
        scaled = (np.nan_to_num(halves, nan=low).clip(low, high) - low) / (high - low)
        values = np.rint(scaled * 255).astype(np.uint8)
    if values.shape[2] == 2:
        values = np.pad(values, ((0, 0), (0, 0), (0, 1)))
    times = -(-_LEAST_SIDE // max(values.shape[:2]))
    return values.repeat(max(times, 24 if len(values) == 1 else 1), 0).repeat(times, 1)


def _as_png(levels: Values) -> bytes:
    """The wheel has no image library."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    height, width, channels = levels.shape
    header = struct.pack(">IIBBxxx", width, height, 8, {1: 0, 3: 2, 4: 6}[channels])
    rows = np.pad(levels.reshape(height, -1), ((0, 0), (1, 0)))  # each begins with its filter, none
    pixels = zlib.compress(rows.tobytes(), 3)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )
