"""An nvcc program and a PyTorch loop feed a served viewer through the GPU's own memory."""

import asyncio
import importlib.util
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import client
import numpy as np
from client import connect
from linked import BUILD, PROGRAM, LinkedTest, await_text, photograph

PATTERN = (np.arange(1 << 16) * 7 % 61).astype(np.uint8)


def patterned(dtype, *shape, pitch=None, offset=0):
    strides = np.empty(shape, dtype).strides
    return np.ndarray(shape, dtype, PATTERN, offset, (pitch or strides[0], *strides[1:]))


class GpuTest(LinkedTest):
    def require(self, module=None):
        devices = subprocess.run([PROGRAM, "devices"], capture_output=True, text=True, check=True)
        if devices.stdout.startswith("CUDA\n  none"):
            why = "there is no GPU"
        elif module and not importlib.util.find_spec(module):
            why = f"{module} is not installed"
        else:
            return
        (self.fail if os.environ.get("TEXELSCOPE_REQUIRE_GPU") else self.skipTest)(why)


class Cuda(GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "device"
        source = Path(__file__).parent / "senders/device.cu"
        command = ["nvcc", "-std=c++17", "-I", BUILD / "link/include", source, "-o", cls.program]
        cls.compiled = subprocess.run(command, capture_output=True, text=True, check=False)

    def test_it_compiles_with_no_warning_and_nothing_to_link(self):
        self.assertEqual((self.compiled.returncode, self.compiled.stderr), (0, ""))

    async def check_every_value(self):
        expected = {
            "frames": np.float32(3000 + np.arange(4 << 20) % 1000).reshape(1024, 1024, 4),
            "pitched": patterned(np.float32, 5, 7, 4, pitch=512),
            "odd": patterned(np.uint8, 5, 7, 3, pitch=23, offset=1),
            "half": patterned(np.float16, 5, 7, 2),
            "bfloat16": patterned(np.uint16, 5, 7, pitch=18),
            "managed": patterned(np.float64, 4, 8),
            "pinned": patterned(np.int32, 6),
            "array": patterned(np.float32, 5, 7, 2),
            "volume": patterned(np.int16, 3, 5, 7, 1),
            "line": patterned(np.float32, 9, 1),
            "layers": patterned(np.int32, 2, 5, 7, 1),
            "linear": patterned(np.uint32, 11, 2),
            "pitch2d": patterned(np.float32, 5, 7, 1, pitch=512),
            "mipmapped": patterned(np.float32, 4, 8, 1),
            "albedo": patterned(np.uint8, 16, 24, 4),
        }
        await self.assert_has(expected)

    async def check_the_texture(self, viewer, route):
        await await_text(viewer, "device · ended")
        await viewer.settle()
        await viewer.rewrite(
            't = live("albedo", border=(1, 0, 0, 1))\nsize(28, 20)\nsample(t, x - 2, y - 2)'
        )
        await await_text(viewer, f"device · ended · {route}")
        expected = patterned(np.uint8, 16, 24, 4) / np.float32(255)
        expected = np.pad(expected, ((2, 2), (2, 2), (0, 0)), "symmetric")
        expected[:2] = expected[-2:] = (1, 0, 0, 1)
        await viewer.await_description(lambda d: d["size"] == [28, 20] and not d["error"])
        await viewer.settle()
        for x, y in [(0, 5), (9, 0), (27, 17), (13, 8)]:
            self.assert_same(np.float32(await viewer.values_at(x, y)), expected[y, x])

    async def test_every_kind_of_memory_stays_on_the_gpu(self):
        self.require()
        viewer = await self.watch()
        self.assertEqual(await self.call(self.program), "")
        await self.check_every_value()
        await self.check_the_texture(viewer, "GPU memory")
        await photograph(viewer, "live-cuda")
        self.assert_same(await self.evaluate('live("bytes")'), patterned(np.uint8, 5, 7, 1))

    async def test_a_forwarded_socket_carries_the_bytes(self):
        self.require()
        viewer = await self.watch()
        async with self.forwarded() as far:
            self.assertEqual(await self.call(self.program, TEXELSCOPE_SOCKET=far), "")
        await self.check_every_value()
        await self.check_the_texture(viewer, "socket")

    async def test_the_last_frames_outlast_a_reset_and_the_sender_itself(self):
        self.require()
        server = await self.serve()
        server.process.send_signal(signal.SIGSTOP)
        try:
            self.assertEqual(await self.call(self.program, "reset"), "")
        finally:
            server.process.send_signal(signal.SIGCONT)
        async with connect(server.url) as viewer:
            await self.check_the_texture(viewer, "GPU memory")
        await self.check_every_value()


LOOP = """
import select, sys, torch
ramp = torch.arange(3 * 270 * 480, device="cuda").reshape(3, 270, 480) % 997
weight = torch.zeros((), device="cuda", requires_grad=True)
streams = [torch.cuda.Stream() for _ in range(2)]
torch.cuda.synchronize()
step = 0
while not select.select([sys.stdin], [], [], 0)[0]:
    step += 1
    with torch.cuda.stream(streams[step % 2]):
        features = ramp + weight + step
        ts.show(features.permute(1, 2, 0), "features")
        features.detach().zero_()
print(step)
"""

TENSORS = """
import torch
torch.manual_seed(1)
bits = torch.randint(0, 256, (37, 53, 3, 8), dtype=torch.uint8, device="cuda")
tensors = {"bool": bits[..., 0] > 99, "empty": bits[:0], "scalar": bits[1, 2, 0, 3]}
for name in "int8 int16 int32 int64 uint8 float16 bfloat16 float32 float64".split():
    dense = bits.view(getattr(torch, name))[..., 0].contiguous()
    tensors |= {
        name: dense,
        f"{name} permuted": dense.permute(2, 0, 1),
        f"{name} sliced": dense[3::2, 5:45],
        f"{name} expanded": dense[:1, :, 1:2].expand(4, -1, 6),
    }
for name, tensor in tensors.items():
    ts.show(tensor, name)
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.view(torch.uint16)
    np.save(f"sent {name}.npy", tensor.cpu().numpy())

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    ts.show(bits + 1, "captured")
graph.replay()
"""


class PyTorch(GpuTest):
    async def test_a_loop_is_never_torn_and_ends_on_its_last_frame(self):
        self.require("torch")
        ramp = (np.arange(3 * 270 * 480).reshape(3, 270, 480) % 997).transpose(1, 2, 0)
        np.save(self.folder / "ramp.npy", np.float32(ramp))
        # The viewer itself checks every value of each frame: all must be the frame's number.
        script = (
            'f = live("features")\n'
            'step = sample(f, x + 0.5, y + 0.5, coords="texel", filter="nearest", like="cuda")\n'
            'step = step - load("ramp.npy")\n'
            "vec(min(step), max(step), x + 1000 * y)"
        )
        viewer = await self.watch("-e", script)
        for allocator in ("expandable_segments:True", "backend:cudaMallocAsync"):
            sender = await self.start_python(LOOP, PYTORCH_CUDA_ALLOC_CONF=allocator)
            await await_text(viewer, "/s · GPU memory")
            await viewer.await_description(lambda d: d["size"] == [480, 270])
            seen = set()
            async with asyncio.timeout(client.PATIENCE):
                while len(seen) < 20:
                    low, high, _ = await viewer.values_at(7, 5)
                    self.assertEqual(low, high)
                    seen.add(low)
            steps = int(await self.finish(sender))
            await await_text(viewer, "train.py · ended · GPU memory")
            await viewer.settle()
            self.assertEqual([*map(float, await viewer.values_at(7, 5))], [steps, steps, 5007])
            self.assert_same(await self.fetch("features"), np.float32(ramp + steps))

    async def test_every_type_and_stride_arrives_bit_for_bit(self):
        self.require("torch")
        await self.serve()
        self.assertIn("being captured into a graph", await self.python(TENSORS))
        sent = {file.stem[5:]: np.load(file) for file in self.folder.glob("sent *.npy")}
        self.assertEqual(len(sent), 39)
        await self.assert_has(sent)
