/* What the back end computes on the GPU for itself: a GEMM's reference, and the roofline. */
#pragma once

#include "runtime/card/blas.h"
#include "runtime/card/timer.h"

/* CUDA source. Compile it for the card; the `tools` below is the loaded result. */
const char *gpu_tools_source(void);

/* Fills m * n doubles of each: A * B, and the sums of the terms' magnitudes. */
gboolean gpu_reference_product(const Gpu *gpu, GpuModule tools, const GpuProduct *product,
                               double *want, double *magnitude, GError **error);

typedef struct {
    const char *units; /* "fp32", "TF32 mma" */
    double flop_rate, byte_rate;
} GpuRoofline;

/* Measures the memory's bandwidth, and the peak of the widest arithmetic that `ptx` uses. */
gboolean gpu_measure_roofline(const Gpu *gpu, GpuModule tools, const GpuTimer *timer,
                              const char *ptx, GpuRoofline *roofline, GError **error);
