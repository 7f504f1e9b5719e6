/* Per-SM limits are those of NVIDIA's headers; SM counts, peaks and bandwidths are datasheet
 * figures. Tensor peaks are dense, with fp32 sums. */
#include "answers/device.h"

#include "base/error.h"
#include "base/field.h"

#include <string.h>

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

#define MIB 0x1p20
#define GIB 0x1p30

// clang-format off
static const Device devices[] = {
    /* id          name            arch  SMs  fp32      fp16       bf16       bytes/s memory     L2 */
    { "g",         "Device G",        0,   0, 60e12,    480e12,    480e12,    3000e9, 0,         0,          DEVICE_G_SM },
    { "t4",        "T4",             75,  40, 8.1e12,   65e12,     0,         320e9,  16 * GIB,  4 * MIB,    NVIDIA_SM(1024, 16, 64, 0, 256) },
    { "v100",      "V100 SXM2",      70,  80, 15.7e12,  125e12,    0,         900e9,  32 * GIB,  6 * MIB,    NVIDIA_SM(2048, 32, 96, 0, 256) },
    { "a100",      "A100 SXM 40GB",  80, 108, 19.5e12,  312e12,    312e12,    1555e9, 40 * GIB,  40 * MIB,   NVIDIA_SM(2048, 32, 164, 1024, 128) },
    { "a100-80gb", "A100 SXM 80GB",  80, 108, 19.5e12,  312e12,    312e12,    2039e9, 80 * GIB,  40 * MIB,   NVIDIA_SM(2048, 32, 164, 1024, 128) },
    { "rtx3090",   "RTX 3090",       86,  82, 35.6e12,  71e12,     71e12,     936e9,  24 * GIB,  6 * MIB,    NVIDIA_SM(1536, 16, 100, 1024, 128) },
    { "rtx4090",   "RTX 4090",       89, 128, 82.6e12,  165.2e12,  165.2e12,  1008e9, 24 * GIB,  72 * MIB,   NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "l4",        "L4",             89,  58, 30.3e12,  121e12,    121e12,    300e9,  24 * GIB,  48 * MIB,   NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "h100",      "H100 SXM",       90, 132, 67e12,    989.4e12,  989.4e12,  3350e9, 80 * GIB,  50 * MIB,   NVIDIA_SM(2048, 32, 228, 1024, 128) },
    { "h200",      "H200 SXM",       90, 132, 67e12,    989.4e12,  989.4e12,  4800e9, 141 * GIB, 50 * MIB,   NVIDIA_SM(2048, 32, 228, 1024, 128) },
    { "b200",      "B200 HGX",      100, 148, 75e12,    2250e12,   2250e12,   8000e9, 180 * GIB, 126 * MIB,  NVIDIA_SM(2048, 32, 228, 1024, 128) },
    { "rtx5090",   "RTX 5090",      120, 170, 104.8e12, 209.5e12,  209.5e12,  1792e9, 32 * GIB,  96 * MIB,   NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "rtx3060",   "RTX 3060",       86,  28, 12.7e12,  25.5e12,   25.5e12,   360e9,  12 * GIB,  2.25 * MIB, NVIDIA_SM(1536, 16, 100, 1024, 128) },
    { "rtx4060",   "RTX 4060",       89,  24, 15.1e12,  30.2e12,   30.2e12,   272e9,  8 * GIB,   24 * MIB,   NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "rtx5070",   "RTX 5070",      120,  48, 30.9e12,  61.7e12,   61.7e12,   672e9,  12 * GIB,  48 * MIB,   NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "a10",       "A10",            86,  72, 31.2e12,  125e12,    125e12,    600e9,  24 * GIB,  6 * MIB,    NVIDIA_SM(1536, 16, 100, 1024, 128) },
    { "l40s",      "L40S",           89, 142, 91.6e12,  362e12,    362e12,    864e9,  48 * GIB,  96 * MIB,   NVIDIA_SM(1536, 24, 100, 1024, 128) },
    { "mi300x",    "MI300X",          0, 304, 163.4e12, 1307.4e12, 1307.4e12, 5300e9, 192 * GIB, 32 * MIB,   CDNA3_CU },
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

const Device *device_of_card(const char *name, guint arch, guint sms)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " -", -1);
    g_autofree char *joined = g_strjoinv("", words);
    const Device *found = NULL;
    for (const Device *device = devices; device < devices + device_count(); device++) {
        /* Every part of the id must be in the name, so that an "a100-80gb" is told from an "a100".
         */
        g_auto(GStrv) parts = g_strsplit(device->id, "-", 2);
        if (arch && device->arch == arch && device->sms == sms && strstr(joined, parts[0]) &&
            (!parts[1] || strstr(joined, parts[1])))
            found = device;
    }
    return found;
}

static const Device *find_base(const Field *root)
{
    const Field like = field_member(root, "like");
    g_autoptr(GError) error = NULL;
    const Device *base = field_required(&like) ? device_find(field_as_text(&like), &error) : NULL;
    field_blame(&like, error);
    if (base && !base->arch)
        field_fail(&like, "must be a real NVIDIA card");
    return field_failed(root) ? NULL : base;
}

/* The peaks that are left out grow with the SMs, or with the fp32 peak. */
static void read_figures(const Field *root, Device *device)
{
    const Device base = *device;
    device->sms = (guint)member_number(root, "sms", base.sms, 1, 1024);
    device->fp32_flops =
        member_number(root, "fp32_flops", base.fp32_flops * device->sms / base.sms, 1e10, 1e17);
    const double scale = device->fp32_flops / base.fp32_flops;
    device->fp16_flops = member_number(root, "fp16_flops", base.fp16_flops * scale, 1e10, 1e18);
    device->bf16_flops = base.bf16_flops ? device->fp16_flops : 0;
    device->bandwidth = member_number(root, "bandwidth", base.bandwidth, 1e9, 1e15);
    device->memory_bytes =
        member_number(root, "memory_bytes", base.memory_bytes, 64 * MIB, 256 * GIB);
    device->l2_bytes = member_number(root, "l2_bytes", base.l2_bytes, MIB / 4, GIB);
}

static Device *read_device(const char *path, GError **error)
{
    g_autoptr(cJSON) json = json_load(path, error);
    if (!json)
        return NULL;
    g_auto(JsonReader) reader = { .file = path };
    const Field root = { .reader = &reader, .json = json };
    field_object(&root, "name like sms fp32_flops fp16_flops bandwidth memory_bytes l2_bytes");
    const char *name = member_text(&root, "name", NULL);
    const Device *base = find_base(&root);
    Device device = base ? *base : (Device){ 0 };
    if (base)
        read_figures(&root, &device);
    if (!json_reader_ok(&reader, error))
        return NULL;
    device.id = "file";
    device.name = g_intern_string(name);
    return g_memdup2(&device, sizeof device);
}

Device *device_load(const char *id_or_path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(id_or_path, -1);
    if (g_str_has_suffix(lower, ".json"))
        return read_device(id_or_path, error);
    const Device *device = device_find(id_or_path, error);
    return device ? g_memdup2(device, sizeof *device) : NULL;
}
