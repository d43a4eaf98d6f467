"""`eval`, with its files checked by NumPy and Pillow."""

import resource

import numpy as np
from harness import ProgramTest
from numpy.testing import assert_array_equal
from PIL import Image


class Eval(ProgramTest):
    def test_without_an_output_it_prints_as_numpy_does(self):
        for text, value in [
            ("arange(6).reshape(2, 3) / 2", np.arange(6).reshape(2, 3) / 2),
            ("-1", -1),
            ("[[11]]", np.array([[11]])),
            ("[1, 2]", np.array([1, 2])),
        ]:
            done = self.call("eval", "-e", text)
            self.assertEqual((done.stdout, done.stderr), (f"{value}\n", ""))

    def test_a_script_as_windows_saves_it_finds_its_files_beside_it(self):
        pixels = self.write_noise('it\'s "ü" [1]/写真 a.png', (4, 3, 4))
        script = self.folder / 'it\'s "ü" [1]/my script.texel'
        script.write_bytes("\ufeffimg =\tload('写真 a.png')\r\n\r\nout = img\r\n".encode())
        self.call("eval", script, "-o", "出力 {1}.png")
        assert_array_equal(self.read("出力 {1}.png"), pixels)

    def test_a_script_can_come_from_standard_input(self):
        self.assertEqual(self.call("eval", "-", input="6 * 7").stdout, "42\n")

    def test_an_input_replaces_a_load_and_is_relative_to_the_working_folder(self):
        pixels = self.write_noise("a.png")
        (self.folder / "scripts").mkdir()
        (self.folder / "scripts/s.texel").write_text("img = load('gone.png', normalize=False)\nimg")
        self.call("eval", "-i", "img=a.png", "scripts/s.texel", "-o", "b.npy")
        assert_array_equal(self.read("b.npy"), pixels, strict=True)

    def test_settings_size_and_sampler_defaults_reach_the_script(self):
        np.save(self.folder / "t.npy", np.float32([[1, 2, 4]]))
        script = "k = param(1, 0, 9); k * sample(t, x - 0.75, y)[0, :, 0]"
        options = ["--set", "k=3", "--size", "2x1", "--address", "wrap", "--filter", "nearest"]
        done = self.call("eval", "-e", script, "-i", "t=t.npy", *options, "--backend", "cpu")
        self.assertEqual(done.stdout, "[12.  3.]\n")

    def test_several_named_outputs_come_from_one_run(self):
        outputs = ["-o", "a=a.csv", "-o", "b=b.npy", "-o", "-"]
        done = self.call("eval", "-e", "a = arange(3); b = a * a; sum(b)", *outputs)
        self.assertEqual(done.stdout, "5\n")
        assert_array_equal(np.loadtxt(self.folder / "a.csv"), [0, 1, 2])
        assert_array_equal(self.read("b.npy"), [0, 1, 4])

    def test_sixteen_bits_in_are_sixteen_bits_out_unless_told_otherwise(self):
        pixels = np.arange(65536, dtype=np.uint16).reshape(256, 256)
        Image.fromarray(pixels).save(self.folder / "a.png")
        copy = ["eval", "-e", "img", "-i", "img=a.png"]
        self.call(*copy, "-o", "b.png", "-o", "b.tif", "-o", "b.pfm")
        assert_array_equal(self.read("b.png"), pixels, strict=True)
        for name in ["b.tif", "b.pfm"]:
            assert_array_equal(self.read(name), pixels / np.float32(65535), strict=True)
        self.call(*copy, "-o", "c.png", "--depth", "8")
        assert_array_equal(self.read("c.png"), np.rint(pixels / 257))
        self.call(*copy, "-o", "c.exr", "--depth", "16")
        self.assertEqual(self.report("info", "c.exr")["dtype"], "float16")

    def test_colour_and_alpha_pass_through_unchanged(self):
        pixels = np.uint8([[[0, 255, 0, 0], [240, 108, 119, 1], [128, 128, 128, 255]]])
        Image.fromarray(pixels).save(self.folder / "a.png")
        outputs = ["-o", "b.png", "-o", "b.webp", "-o", "b.tif", "--depth", "8"]
        self.call("eval", "-e", "img", "-i", "img=a.png", *outputs)
        for name in ["b.png", "b.webp", "b.tif"]:
            assert_array_equal(self.read(name), pixels)

    def test_a_webp_loads_upright(self):
        pixels = self.write_noise("a.png")
        exif = Image.Exif()
        exif[0x0112] = 6
        Image.fromarray(pixels).save(self.folder / "a.webp", lossless=True, exif=exif)
        self.call("eval", "-e", "img", "-i", "img=a.webp", "-o", "b.png")
        assert_array_equal(self.read("b.png"), np.rot90(pixels, -1))

    def test_a_fault_in_a_script_or_a_file_gives_status_1(self):
        self.write_noise("a.png")
        self.fails(1, "-e:2:5: error:", "eval", "-e", "a = 1\na + nope")
        self.fails(1, "cannot read none.texel", "eval", "none.texel")
        self.fails(1, "-i img=a.png", "eval", "a.png")
        self.fails(1, "none.png", "eval", "-e", "img", "-i", "img=none.png")
        self.fails(1, "No such file", "eval", "-e", "1", "-o", "none/a.npy")

    def test_asking_for_cuda_never_runs_on_the_cpu(self):
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.fails(1, "CUDA", "eval", "-e", "1", "--backend", "cuda")

    def test_a_device_that_is_not_there_is_an_error_in_every_command(self):
        self.write_noise("a.png")
        source = ["-e", "sample(img, x, y)", "-i", "img=a.png", "--device", "99"]
        for command in [
            ["eval"],
            ["eval", "--range", "time=0:2"],
            ["explain", "--at", "0,0"],
            ["match", "--reference", "a.png"],
            ["emit", "--as", "cuda"],
            ["bench"],
        ]:
            self.fails(1, "no CUDA device", *command, *source)

    def test_a_wrong_call_gives_status_2(self):
        self.fails(2, "give a script", "eval")
        self.fails(2, "neither a command nor a file", "evl")
        for words, *arguments in [
            ("--nope", "--nope"),
            ("not both", "a.texel"),
            ("WIDTHxHEIGHT", "--size", "12"),
            ("mirror", "--address", "miror"),
            ("name and a value", "-i", "a.png"),
            ("given twice", "--set", "k=1", "--set", "k=2"),
            (".png", "-o", "a.doc"),
            ("JPEG stores uint8", "-o", "a.jpg", "--depth", "16"),
            ("--backend cpu", "--device", "0", "--backend", "cpu"),
            ("whole number", "--device", "first"),
            ("need a batch", "--resume"),
        ]:
            self.fails(2, words, "eval", "-e", "1", *arguments)

    def test_a_failed_run_leaves_every_earlier_file_whole(self):
        earlier = self.folder / "a.npy"
        earlier.write_text("earlier")
        self.fails(1, "use .npy", "eval", "-e", "arange(3)", "-o", "a.npy", "-o", "b.png")
        done = self.call(
            *["eval", "-e", "x + y", "-o", "a.npy"],
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        )
        self.assertIn("cannot write a.npy", done.stderr)
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(set(self.names_in(".")) - {".home"}, {"a.npy"})

    def test_a_result_that_cannot_be_printed_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space", self.call("eval", "-e", "1", status=1, stdout=full).stderr)
