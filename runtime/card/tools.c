#include "runtime/card/tools.h"

/* SIDE and CHAINS are tools.cu's. */
enum { SIDE = 16, CHAINS = 8, PEAK_THREADS = 256, PEAK_BLOCKS_PER_SM = 8, COPY_BYTES = 256 << 20 };

__asm__(".pushsection .rodata\n"
        "gpu_tools_text: .incbin \"runtime/card/tools.cu\"\n"
        ".byte 0\n"
        ".popsection");
extern const char gpu_tools_text[] __attribute__((visibility("hidden")));

const char *gpu_tools_source(void)
{
    return gpu_tools_text;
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
        gpu_launch(gpu, &launch, error) &&
        gpu_check(gpu, gpu->cuMemcpyDtoH_v2(want, sums, size), error) &&
        gpu_check(gpu, gpu->cuMemcpyDtoH_v2(magnitude, sums + size, size), error);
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
