"""Installs the build into an empty folder, and uses it from there."""

import configparser
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEXELSCOPE_BUILD", ROOT / "build"))


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / "my prefix"
        run("cmake", "--install", BUILD, "--prefix", cls.prefix)
        cls.bare = {"PATH": "/usr/bin:/bin", "HOME": str(cls.folder)}

    def test_the_program_exports_and_draws_its_own_examples_with_no_environment(self):
        program = self.prefix / "bin/texelscope"
        assets = self.prefix / "share/texelscope"
        here = {"cwd": self.folder, "env": self.bare}
        run(program, "eval", assets / "examples/swirl.texel", "-o", "swirl.png", **here)
        with Image.open(self.folder / "swirl.png") as swirl:
            self.assertGreater(swirl.entropy(), 2)
        run(program, "screenshot", "-o", "viewer.png", "--window", "1280x720", **here)
        with Image.open(self.folder / "viewer.png") as viewer:
            self.assertEqual(viewer.size, (1280, 720))
        # With the installed chart gone, the starter fails: it was not using the checkout's.
        charts = (assets / "charts").rename(assets / "hidden")
        self.addCleanup(charts.rename, assets / "charts")
        with self.assertRaisesRegex(AssertionError, "cannot read.*my prefix"):
            run(program, "screenshot", "-o", "viewer.png", **here)

    def test_the_desktop_entry_points_at_the_program_and_its_icon(self):
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(self.prefix / "share/applications/texelscope.desktop")
        program = shlex.split(entry["Desktop Entry"]["Exec"])[0]
        self.assertEqual(Path(program), self.prefix / "bin/texelscope")
        self.assertTrue(Path(entry["Desktop Entry"]["Icon"]).is_file())

    def test_the_links_header_builds_alone_with_nothing_to_link(self):
        alone = self.folder / "alone/texelscope"
        alone.mkdir(parents=True)
        (alone / "show.h").write_bytes((self.prefix / "include/texelscope/show.h").read_bytes())
        source = Path(__file__).parents[1] / "link/senders/host.cpp"
        strict = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fno-exceptions"]
        run(os.environ["CXX"], *strict, "-I", alone.parent, source, "-o", alone / "sender")
        socket = {"TEXELSCOPE_SOCKET": str(alone / "link")}
        self.assertEqual(run(alone / "sender", "kinds", env=self.bare | socket).stderr, "")

    def test_the_example_builds_with_find_package(self):
        build = self.folder / "example"
        source = self.prefix / "share/doc/texelscope/example"
        run("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        printed = run(build / "enlarge", env=self.bare).stdout
        self.assertEqual(printed, "[0. 2. 4. 6. 8.]\n[0. 1. 2. 3. 4.]\n")
        with self.subTest("on its own stream"):
            done = subprocess.run(build / "own_stream", capture_output=True, text=True, check=False)
            if "no CUDA device" in done.stderr and "TEXELSCOPE_REQUIRE_GPU" not in os.environ:
                self.skipTest(done.stderr.strip())
            self.assertEqual(done.stdout, "[[ 5. 15. 25. 30.]\n [45. 55. 65. 70.]]\n", done.stderr)

    def test_tensors_work_in_a_program_built_by_nvcc(self):
        (self.folder / "p").symlink_to(self.prefix)  # nvcc splits options at spaces
        source = ROOT / "tests/install/tensors.cu"
        flags = ["-std=c++20", "-Werror=all-warnings", "-Ip/include", "-Lp/lib", "-ltexelscope"]
        flags.append("-Xlinker=-rpath,p/lib,--allow-shlib-undefined")
        run("nvcc", source, *flags, "-o", "tensors", cwd=self.folder)
        done = run("./tensors", cwd=self.folder)
        expected = [
            "N (0,) []",
            "N (1,) [1] ends in 1",
            "N (5,) [1 2 3 4 5] ends in 5",
            "(32, 4) 32 0",
            "HW (1, 3) [[0 0 7]] ends in 7",
            "HW (1, 3) [[0 0 7]] ends in 7",
        ]
        self.assertEqual(done.stdout.splitlines(), expected)
        if "TEXELSCOPE_REQUIRE_GPU" in os.environ:
            self.assertEqual(done.stderr, "cuda\n")

    def test_the_recipe_has_the_versions_of_the_program_and_its_environment(self):
        recipe = (ROOT / "packaging/recipe.yaml").read_text()
        version = run(self.prefix / "bin/texelscope", "--version").stdout.split()[1]
        self.assertIn(f"  version: {version}\n", recipe)
        self.assertIn(f'version = "{version}"', (ROOT / "pyproject.toml").read_text())
        pinned = dict(re.findall(r"- (\S+)=(\S+)", (ROOT / "environment.yml").read_text()))
        shared = [pair for pair in re.findall(r"- (\S+) (\S+)\.\*", recipe) if pair[0] in pinned]
        shared.remove(("python", "3.12"))  # the oldest that the stable ABI is to serve
        self.assertGreater(len(shared), 20)
        self.assertEqual(shared, [(name, pinned[name]) for name, _ in shared])
