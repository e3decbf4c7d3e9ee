/* What a module with classes or handles links. */
#include "objects.h"

#include "instances.c"
#include "lifetime.c"
#include "types.c"
