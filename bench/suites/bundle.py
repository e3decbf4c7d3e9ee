"""Starting from a bundle, and from a wheel.

Cases: `tiny`, `large` and `numpy`.
"""

import functools
import shutil
from pathlib import Path

from bench.harness import FIXTURES, Bench, Usage, Venv, race, remove, run, slowdown
from bench.suites.import_hook import site_packages, venv_with_extbuild

VENV = "stores"
NEWEST = "3.15"
# How many modules of Python each package has, all of which it imports.
SIZES = {"tiny": 0, "large": 100}
CONFIG = '[[module]]\nname = "{0}.sample"\nsources = ["sample.c"]\n'
MAIN = "from . import sample\n{0}\ndef main():\n    assert sample.clamp(7, 0, 5) == 5\n"
CLASS = "class Thing{0}:\n    def __init__(self, size):\n        self.size = size + {0}\n"
NUMPY = "import numpy; assert numpy.ones(3).sum() == 3"
STORED, INSTALLED = "from the archive", "installed"


def prepare(bench: Bench) -> None:
    venv = venv_with_extbuild(bench, VENV, "numpy")
    for name, size in SIZES.items():
        _make(bench, venv, name, size)
    remove(bench.work / "wheel")
    wanted = "numpy==" + venv.version("numpy")
    run([venv.python, "-m", "pip", "download", "--no-deps", "--dest", bench.work / "wheel", wanted])


def _make(bench: Bench, venv: Venv, name: str, size: int) -> None:
    project, installed = bench.work / name, site_packages(venv) / name
    remove(project, installed)
    (project / name).mkdir(parents=True)
    shutil.copy(FIXTURES / "imports" / "cppimport" / "sample.c", project)
    files = {f"{name}/part{i}.py": "".join(map(CLASS.format, range(20))) for i in range(size)}
    files[f"{name}/__init__.py"] = MAIN.format("".join(f"from . import part{i}\n" for i in range(size)))
    files[f"{name}/__main__.py"] = files["script.py"] = f"from {name} import main\nmain()\n"
    for path, text in (files | {"extbuild.toml": CONFIG.format(name)}).items():
        (project / path).write_text(text)
    bundle = ["bundle", f"--main={name}:main"]
    for command in (bundle, [*bundle, "--out=shared", f"--python={bench.find_python(NEWEST)}"], ["build"]):
        run([bench.extbuild, *command, f"--python={venv.python}"], project, _env(bench))
    (project / name).rename(installed)
    run([venv.python, "-m", "compileall", "-q", installed])


def _env(bench: Bench) -> dict[str, Path]:
    return {"EXTBUILD_CACHE": bench.work / "cache"}


def measure(bench: Bench) -> None:
    python = bench.venv(VENV, "numpy").python

    def start(*arguments: str | Path) -> Usage:
        return run([python, *arguments], bench.work / "wheel", _env(bench))

    def compare(title: str, contenders: dict[str, list[str | Path]], rounds: int) -> None:
        trials = {name: functools.partial(start, *arguments) for name, arguments in contenders.items()}
        remove(bench.work / "cache")
        first = trials[STORED]()
        timings = race(trials, bench.rounds(rounds))
        bench.report.timings(title, timings)
        bench.report.text(f"The first start from the archive, with an empty cache, took {first.seconds * 1000:.0f} ms.")
        bench.report.at_most(f"{title}, against installed", slowdown(timings, STORED, INSTALLED), 1.1)

    for name in filter(bench.wants_case, SIZES):
        # Python starts any zip through runpy, as it does for -m.
        contenders: dict[str, list[str | Path]] = {
            STORED: [bench.work / name / "dist" / f"{name}.pyz"],
            f"from an archive that is for {NEWEST} too": [bench.work / name / "shared" / f"{name}.pyz"],
            INSTALLED: ["-m", name],
            "installed, from a script": [bench.work / name / "script.py"],
        }
        compare(f"A bundle of a native module and {SIZES[name] + 1} of Python", contenders, 101)
    if bench.wants_case("numpy"):
        wheel = next((bench.work / "wheel").iterdir())
        hook = f"import extbuild, sys; extbuild.install(); sys.path.insert(0, {str(wheel)!r}); "
        stored = f"{hook}{NUMPY}; assert '.whl' in numpy.__file__"
        compare("NumPy from its wheel", {STORED: ["-c", stored], INSTALLED: ["-c", NUMPY]}, 31)
