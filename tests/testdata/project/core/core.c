#include <zlib.h>

#include "core.h"

long base(void);
long core(void) { return CORE + base() + crc32(0, 0, 0); }
