"""Calling a C++ library.

Each function of [the library](../bench/fixtures/calls/library/library.h) does as little as it can, and is compiled
apart from the binding. The peers are set for the fastest calls: nanobind with `NOMINSIZE`, pooled instances and
link-time optimisation, Cython with a free list and without `binding`. The [glue tuned by
hand](../bench/fixtures/calls/tuned/binding.cpp) is the floor, not a peer: it gives up subclasses, subinterpreters and
calls from other threads. A round is a new process, in which the contenders take turns in slices of 2 ms.

Cases: `import`, `instances`, and each call by its name in the table.
"""

import json
import statistics
from collections.abc import Sequence

from bench.builds.project import CALLS, Project
from bench.builds.tools import CYTHON, NANOBIND, OURS, PYBIND11, TUNED
from bench.calls.cases import ALL, SCALAR, Case
from bench.harness import EXTBUILD, ROOT, Bench, Report, Samples, race, run, slowdown

BY_HAND = "by hand"
CONTENDERS = {EXTBUILD: OURS, BY_HAND: TUNED, "Cython": CYTHON, "nanobind": NANOBIND, "pybind11": PYBIND11}
PEERS = ("Cython", "nanobind", "pybind11")
TOLERANCE = 1.1

Times = dict[str, dict[str, Samples]]  # ns, by case and contender


def _projects(bench: Bench) -> dict[str, Project]:
    return {name: Project(bench, tool, CALLS, "kept") for name, tool in CONTENDERS.items() if bench.wants(name)}


def prepare(bench: Bench) -> None:
    for project in _projects(bench).values():
        project.create()
        project.build()
        project.check()


def measure(bench: Bench) -> None:
    modules, projects = {}, _projects(bench)
    for name, project in projects.items():
        project.build()
        modules[name] = str(project.module)
    if not modules:
        return
    if times := _time_calls(bench, modules):
        _write_times(bench.report, times, list(modules))
        _write_targets(bench.report, times)
    if bench.wants_case("import"):
        timings = race({name: project.time_import for name, project in projects.items()}, bench.rounds(41))
        bench.report.timings("Importing the module", timings)
        bench.report.at_most("Import: time against the best peer's", slowdown(timings, EXTBUILD, *PEERS), TOLERANCE)
    if bench.wants_case("instances"):
        _weigh_instances(bench, modules)


def _worker(bench: Bench, job: str, argument: str) -> str:
    return run([bench.python, "-m", "bench.calls.worker", job, argument], ROOT).stdout


def _time_calls(bench: Bench, modules: dict[str, str]) -> Times:
    """Each round is a new process, since where code and data land in memory moves the figures."""
    cases = [case.name for case in ALL if bench.wants_case(case.name)]
    request = json.dumps({"modules": modules, "cases": cases})
    rounds = [json.loads(_worker(bench, "time", request)) for _ in range(bench.rounds(5))]
    return {case: {name: Samples([each[case][name] for each in rounds]) for name in modules} for case in cases}


def _ratios(times: Times, cases: Sequence[Case], contender: str, peer: str) -> list[float]:
    """One ratio a case, or none at all if a case or a contender was left out."""
    rows = [times.get(case.name, {}) for case in cases]
    if not all(contender in row and peer in row for row in rows):
        return []
    return [row[contender].median / row[peer].median for row in rows]


def _mean_ratio(times: Times, cases: Sequence[Case], contender: str, peer: str) -> float | None:
    ratios = _ratios(times, cases, contender, peer)
    return statistics.geometric_mean(ratios) if ratios else None


def _write_times(report: Report, times: Times, contenders: list[str]) -> None:
    report.heading("Nanoseconds a call, without the loop")
    means = {name: statistics.geometric_mean(row[name].median for row in times.values()) for name in contenders}
    rows = [
        [f"`{case}`", *(f"{ns.median:.1f} ± {ns.spread:.1f}" for ns in row.values())] for case, row in times.items()
    ]
    report.table(["Call", *contenders], [*rows, ["Geometric mean", *(f"{ns:.1f}" for ns in means.values())]])
    report.chart(f"A call: geometric mean of {len(times)} kinds", means, "ns")


def _write_targets(report: Report, times: Times) -> None:
    report.at_most("Mean overhead against nanobind's", _mean_ratio(times, ALL, EXTBUILD, "nanobind"), 0.5)
    report.at_most("Mean overhead against Cython's", _mean_ratio(times, ALL, EXTBUILD, "Cython"), 0.75)
    report.at_most("Mean overhead against glue tuned by hand", _mean_ratio(times, ALL, EXTBUILD, BY_HAND), TOLERANCE)
    worst_scalar = max(_ratios(times, SCALAR, EXTBUILD, "Cython"), default=None)
    report.at_most("Worst scalar call against Cython's", worst_scalar, 1)
    against_best = {
        case: row[EXTBUILD].median / min(ns.median for name, ns in row.items() if name in PEERS)
        for case, row in times.items()
        if EXTBUILD in row and row.keys() & PEERS
    }
    report.at_most("Worst call against the best peer's", max(against_best.values(), default=None), TOLERANCE)
    if against_best:
        behind = [f"`{case}` ({ratio:.2f}x)" for case, ratio in against_best.items() if ratio > TOLERANCE]
        report.text(f"More than {TOLERANCE - 1:.0%} behind the best peer: {', '.join(behind) or 'none'}.")


def _weigh_instances(bench: Bench, modules: dict[str, str]) -> None:
    sizes = {name: json.loads(_worker(bench, "instances", file)) for name, file in modules.items()}
    bench.report.heading("Bytes for an instance that holds two doubles")
    bench.report.table(
        ["Contender", "`sys.getsizeof`", "Resident, over a million"],
        ([name, str(size["getsizeof"]), str(size["resident"])] for name, size in sizes.items()),
    )
    both_ran = EXTBUILD in sizes and "nanobind" in sizes
    for kind in ("getsizeof", "resident"):
        ratio = sizes[EXTBUILD][kind] / sizes["nanobind"][kind] if both_ran else None
        bench.report.at_most(f"Instance against nanobind's: {kind}", ratio, 1)
