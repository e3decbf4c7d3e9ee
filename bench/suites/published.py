"""Building published extensions from nothing, beside their own setup.py.

Cases: the projects' names.
"""

import os
import shutil
from pathlib import Path

from bench.engine import cold, unpack
from bench.harness import EXTBUILD, ROOT, Bench, Usage, Venv, race, remove, run, speedup

CONFIGS = sorted((ROOT / "tests" / "testdata" / "published").glob("*.toml"))
SETUPTOOLS = "setup.py build_ext"
# The others have one source file.
SEVERAL_SOURCES = ("bitarray", "kiwisolver", "ujson", "xxhash")


def tools(bench: Bench, name: str) -> Venv:
    """Only a project that needs setuptools-scm gets it, since it slows setuptools."""
    if name in ("kiwisolver", "ujson"):
        return bench.venv("published-scm", "setuptools", "setuptools-scm[simple]", "cppy")
    return bench.venv("published", "setuptools")


def prepare(bench: Bench) -> None:
    for config in CONFIGS:
        name = config.stem.split("-")[0]
        tools(bench, name)
        for contender in ("ours", "theirs"):
            unpack(bench, config.stem, bench.work / name / contender)
        shutil.copy(config, bench.work / name / "ours" / "extbuild.toml")


def own_build(venv: Venv, project: Path) -> Usage:
    remove(project / "build", *project.rglob("*.so"))
    return run([venv.python, "setup.py", "build_ext", "--inplace", f"-j{os.cpu_count()}"], project, venv.env)


def compare(bench: Bench, name: str) -> None:
    venv, folder = tools(bench, name), bench.work / name
    trials = {
        EXTBUILD: lambda: cold(bench, folder / "ours", "build", "--python", venv.python),
        SETUPTOOLS: lambda: own_build(venv, folder / "theirs"),
    }
    timings = race(trials, bench.rounds(5))
    bench.report.timings(name, timings)
    goal = 1.8 if name in SEVERAL_SOURCES else 1
    bench.report.at_least(f"{name}: speed against its own build", speedup(timings, EXTBUILD, SETUPTOOLS), goal)


def measure(bench: Bench) -> None:
    for config in CONFIGS:
        if bench.wants_case(name := config.stem.split("-")[0]):
            compare(bench, name)
