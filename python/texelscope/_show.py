"""Showing arrays in the viewer, while the program runs."""

import functools
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from . import _native, _notebook
from ._inputs import Inputs
from ._native import Error
from ._viewer import start_viewer

_has_looked = False  # for a viewer


def show(array: Any, name: str = "array", layout: str | None = None) -> None:
    """Shows an array in the viewer, where scripts read it as live(name).

    It copies the array and returns, whatever the viewer is doing. On a GPU the copy is queued on
    the library's current stream, and a viewer on that GPU reads it there. Any type, shape and
    strides will do, and a tensor that requires a gradient is detached.

    layout: a capital letter for each axis, such as "CHW" or "NHWC".

    If no viewer is running, the first call starts one. A notebook also gets a picture in the cell.
    """
    global _has_looked
    if not isinstance(name, str):
        raise Error(f"the name must be a str, not {type(name).__name__}: it is show(array, name)")
    shared = Inputs({name: array}, detach=True)
    if shared.like is None:  # a list or a number
        shared = Inputs({name: np.asarray(array)})
    elements, layout, shell = shared.values[name], layout or "", _notebook.shell()
    # A program whose viewer was closed runs on without one. Someone who types a call wants one.
    if not _has_looked or shell or "ps1" in vars(sys) or sys.gettrace():
        _native.check_frame(name, elements, layout)
        _introduce()
        _has_looked = True
        if not _native.has_viewer():
            start_viewer(shared.ordinal)
    if fault := _native.send_frame(name, elements, layout, shared.stream or 0):
        warnings.warn(f"cannot show {name!r}: {fault}", RuntimeWarning, stacklevel=2)
    if shell:
        _notebook.draw(shell, name, shared, layout)
    shared.release()


def flush() -> bool:
    """Waits until the viewer has the last array of each name, as a normal exit does by itself.

    False if there is no viewer, or if it stays silent for two seconds.
    """
    return _native.flush_frames()


@functools.cache
def _introduce() -> None:
    """Once in each process."""
    script = Path(sys.argv[0]).name if sys.argv and sys.argv[0].endswith(".py") else "python"
    program = "notebook" if _notebook.shell() else script
    _native.set_program(program.encode(errors="replace")[:48].decode(errors="ignore"))
    if "multiprocessing.util" in sys.modules:  # its workers leave without running exit handlers
        from multiprocessing import parent_process, util

        if parent_process():
            util.Finalize(None, flush, exitpriority=0)


def _start_afresh() -> None:
    """A forked child is a sender of its own."""
    global _has_looked
    _has_looked = False
    _introduce.cache_clear()


os.register_at_fork(after_in_child=_start_afresh)
