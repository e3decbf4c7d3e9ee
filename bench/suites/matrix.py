"""Building one module over zstd for five Pythons, from nothing."""

import functools
import operator
import shutil

from bench.engine import cold, unpack, write_ninja
from bench.harness import EXTBUILD, FIXTURES, Bench, Usage, race, remove, run, speedup

PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14")
NINJA, CCACHE = "Ninja, five builds", "Ninja with ccache, five builds"


def prepare(bench: Bench) -> None:
    project = bench.work / "project"
    unpack(bench, "zstd-1.5.7.2", project)
    shutil.copytree(FIXTURES / "zstd", project, dirs_exist_ok=True)
    for version in PYTHONS:
        write_ninja(bench, project, bench.find_python(version), f"build-{version}")


def measure(bench: Bench) -> None:
    project = bench.work / "project"

    def ours() -> Usage:
        usage = cold(bench, project, "matrix", *(f"--python={version}" for version in PYTHONS))
        for version in PYTHONS:
            run([bench.find_python(version), "-c", "import squeeze; assert squeeze.size(bytes(999)) < 99"], project)
        return usage

    def ninja(launcher: str) -> Usage:
        remove(bench.work / "ccache", *(project / f"build-{version}" for version in PYTHONS))
        env = {"LAUNCHER": launcher, "CCACHE_DIR": str(bench.work / "ccache")}
        builds = (run(["ninja", "-f", f"build-{version}.ninja"], project, env) for version in PYTHONS)
        return functools.reduce(operator.add, builds)

    trials = {EXTBUILD: ours, NINJA: lambda: ninja(""), CCACHE: lambda: ninja("ccache")}
    timings = race({name: trial for name, trial in trials.items() if bench.wants(name)}, bench.rounds(3))
    bench.report.timings("Five Pythons", timings)
    bench.report.at_least("Speed against five builds by Ninja", speedup(timings, EXTBUILD, NINJA), 4)
