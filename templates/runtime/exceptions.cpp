#include "exceptions.h"

#include <cxxabi.h>
#include <new>
#include <stdexcept>
#include <system_error>
#include <typeinfo>

template <class Kind> static bool is(const std::exception &thrown) { return dynamic_cast<const Kind *>(&thrown); }

int eb_classify(const std::exception &thrown, int *error) noexcept
{
    if (is<std::invalid_argument>(thrown)) return EB_VALUE_ERROR;
    if (is<std::out_of_range>(thrown)) return EB_INDEX_ERROR;
    if (is<std::domain_error>(thrown) || is<std::length_error>(thrown) || is<std::range_error>(thrown)) return EB_VALUE_ERROR;
    if (is<std::overflow_error>(thrown)) return EB_OVERFLOW_ERROR;
    if (is<std::bad_alloc>(thrown)) return EB_MEMORY_ERROR;
    if (!is<std::system_error>(thrown)) return EB_OTHER_ERROR;
    const std::error_condition condition = static_cast<const std::system_error &>(thrown).code().default_error_condition();
    *error = condition.category() == std::generic_category() ? condition.value() : 0;
    return EB_SYSTEM_ERROR;
}

const std::exception *eb_identify(char *description, unsigned size)
{
    try {
        throw;
#ifdef __GLIBCXX__
    } catch (abi::__forced_unwind &) {
        throw;
#endif
    } catch (const std::exception &thrown) {
        return &thrown; // the caller's handler keeps it alive
    } catch (const char *text) {
        __builtin_snprintf(description, size, "%s", text ? text : "");
    } catch (const std::string &text) {
        __builtin_snprintf(description, size, "%s", text.c_str());
    } catch (...) {
        const std::type_info *type = abi::__cxa_current_exception_type();
        char *name = type ? abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr) : nullptr;
        __builtin_snprintf(description, size, "a C++ exception of type %s was thrown", name ? name : "unknown");
        __builtin_free(name);
    }
    return nullptr;
}
