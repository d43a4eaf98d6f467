"""Opens `emit --as html` in a real browser and clicks through it. It needs Playwright.

python click_through_page.py build/texelscope /usr/bin/chromium [SCREENSHOT.png]
"""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SCRIPT = """# </script><img src=x onerror="document.title='broken'"> é
root = sqrt(x * 3)
wave = sin(float64(y) * 1e9)
out = root + wave
"""


def marked(page: Any, pane: str) -> str:
    return "\n".join(page.locator(f"#{pane} .linked").all_text_contents())


def click_through(page: Any) -> None:
    assert "broken" not in page.title()
    assert page.locator("#Script .line").all_text_contents() == SCRIPT.splitlines()

    page.locator("#Script .line").nth(1).click()
    assert "const float root" in marked(page, "CUDA")
    assert "sqrt.rn" in marked(page, "PTX")
    assert "MUFU.RSQ" in marked(page, "SASS")
    page.keyboard.press("ArrowDown")
    assert "slowpathd" in marked(page, "PTX")
    assert "sqrt.rn" not in marked(page, "PTX")

    rows = page.locator("#PTX .line:visible")
    unfolded = rows.count()
    for header in (".entry compute_out", "slowpathd("):
        page.locator("#PTX .line", has_text=header).locator("button").click()
    assert rows.count() < unfolded / 4

    # Marking a line unfolds what hides it.
    page.locator("#SASS .line", has_text="MUFU.RSQ").first.click()
    assert marked(page, "Script") == "root = sqrt(x * 3)"
    assert page.locator("#PTX .linked").is_visible()

    locations = page.locator("#PTX .line:visible", has_text=".loc\t")
    hidden = locations.count()
    page.get_by_label("Line information").check()
    assert locations.count() > hidden


def main(program: str, browser: str, screenshot: str | None = None) -> None:
    playwright = importlib.import_module("playwright.sync_api").sync_playwright
    with tempfile.TemporaryDirectory() as folder, playwright() as driver:
        file = Path(folder, "listing.html")
        subprocess.run([program, "emit", "-e", SCRIPT, "--as", "html", "-o", file], check=True)
        page = driver.chromium.launch(executable_path=browser).new_page(
            viewport={"width": 1600, "height": 900}
        )
        events: list[Any] = []
        page.on("pageerror", lambda error: events.append(error))
        page.on("request", lambda request: events.append(request.url))
        page.goto(file.as_uri())
        click_through(page)
        assert events == [file.as_uri()], events
        if screenshot:
            page.get_by_label("Line information").uncheck()
            page.screenshot(path=screenshot)
    print("The page works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
