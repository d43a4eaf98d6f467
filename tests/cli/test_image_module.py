"""The image codecs are opened only for an image, and everything else works without them."""

import shutil
import subprocess

from harness import PROGRAM, ProgramTest


class ImageModule(ProgramTest):
    def test_no_codec_is_loaded_until_an_image_is_read_or_written(self):
        self.environment["LD_DEBUG"] = "files"
        for arguments in (["-e", "ones((2, 2))", "-o", "a.npy"], ["-e", "load('a.npy')"]):
            loaded = self.call("eval", *arguments).stderr
            self.assertNotRegex(loaded, "texelscope-images|OpenImageIO|libtiff|libwebp|libheif")
        self.assertIn("OpenImageIO", self.call("eval", "-e", "ones((2, 2))", "-o", "a.png").stderr)

    def test_a_program_without_its_module_says_what_to_do(self):
        self.write_noise("a.png")
        (self.folder / "bin").mkdir()
        alone = shutil.copy(PROGRAM, self.folder / "bin")

        def evaluate(*arguments):
            here = {"cwd": self.folder, "env": self.environment}
            command = [alone, "eval", "-e", *arguments]
            return subprocess.run(command, capture_output=True, text=True, check=False, **here)

        self.assertEqual(evaluate("ones((2, 2))", "-o", "a.npy").returncode, 0)
        for done in (evaluate("load('a.png')"), evaluate("ones((2, 2))", "-o", "b.png")):
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"(?s)image module did not load.*use a \.npy file")
        self.assertFalse((self.folder / "b.png").exists())

        (self.folder / "lib").symlink_to(PROGRAM.parent)
        self.assertEqual(evaluate("load('a.png')").returncode, 0)
