"""The backend that builds extbuild's own wheel, for `pip install` of this repository."""

import os
import shutil
import subprocess


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    go = shutil.which("go")
    if go is None:
        raise SystemExit("error: building extbuild needs Go\nhint: put go on PATH, or install a wheel of extbuild")
    done = subprocess.run([go, "run", "./internal/selfwheel", wheel_directory], stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise SystemExit(done.returncode)
    return os.path.basename(os.fsdecode(done.stdout).rstrip("\n"))


class UnsupportedOperation(Exception):
    """PEP 517's way to tell a frontend that it should build the wheel from the tree."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("extbuild has no sdist: build its wheel from a clone")
