"""The inputs, and the commands that compile them."""

import re
import shlex
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from bench.harness import EXTBUILD, FIXTURES, ROOT, Bench, BenchError, Usage, remove, run

WORKER = Path(__file__).with_name("worker.py")
TOMLI = "tomli==2.2.1"
INTERPRETER = "interpreter"


@dataclass(frozen=True)
class Contender:
    name: str
    requirements: tuple[str, ...]
    command: str  # before the sources

    @property
    def is_ours(self) -> bool:
        return self.command.startswith(EXTBUILD)


_MYPY, _CYTHON, _NUITKA = ("mypy", "setuptools"), ("cython", "setuptools"), ("nuitka",)
MYPYC = Contender("mypyc", _MYPY, "mypyc")
OURS = Contender(EXTBUILD, _MYPY, "extbuild build")
CYTHON = Contender("cythonize", _CYTHON, "cythonize -3 --inplace --parallel=2")
OUR_CYTHON = Contender("extbuild, Cython", _CYTHON, "extbuild build --compiler=cython")
NUITKA = Contender("nuitka", _NUITKA, "python -m nuitka --mode=module")
OUR_NUITKA = Contender("extbuild, Nuitka", _NUITKA, "extbuild build --compiler=nuitka")
PROFILED = Contender("extbuild --pgo", _MYPY, "extbuild build --pgo={training}")
NOTHING = Contender(INTERPRETER, _MYPY, "true")


class Project:
    """One contender's copy of `lib` or `tomli`."""

    def __init__(self, bench: Bench, contender: Contender, subject: str, purpose: str) -> None:
        self.bench, self.contender, self.subject = bench, contender, subject
        self.venv = bench.venv(f"typed-{contender.requirements[0]}", *contender.requirements)
        self.path = bench.work / purpose / subject / re.sub(r"\W+", "-", contender.name)

    def create(self) -> None:
        """Start afresh, with no cache."""
        remove(self.path)
        self.path.mkdir(parents=True)
        (self.path / "mypy.ini").write_text("[mypy]\n")  # or mypy would find this repository's
        if self.subject == "tomli":
            shutil.copytree(_tomli_source(self.bench), self.path / "tomli")
            return
        example = ROOT / "examples" / "typed"
        parts = [(FIXTURES / "typed" / "programs.py").read_text(), (example / "annotated.py").read_text()]
        parts.append((example / "plain.py").read_text().replace("def ", "def plain_"))
        (self.path / "lib.py").write_text("\n".join(parts))

    def sources(self) -> list[Path]:
        return sorted(path.relative_to(self.path) for path in self.path.glob(f"{self.subject}/*.py")) or [
            Path("lib.py")
        ]

    def edit(self) -> None:
        """Change the code, to what no cache has seen."""
        with (self.path / max(self.sources(), key=lambda path: (self.path / path).stat().st_size)).open("a") as source:
            source.write(f"\ndef edit_{time.time_ns()}() -> int:\n    return 1\n")

    def build(self) -> Usage:
        training = shlex.quote(f"{{python}} {shlex.quote(str(WORKER))} {self.subject}")
        program, *words = shlex.split(self.contender.command.format(training=training))
        # Nuitka would use ccache where that is installed.
        caches = {"EXTBUILD_CACHE": self.path / ".cache", "XDG_CACHE_HOME": self.path / ".cache"}
        argv: list[str | Path] = [self.bench.extbuild if self.contender.is_ours else program, *words, *self.sources()]
        usage = run(argv, self.path, {**self.venv.env, **caches})
        if self.contender.name != INTERPRETER and not any((self.path / self.sources()[0]).parent.glob("*.so")):
            raise BenchError(f"{self.contender.name} left no binary in {self.path}")
        return usage

    def time_programs(self) -> str:
        return run([self.venv.python, "-W", "error", WORKER, self.subject], self.path).stdout


def _tomli_source(bench: Bench) -> Path:
    folder = bench.work / "tomli-source"
    if not folder.exists():
        pip: list[str | Path] = [bench.venv("typed-mypy", *_MYPY).python, "-m", "pip"]
        run([*pip, "install", "--no-binary=tomli", "--no-compile", f"--target={folder}", TOMLI])
    return folder / "tomli"
