/* Who keeps whom alive, and when an object may be closed. */

static eb_link *link_if_any(PyObject *object) { return eb_is_instance(object) ? eb_link_of(object) : NULL; }

eb_link *eb_root_link(PyObject *object)
{
    eb_link *link = link_if_any(object);
    if (link && link->flags & EB_BORROWED) return link->owner ? eb_root_link(link->owner) : NULL;
    return link;
}

eb_pin eb_pin_of(PyObject *object)
{
    eb_link *link = link_if_any(object), *root = link && link->owner ? eb_link_of(link->owner) : NULL;
    if (link) EB_COUNT(&link->uses, 1);
    if (root) EB_COUNT(&root->lent, 1);
    return (eb_pin){link ? &link->uses : NULL, root ? &root->lent : NULL};
}

eb_pin eb_lend(PyObject *object)
{
    eb_link *link = link_if_any(object);
    eb_pin pin = eb_pin_of(object);
    if (link && !link->owner) EB_COUNT(pin.lent = &link->lent, 1);
    return pin;
}

int eb_hold_pinned(eb_context *cx, PyObject *object) { return eb_keep_in(&cx->held, object, eb_pin_of(object)); }

void eb_guard(PyObject *object)
{
    /* The last of each list is left to the loop, since a chain can be long. */
    for (eb_link *link; (link = eb_root_link(object)) && !link->guarded;) {
        link->guarded = 1;
        object = NULL;
        for (eb_kept *kept = link->kept; kept; kept = kept->next) {
            eb_link *next = eb_root_link(kept->object);
            if (!next || next->guarded) continue;
            eb_guard(object);
            object = kept->object;
        }
    }
}

int eb_keep(PyObject *keeper, PyObject *object, int pinned)
{
    if (!object || object == Py_None || object == keeper || keeper == Py_None) return 0;
    eb_link *link = pinned ? eb_root_link(keeper) : link_if_any(keeper), *kept = link_if_any(object);
    if (!link) {
        if (pinned) Py_INCREF(object), eb_pin_of(object);
        return 0;
    }
    if (kept && kept->owner && eb_link_of(kept->owner) == link) return 0; /* a part of itself */
    if (link->release || link->guarded) eb_guard(object);
    /* A setter that is called again and again with one object needs it once. */
    int recent = 8;
    for (eb_kept *entry = link->kept; entry && recent--; entry = entry->next) {
        if (entry->object == object) return 0;
    }
    return eb_keep_in(&link->kept, object, pinned ? eb_pin_of(object) : (eb_pin){NULL, NULL});
}

int eb_claim(PyObject *object, int needs_new, const eb_class *exactly)
{
    eb_link *link = eb_link_of(object);
    const char *obstacle = NULL;
    if (needs_new && !(link && link->flags & EB_UNIQUE && link->release)) obstacle = "cannot be given away, since Python is not its only owner";
    else if (exactly && (link->cls != exactly || link->flags & EB_OVERRIDES)) obstacle = "cannot be given away as its base, which has no virtual destructor";
    else if (link->owner) obstacle = "is borrowed, and only its owner can close it";
    else if (!__atomic_exchange_n(&link->object, NULL, __ATOMIC_SEQ_CST)) obstacle = "is closed";
    else if (EB_COUNT(&link->uses, 0) || EB_COUNT(&link->lent, 0)) {
        link->object = link->address;
        obstacle = "is still in use, by a running call or by an object that keeps it";
    }
    if (obstacle) refuse(PyExc_ValueError, eb_class_of(object), obstacle);
    return obstacle ? -1 : 0;
}

void eb_surrender(PyObject **claimed)
{
    if (!*claimed) return;
    eb_link *link = eb_link_of(*claimed);
    link->release = NULL;
    if (link->flags & EB_OVERRIDES) {
        /* Its methods are Python's, so it stays usable. Its destructor drops this reference. */
        eb_unclaim(claimed);
        Py_INCREF(*claimed);
    } else if (link->flags & EB_UNIQUE) {
        link->kept = NULL; /* nothing will tell when it has stopped pointing to them */
    }
    *claimed = NULL;
}

void eb_closed(PyObject *object)
{
    if (object != Py_None) close_link(eb_link_of(object));
}

int eb_invalidate(PyObject *object)
{
    eb_link *link = link_if_any(object), *root = link && link->owner ? eb_link_of(link->owner) : link;
    if (!root) return 0;
    if (EB_COUNT(&root->lent, 0) > (root != link)) {
        refuse(PyExc_ValueError, link->cls, "cannot change while an array, a running call or another object uses a part of it");
        return -1;
    }
    link->epoch = ++root->epoch;
    return 0;
}

void eb_revoke(PyObject *object)
{
    eb_link *link = link_if_any(object);
    if (link && link->flags & EB_BORROWED && !link->owner) link->object = NULL;
}

static int traverse(PyObject *self, visitproc visit, void *arg)
{
    eb_link *link = eb_link_of(self);
    Py_VISIT(Py_TYPE(self));
    if (!link) return 0;
    Py_VISIT(link->owner);
    for (eb_kept *kept = link->kept; kept; kept = kept->next) Py_VISIT(kept->object);
    /* Callbacks that outlast finalize are native code's, and the collector must spare them. */
    return link->callbacks && !PyObject_GC_IsFinalized(self) ? eb_callback_hooks.traverse(link, visit, arg) : 0;
}

/* Objects that keep each other can be parted only if no destructor could notice. */
static int clear(PyObject *self)
{
    eb_link *link = eb_link_of(self);
    if (link && !link->release && !link->guarded && !link->callbacks) close_link(link);
    return 0;
}

/* In a dead cycle, a destructor must run while the callbacks that it may call are whole. */
static void finalize(PyObject *self)
{
    eb_link *link = eb_link_of(self);
    if (link && link->callbacks && !link->uses && !link->lent && PyObject_GC_IsFinalized(self)) close_link(link);
}

PyObject *eb_enter(PyObject *self, PyObject *unused EB_UNUSED)
{
    return eb_find_object(self, eb_class_of(self), 0) ? Py_NewRef(self) : NULL;
}

PyObject *eb_exit(PyObject *self, PyObject *args EB_UNUSED)
{
    eb_link *link = eb_link_of(self);
    if (link->object && link->release) {
        if (eb_claim(self, 0, NULL)) return NULL;
        close_link(link);
    }
    return eb_none();
}

int eb_is_const(PyObject *instance) { return eb_link_of(instance) && eb_link_of(instance)->flags & EB_CONST; }
