/* Memory that goes out to Python: output buffers and arrays. */
#include "buffers.h"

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

static const char *format_of(int kind, int size)
{
    static const char *const formats[][5] = {{"b", "h", "i", "q"}, {"B", "H", "I", "Q"}, {0, 0, "f", "d", "g"}, {0, 0, 0, "Zf", "Zd"}, {"?"}};
    const char *kinds = "iufcb", *row = strchr(kinds, kind);
    return row ? formats[row - kinds][kind == EB_REAL_NUMBER && size > 8 ? 4 : __builtin_ctz((unsigned)size)] : "B";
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

EB_SELDOM int eb_add_array_type(eb_state *state)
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
