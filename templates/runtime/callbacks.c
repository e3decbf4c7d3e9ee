#include "callbacks.h"

#include <pthread.h>

__thread eb_direct eb_direct_call;
int eb_some_callback_failed;

/* Guards the tokens and the homes' lists. Nothing that can wait runs under it. */
static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
enum { BUCKETS = 1024 };
static eb_callback *by_token[BUCKETS];
static uintptr_t last_token;
static eb_callback *spare; /* the memory of the callback that was dropped last */

/* Takes the GIL, unless Python is shutting down. */
static int attach(eb_visit *visit, PyInterpreterState *interpreter)
{
    if (!Py_IsInitialized()) return 0;
#if !defined(Py_LIMITED_API) && PY_VERSION_HEX >= 0x030c0000
    if (EB_ATTACHED_THREAD()) return visit->was_locked = 1;
#endif
    if (PyGILState_GetThisThreadState()) {
        pthread_cleanup_push(eb_wait_forever, NULL);
        visit->was_locked = PyGILState_Ensure() == PyGILState_LOCKED;
        pthread_cleanup_pop(0);
    } else {
        __atomic_add_fetch(&eb_visiting_threads, 1, __ATOMIC_SEQ_CST);
        if (!interpreter || !Py_IsInitialized() || !(visit->created = PyThreadState_New(interpreter))) {
            __atomic_sub_fetch(&eb_visiting_threads, 1, __ATOMIC_SEQ_CST);
            return 0;
        }
        eb_restore_thread(visit->created);
    }
    return visit->entered = 1;
}

static PyObject *take_error(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback) PyException_SetTraceback(value, traceback);
    Py_DECREF(type);
    Py_XDECREF(traceback);
    return value;
}

static void restore_error(PyObject *error) { PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(error)), error, PyException_GetTraceback(error)); }

/* On a native thread, an exception goes to the call that waits, or else to sys.unraisablehook. */
static void hand_over_error(eb_callback *callback)
{
    PyObject *error = take_error();
    pthread_mutex_lock(&registry);
    int awaited = callback && callback->caller, first = awaited && !callback->error;
    if (first) __atomic_store_n(&callback->error, error, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&registry);
    if (!awaited) {
        restore_error(error);
        PyErr_WriteUnraisable(callback ? callback->callable : NULL);
    } else if (!first) {
        Py_DECREF(error);
    }
}

void eb_leave_python(eb_visit *visit)
{
    if ((visit->entered || visit->was_locked) && PyErr_Occurred()) {
        __atomic_store_n(&eb_some_callback_failed, 1, __ATOMIC_RELAXED);
        if (visit->created) hand_over_error(visit->callback);
    }
    if (visit->owns_callback) eb_release_callback(visit->callback);
    if (visit->created) {
        PyThreadState_Clear(visit->created);
#ifdef Py_LIMITED_API
        PyThreadState_Delete(PyEval_SaveThread());
#else
        PyThreadState_DeleteCurrent();
#endif
        __atomic_sub_fetch(&eb_visiting_threads, 1, __ATOMIC_SEQ_CST);
    } else if (visit->entered) {
        PyGILState_Release(visit->was_locked ? PyGILState_LOCKED : PyGILState_UNLOCKED);
    }
}

int eb_enter_python(eb_visit *visit, eb_state *state, eb_callback *callback)
{
    visit->callback = callback;
    if (!Py_IsInitialized() || !attach(visit, state->interpreter)) return 0;
    return !PyErr_Occurred() && !(callback && __atomic_load_n(&callback->error, __ATOMIC_RELAXED));
}

int eb_enter_from_afar(eb_visit *visit, eb_callback *callback)
{
    /* The callable may replace the std::function that runs it. */
    __atomic_add_fetch(&callback->references, 1, __ATOMIC_RELAXED);
    visit->owns_callback = 1;
    return eb_enter_python(visit, callback->state, callback);
}

int eb_enter_by_token(eb_visit *visit, void *token)
{
    pthread_mutex_lock(&registry);
    eb_callback *callback = by_token[(uintptr_t)token % BUCKETS];
    while (callback && callback->token != (uintptr_t)token) callback = callback->next_token;
    int near = callback && eb_caller_of(callback);
    if (callback && !near) __atomic_add_fetch(&callback->references, 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&registry);
    if (near) return eb_enter_callback(visit, callback);
    if ((visit->owns_callback = callback != NULL)) return eb_enter_python(visit, callback->state, callback);
    if (attach(visit, NULL) && !PyErr_Occurred()) {
        PyErr_SetString(PyExc_RuntimeError, "a callback was called after the function that took it had returned: list it under `keeps` for that function");
    }
    return 0;
}

int eb_may_throw(const eb_visit *visit) { return visit->was_locked && !eb_no_throw; }

int eb_load_callback(eb_state *state, PyObject *object, int with_token, eb_callback **loaded)
{
    if (!EB_SLOT(Py_TYPE(object), tp_call)) return eb_expected("a callable", object);
    eb_callback *callback = *loaded = EB_REUSES && eb_sole && spare ? spare : PyMem_Malloc(sizeof *callback);
    if (EB_REUSES && callback == spare) spare = NULL;
    if (!callback) {
        PyErr_NoMemory();
        return -1;
    }
    *callback = (eb_callback){.callable = Py_NewRef(object), .module = Py_NewRef(state->module), .state = state, .references = 1, .caller = PyThreadState_Get()};
    if (with_token) {
        pthread_mutex_lock(&registry);
        callback->token = ++last_token;
        callback->next_token = by_token[callback->token % BUCKETS];
        by_token[callback->token % BUCKETS] = callback;
        pthread_mutex_unlock(&registry);
    }
    return 0;
}

/* Returns whether that was the last reference, which takes the callback off the lists. */
static inline __attribute__((always_inline)) int unreference(eb_callback *callback)
{
    if (!callback->token && !callback->home) {
        return __atomic_load_n(&callback->references, __ATOMIC_ACQUIRE) == 1 || __atomic_sub_fetch(&callback->references, 1, __ATOMIC_ACQ_REL) == 0;
    }
    pthread_mutex_lock(&registry);
    int last = __atomic_sub_fetch(&callback->references, 1, __ATOMIC_ACQ_REL) == 0;
    eb_callback **entry;
    if (last && callback->token) {
        for (entry = &by_token[callback->token % BUCKETS]; *entry != callback;) entry = &(*entry)->next_token;
        *entry = callback->next_token;
    }
    if (last && callback->home) {
        for (entry = &callback->home->callbacks; *entry != callback;) entry = &(*entry)->next_at_home;
        *entry = callback->next_at_home;
    }
    pthread_mutex_unlock(&registry);
    return last;
}

static void destroy(eb_callback *callback)
{
    PyObject *callable = callback->callable, *module = callback->module;
    if (EB_REUSES && eb_sole && !spare) spare = callback;
    else PyMem_Free(callback);
    Py_DECREF(callable);
    Py_DECREF(module);
}

void eb_end_callback(eb_callback *callback)
{
    if (callback->caller) eb_collect_callback(callback);
    if (unreference(callback)) destroy(callback);
}

void eb_release_callback(eb_callback *callback)
{
    EB_VISIT;
    /* The collector must not see a home's list change under it, so that needs the GIL. */
    int attached = Py_IsInitialized() && callback->home && attach(&eb_stay, callback->state->interpreter);
    if (!Py_IsInitialized() || !unreference(callback) || (!attached && !attach(&eb_stay, callback->state->interpreter))) return;
    destroy(callback);
}

void eb_house_callback(eb_callback *callback, PyObject *keeper)
{
    if (!callback) return;
    eb_link *home = eb_root_link(keeper);
    if (callback->token) __atomic_add_fetch(&callback->references, 1, __ATOMIC_RELAXED);
    if (!home || !home->object) return;
    pthread_mutex_lock(&registry);
    callback->home = home;
    callback->next_at_home = home->callbacks;
    home->callbacks = callback;
    pthread_mutex_unlock(&registry);
}

void eb_collect_callback(eb_callback *callback)
{
    if (!callback || !callback->caller) return;
#ifdef Py_GIL_DISABLED
    pthread_mutex_lock(&registry);
#endif
    PyObject *error = callback->error;
    callback->error = NULL;
    __atomic_store_n(&callback->caller, NULL, __ATOMIC_RELAXED);
#ifdef Py_GIL_DISABLED
    pthread_mutex_unlock(&registry);
#endif
    if (error) __atomic_store_n(&eb_some_callback_failed, 1, __ATOMIC_RELAXED);
    if (error && PyErr_Occurred()) Py_DECREF(error);
    else if (error) restore_error(error);
}

static int traverse_home(eb_link *home, visitproc visit, void *arg)
{
    for (eb_callback *callback = home->callbacks; callback; callback = callback->next_at_home) Py_VISIT(callback->callable);
    return 0;
}

static void leave_home(eb_link *home)
{
    for (;;) {
        pthread_mutex_lock(&registry);
        eb_callback *callback = home->callbacks;
        int kept = callback && callback->token;
        if (callback) home->callbacks = callback->next_at_home, callback->home = NULL;
        pthread_mutex_unlock(&registry);
        if (!callback) return;
        if (kept) eb_release_callback(callback);
    }
}

void eb_enable_callbacks(void) { eb_callback_hooks = (struct eb_callback_hooks){traverse_home, leave_home}; }

static inline __attribute__((always_inline)) PyObject *call(PyObject *callable, PyObject **args, Py_ssize_t count)
{
#if defined(Py_LIMITED_API) && Py_LIMITED_API < 0x030c0000
    PyObject *tuple EB_AUTO = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) EB_TUPLE_SET(tuple, i, Py_NewRef(args[i]));
    return tuple ? PyObject_Call(callable, tuple, NULL) : NULL;
#else
#ifndef Py_LIMITED_API
    /* A function of Python's needs none of PyObject_Vectorcall's checks. */
    if (PyFunction_Check(callable)) return ((PyFunctionObject *)callable)->vectorcall(callable, args, (size_t)count | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL);
#endif
    return PyObject_Vectorcall(callable, args, (size_t)count | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL);
#endif
}

PyObject *eb_invoke(PyObject *callable, PyObject **args, Py_ssize_t count, int lends)
{
    PyObject *volatile result = NULL;
    if (!count || args[count - 1]) {
        /* What the callable calls in turn has wrappers of its own to catch for it. */
        int no_throw = eb_no_throw;
        if (no_throw) eb_no_throw = 0;
#if EB_API < 0x030e0000
        pthread_cleanup_push(eb_wait_forever, NULL);
        result = call(callable, args, count);
        pthread_cleanup_pop(0);
#else
        result = call(callable, args, count);
#endif
        if (no_throw) eb_no_throw = no_throw;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (lends && args[i] != result) eb_revoke(args[i]);
        Py_XDECREF(args[i]);
    }
    return result;
}

PyObject *eb_find_override(PyObject *self, PyObject *name, int pure)
{
    int direct = eb_direct_call.self == self && !strcmp(eb_direct_call.name, PyUnicode_AsUTF8AndSize(name, NULL));
    if (direct) eb_direct_call.self = NULL;
    /* An instance that is being dropped must not come back to life. */
    PyObject *method = direct || !Py_REFCNT(self) ? NULL : PyObject_GetAttr(self, name);
    if (!method && PyErr_ExceptionMatches(PyExc_AttributeError)) PyErr_Clear();
    if (method && PyCFunction_Check(method) && PyCFunction_GetSelf(method) == self) Py_CLEAR(method);
    if (!method && pure && !PyErr_Occurred()) PyErr_Format(PyExc_NotImplementedError, "%R does not implement the pure virtual %U()", Py_TYPE(self), name);
    return method;
}

void eb_drop_anywhere(eb_state *state, PyObject *object, eb_pin pin)
{
    EB_VISIT;
    if (!Py_IsInitialized() || !attach(&eb_stay, state->interpreter)) return;
    eb_unpin(&pin);
    Py_DECREF(object);
}

void eb_override_destroyed(eb_state *state, PyObject *self)
{
    /* If the instance is destroying it, the link has no object any more. */
    if (!Py_IsInitialized() || !eb_link_of(self)->object) return;
    eb_link *link = eb_link_of(self);
    int given_away = !link->release;
    link->object = NULL;
    link->release = NULL;
    if (given_away) eb_drop_anywhere(state, self, (eb_pin){NULL, NULL});
}
