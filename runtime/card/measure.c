#include "runtime/card/measure.h"

#include "base/error.h"
#include "base/files.h"
#include "toolchain/compile.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARM_UPS = 100, LEAST_RUNS = 3, MOST_RUNS = 21 };
static const double warm_up_seconds = 0.025, enough_seconds = 1;

struct GpuTimer {
    const Gpu *gpu;
    GpuEvent start, end;
    GpuAddress filler; /* twice the size of L2 */
};

GpuTimer *gpu_timer_new(const Gpu *gpu, GError **error)
{
    GpuTimer timer = { .gpu = gpu };
    if (!gpu_check(gpu, gpu->cuEventCreate(&timer.start, 0), error) ||
        !gpu_check(gpu, gpu->cuEventCreate(&timer.end, 0), error))
        return NULL;
    timer.filler = gpu_allocate(gpu, 2 * (uint64_t)gpu->l2_bytes, error);
    return timer.filler ? g_memdup2(&timer, sizeof timer) : NULL;
}

void gpu_timer_free(GpuTimer *timer)
{
    if (timer)
        gpu_release(timer->gpu, timer->filler);
    g_free(timer);
}

/* Times one run. Writing the filler first empties the L2 cache of the run's data. It also keeps the
 * device busy while the run is queued, so that the host's time to launch is not counted. */
static gboolean time_once(const GpuTimer *timer, const GpuWork *work, double *seconds,
                          GError **error)
{
    const Gpu *gpu = timer->gpu;
    float milliseconds = 0;
    if ((work->prepare && !work->prepare(work->data, error)) ||
        !gpu_fill(gpu, timer->filler, 0, 2 * (uint64_t)gpu->l2_bytes, error) ||
        !gpu_check(gpu, gpu->cuEventRecord(timer->start, NULL), error) ||
        !work->run(work->data, error) ||
        !gpu_check(gpu, gpu->cuEventRecord(timer->end, NULL), error) || !gpu_wait(gpu, error) ||
        !gpu_check(gpu, gpu->cuEventElapsedTime(&milliseconds, timer->start, timer->end), error))
        return FALSE;
    *seconds = milliseconds / 1e3;
    return TRUE;
}

gboolean gpu_warm_up(const GpuTimer *timer, const GpuWork *work, GError **error)
{
    double total = 0;
    for (int i = 0; i < MOST_WARM_UPS && total < warm_up_seconds; i++) {
        double seconds = 0;
        if (!time_once(timer, work, &seconds, error))
            return FALSE;
        total += seconds;
    }
    return TRUE;
}

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

gboolean gpu_time(const GpuTimer *timer, const GpuWork *work, GpuTiming *timing, GError **error)
{
    double seconds[MOST_RUNS], total = 0;
    uint32_t runs = 0;
    for (; runs < LEAST_RUNS || (runs < MOST_RUNS && total < enough_seconds); runs++) {
        if (!time_once(timer, work, &seconds[runs], error))
            return FALSE;
        total += seconds[runs];
    }
    qsort(seconds, runs, sizeof *seconds, compare_doubles);
    *timing = (GpuTiming){ .median = (seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2,
                           .fastest = seconds[0],
                           .slowest = seconds[runs - 1],
                           .runs = runs };
    return TRUE;
}

enum { OLDEST_CUBLAS = 12, AS_STORED = 0, SUM_FP32 = 68, SUM_FP64 = 70, ANY_ALGORITHM = -1 };

struct GpuBlas {
    void *handle;
    int (*destroy)(void *handle);
    int (*get_version)(void *handle, int *version);
    int (*gemm)(void *handle, int a_form, int b_form, int m, int n, int k, const void *alpha,
                GpuAddress a, int a_type, int a_stride, GpuAddress b, int b_type, int b_stride,
                const void *beta, GpuAddress c, int c_type, int c_stride, int sum, int algorithm);
};

GpuBlas *gpu_blas_open(const Gpu *gpu)
{
    void *library = NULL;
    for (int major = gpu->driver_version / 1000; !library && major >= OLDEST_CUBLAS; major--) {
        g_autofree char *name = g_strdup_printf("libcublas.so.%d", major);
        library = gpu_open_library(name);
    }
    if (!library)
        return NULL;
    GpuBlas blas = { 0 };
    int (*create)(void **handle) = dlsym(library, "cublasCreate_v2");
    blas.destroy = dlsym(library, "cublasDestroy_v2");
    blas.get_version = dlsym(library, "cublasGetVersion_v2");
    blas.gemm = dlsym(library, "cublasGemmEx");
    if (!create || !blas.destroy || !blas.get_version || !blas.gemm || create(&blas.handle))
        return NULL;
    return g_memdup2(&blas, sizeof blas);
}

void gpu_blas_close(GpuBlas *blas)
{
    if (blas)
        blas->destroy(blas->handle);
    g_free(blas);
}

int gpu_blas_version(const GpuBlas *blas)
{
    int version = 0;
    blas->get_version(blas->handle, &version);
    return version;
}

/* cuBLAS is column-major, and so is asked for the transpose of C: B' * A'. */
gboolean gpu_blas_multiply(const GpuBlas *blas, const GpuProduct *product, GError **error)
{
    static const float single[] = { 1, 0 };
    static const double wide[] = { 1, 0 };
    const bool is_wide = product->inputs == GPU_DOUBLE;
    const void *one = is_wide ? (const void *)&wide[0] : &single[0];
    const void *zero = is_wide ? (const void *)&wide[1] : &single[1];
    const int inputs = (int)product->inputs;
    const int status =
        blas->gemm(blas->handle, AS_STORED, AS_STORED, product->n, product->m, product->k, one,
                   product->b, inputs, product->n, product->a, inputs, product->k, zero, product->c,
                   (int)product->output, product->n, is_wide ? SUM_FP64 : SUM_FP32, ANY_ALGORITHM);
    return status == 0 || gpu_error(error, GPU_ERROR_FAILED, "cuBLAS gave error %d", status);
}

/* SIDE and CHAINS are measure.cu's. */
enum { SIDE = 16, CHAINS = 8, PEAK_THREADS = 256, PEAK_BLOCKS_PER_SM = 8, COPY_BYTES = 256 << 20 };

FILE_EMBED(gpu_tools_text, "runtime/card/measure.cu")

GpuModule gpu_load_tools(const Gpu *gpu, GError **error)
{
    g_autoptr(CudaSource) source = cuda_source_new(gpu_tools_text, strlen(gpu_tools_text));
    const CompileOptions options = { .kind = COMPILE_CUBIN, .arch = gpu_architecture(gpu) };
    g_autoptr(CompileResult) result = compile_run(source, &options, error);
    GpuModule tools = NULL;
    if (result && result->outcome != COMPILE_OK)
        internal_error(error, "warptutor's own kernels do not compile for this GPU: %s",
                       ((CompileDiagnostic *)result->diagnostics->pdata[0])->message);
    else if (result)
        gpu_check(gpu, gpu->cuModuleLoadData(&tools, g_bytes_get_data(result->cubin, NULL)), error);
    return tools;
}

gboolean gpu_reference_product(const Gpu *gpu, GpuModule tools, const GpuProduct *product,
                               double *want, double *magnitude, GError **error)
{
    const uint64_t size = sizeof(double) * product->m * product->n;
    const GpuAddress sums = gpu_allocate(gpu, 2 * size, error);
    const struct {
        GpuAddress a, b, want, magnitude;
        int m, n, k, number;
    } parameters = { product->a, product->b, sums,       sums + size,
                     product->m, product->n, product->k, (int)product->inputs };
    GpuLaunch launch = {
        .grid = { ((product->m + SIDE - 1) / SIDE) * ((product->n + SIDE - 1) / SIDE), 1, 1 },
        .block = { SIDE, SIDE, 1 },
        .parameters = &parameters,
        .parameter_bytes = sizeof parameters,
    };
    const gboolean done =
        sums &&
        gpu_check(gpu, gpu->cuModuleGetFunction(&launch.function, tools, "reference"), error) &&
        gpu_launch(gpu, &launch, error) && gpu_download(gpu, want, sums, size, error) &&
        gpu_download(gpu, magnitude, sums + size, size, error);
    gpu_release(gpu, sums);
    return done;
}

typedef struct {
    const char *units, *kernel;
    const char *pattern; /* of the PTX instructions that use these units */
    guint architecture;
    int multiply_adds; /* of one step of one thread */
    int trips;
} Peak;

static const Peak peaks[] = {
    { "TF32 mma", "peak_tf32", "mma\\.\\S*\\.tf32", 80, 16 * 8 * 8 / 32, 512 },
    { "16-bit mma", "peak_16_bit", "mma\\.sync", 75, 16 * 8 * 16 / 32, 512 },
    { "fp64", "peak_fp64", "fma\\.rn\\.f64", 0, 4, 256 },
    { "fp32", "peak_fp32", "", 0, 4, 2048 },
};

static const Peak *peak_for(const Gpu *gpu, const char *ptx)
{
    const Peak *peak = peaks;
    while (gpu_architecture(gpu) < peak->architecture ||
           !g_regex_match_simple(peak->pattern, ptx, G_REGEX_RAW, 0))
        peak++;
    return peak;
}

typedef struct {
    const Gpu *gpu;
    GpuLaunch launch;
    GpuAddress halves;
} Load;

static gboolean launch_peak(void *data, GError **error)
{
    const Load *load = data;
    return gpu_launch(load->gpu, &load->launch, error);
}

static gboolean copy_half(void *data, GError **error)
{
    const Load *load = data;
    return gpu_copy(load->gpu, load->halves, load->halves + COPY_BYTES, COPY_BYTES, error);
}

static gboolean measure_rate(const GpuTimer *timer, const GpuWork *work, double amount,
                             double *rate, GError **error)
{
    GpuTiming timing;
    if (!gpu_time(timer, work, &timing, error))
        return FALSE;
    *rate = amount / timing.fastest;
    return TRUE;
}

gboolean gpu_measure_roofline(const Gpu *gpu, GpuModule tools, const GpuTimer *timer,
                              const char *ptx, GpuRoofline *roofline, GError **error)
{
    const Peak *peak = peak_for(gpu, ptx);
    const uint32_t blocks = gpu->limits.sms * PEAK_BLOCKS_PER_SM;
    const double flops = 2.0 * peak->multiply_adds * CHAINS * peak->trips * PEAK_THREADS * blocks;
    const int32_t parameters[] = { 0, 0, peak->trips }; /* a null pointer, then the trips */
    Load load = { .gpu = gpu,
                  .launch = { .grid = { blocks, 1, 1 },
                              .block = { PEAK_THREADS, 1, 1 },
                              .parameters = parameters,
                              .parameter_bytes = sizeof parameters },
                  .halves = gpu_allocate(gpu, 2 * (uint64_t)COPY_BYTES, error) };
    const GpuWork arithmetic = { .run = launch_peak, .data = &load };
    const GpuWork copying = { .run = copy_half, .data = &load };
    roofline->units = peak->units;
    const gboolean done =
        load.halves &&
        gpu_check(gpu, gpu->cuModuleGetFunction(&load.launch.function, tools, peak->kernel),
                  error) &&
        measure_rate(timer, &arithmetic, flops, &roofline->flop_rate, error) &&
        measure_rate(timer, &copying, 2.0 * COPY_BYTES, &roofline->byte_rate, error);
    gpu_release(gpu, load.halves);
    return done;
}
