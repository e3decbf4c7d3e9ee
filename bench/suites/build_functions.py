"""A small C++ module of functions.

[Seven functions](../bench/fixtures/functions/library/library.h) over numbers, strings and a buffer.

Cases: cold.
"""

from bench.builds.cases import Cases
from bench.builds.project import FUNCTIONS
from bench.builds.tools import CYTHON
from bench.harness import EXTBUILD, Bench, speedup


def prepare(bench: Bench) -> None:
    Cases(bench, FUNCTIONS, [CYTHON]).prepare()


def measure(bench: Bench) -> None:
    cold = Cases(bench, FUNCTIONS, [CYTHON]).cold()
    bench.report.at_least("Cold: speed against Cython", speedup(cold, EXTBUILD, CYTHON.name), 3)
