#include "enums.h"

static PyObject *number(const eb_enum *type, unsigned long long value)
{
    return type->is_signed ? PyLong_FromLongLong((long long)value) : PyLong_FromUnsignedLongLong(value);
}

int eb_add_enum(eb_state *state, const eb_enum *type)
{
    const char *dot = strrchr(type->name, '.'), *name = dot ? dot + 1 : type->name;
    PyObject *members EB_AUTO = PyList_New(0);
    for (const eb_enumerator *member = type->members; members && member->name; member++) {
        PyObject *pair EB_AUTO = Py_BuildValue("sN", member->name, number(type, member->value));
        if (!pair || PyList_Append(members, pair)) return -1;
    }
    PyObject *library EB_AUTO = members ? PyImport_ImportModule("enum") : NULL;
    PyObject *base EB_AUTO = library ? PyObject_GetAttrString(library, "IntEnum") : NULL;
    PyObject *args EB_AUTO = base ? Py_BuildValue("sO", name, members) : NULL;
    PyObject *keywords EB_AUTO = args ? Py_BuildValue("{sNss}", "module", eb_module_name(state, type->scope), "qualname", type->name) : NULL;
    PyObject *made = state->slots[type->slot] = keywords ? PyObject_Call(base, args, keywords) : NULL;
    PyObject *by_value = state->slots[type->slot + 1] = made ? PyDict_New() : NULL;
    PyObject *doc EB_AUTO = by_value ? Py_BuildValue("z", type->doc) : NULL;
    if (!doc || PyObject_SetAttrString(made, "__doc__", doc)) return -1;
    for (const eb_enumerator *member = type->members; member->name; member++) {
        PyObject *found EB_AUTO = PyMapping_GetItemString(made, member->name);
        PyObject *value EB_AUTO = found ? number(type, member->value) : NULL;
        if (!value || PyDict_SetItem(by_value, value, found)) return -1;
    }
    return eb_add(state, type->scope, name, Py_NewRef(made));
}

int eb_read_enum(eb_state *state, const eb_enum *type, PyObject *object, unsigned long long *value)
{
    /* Flags are combined into plain ints, but a member of another enum is a mistake. */
    int plain = PyLong_CheckExact(object) || (!PyLong_Check(object) && PyIndex_Check(object));
    if ((PyObject *)Py_TYPE(object) != state->slots[type->slot] && (type->scoped || !plain)) return eb_expected(type->name, object);
    return eb_read_integer(object, type->bits, type->is_signed, value);
}

PyObject *eb_make_enum(eb_state *state, const eb_enum *type, unsigned long long value)
{
    PyObject *plain EB_AUTO = number(type, value);
    PyObject *member = plain ? PyDict_GetItem(state->slots[type->slot + 1], plain) : NULL;
    return Py_XNewRef(member ? member : plain);
}
