/* Raising, with the function and the parameter named. */
#include "exceptions.h"

EB_SELDOM void eb_prefix(const char *format, ...)
{
    PyObject *type = PyErr_Occurred(), *value, *traceback;
    if (type != PyExc_TypeError && type != PyExc_ValueError && type != PyExc_OverflowError && type != PyExc_BufferError) return;
    PyErr_Fetch(&type, &value, &traceback);
    if (traceback) { /* the user's own code raised it */
        PyErr_Restore(type, value, traceback);
        return;
    }
    PyErr_NormalizeException(&type, &value, &traceback);
    va_list values;
    va_start(values, format);
    PyObject *place EB_AUTO = PyUnicode_FromFormatV(format, values);
    va_end(values);
    if (place) PyErr_Format(type, "%U: %S", place, value);
    Py_DECREF(type);
    Py_DECREF(value);
}

EB_SELDOM PyObject *eb_blame(PyObject *self, const eb_signature *signature, int parameter)
{
    if (parameter < 0) eb_prefix("%s()", signature->name);
    else eb_prefix("%s() argument '%U'", signature->name, eb_state_of(self)->slots[eb_glue.keywords[signature->first + parameter]]);
    return NULL;
}

EB_SELDOM int eb_blame_attribute(const char *name)
{
    eb_prefix("%s", name);
    return -1;
}

EB_SELDOM int eb_blame_item(Py_ssize_t index)
{
    eb_prefix("item %zd", index);
    return -1;
}

EB_SELDOM int eb_blame_key(PyObject *key)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *shown EB_AUTO = PyObject_Repr(key);
    PyErr_Restore(type, value, traceback);
    if (shown) eb_prefix("the value for %.60U", shown);
    return -1;
}

EB_SELDOM int eb_expected(const char *wanted, PyObject *given)
{
    PyObject *name EB_AUTO = given == Py_None ? PyObject_Repr(given) : PyObject_GetAttrString((PyObject *)Py_TYPE(given), "__qualname__");
    if (name) PyErr_Format(PyExc_TypeError, "expected %s, got %S", wanted, name);
    return -1;
}

EB_SELDOM int eb_refuse_deletion(const char *name)
{
    PyErr_Format(PyExc_AttributeError, "%s cannot be deleted", name);
    return -1;
}

EB_SELDOM PyObject *eb_failed(PyObject *type, const char *function, int error, PyObject *result)
{
    PyObject *code EB_AUTO = result;
    if (PyErr_Occurred()) return NULL;
    if (error && PyErr_GivenExceptionMatches(type, PyExc_OSError)) {
        errno = error;
        return PyErr_SetFromErrno(type);
    }
    return code ? PyErr_Format(type, "%s() failed with %R", function, code) : PyErr_Format(type, "%s() failed", function);
}

static PyObject *lenient_text(const char *text) { return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace"); }

/* A callback's exception comes first: what the library made of it is only a consequence. */
PyObject *eb_raise(PyObject *type, const char *message)
{
    PyObject *text EB_AUTO = PyErr_Occurred() ? NULL : lenient_text(message ? message : "");
    if (text) PyErr_SetObject(type, text);
    return NULL;
}

EB_SELDOM PyObject *eb_new_exception(PyObject *type, const char *message)
{
    return PyErr_Occurred() ? NULL : PyObject_CallFunction(type, "N", lenient_text(message ? message : ""));
}

EB_SELDOM int eb_set_attribute(PyObject *object, const char *name, PyObject *value)
{
    PyObject *given EB_AUTO = value;
    return given ? PyObject_SetAttrString(object, name, given) : -1;
}

int eb_status(PyObject *result)
{
    Py_XDECREF(result);
    return result ? 0 : -1;
}

PyObject *eb_raise_native(int kind, const char *message, int error)
{
    if (kind == EB_SYSTEM_ERROR && error && !PyErr_Occurred()) {
        PyObject *arguments EB_AUTO = Py_BuildValue("iN", error, lenient_text(message));
        if (arguments) PyErr_SetObject(PyExc_OSError, arguments);
        return NULL;
    }
    PyObject *types[] = {
        [EB_OTHER_ERROR] = PyExc_RuntimeError, [EB_VALUE_ERROR] = PyExc_ValueError, [EB_INDEX_ERROR] = PyExc_IndexError,
        [EB_OVERFLOW_ERROR] = PyExc_OverflowError, [EB_MEMORY_ERROR] = PyExc_MemoryError, [EB_SYSTEM_ERROR] = PyExc_OSError,
    };
    return eb_raise(types[kind], message);
}

EB_SELDOM int eb_add_exception(eb_state *state, int scope, const char *name, int slot, const char *doc, PyObject *base)
{
    PyObject *module EB_AUTO = eb_module_name(state, scope);
    const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;
    if (!module) return -1;
    state->slots[slot] = PyObject_CallFunction((PyObject *)&PyType_Type, "s(O){sOsssz}", last, base, "__module__", module, "__qualname__", name, "__doc__", doc);
    return eb_add(state, scope, last, Py_XNewRef(state->slots[slot]));
}
