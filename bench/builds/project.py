"""One library, set up for one tool in a folder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.builds.tools import Extbuild, Tool
from bench.harness import FIXTURES, Bench, BenchError, Usage, Venv, fresh_copy, remove, run


@dataclass(frozen=True)
class Library:
    folder: str  # under root
    answers: Mapping[str, object]  # what expressions over the module's names must give
    root: Path = FIXTURES


FUNCTIONS = Library(
    "functions",
    {
        "gcd(a=12, b=18)": 6,
        "mix(1.0, 3.0, 0.25)": 1.5,
        "is_prime(97)": True,
        "repeat('né', 2)": "néné",
        "count_spaces('a b c')": 2,
        "checksum(b'ab')": 97 * 31 + 98,
    },
)
CLASS = Library(
    "class",
    {
        "noop()": None,
        "add(a=1, b=2)": 3,
        "scale(1.5, 2.0)": 3.0,
        "greet('Zoë')": "Hello, Zoë",
        "mean([1.0, 2.0])": 1.5,
        "dot(Vec(1.0, 2.0), Vec(3.0, 4.0))": 11.0,
        "Vec(1.0, 1.0).add(Vec(2.0, 3.0)).norm()": 5.0,
        "Vec(y=2.0).y": 2.0,
    },
)
PLAIN_C = Library(
    "c",
    {
        "clamp(value=9, low=1, high=5)": 5,
        "average(1.0, 2.0)": 1.5,
        "parity(3)": "odd",
        "count_digits('a1b22')": 3,
        "byte_sum(b'ab')": 97 + 98,
    },
)
CALLS = Library("calls", {"add(1, 2)": 3})

_TIME_IMPORT = "from time import perf_counter as now; start = now(); import sample; print(now() - start)"


@dataclass(frozen=True)
class Project:
    bench: Bench
    tool: Tool
    library: Library
    purpose: str  # keeps apart the copies that different cases work on

    @cached_property
    def path(self) -> Path:
        return self.bench.work / self.purpose / re.sub(r"\W+", "-", self.tool.name.lower())

    @cached_property
    def venv(self) -> Venv:
        return self.tool.install(self.bench)

    @property
    def fixtures(self) -> list[Path]:
        own = ["library", self.tool.binding] if self.tool.binding else ["library"]
        return [
            FIXTURES / "projects" / self.tool.folder,
            *(self.library.root / self.library.folder / name for name in own),
        ]

    @property
    def module(self) -> Path:
        return next(self.path.glob("sample.*so"))

    def create(self) -> None:
        """Start afresh: only sources, and for extbuild an empty cache."""
        fresh_copy(self.path, *self.fixtures)
        if isinstance(self.tool, Extbuild):
            remove(self.tool.cache(self.path))
        self.tool.set_up(self.bench, self.path)

    def build(self) -> Usage:
        if not self.path.exists():
            raise BenchError(f"{self.tool.name} is not prepared: run `python -m bench {self.bench.name} --prepare`")
        return self.tool.build(self.bench, self.venv, self.path)

    def check(self, more: Mapping[str, object] | None = None) -> None:
        """Import the module, and insist on the library's answers and on `more`."""
        answers = {**self.library.answers, **(more or {})}
        script = f"from sample import *; print(ascii([{', '.join(answers)}]))"
        got = run([self.venv.python, "-c", script], self.path).stdout.strip()
        if got != ascii(list(answers.values())):
            raise BenchError(f"{self.tool.name}: expected {answers}, got {got}")

    def time_import(self) -> Usage:
        """The import statement alone, in a new process."""
        usage = run([self.venv.python, "-c", _TIME_IMPORT], self.path)
        return Usage(float(usage.stdout), usage.peak_bytes)

    def stripped_bytes(self) -> int:
        stripped = self.path / "stripped"
        run(["strip", "-o", stripped, self.module])
        return stripped.stat().st_size
