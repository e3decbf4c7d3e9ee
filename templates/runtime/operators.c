/* From Python's slots to the wrappers of operators. */
#include "objects.h"

static int derives(PyObject *object, const eb_class *cls)
{
    if (eb_is_plain(object, cls)) return 1;
    return eb_is_instance(object) && PyObject_TypeCheck(object, (PyTypeObject *)eb_state_of(object)->slots[cls->slot]);
}

PyObject *eb_binary(PyObject *left, PyObject *right, const eb_class *cls, eb_function forward, eb_function reflected)
{
    if (forward && derives(left, cls)) {
        PyObject *result = forward(left, &right, 1, NULL);
        if (result != Py_NotImplemented) return result;
        Py_DECREF(result);
    }
    if (reflected && derives(right, cls)) return reflected(right, &left, 1, NULL);
    Py_RETURN_NOTIMPLEMENTED;
}

PyObject *eb_compare(PyObject *left, PyObject *right, int operation, const eb_function functions[6])
{
    if (functions[operation]) return functions[operation](left, &right, 1, NULL);
    if (operation != Py_NE || !functions[Py_EQ]) return eb_compare_addresses(left, right, operation);
    PyObject *equal = functions[Py_EQ](left, &right, 1, NULL);
    if (equal == Py_NotImplemented) return equal;
    int truth = eb_as_truth(equal);
    return truth < 0 ? NULL : eb_make_bool(!truth);
}

Py_ssize_t eb_as_size(PyObject *result)
{
    PyObject *given EB_AUTO = result;
    Py_ssize_t size = given ? PyLong_AsSsize_t(given) : -1;
    if (size < 0 && !PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, "size() is negative");
    return size < 0 ? -1 : size;
}

static PyObject *check_index(PyObject *self, PyObject *key, eb_function size)
{
    if (!size || !PyIndex_Check(key)) return Py_NewRef(key);
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    Py_ssize_t count = index == -1 && PyErr_Occurred() ? -1 : eb_as_size(size(self, NULL, 0, NULL));
    if (count < 0) return NULL;
    if (index < -count || index >= count) return PyErr_Format(PyExc_IndexError, "index %zd is out of range for size %zd", index, count);
    return PyLong_FromSsize_t(index < 0 ? index + count : index);
}

PyObject *eb_subscript(PyObject *self, PyObject *key, eb_function function, eb_function size)
{
    PyObject *checked EB_AUTO = check_index(self, key, size);
    return checked ? function(self, &checked, 1, NULL) : NULL;
}

int eb_assign_subscript(PyObject *self, PyObject *key, PyObject *value, eb_function function, eb_function size)
{
    if (!value) {
        PyErr_Format(PyExc_TypeError, "%R does not support item deletion", Py_TYPE(self));
        return -1;
    }
    PyObject *checked EB_AUTO = check_index(self, key, size);
    PyObject *args[] = {checked, value};
    return checked ? eb_status(function(self, args, 2, NULL)) : -1;
}
