"""Run the extbuild program, as `python -m extbuild`."""

import os
import sys

from extbuild import find_program

if __name__ == "__main__":
    os.execv(find_program(), ["extbuild", *sys.argv[1:]])
