/* Calls from native code into Python, on any thread. */
#ifndef EXTBUILD_CALLBACKS_H
#define EXTBUILD_CALLBACKS_H

#include "objects.h"

EB_BEGIN

typedef struct eb_callback {
    PyObject *callable, *module;
    eb_state *state;
    int references;
    PyThreadState *caller; /* that of the call that it was passed to, while that runs */
    PyObject *error;   /* for that call, from another thread */
    uintptr_t token;   /* what C has in place of a pointer to this, or 0 */
    struct eb_callback *next_token;
    eb_link *home;     /* the object that stores it, through which the collector sees it */
    struct eb_callback *next_at_home;
} eb_callback;

void eb_enable_callbacks(void);
/* A callback with a token can be found by it, for as long as it lives. */
int eb_load_callback(eb_state *state, PyObject *object, int with_token, eb_callback **callback);
void eb_release_callback(eb_callback *callback) EB_NOTHROW;
/* Notes that an object, which may be NULL, has stored it. With a token, that also keeps it. */
void eb_house_callback(eb_callback *callback, PyObject *keeper);
/* Ends the wait, and raises what the callback raised on another thread. */
void eb_collect_callback(eb_callback *callback);

void eb_end_callback(eb_callback *callback) EB_NOTHROW;
static inline void eb_drop_callback(eb_callback **callback)
{
    if (*callback) eb_end_callback(*callback);
}

#if PY_VERSION_HEX < 0x030d0000
#define EB_ATTACHED_THREAD _PyThreadState_UncheckedGet
#else
#define EB_ATTACHED_THREAD PyThreadState_GetUnchecked
#endif

/* Returns the thread's state if this is within the call that the callback was passed to, and
 * has the GIL. That call holds a reference, so no lock and no count is needed. */
#if !defined(Py_LIMITED_API) && PY_VERSION_HEX >= 0x030c0000
static inline PyThreadState *eb_caller_of(eb_callback *callback)
{
    PyThreadState *thread = EB_ATTACHED_THREAD();
    return thread == __atomic_load_n(&callback->caller, __ATOMIC_RELAXED) ? thread : NULL;
}
#define EB_IS_RAISING(thread) ((thread)->current_exception != NULL)
#else
static inline PyThreadState *eb_caller_of(eb_callback *callback EB_UNUSED) { return NULL; }
#define EB_IS_RAISING(thread) (PyErr_Occurred() != NULL)
#endif
static inline void *eb_token(eb_callback *callback) { return callback ? (void *)callback->token : NULL; }

/* A visit is a stay in Python. An exception stays set on a thread that Python called from,
 * where it skips later callbacks and comes out of the outer call. */
typedef struct {
    eb_callback *callback;
    PyThreadState *created; /* for a thread that had no state */
    PyThreadState *caller;  /* if the visit is within the callback's own call */
    int entered, was_locked, owns_callback;
} eb_visit;

/* Set for good once a callback has left an exception. Until then no call need look for one. */
extern int eb_some_callback_failed;
static inline int eb_callback_failed(void) { return EB_UNLIKELY(__atomic_load_n(&eb_some_callback_failed, __ATOMIC_RELAXED)) && PyErr_Occurred(); }

/* These return whether to go on and call. */
int eb_enter_python(eb_visit *visit, eb_state *state, eb_callback *callback) EB_NOTHROW;
int eb_enter_from_afar(eb_visit *visit, eb_callback *callback) EB_NOTHROW;
int eb_enter_by_token(eb_visit *visit, void *token) EB_NOTHROW;
void eb_leave_python(eb_visit *visit) EB_NOTHROW;

static inline int eb_enter_callback(eb_visit *visit, eb_callback *callback)
{
    if (!(visit->caller = eb_caller_of(callback))) return eb_enter_from_afar(visit, callback);
    visit->callback = callback;
    visit->was_locked = 1;
    return !EB_IS_RAISING(visit->caller) && !__atomic_load_n(&callback->error, __ATOMIC_RELAXED);
}

static inline void eb_end_visit(eb_visit *visit)
{
    if (!visit->caller || EB_IS_RAISING(visit->caller)) eb_leave_python(visit);
}
#define EB_VISIT eb_visit eb_stay EB_CLEANUP(eb_end_visit) = {NULL, NULL, NULL, 0, 0, 0}
/* Whether a C++ exception would reach a wrapper, and carry the Python one out. */
int eb_may_throw(const eb_visit *visit) EB_NOTHROW;

/* Calls, unless the last argument is NULL, and drops the arguments. args[-1] is scratch. */
PyObject *eb_invoke(PyObject *callable, PyObject **args, Py_ssize_t count, int lends) EB_NOTHROW;

/* While Python calls a virtual's wrapper, the override must not call Python for it again. */
typedef struct { PyObject *self; const char *name; } eb_direct;
extern __thread eb_direct eb_direct_call;
static inline void eb_end_direct(eb_direct *outer) { eb_direct_call = *outer; }
#define EB_DIRECT(instance, method) eb_direct eb_outer EB_CLEANUP(eb_end_direct) = eb_direct_call; eb_direct_call.self = instance, eb_direct_call.name = method
/* Returns the bound method that overrides, or NULL. For a pure virtual, NULL is an error. */
PyObject *eb_find_override(PyObject *self, PyObject *name, int pure) EB_NOTHROW;

static inline void eb_allow_throw(int *unused EB_UNUSED) { eb_no_throw--; }
#define EB_NO_THROW int eb_quiet EB_CLEANUP(eb_allow_throw) = eb_no_throw++

/* These need no GIL. */
void eb_drop_anywhere(eb_state *state, PyObject *object, eb_pin pin) EB_NOTHROW;
void eb_override_destroyed(eb_state *state, PyObject *self) EB_NOTHROW;

EB_END

#ifdef __cplusplus
// Carries a Python exception out. It is no std::exception, which libraries tend to swallow.
struct eb_python_error {};

inline void eb_throw_if_allowed(const eb_visit *visit)
{
    if (eb_may_throw(visit) && !std::uncaught_exceptions()) throw eb_python_error();
}

// The copies of a std::function share a callback.
class eb_callable {
public:
    eb_callback *callback;
    // No other thread can have met a callback that was just loaded.
    explicit eb_callable(eb_callback *loaded) noexcept : callback(loaded) { callback->references++; }
    eb_callable(const eb_callable &other) noexcept : callback(other.callback) { __atomic_add_fetch(&callback->references, 1, __ATOMIC_RELAXED); }
    eb_callable(eb_callable &&other) noexcept : callback(other.callback) { other.callback = nullptr; }
    eb_callable &operator=(const eb_callable &) = delete;
    ~eb_callable()
    {
        if (!callback) return;
        if (eb_caller_of(callback) && __atomic_load_n(&callback->references, __ATOMIC_ACQUIRE) == 2) callback->references = 1;
        else eb_release_callback(callback);
    }
};

// libstdc++ keeps a functor within the std::function, and off the heap, if this trait says that it may move.
#ifdef __GLIBCXX__
#define EB_RELOCATABLE(Functor) template <> struct std::__is_location_invariant<Functor> : std::true_type {}
#else
#define EB_RELOCATABLE(Functor) struct eb_callback
#endif

// The part of an object that knows the instance of a Python subclass.
struct eb_overrides {
    eb_state *eb_home = nullptr;
    PyObject *eb_owner = nullptr;
    virtual ~eb_overrides() { if (eb_owner) eb_override_destroyed(eb_home, eb_owner); }
};

// The deleter of a shared_ptr to an object that an instance holds.
struct eb_instance_deleter {
    eb_state *state;
    PyObject *instance;
    eb_pin pin;
    void operator()(const void *) const noexcept { eb_drop_anywhere(state, instance, pin); }
};
#endif

#endif
