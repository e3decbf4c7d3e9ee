/* The module's state, its attributes, and the lists of what calls keep alive. */
#include <pthread.h>
#include <unistd.h>

eb_state *eb_sole;

eb_state *eb_find_state(PyObject *self)
{
    if (PyModule_Check(self)) return PyModule_GetState(self);
    /* Types that Python code derived have no module, and other extensions' have another. */
    PyTypeObject *type = PyType_Check(self) ? (PyTypeObject *)self : Py_TYPE(self);
    for (; type; type = EB_SLOT(type, tp_base)) {
        if (!(PyType_GetFlags(type) & Py_TPFLAGS_IMMUTABLETYPE)) continue;
        PyObject *module = PyType_GetModule(type);
        if (module && PyModule_GetDef(module) == eb_glue.definition) return PyModule_GetState(module);
        PyErr_Clear();
    }
    Py_FatalError("extbuild: an object has outlived its module");
}

EB_SELDOM eb_state *eb_start(PyObject *module)
{
    static int started;
    eb_state *state = PyModule_GetState(module);
    state->module = module;
    state->interpreter = PyInterpreterState_Get();
    if (__atomic_fetch_add(&started, 1, __ATOMIC_SEQ_CST) == 0) __atomic_store_n(&eb_sole, state, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&started, __ATOMIC_SEQ_CST) > 1) __atomic_store_n(&eb_sole, NULL, __ATOMIC_SEQ_CST);
    const char *name = eb_glue.spellings;
    for (int i = 0; i < eb_glue.names; i++, name += strlen(name) + 1) {
        if (!(state->slots[i] = PyUnicode_InternFromString(name))) return NULL;
    }
    return state;
}

int eb_traverse_module(PyObject *module, visitproc visit, void *arg)
{
    eb_state *state = PyModule_GetState(module);
    for (int i = 0; i < EB_HELPERS; i++) Py_VISIT(state->helpers[i]);
    for (int i = 0; i < eb_glue.slots; i++) Py_VISIT(state->slots[i]);
    return 0;
}

/* There is no m_clear: the types break the cycles, and the state stays whole to the end. */
EB_SELDOM void eb_free_module(void *module)
{
    eb_state *state = PyModule_GetState(module);
    if (eb_sole == state) __atomic_store_n(&eb_sole, NULL, __ATOMIC_SEQ_CST);
    for (int i = 0; i < EB_HELPERS; i++) Py_CLEAR(state->helpers[i]);
    for (int i = 0; i < eb_glue.slots; i++) Py_CLEAR(state->slots[i]);
}

PyObject *eb_scope(eb_state *state, int slot) { return slot == EB_TOP ? state->module : state->slots[slot]; }

EB_SELDOM PyObject *eb_module_name(eb_state *state, int scope)
{
    PyObject *holder = eb_scope(state, scope);
    return PyObject_GetAttrString(holder, PyType_Check(holder) ? "__module__" : "__name__");
}

EB_SELDOM int eb_add(eb_state *state, int scope, const char *name, PyObject *value)
{
    PyObject *holder = eb_scope(state, scope);
    PyObject *attributes = value ? PyObject_GenericGetDict(holder, NULL) : NULL;
    int status = attributes ? PyDict_SetItemString(attributes, name, value) : -1;
    if (PyType_Check(holder)) PyType_Modified((PyTypeObject *)holder);
    Py_XDECREF(attributes);
    Py_XDECREF(value);
    return status;
}

EB_SELDOM PyObject *eb_constant(PyObject *value)
{
    if (value || !PyErr_ExceptionMatches(PyExc_UnicodeDecodeError)) return value;
    PyObject *type EB_AUTO, *error EB_AUTO, *traceback EB_AUTO;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    return PyUnicodeDecodeError_GetObject(error);
}

EB_SELDOM int eb_add_submodule(eb_state *state, int scope, const char *name, int slot)
{
    PyObject *outer EB_AUTO = eb_module_name(state, scope);
    PyObject *full EB_AUTO = outer ? PyUnicode_FromFormat("%U.%s", outer, name) : NULL;
    if (!full || !(state->slots[slot] = PyModule_NewObject(full))) return -1;
    if (PyDict_SetItem(PyImport_GetModuleDict(), full, state->slots[slot])) return -1;
    return eb_add(state, scope, name, Py_NewRef(state->slots[slot]));
}

/* Each function's self is the top module, wherever it stands, since that has the state. */
EB_SELDOM int eb_add_functions(eb_state *state, int scope, PyMethodDef *functions)
{
    PyObject *module EB_AUTO = eb_module_name(state, scope);
    if (!module) return -1;
    for (; functions->ml_name; functions++) {
        PyObject *function = PyCFunction_NewEx(functions, state->module, module);
        if (function && PyType_Check(eb_scope(state, scope))) {
            PyObject *bare EB_AUTO = function;
            PyObject *wrap = PyDict_GetItemString(PyEval_GetBuiltins(), "staticmethod");
            function = PyObject_CallFunctionObjArgs(wrap, bare, NULL);
        }
        if (eb_add(state, scope, functions->ml_name, function)) return -1;
    }
    return 0;
}

int eb_keep_in(eb_kept **list, PyObject *object, eb_pin pin)
{
    eb_kept *kept = PyMem_Malloc(sizeof *kept);
    if (!kept) {
        eb_unpin(&pin);
        PyErr_NoMemory();
        return -1;
    }
    *kept = (eb_kept){*list, Py_NewRef(object), pin};
    while (!__atomic_compare_exchange_n(list, &kept->next, kept, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    return 0;
}

int eb_hold(eb_context *cx, PyObject *object) { return eb_keep_in(&cx->held, object, (eb_pin){NULL, NULL}); }

void eb_release_kept(eb_kept *list)
{
    /* A long chain of objects that keep each other would overflow the stack. */
    static _Thread_local struct { int depth; eb_kept *deferred; } thread;
    thread.depth++;
    while (list) {
        eb_kept *kept = list;
        list = kept->next;
        if (thread.depth > 32) {
            kept->next = thread.deferred;
            thread.deferred = kept;
            continue;
        }
        eb_unpin(&kept->pin);
        Py_DECREF(kept->object);
        PyMem_Free(kept);
        if (!list && thread.depth == 1) {
            list = thread.deferred;
            thread.deferred = NULL;
        }
    }
    thread.depth--;
}

void eb_wait_forever(void *unused EB_UNUSED)
{
    for (;;) pause();
}

void eb_restore_thread(PyThreadState *thread)
{
    pthread_cleanup_push(eb_wait_forever, NULL);
    PyEval_RestoreThread(thread);
    pthread_cleanup_pop(0);
}

static void release_capsule(PyObject *capsule)
{
    ((eb_release)PyCapsule_GetContext(capsule))(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *eb_capsule(eb_owned *owned)
{
    PyObject *capsule = PyCapsule_New(owned->pointer, NULL, release_capsule);
    if (capsule) {
        PyCapsule_SetContext(capsule, (void *)owned->release);
        owned->pointer = NULL;
    }
    return capsule;
}
