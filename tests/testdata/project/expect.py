"""Usage: expect.py VALUE [FOLDER]. Fails unless the module m has this value."""

import sys

sys.path[:0] = sys.argv[2:]
import m

assert m.value == int(sys.argv[1]), f"m.value is {m.value}"
