/* The parts of the C++ library that need no allocation. */
#pragma once

namespace std {

inline namespace literals {}

using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intptr_t, ::ptrdiff_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
using ::abort, ::calloc, ::exit, ::free, ::malloc, ::memcpy, ::memset;
using ::fflush, ::FILE, ::fputs, ::perror, ::printf, ::putchar, ::puts;
using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf;
using ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::frexp, ::hypot;
using ::isfinite, ::isinf, ::isnan, ::ldexp, ::llround, ::log, ::log10, ::log1p, ::log2, ::lround;
using ::nearbyint, ::pow, ::rint, ::round, ::signbit, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::trunc;
using ::ceilf, ::cosf, ::expf, ::fabsf, ::floorf, ::fmaf, ::fmaxf, ::fminf, ::logf, ::powf, ::sinf;
using ::sqrtf, ::tanhf;
typedef decltype(nullptr) nullptr_t;

template <class T, T V> struct integral_constant {
    typedef T value_type;
    static constexpr T value = V;
    constexpr operator T() const { return V; }
    constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;

template <bool, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool C, class A, class B> using conditional_t = typename conditional<C, A, B>::type;

template <class T>
struct is_floating_point : bool_constant<is_same_v<const T, const float> ||
                                         is_same_v<const T, const double>> {};
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T>
__WT_HOST_ONLY constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T>
__WT_HOST_ONLY constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }

template <class T> __WT_HOST_ONLY constexpr T min(initializer_list<T> list)
{
    T least = *list.begin();
    for (const T &item : list)
        least = item < least ? item : least;
    return least;
}

template <class T> __WT_HOST_ONLY constexpr T max(initializer_list<T> list)
{
    T most = *list.begin();
    for (const T &item : list)
        most = most < item ? item : most;
    return most;
}

template <class T>
__WT_HOST_ONLY constexpr const T &clamp(const T &value, const T &low, const T &high)
{
    return value < low ? low : high < value ? high : value;
}

template <class T> constexpr void swap(T &a, T &b)
{
    T kept = a;
    a = b;
    b = kept;
}

template <class Iterator, class T> constexpr void fill(Iterator at, Iterator end, const T &value)
{
    for (; at != end; ++at)
        *at = value;
}

template <class T, size_t N> struct array {
    T __items[N];
    constexpr T &operator[](size_t i) { return __items[i]; }
    constexpr const T &operator[](size_t i) const { return __items[i]; }
    constexpr T *data() { return __items; }
    constexpr const T *data() const { return __items; }
    constexpr T *begin() { return __items; }
    constexpr const T *begin() const { return __items; }
    constexpr T *end() { return __items + N; }
    constexpr const T *end() const { return __items + N; }
    constexpr size_t size() const { return N; }
};

template <class T> struct numeric_limits;
#define __WT_LIMIT static __WT_HOST_ONLY constexpr

#define __WT_INTEGER_LIMITS(T, least, most)                 \
    template <> struct numeric_limits<T> {                  \
        __WT_LIMIT T min() { return least; }                \
        __WT_LIMIT T lowest() { return least; }             \
        __WT_LIMIT T max() { return most; }                 \
    };
__WT_INTEGER_LIMITS(int, INT_MIN, INT_MAX)
__WT_INTEGER_LIMITS(unsigned, 0, UINT_MAX)
__WT_INTEGER_LIMITS(long, LONG_MIN, LONG_MAX)
__WT_INTEGER_LIMITS(unsigned long, 0, ULONG_MAX)
__WT_INTEGER_LIMITS(long long, LLONG_MIN, LLONG_MAX)
__WT_INTEGER_LIMITS(unsigned long long, 0, ULLONG_MAX)

#define __WT_FLOAT_LIMITS(T, prefix)                        \
    template <> struct numeric_limits<T> {                  \
        __WT_LIMIT T min() { return prefix##_MIN; }         \
        __WT_LIMIT T lowest() { return -prefix##_MAX; }     \
        __WT_LIMIT T max() { return prefix##_MAX; }         \
        __WT_LIMIT T epsilon() { return prefix##_EPSILON; } \
        __WT_LIMIT T infinity() { return INFINITY; }        \
        __WT_LIMIT T quiet_NaN() { return NAN; }            \
    };
__WT_FLOAT_LIMITS(float, FLT)
__WT_FLOAT_LIMITS(double, DBL)

}
