"""A small C++ module with a class.

[Seven functions and a class](../bench/fixtures/class/library/library.h), over `std::string` and `std::vector`. No edit
repeats an earlier one. A function is added to the header and the source, and for a peer to its binding code too.

Cases: cold, body, function, unchanged, memory.
"""

from bench.builds.cases import WARM, Cases
from bench.builds.project import CLASS
from bench.builds.tools import COMPILED_MAGE, CXX_PEERS, MAGE, NANOBINDS, PYENV
from bench.harness import EXTBUILD, Bench, slowdown, speedup


def _cases(bench: Bench) -> Cases:
    return Cases(bench, CLASS, CXX_PEERS, [MAGE, COMPILED_MAGE, *([PYENV] if PYENV.has_python(bench) else [])])


def prepare(bench: Bench) -> None:
    _cases(bench).prepare()


def measure(bench: Bench) -> None:
    cases, report = _cases(bench), bench.report
    peers, nanobinds = [peer.name for peer in CXX_PEERS], [peer.name for peer in NANOBINDS]
    cold, body, function, unchanged = cases.cold(), cases.body(), cases.function(), cases.unchanged()
    report.chart_timings("Building a small C++ module with a class", cold)
    report.chart_timings("The same, after adding a function", function)
    report.at_least("Cold: speed against the fastest peer", speedup(cold, EXTBUILD, *peers), 3)
    report.at_least("Warm cache: speed against the fastest peer", speedup(cold, WARM, *peers), 6)
    report.at_least("Edited body: speed against nanobind", speedup(body, EXTBUILD, *nanobinds), 2)
    report.at_least("Added function: speed against nanobind", speedup(function, EXTBUILD, *nanobinds), 2)
    report.at_most("Unchanged: time against Ninja's", slowdown(unchanged, EXTBUILD, *nanobinds), 1)
    report.at_most("The same through a pyenv shim", slowdown(unchanged, PYENV.name, *nanobinds), 1)
    report.at_most("Unchanged: processes started", cases.processes_when_unchanged(), 0, unit="")
    report.at_most("extbuild's own peak memory", cases.own_megabytes(), 100, unit=" MB")
