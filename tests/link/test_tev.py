"""tev's own client, and the older packets that it no longer sends, against `--tev`."""

import asyncio
import contextlib
import os
import socket
import struct

import numpy as np
from linked import PROGRAM, LinkedTest, await_text, photograph
from PIL import Image


def packet(kind, *fields):
    body = b"".join(f.encode() + b"\0" if isinstance(f, str) else f for f in fields)
    return struct.pack("<IB", len(body) + 5, kind) + body


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


CREATE = packet(4, b"\1", "a", ints(3, 2, 2), "U", "V")


class Tev(LinkedTest):
    async def asyncSetUp(self):
        await super().asyncSetUp()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.viewer = await self.watch("--tev", str(self.port), "--live-memory", "64")

    async def tell(self, data):
        """Returns once the viewer has hung up."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        with contextlib.closing(writer), contextlib.suppress(OSError):
            writer.write(data)
            writer.write_eof()
            await reader.read()

    async def test_the_real_client(self):
        try:
            import tevclient
        except ImportError:
            if os.environ.get("TEXELSCOPE_REQUIRE_TEVCLIENT"):
                raise
            self.skipTest("tevclient is not installed")
        image = np.random.default_rng(1).random((200, 300, 3), np.float32)
        photo = (image * 255).astype(np.uint8)
        path = str(self.folder / "photo.png")
        Image.fromarray(photo).save(path)
        async with tevclient.IpcAsync("127.0.0.1", self.port) as tev:
            await tev.open_image(path)
            await tev.create_image("closed", 4, 4)
            await tev.create_image("render", 300, 200, ["B", "G", "R"])
            await tev.update_image("render", image, ["R", "G", "B"])
            await tev.update_vector_graphics("render", [tevclient.vg_circle(1, 2, 3)])
            await tev.update_image("render", image[:9, :7, 0], ["G"], x=290, y=100)
            await tev.reload_image("render")
            await tev.close_image("closed")
        await await_text(self.viewer, "a tev client · ended")
        await photograph(self.viewer, "live-tev")
        image[100:109, 290:297, 1] = image[:9, :7, 0]
        self.assert_same(await self.fetch("render"), image)
        self.assert_same(await self.fetch(path), photo)
        await self.call(PROGRAM, "eval", "-e", 'live("closed")', status=1)

    async def test_older_updates_from_another_connection(self):
        planes = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
        await self.tell(CREATE)
        await self.tell(
            packet(5, b"\0", "a", ints(2), "U", "V", ints(0, 0, 3, 2), planes.tobytes())
            + packet(3, b"\0", "a", "V", ints(2, 1, 1, 1), struct.pack("<f", -1))
        )
        planes[1, 1, 2] = -1
        self.assert_same(await self.fetch("a"), planes.transpose(1, 2, 0))

    async def test_bad_packets_end_their_connection_with_the_cause(self):
        def tile(x, offset):
            place = ints(x, 0, 1, 1) + struct.pack("<qqf", offset, 1, 5)
            return packet(6, b"\0", "a", ints(1), "U", place)

        await self.tell(CREATE)
        for data, cause in [
            (b"POST / HTTP/1.1\r\n", "unknown type"),
            (struct.pack("<IB", 4, 4), "4 bytes long"),
            (struct.pack("<IB", 2**31, 6), "may take 64 MiB"),
            (CREATE[:-1], "cut off"),
            (packet(4, b"\0", b"no end"), "too short"),
            (packet(4, b"\0", "a", ints(2**15, 2**15, 1), "Y"), '"a" needs 4096 MiB'),
            (packet(4, b"\0", "a", ints(-1, 1, 1), "Y"), "cannot be -1"),
            (tile(3, 0), 'outside "a"'),
            (tile(0, 1), "outside its packet"),
            (packet(7, b"\0", "absent.exr", ""), "no such file"),
        ]:
            await self.tell(data)
            await await_text(self.viewer, cause)
        self.assert_same(await self.fetch("a"), np.zeros((2, 3, 2), np.float32))
        said = await self.call(PROGRAM, "serve", "--tev", str(self.port), status=1)
        self.assertIn(f"cannot listen on port {self.port}", said)
