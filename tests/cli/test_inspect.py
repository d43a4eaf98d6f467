"""explain, match and emit."""

import numpy as np
from harness import ROOT, ProgramTest
from scipy import ndimage

SWIRL = ROOT / "assets/examples/swirl.texel"


class Inspecting(ProgramTest):
    def test_explain_has_taps_that_sum_to_the_pixel_of_eval(self) -> None:
        self.call("eval", SWIRL, "-o", "out.npy")
        pixel = self.read("out.npy")[3, 250]
        report = self.report("explain", SWIRL, "--at", "250,3")
        self.assertEqual(report["value"], pixel.tolist())
        taps = report["samples"][0]["taps"]
        total = sum(tap["weight"] * np.array(tap["value"]) for tap in taps)
        np.testing.assert_allclose(total, pixel, atol=1e-6)
        text = self.call("explain", SWIRL, "--at", "250,3", "--variable", "dx").stdout
        self.assertRegex(text, r"dx = x - width / 2 +-?\d+\.0\n")

    def test_match_finds_what_scipy_did_and_gives_a_script_that_does_it(self) -> None:
        pixels = self.write_noise("in.png", (30, 40))
        y, x = np.mgrid[:30, :40]
        at = [y * 1.375 - 4, x * 1.125 - 3]
        theirs = ndimage.map_coordinates(pixels, at, order=3, mode="grid-wrap")
        np.save(self.folder / "theirs.npy", theirs)
        script = "sample(img, x * 1.125 - 3, y * 1.375 - 4)"
        call = ["match", "-e", script, "-i", "img=in.png", "--reference", "theirs.npy"]
        options = 'address="wrap", filter="cubic", like="scipy"'
        self.assertRegex(self.call(*call).stdout, rf"\n +1 .* {options}\n")
        best = self.report(*call)["candidates"][0]
        self.call("eval", "-e", best["script"], "-i", "img=in.png", "-o", "ours.png")
        np.testing.assert_array_equal(self.read("ours.png"), theirs)

    def test_emit_writes_each_format(self) -> None:
        marks = {
            "cuda": "cudaError_t launch(",
            "ptx": ".target sm_80",
            "sass": "EXIT",
            "html": "<!DOCTYPE html>",
        }
        for kind, mark in marks.items():
            self.call("emit", "-e", "x + y", "--as", kind, "--arch", "sm_80", "-o", kind)
            self.assertIn(mark, (self.folder / kind).read_text())

    def test_emit_prints_the_graph_and_the_plan_with_the_scripts_names(self) -> None:
        np.save(self.folder / "a.npy", np.ones((30, 40), np.float32))
        script = "unused = exp(a)\nb = sample(a[::-2], x, y, address='wrap')\nout = b / sum(b)"
        call = ["emit", "-e", script, "-i", "a=a.npy", "--as"]
        graph = self.call(*call, "graph").stdout
        self.assertRegex(graph, r"float32 \(15, 40\) +view %\d+\[29 - 2 \* i0, i1\]")
        self.assertRegex(graph, r"sample %.*linear, wrap")
        self.assertRegex(graph, r"(%\d+) .* divide .*# line 3, out\nresult \1\n$")
        self.assertNotIn("exp", graph)
        plan = self.call(*call, "plan").stdout
        self.assertRegex(plan, r"float32 \(30, 40\) +input, 4800 bytes +# a\n")
        self.assertRegex(plan, r"(?s)kernel 1.*reduce %\d+ by add.*kernel 2.*divide.*store")

    def test_wrong_calls_name_their_cause(self) -> None:
        (self.folder / "a.texel").write_text("x + y")
        self.fails(1, "outside the result", "explain", "a.texel", "--at", "512,0")
        self.fails(2, "--at", "explain", "a.texel", "--at", "1,b")
        self.fails(1, "gone.png", "match", "a.texel", "--reference", "gone.png")
        self.fails(2, "sm_90", "emit", "a.texel", "--as", "ptx", "--arch", "sm_1")
        self.fails(2, "script itself", "emit", "a.texel", "--as", "cuda", "-o", "a.texel")
