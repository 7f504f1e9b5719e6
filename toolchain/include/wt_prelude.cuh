/* Read before every learner's file. It stands in for what nvcc includes by itself. */
#pragma once

/* The launcher is compiled as device code, so there is no host. */
#undef __host__
#define __host__

#define __WT_INLINE static __inline__ __attribute__((always_inline))

/* Marks a constexpr function that kernels may not call; sides.c explains. */
#define __WT_HOST_ONLY __attribute__((deprecated("__wt_host_only")))

/* These must be constant expressions, and NVRTC before 12.3 has no __builtin_bit_cast. */
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 3
#define __WT_INFINITY (1.0f / 0.0f)
#define __WT_NAN (0.0f / 0.0f)
#else
#define __WT_INFINITY __builtin_bit_cast(float, 0x7f800000)
#define __WT_NAN __builtin_bit_cast(float, 0x7fc00000)
#endif

namespace std {}

/* The newest libcu++ names these types without declaring them. */
#ifdef __WT_USES_LIBCUDACXX
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
#endif

#include "wt_host_calls.cuh"
#include "wt_libc.cuh"
#include "wt_runtime.cuh"

/* These are parsed only for files that need them, to keep the common compile short. */
#ifdef __WT_USES_MATH
#include "wt_math.cuh"
#endif
#ifdef __WT_USES_DEVICE_QUERIES
#include "wt_device.cuh"
#endif
#ifdef __WT_USES_STD
#include "wt_std.cuh"
#endif
#ifdef __WT_USES_VECTOR
#include "wt_vector.cuh"
#endif
#ifdef __WT_USES_STREAMS
#include "wt_iostream.cuh"
#endif
#ifdef __WT_USES_TIME
#include "wt_time.cuh"
#endif
#ifdef __WT_USES_NVTX
#include "wt_nvtx.cuh"
#endif
