"""How each array library hands over its memory, orders its GPU work, and takes a result."""

import sys
from typing import Any

import numpy as np

from ._native import Array, Error

CPU = -1  # in place of a CUDA device's ordinal
DEFAULT_STREAM = 1  # as both CUDA and DLPack number it
_DLPACK_GPUS = (2, 13)  # CUDA's own memory, and managed memory


class Library:
    """Any library with DLPack. Those below know more, or are quicker."""

    #: Whether it has a current stream, in whose order it works and allocates.
    has_stream = False

    def ordinal(self, array: Any) -> int:
        kind, ordinal = array.__dlpack_device__()
        return int(ordinal) if kind in _DLPACK_GPUS else CPU

    def stream(self, ordinal: int) -> int:
        return DEFAULT_STREAM

    def share(self, array: Any, stream: int | None, detach: bool) -> Array:
        """The array's memory. Without a current stream, `stream` also waits for its writers."""
        try:
            capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # as the standard says, for libraries from before versions
            capsule = array.__dlpack__(stream=stream)
        return Array.from_capsule(capsule)

    def empty(self, shape: list[int], dtype: str, like: Any) -> Any:
        """GPU memory for a result, from a library that has a current stream."""
        raise NotImplementedError

    def adopt(self, result: Array, like: Any) -> Any:
        """Memory of ours, as an array of this library."""
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(result)
        return result.to_numpy() if self.ordinal(like) == CPU else result


class NumPy(Library):
    """Also whatever NumPy can view, such as a memoryview or a Pillow image."""

    def ordinal(self, array: Any) -> int:
        return CPU

    def share(self, array: Any, stream: int | None, detach: bool) -> Array:
        if type(array) is not np.ndarray:
            if hasattr(array, "mask") and np.any(array.mask):
                raise Error("its mask would be ignored; give a.filled(value)")
            array = np.asarray(array)
        if array.dtype.kind in "biuf" and array.dtype.isbuiltin != 2:
            # Unlike DLPack, a buffer can have strides that are not whole elements.
            return Array.from_buffer(array)
        if array.dtype.name == "bfloat16":
            return Array.from_buffer(array.view(np.uint16), bfloat16=True)
        raise Error(f"its type is {array.dtype}; convert it to bool, an integer or a real float")

    def adopt(self, result: Array, like: Any) -> Any:
        return result.to_numpy()


class PyTorch(Library):
    has_stream = True

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.to_dlpack = torch.utils.dlpack.to_dlpack

    def ordinal(self, array: Any) -> int:
        return int(array.get_device()) if array.is_cuda else CPU

    def stream(self, ordinal: int) -> int:
        # What Triton calls too: torch.cuda.current_stream takes longer than all the rest of a call.
        return int(self.torch._C._cuda_getCurrentRawStream(ordinal)) or DEFAULT_STREAM

    def share(self, array: Any, stream: int | None, detach: bool) -> Array:
        if array.requires_grad:
            if not detach:
                raise Error(
                    "it requires a gradient, which autograd cannot follow through a script; "
                    "give tensor.detach(), and use the language's grad(value, param)"
                )
            array = array.detach()
        if array.is_neg():  # a flag that DLPack does not carry
            array = array.resolve_neg()
        return Array.from_capsule(self.to_dlpack(array))

    def empty(self, shape: list[int], dtype: str, like: Any) -> Any:
        return like.new_empty(shape, dtype=getattr(self.torch, dtype))

    def adopt(self, result: Array, like: Any) -> Any:
        return self.torch.from_numpy(result.to_numpy())


class CuPy(Library):
    has_stream = True

    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def ordinal(self, array: Any) -> int:
        ordinal = int(array.data.device_id)
        return ordinal if ordinal >= 0 else int(self.cupy.cuda.Device().id)  # an empty one has none

    def stream(self, ordinal: int) -> int:
        return int(self.cupy.cuda.get_current_stream(ordinal).ptr) or DEFAULT_STREAM

    def share(self, array: Any, stream: int | None, detach: bool) -> Array:
        # Unlike DLPack, this keeps strides that are not whole elements.
        dtype = array.dtype.type.__name__.replace("longlong", "int64").rstrip("_")
        return Array.from_device_address(
            array.data.ptr, array.shape, array.strides, dtype, self.ordinal(array), array
        )

    def empty(self, shape: list[int], dtype: str, like: Any) -> Any:
        with self.cupy.cuda.Device(self.ordinal(like)):
            return self.cupy.empty(shape, dtype)


class Jax(Library):
    def __init__(self, jax: Any) -> None:
        self.jax = jax

    def ordinal(self, array: Any) -> int:
        if isinstance(array, self.jax.core.Tracer):
            raise Error("it is being traced, and has no values; call this outside jit and grad")
        return super().ordinal(array)

    def adopt(self, result: Array, like: Any) -> Any:
        # Otherwise a 64-bit result would be cut to 32 bits, with no word.
        home = self.jax if hasattr(self.jax, "enable_x64") else self.jax.experimental
        with home.enable_x64(True):
            return self.jax.dlpack.from_dlpack(result)


NUMPY = NumPy()
_by_type: dict[type, Library | None] = {np.ndarray: NUMPY}
_by_module: dict[str, Library] = {}


def _find_library(value: object) -> Library | None:
    if isinstance(value, np.generic | str | bytes):
        return None
    for name, array_type, adapter in (
        ("torch", "Tensor", PyTorch),
        ("cupy", "ndarray", CuPy),
        ("jax", "Array", Jax),
    ):
        module = sys.modules.get(name)
        if module and isinstance(value, getattr(module, array_type)):
            return _by_module.setdefault(name, adapter(module))
    if isinstance(value, np.ndarray):
        return NUMPY
    if hasattr(value, "__dlpack__"):
        return Library()
    viewable = ("__array_interface__", "__array__", "__buffer__")
    return NUMPY if any(hasattr(value, name) for name in viewable) else None


def library_of(value: object) -> Library | None:
    """None if the value is not an array."""
    try:
        return _by_type[type(value)]
    except KeyError:
        return _by_type.setdefault(type(value), _find_library(value))
