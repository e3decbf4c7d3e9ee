// Functions written against the C API, beside ordinary ones.
#include <Python.h>

static PyObject *varargs(PyObject *, PyObject *args) { return Py_NewRef(args); }
PyObject *keywords(PyObject *, PyObject *args, PyObject *kwargs) { return Py_BuildValue("OO", args, kwargs ? kwargs : Py_None); }
static PyObject *noargs(PyObject *module, PyObject *Py_UNUSED(ignored)) { return PyModule_GetNameObject(module); }
static PyObject *one(PyObject *, PyObject *value) { return Py_NewRef(value); }
/// @extbuild flags = ["METH_O"]
static PyObject *flagged(PyObject *, PyObject *args) { return Py_NewRef(args); }
static PyObject *fast(PyObject *, PyObject *const *, Py_ssize_t count) { return PyLong_FromSsize_t(count); }
static PyObject *fast_keywords(PyObject *, PyObject *const *, Py_ssize_t, PyObject *names) { return Py_NewRef(names ? names : Py_None); }
static int helper() { return 2; }
PyObject *pair(PyObject *first, PyObject *second) { return helper() == 2 ? PyTuple_Pack(2, first, second) : nullptr; }

struct Thing {
    static PyObject *identity(PyObject *self, PyObject *) { return Py_NewRef(self); }
    static PyObject *of_class(PyObject *cls, PyObject *) { return Py_NewRef(cls); }
    /// @extbuild flags = ["STATIC", "O"]
    static PyObject *alone(PyObject *self, PyObject *value) { return Py_NewRef(self ? Py_None : value); }
    int operator()() const { return 1; }
    /// @extbuild flags = ["METH_COEXIST", "METH_VARARGS"]
    /// @extbuild name = "__repr__"
    static PyObject *show(PyObject *, PyObject *) { return PyUnicode_FromString("shown"); }
};

#ifndef Py_LIMITED_API
int held_the_gil = -1;
/// @extbuild release-gil = true
struct Slow { ~Slow() { held_the_gil = PyGILState_Check(); } };
#endif
