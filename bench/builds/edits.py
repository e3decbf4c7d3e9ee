"""The edits that rebuilds are timed after. Each returns the answer that shows it took effect.

No edit repeats an earlier one, which a content-addressed cache would only have to look up.
"""

import re
import time
from pathlib import Path

from bench.builds.project import Project
from bench.harness import BenchError

_END = r"\Z"
_CXX_DEF = ("binding.cpp", r"\}\n\Z", '    m.def("NAME", &NAME, "value"_a);\n}\n')

# By kind of binding: the file, the place in it and what goes there. The rest read the header.
_NEW_BINDING = {
    "nanobind": _CXX_DEF,
    "pybind11": _CXX_DEF,
    "cython": (
        "sample.pyx",
        _END,
        'cdef extern from "library.h":\n    int c_NAME "NAME"(int) except +\n'
        "def NAME(int value):\n    return c_NAME(value)\n",
    ),
    "handwritten": (
        "binding.c",
        r"static PyMethodDef methods.*\n",
        "static PyObject *py_NAME(PyObject *module, PyObject *args) {\n    int value;\n"
        '    return PyArg_ParseTuple(args, "i", &value) ? PyLong_FromLong(NAME(value)) : NULL;\n}\n'
        r'\g<0>    {"NAME", py_NAME, METH_VARARGS, NULL},\n',
    ),
}


def edit_body(project: Project) -> dict[str, object]:
    number = _new_number()
    source = _source(project)
    _rewrite(source, source, r"(int revision\(\w*\) \{ return )\d+", rf"\g<1>{number}")
    return {"revision()": number}


def add_function(project: Project) -> dict[str, object]:
    """Add one function to the original files, so that the module does not grow with the rounds."""
    name = f"added_{_new_number()}"
    changes = [
        ("library.h", r"int revision.*\n", r"\g<0>int NAME(int value);\n"),
        (_source(project).name, _END, "int NAME(int value) { return value + 1; }\n"),
    ]
    if project.tool.binding in _NEW_BINDING:
        changes.append(_NEW_BINDING[project.tool.binding])
    for file, place, text in changes:
        original = next(folder / file for folder in project.fixtures if (folder / file).exists())
        _rewrite(original, project.path / file, place, text.replace("NAME", name))
    return {f"{name}(1)": 2}


def _new_number() -> int:
    return time.time_ns() // 1_000_000 % 2**31


def _source(project: Project) -> Path:
    return next(project.path.glob("library.c*"))


def _rewrite(original: Path, destination: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, original.read_text(), count=1)
    if count == 0:
        raise BenchError(f"{original} has no match for {pattern}")
    destination.write_text(text)
