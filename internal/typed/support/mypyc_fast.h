
/* Fast paths over mypyc's runtime. Each handles the common case in line, and leaves the
   rest to the function that it stands for, so the runtime can be compiled apart. */

/* Without these, the compiler takes the paths for errors and huge integers to be likely,
   and keeps a loop's floats in memory for the sake of their calls. */
#define EB_COLD(function) extern __typeof__(function) function __attribute__((cold))
EB_COLD(CPy_AddTraceback);
EB_COLD(CPy_TypeError);
EB_COLD(CPy_TypeErrorTraceback);
EB_COLD(CPy_AttributeError);
EB_COLD(CPyTagged_IncRef);
EB_COLD(CPyTagged_DecRef);
EB_COLD(CPyTagged_XDecRef);
EB_COLD(CPyTagged_IsEq_);
EB_COLD(CPyTagged_IsLt_);
EB_COLD(CPyTagged_Add_);
EB_COLD(CPyTagged_Subtract_);

#define EB_INLINE static inline __attribute__((always_inline))
#define EB_BOTH_SHORT(left, right) likely(!(((left) | (right)) & CPY_INT_TAG))

EB_INLINE CPyTagged eb_add(CPyTagged left, CPyTagged right) {
    Py_ssize_t sum;
    if (EB_BOTH_SHORT(left, right) && likely(!__builtin_add_overflow((Py_ssize_t)left, (Py_ssize_t)right, &sum)))
        return (CPyTagged)sum;
    return CPyTagged_Add_(left, right);
}
#define CPyTagged_Add eb_add

EB_INLINE CPyTagged eb_subtract(CPyTagged left, CPyTagged right) {
    Py_ssize_t rest;
    if (EB_BOTH_SHORT(left, right) && likely(!__builtin_sub_overflow((Py_ssize_t)left, (Py_ssize_t)right, &rest)))
        return (CPyTagged)rest;
    return CPyTagged_Subtract_(left, right);
}
#define CPyTagged_Subtract eb_subtract

/* mypyc's own test sends every negative factor, and any above 2**30, to Python's integers. */
EB_INLINE CPyTagged eb_multiply(CPyTagged left, CPyTagged right) {
    Py_ssize_t product;
    if (EB_BOTH_SHORT(left, right) && likely(!__builtin_mul_overflow((Py_ssize_t)left, (Py_ssize_t)right >> 1, &product)))
        return (CPyTagged)product;
    return CPyTagged_Multiply_(left, right);
}
#define CPyTagged_Multiply eb_multiply

EB_INLINE double eb_float_of(CPyTagged value) {
    return likely(CPyTagged_CheckShort(value)) ? (double)CPyTagged_ShortAsSsize_t(value) : CPyFloat_FromTagged(value);
}
#define CPyFloat_FromTagged eb_float_of

EB_INLINE PyObject *eb_box(CPyTagged value) {
    if (unlikely(CPyTagged_CheckLong(value)))
        return CPyTagged_LongAsObject(value);
    PyObject *boxed = PyLong_FromLong(CPyTagged_ShortAsSsize_t(value));
    if (unlikely(boxed == NULL))
        CPyError_OutOfMemory();
    return boxed;
}
#define CPyTagged_StealAsObject eb_box

#ifndef Py_GIL_DISABLED

EB_INLINE int eb_within(PyObject *list, CPyTagged index) {
    return likely(CPyTagged_CheckShort(index)) && likely((size_t)CPyTagged_ShortAsSsize_t(index) < (size_t)PyList_GET_SIZE(list));
}

EB_INLINE PyObject *eb_list_item(PyObject *list, CPyTagged index) {
    return eb_within(list, index) ? Py_NewRef(PyList_GET_ITEM(list, index >> 1)) : CPyList_GetItem(list, index);
}
#define CPyList_GetItem eb_list_item
#define CPyList_GetItemShort eb_list_item

EB_INLINE PyObject *eb_borrow_list_item(PyObject *list, CPyTagged index) {
    return eb_within(list, index) ? PyList_GET_ITEM(list, index >> 1) : CPyList_GetItemBorrow(list, index);
}
#define CPyList_GetItemBorrow eb_borrow_list_item
#define CPyList_GetItemShortBorrow eb_borrow_list_item

EB_INLINE bool eb_set_list_item(PyObject *list, CPyTagged index, PyObject *value) {
    if (!eb_within(list, index))
        return CPyList_SetItem(list, index, value);
    PyObject *old = PyList_GET_ITEM(list, index >> 1);
    PyList_SET_ITEM(list, index >> 1, value);
    Py_DECREF(old);
    return true;
}
#define CPyList_SetItem eb_set_list_item

#endif

EB_INLINE Py_ssize_t eb_str_size(PyObject *text) {
    return likely(PyUnicode_IS_COMPACT(text)) ? PyUnicode_GET_LENGTH(text) : CPyStr_Size_size_t(text);
}
#define CPyStr_Size_size_t eb_str_size

/* A call that passes every parameter by position needs no parser. */
#define EB_PARSE(parse, args, nargs, kwnames, parser, ...)                                            \
    __extension__({                                                                                   \
        PyObject **eb_into[] = {__VA_ARGS__};                                                         \
        const size_t eb_count = sizeof eb_into / sizeof *eb_into;                                     \
        int eb_parsed = likely((kwnames) == NULL && (size_t)(nargs) == eb_count && (parser)->max == (int)eb_count); \
        if (eb_parsed)                                                                                \
            for (size_t eb_i = 0; eb_i < eb_count; eb_i++)                                            \
                *eb_into[eb_i] = (args)[eb_i];                                                        \
        eb_parsed || (parse)(args, nargs, kwnames, parser, __VA_ARGS__);                              \
    })
#define CPyArg_ParseStackAndKeywordsOneArg(...) EB_PARSE(CPyArg_ParseStackAndKeywordsOneArg, __VA_ARGS__)
#define CPyArg_ParseStackAndKeywordsSimple(...) EB_PARSE(CPyArg_ParseStackAndKeywordsSimple, __VA_ARGS__)

