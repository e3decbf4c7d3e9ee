/* Instances of bound classes, and handles. */
#ifndef EXTBUILD_OBJECTS_H
#define EXTBUILD_OBJECTS_H

#include "extbuild.h"

EB_BEGIN

enum { /* of a class */
    EB_LINKED = 1,   /* its objects always have a link */
    EB_HEAP = 2,     /* and come from new */
    EB_TRACKED = 4,  /* the collector sees what they keep */
    EB_FINAL = 8,
    EB_PLAIN = 16,   /* its fields describe it in full */
    EB_UNLOCKED = 32 /* they are destroyed without the GIL */
};

typedef struct eb_class {
    const char *name; /* within its module */
    int slot;
    unsigned flags, size, alignment;
    eb_release destroy; /* in place; NULL if there is nothing to do */
    void *(*upcast)(void *object, const struct eb_class *base);
    /* Finds an object's most derived class, or the Python object that it belongs to. */
    struct eb_class *(*locate)(void **object, PyObject **existing);
    PyObject *(*copy)(eb_context *cx, struct eb_class *cls, void *object);
    PyGetSetDef *fields;
    void *spare; /* the memory of the instance that was dropped last */
} eb_class;
extern eb_class eb_classes[];

enum { /* of a link */
    EB_BORROWED = 1,
    EB_CONST = 2,
    EB_UNIQUE = 4,    /* holder came from new, and can be given away */
    EB_SHARED = 8,    /* holder is a shared_ptr<void> */
    EB_OVERRIDES = 16 /* the object calls its virtuals through Python */
};

/* A link describes an object that is not simply part of its instance. */
typedef struct eb_link {
    eb_class *cls;
    void *object;  /* NULL before it is made and after it is gone */
    void *address; /* where it was, which stays its identity */
    void *holder;
    eb_release release;
    PyObject *owner; /* the root of what it was borrowed from */
    eb_kept *kept;
    struct eb_callback *callbacks;
    unsigned flags;
    unsigned epoch; /* a loan ends when its owner's moves on */
    int uses, lent;
    int guarded; /* a destructor may follow its pointers, so the collector must not cut them */
} eb_link;

/* All types have this size, so that any can be bases together. An object that needs no
 * link follows it in the same allocation, and `link` is then its class plus one. */
typedef struct {
    PyObject_HEAD
    uintptr_t link;
    PyObject *weak_references;
} eb_instance;

#define EB_INLINE_TAG(cls) ((uintptr_t)(cls) + 1)
#define EB_INLINE_OBJECT(instance) ((void *)((eb_instance *)(instance) + 1))

/* Tools that count or poison memory must see every instance come and go. */
#if defined(Py_LIMITED_API) || defined(Py_GIL_DISABLED) || defined(Py_REF_DEBUG) || defined(__SANITIZE_ADDRESS__)
#define EB_REUSES 0
#else
#define EB_REUSES 1
#endif

/* Returns the link of what is known to be an instance, or NULL. */
static inline eb_link *eb_link_of(PyObject *instance)
{
    uintptr_t link = ((eb_instance *)instance)->link;
    return link & 1 ? NULL : (eb_link *)link;
}

void eb_dealloc(PyObject *self);
int eb_is_instance(PyObject *object);
eb_class *eb_class_of(PyObject *instance);
int eb_is_object_of(PyObject *instance, const eb_class *cls, const void *object);
int eb_is_const(PyObject *instance);
void *eb_find_object(PyObject *object, const eb_class *cls, int writes) EB_NOTHROW;

static inline void *eb_as_base(void *object, const eb_class *cls, const eb_class *base)
{
    return cls == base ? object : cls->upcast ? cls->upcast(object, base) : NULL;
}

EB_INLINE int eb_load_self(PyObject *self, const eb_class *cls, int writes, void **object)
{
    if (EB_LIKELY(((eb_instance *)self)->link == EB_INLINE_TAG(cls))) {
        *object = EB_INLINE_OBJECT(self);
        return 0;
    }
    return (*object = eb_find_object(self, cls, writes)) ? 0 : -1;
}

static inline int eb_is_plain(PyObject *given EB_UNUSED, const eb_class *cls EB_UNUSED)
{
#ifdef Py_LIMITED_API
    return 0;
#else
    return Py_TYPE(given)->tp_dealloc == eb_dealloc && ((eb_instance *)given)->link == EB_INLINE_TAG(cls);
#endif
}

EB_INLINE int eb_load_object(PyObject *given, const eb_class *cls, int writes, void **object)
{
    if (EB_LIKELY(eb_is_plain(given, cls))) {
        *object = EB_INLINE_OBJECT(given);
        return 0;
    }
    return (*object = eb_find_object(given, cls, writes)) ? 0 : -1;
}

/* These take any object, or NULL. */
eb_pin eb_pin_of(PyObject *object);
/* Pins an object for an array that points into it. */
eb_pin eb_lend(PyObject *object);
#define EB_PIN(name, object) eb_pin name EB_CLEANUP(eb_unpin) = eb_pin_of(object)
int eb_hold_pinned(eb_context *cx, PyObject *object);
/* Keeps an object for as long as the keeper's own, or for ever if there is no keeper. */
int eb_keep(PyObject *keeper, PyObject *object, int pinned);
eb_link *eb_root_link(PyObject *object);
/* Guards an object and all that it keeps. */
void eb_guard(PyObject *object);

/* An instance whose object is about to be constructed. */
typedef struct { PyObject *instance; int unfinished; } eb_blank;
void eb_abandon(PyObject *instance) EB_NOTHROW;
void *eb_reserve_slowly(eb_blank *blank, eb_state *state, eb_class *cls, PyObject *self) EB_NOTHROW;

static inline void eb_discard(eb_blank *blank)
{
    if (EB_UNLIKELY(blank->unfinished)) eb_abandon(blank->instance);
}
#define EB_BLANK eb_blank eb_new EB_CLEANUP(eb_discard) = {NULL, 0}

/* Returns where to construct. self is an instance to initialise, or else NULL or the type. */
EB_INLINE void *eb_reserve(eb_blank *blank, eb_state *state, eb_class *cls, PyObject *self)
{
#if EB_REUSES
    PyObject *type = state->slots[cls->slot], *spare = (PyObject *)cls->spare;
    if (EB_LIKELY(state == eb_sole && spare && (!self || self == type))) {
        cls->spare = NULL;
        spare->ob_refcnt = 1;
        Py_INCREF(type);
        blank->instance = spare;
        blank->unfinished = 1;
        return EB_INLINE_OBJECT(spare);
    }
#endif
    return eb_reserve_slowly(blank, state, cls, self);
}

EB_INLINE PyObject *eb_finish(eb_blank *blank, eb_class *cls)
{
    eb_link *link = (eb_link *)((eb_instance *)blank->instance)->link;
    if (link) link->object = link->holder = link->address;
    else ((eb_instance *)blank->instance)->link = EB_INLINE_TAG(cls);
    blank->unfinished = 0;
    return blank->instance;
}

/* Finishes with an object that lies elsewhere. */
PyObject *eb_adopt(eb_blank *blank, void *object, unsigned flags, void *holder, eb_release release);
/* Wraps an object that exists, or gives None for NULL. If that fails, it releases the holder. */
PyObject *eb_wrap(eb_context *cx, eb_class *cls, const void *object, unsigned flags, const void *holder, eb_release release);
/* Ties a new value that points into the context's owner to that. */
PyObject *eb_as_view(eb_context *cx, PyObject *made);

/* Checks that an object can be closed or given away, and reserves it for that. A class
 * without a virtual destructor can only be deleted as exactly what it is. */
int eb_claim(PyObject *object, int needs_new, const eb_class *exactly);
static inline void eb_unclaim(PyObject **claimed)
{
    if (*claimed) eb_link_of(*claimed)->object = eb_link_of(*claimed)->address;
}
/* Completes a claim: from here on, native code has the duty to release it. */
void eb_surrender(PyObject **claimed);
void eb_closed(PyObject *object);
int eb_invalidate(PyObject *object);
/* Ends a loan that was made for the length of a callback. */
void eb_revoke(PyObject *object);

typedef struct {
    eb_class *cls;
    int scope, base_count;
    const int *bases; /* slots */
    PyType_Slot *slots;
    eb_function construct; /* its count has vectorcall's flag */
} eb_type;
int eb_add_class(eb_state *state, const eb_type *type);
PyObject *eb_call_with_tuple(eb_function function, PyObject *self, PyObject *args, PyObject *keywords);
int eb_initialise(PyObject *self, PyObject *args, PyObject *keywords, eb_function constructor);
#define EB_DROP_VECTORCALL_FLAG eb_count &= PY_SSIZE_T_MAX

/* Slots and methods that types share. */
int eb_as_truth(PyObject *result);
PyObject *eb_copy(PyObject *self, PyObject *memo);
/* The `copy` of a class that is trivially copyable. */
PyObject *eb_copy_bytes(eb_context *cx, eb_class *cls, void *object);
PyObject *eb_struct_repr(PyObject *self);
PyObject *eb_struct_reduce(PyObject *self, PyObject *unused);
int eb_set_fields(PyObject *self, PyObject *const *values, int count);
PyObject *eb_enter(PyObject *self, PyObject *unused);
PyObject *eb_exit(PyObject *self, PyObject *args);
PyObject *eb_compare_addresses(PyObject *left, PyObject *right, int operation);
Py_hash_t eb_hash_address(PyObject *self);

/* Set by callbacks.c, if it is linked. */
extern struct eb_callback_hooks {
    int (*traverse)(eb_link *link, visitproc visit, void *arg);
    void (*detach)(eb_link *link);
} eb_callback_hooks;
/* Set by a module that uses shared_ptr. */
extern long (*eb_count_owners)(void *holder);
/* How many native threads are in Python, or waiting to enter. */
extern int eb_visiting_threads;
/* Above zero while a callback on this thread must not throw. */
extern __thread int eb_no_throw;

/* In operators.c. */
PyObject *eb_binary(PyObject *left, PyObject *right, const eb_class *cls, eb_function forward, eb_function reflected);
/* The functions are those of <, <=, ==, !=, > and >=, or NULL. */
PyObject *eb_compare(PyObject *left, PyObject *right, int operation, const eb_function functions[6]);
Py_ssize_t eb_as_size(PyObject *result);
/* With a size, an integer key is an index to check. */
PyObject *eb_subscript(PyObject *self, PyObject *key, eb_function function, eb_function size);
int eb_assign_subscript(PyObject *self, PyObject *key, PyObject *value, eb_function function, eb_function size);

EB_END

#endif
