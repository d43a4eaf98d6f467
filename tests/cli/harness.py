"""Runs the built program in a folder of the test's own, with no environment activated."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TEXELSCOPE_BUILD", ROOT / "build")) / "texelscope"

Array = np.ndarray[Any, Any]


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder / ".home")}
        self.random = np.random.default_rng(1)

    def call(
        self, *arguments: str | Path, status: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.folder,
            env=self.environment,
            encoding="utf-8",
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, f"{arguments}: {done.stderr}")
        return done

    def report(self, *arguments: str | Path, status: int = 0) -> Any:
        return json.loads(self.call(*arguments, "--json", status=status).stdout)

    def fails(self, status: int, words: str, *arguments: str | Path) -> None:
        done = self.call(*arguments, status=status)
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stdout, "")

    def write_noise(self, name: str, shape: tuple[int, ...] = (6, 5, 3)) -> Array:
        pixels = self.random.integers(0, 256, shape, np.uint8)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(self.folder / name)
        return pixels

    def read(self, name: str) -> Array:
        if name.endswith(".npy"):
            return np.asarray(np.load(self.folder / name))
        with Image.open(self.folder / name) as image:
            return np.asarray(image)

    def names_in(self, name: str) -> list[str]:
        return sorted(path.name for path in (self.folder / name).iterdir())
