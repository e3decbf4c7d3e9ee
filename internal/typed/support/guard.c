/* Python prefers a binary to the .py beside it. So a binary compares that file with the one it
   was made of, and after an edit has Python run the file instead. */

#include <Python.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "guard.h"
#include "loader.h"

#define MODULUS ((1ULL << 55) - 55) /* a prime */

void *eb_call_loader(const char *function, void *first, void *second) {
    PyObject *code = Py_CompileString(eb_loader_text, "<extbuild loader>", Py_file_input);
    PyObject *names = code ? Py_BuildValue("{sO}", "__builtins__", PyEval_GetBuiltins()) : NULL;
    PyObject *ran = names ? PyEval_EvalCode(code, names, names) : NULL;
    PyObject *result = ran ? PyObject_CallFunctionObjArgs(PyDict_GetItemString(names, function), first, second, NULL) : NULL;
    Py_XDECREF(ran);
    Py_XDECREF(names);
    Py_XDECREF(code);
    return result;
}

int eb_run_source(void *module) {
    PyObject *result = eb_call_loader("run_source", module, NULL);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static PyModuleDef_Slot interpreted_slots[] = {
    {Py_mod_exec, (void *)eb_run_source},
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};

static PyModuleDef interpreted = {PyModuleDef_HEAD_INIT, .m_name = "interpreted", .m_slots = interpreted_slots};

/* dladdr would be shorter, but ties the binary to the glibc that it was built with. */
static int note_own_path(struct dl_phdr_info *binary, size_t size, void *path) {
    (void)size;
    for (int i = 0; i < binary->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &binary->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (uintptr_t)&interpreted - (binary->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            *(const char **)path = binary->dlpi_name;
            return 1;
        }
    }
    return 0;
}

/* A source that is absent shadows nothing. */
static int has_changed(const char *path, unsigned long long fingerprint) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return 0;
    unsigned char chunk[4096];
    unsigned long long found = 1;
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        for (size_t i = 0; i < size; i++)
            found = (found << 8 | chunk[i]) % MODULUS;
    fclose(file);
    return found != fingerprint;
}

void *eb_guard(const eb_source *sources, int depth, void *(*init)(void)) {
    const char *own = "";
    dl_iterate_phdr(note_own_path, &own);
    int root = (int)strlen(own);
    for (int slashes = 0; root > 0 && (own[root - 1] != '/' || slashes++ < depth);)
        root--;
    for (; sources->path; sources++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%.*s%s", root, own, sources->path) >= (int)sizeof path || !has_changed(path, sources->fingerprint))
            continue;
        if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s has changed since it was compiled, so the source runs instead: run `extbuild build`", path) < 0)
            return NULL;
        return PyModuleDef_Init(&interpreted);
    }
    return init();
}
