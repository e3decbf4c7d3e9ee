"""What the tests of the import hooks share. `go test ./tests -run Hooks` runs them."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
PYTHONS = json.loads(os.environ.get("TEST_PYTHONS", "{}"))


def missing(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is missing, and CI must run every test")
    pytest.skip(f"needs {what}")


def need(program):
    return shutil.which(program) or missing(program)


def python(label):
    return PYTHONS.get(label) or missing(f"Python {label}")


def module_source(name, value="1", before=""):
    """C with an init function of its own, whose value() returns this expression."""
    return f"""\
#include <Python.h>
{before}
static PyObject *value(PyObject *self, PyObject *unused) {{ return PyLong_FromLong({value}); }}
static PyMethodDef methods[] = {{{{"value", value, METH_NOARGS}}, {{0}}}};
static PyModuleDef_Slot slots[] = {{
#ifdef Py_GIL_DISABLED
    {{Py_mod_gil, Py_MOD_GIL_NOT_USED}},
#endif
    {{0}}}};
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}", NULL, 0, methods, slots}};
PyMODINIT_FUNC PyInit_{name}(void) {{ return PyModuleDef_Init(&definition); }}
"""


class Place:
    """A folder in which a test writes files and starts programs."""

    def __init__(self, path):
        self.path = path
        path.mkdir()
        # No request of a test may leave loopback through a proxy.
        self.env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.env["PYTHONPATH"] = str(REPO / "python")

    def __truediv__(self, name):
        return self.path / name

    def own_cache(self):
        self.env["EXTBUILD_CACHE"] = str(self.path.parent / "cache")
        return self.path.parent / "cache"

    def write(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())

    def zip(self, name, files, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(self / name, "w", method) as archive:
            for member, content in files.items():
                archive.writestr(member, content, method)
        return self / name

    def start(self, *argv, env=None, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(argv, cwd=self.path, env=self.env | (env or {}), **pipes, **options)

    def run(self, *argv, status=0, env=None):
        child = self.start(*argv, env=env)
        try:
            stdout, stderr = child.communicate(timeout=300)
        finally:
            child.kill()
        assert child.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(argv, status, stdout.strip(), stderr)

    def hooked(self, code, *entries, interpreter=sys.executable, **options):
        """Run code after extbuild.install(), with more entries on sys.path."""
        return self.run(interpreter, "-c", hooked_code(code, *entries), **options)

    def refusal(self, module, *entries, **options):
        """Return the message of the ImportError that importing the module must raise."""
        code = f"try:\n import {module}\nexcept ImportError as error:\n print(error)\nelse:\n sys.exit('imported')"
        return self.hooked(code, *entries, **options).stdout


def hooked_code(code, *entries):
    return f"import sys, extbuild; extbuild.install(); sys.path += {list(map(str, entries))}\n{textwrap.dedent(code)}"
