"""Making a wheel with `pip wheel --no-build-isolation`.

Cases: small, large, memory.
"""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bench.builds.project import CLASS, PLAIN_C, Library, Project
from bench.builds.tools import CXX_PEERS, HANDWRITTEN, OURS, Tool
from bench.harness import EXTBUILD, ROOT, Bench, Timing, Usage, own_peak_bytes, race, remove, run, speedup

PYPROJECT = """\
[build-system]
requires = []
build-backend = "extbuild.backend"

[project]
name = "sample"
version = "1.0"

[tool.extbuild]
package.packages = PACKAGES
"""
MEGABYTE = 10**6


def prepare(bench: Bench) -> None:
    wheels = bench.work / "extbuild-wheel"
    remove(wheels)
    run(["go", "tool", "mage", "dist", f"-out={wheels}"], ROOT)
    run([OURS.install(bench).python, "-m", "pip", "install", "--force-reinstall", *wheels.iterdir()])
    for tool in (*CXX_PEERS, HANDWRITTEN):
        if bench.wants(tool.name):
            tool.install(bench)


def measure(bench: Bench) -> None:
    small = compare(bench, "small", "Seven functions and a class, with empty caches", CLASS, CXX_PEERS, None)
    compare(bench, "large", "Five C functions, 2,000 Python files and 100 MB of data", PLAIN_C, [HANDWRITTEN], fill)
    peers = [peer.name for peer in CXX_PEERS]
    bench.report.at_least("Small module: speed against the fastest peer", speedup(small, EXTBUILD, *peers), 2)
    for command in ("wheel", "sdist"):
        bench.report.at_most(f"Peak memory of `{command}` with 1 GB of data", megabytes(bench, command), 200, " MB")


def compare(
    bench: Bench,
    case: str,
    title: str,
    library: Library,
    peers: Sequence[Tool],
    add_package: Callable[[Path], None] | None,
) -> dict[str, Timing]:
    if not bench.wants_case(case):
        return {}
    projects = [Project(bench, tool, library, case) for tool in (OURS, *peers) if bench.wants(tool.name)]
    timings = race({p.tool.name: partial(pip_wheel, p, add_package) for p in projects}, bench.rounds(3))
    bench.report.timings(title, timings)
    return timings


def create(project: Project, add_package: Callable[[Path], None] | None) -> None:
    project.create()
    packages = ["assets"] if add_package else []
    if add_package:
        add_package(project.path / "assets")
    if project.tool is OURS:
        config = project.path / "extbuild.toml"
        modules = config.read_text().replace("[[module]]", "[[tool.extbuild.module]]")
        (project.path / "pyproject.toml").write_text(PYPROJECT.replace("PACKAGES", str(packages)) + modules)
        config.unlink()
    elif add_package:
        script = project.path / "setup.py"
        script.write_text(script.read_text().replace("py_modules=[]", f"{packages=}, package_data={{'': ['*.bin']}}"))


def pip_wheel(project: Project, add_package: Callable[[Path], None] | None) -> Usage:
    create(project, add_package)
    pip: list[str | Path] = [project.venv.python, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "."]
    usage = run(pip, project.path, OURS.env(project.venv, project.path))
    run([project.venv.python, "-m", "zipfile", "-e", *project.path.glob("*.whl"), "."], project.path)
    project.check()
    return usage


def fill(package: Path, sources: int = 2000, size: int = 100) -> None:
    """Write Python files, and `size` megabytes of which half are text and half noise."""
    package.mkdir()
    (package / "__init__.py").touch()
    for i in range(sources):
        (package / f"part{i}.py").write_text("".join(f"def f{n}(x):\n    return x * {i} + {n}\n" for n in range(100)))
    noise = random.Random(0)
    with (package / "data.bin").open("wb") as data:
        for _ in range(size):
            data.write(noise.randbytes(MEGABYTE // 2) + noise.randbytes(MEGABYTE // 4).hex().encode())


def megabytes(bench: Bench, command: str) -> float | None:
    if not (bench.wants_case("memory") and bench.wants(EXTBUILD)):
        return None
    project = Project(bench, OURS, PLAIN_C, "memory")
    create(project, partial(fill, sources=0, size=1000))
    peak = own_peak_bytes([bench.extbuild, command], project.path, OURS.env(project.venv, project.path))
    remove(project.path)
    return peak / MEGABYTE
