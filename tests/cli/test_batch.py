"""One script over many files or values."""

import os
import pty

import numpy as np
from harness import ProgramTest
from numpy.testing import assert_array_equal

INVERT = ["eval", "-e", "1 - img", "-i", "img=shots/*.png"]


class Batch(ProgramTest):
    def shots(self, count):
        return [self.write_noise(f"shots/{i}.png", (3 + i, 4, 3)) for i in range(count)]

    def test_each_file_gets_its_own_result_and_a_bad_one_stops_nothing(self):
        shots = self.shots(7)
        (self.folder / "shots/2.png").write_bytes(b"junk")
        done = self.call(*INVERT, "-o", "out/{stem}.png", status=1)
        self.assertRegex(done.stderr, "cannot read .*shots/2.png")
        self.assertIn("6 done, 0 skipped, 1 failed", done.stderr)
        self.assertNotIn("\r", done.stderr)
        self.assertNotIn("2.png", self.names_in("out"))
        for i in [0, 1, 3, 4, 5, 6]:
            assert_array_equal(self.read(f"out/{i}.png"), 255 - shots[i])

    def test_shards_share_out_the_jobs_and_resume_does_only_what_is_missing(self):
        self.shots(5)
        self.call(*INVERT, "-o", "out/{index:03}.png", "--shard", "1/2")
        self.assertEqual(self.names_in("out"), ["001.png", "003.png"])
        kept = (self.folder / "out/001.png").stat()
        done = self.call(*INVERT, "-o", "out/{index:03}.png", "--resume")
        self.assertIn("3 done, 2 skipped", done.stderr)
        self.assertEqual(len(self.names_in("out")), 5)
        now = (self.folder / "out/001.png").stat()
        self.assertEqual((now.st_ino, now.st_mtime_ns), (kept.st_ino, kept.st_mtime_ns))

    def test_ranges_of_time_and_a_param_give_every_pair(self):
        script = "k = param(1, 0, 9); arange(3.0) * k + time"
        ranges = ["--range", "time=0:0.4:0.1", "--range", "k=2:4"]
        self.call("eval", "-e", script, *ranges, "-o", "out/{time}-{k:02d}.npy")
        self.assertEqual(len(self.names_in("out")), 8)
        for time in [0, 0.1, 0.2, 0.3]:
            for k in [2, 3]:
                assert_array_equal(self.read(f"out/{time}-0{k}.npy"), np.arange(3.0) * k + time)

    def test_a_range_may_change_a_shape_and_prints_in_order(self):
        done = self.call("eval", "-e", "n = 9; arange(n)", "--range", "n=3:0:-1")
        self.assertEqual(done.stdout, "[0 1 2]\n[0 1]\n[0]\n")

    def test_two_globs_advance_together_beside_a_shared_file(self):
        for i in range(3):
            np.save(self.folder / f"a{i}.npy", [i])
            np.save(self.folder / f"b{i}.npy", [10 * i])
        np.save(self.folder / "c.npy", [100])
        inputs = ["-i", "c=c.npy", "-i", "a=a*.npy", "-i", "b=b*.npy"]
        self.call("eval", "-e", "a + b + c", *inputs, "-o", "out/{name}")
        self.assertEqual([self.read(f"out/a{i}.npy")[0] for i in range(3)], [100, 111, 122])

    def test_without_a_placeholder_a_glob_is_one_stack(self):
        shots = [self.write_noise(f"shots/{i}.png") for i in range(3)]
        self.call(*INVERT, "-o", "all.npy", "--depth", "8")
        assert_array_equal(self.read("all.npy"), 255 - np.stack(shots))

    def test_a_batch_that_would_lose_a_file_does_not_start(self):
        shots = self.shots(2)
        self.fails(2, "would be overwritten", *INVERT, "-o", "./shots/../shots/{name}")
        self.fails(2, "would write out/shots.png", *INVERT, "-o", "out/{parent}.png")
        self.fails(2, "would write a.npy", "eval", "-e", "time", "--range=time=0:2", "-o", "a.npy")
        self.fails(2, "{stem}", *INVERT, "-o", "out/{stme}.png")
        self.fails(2, "--range", *INVERT, "--range", "time=0:1:0")
        self.fails(2, "from 0 to 1", *INVERT, "-o", "{stem}.png", "--shard", "2/2")
        self.assertEqual(self.names_in("."), ["shots"])
        assert_array_equal(self.read("shots/0.png"), shots[0])

    def test_a_terminal_shows_progress(self):
        self.shots(3)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.call(*INVERT, "-o", "out/{stem}.png", stderr=theirs)
        self.assertRegex(os.read(ours, 4096), rb"\[#{20} {10}\] 2/3")
