// What C++ glue adds to the core. It includes little, since that is most of a build's time.
#include <new>

#include "exceptions.h"

// The glue defines this, for the exception classes that it binds.
static PyObject *eb_translate(PyObject *self, const std::exception &thrown) EB_COLD EB_UNUSED;

EB_COLD EB_UNUSED __attribute__((noinline)) static PyObject *eb_translate_any(PyObject *self)
{
    char description[512];
    const std::exception *thrown = eb_identify(description, sizeof description);
    return thrown ? eb_translate(self, *thrown) : eb_raise(PyExc_RuntimeError, description);
}

// Telling exceptions apart in a catch-all costs a second throw, but a handler less to compile.
#if !__cpp_exceptions
#define EB_TRY {
#define EB_CATCH(failure) }
#elif defined(EB_COMPACT)
#define EB_TRY try {
#define EB_CATCH(failure) } catch (...) { eb_translate_any(eb_self); return failure; }
#else
#define EB_TRY try {
#define EB_CATCH(failure) \
    } catch (const std::exception &eb_thrown) { eb_translate(eb_self, eb_thrown); return failure; } \
    catch (...) { eb_translate_any(eb_self); return failure; }
#endif

// Objects are deleted as the type that they were made as.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdelete-non-virtual-dtor"
template <class T> inline T &&eb_move(T &value) noexcept { return static_cast<T &&>(value); }
template <class T> inline T eb_same(T value) { return static_cast<T &&>(value); }
template <class T> inline T eb_zero() { return T(); }
template <class T> inline void eb_delete(void *object) { delete static_cast<T *>(object); }
template <class T> inline void eb_delete_array(void *items) { delete[] static_cast<T *>(items); }
template <class T> inline void eb_destroy(void *object) { static_cast<T *>(object)->~T(); }
#pragma GCC diagnostic pop

// Moves a value to the heap, where it stays until *capsule is dropped. Null if that failed.
template <class T> inline T *eb_persist(T &value, PyObject **capsule)
{
    T *moved = new T(eb_move(value));
    eb_owned owned EB_CLEANUP(eb_give_back) = {moved, eb_delete<T>};
    return (*capsule = eb_capsule(&owned)) ? moved : nullptr;
}

template <class String> EB_INLINE int eb_load_std_string(PyObject *object, String *value)
{
    const char *text;
    size_t size;
    if (eb_load_text(object, &text, &size)) return -1;
    value->append(text, size);
    return 0;
}

template <class View> EB_INLINE int eb_load_string_view(PyObject *object, View *value)
{
    const char *text;
    size_t size;
    if (eb_load_text(object, &text, &size)) return -1;
    *value = View(text, size);
    return 0;
}

template <class String> EB_INLINE PyObject *eb_make_std_string(const String &value, int as_bytes)
{
    return as_bytes ? eb_make_bytes(value.data(), value.size()) : eb_make_text(value.data(), value.size());
}

// Reading a list in place is safe while no Python code runs, and no other thread.
#if defined(Py_LIMITED_API) || defined(Py_GIL_DISABLED)
constexpr bool eb_reads_in_place = false;
template <class String> inline bool eb_quick_std_string(PyObject *, String *) { return false; }
template <class Vector, class Quick> inline bool eb_quick_vector(PyObject *, Vector *, Quick) { return false; }
#else
constexpr bool eb_reads_in_place = true;

template <class String> inline bool eb_quick_std_string(PyObject *object, String *value)
{
    return PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object) && !eb_load_std_string(object, value);
}

template <class Vector, class Quick> inline __attribute__((always_inline)) bool eb_quick_vector(PyObject *object, Vector *vector, Quick quick)
{
    if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)) return false;
    PyObject **items = PySequence_Fast_ITEMS(object);
    const Py_ssize_t count = Py_SIZE(object);
    Vector filled((size_t)count);
    auto *values = filled.data();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (EB_UNLIKELY(!quick(items[i], values + i))) return false;
    }
    vector->swap(filled);
    return true;
}
#endif
