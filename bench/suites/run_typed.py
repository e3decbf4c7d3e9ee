"""Running compiled Python.

Cases: `lib`, `tomli`.
"""

import json
import statistics

from bench.harness import Bench, BenchError, interleave
from bench.typed import projects
from bench.typed.projects import MYPYC, NOTHING, OURS, PROFILED, Project

_CYTHON, _NUITKA = [projects.CYTHON, projects.OUR_CYTHON], [projects.NUITKA, projects.OUR_NUITKA]
CONTENDERS = {"lib": [NOTHING, MYPYC, OURS, PROFILED, *_CYTHON, *_NUITKA], "tomli": [NOTHING, MYPYC, OURS, PROFILED]}

Times = dict[str, dict[str, float]]  # seconds, by program and contender


def _projects(bench: Bench, subject: str) -> list[Project]:
    wanted = [each for each in CONTENDERS[subject] if bench.wants(each.name) and bench.wants_case(subject)]
    return [Project(bench, each, subject, "runs") for each in wanted]


def prepare(bench: Bench) -> None:
    for subject in CONTENDERS:
        for project in _projects(bench, subject):
            project.create()
            project.build()


def _time(bench: Bench, subject: str) -> Times:
    """Each round is a new process, since where code and data land in memory moves the figures."""
    trials = {each.contender.name: each.time_programs for each in _projects(bench, subject)}
    times: Times = {}
    answers: dict[str, str] = {}
    for contender, printed in interleave(trials, bench.rounds(7)).items():
        rounds = [json.loads(text) for text in printed]
        for program, (_, answer) in rounds[0].items():
            if answers.setdefault(program, answer) != answer:
                raise BenchError(f"{contender} gives another result for {program}")
            times.setdefault(program, {})[contender] = statistics.median(each[program][0] for each in rounds)
    return times


def measure(bench: Bench) -> None:
    report = bench.report
    times = _time(bench, "lib") | _time(bench, "tomli")
    names = [each.name for each in CONTENDERS["lib"] if bench.wants(each.name)]
    report.heading("Milliseconds a run")
    report.table(
        ["Program", *names],
        (
            [program, *(f"{row[name] * 1e3:.2f}" if name in row else "" for name in names)]
            for program, row in times.items()
        ),
    )
    gains = [row[MYPYC.name] / row[OURS.name] for row in times.values() if MYPYC.name in row and OURS.name in row]
    mean = statistics.geometric_mean(gains) if gains else None
    report.at_least("Speed against mypyc's code, geometric mean", mean, 1.2)
    report.at_least("Speed against mypyc's code, worst program", min(gains, default=None), 1)
