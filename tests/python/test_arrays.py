"""Other libraries' arrays go in as they are, and results come back as theirs."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest
import texelscope as ts
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import map_coordinates

RANDOM = np.random.default_rng(0)
IMAGE = RANDOM.random((24, 40, 3), np.float32)
TYPES = ["bool", "float16", "float32", "float64"]
TYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]

VIEWS = {
    "whole": lambda a: a,
    "transposed": lambda a: a.swapaxes(0, 1),
    "sliced": lambda a: a[3:, 1::3, 1:],
    "reversed": lambda a: a[::-1, ::-1, ::-1],
    "one channel": lambda a: a[..., 1],
    "empty": lambda a: a[:0],
    "rank 0": lambda a: a[2, 3, 1, ...],
}


def scipy_sample(image, x, y):
    planes = np.moveaxis(np.atleast_3d(image), -1, 0)
    sampled = [map_coordinates(plane, [y, x], order=1, mode="nearest") for plane in planes]
    return np.stack(sampled, -1).reshape(x.shape + image.shape[2:])


@pytest.mark.parametrize("view", VIEWS)
def test_any_view_goes_in_and_the_result_is_of_its_library_and_device(library, view):
    if (library.name, view) == ("torch", "reversed"):
        pytest.skip("PyTorch has no negative strides")
    theirs, expected = VIEWS[view](library.array(IMAGE)), VIEWS[view](IMAGE)
    result = ts.evaluate("a * 2 + 1", a=theirs)
    assert type(result) is type(theirs)
    assert str(result.device) == str(theirs.device)
    assert_array_equal(library.host(result), expected * 2 + 1, strict=True)
    if expected.ndim and expected.size:
        x, y = RANDOM.uniform(-3, 43, (2, 9, 11)).astype(np.float32)
        sampled = ts.sample(theirs, library.array(x), library.array(y))
        assert_allclose(library.host(sampled), scipy_sample(expected, x, y), atol=1e-6)


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_keeps_its_values(library, dtype):
    if library.name == "jax" and dtype.endswith("64"):
        pytest.skip("JAX narrows what it is given")
    values = np.arange(7).astype(dtype)
    result = ts.evaluate("a[::-1]", a=library.array(values))
    assert_array_equal(library.host(result), values[::-1], strict=True)


def test_a_64_bit_result_is_not_narrowed(library):
    result = ts.evaluate("int64(a) * 2**40", a=library.array(np.int32([3])))
    assert library.host(result).tolist() == [3 * 2**40]


def test_a_broadcast_array_is_never_expanded(library):
    if library.name == "jax":
        pytest.skip("JAX has no views")
    row = library.array(np.float32([1, 2, 3]))
    shape = (2**20, 2**20, 3)  # 12 TiB, if it were copied
    module = __import__(library.name)
    assert library.host(ts.evaluate("a[-1, 77]", a=module.broadcast_to(row, shape))).tolist() == [
        1,
        2,
        3,
    ]


def test_unaligned_and_read_only_arrays_are_read_in_place():
    records = np.zeros((300, 400), [("tag", "u1"), ("value", "f4")])
    records["value"] = RANDOM.random((300, 400))
    shifted = np.frombuffer(b"?" + records["value"].tobytes(), "f4", offset=1).reshape(300, 400)
    assert not shifted.flags.aligned and not shifted.flags.writeable
    x, y = RANDOM.uniform(0, 299, (2, 50)).astype(np.float32)
    for array in (records["value"], shifted):
        tracemalloc.start()
        assert ts.evaluate("max(a)", a=array) == array.max()
        assert tracemalloc.get_traced_memory()[1] < array.nbytes / 10  # NumPy's copies are traced
        tracemalloc.stop()
        assert_allclose(ts.sample(array, x, y), scipy_sample(array, x, y), atol=1e-6)


def test_unaligned_memory_on_the_gpu(gpu):
    cupy = gpu("cupy")
    values = np.float32([1.5, -2.25, 1e30])
    block = cupy.array(np.frombuffer(b"".join(b"?" + v.tobytes() for v in values), "u1"))
    assert_array_equal(
        ts.evaluate("a", a=cupy.ndarray(3, "f4", block.data + 1, (5,))).get(), values
    )


def test_bfloat16_is_read_as_float32(library):
    if library.name == "cupy":
        pytest.skip("CuPy's bfloat16 is optional")
    values = np.float32([1.5, -123.5, 2.0**100])
    theirs = library.array(values)
    if library.name == "torch":
        theirs = theirs.bfloat16()
    else:
        theirs = theirs.astype(pytest.importorskip("ml_dtypes").bfloat16)
    assert_array_equal(library.host(ts.evaluate("a", a=theirs)), values, strict=True)
    assert library.host(ts.sample(theirs, 0.5)) == -61


def test_each_result_is_new_writable_memory():
    big = np.ones((512, 512), np.float32)
    first = ts.evaluate("a", a=big)
    first += 1
    second = ts.evaluate("a", a=big)
    assert (big.max(), first.min(), second.max()) == (1, 2, 1)


def test_no_input_is_kept(library):
    array = library.array(IMAGE)
    alive = weakref.ref(array)
    result = ts.evaluate("a - 1", a=array)
    del array
    gc.collect()
    assert alive() is None
    assert_array_equal(library.host(result), IMAGE - 1)


def test_any_library_with_dlpack_works_in_either_struct():
    class Old:
        def __dlpack__(self, stream=None):
            return IMAGE.__dlpack__()

        def __dlpack_device__(self):
            return (1, 0)

    class New(Old):
        def __dlpack__(self, **options):
            return np.broadcast_to(IMAGE, IMAGE.shape).__dlpack__(**options)  # read-only

    assert_array_equal(ts.evaluate("a + b", a=Old(), b=New()), 2 * IMAGE)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.ones(2, complex), "`a`: its type is complex128"),
        (np.ones(2, ">f4"), "`a`: this array is big-endian"),
        (np.ones(2, np.longdouble), "are not real numbers"),
        (np.ma.array([1, 2], mask=[0, 1]), "its mask would be ignored"),
        (np.ones((1,) * 9), "axes"),
        ({1, 2}, "`a` cannot be given a set"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(array, words):
    with pytest.raises(ts.Error, match=words):
        ts.evaluate("a", a=array)


def test_a_tensor_that_requires_a_gradient_is_refused_except_by_reports():
    torch = pytest.importorskip("torch")
    tracked = torch.ones(4, 4, requires_grad=True)
    with pytest.raises(ts.Error, match=r"`a`.*tensor\.detach\(\)"):
        ts.evaluate("a", a=tracked)
    assert ts.explain("a * 3", at=(0, 0), a=tracked).value == [3]


def test_a_lazily_negated_tensor_has_its_sign():
    torch = pytest.importorskip("torch")
    assert ts.evaluate("a", a=torch.tensor([1 + 2j]).conj().imag).tolist() == [-2]


def test_arrays_on_different_devices_are_named(gpu):
    there = gpu("torch").ones(3, device="cuda")
    with pytest.raises(ts.Error, match="`b`: it is on the CPU, and `a` is on CUDA device 0"):
        ts.evaluate("a + b", a=there, b=np.ones(3))


@pytest.mark.parametrize(
    "shapes",
    [
        [(2, 5, 1), (2, 5, 1)],  # a list of points for each picture
        [(2, 1, 4), (2, 4, 1)],
        [(2, 4, 4), (4, 1)],
        [(4,), (1, 4, 4)],
        [(2, 2, 3)] * 3,
        [(2, 2, 4, 3)] * 3,
        [(2, 1, 1, 3), (3, 1), (2, 1, 1)],
    ],
)
def test_a_batchs_coordinates_broadcast_and_have_no_channel_axis(shapes):
    batch = RANDOM.random((2, 3, *[6] * len(shapes)))
    at = [RANDOM.integers(0, 6, shape) for shape in shapes]
    picture = np.arange(2).reshape(2, *[1] * (max(map(len, shapes)) - 1))
    expected = np.moveaxis(batch, 1, -1)[picture, *at[::-1]]
    layout = "NCHW" if len(at) == 2 else "NCDHW"
    assert_array_equal(ts.sample(batch, *at, layout=layout), expected, strict=True)


def test_coordinates_for_another_batch_are_refused():
    with pytest.raises(ts.Error, match="do not match the batch of 2"):
        ts.sample(np.ones((2, 3, 4, 4)), np.ones((5, 4, 3)), 0, layout="NCHW")


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(("theirs", "ours"), [("bilinear", "linear"), ("bicubic", "cubic")])
def test_a_batch_is_sampled_as_pytorch_samples_it(library, theirs, ours, channels_last):
    torch = pytest.importorskip("torch")
    batch = RANDOM.random((2, 3, 12, 10), np.float32)
    grid = RANDOM.uniform(-1.2, 1.2, (2, 7, 3, 2)).astype(np.float32)
    expected = torch.nn.functional.grid_sample(
        torch.tensor(batch), torch.tensor(grid), theirs, align_corners=False
    ).permute(0, 2, 3, 1)
    image = library.array(batch.transpose(0, 2, 3, 1).copy() if channels_last else batch)
    grid = library.array(grid)
    options = {"filter": ours, "like": "torch", "coords": "ndc", "address": "border"}
    layout = "NHWC" if channels_last else "NCHW"
    result = ts.sample(image, grid[..., 0], grid[..., 1], layout=layout, **options)
    assert_allclose(library.host(result), expected, atol=2e-6)
