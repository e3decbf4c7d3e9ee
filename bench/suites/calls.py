"""Calling a C++ library.

Cases: `instances`, and each call by its name in the table.
"""

import json
import statistics
from collections.abc import Sequence

from bench.builds.project import Library, Project
from bench.builds.tools import CYTHON, NANOBIND, OURS, PYBIND11, TUNED
from bench.calls.cases import ALL, BASIC, SCALAR, Case
from bench.harness import EXTBUILD, ROOT, Bench, Report, Samples, run

LIBRARY = Library("calls", {"add(1, 2)": 3})
BY_HAND = "by hand"
CONTENDERS = {EXTBUILD: OURS, BY_HAND: TUNED, "Cython": CYTHON, "nanobind": NANOBIND, "pybind11": PYBIND11}
TOLERANCE = 1.1

Times = dict[str, dict[str, Samples]]  # ns, by case and contender


def _projects(bench: Bench) -> dict[str, Project]:
    return {name: Project(bench, tool, LIBRARY, "kept") for name, tool in CONTENDERS.items() if bench.wants(name)}


def prepare(bench: Bench) -> None:
    for project in _projects(bench).values():
        project.create()
        project.build()
        project.check()


def measure(bench: Bench) -> None:
    modules = {}
    for name, project in _projects(bench).items():
        project.build()
        modules[name] = str(project.module)
    if not modules:
        return
    if times := _time_calls(bench, modules):
        _write_times(bench.report, times, list(modules))
        _write_targets(bench.report, times)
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
    report.table(
        ["Call", *contenders],
        ([f"`{case}`", *(f"{ns.median:.1f} ± {ns.spread:.1f}" for ns in row.values())] for case, row in times.items()),
    )
    means = []
    for label, cases in ((f"All {len(ALL)} calls", ALL), (f"The first {len(BASIC)}", BASIC)):
        for peer in ("nanobind", "Cython"):
            ratios = [_mean_ratio(times, cases, contender, peer) for contender in contenders]
            if all(ratios):
                means.append([f"{label}, against {peer}", *(f"{ratio:.2f}x" for ratio in ratios)])
    if means:
        report.table(["Geometric mean", *contenders], means)


def _write_targets(report: Report, times: Times) -> None:
    report.at_most("Mean overhead against nanobind's", _mean_ratio(times, ALL, EXTBUILD, "nanobind"), 0.5)
    report.at_most("Mean overhead against Cython's", _mean_ratio(times, ALL, EXTBUILD, "Cython"), 0.75)
    worst_scalar = max(_ratios(times, SCALAR, EXTBUILD, "Cython"), default=None)
    report.at_most("Worst scalar call against Cython's", worst_scalar, 1)
    against_best = {
        case: row[EXTBUILD].median / min(ns.median for name, ns in row.items() if name != EXTBUILD)
        for case, row in times.items()
        if EXTBUILD in row and len(row) > 1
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
