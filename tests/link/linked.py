"""A test with a served viewer at a socket of its own, and the protocol as the manual gives it."""

import asyncio
import contextlib
import os
import struct
import sys
import tempfile
import unittest
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from client import PATIENCE, Server, Viewer, connect, names_in, serving

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEXELSCOPE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "texelscope"
PIPE = asyncio.subprocess.PIPE

Array = np.ndarray[Any, Any]
Process = asyncio.subprocess.Process

TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()  # noqa: SIM905
TAKEN, SEND_BYTES, REFUSED, FOUND = 1, 2, 3, 4


def hello(version: int = 1) -> bytes:
    return struct.pack("<8sII48s64s", b"TEXELINK", version, 7, b"raw", b"elsewhere")


def message(
    name: bytes,
    shape: Sequence[int],
    dtype: int = TYPES.index("uint8"),
    layout: bytes = b"",
    carrier: int = 0,
    sampler: Sequence[int] = (0, 0, 0, 0),
    border: Sequence[float] = (0, 0, 0, 0),
    normalize: bool = False,
) -> bytes:
    sizes = [*shape, *[0] * 8][:8]
    start = struct.pack("<8B8s8q", 1, carrier, dtype, len(shape), *sampler, layout, *sizes)
    return start + struct.pack("<3Q16s4fB7x240s", 1, 0, 0, b"", *border, normalize, name)


def frame(name: str, array: Array, **more: Any) -> bytes:
    dtype = TYPES.index(array.dtype.name)
    return message(name.encode(), array.shape, dtype, **more) + array.tobytes()


class LinkedTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.folder = Path(
            self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        )
        self.socket = self.folder / "link"
        self.environment = os.environ | {
            "XDG_STATE_HOME": str(self.folder / "state"),
            "TEXELSCOPE_SOCKET": str(self.socket),
            "TEXELSCOPE_VIEWER": "",
        }

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)

    async def serve(self, *arguments: str) -> Server:
        server: Server = await self.enterAsyncContext(
            serving(PROGRAM, *arguments, cwd=self.folder, env=self.environment)
        )
        return server

    async def watch(self, *arguments: str) -> Viewer:
        server = await self.serve(*arguments)
        viewer: Viewer = await self.enterAsyncContext(connect(server.url, (1280, 720)))
        return viewer

    async def start(self, *command: str | Path, **variables: str) -> Process:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=self.folder,
            env=self.environment | variables,
        )
        self.addAsyncCleanup(_end, process)
        return process

    async def finish(self, process: Process, status: int = 0) -> str:
        """Closes its input, and returns all that it has printed."""
        output, errors = await asyncio.wait_for(process.communicate(b""), PATIENCE)
        text = (output + errors).decode()
        self.assertEqual(process.returncode, status, text)
        return text

    async def call(self, *command: str | Path, status: int = 0, **variables: str) -> str:
        return await self.finish(await self.start(*command, **variables), status)

    async def start_python(self, code: str, **variables: str) -> Process:
        (self.folder / "train.py").write_text(f"import numpy as np, texelscope as ts\n{code}")
        return await self.start(sys.executable, "train.py", **variables)

    async def python(self, code: str, **variables: str) -> str:
        return await self.finish(await self.start_python(code, **variables))

    async def evaluate(self, script: str) -> Array:
        await self.call(PROGRAM, "eval", "-e", script, "--backend", "cpu", "-o", "fetched.npy")
        return np.asarray(np.load(self.folder / "fetched.npy"))

    async def fetch(self, name: str) -> Array:
        return await self.evaluate(f"live({name!r}, normalize=False)")

    async def fetch_bits(self, name: str) -> Array:
        """By the protocol itself, since evaluating makes a float16 NaN quiet. bfloat16 is uint16."""
        reader, writer = await asyncio.open_unix_connection(self.socket)
        with contextlib.closing(writer):
            writer.write(hello() + b"\2" + message(name.encode(), [])[1:])
            writer.write_eof()
            data = await reader.read()
        self.assertEqual(struct.unpack_from("<II", data), (FOUND, 0), data[:200])
        dtype, rank, *shape = struct.unpack_from("<2x2B12x8q", data, 8)
        return np.frombuffer(data[392:], [*TYPES, "uint16"][dtype]).reshape(shape[:rank])

    async def assert_has(self, arrays: Mapping[str, Array], prefix: str = "") -> None:
        for name, array in arrays.items():
            self.assert_same(await self.fetch_bits(prefix + name), array, prefix + name)

    async def say(self, data: bytes) -> list[tuple[int, str]]:
        """Sends this and no more. Returns the replies, once the viewer has hung up."""
        reader, writer = await asyncio.open_unix_connection(self.socket)
        writer.write(data)
        writer.write_eof()
        replies = []
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                answer, length = struct.unpack("<II", await reader.readexactly(8))
                replies.append((answer, (await reader.readexactly(length)).decode()))
        writer.close()
        return replies

    async def send(self, name: str, array: Array, **more: Any) -> None:
        self.assertEqual(await self.say(hello() + frame(name, array, **more)), [(TAKEN, "")])

    @contextlib.asynccontextmanager
    async def forwarded(self) -> AsyncIterator[str]:
        """A socket that passes on bytes but no descriptors, as `ssh -R` does."""

        async def pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            with contextlib.closing(sink), contextlib.suppress(ConnectionError):
                while data := await source.read(1 << 16):
                    sink.write(data)
                    await sink.drain()

        async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            far_reader, far_writer = await asyncio.open_unix_connection(self.socket)
            await asyncio.gather(pour(reader, far_writer), pour(far_reader, writer))

        async with await asyncio.start_unix_server(join, self.folder / "forwarded"):
            yield str(self.folder / "forwarded")

    def assert_same(self, found: Array, expected: Array, name: str = "") -> None:
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape), name)
        self.assertTrue(found.tobytes() == expected.tobytes(), f"{name}: {found} != {expected}")


async def _end(process: Process) -> None:
    if process.returncode is None:
        process.kill()
    await process.communicate()


async def await_text(viewer: Viewer, text: str) -> None:
    try:
        await viewer.await_description(lambda d: any(text in name for name in names_in(d)))
    except TimeoutError:
        raise AssertionError(f"no {text!r} in {names_in(await viewer.describe())}") from None


async def photograph(viewer: Viewer, name: str) -> None:
    """Writes the screen as NAME.png in $TEXELSCOPE_SCREENS, if that is set."""
    if folder := os.environ.get("TEXELSCOPE_SCREENS"):
        from PIL import Image

        await viewer.settle()
        Image.fromarray(viewer.pixels).save(f"{folder}/{name}.png")
