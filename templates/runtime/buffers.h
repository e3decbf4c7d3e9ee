/* Arrays in and out, through the buffer protocol and without copies. */
#ifndef EXTBUILD_BUFFERS_H
#define EXTBUILD_BUFFERS_H

#include "extbuild.h"

EB_BEGIN

/* An element's kind: signed, unsigned, float, complex, bool, or raw bytes of any format. */
enum { EB_SIGNED = 'i', EB_UNSIGNED = 'u', EB_REAL_NUMBER = 'f', EB_COMPLEX_NUMBER = 'c', EB_TRUTH = 'b', EB_RAW = 'v', EB_CHARACTER = 's' };
enum { EB_MAX_DIMENSIONS = 8 };

typedef struct {
    void *data;
    Py_ssize_t count;
    Py_buffer view; /* its obj is NULL if there is nothing to release */
} eb_buffer;

static inline void eb_release_buffer(eb_buffer *buffer)
{
    if (buffer->view.obj) PyBuffer_Release(&buffer->view);
}
#define EB_BUFFER(name) eb_buffer name EB_CLEANUP(eb_release_buffer); name.data = NULL, name.count = 0, name.view.obj = NULL

static inline int eb_kind_of_letter(char letter)
{
    switch (letter) {
    case 'b': case 'h': case 'i': case 'l': case 'q': case 'n': return EB_SIGNED;
    case 'B': case 'H': case 'I': case 'L': case 'Q': case 'N': case 'c': return EB_UNSIGNED;
    case 'f': case 'd': case 'g': return EB_REAL_NUMBER;
    case '?': return EB_TRUTH;
    }
    return 0;
}

int eb_load_text_as_buffer(PyObject *object, eb_buffer *buffer);
/* Takes over from PyObject_GetBuffer, which returned `status`. */
int eb_examine_buffer(int status, PyObject *object, int kind, int size, int writes, int dimensions, eb_buffer *buffer);

/* With one dimension, any contiguous shape counts as flat. */
EB_INLINE int eb_load_buffer(PyObject *object, int kind, int size, int writes, int dimensions, eb_buffer *buffer)
{
    const Py_buffer *view = &buffer->view;
    if (!writes && dimensions == 1 && size == 1 && kind != EB_SIGNED && kind != EB_TRUTH &&
        (PyBytes_CheckExact(object) || (kind == EB_CHARACTER && PyUnicode_Check(object)))) {
        return eb_load_text_as_buffer(object, buffer);
    }
    int status = PyObject_GetBuffer(object, &buffer->view, PyBUF_RECORDS_RO);
    if (EB_LIKELY(!status && dimensions == 1 && view->ndim == 1 && view->itemsize == size && view->shape && view->strides && view->strides[0] == size &&
                  view->format && eb_kind_of_letter(view->format[0]) == kind && !view->format[1] &&
                  !(writes && view->readonly) && !((uintptr_t)view->buf & (uintptr_t)(size - 1)))) {
        buffer->data = view->buf;
        buffer->count = view->shape[0];
        return 0;
    }
    return eb_examine_buffer(status, object, kind, size, writes, dimensions, buffer);
}

int eb_buffer_suits(PyObject *object, int kind, int size, int writes);
static inline Py_ssize_t eb_extent(const eb_buffer *buffer, int dimension) { return buffer->view.obj ? buffer->view.shape[dimension] : 0; }
/* Raises for a count that differs from `wanted` (how is '='), falls short of it ('<') or is too large ('>'). */
EB_COLD int eb_wrong_count(Py_ssize_t count, int how, Py_ssize_t wanted);
/* Returns what keeps a buffer's memory in place. */
PyObject *eb_lock_buffer(PyObject *object);

/* Makes zeroed memory for an output, which the object returned owns. */
PyObject *eb_allocate_output(int dimensions, const Py_ssize_t *shape, int size, int as_array, eb_buffer *buffer);
/* Checks a length that native code gave. capacity may be -1. */
int eb_check_length(const char *function, Py_ssize_t length, Py_ssize_t capacity);
PyObject *eb_trim_bytes(PyObject *output, Py_ssize_t length);
int eb_add_array_type(eb_state *state);
/* Returns a memoryview that keeps `base`, which may be NULL, and takes over its pin. */
PyObject *eb_make_array(eb_state *state, const void *data, int kind, int size, int writable, int dimensions, const Py_ssize_t *shape, PyObject *base, eb_pin pin);
static inline eb_pin eb_no_pin(void)
{
    eb_pin none = {NULL, NULL};
    return none;
}

EB_END

#endif
