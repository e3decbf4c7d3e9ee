#include "overloads.h"

/* Each tier outweighs any sum of the one before. */
enum { NEAR = 1, WIDENED = 1 << 6, CONVERTED = 1 << 12, DOUBTFUL = 1 << 18 };

static int integer_cost(const eb_form *form, PyObject *object)
{
    if (!PyIndex_Check(object)) return -1;
    unsigned long long value;
    if (form->bits <= 64 && eb_read_integer(object, form->bits, form->detail, &value)) {
        /* If nothing else takes it, the overload gets to say what its range is. */
        int cost = PyErr_ExceptionMatches(PyExc_OverflowError) ? DOUBTFUL : -1;
        PyErr_Clear();
        return cost;
    }
    return PyLong_CheckExact(object) ? 0 : PyBool_Check(object) ? WIDENED : NEAR;
}

static int real_cost(PyObject *object)
{
    if (PyFloat_Check(object)) return 0;
    if (PyComplex_Check(object) || (PySequence_Check(object) && PyObject_CheckBuffer(object))) return -1;
    return PyIndex_Check(object) ? 2 * WIDENED : PyType_GetSlot(Py_TYPE(object), Py_nb_float) ? WIDENED : -1;
}

static int object_cost(eb_state *state, const eb_form *form, PyObject *object)
{
    PyTypeObject *wanted = (PyTypeObject *)state->slots[form->about];
    if (!PyObject_TypeCheck(object, wanted)) return !form->detail && eb_choose(state, eb_forms + form->first, form->count, object) >= 0 ? CONVERTED : -1;
    if (form->detail && eb_form_hooks.is_const(object)) return DOUBTFUL;
    /* The nearest base wins. */
    int steps = 0;
    for (PyTypeObject *type = Py_TYPE(object); type && type != wanted; type = EB_SLOT(type, tp_base)) steps++;
    return steps * NEAR;
}

/* Returns the cost of the worst item. The forms repeat. */
static int items_cost(eb_state *state, const eb_form *form, PyObject *items, Py_ssize_t size)
{
    if (!items) PyErr_Clear();
    int worst = items && (size < 0 || EB_TUPLE_SIZE(items) == size) ? 0 : -1;
    for (Py_ssize_t i = 0; worst >= 0 && i < EB_TUPLE_SIZE(items); i++) {
        int cost = eb_cost(state, eb_forms + form->first + i % form->count, EB_TUPLE_ITEM(items, i));
        if (cost < 0 || cost > worst) worst = cost;
    }
    Py_XDECREF(items);
    return worst;
}

static int collection_cost(eb_state *state, const eb_form *form, PyObject *object)
{
    if (PyUnicode_Check(object) || PyDict_Check(object)) return -1;
    /* Looking into an iterator would use it up. */
    if (!PySequence_Check(object) && !PyAnySet_Check(object)) return EB_SLOT(Py_TYPE(object), tp_iter) ? CONVERTED : -1;
    int cost = items_cost(state, form, PySequence_Tuple(object), form->kind == EB_TUPLE ? form->count : form->about);
    int natural = form->kind == EB_TUPLE ? PyTuple_Check(object) : form->kind == EB_SET ? PyAnySet_Check(object) : PyList_Check(object);
    return cost < 0 || natural ? cost : cost + (PyList_Check(object) || PyTuple_Check(object) ? NEAR : WIDENED);
}

int eb_cost(eb_state *state, const eb_form *form, PyObject *object)
{
    int inner;
    switch (form->kind) {
    case EB_NONE: return object == Py_None ? 0 : -1;
    case EB_BOOL: return PyBool_Check(object) || eb_is_numpy_bool(object) ? 0 : -1;
    case EB_INT: return integer_cost(form, object);
    case EB_FLOAT: return real_cost(object);
    case EB_COMPLEX: return PyComplex_Check(object) ? 0 : real_cost(object) < 0 ? -1 : 3 * WIDENED;
    case EB_CHAR: return (PyUnicode_Check(object) || PyBytes_Check(object)) && PyObject_Size(object) == 1 ? 2 * NEAR : -1;
    case EB_TEXT: return PyUnicode_Check(object) ? 0 : PyBytes_Check(object) ? NEAR : -1;
    case EB_PATH: return PyUnicode_Check(object) || PyBytes_Check(object) ? WIDENED : PyObject_HasAttrString(object, "__fspath__") ? 0 : -1;
    case EB_DURATION: return PyFloat_Check(object) || PyLong_Check(object) ? CONVERTED : PyObject_HasAttrString(object, "total_seconds") ? 0 : -1;
    case EB_ENUM: return (PyObject *)Py_TYPE(object) == state->slots[form->about] ? 0 : !form->detail && PyLong_CheckExact(object) ? CONVERTED : -1;
    case EB_OBJECT: return object_cost(state, form, object);
    case EB_ARRAY:
        if (PyUnicode_Check(object)) return form->about == 's' && !form->detail ? 0 : -1;
        return !eb_form_hooks.buffer_suits(object, form->about, form->bits, form->detail) ? -1 : form->about == 'v' ? 2 * NEAR : 0;
    case EB_CALLABLE: return PyCallable_Check(object) ? NEAR : -1;
    case EB_LIST: case EB_SET: case EB_TUPLE: return collection_cost(state, form, object);
    case EB_MAP: return PyDict_Check(object) || PyObject_HasAttrString(object, "keys") ? items_cost(state, form, eb_entries(object), -1) : -1;
    case EB_EITHER:
        inner = eb_choose(state, eb_forms + form->first, form->count, object);
        return inner < 0 ? -1 : eb_cost(state, eb_forms + form->first + inner, object);
    }
    return 2 * CONVERTED;
}

int eb_choose(eb_state *state, const eb_form *forms, int count, PyObject *object)
{
    int best = -1, lowest = 0;
    for (int i = 0; i < count; i++) {
        int cost = eb_cost(state, forms + i, object);
        if (cost >= 0 && (best < 0 || cost < lowest)) best = i, lowest = cost;
    }
    return best;
}

static EB_COLD PyObject *no_match(const char *name, PyObject *const *args, Py_ssize_t count, PyObject *names, const char *listing)
{
    PyObject *given EB_AUTO = PyUnicode_FromString("");
    for (Py_ssize_t i = 0; given && i < count + (names ? EB_TUPLE_SIZE(names) : 0); i++) {
        PyObject *before EB_AUTO = given;
        PyObject *type EB_AUTO = PyObject_GetAttrString((PyObject *)Py_TYPE(args[i]), "__qualname__");
        given = type ? PyUnicode_FromFormat("%U%s%V%s%S", before, i ? ", " : "", i < count ? NULL : EB_TUPLE_ITEM(names, i - count), "", i < count ? "" : "=", type) : NULL;
    }
    return given ? PyErr_Format(PyExc_TypeError, "%s() has no overload that takes (%U). It has:\n%s", name, given, listing) : NULL;
}

PyObject *eb_dispatch(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names, const eb_overload *overloads, int total, const char *listing)
{
    eb_state *state = eb_state_of(self);
    const eb_overload *best = NULL, *only = NULL;
    int lowest = 0, fitting = 0;
    for (const eb_overload *overload = overloads; overload < overloads + total && (!best || lowest); overload++) {
        PyObject *sorted[256];
        if (eb_match(state, overload->signature, args, count, names, sorted, 0)) continue;
        only = overload;
        fitting++;
        int sum = overload->writes_self && eb_form_hooks.is_const(self) ? DOUBTFUL : 0;
        for (int i = 0; sum >= 0 && i < overload->signature->count; i++) {
            int cost = sorted[i] ? eb_cost(state, eb_forms + overload->first + i, sorted[i]) : 0;
            sum = cost < 0 ? -1 : sum + cost;
        }
        if (sum >= 0 && (!best || sum < lowest)) best = overload, lowest = sum;
    }
    /* The one overload that fits the arguments' number can name the one that is wrong. */
    if (!best && fitting == 1 && listing) best = only;
    if (best) return best->function(self, args, count, names);
    return listing ? no_match(overloads->signature->name, args, count, names, listing) : Py_NewRef(Py_NotImplemented);
}

int eb_coerce(eb_context *cx, const eb_form *form, PyObject **object)
{
    if (!*object || object_cost(cx->state, form, *object) != CONVERTED) return 0;
    PyObject *made EB_AUTO = PyObject_CallFunctionObjArgs(cx->state->slots[form->about], *object, NULL);
    *object = made;
    return made ? eb_hold(cx, made) : -1;
}
