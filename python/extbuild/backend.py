"""The build backend (PEP 517 and PEP 660). Each hook runs one extbuild command.

The frontend's config settings are `target`, `check-with`, `jobs` and `verbose`, and mean
what the flags of `extbuild wheel` do.
"""

import os
import subprocess
import sys

from extbuild import find_program

Settings = dict[str, str | list[str]] | None

_BUILD_SETTINGS = ("jobs", "verbose")
_WHEEL_SETTINGS = (*_BUILD_SETTINGS, "target", "check-with")


def _flags(settings: Settings, wanted: tuple[str, ...]) -> list[str]:
    """Frontends pass the same settings to every hook, and to other packages' backends too."""
    flags = []
    for name, given in (settings or {}).items():
        if name in wanted:
            values = [given] if isinstance(given, str) else given
            flags += [f"--{name}={value}" if value else f"--{name}" for value in values]
        elif name not in _WHEEL_SETTINGS:
            print(f"warning: extbuild has no setting {name!r}, only {', '.join(_WHEEL_SETTINGS)}", file=sys.stderr)
    return flags


def _output(*arguments: str) -> str:
    done = subprocess.run([find_program(), *arguments], stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        # extbuild has explained itself, and a traceback would only bury that.
        raise SystemExit(done.returncode)
    return os.fsdecode(done.stdout).rstrip("\n")


def _run(command: str, folder: str, *flags: str) -> str:
    """Return the name of what the command wrote in folder."""
    return os.path.basename(_output(command, f"--out={folder}", f"--python={sys.executable}", *flags))


def _requirements() -> list[str]:
    return _output("build-requirements").splitlines()


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    return _requirements() + (["ziglang"] if "target" in (config_settings or {}) else [])


def get_requires_for_build_sdist(config_settings: Settings = None) -> list[str]:
    return _requirements()


def get_requires_for_build_editable(config_settings: Settings = None) -> list[str]:
    return _requirements()


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    return _run("wheel", metadata_directory, "--metadata-only")


def prepare_metadata_for_build_editable(metadata_directory: str, config_settings: Settings = None) -> str:
    return _run("wheel", metadata_directory, "--metadata-only", "--editable")


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    return _run("wheel", wheel_directory, *_flags(config_settings, _WHEEL_SETTINGS))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return _run("wheel", wheel_directory, "--editable", *_flags(config_settings, _BUILD_SETTINGS))


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    return _run("sdist", sdist_directory, *_flags(config_settings, _BUILD_SETTINGS))
