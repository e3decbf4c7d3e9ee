/* The core of the runtime: module state, arguments and errors. Every module has it.
 * A function that returns int gives 0, or -1 with an exception set. */
#ifndef EXTBUILD_H
#define EXTBUILD_H

/* libstdc++ wraps <math.h> and <stdlib.h> in far larger headers that Python.h has no use for. */
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS

#if defined(EB_PYTHON) && (PY_VERSION_HEX >> 16 != EB_PYTHON || defined(Py_GIL_DISABLED) != EB_FREE_THREADED || defined(Py_DEBUG) != EB_DEBUG)
#error "this Python.h or its pyconfig.h belongs to another interpreter than the one being built for"
#endif

#ifdef __cplusplus
#define EB_BEGIN _Pragma("GCC visibility push(hidden)") extern "C" {
#define EB_END } _Pragma("GCC visibility pop")
#define EB_NOTHROW noexcept
#else
#define EB_BEGIN _Pragma("GCC visibility push(hidden)")
#define EB_END _Pragma("GCC visibility pop")
#define EB_NOTHROW
#endif

#define EB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define EB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define EB_COLD __attribute__((cold))
#define EB_UNUSED __attribute__((unused))
#define EB_CLEANUP(function) __attribute__((cleanup(function), unused))

/* A large module calls its conversions, which compiles several times faster than inlining them. */
#ifdef EB_COMPACT
#define EB_INLINE static __attribute__((noinline, unused))
#define EB_MAKER static __attribute__((noinline, nothrow, unused))
#else
#define EB_INLINE static inline __attribute__((always_inline, unused))
#define EB_MAKER EB_INLINE
#endif

/* Large glue can be compiled in parts, side by side, or whole. */
#ifdef EB_PART
#define EB_IN_PART(part) (EB_PART == (part))
#else
#define EB_IN_PART(part) 1
#endif

/* The user's code comes before the wrappers, and keeps its own level. */
#if defined(EB_COMPACT) && defined(__OPTIMIZE__) && !defined(__clang__)
#define EB_WRAPPERS _Pragma("GCC optimize \"O1\"")
#else
#define EB_WRAPPERS
#endif

/* Optimising what runs once, or only to raise, would take longer than it could ever save. */
#ifdef __clang__
#define EB_SELDOM __attribute__((cold, optnone, noinline))
#else
#define EB_SELDOM __attribute__((cold, optimize("O0")))
#endif

#ifdef Py_LIMITED_API
#define EB_API Py_LIMITED_API
#define EB_TUPLE_SIZE PyTuple_Size
#define EB_TUPLE_ITEM PyTuple_GetItem
#define EB_TUPLE_SET (void)PyTuple_SetItem
#define EB_LIST_SET (void)PyList_SetItem
#define EB_SLOT(type, slot) PyType_GetSlot(type, Py_##slot)
#else
#define EB_API PY_VERSION_HEX
#define EB_TUPLE_SIZE PyTuple_GET_SIZE
#define EB_TUPLE_ITEM PyTuple_GET_ITEM
#define EB_TUPLE_SET PyTuple_SET_ITEM
#define EB_LIST_SET PyList_SET_ITEM
#define EB_SLOT(type, slot) ((void *)(type)->slot)
#endif

#ifdef Py_GIL_DISABLED
#define EB_COUNT(counter, step) __atomic_add_fetch(counter, step, __ATOMIC_SEQ_CST)
#else
#define EB_COUNT(counter, step) (*(counter) += (step))
#endif

#define EB_PARAMETERS PyObject *eb_self EB_UNUSED, PyObject *const *eb_args EB_UNUSED, Py_ssize_t eb_count EB_UNUSED, PyObject *eb_names EB_UNUSED
#define EB_ENTRY(function) (PyCFunction)(void (*)(void))(function)

EB_BEGIN

typedef PyObject *(*eb_function)(PyObject *, PyObject *const *, Py_ssize_t, PyObject *);
typedef void (*eb_release)(void *);

/* What the glue tells the runtime about its module. */
typedef struct {
    PyModuleDef *definition;
    int slots;                      /* how many objects the state holds */
    int names;                      /* how many of those, at the start, are interned names */
    const char *spellings;          /* the names, each ended by a NUL */
    const unsigned *keywords;       /* the slots of all signatures' parameter names */
    const unsigned char *kinds;     /* and what each takes, for parameters.h */
} eb_module;
extern const eb_module eb_glue;

enum { EB_BASE_TYPE, EB_ARRAY_TYPE, EB_VARIABLE_TYPE, EB_METACLASS, EB_HELPERS };

/* The state of the module in one interpreter. */
typedef struct {
    PyObject *module; /* borrowed */
    PyInterpreterState *interpreter;
    PyObject *helpers[EB_HELPERS];
    __extension__ PyObject *slots[];
} eb_state;

#define EB_STATE_SIZE(slots) (sizeof(eb_state) + (slots) * sizeof(PyObject *))
#define EB_TOP (-1) /* in place of a slot: the module itself */

/* The only state that there has ever been, or NULL. It spares nearly all lookups. */
extern eb_state *eb_sole;
eb_state *eb_find_state(PyObject *self) EB_NOTHROW __attribute__((pure));

static inline eb_state *eb_state_of(PyObject *self)
{
    eb_state *sole = __atomic_load_n(&eb_sole, __ATOMIC_RELAXED);
    return EB_LIKELY(sole) ? sole : eb_find_state(self);
}

eb_state *eb_start(PyObject *module);
int eb_traverse_module(PyObject *module, visitproc visit, void *arg);
void eb_free_module(void *module);
PyObject *eb_scope(eb_state *state, int slot);
PyObject *eb_module_name(eb_state *state, int scope);
/* Sets an attribute of a module or of a new type, and takes over the reference to value. */
int eb_add(eb_state *state, int scope, const char *name, PyObject *value);
/* A text constant that is not UTF-8 becomes bytes, so that the module still imports. */
PyObject *eb_constant(PyObject *value);
int eb_add_submodule(eb_state *state, int scope, const char *name, int slot);
int eb_add_functions(eb_state *state, int scope, PyMethodDef *functions);
int eb_add_exception(eb_state *state, int scope, const char *name, int slot, const char *doc, PyObject *base);
/* In variables.c: globals and static members that can change. */
int eb_add_variables(eb_state *state, int scope, PyGetSetDef *variables);

static inline void eb_drop(PyObject **object) { Py_XDECREF(*object); }
#define EB_AUTO EB_CLEANUP(eb_drop)

/* A pin counts a use of an object, and of the owner that lent it, so that neither is closed. */
typedef struct { int *uses, *lent; } eb_pin;

static inline void eb_unpin(eb_pin *pin)
{
    if (pin->uses) EB_COUNT(pin->uses, -1);
    if (pin->lent) EB_COUNT(pin->lent, -1);
    pin->uses = pin->lent = NULL;
}

/* Objects that native code points into. The collector can empty a list, but not this. */
typedef struct eb_kept {
    struct eb_kept *next;
    PyObject *object;
    eb_pin pin;
} eb_kept;
int eb_keep_in(eb_kept **list, PyObject *object, eb_pin pin);
void eb_release_kept(eb_kept *list);

/* What conversions share during one call. */
typedef struct {
    eb_state *state;
    PyObject *owner; /* what borrowed results depend on, or NULL */
    eb_kept *held;   /* lives until the call returns */
    int constant;    /* the owner is const, and so are its parts */
} eb_context;

static inline void eb_close_context(eb_context *context)
{
    if (EB_UNLIKELY(context->held)) eb_release_kept(context->held);
}
#define EB_CONTEXT(state) eb_context eb_here EB_CLEANUP(eb_close_context) = {state, NULL, NULL, 0}, *const eb_cx EB_UNUSED = &eb_here
int eb_hold(eb_context *cx, PyObject *object);

typedef struct {
    const char *name;
    unsigned first; /* of its parameters in eb_glue.keywords */
    unsigned char count, required;
} eb_signature;

/* Puts the arguments in the parameters' order, with NULL for those left out. */
PyObject *const *eb_arrange(PyObject *self, const eb_signature *signature, PyObject *const *args, Py_ssize_t count, PyObject *names, PyObject **sorted);
/* The same, which raises only if asked to complain. */
int eb_match(eb_state *state, const eb_signature *signature, PyObject *const *args, Py_ssize_t count, PyObject *names, PyObject **sorted, int complain);

/* Conversions raise short errors. These put the place in front. */
EB_COLD void eb_prefix(const char *format, ...);
EB_COLD PyObject *eb_blame(PyObject *self, const eb_signature *signature, int parameter) EB_NOTHROW;
EB_COLD int eb_blame_attribute(const char *name);
EB_COLD int eb_expected(const char *wanted, PyObject *given);
EB_COLD int eb_refuse_deletion(const char *name);
/* Raises for a call that met its fails-if. It takes over result, which may be NULL. */
EB_COLD PyObject *eb_failed(PyObject *type, const char *function, int error, PyObject *result);
EB_COLD PyObject *eb_raise(PyObject *type, const char *message);
EB_COLD PyObject *eb_raise_native(int kind, const char *message, int error);

EB_COLD PyObject *eb_new_exception(PyObject *type, const char *message);
/* These take over their last argument, which is NULL after an error. */
int eb_set_attribute(PyObject *object, const char *name, PyObject *value);
int eb_status(PyObject *result);

/* A thread that asks for the GIL during shutdown waits for ever, as in Python 3.14.
 * Before that, Python would unwind it through code that cannot be unwound. */
void eb_restore_thread(PyThreadState *thread) EB_NOTHROW;
void eb_wait_forever(void *unused);

static inline void eb_relock(PyThreadState **thread)
{
    if (*thread) eb_restore_thread(*thread);
    *thread = NULL;
}
#define EB_RELEASE_GIL PyThreadState *eb_thread EB_CLEANUP(eb_relock) = PyEval_SaveThread()
#define EB_ACQUIRE_GIL eb_relock(&eb_thread)

/* Memory that the library gave, and that goes back to it when the call ends. */
typedef struct { void *pointer; eb_release release; } eb_owned;

static inline void eb_give_back(eb_owned *owned)
{
    if (owned->pointer) owned->release(owned->pointer);
}
/* Moves the duty to a new object. */
PyObject *eb_capsule(eb_owned *owned);

EB_END

#include "scalars.h"
#include "parameters.h"
#ifdef __cplusplus
#include "extbuild.hpp"
#endif

#endif
