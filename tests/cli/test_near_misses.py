"""What `match` says when nothing, or not quite everything, matches."""

import numpy as np
from harness import ProgramTest
from PIL import Image
from scipy import ndimage

WARP = "size(48, 40); sample(img, 1.1 * x + 0.2 * y + 20.3, 0.9 * y - 0.1 * x + 30.7)"
SHRINK = "size(32, 24); sample(img, 4 * x + 1.5, 4 * y + 1.5{})"


class NearMisses(ProgramTest):
    def setUp(self):
        super().setUp()
        smooth = ndimage.gaussian_filter(self.random.normal(size=(96, 128, 3)), (1.5, 1.5, 0))
        self.image = Image.fromarray(np.uint8(np.clip(128 + 300 * smooth, 0, 255)))
        self.image.save(self.folder / "in.png")

    def warped(self, shift=0.0):
        y, x = np.mgrid[:40, :48]
        at = [0.9 * y - 0.1 * x + 30.7 + shift, 1.1 * x + 0.2 * y + 20.3 + shift]
        planes = np.float32(self.image).transpose(2, 0, 1) / 255
        return np.dstack([ndimage.map_coordinates(plane, at, order=1) for plane in planes])

    def match(self, script, reference):
        if not isinstance(reference, str):
            np.save(self.folder / "theirs.npy", reference)
            reference = "theirs.npy"
        found = self.report("match", "-e", script, "-i", "img=in.png", "--reference", reference)
        return found, found["candidates"][0], " ".join([found["verdict"], *found["notes"]])

    def test_an_antialiased_downscale_is_no_match_and_gets_no_invented_edits(self):
        theirs = np.asarray(self.image.resize((32, 24), Image.BILINEAR))
        found, best, said = self.match(SHRINK.format(""), theirs)
        self.assertRegex(said, "^No match.*antialiasing")
        self.assertNotIn("No tap", said)
        self.assertTrue(found["taps_leave_texture"])
        self.assertEqual(best["changes"], [])
        self.assertNotIn("border", best["options"])
        plain = SHRINK.format(", antialias=True")
        self.call("eval", "-e", plain, "-i", "img=in.png", "-o", "ours.png")
        error = np.sqrt(np.mean((self.read("ours.png") / 255 - theirs / 255) ** 2))
        self.assertLessEqual(best["rmse"], error * 1.01)

    def test_a_box_downscale_is_found(self):
        theirs = np.asarray(self.image.resize((32, 24), Image.BOX))
        found, best, _ = self.match(SHRINK.format(""), theirs)
        self.assertTrue(found["matched"])
        self.assertEqual((best["sampler"]["antialias"], best["changes"]), (True, []))

    def test_compression_is_blamed_only_on_a_jpeg(self):
        found, best, said = self.match(WARP, self.warped(shift=0.1))
        self.assertEqual((found["matched"], best["fit"], best["changes"]), (False, "near", []))
        self.assertNotIn("compression", said)
        levels = np.uint8(self.warped() * 255 + 0.5)
        Image.fromarray(levels[..., ::-1]).save(self.folder / "a.jpg", quality=95, subsampling=0)
        _, best, said = self.match(WARP, "a.jpg")
        self.assertRegex(said, "^No match.*JPEG")
        self.assertEqual(best["changes"], ["swap red and blue"])

    def test_another_scale_is_measured(self):
        _, _, said = self.match(WARP, (self.warped() - 0.5) / np.float32([0.25, 0.5, 0.5]))
        self.assertRegex(said, r"^No match.*times \(4, 2, 2\), plus \(-2, -1, -1\)")

    def test_a_match_owns_up_to_its_exceptions_and_has_the_errors_of_diff(self):
        theirs = self.warped()
        theirs[3, 4, 0] += 0.25
        theirs[5, 6, 1] = np.nan
        _, best, said = self.match(WARP, theirs)
        self.assertIn("except for 2 of 5760 values, which differ by up to 0.25", said)
        self.call("eval", "-e", best["script"], "-i", "img=in.png", "-o", "ours.npy")
        diff = self.report("diff", "ours.npy", "theirs.npy", status=1)
        for field in ["rmse", "max_error", "differing", "non_finite"]:
            self.assertAlmostEqual(best[field], diff[field], 12, field)
