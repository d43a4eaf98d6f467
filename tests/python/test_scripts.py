"""Keywords, plans that are kept, faults and reports."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import texelscope as ts
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import map_coordinates
from scipy.optimize import minimize

IMAGE = np.random.default_rng(1).random((24, 32), np.float32)


def test_numbers_and_tuples_set_names_params_and_time():
    script = ts.Script("k = param(1, 0, 9); c = param((0, 0)); vec(c) * k + time + n")
    for k, c, time, n in [(2, (1, 2), 0, 0), (0.5, [4, 8], 10.0, 0), (0.5, (4, 8), 1, 100)]:
        assert_array_equal(script(k=k, c=c, time=time, n=n), np.multiply(c, k) + time + n)
    assert_array_equal(script(k=np.float32(2), c=np.array([1.0, 3.0]), time=0, n=0), [2, 6])
    with pytest.raises(ts.Error, match="`c` holds 2 numbers, but is set to 3"):
        script(k=1, c=(1, 2, 3), time=0, n=0)


def test_a_number_keeps_its_python_type_and_can_set_a_shape():
    assert [ts.evaluate("arange(3) * k", k=k).dtype.kind for k in (2, 2.0, 2)] == ["i", "f", "i"]
    assert [ts.evaluate("zeros(n)", n=n).shape for n in (2, 5, 2)] == [(2,), (5,), (2,)]
    assert ts.evaluate("k", k=-np.inf) == -np.inf
    assert ts.evaluate("int64(k)", k=2**60 + 1) == 2**60 + 1


def test_a_string_stays_text():
    assert ts.sample(np.float32([1, 2]), -1, address="wrap") == 2
    with pytest.raises(ts.Error, match="`address` has no value"):
        ts.sample(np.float32([1, 2]), -1, address='wrap") + float("1')


def test_outputs_size_and_layouts():
    total, ramp = ts.evaluate("a = x + 10 * y; s = sum(a)", outputs=["s", "a"], size=(3, 2))
    assert (total, ramp[..., 0].tolist()) == (36, [[0, 1, 2], [10, 11, 12]])
    planes = np.stack([IMAGE, -IMAGE])
    moved = ts.evaluate("sample(t, x, y)", t=planes, layouts={"t": "CHW"})
    assert_array_equal(moved, planes.transpose(1, 2, 0))
    with pytest.raises(ts.Error, match="`layouts` names `u`"):
        ts.evaluate("t", t=planes, layouts={"u": "CHW"})
    with pytest.raises(ts.Error, match="layout of `t`.*2 axes"):
        ts.evaluate("t", t=planes, layouts={"t": "HW"})


def test_a_script_file_reads_beside_itself_and_sees_files_change(tmp_path):
    (tmp_path / "s.texel").write_bytes(b'\xef\xbb\xbfa = load("a.npy")\r\na + 1\r\n')
    script = ts.Script(tmp_path / "s.texel")
    for values in ([1], [5, 6]):
        np.save(tmp_path / "a.npy", values)
        assert_array_equal(script(), np.add(values, 1))
    np.save(tmp_path / "b.npy", [7])
    assert script(a=tmp_path / "b.npy") == 8
    assert pickle.loads(pickle.dumps(script))(a=np.int64([9])) == 10
    with pytest.raises(ts.Error, match="cannot read the script"):
        ts.Script(tmp_path / "absent.texel")


def test_an_image_loads_or_the_error_says_what_to_do(tmp_path):
    image = pytest.importorskip("PIL.Image").new("L", (2, 1), 51)
    image.save(tmp_path / "a.png")
    if any(Path(ts.__file__).parent.parent.glob("texelscope-*.dist-info/WHEEL")):
        with pytest.raises(ts.Error, match="no image codecs(.|\n)*array"):
            ts.evaluate("a", a=tmp_path / "a.png")
    else:
        assert_allclose(ts.evaluate("a", a=tmp_path / "a.png"), [[[0.2], [0.2]]])
    assert ts.evaluate("a", a=image).tolist() == [[51, 51]]


def test_a_fault_has_the_command_lines_words_and_can_be_pickled():
    with pytest.raises(ts.Error) as raised:
        ts.evaluate("a = 1\nsampel(a)")
    assert str(raised.value).startswith("<script>:2:1: error: ")
    assert "did you mean `sample`?" in str(raised.value)
    assert type(pickle.loads(pickle.dumps(raised.value))) is ts.Error


def test_an_unused_array_is_warned_about():
    with pytest.warns(UserWarning, match="does not use the input `imgg`"):
        ts.evaluate("1", imgg=IMAGE)


def test_the_plan_cache_is_bounded():
    for n in range(300):
        assert ts.evaluate("sum(a)", a=np.ones(n)) == n
    assert len(ts._script._plans) == 128


def test_one_call_gives_scipy_a_loss_and_its_gradient():
    y, x = np.mgrid[:48, :64].astype(np.float64)
    wave = lambda x, y: np.sin(x / 7) * np.cos(y / 5)
    script = ts.Script(
        "p = param((0, 0))\n"
        "loss = mean((sample(img, x + p[0], y + p[1], filter='cubic') - goal)[6:-6, 6:-6] ** 2)\n"
        "slope = grad(loss, p)"
    )
    arrays = {"img": wave(x, y), "goal": wave(x + 1.5, y - 0.75)[..., None]}
    fit = minimize(lambda p: script(p=p, outputs=["loss", "slope"], **arrays), [0, 0], jac=True)
    assert_allclose(fit.x, [1.5, -0.75], atol=0.01)


def test_explain_has_the_taps_and_prints_them(library):
    report = ts.explain("sample(t, x + 0.25, y) < 2", at=(3, 2), t=library.array(IMAGE).T)
    taps = [(tap.texel, tap.weight) for tap in report.samples[0].taps if tap.weight]
    assert taps == [([3, 2], 0.75), ([4, 2], 0.25)]
    assert report["samples"][0]["sum"][0] == pytest.approx(IMAGE[3:5, 2] @ [0.75, 0.25])
    assert "sample(t, x + 0.25, y) < 2" in str(report) == repr(report)
    assert "y) &lt; 2" in report._repr_html_()
    assert json.loads(json.dumps(report))["dtype"] == "bool"


def test_match_names_scipys_conventions(library):
    y, x = np.mgrid[:24, :32].astype(np.float32)
    theirs = map_coordinates(IMAGE, [y * 1.3 - 4, x * 1.3 - 4], order=1, mode="grid-wrap")
    report = ts.match(
        "sample(t, x * 1.3 - 4, y * 1.3 - 4)", library.array(theirs), t=library.array(IMAGE)
    )
    assert report.matched
    assert report.candidates[0].sampler.address == ["wrap", "wrap"]
    assert_allclose(ts.evaluate(report.candidates[0].script, t=IMAGE)[..., 0], theirs, atol=1e-5)


def test_emit_takes_the_arrays_as_arguments():
    code = ts.emit("sample(img, x / 2, y)", "cuda", img=IMAGE[::2])
    assert "launch(const float* img, float* " in code
    assert "img: float32 (12, 32)" in code
    with pytest.raises(ts.Error, match="cuda, ptx"):
        ts.emit("1", "metal")
