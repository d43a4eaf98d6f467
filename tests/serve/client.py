"""Works a served viewer as its page does, with no browser. docs/serve.md lists the messages.

async with serving(program, "warp.texel") as server, connect(server.url) as viewer:
    await viewer.click("Inspect")
    assert await viewer.values_at(3, 2) == ["0.5", "0.25", "1"]
"""

import asyncio
import contextlib
import io
import json
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
from PIL import Image
from yarl import URL

PATIENCE = 120  # seconds; it only turns a hang into a failure
Point = tuple[float, float]
Message = dict[str, Any]


@dataclass
class Server:
    url: URL
    process: asyncio.subprocess.Process

    def at(self, path: str) -> URL:
        """Another of its URLs, with the token."""
        return self.url.with_path(path).with_query(self.url.query)


@contextlib.asynccontextmanager
async def serving(
    program: str | Path, *arguments: str | Path, **options: Any
) -> AsyncIterator[Server]:
    """Runs `texelscope serve`. `options` are those of a subprocess."""
    process = await asyncio.create_subprocess_exec(
        program, "serve", *arguments, stdout=asyncio.subprocess.PIPE, **options
    )
    try:
        assert process.stdout
        line = await asyncio.wait_for(process.stdout.readline(), PATIENCE)
        if not line:
            raise RuntimeError(f"the server ended with status {await process.wait()}")
        yield Server(URL(line.decode().strip()), process)
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


@dataclass
class Frame:
    time: float  # by perf_counter, once it was decoded
    bytes: int
    exact: bool


class Viewer:
    """Unless it says otherwise, an action returns once it is sent."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.socket = socket
        self.pixels = np.zeros((0, 0, 3), np.uint8)
        self.frames: list[Frame] = []
        self.messages: list[Message] = []  # the others, until `receive` takes them
        self.acknowledges = True
        self.on_frame: Callable[[], None] = lambda: None
        self._news = asyncio.Event()
        self._ended = False

    async def listen(self) -> None:
        try:
            async for message in self.socket:
                if message.type == aiohttp.WSMsgType.BINARY:
                    self._draw(message.data)
                    if self.acknowledges:
                        await self.send("shown")
                else:
                    self.messages.append(json.loads(message.data))
                self._news.set()
        finally:
            self._ended = True
            self._news.set()

    def _draw(self, data: bytes) -> None:
        stream = io.BytesIO(data)
        header = json.loads(stream.readline())
        width, height = header["size"]
        if self.pixels.shape[:2] != (height, width):
            self.pixels = np.zeros((height, width, 3), np.uint8)
        for patch in header["patches"]:
            part = np.asarray(Image.open(io.BytesIO(stream.read(patch["bytes"]))))
            self.pixels[patch["y"] :, patch["x"] :][: part.shape[0], : part.shape[1]] = part
        self.frames.append(Frame(time.perf_counter(), len(data), header["exact"]))
        self.on_frame()

    async def until(self, condition: Callable[[], Any]) -> None:
        """Asks `condition` after each message."""
        async with asyncio.timeout(PATIENCE):
            while not condition():
                if self._ended:
                    raise ConnectionError(f"the server has hung up, after {self.messages}")
                self._news.clear()
                await self._news.wait()

    async def send(self, kind: str, **fields: Any) -> None:
        await self.socket.send_json({"type": kind, **fields})

    async def receive(self, kind: str) -> Message:
        await self.until(lambda: any(m["type"] == kind for m in self.messages))
        return self.messages.pop([m["type"] for m in self.messages].index(kind))

    async def describe(self) -> Message:
        """What is on the screen, once everything sent so far has had its effect."""
        await self.send("describe")
        return await self.receive("description")

    async def await_description(self, condition: Callable[[Message], Any]) -> Message:
        async with asyncio.timeout(PATIENCE):
            while not condition(description := await self.describe()):
                await asyncio.sleep(0.02)
        return description

    async def settle(self) -> Message:
        """Waits until nothing is left to compute, and `pixels` is the last frame exactly."""
        while True:
            await self.await_description(lambda d: d["still"])
            frames = len(self.frames)
            description = await self.describe()  # some panes are laid out from the frame before
            if description["still"] and len(self.frames) == frames:
                return description

    async def find(self, name: str, part: Point = (0.5, 0.5)) -> Point:
        """A point of the last thing drawn under `name`, once there is one. (0, 0) is its corner."""
        description = await self.await_description(lambda d: name in names_in(d))
        left, top, right, bottom = [m for m in description["marks"] if m["name"] == name][-1]["box"]
        return left + (right - left) * part[0], top + (bottom - top) * part[1]

    async def find_pixel(self, x: int, y: int) -> Point:
        """The centre of a pixel of the result."""
        width, height = (await self.await_description(lambda d: d["size"]))["size"]
        return await self.find("Picture", ((x + 0.5) / width, (y + 0.5) / height))

    async def values_at(self, x: int, y: int) -> list[str]:
        """A pixel's exact values, from the status bar. It must fill a pixel of the screen."""
        await self.point(await self.find_pixel(x, y))
        place = f"x {x}  y {y}"
        marks = (await self.await_description(lambda d: place in names_in(d)))["marks"]
        values = []
        for mark in marks[[m["name"] for m in marks].index(place) + 1 :]:
            if not is_value(mark["name"]):
                break
            values.append(mark["name"])
        return values

    def colour(self, at: Point) -> list[int]:
        return [int(level) for level in self.pixels[int(at[1]), int(at[0])]]

    async def point(self, at: Point, buttons: int = 0, **more: Any) -> None:
        await self.send("pointer", at=at, buttons=buttons, **more)

    async def click(self, target: str | Point) -> None:
        at = await self.find(target) if isinstance(target, str) else target
        await self.point(at, 1)
        await self.point(at)

    async def press(self, key: str, **modifiers: bool) -> None:
        await self.send("key", key=key, **modifiers)
        await self.send("key")

    async def rewrite(self, script: str) -> None:
        await self.click("Script")
        await self.press("A", ctrl=True)
        await self.send("paste", text=script)


def names_in(description: Message) -> list[str]:
    return [mark["name"] for mark in description["marks"]]


def is_value(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return text.lower() in ("true", "false")
    return True


@contextlib.asynccontextmanager
async def connect(
    url: URL | str, size: tuple[int, int] = (1600, 900), scale: float = 1
) -> AsyncIterator[Viewer]:
    """Enters once the first frame has come."""
    address = URL(url).with_path("socket").with_query(URL(url).query)
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(address, max_msg_size=0) as socket,
    ):
        viewer = Viewer(socket)
        listening = asyncio.create_task(viewer.listen())
        try:
            await viewer.send("resize", size=size, scale=scale)
            await viewer.until(lambda: viewer.frames)
            yield viewer
        finally:
            listening.cancel()
