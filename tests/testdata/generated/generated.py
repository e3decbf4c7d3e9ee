"""Usage: generated.py write|check SEED. Writes random headers, or checks the modules built from them.

Every value is spelled twice, in the header and in Python, so an error cannot cancel itself on the way back.
"""

import importlib
import inspect
import random
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass

INTEGERS = {
    **{f"{sign}int{bits}_t": (bits, not sign) for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{"short int": (16, True), "unsigned": (32, False), "long long": (64, True), "size_t": (64, False)},
}
PREAMBLE = {
    False: "stdbool.h stddef.h stdint.h string.h",
    True: "stddef.h stdint.h string.h array map optional set string tuple vector",
}


@dataclass
class Type:
    spelled: str
    draw: Callable  # gives a value as native code and as a Python expression
    wrong: tuple = ()  # Python expressions that it must refuse, each with the exception
    equal: str = "{} == {}"


class Header:
    def __init__(self, seed, cxx):
        self.random, self.cxx = random.Random(seed), cxx
        self.lines = [f"#include <{name}>" for name in PREAMBLE[cxx].split()]
        self.checks, self.refusals = [], []
        for _ in range(12 if cxx else 20):
            self.function()

    def name(self, stem):
        return f"{stem}{len(self.lines)}"

    def integer(self):
        spelled, (bits, signed) = self.random.choice(list(INTEGERS.items()))
        low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)

        def draw():
            n = self.random.choice([low, high, 0, self.random.randint(low, high), min(high, 1 << 30)])
            return f"({spelled}){n % (1 << 64)}ULL", str(n)

        return Type(spelled, draw, ((low - 1, OverflowError), (high + 1, OverflowError), (1.0, TypeError)))

    def real(self):
        spelled, code = self.random.choice([("float", "f"), ("double", "d")])

        def draw():
            x = self.random.uniform(-1, 1) * 10 ** self.random.randint(-30, 30)
            [x] = struct.unpack(code, struct.pack(code, x))
            return f"({spelled}){x.hex()}", repr(x)

        return Type(spelled, draw, (("'1'", TypeError),))

    def truth(self):
        return Type("bool", lambda: self.random.choice([("true", "True"), ("false", "False")]), (("'no'", TypeError),))

    def text(self, spelled="std::string"):
        def draw():
            alphabet = 'a "\\%?\néя€😀' + "\0" * (spelled == "std::string")
            value = "".join(self.random.choices(alphabet, k=self.random.choice([0, 1, 5, 40])))
            code = '"' + "".join(f"\\{byte:03o}" for byte in value.encode()) + '"'
            return f"std::string({code}, {len(value.encode())})" if spelled == "std::string" else code, repr(value)

        return Type(spelled, draw, ((None, TypeError),), "{} == {}" if spelled == "std::string" else "!strcmp({}, {})")

    def enum(self):
        name = self.name("Enum")
        values = {f"{name}_{i}": n for i, n in enumerate(self.random.sample(range(-(2**31) + 1, 2**31), 3))}
        self.lines.append(f"typedef enum {{ {', '.join(f'{k} = {n}' for k, n in values.items())} }} {name};")
        self.checks.append(f"{{member.name: member.value for member in {name}}} == {values}")
        return Type(name, lambda: (self.random.choice(list(values)),) * 2, ((1.0, TypeError),))

    def scalar(self):
        return self.random.choice([self.integer, self.integer, self.real, self.truth, self.enum])()

    def record(self):
        fields = {f"f{i}": self.scalar() for i in range(self.random.randint(1, 4))}
        name = self.name("Record")
        self.lines.append(f"typedef struct {{ {' '.join(f'{t.spelled} {k};' for k, t in fields.items())} }} {name};")

        def draw():
            codes, values = zip(*(t.draw() for t in fields.values()), strict=True)
            return f"{name if self.cxx else f'({name})'}{{{', '.join(codes)}}}", f"{name}({', '.join(values)})"

        return Type(name, draw, ((None, TypeError),), " && ".join(f"({{0}}).{k} == ({{1}}).{k}" for k in fields))

    def container(self, depth):
        kind = self.random.choice(["vector", "array", "set", "map", "tuple", "optional"] if depth else ["leaf"])
        if kind == "leaf":
            return self.random.choice([self.scalar, self.text])()
        key, item = self.random.choice([self.integer, self.text])(), self.container(self.random.randrange(depth))
        arguments, count, parts, python = {
            "vector": ([item], (0, 1, 5), [item], "[{}]"),
            "array": ([item, Type("2", None)], (2,), [item], "[{}]"),
            "set": ([key], (0, 3), [key], "set([{}])"),
            "map": ([key, item], (0, 3), [key, item], "dict(reversed([{}]))"),  # in C++ the first of two keys wins
            "tuple": ([item, key], (1,), [item, key], "{}"),
            "optional": ([item], (0, 1), [item], "([{}] or [None])[0]"),
        }[kind]
        if kind == "optional" and item.spelled.startswith("std::optional"):
            return item  # Python has one None
        spelled = f"std::{kind}<{', '.join(t.spelled for t in arguments)}>"

        def draw():
            rows = [[t.draw() for t in parts] for _ in range(self.random.choice(count))]
            codes = [", ".join(code for code, _ in row) for row in rows]
            codes = ", ".join(f"{{{code}}}" if kind == "map" else code for code in codes)
            return f"{spelled}{{{codes}}}", python.format(", ".join(f"({', '.join(v for _, v in r)})" for r in rows))

        return Type(spelled, draw)

    def any_type(self):
        makers = [self.scalar, self.scalar, self.record, lambda: self.text("const char *")]
        t = self.random.choice(makers + [lambda: self.container(2)] * 4 * self.cxx)()
        if self.random.random() < 0.3:
            alias = self.name("Alias")
            self.lines.append(f"typedef {t.spelled} {alias};")
            t = Type(alias, t.draw, t.wrong, t.equal)
        return t

    def function(self):
        """Add a function that gives a bit for each argument that is as expected, and one that gives a value."""
        types = [self.any_type() for _ in range(self.random.randint(1, 4))]
        codes, values = zip(*(t.draw() for t in types), strict=True)
        required = self.random.randint(0, len(types)) if self.cxx else len(types)
        params, bits = [], []
        for i, (t, code) in enumerate(zip(types, codes, strict=True)):
            style = self.random.choice(["", " const", " const &"][: 2 + self.cxx])
            params.append(f"{t.spelled}{style} p{i}" + f" = {code}" * (i >= required))
            bits.append(f"({t.equal.format(f'p{i}', code)}) << {i}")
        name, full = self.name("take"), 2 ** len(types) - 1
        self.lines.append(f"static inline int {name}({', '.join(params)}) {{ return {' | '.join(bits)}; }}")
        self.lines.append(f"static inline {types[0].spelled} {name}_first(void) {{ return {codes[0]}; }}")

        keywords = [f"p{i}={v}" for i, v in enumerate(values) if i < required or self.random.random() < 0.5]
        self.random.shuffle(keywords)
        self.checks += [
            f"{name}({', '.join(values)}) == {name}({', '.join(keywords)}) == {full}",
            f"list(signature({name}).parameters) == {[f'p{i}' for i in range(len(types))]}",
            f"same({name}_first(), {values[0]})",
        ]
        for value, error in types[-1].wrong:
            self.refusals.append((f"{name}({', '.join([*values[:-1], str(value)])})", error, f"p{len(types) - 1}"))

    def check(self, module):
        names = vars(module) | {"signature": inspect.signature, "same": same}
        for expression in self.checks:
            assert eval(expression, names), expression
        for expression, error, parameter in self.refusals:
            try:
                eval(expression, names)
            except error as raised:
                assert repr(parameter) in str(raised), (expression, raised)
            else:
                raise AssertionError(f"{expression} raised no {error.__name__}")


def same(given, expected):
    is_record = type(expected).__name__.startswith("Record")
    return type(given) is type(expected) and (repr(given) == repr(expected) if is_record else given == expected)


if __name__ == "__main__":
    for module, cxx in {"made_c": False, "made_cxx": True}.items():
        header = Header(int(sys.argv[2]), cxx)
        if sys.argv[1] == "write":
            with open(module + (".hpp" if cxx else ".h"), "w") as file:
                file.write("\n".join(header.lines) + "\n")
        else:
            header.check(importlib.import_module(module))
