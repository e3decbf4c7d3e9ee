/* The conversions that few modules need. */
#include "extbuild.h"

int eb_read_code_point(PyObject *object, unsigned limit, unsigned *value)
{
    if (!PyUnicode_Check(object)) return eb_expected("str", object);
    if (PyUnicode_GetLength(object) == 1 && (*value = PyUnicode_ReadChar(object, 0)) <= limit) return 0;
    PyErr_Format(PyExc_ValueError, "expected one character up to U+%x, got %.40R", limit, object);
    return -1;
}

int eb_read_complex(PyObject *object, int single, double parts[2])
{
    if (!PyNumber_Check(object) || PyUnicode_Check(object)) return eb_expected("complex", object);
    PyObject *number EB_AUTO = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, object, NULL);
    for (int i = 0; i < 2; i++) {
        PyObject *part EB_AUTO = number ? PyObject_GetAttrString(number, i ? "imag" : "real") : NULL;
        if (!part || eb_read_real(part, single, &parts[i])) return -1;
    }
    return 0;
}

int eb_read_wide(PyObject *object, int is_signed, unsigned long long halves[2])
{
    if (!PyIndex_Check(object)) return eb_expected("int", object);
    PyObject *number EB_AUTO = PyNumber_Index(object);
    PyObject *high EB_AUTO = number ? PyObject_CallMethod(number, "__rshift__", "i", 64) : NULL;
    if (!high) return -1;
    halves[1] = PyLong_AsUnsignedLongLongMask(number);
    if (!eb_read_integer(high, 64, is_signed, &halves[0])) return 0;
    PyErr_Format(PyExc_OverflowError, "expected an int that fits %s 128 bits", is_signed ? "signed" : "unsigned");
    return -1;
}

PyObject *eb_make_wide(unsigned long long high, unsigned long long low, int is_signed)
{
    PyObject *upper EB_AUTO = is_signed ? PyLong_FromLongLong((long long)high) : PyLong_FromUnsignedLongLong(high);
    PyObject *shifted EB_AUTO = upper ? PyObject_CallMethod(upper, "__lshift__", "i", 64) : NULL;
    return shifted ? PyObject_CallMethod(shifted, "__or__", "K", low) : NULL;
}

static PyObject *imported(const char *module, const char *name)
{
    PyObject *found EB_AUTO = PyImport_ImportModule(module);
    return found ? PyObject_GetAttrString(found, name) : NULL;
}

PyObject *eb_read_path(PyObject *object)
{
    PyObject *encoded = NULL;
    return PyUnicode_FSConverter(object, &encoded) ? encoded : NULL;
}

PyObject *eb_make_path(const char *text, size_t size)
{
    PyObject *path EB_AUTO = imported("pathlib", "Path");
    return path ? PyObject_CallFunction(path, "N", PyUnicode_DecodeFSDefaultAndSize(text, (Py_ssize_t)size)) : NULL;
}

int eb_read_seconds(PyObject *object, long long *whole, long *nanoseconds)
{
    if (PyFloat_Check(object) || PyLong_Check(object)) {
        double seconds = PyFloat_AsDouble(object);
        if (!(__builtin_fabs(seconds) < 9e15)) {
            PyErr_SetString(PyExc_OverflowError, "the duration is too long");
            return -1;
        }
        *whole = (long long)seconds;
        *nanoseconds = (long)__builtin_round((seconds - (double)*whole) * 1e9);
        return PyErr_Occurred() ? -1 : 0;
    }
    PyObject *timedelta EB_AUTO = imported("datetime", "timedelta");
    if (!timedelta) return -1;
    if (!PyObject_TypeCheck(object, (PyTypeObject *)timedelta)) return eb_expected("timedelta or seconds", object);
    static const char *const names[] = {"days", "seconds", "microseconds"};
    int parts[3];
    for (int i = 0; i < 3; i++) {
        PyObject *part EB_AUTO = PyObject_GetAttrString(object, names[i]);
        if (!part || eb_load_int(part, &parts[i])) return -1;
    }
    *whole = parts[0] * 86400LL + parts[1];
    *nanoseconds = parts[2] * 1000L;
    return 0;
}

PyObject *eb_make_seconds(long double seconds)
{
    if (!(__builtin_fabsl(seconds) < 9e15L)) return PyErr_Format(PyExc_OverflowError, "the duration is too long for a timedelta");
    PyObject *timedelta EB_AUTO = imported("datetime", "timedelta");
    long long whole = (long long)seconds;
    return timedelta ? PyObject_CallFunction(timedelta, "iLd", 0, whole, (double)((seconds - whole) * 1e6L)) : NULL;
}

int eb_load_chars(PyObject *object, char *field, size_t size)
{
    const char *text;
    if (eb_load_string(object, &text)) return -1;
    if (strlen(text) >= size) {
        PyErr_Format(PyExc_ValueError, "expected at most %zu bytes of text, got %zu", size - 1, strlen(text));
        return -1;
    }
    memset(field, 0, size);
    memcpy(field, text, strlen(text));
    return 0;
}

int eb_expect_writable(PyObject *object, PyTypeObject *type)
{
    if (PyObject_TypeCheck(object, type)) return 0;
    return eb_expected(type == &PyList_Type ? "a list, which the call may change" : type == &PyDict_Type ? "a dict, which the call may change" : "a set, which the call may change", object);
}

int eb_write_back(PyObject *target, PyObject *content)
{
    PyObject *fresh EB_AUTO = content;
    if (!fresh) return -1;
    if (PyList_Check(target)) return PyList_SetSlice(target, 0, PY_SSIZE_T_MAX, fresh);
    PyObject *cleared EB_AUTO = PyObject_CallMethod(target, "clear", NULL);
    PyObject *updated EB_AUTO = cleared ? PyObject_CallMethod(target, "update", "(O)", fresh) : NULL;
    return updated ? 0 : -1;
}
