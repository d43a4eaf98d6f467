"""Each example of docs/python.md runs, and prints what its `#>` lines say."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/python.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(code, capsys):
    if "import torch" in code:
        pytest.importorskip("torch")
    exec(code, {})  # noqa: S102
    expected = re.findall(r"^#> ?(.*)$", code, re.MULTILINE)
    assert expected
    assert capsys.readouterr().out.splitlines() == expected
