/* How C++ exceptions are sorted. It needs no Python, so all interpreters share one object. */
#ifndef EXTBUILD_EXCEPTIONS_H
#define EXTBUILD_EXCEPTIONS_H

enum { EB_OTHER_ERROR, EB_VALUE_ERROR, EB_INDEX_ERROR, EB_OVERFLOW_ERROR, EB_MEMORY_ERROR, EB_SYSTEM_ERROR };

#ifdef __cplusplus
#include <exception>

/* Returns the kind, and the errno of a system error that has one. */
int eb_classify(const std::exception &thrown, int *error) noexcept;
/* In a handler: returns the exception if it is a std::exception, or else describes it.
 * It lets the unwinding of a cancelled thread go on. */
const std::exception *eb_identify(char *description, unsigned size);
#endif

#endif
