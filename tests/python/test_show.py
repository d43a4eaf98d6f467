"""`show` with no viewer. tests/link has it with one."""

import base64
import io
import os
import subprocess
import sys
import textwrap

import numpy as np
from PIL import Image

NOTEBOOK = """
import sys, types
callbacks = []
events = types.SimpleNamespace(
    callbacks={"post_run_cell": callbacks}, register=lambda _, callback: callbacks.append(callback)
)
shell = types.SimpleNamespace(kernel=None, events=events)
class Place:
    def __init__(self, bundle, **_):
        places.append(self)
        self.update(bundle)
    def update(self, bundle, **_):
        self.png = bundle["image/png"]
places = []
sys.modules["IPython"] = types.SimpleNamespace(get_ipython=lambda: shell)
sys.modules["IPython.display"] = types.SimpleNamespace(display=Place)
"""


def run(folder, code, viewer=""):
    variables = {"TEXELSCOPE_SOCKET": str(folder / "link"), "TEXELSCOPE_VIEWER": viewer}
    return subprocess.run(
        [sys.executable, "-c", "import numpy as np, texelscope as ts\n" + textwrap.dedent(code)],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=True,
    )


def test_a_missing_program_is_told_once(tmp_path):
    code = "import sys; sys.ps1 = ''; ts.show([1], 'a'); ts.show([2], 'b'); print(ts.flush())"
    done = run(tmp_path, code, viewer=str(tmp_path / "absent"))
    assert done.stderr.count("is not installed") == 1
    assert done.stdout == "False\n"


def test_a_viewer_that_fails_to_start_is_quoted(tmp_path):
    (tmp_path / "viewer").write_text("#!/bin/sh\necho no Vulkan here >&2; exit 1")
    (tmp_path / "viewer").chmod(0o755)
    done = run(tmp_path, "ts.show([1], 'a')", viewer=str(tmp_path / "viewer"))
    assert done.stderr == "texelscope: cannot start a viewer: no Vulkan here\n"


def test_mistakes_raise(tmp_path):
    code = """
    a = np.zeros((2, 3))
    for arguments in [("a", a), (a, ""), (a, "a" * 241), (a, "a", "HWC"), (a * 1j, "a"), (None, "a")]:
        try:
            ts.show(*arguments)
        except ts.Error as error:
            print(repr(error))
    """
    causes = ["show(array, name)", "empty", "240 bytes", "names 3 axes", "complex", "object"]
    for line, cause in zip(run(tmp_path, code).stdout.splitlines(), causes, strict=True):
        assert cause in line


def test_a_notebook_gets_one_picture_a_name_and_it_is_the_last(tmp_path):
    code = """
y, x = np.mgrid[:200, :250]
for blue in range(30):
    ts.show(np.uint8([[x, y, x * 0 + blue]]), "batch")
ts.show(np.tile([-2.0, np.nan, 0, 0, 6, 0], (4, 200)), "signed")
ts.show(0.5, "scalar")
for callback in callbacks:
    callback(None)
print(*[place.png for place in places])
"""
    batch, signed, scalar = (
        np.asarray(Image.open(io.BytesIO(base64.b64decode(png))))
        for png in run(tmp_path, NOTEBOOK + code).stdout.split()
    )
    y, x = np.mgrid[:200, :250]
    np.testing.assert_array_equal(batch, np.stack([x, y, x * 0 + 29], -1))
    np.testing.assert_array_equal(signed, np.tile([0, 64, 255], (2, 200)))
    assert (scalar == 128).all()
