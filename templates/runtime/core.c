/* What every module links. One unit, because each costs a reading of Python.h. */
#include "extbuild.h"

#include "arguments.c"
#include "errors.c"
#include "module.c"
#include "scalars.c"
