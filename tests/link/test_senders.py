"""C++ and Python programs, whatever becomes of them and of their viewer."""

import asyncio
import signal
import stat

import client
import numpy as np
from linked import BUILD, PROGRAM, TYPES, LinkedTest

SENDER = BUILD / "link_host_sender"


class HostSender(LinkedTest):
    async def show(self, sender, count):
        sender.stdin.write(b"%d\n" % count)
        self.assertEqual(await sender.stdout.readline(), b"shown\n")

    async def await_frame(self, number, name="frames"):
        """Any frame that is met on the way must be whole."""
        script = f"f = live({name!r}); stack([min(f), max(f)])"
        async with asyncio.timeout(client.PATIENCE):
            while True:
                command = await self.start(PROGRAM, "eval", "-e", script, "--backend", "cpu")
                if words := (await command.communicate())[0].strip(b"[]\n").split():
                    self.assertEqual(words[0], words[1])
                    if int(words[0]) == number:
                        return

    async def test_pitches_vectors_and_types(self):
        await self.serve()
        self.assertEqual(await self.call(SENDER, "kinds"), "")
        floats = np.arange(120, dtype=np.float32)
        expected = {
            "pitched": floats[:30].reshape(3, 10)[:, :6].reshape(3, 2, 3),
            "grey": np.arange(24, dtype=np.uint16).reshape(3, 8)[:, :5],
            "volume": np.arange(30).reshape(2, 3, 5)[..., :4],
            "vectors": floats[:24].reshape(2, 4, 3)[:, :3],
            "line": np.arange(5, dtype=np.int8),
            "flags": np.array([True, False, True]),
            "scalar": np.array(7, np.float32),
        }
        await self.assert_has(expected)
        self.assertEqual(stat.S_IMODE(self.socket.stat().st_mode), 0o600)

    async def test_each_mistake_is_told_once(self):
        lines = (await self.call(SENDER, "mistakes")).splitlines()
        causes = ["less than a row's 8", "null", "name is empty", "negative", "layout", "CUDA"]
        self.assertEqual(len(lines), len(causes), lines)
        for line, cause in zip(lines, causes):
            self.assertIn(cause, line)

    async def test_no_frame_is_torn_and_the_last_arrives(self):
        await self.serve()
        async with self.forwarded() as far:
            for last, socket in enumerate([str(self.socket), far], 600):
                sender = await self.start(SENDER, "loop", TEXELSCOPE_SOCKET=socket)
                sender.stdin.write(b"%d\n" % last)
                await asyncio.gather(self.finish(sender), self.await_frame(last))

    async def test_a_stopped_viewer_holds_nothing_up_and_gets_the_last_frame(self):
        server = await self.serve()
        sender = await self.start(SENDER, "loop")
        await self.show(sender, 1)
        await self.await_frame(1)
        server.process.send_signal(signal.SIGSTOP)
        try:
            await self.show(sender, 300)
            await self.finish(sender)
        finally:
            server.process.send_signal(signal.SIGCONT)
        await self.await_frame(300)

    async def test_it_outlives_viewers_and_gives_each_the_last_frame(self):
        sender = await self.start(SENDER, "loop")
        await self.show(sender, 5)
        for last in (5, 7):
            server = await self.serve()
            await self.await_frame(last)
            server.process.kill()
            await server.process.wait()
            await self.show(sender, 7)
        self.assertEqual(await self.finish(sender), "")

    async def test_a_frame_shown_just_before_a_crash_arrives(self):
        await self.serve()
        await self.call(SENDER, "crash", status=-signal.SIGKILL)
        await self.await_frame(1)

    async def test_a_forked_child_is_a_sender_of_its_own(self):
        await self.serve()
        await self.call(SENDER, "fork")
        await self.await_frame(4, "parent")
        await self.await_frame(3, "child")


ARRAYS = f"""
random = np.random.default_rng(1)
def noise(dtype, *shape):
    bits = random.integers(0, 2 if dtype == "bool" else 256, (*shape, np.dtype(dtype).itemsize))
    return bits.astype(np.uint8).view(dtype)[..., 0]
arrays = {{dtype: noise(dtype, 70, 90, 3) for dtype in {TYPES}}}
arrays |= {{f"{{dtype}} strided": a.transpose(2, 0, 1)[::-1, 3::2] for dtype, a in arrays.items()}}
arrays |= {{
    "rank 8": noise("int16", *[2] * 8).T,
    "empty": np.zeros((4, 0, 3), np.float32),
    "scalar": np.array(2.5),
    "broadcast": np.broadcast_to(np.arange(3), (5, 4, 3)),
    "field": noise("uint8", 6, 5).view("u1,<f4")["f1"],
    'größe "1"/\\\\': np.arange(4),
}}
"""


class PythonSender(LinkedTest):
    async def test_every_type_shape_and_stride_arrives_bit_for_bit(self):
        scope = {"np": np}
        exec(ARRAYS, scope)  # noqa: S102
        code = ARRAYS + "for name, array in arrays.items(): ts.show(array, PREFIX + name)"
        await self.serve()
        async with self.forwarded() as far:
            for prefix, socket in {"near ": str(self.socket), "far ": far}.items():
                said = await self.python(f"PREFIX = {prefix!r}\n{code}", TEXELSCOPE_SOCKET=socket)
                self.assertEqual(said, "")
                await self.assert_has(scope["arrays"], prefix)

    async def test_a_refused_frame_is_told_and_the_others_arrive(self):
        await self.serve("--live-memory", "1")
        said = await self.python("ts.show(np.zeros(2**18), 'large'); ts.show([1, 2], 'small')")
        self.assertIn('"large" needs 2 MiB, and live arrays may take 1 MiB', said)
        self.assert_same(await self.fetch("small"), np.array([1, 2]))

    async def test_workers_deliver_their_last_frames(self):
        await self.serve()
        await self.python(
            "import multiprocessing\n"
            "def work(k):\n"
            "    for n in range(50): ts.show(np.full(9999, n + k), f'worker {k}')\n"
            "workers = [multiprocessing.get_context('fork').Process(target=work, args=[k])\n"
            "           for k in range(3)]\n"
            "for worker in workers: worker.start()\n"
            "for worker in workers: worker.join()\n"
        )
        await self.assert_has({f"worker {k}": np.full(9999, 49 + k) for k in range(3)})
