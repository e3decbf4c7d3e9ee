/* The less usual cases of numbers, text and sequences. */

int eb_read_integer(PyObject *object, int bits, int is_signed, unsigned long long *value)
{
    if (!PyIndex_Check(object)) return eb_expected("int", object);
    PyObject *number EB_AUTO = PyNumber_Index(object);
    if (!number) return -1;
    unsigned long long highest = ~0ULL >> (64 - bits) >> is_signed;
    long long lowest = is_signed ? -(long long)highest - 1 : 0;
    int overflow;
    long long narrow = PyLong_AsLongLongAndOverflow(number, &overflow);
    *value = (unsigned long long)narrow;
    if (!overflow && narrow >= lowest && (narrow < 0 || *value <= highest)) return 0;
    if (overflow > 0 && highest == ~0ULL) {
        *value = PyLong_AsUnsignedLongLong(number);
        if (!PyErr_Occurred()) return 0;
    }
    if (overflow) PyErr_Format(PyExc_OverflowError, "expected an int from %lld to %llu, got one far outside", lowest, highest);
    else PyErr_Format(PyExc_OverflowError, "expected an int from %lld to %llu, got %lld", lowest, highest, narrow);
    return -1;
}

int eb_read_real(PyObject *object, int single, double *value)
{
    if (PyLong_CheckExact(object)) *value = PyLong_AsDouble(object);
    else if (PyFloat_Check(object)) *value = PyFloat_AsDouble(object);
    /* NumPy's complex numbers have a __float__ that drops the imaginary part. */
    else if (!PyIndex_Check(object) && !PyType_GetSlot(Py_TYPE(object), Py_nb_float)) return eb_expected("float", object);
    else if (PyObject_CheckBuffer(object) && PyObject_HasAttrString(object, "__complex__")) return eb_expected("float", object);
    else *value = PyFloat_AsDouble(object);
    if (*value == -1 && PyErr_Occurred()) return -1;
    /* From half a step above the largest float, a double rounds to infinity. */
    if (single && __builtin_fabs(*value) >= 0x1.ffffffp127 && __builtin_fabs(*value) <= __DBL_MAX__) {
        PyErr_Format(PyExc_OverflowError, "%R is too large for a 32-bit float", object);
        return -1;
    }
    return 0;
}

int eb_is_numpy_bool(PyObject *object)
{
#ifdef Py_LIMITED_API
    if (!PyObject_CheckBuffer(object)) return 0;
    PyObject *name EB_AUTO = PyObject_Repr((PyObject *)Py_TYPE(object));
    const char *text = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    PyErr_Clear();
    return text && !strncmp(text, "<class 'numpy.bool", 18);
#else
    return !strncmp(Py_TYPE(object)->tp_name, "numpy.bool", 10);
#endif
}

int eb_read_bool(PyObject *object) { return eb_is_numpy_bool(object) ? PyObject_IsTrue(object) : eb_expected("bool", object); }

int eb_read_text(PyObject *object, const char **text, size_t *size)
{
    Py_ssize_t length = 0;
    if (PyUnicode_Check(object)) *text = PyUnicode_AsUTF8AndSize(object, &length);
    else if (!PyBytes_Check(object)) return eb_expected("str or bytes", object);
    else PyBytes_AsStringAndSize(object, (char **)text, &length);
    *size = (size_t)length;
    return *text ? 0 : -1;
}

int eb_load_string(PyObject *object, const char **text)
{
    size_t size;
    if (eb_load_text(object, text, &size)) return -1;
    if (strlen(*text) == size) return 0;
    PyErr_SetString(PyExc_ValueError, "a C string cannot hold a NUL character");
    return -1;
}

int eb_load_char(PyObject *object, char *value)
{
    const char *text;
    size_t size;
    if (eb_read_text(object, &text, &size)) return -1;
    *value = *text;
    if (size == 1) return 0;
    PyErr_Format(PyExc_ValueError, "expected one ASCII character or byte, got %.40R", object);
    return -1;
}

PyObject *eb_make_text(const char *text, size_t size)
{
#ifndef Py_LIMITED_API
    /* The decoder takes longer to start than short ASCII takes to copy. */
    if (size > 1 && size <= 32) {
        unsigned char seen = 0;
        for (size_t i = 0; i < size; i++) seen |= (unsigned char)text[i];
        if (seen < 128) {
            PyObject *made = PyUnicode_New((Py_ssize_t)size, 127);
            if (made) memcpy((PyASCIIObject *)made + 1, text, size);
            return made;
        }
    }
#endif
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, NULL);
}

PyObject *eb_make_string(const char *text, int as_bytes)
{
    return !text ? eb_none() : as_bytes ? PyBytes_FromString(text) : eb_make_text(text, strlen(text));
}

PyObject *eb_items(PyObject *object, Py_ssize_t size)
{
    if (PyUnicode_Check(object) || PyDict_Check(object) || (!EB_SLOT(Py_TYPE(object), tp_iter) && !PySequence_Check(object))) {
        eb_expected("a sequence", object);
        return NULL;
    }
    PyObject *items = PySequence_Tuple(object);
    if (items && size >= 0 && EB_TUPLE_SIZE(items) != size) {
        PyErr_Format(PyExc_ValueError, "expected %zd items, got %zd", size, EB_TUPLE_SIZE(items));
        Py_CLEAR(items);
    }
    return items;
}

PyObject *eb_entries(PyObject *object)
{
    if (!PyDict_Check(object) && !PyObject_HasAttrString(object, "keys")) {
        eb_expected("a mapping", object);
        return NULL;
    }
    /* The copy is out of reach of other threads, and of what a collection runs. */
    PyObject *copy EB_AUTO = PyDict_CheckExact(object) ? PyDict_Copy(object) : PyObject_CallFunctionObjArgs((PyObject *)&PyDict_Type, object, NULL);
    PyObject *entries = copy ? PyTuple_New(2 * PyDict_Size(copy)) : NULL, *key, *value;
    for (Py_ssize_t position = 0, i = 0; entries && PyDict_Next(copy, &position, &key, &value); i += 2) {
        EB_TUPLE_SET(entries, i, Py_NewRef(key));
        EB_TUPLE_SET(entries, i + 1, Py_NewRef(value));
    }
    return entries;
}
