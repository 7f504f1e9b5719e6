/* Measuring on the card: a timer, and the yardsticks that a kernel is held against. Those are
 * cuBLAS, a product in double precision, and the card's own peaks. */
#pragma once

#include "runtime/card/card.h"

typedef struct {
    double median, fastest, slowest; /* seconds */
    uint32_t runs;                   /* 0 if this was not timed */
} GpuTiming;

/* Queues work on the device. */
typedef gboolean (*GpuAction)(void *data, GError **error);

typedef struct {
    GpuAction prepare; /* before each run, and not timed; may be NULL */
    GpuAction run;
    void *data;
} GpuWork;

typedef struct GpuTimer GpuTimer;

GpuTimer *gpu_timer_new(const Gpu *gpu, GError **error);
void gpu_timer_free(GpuTimer *timer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuTimer, gpu_timer_free)

/* Runs until the card has reached its full clock rate: 25 ms of work or 100 runs. */
gboolean gpu_warm_up(const GpuTimer *timer, const GpuWork *work, GError **error);

/* 21 runs; as few as 3 if they take over a second together. */
gboolean gpu_time(const GpuTimer *timer, const GpuWork *work, GpuTiming *timing, GError **error);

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

/* Compiles and loads measure.cu, which is the `tools` below. NULL on failure. */
GpuModule gpu_load_tools(const Gpu *gpu, GError **error);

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
