/* The parts of the C library that kernels and launchers use. */
#pragma once

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t, ushort;
typedef unsigned uint32_t, uint;
typedef unsigned long ulong;
typedef long ssize_t;

#ifdef __WT_INT64_IS_LONG_LONG /* as some of the toolkit's headers declare it under NVRTC */
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
typedef long int64_t;
typedef unsigned long uint64_t;
#endif
typedef int64_t intptr_t, intmax_t;
typedef uint64_t uintptr_t, uintmax_t;

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL

#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define FLT_MANT_DIG 24
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define DBL_MANT_DIG 53

#define INFINITY __WT_INFINITY
#define NAN __WT_NAN
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

template <class T> struct __wt_unreferenced { typedef T type; };
template <class T> struct __wt_unreferenced<T &> { typedef T type; };
#define __wt_typeof(...) typename __wt_unreferenced<decltype(__VA_ARGS__)>::type

/* Both standard streams are the run's output. */
typedef struct __wt_file FILE;
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)
#define fprintf(stream, ...) printf(__VA_ARGS__)

__WT_INLINE int puts(const char *text) { return printf("%s\n", text); }
__WT_INLINE int fputs(const char *text, FILE *) { return printf("%s", text); }
__WT_INLINE int putchar(int c) { return printf("%c", c); }
__WT_INLINE int fflush(FILE *) { return 0; }
__WT_INLINE void perror(const char *text) { puts(text); }
__WT_INLINE void exit(int status) { __wt_call(WT_HOST_EXIT, status); }
__WT_INLINE void abort() { __wt_call(WT_HOST_EXIT, 134); }

__WT_INLINE void *calloc(size_t count, size_t size)
{
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : block;
}

/* rewrite.c writes `throw x` as `__wt_throw() = x`. Nothing can catch it, since a file that
 * has `catch` does not compile. */
struct __wt_throw {
    template <class T> void operator=(const T &)
    {
        puts("the launcher threw an exception");
        abort();
    }
};
