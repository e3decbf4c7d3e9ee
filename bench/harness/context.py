"""The tools and folders that a benchmark works with, all under .dev/bench."""

import functools
import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from bench.harness.process import BenchError, run
from bench.harness.report import Report

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "bench" / "fixtures"
STATE = ROOT / ".dev" / "bench"
EXTBUILD = "extbuild"


def remove(*paths: Path) -> None:
    """Delete the files and folders that exist."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def fresh_copy(destination: Path, *sources: Path) -> Path:
    """Replace `destination` with the merged contents of some folders."""
    remove(destination)
    for source in sources:
        shutil.copytree(source, destination, dirs_exist_ok=True)
    return destination


@functools.cache
def _extbuild() -> Path:
    binary = STATE / "extbuild"
    run(["go", "build", "-o", binary, "./cmd/extbuild"], cwd=ROOT)
    return binary


@dataclass(frozen=True)
class Interpreter:
    path: Path
    version: str
    abi: str


@functools.cache
def _interpreter(choice: str) -> Interpreter:
    found = json.loads(run([_extbuild(), "detect", "--json", "--python", choice]).stdout)
    for python in found["pythons"]:
        if not python.get("problem"):
            return Interpreter(Path(python["path"]), python["version"], python["abi"])
    raise BenchError(f"no Python {choice} is usable: `extbuild detect` says why")


def common_versions(python: str) -> dict[str, str]:
    """The versions that every benchmark depends on."""
    interpreter = _interpreter(python)
    code = ["--", ".", ":!docs", ":!*.md", ":!bench/page"]
    commit = run(["git", "log", "-1", "--format=%h of %cs", *code], cwd=ROOT).stdout.strip()
    edits = run(["git", "status", "--porcelain", *code], cwd=ROOT).stdout
    return {
        "CPython": f"{interpreter.version} ({interpreter.abi})",
        EXTBUILD: f"commit {commit}{', with edits' if edits else ''}",
    }


@dataclass(frozen=True)
class Venv:
    """One peer's virtual environment. Peers share none: each one's plugins slow the others."""

    path: Path

    @property
    def python(self) -> Path:
        return self.path / "bin" / "python"

    @property
    def env(self) -> dict[str, str]:
        """The variables that activate it."""
        search = f"{self.path / 'bin'}{os.pathsep}{os.environ['PATH']}"
        return {"VIRTUAL_ENV": str(self.path), "PATH": search}

    def version(self, requirement: str) -> str:
        name = re.split(r"[^\w.-]", requirement)[0]
        script = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))"
        return run([self.python, "-c", script, name]).stdout.strip()


@dataclass(frozen=True)
class Bench:
    """What the command line asked of one benchmark."""

    name: str
    report: Report
    python_choice: str
    without: Sequence[str]
    cases: Sequence[str]
    chosen_rounds: int | None

    @property
    def extbuild(self) -> Path:
        """The binary, built once an invocation from this checkout."""
        return _extbuild()

    @property
    def python(self) -> Path:
        """The interpreter to build for, which need not be the one that runs the harness."""
        return _interpreter(self.python_choice).path

    @property
    def work(self) -> Path:
        """This benchmark's own folder, which lasts between invocations."""
        folder = STATE / _interpreter(self.python_choice).abi / self.name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def find_python(self, choice: str) -> Path:
        """Another interpreter, by path or version."""
        return _interpreter(choice).path

    def venv(self, name: str, *requirements: str, python: str | None = None) -> Venv:
        """The venv of this name, with the requirements installed from PyPI if it lacks them."""
        interpreter = _interpreter(python or self.python_choice)
        venv = Venv(STATE / interpreter.abi / "venvs" / name)
        record = venv.path / "installed.json"
        if not record.exists():
            run([interpreter.path, "-m", "venv", "--clear", venv.path])
            record.write_text("{}")
        installed: dict[str, str] = json.loads(record.read_text())
        if missing := [wanted for wanted in requirements if wanted not in installed]:
            run([venv.python, "-m", "pip", "install", "--upgrade", *missing])
            installed |= {wanted: venv.version(wanted) for wanted in missing}
            record.write_text(json.dumps(installed))
        self.report.versions |= {wanted: installed[wanted] for wanted in requirements}
        return venv

    def wants(self, contender: str) -> bool:
        """Whether --without leaves this contender in."""
        return not any(part.lower() in contender.lower() for part in self.without)

    def wants_case(self, case: str) -> bool:
        """Whether --case asks for this case."""
        return not self.cases or any(fnmatchcase(case, pattern) for pattern in self.cases)

    def rounds(self, default: int) -> int:
        return self.chosen_rounds or default
