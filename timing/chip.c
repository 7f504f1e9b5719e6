/* Builds a Chip from a device's published figures and those of its architecture. Hopper's come from
 * microbenchmarks on an H100. The others are from NVIDIA's tables of instruction throughput and
 * from published latency measurements, and have not been checked on a card. */
#include "timing/chip.h"

#include "base/error.h"

typedef struct {
    guint arch;
    double fp32_lanes, fp64_lanes, half_lanes; /* results a cycle, for one SM */
    double fp64_latency;
    double l1_kib, l1_width; /* the width is in bytes a cycle */
    double l1_latency, l2_latency, dram_latency;
    double l2_mib;      /* when the device does not say */
    double l2_usable;   /* a cache in two halves keeps shared data in both */
    double l2_slowness; /* cycles for a request, relative to Hopper's */
    double dram_usable; /* of the published bandwidth */
    double mma_usable;  /* of the published tensor peak, through the mma instruction */
    double host_rate;
} Architecture;

// clang-format off
static const Architecture architectures[] = {
    /*     lanes a cycle  fp64  L1        latencies     L2                DRAM   mma   host */
    {  70,  64, 64,  64,   8,   128, 128, 28, 193, 400,  6, 1.0,  1.4,    0.93,  0.90, 12e9 },
    {  75,  64,  2,  64,  48,    96,  64, 32, 188, 430,  4, 1.0,  1.3,    0.85,  0.90, 12e9 },
    {  80,  64, 32, 128,   8,   192, 128, 33, 230, 470, 40, 0.6,  1.0,    0.92,  0.95, 25e9 },
    {  86, 128,  2,  64,  48,   128,  64, 33, 215, 470,  6, 1.0,  1.6,    0.92,  0.95, 25e9 },
    {  89, 128,  2,  64,  48,   128,  64, 33, 275, 540, 48, 0.9,  1.7,    0.92,  0.95, 25e9 },
    {  90, 128, 64, 128,   8,   256, 128, 31, 300, 620, 50, 0.6,  1.0,    0.934, 0.70, 52e9 },
    { 100, 128, 64, 128,   8,   256, 128, 36, 300, 750, 126, 0.6, 0.9,    0.92,  0.30, 52e9 },
    { 120, 128,  2,  64,  48,   128, 128, 36, 360, 750, 64, 0.9,  1.6,    0.92,  0.95, 52e9 },
};
// clang-format on

static const Architecture *architecture_of(const Device *device)
{
    const Architecture *found = architectures;
    while (found + 1 < architectures + G_N_ELEMENTS(architectures) && found[1].arch <= device->arch)
        found++;
    return found;
}

static void set_pipe(Chip *chip, Pipe pipe, double lanes, double latency)
{
    chip->interval[pipe] = SCHEDULERS * 32 / lanes;
    chip->latency[pipe] = latency;
}

static void set_pipes(Chip *chip, const Architecture *arch)
{
    set_pipe(chip, PIPE_ANY, 128, 4);
    set_pipe(chip, PIPE_FP32, arch->fp32_lanes, 4);
    set_pipe(chip, PIPE_MULTIPLY, 64, 4.5);
    set_pipe(chip, PIPE_LOGIC, 64, 4.5);
    set_pipe(chip, PIPE_HALF, arch->half_lanes, 6);
    set_pipe(chip, PIPE_FP64, arch->fp64_lanes, arch->fp64_latency);
    set_pipe(chip, PIPE_SPECIAL, 16, 18);
    set_pipe(chip, PIPE_TENSOR, 128, 26);
    set_pipe(chip, PIPE_MEMORY, 128, arch->l1_latency);
    const Device *device = chip->device;
    const double flops = MAX(device->fp16_flops * arch->mma_usable, device->fp32_flops);
    chip->tensor_rate = flops / 2 / device->sms / SCHEDULERS / chip->hertz;
}

bool chip_init(Chip *chip, const Device *device, GError **error)
{
    if (!device->arch || !device->sms || !(device->fp32_flops > 0) || !(device->bandwidth > 0) ||
        !device->sm.threads || !device->sm.register_unit)
        return input_error(error,
                           "Times are predicted only for NVIDIA cards whose SMs, FP32 rate and "
                           "bandwidth are known, and %s is not one.",
                           device->name);
    const Architecture *arch = architecture_of(device);
    const double hertz = device->fp32_flops / 2 / device->sms / arch->fp32_lanes;
    const double l2_bytes = device->l2_bytes > 0 ? device->l2_bytes : arch->l2_mib * (1 << 20);
    const double slowness = arch->l2_slowness;
    *chip = (Chip){
        .device = device,
        .is_calibrated = g_str_equal(device->id, "h100") || g_str_equal(device->id, "h200"),
        .hertz = hertz,
        .shared_latency = 24.0,
        .l1_latency = arch->l1_latency,
        .l2_latency = arch->l2_latency,
        .dram_latency = arch->dram_latency,
        .l1_bytes = arch->l1_kib * 1024,
        .l1_interval = LINE_BYTES / arch->l1_width,
        .l2_bytes = l2_bytes * arch->l2_usable,
        .l2_dirty_bytes = l2_bytes * arch->l2_usable / 2,
        .l2_read = { 1.9 * slowness, 0, 1.15 * slowness },
        .l2_write = { 0, 2.6, 1.8 },
        .dram_rate = device->bandwidth * arch->dram_usable / hertz,
        .host_rate = arch->host_rate,
    };
    set_pipes(chip, arch);
    return true;
}
