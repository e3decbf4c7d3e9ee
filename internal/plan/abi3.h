/* Stands before Python.h when one binary must also serve Pythons older than 3.12. There None,
 * True, False and NotImplemented are mortal, yet the headers of 3.12 and of early 3.13 return
 * them without a new reference, whatever Py_LIMITED_API says. */
#pragma GCC system_header
#include_next <Python.h>

#if defined(Py_LIMITED_API) && Py_LIMITED_API + 0 < 0x030c0000
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#define Py_RETURN_NONE return Py_NewRef(Py_None)
#define Py_RETURN_TRUE return Py_NewRef(Py_True)
#define Py_RETURN_FALSE return Py_NewRef(Py_False)
#define Py_RETURN_NOTIMPLEMENTED return Py_NewRef(Py_NotImplemented)
#endif
