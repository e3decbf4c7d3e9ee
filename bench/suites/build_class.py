"""Building a C++ module of seven functions and a class.

Cases: cold, body, function, unchanged, memory.
"""

from bench.builds.cases import WARM, Cases
from bench.builds.project import CLASS
from bench.builds.tools import CXX_PEERS, NANOBIND, NANOBIND_SPLIT
from bench.harness import EXTBUILD, Bench, slowdown, speedup


def prepare(bench: Bench) -> None:
    Cases(bench, CLASS, CXX_PEERS).prepare()


def measure(bench: Bench) -> None:
    cases, report = Cases(bench, CLASS, CXX_PEERS), bench.report
    peers = [peer.name for peer in CXX_PEERS]
    nanobinds = NANOBIND.name, NANOBIND_SPLIT.name
    cold = cases.cold()
    report.at_least("Cold: speed against the fastest peer", speedup(cold, EXTBUILD, *peers), 3)
    report.at_least("Warm cache: speed against the fastest peer", speedup(cold, WARM, *peers), 6)
    report.at_least("Edited body: speed against nanobind", speedup(cases.body(), EXTBUILD, *nanobinds), 2)
    report.at_least("Added function: speed against nanobind", speedup(cases.function(), EXTBUILD, *nanobinds), 2)
    report.at_most("Unchanged: time against Ninja's", slowdown(cases.unchanged(), EXTBUILD, *nanobinds), 1)
    report.at_most("extbuild's own peak memory", cases.own_megabytes(), 100, unit=" MB")
