/* Starts one module of a group that mypyc compiled. mypyc's own shim wants the group's library
   at the top level, where it would clash with other projects' and be left out of bundles. */

#include <Python.h>

#include "guard.h"

#ifdef EB_LIBRARY_LINKED
PyObject *eb_compiled_init(void);

static PyObject *library(void) {
    PyObject *made = eb_compiled_init();
    if (made == NULL || PyModule_Check(made))
        return made;
    PyModuleDef *definition = (PyModuleDef *)made;
    PyObject *module = PyModule_New(definition->m_name);
    if (module != NULL && PyModule_ExecDef(module, definition) < 0)
        Py_CLEAR(module);
    return module;
}
#else
extern const char eb_library_name[];

static PyObject *library(void) { return PyUnicode_FromString(eb_library_name); }
#endif

/* Returns NULL without an error if the module is to run from its source. */
static void *find_entry(PyObject *spec) {
    PyObject *group = library();
    PyObject *capsule = group ? eb_call_loader("find_entry", spec, group) : NULL;
    void *entry = capsule && capsule != Py_None ? PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)) : NULL;
    Py_XDECREF(capsule);
    Py_XDECREF(group);
    return entry;
}

#ifdef Py_GIL_DISABLED
/* Here mypyc fills the module that it is given. */
static int execute(PyObject *module) {
    PyObject *spec = PyObject_GetAttrString(module, "__spec__");
    int (*fill)(PyObject *) = spec ? (int (*)(PyObject *))find_entry(spec) : NULL;
    Py_XDECREF(spec);
    return fill ? fill(module) : PyErr_Occurred() ? -1 : eb_run_source(module);
}
#else
/* Here mypyc makes the module itself. */
static int interpreted;

static PyObject *create(PyObject *spec, PyModuleDef *definition) {
    (void)definition;
    PyObject *(*make)(void) = (PyObject *(*)(void))find_entry(spec);
    interpreted = make == NULL;
    if (make)
        return make();
    PyObject *name = PyErr_Occurred() ? NULL : PyObject_GetAttrString(spec, "name");
    PyObject *module = name ? PyModule_NewObject(name) : NULL;
    Py_XDECREF(name);
    return module;
}

static int execute(PyObject *module) { return interpreted ? eb_run_source(module) : 0; }
#endif

static PyModuleDef_Slot slots[] = {
#ifndef Py_GIL_DISABLED
    {Py_mod_create, (void *)create},
#elif defined(EB_GIL_NOT_USED)
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
#ifdef Py_mod_multiple_interpreters
    {Py_mod_multiple_interpreters, Py_MOD_MULTIPLE_INTERPRETERS_NOT_SUPPORTED},
#endif
    {Py_mod_exec, (void *)execute},
    {0, NULL},
};

static PyModuleDef member = {PyModuleDef_HEAD_INIT, .m_name = "member", .m_slots = slots};

void *eb_member_init(void) { return PyModuleDef_Init(&member); }
