"""Make Python extension modules from plain C and C++.

The work is done by the extbuild program. This package holds the import hooks, the cell
magic and the build backend, `extbuild.backend`.
"""

import os
import sys

# Importing typing would take several times as long as all that the hooks do.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

__all__ = ["find_program", "install", "reload", "uninstall"]


def install(*folders: str | os.PathLike[str]) -> None:
    """Build modules under these folders when they are imported, and import from stores on sys.path.

    The default is the calling script's folder, or the current one where there is no script.
    Further calls add their folders.
    """
    from . import finder

    for folder in folders:
        if not os.path.isdir(folder):
            raise NotADirectoryError(f"extbuild.install: {os.fspath(folder)!r} is not a folder")
    script = sys._getframe(1).f_globals.get("__file__") or "<stdin>"
    finder.install(folders or [os.path.dirname(os.path.realpath(script))])


def uninstall() -> None:
    """Remove the hooks, and forget the folders. Modules that are imported stay."""
    from . import finder

    finder.uninstall()


def reload(module: "ModuleType") -> "ModuleType":
    """Build a native module if it is stale, and return it with its new code.

    The old module and its objects keep the old code. After a failure they are still in place.
    """
    from . import loader

    return loader.reload(module)


def load_ipython_extension(shell: "Any") -> None:
    """Serve `%load_ext extbuild`."""
    from . import magic

    magic.register(shell)


def find_program() -> str:
    """Return the path of the extbuild program that was installed with this package."""
    site = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # PREFIX/lib/pythonX.Y/site-packages, as in a venv, or the folder of `pip install --target`.
    beside = [os.path.normpath(os.path.join(site, "../../../bin")), os.path.join(site, "bin")]
    for folder in beside + os.get_exec_path():
        program = os.path.join(folder, "extbuild")
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise FileNotFoundError(f"the extbuild program is neither in {beside[0]} nor on PATH: install extbuild again")
