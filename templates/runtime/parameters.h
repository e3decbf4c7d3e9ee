/* How a wrapper takes its arguments. A small module converts each scalar in line. A large
 * one leaves them to a table, which compiles several times faster and costs a few ns a call. */

/* What eb_glue.kinds holds for a parameter. An integer's is its bits, plus one if it is signed. */
enum { EB_OWN_LOADER, EB_TAKES_BOOL, EB_TAKES_FLOAT, EB_TAKES_DOUBLE, EB_TAKES_STRING };

#ifndef EB_COMPACT

#define EB_ARRANGE(signature, total) \
    const eb_signature *const eb_own_signature = signature; \
    PyObject *eb_sorted[(total) + 1]; \
    if (EB_UNLIKELY(eb_names || eb_count != (total)) && !(eb_args = eb_arrange(eb_self, eb_own_signature, eb_args, eb_count, eb_names, eb_sorted))) return NULL
#define EB_SCALAR(type, member, variable, index) \
    do { if (eb_load_##type(eb_args[index], &variable)) return eb_blame(eb_self, eb_own_signature, index); } while (0)

#else

typedef union {
    unsigned long long integer;
    double real;
    const char *text;
    PyObject *object;
} eb_scalar;

static inline int eb_load_scalar(PyObject *object, int kind, eb_scalar *value)
{
    long small;
    eb_bool truth;
    switch (kind) {
    case EB_OWN_LOADER:
        return 0;
    case EB_TAKES_BOOL:
        if (eb_load_bool(object, &truth)) return -1;
        value->integer = truth;
        return 0;
    case EB_TAKES_FLOAT:
    case EB_TAKES_DOUBLE:
        if (eb_quick_double(object, &value->real) && (kind == EB_TAKES_DOUBLE || __builtin_fabs(value->real) <= __FLT_MAX__)) return 0;
        return eb_read_real(object, kind == EB_TAKES_FLOAT, &value->real);
    case EB_TAKES_STRING:
        return eb_load_string(object, &value->text);
    }
    if (eb_small_int(object, &small) && (small >= 0 ? kind >= 32 || small < 128 : kind >= 32 && kind & 1)) {
        value->integer = (unsigned long long)small;
        return 0;
    }
    return eb_read_integer(object, kind & ~1, kind & 1, &value->integer);
}

/* Does what eb_arrange does, and converts the scalars. values has room for twice the parameters. */
EB_INLINE PyObject *const *eb_parse(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names, const eb_signature *signature, eb_scalar *values)
{
    const int total = signature->count;
    const unsigned char *kinds = eb_glue.kinds + signature->first;
    if (EB_UNLIKELY(names || count != total) && !(args = eb_arrange(self, signature, args, count, names, &values[total].object))) return NULL;
    for (int i = 0; i < total; i++) {
        if (args[i] && EB_UNLIKELY(eb_load_scalar(args[i], kinds[i], values + i))) return (PyObject *const *)eb_blame(self, signature, i);
    }
    return total ? args : &values->object; /* with no arguments, args may be NULL */
}

#define EB_ARRANGE(signature, total) \
    eb_scalar eb_values[2 * (total) + 1]; \
    if (!(eb_args = eb_parse(eb_self, eb_args, eb_count, eb_names, signature, eb_values))) return NULL
#define EB_SCALAR(type, member, variable, index) variable = (__typeof__(variable))eb_values[index].member

#endif
