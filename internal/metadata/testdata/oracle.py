"""Say what the packaging library makes of each line of standard input: its normal form, or nothing."""

import sys

from packaging.requirements import Requirement
from packaging.version import Version

read = {"version": Version, "requirement": Requirement}[sys.argv[1]]
for line in sys.stdin:
    try:
        print(read(line.removesuffix("\n")))
    except ValueError:
        print()
