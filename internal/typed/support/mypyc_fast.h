
/* Fast paths over mypyc's runtime. Each handles the common case in line, and leaves the rest
   to the function that it stands for, so the runtime can be compiled apart and cached. */

/* mypyc's own test sends every negative factor, and any above 2**30, to Python's integers. */
static inline CPyTagged eb_multiply(CPyTagged left, CPyTagged right) {
    Py_ssize_t product;
    if (likely(CPyTagged_CheckShort(left | right) && !__builtin_mul_overflow((Py_ssize_t)left, (Py_ssize_t)right >> 1, &product)))
        return (CPyTagged)product;
    return CPyTagged_Multiply_(left, right);
}
#define CPyTagged_Multiply eb_multiply

static inline double eb_divide(CPyTagged left, CPyTagged right) {
    /* Only integers of up to 53 bits are exact as doubles. */
    if (likely(CPyTagged_CheckShort(left | right) && right != 0 && (uint64_t)(left | right) >> 54 == 0))
        return (double)CPyTagged_ShortAsSsize_t(left) / (double)CPyTagged_ShortAsSsize_t(right);
    return CPyTagged_TrueDivide(left, right);
}
#define CPyTagged_TrueDivide eb_divide

static inline CPyTagged eb_tag(Py_ssize_t value) {
    return unlikely(CPyTagged_TooBig(value)) ? CPyTagged_FromSsize_t(value) : (CPyTagged)value << 1;
}
#define CPyTagged_FromSsize_t eb_tag

static inline double eb_float_of(CPyTagged value) {
    return likely(CPyTagged_CheckShort(value)) ? (double)CPyTagged_ShortAsSsize_t(value) : CPyFloat_FromTagged(value);
}
#define CPyFloat_FromTagged eb_float_of

static inline double eb_square_root(double value) { return likely(value >= 0) ? __builtin_sqrt(value) : CPyFloat_Sqrt(value); }
#define CPyFloat_Sqrt eb_square_root

static inline Py_ssize_t eb_str_size(PyObject *text) {
    return likely(PyUnicode_IS_COMPACT(text)) ? PyUnicode_GET_LENGTH(text) : CPyStr_Size_size_t(text);
}
#define CPyStr_Size_size_t eb_str_size

static inline int eb_both_ascii(PyObject *one, PyObject *other) {
    return likely(PyUnicode_IS_COMPACT_ASCII(one) && PyUnicode_IS_COMPACT_ASCII(other));
}

static inline const char *eb_ascii(PyObject *text) { return (const char *)((PyASCIIObject *)text + 1); }

static inline char eb_equals_literal(PyObject *text, PyObject *literal, Py_ssize_t length) {
    if (eb_both_ascii(text, literal))
        return PyUnicode_GET_LENGTH(text) == length && memcmp(eb_ascii(text), eb_ascii(literal), length) == 0;
    return CPyStr_EqualLiteral(text, literal, length);
}
#define CPyStr_EqualLiteral eb_equals_literal

static inline int eb_starts_with(PyObject *text, PyObject *prefix) {
    if (!PyUnicode_Check(prefix) || !eb_both_ascii(text, prefix))
        return CPyStr_Startswith(text, prefix);
    Py_ssize_t length = PyUnicode_GET_LENGTH(prefix);
    return length == 0 || (length <= PyUnicode_GET_LENGTH(text) && *eb_ascii(text) == *eb_ascii(prefix) &&
                           (length == 1 || memcmp(eb_ascii(text), eb_ascii(prefix), length) == 0));
}
#define CPyStr_Startswith eb_starts_with

static inline int eb_set_dict_item(PyObject *dict, PyObject *key, PyObject *value) {
    return likely(PyDict_CheckExact(dict)) ? PyDict_SetItem(dict, key, value) : CPyDict_SetItem(dict, key, value);
}
#define CPyDict_SetItem eb_set_dict_item

/* Without the GIL, another thread could change a list or a table between two of these steps. */
#ifndef Py_GIL_DISABLED

/* `for _ in range(n)` boxes its counter on every turn, and a call there halves a float loop's speed. */
static inline PyObject *eb_box(CPyTagged value) {
    static PyObject *small[256];
    if (unlikely(CPyTagged_CheckLong(value)))
        return CPyTagged_LongAsObject(value);
    if (value >= 2 * Py_ARRAY_LENGTH(small)) {
        PyObject *boxed = PyLong_FromLongLong(CPyTagged_ShortAsSsize_t(value));
        return likely(boxed != NULL) ? boxed : CPyTagged_StealAsObject(value);
    }
    if (unlikely(small[value >> 1] == NULL))
        small[value >> 1] = CPyTagged_StealAsObject(value);
    return Py_NewRef(small[value >> 1]);
}
#define CPyTagged_StealAsObject eb_box

static inline PyObject *eb_character(PyObject *text, CPyTagged index) {
    static PyObject *characters[128];
    size_t at = (size_t)CPyTagged_ShortAsSsize_t(index);
    if (unlikely(CPyTagged_CheckLong(index) || !PyUnicode_IS_COMPACT_ASCII(text) || at >= (size_t)PyUnicode_GET_LENGTH(text)))
        return CPyStr_GetItem(text, index);
    PyObject **known = &characters[(int)eb_ascii(text)[at]];
    if (unlikely(*known == NULL))
        *known = CPyStr_GetItem(text, index);
    return Py_XNewRef(*known);
}
#define CPyStr_GetItem eb_character

static inline int eb_within(PyObject *list, CPyTagged index) {
    return likely(CPyTagged_CheckShort(index)) && likely((size_t)CPyTagged_ShortAsSsize_t(index) < (size_t)PyList_GET_SIZE(list));
}

static inline PyObject *eb_list_item(PyObject *list, CPyTagged index) {
    return eb_within(list, index) ? Py_NewRef(PyList_GET_ITEM(list, index >> 1)) : CPyList_GetItem(list, index);
}
#define CPyList_GetItem eb_list_item
#define CPyList_GetItemShort eb_list_item

static inline PyObject *eb_borrow_list_item(PyObject *list, CPyTagged index) {
    return eb_within(list, index) ? PyList_GET_ITEM(list, index >> 1) : CPyList_GetItemBorrow(list, index);
}
#define CPyList_GetItemBorrow eb_borrow_list_item
#define CPyList_GetItemShortBorrow eb_borrow_list_item

static inline bool eb_set_list_item(PyObject *list, CPyTagged index, PyObject *value) {
    if (!eb_within(list, index))
        return CPyList_SetItem(list, index, value);
    PyObject *old = PyList_GET_ITEM(list, index >> 1);
    PyList_SET_ITEM(list, index >> 1, value);
    Py_DECREF(old);
    return true;
}
#define CPyList_SetItem eb_set_list_item

/* Code without annotations goes through the generic API, which the interpreter itself avoids
   for lists and integers. Anything but a short, exact int counts as long here. */
static inline CPyTagged eb_short(PyObject *value) { return PyLong_CheckExact(value) ? CPyTagged_BorrowFromObject(value) : CPY_INT_TAG; }

static inline PyObject *eb_any_item(PyObject *items, PyObject *key) {
    CPyTagged index = PyList_CheckExact(items) ? eb_short(key) : CPY_INT_TAG;
    return eb_within(items, index) ? Py_NewRef(PyList_GET_ITEM(items, index >> 1)) : PyObject_GetItem(items, key);
}
#define PyObject_GetItem eb_any_item

static inline int eb_set_any_item(PyObject *items, PyObject *key, PyObject *value) {
    CPyTagged index = PyList_CheckExact(items) ? eb_short(key) : CPY_INT_TAG;
    return eb_within(items, index) ? eb_set_list_item(items, index, Py_NewRef(value)) - 1 : PyObject_SetItem(items, key, value);
}
#define PyObject_SetItem eb_set_any_item

static inline PyObject *eb_add_any(PyObject *one, PyObject *other) {
    CPyTagged left = eb_short(one), right = eb_short(other);
    return CPyTagged_CheckShort(left | right) ? eb_box(CPyTagged_Add(left, right)) : PyNumber_Add(one, other);
}
#define PyNumber_Add eb_add_any

static inline PyObject *eb_compare_any(PyObject *one, PyObject *other, int operation) {
    CPyTagged left = eb_short(one), right = eb_short(other);
    if (CPyTagged_CheckLong(left | right))
        return PyObject_RichCompare(one, other, operation);
    Py_RETURN_RICHCOMPARE((Py_ssize_t)left, (Py_ssize_t)right, operation);
}
#define PyObject_RichCompare eb_compare_any

static inline int eb_is_true(PyObject *value) { return value == Py_True ? 1 : value == Py_False ? 0 : PyObject_IsTrue(value); }
#define PyObject_IsTrue eb_is_true

#endif

/* A call that passes every parameter by position needs no parser, once that has counted them. */
#define EB_PARSE(parse, args, nargs, kwnames, parser, ...)                                                   \
    __extension__({                                                                                          \
        PyObject **eb_into[] = {__VA_ARGS__};                                                                \
        const int eb_count = sizeof eb_into / sizeof *eb_into;                                               \
        int eb_parsed = likely((kwnames) == NULL && (size_t)(nargs) == eb_count && (parser)->max == eb_count); \
        for (int eb_i = 0; eb_parsed && eb_i < eb_count; eb_i++)                                             \
            *eb_into[eb_i] = (args)[eb_i];                                                                   \
        eb_parsed || (parse)(args, nargs, kwnames, parser, __VA_ARGS__);                                     \
    })
#define CPyArg_ParseStackAndKeywordsOneArg(...) EB_PARSE(CPyArg_ParseStackAndKeywordsOneArg, __VA_ARGS__)
#define CPyArg_ParseStackAndKeywordsSimple(...) EB_PARSE(CPyArg_ParseStackAndKeywordsSimple, __VA_ARGS__)

