/* Per-SM limits are those of NVIDIA's headers; SM counts, peaks and bandwidths are datasheet
 * figures. Tensor peaks are dense, with fp32 sums. */
#include "answers/device.h"

#include "base/error.h"

#define NVIDIA_SM(sm_threads, sm_blocks, shared_kib, reserved, unit)                             \
    {                                                                                            \
        .warp_size = 32, .threads = (sm_threads), .blocks = (sm_blocks), .registers = 65536,     \
        .shared = (shared_kib)*1024, .threads_per_block = 1024, .registers_per_thread = 255,     \
        .shared_per_block = 48 * 1024, .shared_per_block_optin = (shared_kib)*1024 - (reserved), \
        .shared_reserved = (reserved), .shared_unit = (unit), .register_unit = 256,              \
        .partitions = 4                                                                          \
    }

/* The course's imaginary device has only the limits that its exercises state. */
#define DEVICE_G_SM                                                                             \
    {                                                                                           \
        .warp_size = 32, .shared = 65536, .threads_per_block = 1024, .shared_per_block = 65536, \
        .shared_per_block_optin = 65536                                                         \
    }

#define CDNA3_CU                                                                \
    {                                                                           \
        .warp_size = 64, .threads = 2048, .registers = 131072, .shared = 65536, \
        .threads_per_block = 1024                                               \
    }

// clang-format off
static const Device devices[] = {
    /* id          name            arch  SMs  fp32      fp16       bf16       bytes/s */
    { "g",         "Device G",        0,   0, 60e12,    480e12,    480e12,    3000e9, DEVICE_G_SM },
    { "t4",        "T4",             75,  40, 8.1e12,   65e12,     0,         320e9,  NVIDIA_SM(1024, 16, 64, 0, 256) },
    { "v100",      "V100 SXM2",      70,  80, 15.7e12,  125e12,    0,         900e9,  NVIDIA_SM(2048, 32, 96, 0, 256) },
    { "a100",      "A100 SXM 40GB",  80, 108, 19.5e12,  312e12,    312e12,    1555e9, NVIDIA_SM(2048, 32, 164, 1024, 128) },
    { "a100-80gb", "A100 SXM 80GB",  80, 108, 19.5e12,  312e12,    312e12,    2039e9, NVIDIA_SM(2048, 32, 164, 1024, 128) },
    { "rtx3090",   "RTX 3090",       86,  82, 35.6e12,  71e12,     71e12,     936e9,  NVIDIA_SM(1536, 16, 100, 1024, 128) },
    { "rtx4090",   "RTX 4090",       89, 128, 82.6e12,  165.2e12,  165.2e12,  1008e9, NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "l4",        "L4",             89,  58, 30.3e12,  121e12,    121e12,    300e9,  NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "h100",      "H100 SXM",       90, 132, 67e12,    989.4e12,  989.4e12,  3350e9, NVIDIA_SM(2048, 32, 228, 1024, 128) },
    { "h200",      "H200 SXM",       90, 132, 67e12,    989.4e12,  989.4e12,  4800e9, NVIDIA_SM(2048, 32, 228, 1024, 128) },
    { "b200",      "B200 HGX",      100, 148, 75e12,    2250e12,   2250e12,   8000e9, NVIDIA_SM(2048, 32, 228, 1024, 128) },
    { "rtx5090",   "RTX 5090",      120, 170, 104.8e12, 209.5e12,  209.5e12,  1792e9, NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "mi300x",    "MI300X",          0, 304, 163.4e12, 1307.4e12, 1307.4e12, 5300e9, CDNA3_CU },
};
// clang-format on

guint device_count(void)
{
    return G_N_ELEMENTS(devices);
}

const Device *device_at(guint index)
{
    g_assert(index < device_count());
    return &devices[index];
}

static const char *skip_separators(const char *text)
{
    while (*text == ' ' || *text == '-' || *text == '_')
        text++;
    return text;
}

static gboolean same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_separators(a);
        b = skip_separators(b);
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return !*a && !*b;
    }
}

const Device *device_find(const char *id, GError **error)
{
    for (guint i = 0; i < device_count(); i++)
        if (same_name(id, devices[i].id) || same_name(id, devices[i].name))
            return &devices[i];

    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < device_count(); i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "", devices[i].id);
    input_error(error, "there is no device '%.40s'; the devices are %s", id, ids->str);
    return NULL;
}
