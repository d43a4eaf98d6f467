"""Which axes are a picture's rows and columns, for export, `explain` and the viewer alike."""

import numpy as np
from harness import ProgramTest
from numpy.testing import assert_array_equal


class Pictures(ProgramTest):
    def test_the_first_of_a_pictures_axes_is_its_rows(self):
        pixels = self.write_noise("a.png", (7, 5, 3))
        for script, expected in [
            ("swapaxes(img, 0, 1)", pixels.swapaxes(0, 1)),
            ("swapaxes(img, 0, 1)[::-1]", np.rot90(pixels)),
            ("transpose(img[::-1], (1, 0, 2))", np.rot90(pixels, -1)),
            ("img[..., 1].T", pixels[..., 1].T),
            ("img.T", pixels.swapaxes(0, 1)),
            ("to_layout(img, 'NCHW')", pixels),
        ]:
            source = ["-e", script, "-i", "img=a.png"]
            self.call("eval", *source, "-o", "b.png")
            assert_array_equal(self.read("b.png"), expected, script)
            value = self.report("explain", *source, "--at", "3,1")["value"]
            assert_array_equal(np.rint(np.array(value) * 255), expected[1, 3], script)

    def test_the_viewer_draws_a_transposed_picture_transposed(self):
        script = "size(60, 20); swapaxes(vec(1, 0, 1) + 0 * x * y, 0, 1)"
        self.call("screenshot", "-e", script, "-o", "a.png", "--window", "900x700")
        magenta = (self.read("a.png")[..., :3] == (255, 0, 255)).all(axis=-1)
        self.assertGreater(magenta.sum(axis=0).max(), 2 * magenta.sum(axis=1).max())

    def test_unnamed_planes_are_refused_until_they_are_named(self):
        planes = self.random.integers(0, 256, (3, 8, 9), np.uint8)
        np.save(self.folder / "a.npy", planes)
        for name in ["b.png", "b.tif", "b.exr"]:
            self.fails(1, 'layout="CHW"', "eval", "-e", "a", "-i", "a=a.npy", "-o", name)
        self.fails(1, 'layout="NCHW"', "eval", "-e", "a[None]", "-i", "a=a.npy", "-o", "b.png")
        for script in ["load('a.npy', layout='CHW')", "array(load('a.npy'), layout='CHW')"]:
            self.call("eval", "-e", script, "-o", "b.png")
            assert_array_equal(self.read("b.png"), planes.transpose(1, 2, 0))
        self.call("eval", "-e", "load('a.npy')[:1]", "-o", "b.png")
        assert_array_equal(self.read("b.png"), planes[0])

    def test_many_channels_need_no_names(self):
        for shape in [(6, 7, 12), (9, 8, 6)]:
            bands = self.random.random(shape, np.float32)
            np.save(self.folder / "a.npy", bands)
            self.call("eval", "-e", "a", "-i", "a=a.npy", "-o", "b.tif")
            self.call("diff", "a.npy", "b.tif")
        pixel = self.report("explain", "-e", "a", "-i", "a=a.npy", "--at", "7,2")["value"]
        assert_array_equal(pixel, bands[2, 7])
