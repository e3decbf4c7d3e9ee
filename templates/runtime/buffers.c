#include "buffers.h"

static int kind_of(const char *format)
{
    if (!format) return EB_UNSIGNED;
    if (*format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>')) format++;
    if (format[0] == 'Z') return format[1] && !format[2] ? EB_COMPLEX_NUMBER : 0;
    return format[0] && format[1] ? 0 : eb_kind_of_letter(*format);
}

static const char *format_of(int kind, int size)
{
    static const char *const formats[][5] = {{"b", "h", "i", "q"}, {"B", "H", "I", "Q"}, {0, 0, "f", "d", "g"}, {0, 0, 0, "Zf", "Zd"}, {"?"}};
    const char *kinds = "iufcb", *row = strchr(kinds, kind);
    return row ? formats[row - kinds][kind == EB_REAL_NUMBER && size > 8 ? 4 : __builtin_ctz((unsigned)size)] : "B";
}

static int holds(const Py_buffer *view, int kind, int size)
{
    /* Bytes of Python objects are pointers, which native code must neither see nor change. */
    if (kind == EB_RAW) return !view->format || !strchr(view->format, 'O');
    int found = kind_of(view->format);
    return view->itemsize == size && (found == kind || (kind == EB_CHARACTER && (found == EB_SIGNED || found == EB_UNSIGNED)));
}

static EB_COLD int wrong_elements(PyObject *object, const Py_buffer *view, int kind, int size)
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

int eb_wrong_count(Py_ssize_t count, int how, Py_ssize_t wanted)
{
    if (how == '>') PyErr_Format(PyExc_OverflowError, "%zd elements are more than the type of its length can count", count);
    else PyErr_Format(PyExc_ValueError, "expected %s%zd elements, got %zd", how == '<' ? "at least " : "", wanted, count);
    return -1;
}

PyObject *eb_lock_buffer(PyObject *object) { return PyObject_CheckBuffer(object) ? PyMemoryView_FromObject(object) : Py_NewRef(object); }

PyObject *eb_allocate_output(int dimensions, const Py_ssize_t *shape, int size, int as_array, eb_buffer *buffer)
{
    Py_ssize_t bytes = size;
    for (int i = 0; i < dimensions; i++) {
        if (shape[i] < 0) return PyErr_Format(PyExc_ValueError, "an output cannot have %zd elements", shape[i]);
        if (__builtin_mul_overflow(bytes, shape[i], &bytes)) return PyErr_NoMemory();
    }
    buffer->count = bytes / size;
    if (as_array) {
        eb_owned memory EB_CLEANUP(eb_give_back) = {buffer->data = calloc((size_t)bytes + 1, 1), free};
        return memory.pointer ? eb_capsule(&memory) : PyErr_NoMemory();
    }
    /* bytes(n) takes pages that are zero already. The result is new, unless it is empty. */
    PyObject *output = bytes < 4096 ? PyBytes_FromStringAndSize(NULL, bytes) : PyObject_CallFunction((PyObject *)&PyBytes_Type, "n", bytes);
    if (output) buffer->data = PyBytes_AsString(output);
    if (output && bytes < 4096) memset(buffer->data, 0, (size_t)bytes);
    return output;
}

int eb_check_length(const char *function, Py_ssize_t length, Py_ssize_t capacity)
{
    if (length >= 0 && (capacity < 0 || length <= capacity)) return 0;
    PyErr_Format(PyExc_RuntimeError, "%s() gave the impossible length %zd", function, length);
    return -1;
}

PyObject *eb_trim_bytes(PyObject *output, Py_ssize_t length)
{
    return length == PyBytes_Size(output) ? Py_NewRef(output) : PyBytes_FromStringAndSize(PyBytes_AsString(output), length);
}

typedef struct {
    PyObject_HEAD
    Py_buffer view;
    Py_ssize_t shape[EB_MAX_DIMENSIONS], strides[EB_MAX_DIMENSIONS];
    PyObject *base;
    eb_pin pin;
} array;

static int export_array(PyObject *self, Py_buffer *view, int flags)
{
    const Py_buffer *whole = &((array *)self)->view;
    if (PyBuffer_FillInfo(view, self, whole->buf, whole->len, whole->readonly, flags)) return -1;
    if ((flags & PyBUF_RECORDS_RO) == PyBUF_RECORDS_RO) {
        *view = *whole;
        view->obj = self;
    }
    return 0;
}

static int traverse_array(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((array *)self)->base);
    return 0;
}

static void drop_array(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    eb_unpin(&((array *)self)->pin);
    Py_XDECREF(((array *)self)->base);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

int eb_add_array_type(eb_state *state)
{
    static PyType_Slot slots[] = {{Py_bf_getbuffer, export_array}, {Py_tp_traverse, traverse_array}, {Py_tp_dealloc, drop_array}, {0, NULL}};
    static PyType_Spec spec = {"extbuild.Array", sizeof(array), 0, Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    return (state->helpers[EB_ARRAY_TYPE] = PyType_FromModuleAndSpec(state->module, &spec, NULL)) ? 0 : -1;
}

PyObject *eb_make_array(eb_state *state, const void *data, int kind, int size, int writable, int dimensions, const Py_ssize_t *shape, PyObject *base, eb_pin pin)
{
    static max_align_t nothing;
    PyObject *object EB_AUTO = PyType_GenericAlloc((PyTypeObject *)state->helpers[EB_ARRAY_TYPE], 0);
    array *made = (array *)object;
    if (!made) {
        eb_unpin(&pin);
        return NULL;
    }
    made->base = Py_XNewRef(base);
    made->pin = pin;
    Py_ssize_t bytes = size;
    for (int i = dimensions; i--;) {
        made->shape[i] = shape[i];
        made->strides[i] = bytes;
        if (shape[i] < 0 || __builtin_mul_overflow(bytes, shape[i], &bytes)) return PyErr_Format(PyExc_RuntimeError, "an array cannot have %zd elements", shape[i]);
    }
    made->view = (Py_buffer){
        .buf = data ? (void *)data : &nothing, .len = bytes, .itemsize = size, .readonly = !writable, .ndim = dimensions,
        .format = (char *)format_of(kind, size), .shape = made->shape, .strides = made->strides,
    };
    return PyMemoryView_FromObject(object);
}
