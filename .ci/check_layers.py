"""Fails on an include that breaks the layers, which it reads from docs/architecture.md.

Usage: check_layers.py [ROOT]
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = {".cpp", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
# Further rules of that page: these folders include nothing that starts like this.
UNKNOWN_TO = {
    ("engine/", "kernels/"): ("vulkan/", "imgui", "GLFW/"),
    ("engine/compiler/", "engine/cpu/", "engine/cuda/"): ("engine/language/",),
    ("app/document/",): ("engine/cuda/", "cuda"),
}


def read_rows(root: Path) -> dict[str, int]:
    """Each layer's folder, with the number of its row in the table."""
    page = (root / "docs/architecture.md").read_text(encoding="utf-8")
    section = page.split("\n## Layers\n")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    return {
        folder.rstrip("/") + "/": row
        for row, cell in enumerate(cells)
        for folder in re.findall("`([^`]+)`", cell)
    }


def layer_of(path: str, rows: dict[str, int]) -> str | None:
    return max((folder for folder in rows if path.startswith(folder)), key=len, default=None)


def objection(source: str, header: str, rows: dict[str, int]) -> str | None:
    ours, theirs = layer_of(source, rows), layer_of(header, rows)
    if ours and theirs and ours != theirs and rows[theirs] >= rows[ours]:
        return f"{theirs} is not above {ours}"
    for folders, unknown in UNKNOWN_TO.items():
        if source.startswith(folders) and header.startswith(unknown):
            return f"{ours or source} must know nothing of it"
    # Of the headers in no layer, only those directly in app/ serve any, and only the app's.
    if ours and not theirs and header.startswith(("app/", "engine/", "tests/")):
        in_app = ours.startswith("app/") and not header.startswith("tests/")
        return None if in_app else f"it is in no layer above {ours}"
    return None


def faults(root: Path) -> Iterator[str]:
    rows = read_rows(root)
    for top in sorted({folder.split("/")[0] for folder in rows}):
        for file in sorted(path for path in (root / top).rglob("*") if path.suffix in SOURCES):
            source = file.relative_to(root).as_posix()
            if not layer_of(source, rows) and file.parent != root / top:
                yield f"{source}: its folder is not in the table of layers"
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                if not (found := INCLUDE.match(line)):
                    continue
                beside = file.parent / found[1]
                header = os.path.relpath(beside, root) if beside.is_file() else found[1]
                if why := objection(source, header, rows):
                    yield f"{source}:{number}: includes {header}, but {why}"


if __name__ == "__main__":
    report = "\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]))
    sys.exit(f"{report}\nSee Layers in docs/architecture.md." if report else 0)
