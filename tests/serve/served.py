"""A test with a server of its own, in a folder of its own."""

import asyncio
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from client import Server, serving
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TEXELSCOPE_BUILD", ROOT / "build")) / "texelscope"

Array = np.ndarray[Any, Any]


class ServedTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        # A browser's helpers may still be writing their profile as they end.
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder = Path(self.enterContext(scratch))
        self.environment = os.environ | {
            "XDG_STATE_HOME": str(self.folder / "state"),
            "TEXELSCOPE_SOCKET": str(self.folder / "link"),
        }
        self.uploads = self.folder / "state/texelscope/uploads"

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)

    async def serve(self, script: str, *arguments: str) -> Server:
        (self.folder / "s.texel").write_text(script)
        server: Server = await self.enterAsyncContext(
            serving(PROGRAM, "s.texel", *arguments, cwd=self.folder, env=self.environment)
        )
        return server

    def write_noise(self, name: str, width: int, height: int) -> Array:
        """Which no lossy format could keep."""
        pixels = np.random.default_rng(1).integers(0, 256, (height, width, 3), np.uint8)
        Image.fromarray(pixels).save(self.folder / name)
        return pixels
