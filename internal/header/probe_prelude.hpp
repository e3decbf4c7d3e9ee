// Debug information omits the arguments of a template that is not instantiated.
// eb_shape<T> has members for all the parts of T, and so puts them there.
template <class T> struct eb_shape;
template <class... A> struct eb_list {};
template <class T, class... A> struct eb_list<T, A...> { eb_shape<T> first; eb_list<A...> rest; };
template <class T> struct eb_parts {};
template <class T> struct eb_parts<T *> { eb_shape<T> inner; };
template <class T> struct eb_parts<T &> { eb_shape<T> inner; };
template <class T> struct eb_parts<T &&> { eb_shape<T> inner; };
template <class T> struct eb_parts<const T> { eb_shape<T> inner; };
template <class R, class... A> struct eb_parts<R(A...)> { eb_list<R, A...> inner; };
template <template <class...> class C, class... A> struct eb_parts<C<A...>> { eb_list<A...> arguments; };
template <template <class, decltype(sizeof 0)> class C, class T, decltype(sizeof 0) N> struct eb_parts<C<T, N>> {
    eb_list<T> arguments;
    char (*extent)[N < 0x7fffffff ? N + 2 : 1];
};
template <class T> struct eb_shape { typedef eb_shape self; eb_parts<T> parts; };

template <class T> T &&eb_value();
template <class R, class... A> R eb_result_of(R (*)(A...));
struct eb_deduced {};

template <class T> constexpr auto eb_destructible(int) -> decltype(eb_value<T &>().~T(), true) { return true; }
template <class T> constexpr bool eb_destructible(long) { return false; }

struct eb_number { long long known, integer; double real; };
template <class T> constexpr auto eb_number_of(const T &v, int) -> decltype(static_cast<double>(v), eb_number()) {
    return {1, static_cast<double>(v) > -2e19 && static_cast<double>(v) < 2e19 ? static_cast<long long>(v) : 0, static_cast<double>(v)};
}
template <class T> constexpr eb_number eb_number_of(const T &, long) { return {}; }
