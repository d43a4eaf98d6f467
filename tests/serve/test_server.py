"""`texelscope serve`, from a client that is no browser."""

import asyncio
import json
import socket
from asyncio.subprocess import PIPE
from pathlib import Path

import aiohttp
import numpy as np
from client import connect, names_in
from served import PROGRAM, ServedTest

SMALL = (900, 560)
GREY = "k = param(0.2, 0, 1)\nsize(64, 48)\nout = vec(k, k, k + 0 * x * y)\n"


def form(*files):
    data = aiohttp.FormData(quote_fields=False)
    for name, content in files:
        data.add_field("file", content, filename=name)
    return data


class Access(ServedTest):
    async def test_every_request_needs_the_token_a_loopback_host_and_our_origin(self):
        server = await self.serve(GREY)
        self.assertRegex(str(server.url), r"^http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}$")
        token, port = server.url.query["token"], server.url.port
        refused = [
            ({}, {}),
            ({"token": ""}, {}),
            ({"token": token[:-1]}, {}),
            ({"token": token[:-1] + "g"}, {}),
            ({"token": token}, {"Host": f"example.test:{port}"}),
            ({"token": token}, {"Host": "127.0.0.1.example.test"}),
            ({"token": token}, {"Origin": "http://example.test"}),
            ({"token": token}, {"Origin": f"http://127.0.0.1:{port + 1}"}),
            ({"token": token}, {"Origin": "null"}),
        ]
        async with aiohttp.ClientSession() as session:
            for query, headers in refused:
                for path in ("", "page.js", "download/0", "upload", "nothing"):
                    url = server.at(path).with_query(query)
                    body = form(("a.png", b"a")) if path == "upload" else None
                    method = "POST" if body else "GET"
                    async with session.request(method, url, headers=headers, data=body) as answer:
                        self.assertEqual(answer.status, 403, (url, headers))
                        self.assertNotIn(token, await answer.text())
                with self.assertRaises(aiohttp.WSServerHandshakeError) as caught:
                    await session.ws_connect(server.at("socket").with_query(query), headers=headers)
                self.assertEqual(caught.exception.status, 403)
            self.assertFalse(self.uploads.exists())

            # As through `ssh -L`, from another port.
            forwarded = {"Host": "localhost:9", "Origin": "http://localhost:9"}
            async with session.get(server.url, headers=forwarded) as answer:
                self.assertIn("<canvas", await answer.text())
            async with session.get(server.at("download/0")) as answer:
                self.assertEqual(answer.status, 404)

    async def test_it_listens_on_loopback_alone_and_shares_neither_port_nor_token(self):
        server = await self.serve(GREY)
        port = server.url.port
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
        self.assertEqual(listening, [f"0100007F:{port:04X}"])
        self.assertNotEqual((await self.serve(GREY)).url.query, server.url.query)

        second = await asyncio.create_subprocess_exec(
            PROGRAM, "serve", "--port", str(port), stdout=PIPE, stderr=PIPE
        )
        printed, complaint = await second.communicate()
        self.assertEqual((second.returncode, printed), (1, b""))
        self.assertIn(f"127.0.0.1:{port}: Address already in use", complaint.decode())

    async def test_an_upload_stays_in_its_folder_and_a_bad_one_leaves_nothing(self):
        server = await self.serve(GREY)
        async with aiohttp.ClientSession() as session:
            for names in (["../a.png"], [str(self.folder / "a.png")], [".."], ["a.png", "a.png"]):
                body = form(*[(name, b"bytes") for name in names])
                async with session.post(server.at("upload"), data=body) as answer:
                    self.assertEqual(answer.status, 400, names)
                    self.assertIn(names[0], await answer.text())
        self.assertEqual(list(self.folder.rglob("a.png")) + list(self.uploads.iterdir()), [])

    async def test_a_bad_message_ends_that_page_and_the_viewer_goes_on(self):
        server = await self.serve(GREY)
        for text in ("{", "[]", '{"type": "dance"}', '{"type": "resize", "size": "big"}'):
            async with connect(server.url, SMALL) as viewer:
                await viewer.socket.send_str(text)
                self.assertIn("bad message", (await viewer.receive("end"))["why"])
        async with connect(server.url, (-5, 1e30), 1e30) as viewer:
            self.assertEqual(viewer.pixels.shape, (8192, 1, 3))


class Frames(ServedTest):
    async def test_a_still_picture_is_exact_and_then_nothing_is_sent(self):
        noise = self.write_noise("noise.png", 400, 300)
        server = await self.serve('out = load("noise.png")')
        async with connect(server.url, SMALL) as viewer:
            await viewer.settle()
            await viewer.press("1")
            await viewer.settle()
            x, y = map(round, await viewer.find("Picture", (0, 0)))
            np.testing.assert_array_equal(viewer.pixels[y : y + 300, x : x + 400], noise)
            self.assertEqual([viewer.frames[i].exact for i in (0, -1)], [False, True])
            values = np.array(await viewer.values_at(7, 5), np.float32)
            np.testing.assert_array_equal(values, noise[5, 7] / np.float32(255))

            await viewer.send("pointer")
            await viewer.settle()
            before = len(viewer.frames), len(viewer.messages)
            await asyncio.sleep(1)
            self.assertEqual((len(viewer.frames), len(viewer.messages)), before)

    async def test_a_page_that_lags_gets_the_newest_frame_and_none_between(self):
        server = await self.serve(GREY)
        async with connect(server.url, SMALL) as viewer:
            await viewer.settle()
            centre = await viewer.find("Picture")
            viewer.acknowledges = False
            before = len(viewer.frames)
            for level in (0.4, 0.6, 0.8):
                await viewer.rewrite(GREY.replace("0.2", str(level)))
            await viewer.until(lambda: len(viewer.frames) > before)
            while await viewer.values_at(20, 20) != ["0.8"] * 3:
                pass
            self.assertEqual(len(viewer.frames), before + 1)
            await viewer.send("shown")
            await viewer.until(lambda: len(viewer.frames) == before + 2)
            np.testing.assert_allclose(viewer.colour(centre), [204] * 3, atol=2)

    async def test_messages_survive_a_line_that_cuts_them_anywhere(self):
        server = await self.serve("")

        async def carry(reader, writer, piece):
            while data := await reader.read(piece):
                writer.write(data)
                await asyncio.sleep(0.001 if piece == 1 else 0)
            writer.close()

        async def relay(reader, writer):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", server.url.port)
            await asyncio.gather(carry(reader, far_writer, 1), carry(far_reader, writer, 4096))

        line = await self.enterAsyncContext(
            await asyncio.start_server(relay, "127.0.0.1", 0, family=socket.AF_INET)
        )
        async with connect(server.url.with_port(line.sockets[0].getsockname()[1]), SMALL) as viewer:
            await viewer.rewrite("out = 6 * 7  # " + "long " * 30)
            self.assertIn("42", names_in(await viewer.settle()))


class Pages(ServedTest):
    async def test_a_new_page_takes_over_and_the_old_ones_button_is_let_go(self):
        server = await self.serve(GREY)
        async with connect(server.url, SMALL) as first:
            handle = await first.find("k", (0.75, 0.5))
            await first.point(handle, 1)
            script = (await first.settle())["script"]
            self.assertIn("param(0.7", script)
            async with connect(server.url, SMALL) as second:
                self.assertTrue((await first.receive("end"))["resumable"])
                await first.point((handle[0] - 50, handle[1]), 1)
                await second.point((handle[0] - 90, handle[1]))
                self.assertEqual((await second.settle())["script"], script)

    async def test_a_script_dropped_with_its_image_finds_it(self):
        noise = self.write_noise("é 1.png", 4, 4)
        server = await self.serve(GREY)
        async with connect(server.url, SMALL) as viewer, aiohttp.ClientSession() as session:
            script = f"out = load({json.dumps('é 1.png', ensure_ascii=False)}, normalize=False)"
            body = form(
                ("é 1.png", (self.folder / "é 1.png").read_bytes()), ("t.texel", script.encode())
            )
            (self.folder / "é 1.png").unlink()
            (await session.post(server.at("upload"), data=body)).raise_for_status()
            await viewer.await_description(lambda d: d["script"] == script)
            self.assertIn(str(noise[2, 1, 0]), " ".join(names_in(await viewer.settle())))

    async def test_quitting_tells_the_page_and_ends_the_program(self):
        server = await self.serve(GREY)
        async with connect(server.url, SMALL) as viewer:
            await viewer.press("Q", ctrl=True)
            self.assertFalse((await viewer.receive("end"))["resumable"])
            self.assertEqual(await server.process.wait(), 0)
