"""Make Python extension modules from plain C and C++.

The work is done by the extbuild program. This package holds the build backend,
`extbuild.backend`, and finds the program for it.
"""

import os

__all__ = ["find_program"]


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
