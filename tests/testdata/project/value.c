#include <string.h>

#include "core.h"

#if defined OWN || !defined NEW_ENOUGH
#error wrong flags
#endif

long table(void), own(void), variant(void);

long value(void) { return strcmp(TEXT, "it's #1, $(HOME) `a` \\ 100%") ? -1 : core() + table() + own() + variant(); }
