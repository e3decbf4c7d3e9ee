/* Globals and static members that can change. A descriptor reads and writes each one. */
#include "extbuild.h"

typedef struct {
    PyObject_HEAD
    PyGetSetDef *variable;
} descriptor;

static PyObject *get(PyObject *self, PyObject *instance EB_UNUSED, PyObject *type EB_UNUSED) { return ((descriptor *)self)->variable->get(self, NULL); }

static int set(PyObject *self, PyObject *instance EB_UNUSED, PyObject *value)
{
    PyGetSetDef *variable = ((descriptor *)self)->variable;
    if (variable->set) return variable->set(self, value, NULL);
    PyErr_Format(PyExc_AttributeError, "%s cannot be set", variable->name);
    return -1;
}

/* Assigning to a class attribute ignores descriptors, unless the metaclass looks for them. */
static int set_on_class(PyObject *type, PyObject *name, PyObject *value)
{
    PyObject *order EB_AUTO = PyObject_GetAttrString(type, "__mro__");
    if (!order) return -1;
    for (Py_ssize_t i = 0; i < PyTuple_Size(order); i++) {
        PyObject *base = PyTuple_GetItem(order, i);
        if (Py_TYPE(base) == &PyType_Type) continue;
        PyObject *attributes EB_AUTO = PyObject_GenericGetDict(base, NULL);
        PyObject *found = attributes ? PyDict_GetItemWithError(attributes, name) : NULL;
        if (found && EB_SLOT(Py_TYPE(found), tp_descr_set) == (void *)set) return set(found, NULL, value);
        if (PyErr_Occurred()) return -1;
        if (found) break;
    }
    return ((setattrofunc)PyType_GetSlot(&PyType_Type, Py_tp_setattro))(type, name, value);
}

static int traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static int adopt_metaclass(eb_state *state, PyObject *type)
{
    static PyType_Slot slots[] = {{Py_tp_setattro, set_on_class}, {0, NULL}};
    static PyType_Spec spec = {"extbuild.Class", 0, 0, Py_TPFLAGS_BASETYPE | Py_TPFLAGS_IMMUTABLETYPE, slots};
    if (!state->helpers[EB_METACLASS]) state->helpers[EB_METACLASS] = PyType_FromSpecWithBases(&spec, (PyObject *)&PyType_Type);
    PyObject *metaclass = state->helpers[EB_METACLASS];
    if (metaclass && Py_TYPE(type) == &PyType_Type) Py_SET_TYPE(type, (PyTypeObject *)Py_NewRef(metaclass));
    return metaclass ? 0 : -1;
}

int eb_add_variables(eb_state *state, int scope, PyGetSetDef *variables)
{
    static PyType_Slot slots[] = {{Py_tp_descr_get, get}, {Py_tp_descr_set, set}, {Py_tp_traverse, traverse}, {0, NULL}};
    static PyType_Spec spec = {"extbuild.Variable", sizeof(descriptor), 0, Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    if (!state->helpers[EB_VARIABLE_TYPE]) state->helpers[EB_VARIABLE_TYPE] = PyType_FromModuleAndSpec(state->module, &spec, NULL);
    PyObject *holder = eb_scope(state, scope), *type = state->helpers[EB_VARIABLE_TYPE];
    if (!type) return -1;
    /* A module's descriptors go into a class of its own. */
    PyObject *module_class EB_AUTO = PyType_Check(holder) ? NULL : PyObject_CallFunction((PyObject *)&PyType_Type, "s(O){s()}", "module", &PyModule_Type, "__slots__");
    if (PyErr_Occurred()) return -1;
    for (; variables && variables->name; variables++) {
        PyObject *made EB_AUTO = PyType_GenericAlloc((PyTypeObject *)type, 0);
        if (!made) return -1;
        ((descriptor *)made)->variable = variables;
        if (module_class && PyObject_SetAttrString(module_class, variables->name, made)) return -1;
        /* In a module's own dict the class hides it, but dir() and `import *` find the name. */
        if (eb_add(state, scope, variables->name, Py_NewRef(module_class ? Py_None : made))) return -1;
    }
    return module_class ? PyObject_SetAttrString(holder, "__class__", module_class) : adopt_metaclass(state, holder);
}
