/* Making the types, and the slots that they share. */
#include <structmember.h>

static void *address_of(PyObject *instance) { return eb_link_of(instance) ? eb_link_of(instance)->address : EB_INLINE_OBJECT(instance); }

/* Two instances that stand for one object are equal. */
PyObject *eb_compare_addresses(PyObject *left, PyObject *right, int operation)
{
    if ((operation != Py_EQ && operation != Py_NE) || !eb_is_instance(right)) Py_RETURN_NOTIMPLEMENTED;
    return eb_make_bool((address_of(left) == address_of(right) && eb_class_of(left) == eb_class_of(right)) == (operation == Py_EQ));
}

Py_hash_t eb_hash_address(PyObject *self) { return (Py_hash_t)((uintptr_t)address_of(self) >> 3); }

/* Otherwise pickle and copy would make an instance without an object. */
static EB_SELDOM PyObject *refuse_pickling(PyObject *self, PyObject *unused EB_UNUSED)
{
    return PyErr_Format(PyExc_TypeError, "cannot pickle an instance of %R", Py_TYPE(self));
}

static EB_SELDOM PyObject *base_type(eb_state *state)
{
    static PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(eb_instance, weak_references), READONLY, NULL}, {NULL, 0, 0, 0, NULL}};
    static PyMethodDef methods[] = {{"__reduce__", refuse_pickling, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, eb_dealloc}, {Py_tp_members, members}, {Py_tp_methods, methods},
        {Py_tp_richcompare, eb_compare_addresses}, {Py_tp_hash, eb_hash_address}, {0, NULL},
    };
    static PyType_Spec spec = {"extbuild.Object", sizeof(eb_instance), 0, Py_TPFLAGS_BASETYPE | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    if (!state->helpers[EB_BASE_TYPE]) state->helpers[EB_BASE_TYPE] = PyType_FromModuleAndSpec(state->module, &spec, NULL);
    return Py_XNewRef(state->helpers[EB_BASE_TYPE]);
}

static EB_SELDOM PyObject *bases_of(eb_state *state, const eb_type *type)
{
    if (!type->base_count) return base_type(state);
    PyObject *bases = PyTuple_New(type->base_count);
    for (int i = 0; bases && i < type->base_count; i++) EB_TUPLE_SET(bases, i, Py_NewRef(state->slots[type->bases[i]]));
    return bases;
}

/* Methods that many classes share stand here, and not in the table of each. */
static EB_SELDOM int add_methods(PyObject *type, PyMethodDef *methods)
{
    PyObject *attributes EB_AUTO = PyObject_GenericGetDict(type, NULL);
    for (; attributes && methods->ml_name; methods++) {
        if (PyDict_GetItemString(attributes, methods->ml_name)) continue;
        PyObject *method EB_AUTO = PyDescr_NewMethod((PyTypeObject *)type, methods);
        if (!method || PyDict_SetItemString(attributes, methods->ml_name, method)) return -1;
    }
    PyType_Modified((PyTypeObject *)type);
    return attributes ? 0 : -1;
}

static PyMethodDef copying[] = {
    {"__copy__", eb_copy, METH_NOARGS, "__copy__($self, /)\n--\n\n"},
    {"__deepcopy__", eb_copy, METH_O, "__deepcopy__($self, memo, /)\n--\n\n"},
    {NULL, NULL, 0, NULL},
};

EB_SELDOM int eb_add_class(eb_state *state, const eb_type *type)
{
    const eb_class *cls = type->cls;
    PyType_Slot slots[96] = {{Py_tp_dealloc, eb_dealloc}}, *end = slots + 1;
    unsigned flags = Py_TPFLAGS_IMMUTABLETYPE | (cls->flags & EB_FINAL ? 0 : Py_TPFLAGS_BASETYPE);
    for (PyType_Slot *slot = type->slots; slot->slot; slot++) *end++ = *slot;
    if (type->construct) {
        *end++ = (PyType_Slot){Py_tp_new, PyType_GenericNew};
    } else {
        flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
    }
    if (cls->flags & EB_TRACKED) {
        flags |= Py_TPFLAGS_HAVE_GC;
        *end++ = (PyType_Slot){Py_tp_traverse, traverse};
        *end++ = (PyType_Slot){Py_tp_clear, clear};
        *end++ = (PyType_Slot){Py_tp_finalize, finalize};
    }
    /* Python 3.10 goes on using the name, so it is one that lasts. */
    const char *dot = strrchr(cls->name, '.'), *name = dot ? dot + 1 : cls->name;
    PyObject *bases EB_AUTO = bases_of(state, type);
    PyObject *module EB_AUTO = bases ? eb_module_name(state, type->scope) : NULL;
    PyObject *full = module ? PyUnicode_FromFormat("%U.%s", module, name) : NULL;
    if (!(state->slots[cls->slot + 1] = full)) return -1;
    PyType_Spec spec = {PyUnicode_AsUTF8AndSize(full, NULL), sizeof(eb_instance), 0, flags, slots};
    PyObject *made = state->slots[cls->slot] = spec.name ? PyType_FromModuleAndSpec(state->module, &spec, bases) : NULL;
    if (!made || (cls->copy && add_methods(made, copying))) return -1;
#ifndef Py_LIMITED_API
    ((PyTypeObject *)made)->tp_vectorcall = (vectorcallfunc)type->construct;
    if (dot) {
        PyObject *qualified = PyUnicode_FromString(cls->name);
        if (!qualified) return -1;
        Py_SETREF(((PyHeapTypeObject *)made)->ht_qualname, qualified);
    }
#endif
    return eb_add(state, type->scope, name, Py_NewRef(made));
}

PyObject *eb_call_with_tuple(eb_function function, PyObject *self, PyObject *args, PyObject *keywords)
{
    Py_ssize_t count = EB_TUPLE_SIZE(args), named = keywords ? PyDict_Size(keywords) : 0;
    PyObject *flat[256], *key, *value;
    if (count + named > 255) return PyErr_Format(PyExc_TypeError, "too many arguments (%zd given)", count + named);
    if (named && !PyArg_ValidateKeywordArguments(keywords)) return NULL;
    PyObject *stable EB_AUTO = named ? PyDict_Copy(keywords) : NULL;
    PyObject *names EB_AUTO = stable ? PySequence_Tuple(stable) : NULL;
    if (named && !names) return NULL;
    for (Py_ssize_t i = 0; i < count; i++) flat[i] = EB_TUPLE_ITEM(args, i);
    for (Py_ssize_t position = 0, i = count; stable && PyDict_Next(stable, &position, &key, &value);) flat[i++] = value;
    return function(self, flat, count, names);
}

int eb_initialise(PyObject *self, PyObject *args, PyObject *keywords, eb_function constructor)
{
    return eb_status(eb_call_with_tuple(constructor, self, args, keywords));
}

PyObject *eb_copy_bytes(eb_context *cx, eb_class *cls, void *object)
{
    eb_blank blank;
    void *place = eb_reserve_slowly(&blank, cx->state, cls, NULL);
    if (!place) return NULL;
    memcpy(place, object, cls->size);
    return eb_finish(&blank, cls);
}

PyObject *eb_copy(PyObject *self, PyObject *memo)
{
    EB_CONTEXT(eb_state_of(self));
    eb_class *cls = eb_class_of(self);
    (void)memo;
    /* A copy of only the bound part would pass for the whole. */
    if (!cls || !cls->copy || eb_cx->state->slots[cls->slot] != (PyObject *)Py_TYPE(self)) {
        return PyErr_Format(PyExc_TypeError, "cannot copy an instance of %R", Py_TYPE(self));
    }
    void *object = eb_find_object(self, cls, 0);
    eb_cx->owner = self;
    PyObject *copy = object ? cls->copy(eb_cx, cls, object) : NULL;
    eb_link *link = eb_link_of(self);
    for (eb_kept *kept = copy && link ? link->kept : NULL; kept; kept = kept->next) {
        if (eb_keep(copy, kept->object, 1)) {
            Py_DECREF(copy);
            return NULL;
        }
    }
    return copy;
}

static EB_SELDOM PyObject *field_values(PyObject *self, int labelled)
{
    PyObject *values EB_AUTO = PyList_New(0);
    for (PyGetSetDef *field = eb_class_of(self)->fields; values && field && field->name; field++) {
        PyObject *value EB_AUTO = field->get(self, NULL);
        PyObject *listed EB_AUTO = value && PyMemoryView_Check(value) ? PyObject_CallMethod(value, "tolist", NULL) : Py_XNewRef(value);
        PyObject *item EB_AUTO = listed && labelled ? PyUnicode_FromFormat("%s=%R", field->name, listed) : Py_XNewRef(listed);
        if (!item || PyList_Append(values, item)) return NULL;
    }
    return values ? PyList_AsTuple(values) : NULL;
}

/* A class that derives from a plain struct inherits its slots, but has more to it. */
static int is_plain(PyObject *self) { return eb_class_of(self) && eb_class_of(self)->flags & EB_PLAIN; }

EB_SELDOM PyObject *eb_struct_repr(PyObject *self)
{
    if (!is_plain(self)) return ((reprfunc)PyType_GetSlot(&PyBaseObject_Type, Py_tp_repr))(self);
    if (Py_EnterRecursiveCall(" in repr")) return NULL;
    PyObject *fields EB_AUTO = field_values(self, 1);
    Py_LeaveRecursiveCall();
    PyObject *comma EB_AUTO = fields ? PyUnicode_FromString(", ") : NULL;
    PyObject *joined EB_AUTO = comma ? PyUnicode_Join(comma, fields) : NULL;
    PyObject *name EB_AUTO = joined ? PyObject_GetAttrString((PyObject *)Py_TYPE(self), "__qualname__") : NULL;
    return name ? PyUnicode_FromFormat("%S(%U)", name, joined) : NULL;
}

EB_SELDOM PyObject *eb_struct_reduce(PyObject *self, PyObject *unused)
{
    if (!is_plain(self) || eb_state_of(self)->slots[eb_class_of(self)->slot] != (PyObject *)Py_TYPE(self)) return refuse_pickling(self, unused);
    return Py_BuildValue("ON", Py_TYPE(self), field_values(self, 0));
}

int eb_set_fields(PyObject *self, PyObject *const *values, int count)
{
    PyGetSetDef *fields = eb_class_of(self)->fields;
    for (int i = 0; i < count; i++) {
        if (values[i] && fields[i].set(self, values[i], NULL)) return -1;
    }
    return 0;
}

int eb_as_truth(PyObject *result)
{
    PyObject *given EB_AUTO = result;
    return given ? PyObject_IsTrue(given) : -1;
}
