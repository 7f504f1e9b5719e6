/* <cmath> takes integers, and arguments of mixed types, as doubles. NVRTC has only the overloads
 * for float and double, between which such a call is ambiguous. */
#pragma once

template <class T> struct __wt_number {};
template <> struct __wt_number<float> { typedef double real; };
template <> struct __wt_number<double> { typedef double real; };

#define __WT_INTEGER(T) template <> struct __wt_number<T> { typedef double real, of_integer; };
__WT_INTEGER(bool)
__WT_INTEGER(char)
__WT_INTEGER(signed char)
__WT_INTEGER(unsigned char)
__WT_INTEGER(short)
__WT_INTEGER(unsigned short)
__WT_INTEGER(int)
__WT_INTEGER(unsigned)
__WT_INTEGER(long)
__WT_INTEGER(unsigned long)
__WT_INTEGER(long long)
__WT_INTEGER(unsigned long long)

/* The forms for integers are the host library's, which nvcc does not let a kernel call. */
#define __WT_UNARY(f)                                                     \
    template <class T>                                                    \
    __WT_HOST_ONLY __WT_INLINE typename __wt_number<T>::of_integer f(T x) \
    {                                                                     \
        return f((double)x);                                              \
    }
__WT_UNARY(cbrt)
__WT_UNARY(ceil)
__WT_UNARY(cos)
__WT_UNARY(exp)
__WT_UNARY(exp2)
__WT_UNARY(fabs)
__WT_UNARY(floor)
__WT_UNARY(log)
__WT_UNARY(log10)
__WT_UNARY(log2)
__WT_UNARY(round)
__WT_UNARY(sin)
__WT_UNARY(sqrt)
__WT_UNARY(tan)
__WT_UNARY(tanh)
__WT_UNARY(trunc)

#define __WT_BINARY(f)                                                \
    template <class A, class B, class = typename __wt_number<A>::real> \
    __WT_INLINE typename __wt_number<B>::real f(A a, B b)             \
    {                                                                 \
        return f((double)a, (double)b);                               \
    }
__WT_BINARY(atan2)
__WT_BINARY(copysign)
__WT_BINARY(fmax)
__WT_BINARY(fmin)
__WT_BINARY(fmod)
__WT_BINARY(hypot)
__WT_BINARY(pow)

template <class T> __WT_INLINE typename __wt_number<T>::of_integer ldexp(T x, int exponent)
{
    return ldexp((double)x, exponent);
}

template <class A, class B, class C, class = typename __wt_number<A>::real,
          class = typename __wt_number<B>::real>
__WT_INLINE typename __wt_number<C>::real fma(A a, B b, C c)
{
    return fma((double)a, (double)b, (double)c);
}

/* Old NVRTC's pow(x, int) calls a function that it lacks. */
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 3
__WT_INLINE float __wt_pow(float x, int n) { return powf(x, (float)n); }
__WT_INLINE double __wt_pow(double x, int n) { return pow(x, (double)n); }
template <class A, class B> __WT_INLINE auto __wt_pow(A a, B b) { return pow(a, b); }
#define pow __wt_pow
#endif
