"""The check of the layers, on planted faults."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent


class Layers(unittest.TestCase):
    def check(self, source, include):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ["docs/architecture.md", "engine/runtime/engine.h", source]:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
        shutil.copy(HERE.parent / "docs/architecture.md", root / "docs")
        (root / source).write_text(f"// A file.\n#include {include}\n")
        command = [sys.executable, HERE / "check_layers.py", root]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_an_include_from_above_passes(self):
        for source, include in [
            ("engine/inspect/a.cpp", '"engine/runtime/engine.h"'),
            ("engine/inspect/a.h", '"../runtime/engine.h"'),
            ("app/render/a.cpp", "<vulkan/vulkan.hpp>"),
            ("app/cli/a.cpp", '"app/paths.h"'),
        ]:
            done = self.check(source, include)
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_each_kind_of_fault_fails_with_its_place(self):
        for source, include in [
            ("engine/core/a.cpp", '"engine/runtime/engine.h"'),
            ("engine/core/a.h", '"../runtime/engine.h"'),
            ("engine/cpu/a.cpp", "<engine/cuda/device.h>"),
            ("engine/compiler/a.cpp", '"engine/language/syntax.h"'),
            ("engine/inspect/a.cpp", "<imgui.h>"),
            ("engine/inspect/a.cpp", '"app/paths.h"'),
            ("kernels/a.h", '"engine/core/shape.h"'),
            ("app/document/a.cpp", '"app/ui/panel.h"'),
            ("app/ui/a.cpp", '"app/cli/command.h"'),
        ]:
            done = self.check(source, include)
            self.assertEqual(done.returncode, 1, source)
            self.assertIn(f"{source}:2: includes", done.stderr)

    def test_a_new_folder_needs_a_row(self):
        self.assertIn("not in the table", self.check("engine/extra/a.cpp", "<vector>").stderr)
