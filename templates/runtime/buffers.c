/* Buffers that Python passes in. */
#include "buffers.h"

static int kind_of(const char *format)
{
    if (!format) return EB_UNSIGNED;
    if (*format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>')) format++;
    if (format[0] == 'Z') return format[1] && !format[2] ? EB_COMPLEX_NUMBER : 0;
    return format[0] && format[1] ? 0 : eb_kind_of_letter(*format);
}

static int holds(const Py_buffer *view, int kind, int size)
{
    /* Bytes of Python objects are pointers, which native code must neither see nor change. */
    if (kind == EB_RAW) return !view->format || !strchr(view->format, 'O');
    int found = kind_of(view->format);
    return view->itemsize == size && (found == kind || (kind == EB_CHARACTER && (found == EB_SIGNED || found == EB_UNSIGNED)));
}

static EB_SELDOM int wrong_elements(PyObject *object, const Py_buffer *view, int kind, int size)
{
    char wanted[48] = "a bytes-like object";
    const char *name = kind == EB_SIGNED ? "int" : kind == EB_UNSIGNED ? "uint" : kind == EB_REAL_NUMBER ? "float" : kind == EB_COMPLEX_NUMBER ? "complex" : NULL;
    if (kind == EB_TRUTH) strcpy(wanted, "a buffer of bool");
    else if (name) snprintf(wanted, sizeof wanted, "a buffer of %s%d", name, 8 * size);
    if (!view) return eb_expected(wanted, object);
    PyErr_Format(PyExc_TypeError, "expected %s in native byte order, got one of format '%s'", wanted, view->format ? view->format : "B");
    return -1;
}

static EB_COLD int unfit(PyObject *type, const char *message)
{
    PyErr_SetString(type, message);
    return -1;
}

int eb_load_text_as_buffer(PyObject *object, eb_buffer *buffer)
{
    const char *text = NULL;
    size_t length = 0;
    int status = eb_read_text(object, &text, &length);
    buffer->data = (void *)text;
    buffer->count = (Py_ssize_t)length;
    return status;
}

int eb_examine_buffer(int status, PyObject *object, int kind, int size, int writes, int dimensions, eb_buffer *buffer)
{
    Py_buffer *view = &buffer->view;
    if (status) {
        view->obj = NULL;
        if (PyObject_CheckBuffer(object)) return -1;
        PyErr_Clear();
        return wrong_elements(object, NULL, kind, size);
    }
    if (!holds(view, kind, size)) return wrong_elements(object, view, kind, size);
    if (writes && view->readonly) return unfit(PyExc_TypeError, "expected a writable buffer, got a read-only one");
    int flat = view->ndim == 1 && (!view->strides || view->strides[0] == view->itemsize);
    if (!flat && !PyBuffer_IsContiguous(view, 'C')) return unfit(PyExc_ValueError, "expected a C-contiguous buffer, got a strided one");
    uintptr_t alignment = (uintptr_t)(kind == EB_COMPLEX_NUMBER ? size / 2 : size & -size);
    if (view->len && (uintptr_t)view->buf & (alignment - 1)) return unfit(PyExc_ValueError, "the buffer is not aligned for its elements");
    if (dimensions > 1 && view->ndim != dimensions) {
        PyErr_Format(PyExc_ValueError, "expected %d dimensions, got %d", dimensions, view->ndim);
        return -1;
    }
    buffer->data = view->buf;
    buffer->count = kind == EB_RAW ? view->len : flat && view->shape ? view->shape[0] : view->len / size;
    return 0;
}

int eb_buffer_suits(PyObject *object, int kind, int size, int writes)
{
    Py_buffer view;
    if (PyObject_GetBuffer(object, &view, PyBUF_RECORDS_RO)) {
        PyErr_Clear();
        return 0;
    }
    int suits = holds(&view, kind, size) && !(writes && view.readonly);
    PyBuffer_Release(&view);
    return suits;
}

EB_SELDOM int eb_wrong_count(Py_ssize_t count, int how, Py_ssize_t wanted)
{
    if (how == '>') PyErr_Format(PyExc_OverflowError, "%zd elements are more than the type of its length can count", count);
    else PyErr_Format(PyExc_ValueError, "expected %s%zd elements, got %zd", how == '<' ? "at least " : "", wanted, count);
    return -1;
}

PyObject *eb_lock_buffer(PyObject *object) { return PyObject_CheckBuffer(object) ? PyMemoryView_FromObject(object) : Py_NewRef(object); }
