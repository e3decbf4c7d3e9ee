#include <new>

int *volatile one = new int(1);
extern "C" long base() { return *one; }
