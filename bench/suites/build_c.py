"""Building a small C module.

Cases: cold, body, function, unchanged, memory.
"""

from bench.builds.cases import Cases
from bench.builds.project import PLAIN_C
from bench.builds.tools import HANDWRITTEN
from bench.harness import EXTBUILD, Bench, speedup


def prepare(bench: Bench) -> None:
    Cases(bench, PLAIN_C, [HANDWRITTEN]).prepare()


def measure(bench: Bench) -> None:
    cases, report = Cases(bench, PLAIN_C, [HANDWRITTEN]), bench.report
    report.at_least("Cold: speed against hand-written glue", speedup(cases.cold(), EXTBUILD, HANDWRITTEN.name), 2)
    cases.body()
    cases.function()
    cases.unchanged()
    report.at_most("extbuild's own peak memory", cases.own_megabytes(), 100, unit=" MB")
