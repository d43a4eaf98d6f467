"""Starting a viewer for `show`. It outlives this program, so that the last frames stay in view."""

import fcntl
import functools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from urllib.parse import urlsplit

from . import _native
from ._libraries import CPU

_PATIENCE = 30  # seconds
_started: list[subprocess.Popen[bytes]] = []


def start_viewer(ordinal: int) -> None:
    """Opens a window if it can, or else serves a page. If neither works, it says why, once."""
    wanted = os.environ.get("TEXELSCOPE_VIEWER", "texelscope")
    if not wanted:
        return
    program = shutil.which(wanted) or shutil.which(wanted, path=f"{sys.prefix}/bin")
    if not program:
        _complain(
            f"no viewer is running, and the program `{wanted}` is not installed.\n"
            "  Install Texelscope's conda package, or build a clone with ./run and set\n"
            "  TEXELSCOPE_VIEWER to its build/texelscope. For a viewer on another machine, see\n"
            "  docs/link.md."
        )
        return
    options = [] if ordinal == CPU else ["--device", str(ordinal)]
    try:
        # The processes of one training job all get here at once.
        lock = os.open(f"{_native.socket_path()}.lock", os.O_CREAT | os.O_NOFOLLOW, 0o600)
        with open(lock, "rb"):
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _native.has_viewer():
                _start(program, options)
    except OSError as error:
        _complain(f"cannot start a viewer: {error}")


def _start(program: str, options: list[str]) -> None:
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        try:
            _launch([program, *options], serves=False)
            return
        except ChildProcessError:
            pass  # the display is out of reach, as after `ssh -X` has ended
    url = _launch([program, "serve", *options], serves=True)
    port = urlsplit(url).port
    print(
        f"Texelscope's viewer is at {url}\n"
        f"  From another machine, first run there: "
        f"ssh -N -L {port}:127.0.0.1:{port} {socket.gethostname()}\n"
        f"  It stays after this program ends, as process {_started[-1].pid}.",
        flush=True,
    )


def _launch(command: list[str], serves: bool) -> str:
    """Returns once it listens, with the URL that it serves."""
    # Files, since a pipe would break when this program ends, and our own streams would stay open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
        )
        _started.append(process)
        deadline = time.monotonic() + _PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            url, ended, _ = os.pread(output.fileno(), 4096, 0).partition(b"\n")
            if (ended or not serves) and _native.has_viewer():
                return url.decode()
            if ended:  # it takes the socket before it prints
                break
            time.sleep(0.01)
        process.kill()
        process.wait()
        said = os.pread(errors.fileno(), 4096, 0).decode(errors="replace").strip()
        raise ChildProcessError(said or f"it does not listen at {_native.socket_path()}")


@functools.cache
def _complain(text: str) -> None:
    print(f"texelscope: {text}", file=sys.stderr)
