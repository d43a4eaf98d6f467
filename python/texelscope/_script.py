"""Running scripts."""

import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from . import _native
from ._inputs import Inputs
from ._native import Error

_plans = _native.PlanCache()


class Script:
    """A script that can be called like a function, with its inputs as keywords.

        warp = Script(Path("swirl.texel"))  # a Path is a file, and a str is the script's text
        out = warp(img=img, twist=2.0)

    It can be shared between threads, and pickled.
    """

    def __init__(self, source: str | os.PathLike[str]) -> None:
        if isinstance(source, str):
            self.__setstate__((source, "<script>", ""))
            return
        path = os.path.abspath(source)
        try:
            with open(path, encoding="utf-8-sig") as file:
                text = file.read()
        except (OSError, UnicodeError) as error:
            raise Error(f"cannot read the script {os.fspath(source)}: {error}") from None
        self.__setstate__((text, os.fspath(source), os.path.dirname(path)))

    def __getstate__(self) -> tuple[str, str, str]:
        return self._state

    def __setstate__(self, state: tuple[str, str, str]) -> None:
        self._state = state
        self._native = _native.Script(_plans, *state)
        self._params = frozenset(self._native.params())

    def __repr__(self) -> str:
        return f"Script({self.text!r})"

    @property
    def text(self) -> str:
        """The script itself."""
        return self._state[0]

    def __call__(
        self,
        /,
        *,
        outputs: str | Sequence[str] = "",
        size: tuple[int, int] | None = None,
        layouts: Mapping[str, str] | None = None,
        **inputs: Any,
    ) -> Any:
        """Computes the script's result.

        Each keyword defines a name of the script, or replaces its `load` or its value:
        an array with any strides, a number or a tuple, a string, or the Path of a file.
        Changing a `param` is free; changing another number checks the script again.

        outputs: a variable to return in place of the result, or a list of them for a tuple.
        size: the canvas's (width, height), if it is not to be the first image's.
        layouts: names for arrays' axes, such as {"img": "NCHW"}.

        A result is new memory, of the first array's library and device. On a GPU the work is
        queued on that library's current stream, and the call does not wait for it.
        """
        shared = Inputs(inputs, self._params)
        names = (outputs,) if isinstance(outputs, str) else outputs
        call = self._native.prepare(shared.values, dict(layouts or ()), size, names)
        results = shared.run(call)
        return results[0] if isinstance(outputs, str) else tuple(results)


Source = Script | str | os.PathLike[str]
_script_of_text = functools.lru_cache(maxsize=128)(Script)


def as_script(source: Source) -> Script:
    if isinstance(source, Script):
        return source
    return _script_of_text(source) if isinstance(source, str) else Script(source)


def evaluate(script: Source, /, **keywords: Any) -> Any:
    """Runs a script once. The keywords are those of calling a `Script`.

    evaluate("sample(img, x * k, y * k)", img=img, k=0.5)
    """
    return as_script(script)(**keywords)


@functools.lru_cache(maxsize=128)
def _sampler(*names: str) -> _native.Script:
    return Script(f"sample({', '.join(f'{name}={name}' for name in names)})")._native


@functools.lru_cache(maxsize=128)
def _batch_layouts(layout: str, t: Sequence[int], **coordinates: Sequence[int]) -> dict[str, str]:
    """Names the axes of coordinates that are (N, H, W), which would be taken for (H, W, C)."""
    batch = t[layout.index("N")] if "N" in layout and len(layout) == len(t) == 4 else None
    return {"t": layout} | {
        name: "NHW"
        for name, shape in coordinates.items()
        if batch and len(shape) == 3 and shape[0] in (1, batch) and shape[-1] != 1
    }


def sample(
    t: Any,
    x: Any,
    y: Any = None,
    z: Any = None,
    *,
    layout: str | None = None,
    **options: Any,
) -> Any:
    """Reads the array `t` as t[z, y, x], at any coordinates.

    With k coordinates, `t` has k axes, or k + 1 with channels last, unless `layout` names them.
    A batch, "NCHW" or "NHWC", takes coordinates of shape (H, W) or (N, H, W), and gives NHWC.
    Coordinates are arrays, which broadcast together, or numbers.

    The options are those of the language's `sample`, whose defaults come first here:

    address: "clamp", "wrap", "mirror", "reflect101", "mirror_once", "border"; or one for each axis.
    border: the value outside the texture, or one for each channel.
    filter: "linear", "nearest", "cubic", "bspline", "mitchell", "lanczos3".
    cubic_a: the cubic's parameter, -0.5.
    coords: "index", "texel", "normalized", "unit", "ndc", "ndc_corners".
    like: whose arithmetic to follow: "exact", "cuda", "opencv", "torch", "scipy", "cvcuda".
    antialias: False, True.
    """
    given = {"t": t, "x": x, **options}
    if y is not None:
        given["y"] = y
    if z is not None:
        given["z"] = z
    layouts: dict[str, str] = {}
    if layout:
        x_shape, y_shape = getattr(x, "shape", ()), getattr(y, "shape", ())
        layouts = _batch_layouts(layout, getattr(t, "shape", ()), x=x_shape, y=y_shape)
    shared = Inputs(given)
    return shared.run(_sampler(*given).prepare(shared.values, layouts, None, ("",)))[0]
