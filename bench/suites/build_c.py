"""A small C module.

[Six functions](../bench/fixtures/c/library/library.h), beside [glue](../bench/fixtures/c/handwritten/binding.c) that
leaves its arguments to `PyArg_ParseTupleAndKeywords`, which is the quickest kind to compile.

Cases: cold, body, function, unchanged.
"""

from bench.builds.cases import Cases
from bench.builds.project import PLAIN_C
from bench.builds.tools import HANDWRITTEN
from bench.harness import EXTBUILD, Bench, speedup


def prepare(bench: Bench) -> None:
    Cases(bench, PLAIN_C, [HANDWRITTEN]).prepare()


def measure(bench: Bench) -> None:
    cases, report = Cases(bench, PLAIN_C, [HANDWRITTEN]), bench.report
    cold = cases.cold()
    report.chart_timings("Building a small C module", cold)
    report.at_least("Cold: speed against hand-written glue", speedup(cold, EXTBUILD, HANDWRITTEN.name), 2)
    cases.body()
    cases.function()
    cases.unchanged()
