"""One call's arrays: on one device, and in the order of one stream."""

import threading
import time
from collections.abc import Collection
from typing import Any

import numpy as np

from ._libraries import CPU, NUMPY, Library, library_of
from ._native import Array, Call, Error, Event, order_streams


def _device_words(ordinal: int) -> str:
    return "the CPU" if ordinal == CPU else f"CUDA device {ordinal}"


class _Keeper:
    """Holds arrays until the GPU has read them, for libraries that might reuse them sooner."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.held: list[tuple[Event, object]] = []

    def hold(self, arrays: object, until: Event) -> None:
        with self.lock:
            self.held.append((until, arrays))
            if len(self.held) == 1:
                threading.Thread(target=self._let_go, name="texelscope").start()

    def _let_go(self) -> None:
        while True:
            time.sleep(0.005)
            with self.lock:
                self.held = [entry for entry in self.held if entry[0].pending()]
                if not self.held:
                    return


_keeper = _Keeper()


class Inputs:
    """A call's keywords, with each array shared. The first array sets the device and the stream."""

    __slots__ = ("guests", "library", "like", "ordinal", "stream", "values")

    def __init__(
        self, given: dict[str, Any], params: Collection[str] = (), detach: bool = False
    ) -> None:
        self.values: dict[str, Any] = {}
        self.library: Library = NUMPY
        self.like: Any = None
        self.ordinal = CPU
        self.stream: int | None = None
        self.guests: list[tuple[Library, Array]] = []  # on the GPU, and not in our stream's order
        first = ""
        for name, value in given.items():
            library = library_of(value)
            if library is None:
                self.values[name] = value
                continue
            if name in params:  # as an optimiser hands them over
                numbers = value.tolist()
                self.values[name] = np.ravel(numbers).tolist() if value.ndim else numbers
                continue
            try:
                ordinal = library.ordinal(value)
                if not first:
                    first, self.library, self.like, self.ordinal = name, library, value, ordinal
                    self.stream = None if ordinal == CPU else library.stream(ordinal)
                if ordinal != self.ordinal:
                    raise Error(
                        f"it is on {_device_words(ordinal)}, and `{first}` is on "
                        f"{_device_words(self.ordinal)}; move them to one device"
                    )
                array = self.values[name] = library.share(value, self.stream, detach)
            except (Error, BufferError, RuntimeError) as error:
                raise Error(f"cannot use the array `{name}`: {error}") from None
            if self.stream and (library is not self.library or not library.has_stream):
                self.guests.append((library, array))
                if library.has_stream:
                    order_streams(ordinal, library.stream(ordinal), self.stream)

    def run(self, call: Call) -> list[Any]:
        """Queues the call, and returns its results as arrays of the first one's library."""
        library, stream = self.library, self.stream
        if stream and library.has_stream:
            results = [library.empty(shape, dtype, self.like) for shape, dtype in call.outputs()]
            call.run(stream, [library.share(result, stream, False) for result in results])
        else:
            results = [library.adopt(result, self.like) for result in call.run(stream or 0, ())]
        if self.guests:
            self.release()
        return results

    def release(self) -> None:
        """Keeps other libraries from reusing the arrays before what is queued has read them."""
        for library, array in self.guests:
            assert self.stream
            if library.has_stream:
                order_streams(self.ordinal, self.stream, library.stream(self.ordinal))
            else:
                _keeper.hold(array, Event(self.ordinal, self.stream))

    def wait(self) -> None:
        """Returns once the arrays have been written."""
        if self.stream:
            Event(self.ordinal, self.stream).wait()
