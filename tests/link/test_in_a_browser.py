"""A program's frames reach a real browser."""

import asyncio
import os
import unittest

import chromium
import numpy as np
from client import PATIENCE
from linked import LinkedTest

SENDER = """
import sys
for line in sys.stdin:
    ts.show(np.full((48, 64, 3), [int(level) for level in line.split()], np.uint8), "colour")
"""


@unittest.skipUnless(
    chromium.PROGRAM or os.environ.get("TEXELSCOPE_REQUIRE_BROWSER"), "it needs Chromium"
)
class InABrowser(LinkedTest):
    async def test_each_new_frame_appears_by_itself_with_its_exact_colour(self):
        server = await self.serve()
        async with chromium.open_tab(self.folder / "profile") as tab:
            await tab.resize(1000, 620)
            await tab.call("Page.navigate", url=str(server.url))
            async with asyncio.timeout(PATIENCE):
                while not await tab.evaluate("document.querySelector('canvas')?.dataset.exact"):
                    await asyncio.sleep(0.1)
            sender = await self.start_python(SENDER)
            for colour in [(201, 17, 94), (3, 222, 140)]:
                sender.stdin.write(b"%d %d %d\n" % colour)
                async with asyncio.timeout(PATIENCE):
                    while np.all(await tab.pixels() == colour, axis=2).sum() < 100 * 75:
                        await asyncio.sleep(0.1)
            await self.finish(sender)
