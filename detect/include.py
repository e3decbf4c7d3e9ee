"""Print a package's folder of headers, then the paths whose change could alter the answer."""

import sys

del sys.path[0]  # a folder of that name in the project must not answer

import importlib  # noqa: E402
import os  # noqa: E402

package = importlib.import_module(sys.argv[1])
paths = [os.path.abspath(package.get_include()), package.__file__ or "", *sys.path]
sys.stdout.flush()
os.write(1, b"".join(b"\0" + os.fsencode(path) for path in paths))
