"""Work is ordered with its neighbours on the GPU, and the host never waits for it."""

import contextlib
import os
import subprocess
import sys

import pytest
import texelscope as ts

COUNT = 1 << 22
SCRIPT = ts.Script("a * 2 + max(a)")  # a reduction, so that it takes memory from the pool
SPIN = 400_000_000  # cycles, which is some 200 ms


@contextlib.contextmanager
def slow_torch(torch, value):
    """A tensor on a side stream, which gets its value only after a long wait."""
    with torch.cuda.stream(torch.cuda.Stream()):
        a = torch.zeros(COUNT, device="cuda")
        SCRIPT(a=a.fill_(0))  # compiling and loading kernels may wait for the GPU
        torch.cuda._sleep(SPIN)
        yield a.fill_(value)


def test_pytorchs_side_stream(gpu):
    torch = gpu("torch")
    for value in (1, 2, 3):
        with slow_torch(torch, value) as a:
            result = SCRIPT(a=a)
            assert not torch.cuda.current_stream().query(), "the call waited for the GPU"
            del a
            torch.full((COUNT,), -1.0, device="cuda")  # takes the memory that was just freed
            assert result.unique().tolist() == [3 * value]


@pytest.mark.parametrize("allocator", ["expandable_segments:True", "backend:cudaMallocAsync"])
def test_pytorchs_other_allocators(gpu, allocator):
    gpu("torch")
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", f"{__file__}::test_pytorchs_side_stream"],
        env=os.environ | {"PYTORCH_CUDA_ALLOC_CONF": allocator, "TEXELSCOPE_REQUIRE_GPU": "1"},
        check=True,
    )


def test_cupys_side_stream(gpu):
    cupy = gpu("cupy")
    late = cupy.ElementwiseKernel(
        "float32 v", "float32 a", f"auto t = clock64(); while (!i && clock64() - t < {SPIN}); a = v"
    )
    with cupy.cuda.Stream(non_blocking=True) as stream:
        a = cupy.zeros(COUNT, "f4")
        SCRIPT(a=late(0, a))
        result = SCRIPT(a=late(5, a))
        assert not stream.done, "the call waited for the GPU"
        assert cupy.unique(result).tolist() == [15]


def test_a_second_librarys_stream_is_waited_for_and_then_waits(gpu):
    torch, cupy = gpu("torch"), gpu("cupy")
    script = ts.Script("c + a")
    with cupy.cuda.Stream(non_blocking=True):
        c = cupy.ones(COUNT, "f4")
        script(c=c, a=torch.zeros(COUNT, device="cuda"))
        with slow_torch(torch, 4) as a:
            result = script(c=c, a=a)
            a.fill_(-1)
        assert cupy.unique(result).tolist() == [5]


def test_jax_as_producer_and_as_consumer(gpu):
    jax = gpu("jax")
    numpy = jax.numpy

    @jax.jit
    def late(a):
        # Always 0, but only after many products.
        busy = jax.lax.fori_loop(0, 200, lambda _, m: numpy.sin(m @ m), numpy.ones((2048, 2048)))
        return a + (busy.max() > 2)

    # Each input and result is dropped while work on it is still queued.
    kept = [late(SCRIPT(a=late(numpy.full(COUNT, float(value))))) for value in range(5)]
    assert [numpy.unique(result).tolist() for result in kept] == [[3 * v] for v in range(5)]


def test_a_call_can_be_captured_in_a_cuda_graph(gpu):
    torch = gpu("torch")
    a = torch.ones(COUNT, device="cuda")
    SCRIPT(a=a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = SCRIPT(a=a)
    a.fill_(7)
    graph.replay()
    assert result.unique().tolist() == [21]
