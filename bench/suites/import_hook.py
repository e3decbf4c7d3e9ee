"""Building on import.

Cases: `first`, `current` and `unrelated`.
"""

import functools
import shutil
from pathlib import Path

from bench.harness import EXTBUILD, FIXTURES, ROOT, Bench, Usage, Venv, fresh_copy, race, remove, run, speedup

HOOKS = {
    EXTBUILD: "import extbuild; extbuild.install()",
    "cppimport": "import cppimport.import_hook",
    "pyximport": "import pyximport; pyximport.install(build_dir='build')",
}
REQUIREMENTS = {"cppimport": ["cppimport"], "pyximport": ["cython", "setuptools"]}
PEERS = list(REQUIREMENTS)
USE = "import sample; assert sample.clamp(7, 0, 5) == 5"
NO_HOOK = "no hook"
UNRELATED_MODULES = 200


def venv_with_extbuild(bench: Bench, name: str, *requirements: str) -> Venv:
    """A venv that has this checkout's package and program, laid out as pip would."""
    venv = bench.venv(name, *requirements)
    package = fresh_copy(site_packages(venv) / "extbuild", ROOT / "python" / "extbuild")
    run([venv.python, "-m", "compileall", "-q", package])
    remove(venv.path / "bin" / "extbuild")
    shutil.copy(bench.extbuild, venv.path / "bin")
    return venv


def site_packages(venv: Venv) -> Path:
    return next(venv.path.glob("lib/python*/site-packages"))


def _venv(bench: Bench, tool: str) -> Venv:
    return bench.venv(f"hook-{tool}", *REQUIREMENTS.get(tool, []))


def prepare(bench: Bench) -> None:
    venv_with_extbuild(bench, f"hook-{EXTBUILD}")
    for tool in filter(bench.wants, HOOKS):
        _first_import(bench, tool)


def _python(bench: Bench, tool: str, code: str, folder: str = "") -> Usage:
    venv = _venv(bench, tool)
    env = venv.env | {"EXTBUILD_CACHE": str(bench.work / "cache")}
    return run([venv.python, "-c", code], bench.work / (folder or tool), env)


def _first_import(bench: Bench, tool: str, fixture: str = "") -> Usage:
    fresh_copy(bench.work / (fixture or tool), FIXTURES / "imports" / (fixture or tool))
    if tool == EXTBUILD:
        remove(bench.work / "cache")
    return _python(bench, tool, f"{HOOKS[tool]}; {USE}", fixture)


def _second_module(bench: Bench) -> Usage:
    """The cache has the runtime and the facts of the tools, and nothing of this module."""
    _first_import(bench, EXTBUILD)
    source = (bench.work / EXTBUILD / "sample.c").read_text()
    (bench.work / EXTBUILD / "other.c").write_text(source + "int more(void) { return 1; }\n")
    return _python(bench, EXTBUILD, f"{HOOKS[EXTBUILD]}; {USE.replace('sample', 'other')}")


def _first(bench: Bench, tools: list[str]) -> None:
    trials = {tool: functools.partial(_first_import, bench, tool) for tool in tools}
    if EXTBUILD in tools:
        trials[f"{EXTBUILD}, after another module"] = functools.partial(_second_module, bench)
    if bench.wants(with_pybind11 := "cppimport with pybind11"):
        trials[with_pybind11] = functools.partial(_first_import, bench, "cppimport", "cppimport-pybind11")
    timings = race(trials, bench.rounds(7))
    bench.report.timings("The first import: the whole process, with an empty cache", timings)
    bench.report.at_least("First import against the faster peer", speedup(timings, EXTBUILD, *PEERS), 3)


def _inside(bench: Bench, tool: str, before: str, timed: str, folder: str = "") -> Usage:
    """Time statements within the process, since its start and exit vary by more than they take."""
    clock = "time.perf_counter()"
    usage = _python(bench, tool, f"import time\n{before}\nstart = {clock}\n{timed}\nprint({clock} - start)", folder)
    return Usage(float(usage.stdout), usage.peak_bytes)


def measure(bench: Bench) -> None:
    tools = list(filter(bench.wants, HOOKS))
    if bench.wants_case("first"):
        _first(bench, tools)
    if EXTBUILD in tools and bench.wants_case("current"):
        _current(bench, tools)
    if EXTBUILD in tools and bench.wants_case("unrelated"):
        _unrelated(bench)


def _current(bench: Bench, tools: list[str]) -> None:
    trials = {tool: functools.partial(_inside, bench, tool, "", f"{HOOKS[tool]}; {USE}") for tool in tools}
    trials[EXTBUILD]()
    trials[NO_HOOK] = functools.partial(_inside, bench, EXTBUILD, "", USE, f"{EXTBUILD}/.extbuild/imported")
    timings = race(trials, bench.rounds(31))
    bench.report.timings("An import that is up to date, with the import of the hook", timings)
    added = {name: timing.seconds.median - timings[NO_HOOK].seconds.median for name, timing in timings.items()}
    least = min((added[peer] for peer in PEERS if peer in added), default=None)
    bench.report.at_least("Time added by the faster peer, against ours", least and least / added[EXTBUILD], 20)


def _unrelated(bench: Bench) -> None:
    """Empty top-level modules are the worst case: each is looked for in the script's folder, and runs nothing."""
    names = [f"unrelated{i}" for i in range(UNRELATED_MODULES)]
    site = site_packages(_venv(bench, EXTBUILD))
    for name in names:
        (site / f"{name}.py").touch()
    cases = {
        f"{UNRELATED_MODULES} empty modules": "import " + ", ".join(names),
        "pip's install command": "import pip._internal.commands.install",
    }
    for title, imports in cases.items():
        _python(bench, EXTBUILD, imports)
        hooks = {EXTBUILD: HOOKS[EXTBUILD], NO_HOOK: ""}
        trials = {name: functools.partial(_inside, bench, EXTBUILD, hook, imports) for name, hook in hooks.items()}
        timings = race(trials, bench.rounds(21))
        bench.report.timings(f"Unrelated imports: {title}", timings)
    # A difference within the runs' own spread cannot be measured.
    ours, plain = timings[EXTBUILD].seconds, timings[NO_HOOK].seconds
    bound = round(1 + (ours.spread + plain.spread) / plain.median, 3)
    bench.report.at_most("Importing pip against no hook, within the spread", ours.median / plain.median, bound)
    remove(*(site / f"{name}.py" for name in names))
