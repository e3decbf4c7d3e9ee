"""Compiling Python with mypyc, Cython and Nuitka.

Cases: `lib` or `tomli`, then `-cold`, `-edit` or `-unchanged`.
"""

import functools

from bench.harness import Bench, Timing, Usage, race, speedup
from bench.typed.projects import CYTHON, MYPYC, NUITKA, OUR_CYTHON, OUR_NUITKA, OURS, Project

CONTENDERS = {"lib": [OURS, MYPYC, OUR_CYTHON, CYTHON, OUR_NUITKA, NUITKA], "tomli": [OURS, MYPYC]}
TITLES = {"cold": "with no cache", "edit": "after an edit", "unchanged": "with nothing changed"}


def _projects(bench: Bench, subject: str) -> list[Project]:
    return [Project(bench, each, subject, "builds") for each in CONTENDERS[subject] if bench.wants(each.name)]


def prepare(bench: Bench) -> None:
    for subject in CONTENDERS:
        for project in _projects(bench, subject):
            project.create()
            project.build()


def _trial(project: Project, case: str) -> Usage:
    if case == "cold":
        project.create()
    elif case == "edit":
        project.edit()
    return project.build()


def _race(bench: Bench, subject: str, case: str) -> dict[str, Timing]:
    if not bench.wants_case(f"{subject}-{case}"):
        return {}
    trials = {each.contender.name: functools.partial(_trial, each, case) for each in _projects(bench, subject)}
    timings = race(trials, bench.rounds(5))
    bench.report.timings(f"`{subject}`, {TITLES[case]}", timings)
    return timings


def measure(bench: Bench) -> None:
    cold, edit, _ = (_race(bench, "lib", case) for case in TITLES)
    for case in TITLES:
        _race(bench, "tomli", case)
    report = bench.report
    report.at_least("No cache: speed against mypyc", speedup(cold, OURS.name, MYPYC.name), 1.7)
    report.at_least("After an edit: speed against mypyc", speedup(edit, OURS.name, MYPYC.name), 3.5)
    both = OURS.name in cold and MYPYC.name in cold
    report.at_most(
        "Peak memory against mypyc's", cold[OURS.name].peak_bytes / cold[MYPYC.name].peak_bytes if both else None, 1
    )
