"""Building a small C++ module of functions.

Cases: cold, body, function, unchanged, memory.
"""

from bench.builds.cases import Cases
from bench.builds.project import FUNCTIONS
from bench.builds.tools import CXX_PEERS, CYTHON, NANOBIND, NANOBIND_SPLIT, PYBIND11
from bench.harness import EXTBUILD, Bench, slowdown, speedup


def _cases(bench: Bench) -> Cases:
    return Cases(bench, FUNCTIONS, CXX_PEERS, through_mage=True)


def prepare(bench: Bench) -> None:
    _cases(bench).prepare()


def measure(bench: Bench) -> None:
    cases, report = _cases(bench), bench.report
    report.at_least("Cold: speed against Cython", speedup(cases.cold(), EXTBUILD, CYTHON.name), 3)
    cases.body()
    cases.function()
    ninjas = NANOBIND.name, NANOBIND_SPLIT.name, PYBIND11.name
    report.at_most("Unchanged: time against Ninja's", slowdown(cases.unchanged(), EXTBUILD, *ninjas), 1)
    report.at_most("Unchanged: processes started", cases.processes_when_unchanged(), 0, unit="")
    report.at_most("extbuild's own peak memory", cases.own_megabytes(), 100, unit=" MB")
