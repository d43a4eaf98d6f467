"""Prints, as JSON, scripts that use lists and the `out` that Python gives for each."""

import json

import numpy as np

START = "import numpy as np\na = np.float32([1, 2]); b = a * 10; c = a * 100\n"
SCRIPTS = [
    "out = [a] * 3",
    "out = 2 * [a, b] + [c] * 0 + [c] * -1",
    "out = [a[0], 5] * np.int32(2)",
    "out = [1] + [a[1]] + []",
    "out = [[a, b]] * 2",
    "out = [a, b] * c",
    "out = []\nfor i in range(4): out += [i]",
    "out = []\nfor i in range(4): out = out + [a * i]",
    "out = []\nfor i in range(4): out.append(i * 0.5)",
    "out = [a]; other = out; other += (b, c); other *= 2",
    "out = [a]; other = out; other = other + [b]",
    "out = [1, 2]; other = out; other[0] = 5",
    "out = [a]; out[:].append(b); out.copy().append(b); list(out).append(b)",
    "out = [a]; out.extend(out); out.extend(np.stack([b, c]))",
    "out = [a, b]; out.insert(-1, c); out.insert(99, a); out.insert(-99, b); out.reverse()",
    "parts = [a, b, c]; out = [parts.pop(), parts.pop(0)] + parts",
    "out = [a]; out.clear(); out += [1]; out += [2]",
    "out = [None] * 3\nfor i in range(3): out[i] = a + i",
    "out = [a, b, c]; out[1:2] = [a, a, a]; out[:1] = []; out[9:] = [b]; out[::-4] = [c, b]",
    "out = [a, b]; out[0], out[1] = out[1], out[0]; out[1] += 1",
    "rows = [[]] * 2; rows[0].append(a); out = rows",
    "rows = [[] for i in range(2)]; rows[0].append(a); rows[1] += [b]; out = rows",
    "out = [[1, 2], [3, 4]]; row = out[1]; row[0] = 9; out[0][1] = 8",
    "def add(to):\n  if to: return\n  to.append(a)\nout = []; add(out); add(out)",
    "def put(to):\n  to[0] = b\n  to += [c]\n  to = [a]\nout = [a]; put(out)",
    "out = []\ndef note(p): out.append(p)\nnote(a); note(b)",
    "def f(p, seen=[]):\n  seen.append(p)\n  return seen\nf(a); out = f(b)",
    "out = [a]\nfor p in out:\n  if len(out) < 4: out.append(p * 2)",
    "out = [1 if [] else 2, 1 if [0] else 2, not [a, b], [a] == [], [] == [], [a] != []]",
    "out = ([] or [a]) + ([b] and [c])",
    "out = list(a.shape) + [3] + list(range(2)) * 2",
]


def result(script):
    names = {}
    exec(script, names)  # noqa: S102
    return np.array(names["out"], dtype=float).ravel().tolist()


print(json.dumps({START + script: result(START + script) for script in SCRIPTS}))
