"""Draws compare.py's output, read from standard input, as an SVG of bars on standard output."""

import html
import json
import sys

ROW, LEFT, LENGTH, LONGEST = 18, 230, 420, 8.0  # LONGEST is in multiples of Texelscope's time


def main() -> None:
    shapes = []
    y = 10
    for line in sys.stdin:
        row = json.loads(line)
        times: dict[str, float] = row["ms"]
        y += ROW
        title = html.escape(row["workload"].replace("_", " "))
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for name in sorted(times.keys() - {"copy"}, key=times.__getitem__):
            ratio = times[name] / times["Texelscope"]
            width = LENGTH * min(ratio, LONGEST) / LONGEST
            colour = "#3b82f6" if name == "Texelscope" else "#9ca3af"
            label = f"{times[name]:.3g} ms" + (f" ({ratio:.0f}x, cut)" if ratio > LONGEST else "")
            shapes += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{html.escape(name)}</text>',
                f'<rect x="{LEFT}" y="{y - 11}" width="{width:.0f}" height="13" fill="{colour}"/>',
                f'<text x="{LEFT + width + 6:.0f}" y="{y}">{label}</text>',
            ]
            y += ROW
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{y}"', end=" ")
    print('font-family="sans-serif" font-size="12" fill="#111827">')
    print('<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
