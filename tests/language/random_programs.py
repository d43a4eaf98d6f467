"""Prints seeded random scripts, each with what NumPy makes of the same text, as JSON lines.

random_programs.py SEED COUNT
"""

import json
import math
import random
import sys
import warnings

import numpy as np

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
TYPES = ["bool", *INTEGERS, *FLOATS, "float32", "float32", "float64"]
OPERATORS = "+ - * / // % + - * / // % & | ^ << >> < <= > >= == !="
EXACT_UNARY = "sqrt abs sign floor ceil trunc rint round square negative isnan isinf isfinite"
EXACT_UNARY += " logical_not invert fabs nan_to_num"
EXACT_BINARY = "minimum maximum fmin fmax fmod logical_and logical_or logical_xor"
ROUNDED_UNARY = "exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh"
ROUNDED_UNARY += " tanh arcsinh arccosh arctanh cbrt radians degrees"
ROUNDED_BINARY = "arctan2 hypot power"


class Script:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.names = {"np": np}
        self.arrays = []
        self.inputs = []
        self.lines = []
        self.pick = self.random.choice
        rank = self.pick([0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8])
        shape = [self.pick([1, 2, 3, 3, 4, 5, 7, 17, 40, 64, 300]) for _ in range(rank)]
        while math.prod(shape) > 6000:
            shape[self.random.randrange(rank)] = self.pick([1, 2, 3])
        if rank and self.chance(0.04):
            shape[self.random.randrange(rank)] = 0
        self.last = self.input(shape, self.pick(TYPES))

    def chance(self, probability):
        return self.random.random() < probability

    def input(self, shape, dtype, values=None):
        if values is not None:
            pass
        elif dtype in FLOATS:
            values = self.numbers.normal(size=shape) * self.pick([0.5, 3, 100])
            special = [0.0, -0.0, 1, -1, 2.5, np.inf, -np.inf, np.nan, 1e-40, 6e-8, 1e30]
            rate = self.pick([0, 0, 0.2])
            chosen = self.numbers.choice(special, size=shape)
            values = np.where(self.numbers.random(shape) < rate, chosen, values)
        elif dtype == "bool":
            values = self.numbers.random(shape) < self.pick([0.02, 0.5, 0.98])
        else:
            info = np.iinfo(dtype)
            low, high = self.pick([(info.min, info.max), (max(info.min, -9), 9)])
            values = self.numbers.integers(low, high, size=shape, dtype=dtype, endpoint=True)
            ends = self.numbers.choice(np.array([info.min, info.max, 0], dtype), size=shape)
            values = np.where(self.numbers.random(shape) < self.pick([0, 0.1]), ends, values)
        name = f"a{len(self.inputs)}"
        self.names[name] = np.array(values).astype(dtype)
        self.inputs.append(name)
        self.arrays.append(name)
        return name

    @property
    def value(self):
        return np.asarray(self.names[self.last])

    def partner(self, shape=None, dtype=None):
        """An operand that broadcasts against the last value."""
        shape = self.value.shape if shape is None else shape
        if dtype is None and self.chance(0.25):
            return self.pick(["2", "3", "0", "1", "7", "100", "0.5", "2.75", "0.1", "True"])
        if dtype is None and self.chance(0.3):
            return self.pick(self.arrays)
        kept = shape[self.pick([0, 0, self.random.randint(0, len(shape))]) :]
        kept = [1 if self.chance(0.25) else size for size in kept]
        same = self.value.dtype.name
        return self.input(kept, dtype or self.pick([same, self.pick(TYPES)]))

    def axis(self, extra=0):
        rank = self.value.ndim + extra
        return self.random.randrange(-rank, rank)

    def axes(self):
        rank = self.value.ndim
        some = tuple(self.random.sample(range(rank), self.random.randint(0, rank)))
        return self.pick([None, self.axis() if rank else None, some])

    def slice(self, size):
        def bound():
            return self.pick(["", "", str(self.random.randint(-size - 1, size + 1))])

        start, stop = self.pick([(bound(), bound()), ("1", ""), ("", "-1"), ("", "")])
        return f"{start}:{stop}:{self.pick(['', '', '', '2', '-1', '3', '-2'])}"

    def index(self, look_ups):
        items = []
        block = [self.pick([1, 3, 9]) for _ in range(self.random.randint(1, 2))]
        for size in self.value.shape:
            if size and look_ups and self.chance(0.4):
                dtype = self.pick(["int16", "int32", "int64", "uint16", "uint64"])
                shape = [1 if self.chance(0.3) else n for n in block]
                low = 0 if dtype[0] == "u" else -size
                items.append(self.input(shape, dtype, self.numbers.integers(low, size, shape)))
            elif size and self.chance(0.2):
                items.append(str(self.random.randrange(-size, size)))
            else:
                items.append(self.slice(size))
        if self.chance(0.4):
            start = self.random.randint(0, len(items))
            items[start : self.random.randint(start, len(items))] = ["..."]
        if self.chance(0.2) and self.value.ndim < 8:
            items.insert(self.random.randint(0, len(items)), "None")
        return ", ".join(items) or "..."

    def elementwise(self):
        a, b = self.last, self.partner()
        if self.chance(0.3):
            a, b = b, a
        return self.pick(
            [
                *[f"{a} {self.pick(OPERATORS.split())} {b}"] * 6,
                f"np.{self.pick(EXACT_UNARY.split())}({self.last})",
                f"np.{self.pick(EXACT_UNARY.split())}({self.last})",
                f"np.{self.pick(EXACT_BINARY.split())}({a}, {b})",
                f"{self.last} {self.pick(['<', '==', '>=', '/'])} {self.pick([-1, 300, 2**40])}",
                f"np.where({self.partner(dtype='bool')}, {a}, {b})",
                f"np.clip({self.last}, {self.pick([1, 0.5, -3])}, {self.pick([5, 80, 300, None])})",
                f"-{self.last}",
                f"{self.last} ** {self.pick([2, 3] if self.value.dtype.kind in 'iu' else [2.0])}",
            ]
        )

    def cast(self):
        dtype, source = self.pick(TYPES), self.last
        if self.value.dtype.kind == "f" and dtype in INTEGERS:  # NumPy does not saturate
            source = f"np.clip(np.nan_to_num({source}), {0 if dtype[0] == 'u' else -99}, 99)"
        return self.pick([f"{source}.astype(np.{dtype})", f"np.{dtype}({source})"])

    def movement(self):
        a, shape = self.last, list(self.value.shape)
        self.random.shuffle(shape)
        order = self.random.sample(range(len(shape)), len(shape))
        twin = self.pick([a, self.input(self.value.shape, self.pick(TYPES))])
        return self.pick(
            [
                lambda: f"{a}[{self.index(False)}]",
                lambda: f"{a}[{self.index(False)}]",
                lambda: f"{a}[{self.index(True)}]",
                lambda: f"{a}.reshape({tuple(shape)})",
                lambda: f"{a}.reshape(-1, {self.pick([1, *shape])})",
                lambda: f"np.transpose({a}, {tuple(order)})",
                lambda: f"{a}.T",
                lambda: f"np.moveaxis({a}, {self.axis()}, {self.axis()})",
                lambda: f"np.flip({a}, {self.axes()})",
                lambda: (
                    f"np.roll({a}, {self.random.randint(-9, 9)}, {self.pick([None, self.axis()])})"
                ),
                lambda: f"np.stack([{a}, {twin}, {a}], axis={self.axis(1)})",
                lambda: f"np.concatenate([{twin}, {a}], axis={self.axis()})",
                lambda: f"np.repeat({a}, 2, axis={self.axis()})",
                lambda: f"np.tile({a}, {self.pick([2, (2, 1)])})",
                lambda: f"np.squeeze({a})",
                lambda: f"{a} + np.arange({self.value.shape[-1]})",
                lambda: f"{a} * np.linspace(-1, 2.5, {self.value.shape[-1]})",
            ]
        )()

    def exact_reduction(self):
        a, keep = self.last, self.pick([True, False])
        names = ["min", "max", "any", "all", "argmin", "argmax"]
        if self.value.dtype.kind != "f":
            names += ["sum", "sum", "prod", "matmul"]
        name = self.pick(names)
        if name == "matmul":
            shape = [self.value.shape[-1], *self.pick([[], [3], [20]])]
            return f"{a} @ {self.input(shape, self.value.dtype.name)}"
        axes = self.pick([None, self.axis()]) if name.startswith("arg") else self.axes()
        return f"np.{name}({a}, axis={axes}, keepdims={keep})"

    def assignment(self, name):
        if self.chance(0.35):
            shape = self.value.shape[: self.random.randint(1, self.value.ndim)]
            index = self.input(shape, "bool")
            source = self.pick(["1", "0", f"{self.last}[{index}] * {self.last}[{index}]"])
        else:
            index = self.index(False)
            part = np.shape(eval(f"{self.last}[{index}]", self.names))
            source = self.pick(["1", self.partner(part, self.value.dtype.name)])
            if part and 0 < part[-1] < 30 and self.chance(0.3):
                source = str(tuple(range(part[-1])))
        operator = self.pick(["=", "=", "=", "+=", "*="])
        return f"{name} = np.array({self.last}); {name}[{index}] {operator} {source}"

    def attempt(self, make):
        """Adds a statement if NumPy accepts it."""
        name = f"t{len(self.lines)}"
        try:
            line = self.assignment(name) if make == self.assignment else f"{name} = {make()}"
            exec(line, self.names)  # noqa: S102
        except (TypeError, ValueError, IndexError, OverflowError, ZeroDivisionError):
            return False
        result = self.names[name]
        if not isinstance(result, np.ndarray | np.generic) or result.ndim > 7 + (not self.lines):
            return False
        if result.size > 40000:
            return False
        self.lines.append(line)
        self.arrays.append(name)
        self.last = name
        return True

    def rounded_function(self):
        if self.chance(0.8):
            return f"np.{self.pick(ROUNDED_UNARY.split())}({self.last})"
        return f"np.{self.pick(ROUNDED_BINARY.split())}({self.last}, {self.partner()})"

    def finish(self):
        makers = [self.elementwise] * 6 + [self.movement] * 4
        makers += [self.cast, self.exact_reduction, self.assignment, self.assignment]
        length = self.random.randint(1, 6)
        while len(self.lines) < length:
            self.attempt(self.pick(makers))
        case = {"ulps": 0, "slack": 0}
        before = self.value.astype(np.float64)
        if self.chance(0.25) and self.attempt(self.rounded_function):
            case["ulps"] = 4
        elif self.chance(0.2) and np.abs(before).max(initial=0) < 100:
            # Sums are taken in another order, so the tolerance scales with the terms.
            name, axes = self.pick(["sum", "mean", "std", "var"]), self.axes()
            if self.value.dtype != np.float16 and self.attempt(
                lambda: f"np.{name}({self.last}, axis={axes})"
            ):
                terms = np.abs(before) ** (2 if name == "var" else 1)
                scale = (np.sum if name == "sum" else np.mean)(terms, axis=axes)
                epsilon = np.finfo(self.value.dtype).eps if self.value.dtype.kind == "f" else 0
                case["slack"] = float(np.max(np.nan_to_num(scale), initial=0) * epsilon * 32)
        script = "\n".join(self.lines)
        # Which zero is the least of 0.0 and -0.0 depends on NumPy's build.
        case["signed_zeros"] = not any(word in script for word in ["min", "max", "clip"])
        case["inputs"] = {name: pack(self.names[name]) for name in self.inputs if name in script}
        return case | {"script": script, "expected": pack(self.value), "printed": str(self.value)}


def pack(array):
    return {"shape": array.shape, "dtype": array.dtype.name, "hex": array.tobytes().hex()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        print(json.dumps(Script(seed).finish()))
