"""Run a program, and learn what it cost."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Argv = Sequence[str | Path]
Env = Mapping[str, str | Path]

# These would hide modules from a venv, or make peers compile their own Python on every run.
_UNSET = ("PYTHONPATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_DIR")


class BenchError(Exception):
    """A step failed or gave a wrong answer, so its figures would mean nothing."""


@dataclass(frozen=True)
class Usage:
    """The cost of one run."""

    seconds: float
    # Of the largest single process in the tree. Linux starts a child's count at its parent's
    # size, so this never reads less than the harness's own 15 MB or so.
    peak_bytes: int
    stdout: str = ""

    def __add__(self, later: "Usage") -> "Usage":
        return Usage(
            self.seconds + later.seconds,
            max(self.peak_bytes, later.peak_bytes),
            self.stdout + later.stdout,
        )


def environment(extra: Env | None) -> dict[str, str]:
    """The environment that contenders get."""
    inherited = {name: value for name, value in os.environ.items() if name not in _UNSET}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


def run(argv: Argv, cwd: Path | None = None, env: Env | None = None) -> Usage:
    """Run a program to its end, with `env` added to the environment. Failure is a BenchError."""
    variables = environment(env)
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(argv, cwd=cwd, env=variables, stdout=stdout, stderr=stderr)
        _, status, resources = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode != 0:
            raise _failure(argv, cwd, stdout.read() + stderr.read())
        return Usage(seconds, resources.ru_maxrss * 1024, stdout.read())


def own_peak_bytes(argv: Argv, cwd: Path | None = None, env: Env | None = None) -> int:
    """The peak resident memory of a program without its children.

    Only /proc tells the two apart, and it forgets at exit. So this polls, and gives no time.
    """
    peak = 0
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(argv, cwd=cwd, env=environment(env), stdout=output, stderr=output)
        status = Path(f"/proc/{child.pid}/status")
        while child.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+) kB", status.read_text()):
                peak = int(found[1]) * 1024
            time.sleep(0.0002)
        output.seek(0)
        if child.returncode != 0 or peak == 0:
            raise _failure(argv, cwd, output.read() or "it ended before its memory could be read")
    return peak


def _failure(argv: Argv, cwd: Path | None, output: str) -> BenchError:
    return BenchError(f"`{shlex.join(map(str, argv))}` failed in {cwd or Path.cwd()}:\n{output}")
