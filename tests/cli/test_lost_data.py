"""No command overwrites what it reads, and `--resume` keeps only what is current."""

import os

import numpy as np
from harness import ProgramTest
from numpy.testing import assert_array_equal


class Overwriting(ProgramTest):
    def setUp(self):
        super().setUp()
        self.pixels = self.write_noise("in/a.png")
        (self.folder / "s.texel").write_text("img = load('in/a.png')\n1 - img")
        (self.folder / "soft.png").symlink_to("in/a.png")
        (self.folder / "hard.png").hardlink_to(self.folder / "in/a.png")
        (self.folder / "door").symlink_to("in")

    def test_no_spelling_of_an_input_is_overwritten(self):
        given = ["-e", "1 - img", "-i", "img=in/a.png"]
        for path in ["./in/a.png", "in/../in/a.png", "soft.png", "hard.png", "door/a.png"]:
            self.fails(2, "would be overwritten", "eval", *given, "-o", path)
        for source in [["s.texel"], ["-e", "img[0]", "-i", "img=in/*.png"]]:
            self.fails(2, "would be overwritten", "eval", *source, "-o", "in/a.png")
        for source in [given, ["s.texel"]]:
            self.fails(2, "would be overwritten", "emit", *source, "--as=cuda", "-o", "in/a.png")
        for source in [["soft.png"], ["-e", "a = load('hard.png'); a + fault"]]:
            self.fails(1, "would be overwritten", "screenshot", *source, "-o", "in/a.png")
        assert_array_equal(self.read("in/a.png"), self.pixels)

    def test_one_path_for_input_and_output_updates_the_file(self):
        self.call("eval", "s.texel", "-i", "img=in/a.png", "-o", "in/a.png")
        assert_array_equal(self.read("in/a.png"), 255 - self.pixels)

    def test_the_script_is_not_overwritten(self):
        (self.folder / "s.csv").write_text("1 + time")
        self.fails(2, "script itself", "eval", "s.csv", "-o", "./s.csv")
        self.fails(2, "overwritten", "eval", "s.csv", "--range=time=0:1", "-o", "./s.csv")
        with open(self.folder / "s.csv") as script:
            self.call("emit", "-", "--as=cuda", "-o", "s.csv", status=2, stdin=script)
        self.assertEqual((self.folder / "s.csv").read_text(), "1 + time")

    def test_a_batch_keeps_what_its_script_loads(self):
        self.write_noise("shots/a.png")
        for output in ["door/{name}", "new/../in/{name}", "hard.png"]:
            batch = ["-i", "other=shots/*.png", "--range=time=0:1", "-o", output]
            self.fails(2, "would be overwritten", "eval", "s.texel", *batch)
        assert_array_equal(self.read("in/a.png"), self.pixels)

    def test_two_outputs_cannot_be_one_file(self):
        (self.folder / "ahead.npy").symlink_to("in/b.npy")
        for first, second in [
            ("b.npy", "./b.npy"),
            ("in/b.npy", "door/b.npy"),
            ("in/b.npy", "ahead.npy"),
            ("soft.png", "hard.png"),
            ("{index}.npy", "./{index}.npy"),
        ]:
            outputs = ["-o", f"p={first}", "-o", f"q={second}"]
            self.fails(2, "same file", "eval", "-e", "p = x + y; q = x - y", *outputs)
        self.assertEqual(self.names_in("in"), ["a.png"])

    def test_a_shard_sees_collisions_with_other_shards(self):
        shard = ["eval", "-e", "k", "--range", "k=0:1000:0.001", "--shard", "700007/900000"]
        self.fails(2, "would write", *shard, "-o", "{k:.2f}.npy")
        self.fails(2, "would write", *shard, "-o", "{k:.5g}.npy")
        self.call(*shard, "-o", "out/{k}.npy")
        self.assertEqual(self.names_in("out"), ["700.007.npy"])


class Resuming(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ["a", "b"]:
            np.save(self.folder / f"in_{name}.npy", [1.0])
        np.save(self.folder / "gain.npy", [2.0])
        self.script = self.folder / "s.texel"
        self.script.write_text("k = param(1, 0, 9)\nv * load('gain.npy') * k")

    def resume(self, done, *options):
        batch = ["-i", "v=in_*.npy", "-o", "out/{name}", "--resume"]
        said = self.call("eval", "s.texel", *batch, *options).stderr
        self.assertIn(f"{done} done, {2 - done} skipped", said, options)
        return [self.read(f"out/in_{name}.npy")[0] for name in ["a", "b"]]

    def test_a_change_to_anything_that_a_result_came_from_redoes_it(self):
        self.assertEqual(self.resume(2), [2, 2])
        (self.folder / "in_a.npy").touch()
        self.assertEqual(self.resume(0), [2, 2])
        before = (self.folder / "in_b.npy").stat()
        np.save(self.folder / "in_b.npy", [3.0])
        os.utime(self.folder / "in_b.npy", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.resume(1), [2, 6])
        np.save(self.folder / "gain.npy", [5.0])
        self.assertEqual(self.resume(2), [5, 15])
        self.script.write_text(self.script.read_text() + " + 1")
        self.assertEqual(self.resume(2), [6, 16])
        self.assertEqual(self.resume(2, "--set", "k=2"), [11, 31])
        self.assertEqual(self.resume(0, "--set", "k=2", "-j", "1"), [11, 31])
        for option in [["--depth", "32"], ["--size", "3x3"], ["--filter", "cubic"]]:
            self.resume(2)
            self.resume(2, *option)

    def test_a_file_that_something_else_wrote_is_redone(self):
        self.resume(2)
        self.call("eval", "-e", "[9.0]", "-o", "out/in_a.npy")
        self.assertEqual(self.resume(1), [2, 2])
        np.save(self.folder / "out/in_b.npy", [9.0, 9.0])  # in place, so its attributes stay
        self.assertEqual(self.resume(1), [2, 2])

    def test_a_range_that_gives_a_name_another_value_redoes_it(self):
        batch = ["eval", "-e", "k", "-o", "out/{index}.npy", "--resume"]
        self.call(*batch, "--range", "k=0:4:2")
        self.assertIn("2 done, 1 skipped", self.call(*batch, "--range", "k=0:3").stderr)
        self.assertEqual([self.read(f"out/{i}.npy") for i in range(3)], [0, 1, 2])

    def test_a_record_too_long_for_an_attribute_is_kept_beside_its_file(self):
        names = [f"{i}{'n' * 240}.npy" for i in range(250)]
        for name in names:
            np.save(self.folder / name, [1.0])
        self.script.write_text("\n".join(["s = v", *(f"s = s + load('{n}')" for n in names)]))
        self.assertEqual(self.resume(2), [251, 251])
        self.assertIn(".in_a.npy.made_from", self.names_in("out"))
        self.resume(0)
        self.call("eval", "-e", "[9.0]", "-o", "out/in_a.npy")
        self.assertEqual(self.resume(1), [251, 251])
