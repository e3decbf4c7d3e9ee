/* Choosing among overloads, and among the alternatives of a variant, without converting. */
#ifndef EXTBUILD_OVERLOADS_H
#define EXTBUILD_OVERLOADS_H

#include "extbuild.h"

EB_BEGIN

enum {
    EB_ANY, EB_NONE, EB_BOOL, EB_INT, EB_FLOAT, EB_COMPLEX, EB_CHAR, EB_TEXT, EB_PATH, EB_DURATION, EB_ENUM,
    EB_OBJECT, EB_ARRAY, EB_CALLABLE, EB_LIST, EB_SET, EB_TUPLE, EB_MAP, EB_EITHER
};

/* A form describes what a parameter accepts. */
typedef struct {
    unsigned char kind;
    unsigned char bits;   /* of an integer; the size of an array's element */
    unsigned char detail; /* an integer is signed, an enum scoped, an object or an array written to */
    int about;            /* the slot of a type, the kind of an array's element, or a list's fixed size */
    int first, count;     /* the forms of its parts, or of what converts to an object */
} eb_form;
extern const eb_form eb_forms[];

typedef struct {
    eb_function function;
    const eb_signature *signature;
    int first; /* of its parameters' forms */
    int writes_self;
} eb_overload;

/* Set by a module that has objects or arrays among its forms, and so links their code. */
extern const struct eb_form_hooks {
    int (*is_const)(PyObject *instance);
    int (*buffer_suits)(PyObject *object, int kind, int size, int writes);
} eb_form_hooks;

/* Returns how far an object is from a form: 0 for an exact match, -1 for none. */
int eb_cost(eb_state *state, const eb_form *form, PyObject *object);
/* Returns the best of some forms, or -1. */
int eb_choose(eb_state *state, const eb_form *forms, int count, PyObject *object);
/* Calls the cheapest overload; of equals, the first. With no listing of them for the
 * error, it is an operator, and gives NotImplemented. */
PyObject *eb_dispatch(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names, const eb_overload *overloads, int total, const char *listing);
/* Replaces *object with an instance, if it converts to one implicitly. */
int eb_coerce(eb_context *cx, const eb_form *form, PyObject **object);

EB_END

#endif
