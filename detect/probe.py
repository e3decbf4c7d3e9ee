"""Print this interpreter's facts, each as NAME=value ended by a NUL.

Runs on Python 2.7 too, so that an old interpreter is listed with its version.
"""

import sys

del sys.path[0]  # a sysconfig.py in the working folder must not answer

import os  # noqa: E402
import sysconfig  # noqa: E402

paths = sysconfig.get_paths()
facts = [
    ("version", ".".join(map(str, sys.version_info[:3]))),
    ("implementation", getattr(getattr(sys, "implementation", None), "name", "cpython")),
    ("executable", sys.executable),
    ("prefix", getattr(sys, "base_prefix", sys.prefix)),
    ("include", paths["include"]),
    ("platinclude", paths["platinclude"]),
    ("stdlib", paths["stdlib"]),
    ("makefile", sysconfig.get_makefile_filename()),
    ("debug", "1" if hasattr(sys, "gettotalrefcount") else ""),
]
for name in ["EXT_SUFFIX", "SOABI", "INCLUDEPY", "LDVERSION", "Py_GIL_DISABLED"]:
    facts.append((name, str(sysconfig.get_config_var(name) or "")))
text = "".join(name + "=" + value + "\0" for name, value in facts)
os.write(1, getattr(os, "fsencode", lambda raw: raw)(text))
