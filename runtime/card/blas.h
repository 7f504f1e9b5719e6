/* cuBLAS, where it is installed, as the yardstick for a GEMM. */
#pragma once

#include "runtime/card/driver.h"

/* The values are cudaDataType's. */
typedef enum { GPU_FLOAT = 0, GPU_DOUBLE = 1, GPU_HALF = 2, GPU_BF16 = 14 } GpuNumber;

/* Row-major C = A * B. */
typedef struct {
    GpuAddress a, b, c;
    int m, n, k;
    GpuNumber inputs, output;
} GpuProduct;

typedef struct GpuBlas GpuBlas;

/* The newest cuBLAS that the driver can run. NULL if there is none, or it does not start. */
GpuBlas *gpu_blas_open(const Gpu *gpu);
void gpu_blas_close(GpuBlas *blas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuBlas, gpu_blas_close)

/* 130100 for 13.1.0. */
int gpu_blas_version(const GpuBlas *blas);

/* Queues the product, summed in true fp32 (or fp64), never TF32. */
gboolean gpu_blas_multiply(const GpuBlas *blas, const GpuProduct *product, GError **error);
