/* The entry point of a module whose code is in its group's shared library. */

#include "guard.h"

void *eb_member_init(void);

const char eb_library_name[] = EB_LIBRARY;

EB_EXPORT void *EB_INIT(void) { return eb_member_init(); }
