/* Making, finding and dropping the object of an instance. */

struct eb_callback_hooks eb_callback_hooks;
int eb_visiting_threads;
__thread int eb_no_throw;
long (*eb_count_owners)(void *holder);

int eb_is_instance(PyObject *object)
{
    for (PyTypeObject *type = object ? Py_TYPE(object) : NULL; type; type = EB_SLOT(type, tp_base)) {
        if (EB_SLOT(type, tp_dealloc) == (void *)eb_dealloc) return 1;
    }
    return 0;
}

/* Python can change the type of a subclass's instance, so only this is to be trusted. */
eb_class *eb_class_of(PyObject *instance)
{
    uintptr_t link = ((eb_instance *)instance)->link;
    return link & 1 ? (eb_class *)(link - 1) : link ? ((eb_link *)link)->cls : NULL;
}

static void *refuse(PyObject *type, const eb_class *cls, const char *state)
{
    return PyErr_Format(type, "this %s %s", cls->name, state);
}

void *eb_find_object(PyObject *instance, const eb_class *cls, int writes)
{
    void *object = NULL;
    if (eb_is_instance(instance)) {
        eb_class *own = eb_class_of(instance);
        eb_link *link = eb_link_of(instance), *root = link && link->owner ? eb_link_of(link->owner) : NULL;
        if (!own) return refuse(PyExc_TypeError, cls, "is not initialised: its __init__ has not run");
        if (link && !link->object) return refuse(PyExc_ValueError, own, "is closed, was given away, or was lent for a call that has ended");
        if (root && (!root->object || root->epoch != link->epoch)) return refuse(PyExc_ValueError, own, "is no longer valid: what it was borrowed from has changed or is closed");
        object = eb_as_base(link ? link->object : EB_INLINE_OBJECT(instance), own, cls);
        if (object && writes && link && link->flags & EB_CONST) return refuse(PyExc_TypeError, own, "is const");
    }
    if (!object) eb_expected(cls->name, instance);
    return object;
}

int eb_is_object_of(PyObject *instance, const eb_class *cls, const void *object)
{
    eb_link *link = eb_link_of(instance);
    void *own = link ? link->object : EB_INLINE_OBJECT(instance);
    return own && eb_class_of(instance) && eb_as_base(own, eb_class_of(instance), cls) == object;
}

static PyObject *allocate(PyObject *type) { return PyType_GenericAlloc((PyTypeObject *)type, 0); }

static eb_link *attach_link(PyObject *instance, eb_class *cls, size_t room)
{
    eb_link *link = PyMem_Calloc(1, sizeof *link + room);
    uintptr_t none = 0;
    if (!link) return (eb_link *)PyErr_NoMemory();
    link->cls = cls;
    if (__atomic_compare_exchange_n(&((eb_instance *)instance)->link, &none, (uintptr_t)link, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return link;
    PyMem_Free(link);
    return refuse(PyExc_TypeError, cls, "is initialised already");
}

/* Before Python 3.12, and in the stable ABI, nothing gives an object of the collector's more room. */
#if defined(Py_LIMITED_API) || PY_VERSION_HEX < 0x030c0000
#define HAS_ROOM(type) (!PyType_IS_GC(type))
#define PyUnstable_Object_GC_NewWithExtraData(type, size) NULL
#else
#define HAS_ROOM(type) 1
#endif

/* An instance that holds its object refers to nothing, so the collector need not track it. */
static PyObject *allocate_with_room(PyTypeObject *type, size_t size)
{
    if (PyType_IS_GC(type)) return PyUnstable_Object_GC_NewWithExtraData(type, size);
    eb_instance *instance = PyObject_Malloc(sizeof *instance + size);
    if (!instance) return PyErr_NoMemory();
    memset(instance, 0, sizeof *instance);
    return PyObject_Init((PyObject *)instance, type);
}

void *eb_reserve_slowly(eb_blank *blank, eb_state *state, eb_class *cls, PyObject *self)
{
    PyObject *type = state->slots[cls->slot];
    if (self == type) self = NULL;
    if (!self && !(cls->flags & EB_LINKED) && HAS_ROOM((PyTypeObject *)type)) {
        PyObject *instance = allocate_with_room((PyTypeObject *)type, cls->size);
        if (!instance) return NULL;
        *blank = (eb_blank){instance, 1};
        return EB_INLINE_OBJECT(instance);
    }
    PyObject *instance = self ? Py_NewRef(self) : allocate(type);
    eb_link *link = instance ? attach_link(instance, cls, cls->flags & EB_HEAP ? 0 : cls->size + cls->alignment) : NULL;
    if (!link) {
        Py_XDECREF(instance);
        return NULL;
    }
    *blank = (eb_blank){instance, 1};
    link->release = cls->destroy;
    return link->address = (void *)(((uintptr_t)(link + 1) + cls->alignment - 1) & -(uintptr_t)cls->alignment);
}

void eb_abandon(PyObject *instance)
{
    PyMem_Free(eb_link_of(instance));
    ((eb_instance *)instance)->link = 0;
    Py_DECREF(instance);
}

static void fill(eb_link *link, void *object, unsigned flags, void *holder, eb_release release)
{
    link->object = link->address = object;
    link->flags = flags;
    link->holder = holder;
    link->release = release;
}

PyObject *eb_adopt(eb_blank *blank, void *object, unsigned flags, void *holder, eb_release release)
{
    fill(eb_link_of(blank->instance), object, flags, holder, release);
    blank->unfinished = 0;
    return blank->instance;
}

PyObject *eb_as_view(eb_context *cx, PyObject *made)
{
    if (made && cx->owner && cx->owner != Py_None) {
        eb_link *link = eb_link_of(made), *lender = eb_link_of(cx->owner);
        link->owner = Py_NewRef(lender && lender->owner ? lender->owner : cx->owner);
        if (link->release) eb_guard(link->owner);
        if (eb_link_of(link->owner)) link->epoch = eb_link_of(link->owner)->epoch;
    }
    return made;
}

PyObject *eb_wrap(eb_context *cx, eb_class *cls, const void *pointer, unsigned flags, const void *holder, eb_release release)
{
    void *object = (void *)pointer;
    PyObject *instance = object ? NULL : Py_None;
    if (object && cls->locate) cls = cls->locate(&object, &instance);
    if (!instance && flags & EB_BORROWED && cx->owner && cx->owner != Py_None && eb_is_object_of(cx->owner, cls, object)) instance = cx->owner; /* return *this */
    if (instance) {
        Py_INCREF(instance);
        if (instance != Py_None && flags & EB_UNIQUE && !eb_link_of(instance)->release) {
            /* It comes back from native code, which has kept the instance alive meanwhile. */
            eb_link *link = eb_link_of(instance);
            fill(link, link->object, EB_UNIQUE | EB_OVERRIDES, (void *)holder, release);
            Py_DECREF(instance);
            return instance;
        }
    } else if ((instance = allocate(cx->state->slots[cls->slot]))) {
        eb_link *link = attach_link(instance, cls, 0);
        if (link) {
            fill(link, object, flags | (cx->constant ? EB_CONST : 0), (void *)holder, release);
            return flags & EB_BORROWED ? eb_as_view(cx, instance) : instance;
        }
        Py_CLEAR(instance);
    }
    if (holder && release) release((void *)holder);
    return instance;
}

/* A destructor may call back into Python, or wait for a thread that does. */
static void run_destructor(eb_release release, void *object, int unlocked)
{
    if (!eb_callback_hooks.detach && !unlocked) {
        release(object);
        return;
    }
    /* A thread that shutdown caught in Python never returns, so waiting for it would hang the exit. */
    if (unlocked && !Py_IsInitialized() && __atomic_load_n(&eb_visiting_threads, __ATOMIC_SEQ_CST)) return;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyThreadState *thread = unlocked && Py_IsInitialized() ? PyEval_SaveThread() : NULL;
    eb_no_throw++;
    release(object);
    eb_no_throw--;
    eb_relock(&thread);
    if (PyErr_Occurred()) PyErr_WriteUnraisable(NULL);
    PyErr_Restore(type, value, traceback);
}

/* Destroys the object, and only then lets go of what it pointed to. */
static void close_link(eb_link *link)
{
    eb_release release = link->release;
    link->object = NULL;
    link->release = NULL;
    /* Nothing will tell when other owners have done with it, and with what it points to. */
    if (release && link->kept && link->flags & EB_SHARED && eb_count_owners(link->holder) > 1) link->kept = NULL;
    if (release && link->holder) run_destructor(release, link->holder, link->cls->flags & EB_UNLOCKED || link->callbacks);
    if (link->callbacks) eb_callback_hooks.detach(link);
    eb_kept *kept = link->kept;
    link->kept = NULL;
    if (kept) eb_release_kept(kept);
}

static __attribute__((noinline)) void dealloc_slowly(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    eb_class *cls = eb_class_of(self);
    eb_link *link = eb_link_of(self);
    if (PyType_IS_GC(type)) PyObject_GC_UnTrack(self);
    if (((eb_instance *)self)->weak_references) PyObject_ClearWeakRefs(self);
    if (link) {
        close_link(link);
        Py_XDECREF(link->owner);
        PyMem_Free(link);
    } else if (cls && cls->destroy) {
        run_destructor(cls->destroy, EB_INLINE_OBJECT(self), cls->flags & EB_UNLOCKED);
    }
    if (EB_REUSES && !link && cls && !cls->spare && eb_sole) {
        ((eb_instance *)self)->link = 0;
        cls->spare = self;
    } else {
        ((freefunc)EB_SLOT(type, tp_free))(self);
    }
    Py_DECREF(type);
}

void eb_dealloc(PyObject *self)
{
    eb_instance *instance = (eb_instance *)self;
    eb_class *cls = (eb_class *)(instance->link - 1);
    if (EB_REUSES && EB_LIKELY(instance->link & 1 && !instance->weak_references && !cls->destroy && !cls->spare && eb_sole)) {
        instance->link = 0;
        cls->spare = self;
        Py_DECREF(Py_TYPE(self));
    } else {
        dealloc_slowly(self);
    }
}
