"""How each contender is installed and run."""

import os
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from bench.harness import EXTBUILD, FIXTURES, ROOT, Bench, BenchError, Usage, Venv, run

_PYENV = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()


@dataclass(frozen=True)
class Tool(ABC):
    name: str
    folder: str  # under fixtures/projects; also the name of its venv
    requirements: tuple[str, ...] = ()  # with those of its pyproject backend
    binding: str | None = None  # the folder of its binding code, beside the library's

    def install(self, bench: Bench) -> Venv:
        return bench.venv(self.folder, *self.requirements)

    def set_up(self, bench: Bench, project: Path) -> None:  # noqa: B027
        """Finish a new project's files. This is not timed."""

    @abstractmethod
    def build(self, bench: Bench, venv: Venv, project: Path) -> Usage:
        """Bring the module up to date, and leave it in the project's root."""


class Extbuild(Tool):
    def command(self, bench: Bench, project: Path) -> list[str | Path]:
        return [bench.extbuild, "build"]

    def cache(self, project: Path) -> Path:
        """Each project has a cache of its own, so that no case warms another."""
        return project.with_name(f"{project.name}.cache")

    def env(self, venv: Venv, project: Path) -> dict[str, str]:
        return venv.env | {"EXTBUILD_CACHE": str(self.cache(project))}

    def build(self, bench: Bench, venv: Venv, project: Path) -> Usage:
        return run(self.command(bench, project), project, self.env(venv, project))


class ThroughPyenv(Extbuild):
    """No venv is active, and `python3` is a shim that reads .python-version."""

    def set_up(self, bench: Bench, project: Path) -> None:
        (project / ".python-version").write_text(f"{bench.python.parents[1].name}\n")

    def env(self, venv: Venv, project: Path) -> dict[str, str]:
        search = f"{_PYENV / 'shims'}{os.pathsep}{os.environ['PATH']}"
        return {"PATH": search, "PYENV_VERSION": "", "EXTBUILD_CACHE": str(self.cache(project))}

    @staticmethod
    def has_python(bench: Bench) -> bool:
        return bench.python.is_relative_to(_PYENV / "versions")


class Mage(Extbuild):
    def set_up(self, bench: Bench, project: Path) -> None:
        shutil.copy(FIXTURES / "projects" / "mage" / "magefile.go", project)
        for name in ("go.mod", "go.sum"):
            shutil.copy(ROOT / name, project)
        run(["go", "mod", "edit", "-module=sample", "-require=extbuild@v0.0.0", f"-replace=extbuild={ROOT}"], project)

    def command(self, bench: Bench, project: Path) -> list[str | Path]:
        return ["go", "tool", "mage", "build"]


class CompiledMage(Mage):
    def set_up(self, bench: Bench, project: Path) -> None:
        super().set_up(bench, project)
        run(["go", "tool", "mage", "-compile", project / "mage"], project)

    def command(self, bench: Bench, project: Path) -> list[str | Path]:
        return [project / "mage", "build"]


class Setuptools(Tool):
    def build(self, bench: Bench, venv: Venv, project: Path) -> Usage:
        return run([venv.python, "setup.py", "build_ext", "--inplace"], project, venv.env)


class Swig(Setuptools):
    def install(self, bench: Bench) -> Venv:
        """SWIG's authors publish nothing on PyPI, so it comes from PATH or from conda-forge."""
        venv = super().install(bench)
        swig = venv.path / "bin" / "swig"
        if not swig.exists():
            swig.unlink(missing_ok=True)
            swig.symlink_to(shutil.which("swig") or _from_conda_forge("swig", venv.path / "conda"))
        bench.report.versions["swig"] = run([swig, "-version"]).stdout.split()[2]
        return venv


def _from_conda_forge(program: str, prefix: Path) -> Path:
    if not shutil.which("micromamba"):
        raise BenchError(f"neither {program} nor micromamba is on PATH: install one, or pass --without {program}")
    run(["micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", program])
    return prefix / "bin" / program


class CMakeNinja(Tool):
    def install(self, bench: Bench) -> Venv:
        bench.report.versions["cmake"] = run(["cmake", "--version"]).stdout.split()[2]
        bench.report.versions["ninja"] = run(["ninja", "--version"]).stdout.strip()
        return super().install(bench)

    def build(self, bench: Bench, venv: Venv, project: Path) -> Usage:
        configured = Usage(0, 0)
        if not (project / "build" / "build.ninja").exists():
            settings = {
                "CMAKE_BUILD_TYPE": "Release",
                "CMAKE_LIBRARY_OUTPUT_DIRECTORY": project,
                "CMAKE_PREFIX_PATH": next(venv.path.glob("lib/python*/site-packages")),
                "Python_EXECUTABLE": venv.python,
            }
            defines = [f"-D{name}={value}" for name, value in settings.items()]
            configured = run(["cmake", "-G", "Ninja", "-B", "build", *defines], project, venv.env)
        return configured + run(["ninja", "-C", "build"], project, venv.env)


OURS = Extbuild(EXTBUILD, "extbuild")
PYENV = ThroughPyenv("extbuild, pyenv shim", "extbuild")
MAGE = Mage("extbuild, go tool mage", "extbuild")
COMPILED_MAGE = CompiledMage("extbuild, compiled magefile", "extbuild")

CYTHON = Setuptools("Cython, setuptools", "cython", ("cython", "setuptools"), "cython")
SWIG = Swig("SWIG, setuptools", "swig", ("setuptools",), "swig")
HANDWRITTEN = Setuptools("hand-written glue, setuptools", "handwritten", ("setuptools",), "handwritten")
TUNED = Setuptools("glue tuned by hand", "tuned", ("setuptools",), "tuned")
NANOBIND = CMakeNinja("nanobind, Ninja", "nanobind", ("nanobind", "scikit-build-core"), "nanobind")
NANOBIND_SPLIT = CMakeNinja(
    "nanobind split mode, Ninja", "nanobind-split", ("nanobind", "nanobind-backend", "scikit-build-core"), "nanobind"
)
PYBIND11 = CMakeNinja("pybind11, Ninja", "pybind11", ("pybind11", "scikit-build-core"), "pybind11")

NANOBINDS = (NANOBIND, NANOBIND_SPLIT)
CXX_PEERS = (CYTHON, SWIG, *NANOBINDS, PYBIND11)
