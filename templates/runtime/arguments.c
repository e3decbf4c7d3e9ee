/* Matching arguments to parameters. */

static int find_keyword(eb_state *state, const eb_signature *signature, PyObject *name)
{
    const unsigned *keywords = eb_glue.keywords + signature->first;
    for (int i = 0; i < signature->count; i++) {
        if (state->slots[keywords[i]] == name) return i;
    }
    /* A name that was computed is not interned. */
    for (int i = 0; i < signature->count; i++) {
        if (PyUnicode_Compare(state->slots[keywords[i]], name) == 0) return i;
    }
    return -1;
}

int eb_match(eb_state *state, const eb_signature *signature, PyObject *const *args, Py_ssize_t count, PyObject *names, PyObject **sorted, int complain)
{
    if (count > signature->count) {
        if (complain) {
            PyErr_Format(PyExc_TypeError, "%s() takes %s%d argument%s (%zd given)", signature->name,
                         signature->required < signature->count ? "at most " : "", signature->count, signature->count == 1 ? "" : "s", count);
        }
        return -1;
    }
    for (int i = 0; i < signature->count; i++) sorted[i] = i < count ? args[i] : NULL;
    for (Py_ssize_t i = 0, named = names ? EB_TUPLE_SIZE(names) : 0; i < named; i++) {
        PyObject *name = EB_TUPLE_ITEM(names, i);
        int place = find_keyword(state, signature, name);
        if (place < 0 || sorted[place]) {
            if (complain) {
                PyErr_Format(PyExc_TypeError, "%s() got %s argument '%U'", signature->name, place < 0 ? "an unexpected keyword" : "multiple values for", name);
            }
            return -1;
        }
        sorted[place] = args[count + i];
    }
    for (Py_ssize_t i = count; i < signature->required; i++) {
        if (!sorted[i]) {
            if (complain) {
                PyErr_Format(PyExc_TypeError, "%s() missing required argument '%U'", signature->name, state->slots[eb_glue.keywords[signature->first + i]]);
            }
            return -1;
        }
    }
    return 0;
}

static __attribute__((noinline)) PyObject *const *sort_arguments(PyObject *self, const eb_signature *signature, PyObject *const *args, Py_ssize_t count, PyObject *names, PyObject **sorted)
{
    return eb_match(eb_state_of(self), signature, args, count, names, sorted, 1) ? NULL : sorted;
}

PyObject *const *eb_arrange(PyObject *self, const eb_signature *signature, PyObject *const *args, Py_ssize_t count, PyObject *names, PyObject **sorted)
{
    /* Keywords usually come complete and in order. */
    eb_state *state = eb_sole;
    if (state && names && args && count + EB_TUPLE_SIZE(names) == signature->count) {
        const unsigned *keywords = eb_glue.keywords + signature->first;
        Py_ssize_t i = count;
        while (i < signature->count && EB_TUPLE_ITEM(names, i - count) == state->slots[keywords[i]]) i++;
        if (i == signature->count) return args;
    }
    return sort_arguments(self, signature, args, count, names, sorted);
}
