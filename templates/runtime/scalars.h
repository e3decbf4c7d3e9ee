/* Numbers and text. The usual case of each is inline, and the rest is in scalars.c. */
#ifndef EXTBUILD_SCALARS_H
#define EXTBUILD_SCALARS_H

EB_BEGIN

/* Reads an int of one digit, which is below 2**30. */
static inline __attribute__((always_inline)) int eb_small_int(PyObject *object EB_UNUSED, long *value EB_UNUSED)
{
#if defined(Py_LIMITED_API)
    return 0;
#elif PY_VERSION_HEX >= 0x030c0000
    if (!PyLong_CheckExact(object) || !PyUnstable_Long_IsCompact((PyLongObject *)object)) return 0;
    *value = (long)PyUnstable_Long_CompactValue((PyLongObject *)object);
    return 1;
#else
    if (!PyLong_CheckExact(object) || (size_t)(Py_SIZE(object) + 1) > 2) return 0;
    *value = Py_SIZE(object) ? (long)Py_SIZE(object) * (long)((PyLongObject *)object)->ob_digit[0] : 0;
    return 1;
#endif
}

static inline int eb_is_small_int(PyObject *object)
{
    long unused;
    return eb_small_int(object, &unused);
}

/* Reads an integer of some bits, at most 64. */
int eb_read_integer(PyObject *object, int bits, int is_signed, unsigned long long *value);
int eb_read_real(PyObject *object, int single, double *value);
int eb_read_bool(PyObject *object);
int eb_read_text(PyObject *object, const char **text, size_t *size);
int eb_load_string(PyObject *object, const char **text);
int eb_load_char(PyObject *object, char *value);
int eb_is_numpy_bool(PyObject *object);

/* eb_quick_T converts without running Python code or raising, or else returns 0. */
#define EB_INTEGER(name, type, is_signed, make) \
    static inline __attribute__((always_inline)) int eb_quick_##name(PyObject *object, type *value) \
    { \
        long small; \
        if (!eb_small_int(object, &small) || (!(is_signed) && small < 0) || (long)(type)small != small) return 0; \
        *value = (type)small; \
        return 1; \
    } \
    EB_INLINE int eb_load_##name(PyObject *object, type *value) \
    { \
        unsigned long long bits; \
        if (EB_LIKELY(eb_quick_##name(object, value))) return 0; \
        if (eb_read_integer(object, 8 * sizeof(type), is_signed, &bits)) return -1; \
        *value = (type)bits; \
        return 0; \
    } \
    EB_MAKER PyObject *eb_make_##name(type value) { return make(value); }

EB_INTEGER(signed_char, signed char, 1, PyLong_FromLong)
EB_INTEGER(unsigned_char, unsigned char, 0, PyLong_FromLong)
EB_INTEGER(short, short, 1, PyLong_FromLong)
EB_INTEGER(unsigned_short, unsigned short, 0, PyLong_FromLong)
EB_INTEGER(int, int, 1, PyLong_FromLong)
EB_INTEGER(unsigned_int, unsigned int, 0, PyLong_FromUnsignedLong)
EB_INTEGER(long, long, 1, PyLong_FromLong)
EB_INTEGER(unsigned_long, unsigned long, 0, PyLong_FromUnsignedLong)
EB_INTEGER(long_long, long long, 1, PyLong_FromLongLong)
EB_INTEGER(unsigned_long_long, unsigned long long, 0, PyLong_FromUnsignedLongLong)

#ifdef Py_LIMITED_API
#define EB_FLOAT_VALUE PyFloat_AsDouble
#else
#define EB_FLOAT_VALUE(object) (((PyFloatObject *)(object))->ob_fval)
#endif

#define EB_REAL(name, type, single) \
    static inline __attribute__((always_inline)) int eb_quick_##name(PyObject *object, type *value) \
    { \
        if (!PyFloat_CheckExact(object) || ((single) && __builtin_fabs(EB_FLOAT_VALUE(object)) > __FLT_MAX__)) return 0; \
        *value = (type)EB_FLOAT_VALUE(object); \
        return 1; \
    } \
    EB_INLINE int eb_load_##name(PyObject *object, type *value) \
    { \
        double real; \
        if (EB_LIKELY(eb_quick_##name(object, value))) return 0; \
        if (eb_read_real(object, single, &real)) return -1; \
        *value = (type)real; \
        return 0; \
    } \
    EB_MAKER PyObject *eb_make_##name(type value) { return PyFloat_FromDouble((double)value); }

EB_REAL(float, float, 1)
EB_REAL(double, double, 0)
EB_REAL(long_double, long double, 0)

#ifdef __cplusplus
typedef bool eb_bool;
#else
typedef _Bool eb_bool;
#endif

EB_INLINE int eb_load_bool(PyObject *object, eb_bool *value)
{
    int truth = object == Py_True ? 1 : object == Py_False ? 0 : eb_read_bool(object);
    *value = truth > 0;
    return -(truth < 0);
}

static inline PyObject *eb_make_bool(eb_bool value) { return Py_NewRef(value ? Py_True : Py_False); }
static inline PyObject *eb_none(void) { Py_RETURN_NONE; }

/* The text is the object's own, and lasts as long as that does. */
EB_INLINE int eb_load_text(PyObject *object, const char **text, size_t *size)
{
#ifndef Py_LIMITED_API
    if (EB_LIKELY(PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object))) {
        *text = (const char *)((PyASCIIObject *)object + 1);
        *size = (size_t)((PyASCIIObject *)object)->length;
        return 0;
    }
#endif
    return eb_read_text(object, text, size);
}

PyObject *eb_make_text(const char *text, size_t size);
static inline PyObject *eb_make_bytes(const char *text, size_t size) { return PyBytes_FromStringAndSize(text, (Py_ssize_t)size); }
static inline PyObject *eb_make_char(char value) { return eb_make_text(&value, 1); }
PyObject *eb_make_string(const char *text, int as_bytes);

/* Returns a tuple of an iterable's items, which no conversion can change. size may be -1. */
PyObject *eb_items(PyObject *object, Py_ssize_t size);
/* Returns a tuple of a mapping's keys and values in turn. */
PyObject *eb_entries(PyObject *object);
EB_COLD int eb_blame_item(Py_ssize_t index);
EB_COLD int eb_blame_key(PyObject *key);

/* The rarer kinds, in extras.c. */
int eb_read_code_point(PyObject *object, unsigned limit, unsigned *value);
int eb_read_complex(PyObject *object, int single, double parts[2]);
int eb_read_wide(PyObject *object, int is_signed, unsigned long long halves[2]);
PyObject *eb_make_wide(unsigned long long high, unsigned long long low, int is_signed);
PyObject *eb_read_path(PyObject *object);
PyObject *eb_make_path(const char *text, size_t size);
int eb_read_seconds(PyObject *object, long long *whole, long *nanoseconds);
PyObject *eb_make_seconds(long double seconds);
int eb_load_chars(PyObject *object, char *field, size_t size);
int eb_expect_writable(PyObject *object, PyTypeObject *type);
/* Replaces what a list, dict or set holds, and takes over content. */
int eb_write_back(PyObject *target, PyObject *content);

EB_END

#endif
