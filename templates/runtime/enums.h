/* Enumerations. Each has two slots: its IntEnum, and a dict from values to members. */
#ifndef EXTBUILD_ENUMS_H
#define EXTBUILD_ENUMS_H

#include "extbuild.h"

EB_BEGIN

typedef struct { const char *name; unsigned long long value; } eb_enumerator;

typedef struct {
    const char *name, *doc;
    int scope, slot;
    unsigned char bits, is_signed, scoped;
    const eb_enumerator *members;
} eb_enum;

int eb_add_enum(eb_state *state, const eb_enum *type);
int eb_read_enum(eb_state *state, const eb_enum *type, PyObject *object, unsigned long long *value);
/* A value that is no member, such as a union of flags, comes out as an int. */
PyObject *eb_make_enum(eb_state *state, const eb_enum *type, unsigned long long value);

EB_END

#endif
