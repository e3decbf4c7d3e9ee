#ifndef VALUE
#define VALUE 1
#endif
long value(void) { return VALUE; }
