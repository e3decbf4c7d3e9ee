"""Projects of 200 and 2,000 sources, unchanged and after one edit."""

import itertools
import shutil
import time
from functools import partial
from pathlib import Path

from bench.engine import write_ninja
from bench.harness import EXTBUILD, ROOT, Bench, Timing, Usage, own_peak_bytes, race, remove, run, slowdown

SIZES = (200, 2000)
NINJA = "Ninja"


def generate(project: Path, size: int) -> None:
    """Each source has a header of its own, and reads its neighbour's and two of the system's."""
    for n in range(size):
        folder = project / "src" / f"part{n // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"f{n}.h").write_text(f"long f{n}(const char *text);\n")
        includes = ["<stdlib.h>", "<string.h>", f'"f{n}.h"', f'"f{n - n % 50}.h"']
        body = f"long f{n}(const char *text) {{ return atol(text) + strlen(text) + {n}; }}\n"
        (folder / f"f{n}.c").write_text("".join(f"#include {name}\n" for name in includes) + body)
    for name in ("m.c", "value.c"):
        shutil.copy(ROOT / "tests" / "testdata" / "build" / "common" / name, project)
    (project / "extbuild.toml").write_text('[[module]]\nname = "m"\nsources = ["*.c", "src/**/*.c"]\n')


def commands(bench: Bench) -> dict[str, list[str | Path]]:
    return {EXTBUILD: [bench.extbuild, "build", "--python", bench.python], NINJA: ["ninja", "-f", "build.ninja"]}


def prepare(bench: Bench) -> None:
    remove(bench.work / "cache")
    for size in SIZES:
        project = bench.work / str(size)
        remove(project)
        generate(project, size)
        write_ninja(bench, project, bench.python, "build")
        for command in commands(bench).values():
            run(command, project, {"EXTBUILD_CACHE": bench.work / "cache"})


def measure(bench: Bench) -> None:
    env, report = {"EXTBUILD_CACHE": bench.work / "cache"}, bench.report
    unchanged: dict[int, dict[str, Timing]] = {}
    values = itertools.count(time.time_ns() % 10**9)

    def build(size: int, name: str, edit: bool) -> Usage:
        project = bench.work / str(size)
        if edit:
            (project / "value.c").write_text(f"long value(void) {{ return {next(values)}; }}\n")
        return run(commands(bench)[name], project, env)

    def compare(size: int, edit: bool, rounds: int) -> dict[str, Timing]:
        for name in commands(bench):
            build(size, name, edit=False)
        timings = race({name: partial(build, size, name, edit) for name in commands(bench)}, bench.rounds(rounds))
        report.timings(f"{size} sources, {'one edited' if edit else 'unchanged'}", timings)
        return timings

    for size in SIZES:
        unchanged[size] = compare(size, edit=False, rounds=21)
        compare(size, edit=True, rounds=5)
    small, large = (unchanged[size][EXTBUILD].seconds.median for size in SIZES)
    report.at_most("2,000 unchanged: time against Ninja", slowdown(unchanged[SIZES[1]], EXTBUILD, NINJA), 1)
    report.at_most("Unchanged: time for ten times the sources", large / small, 10)
    remove(bench.work / str(SIZES[1]) / ".extbuild")
    peak = own_peak_bytes(commands(bench)[EXTBUILD], bench.work / str(SIZES[1]), env)
    report.at_most("2,000 from the cache: extbuild's own peak memory", peak / 1e6, 200, unit=" MB")
