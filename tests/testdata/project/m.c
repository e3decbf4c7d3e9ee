/* The module m, whose attribute `value` is what another source's value() returns. */
#include <Python.h>

long value(void);

static int populate(PyObject *module) { return PyModule_AddIntConstant(module, "value", value()); }

static PyModuleDef_Slot slots[] = {{Py_mod_exec, populate}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "m", .m_slots = slots};

PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }
