/* The calls that choose the device, ask about it, or ask about errors. */
#include "libcudart/modules.h"
#include "libcudart/process.h"
#include "timing/chip.h"

/* ---- Errors ---- */

EXPORT(const char *, cudaGetErrorName, CudaError error)
{
    return runtime_error_name(error);
}

EXPORT(const char *, cudaGetErrorString, CudaError error)
{
    return runtime_error_text(error);
}

static CudaError last_error(bool clears)
{
    const CudaError error = runtime_last_error(call_begin(NULL, 0), clears);
    call_leave();
    return error;
}

CUDA_CALL(cudaGetLastError, void)
{
    return last_error(true);
}

CUDA_CALL(cudaPeekAtLastError, void)
{
    return last_error(false);
}

/* ---- The one device ---- */

static CudaError tell(Runtime *runtime, int *place, int value)
{
    if (!place)
        return call_null_pointer(runtime);
    *place = value;
    return CUDA_SUCCESS;
}

/* Thrust makes these two calls before most of its own, so they do not look for their line. */
CUDA_CALL(cudaGetDevice, int *device)
{
    return call_end(tell(device ? call_begin(NULL, 0) : CALL_BEGIN(), device, 0));
}

CUDA_CALL(cudaGetDeviceCount, int *count)
{
    return call_end(tell(count ? call_begin(NULL, 0) : CALL_BEGIN(), count, 1));
}

CUDA_CALL(cudaChooseDevice, int *device)
{
    return call_end(tell(CALL_BEGIN(), device, 0));
}

CUDA_CALL(cudaSetDevice, int device)
{
    return call_end(runtime_choose_device(CALL_BEGIN(), device));
}

CUDA_CALL(cudaInitDevice, int device)
{
    return call_end(runtime_choose_device(CALL_BEGIN(), device));
}

CUDA_CALL(cudaDeviceCanAccessPeer, int *can, int device, int peer)
{
    Runtime *runtime = CALL_BEGIN();
    const CudaError error = runtime_choose_device(runtime, device | peer);
    return call_end(error ? error : tell(runtime, can, 0));
}

CUDA_CALL(cudaDeviceEnablePeerAccess, G_GNUC_UNUSED int peer)
{
    return call_end(runtime_choose_device(CALL_BEGIN(), 1));
}

CUDA_CALL(cudaRuntimeGetVersion, int *version)
{
    Runtime *runtime = CALL_BEGIN();
    return call_end(tell(runtime, version, (int)modules_cuda_version()));
}

CUDA_CALL(cudaDriverGetVersion, int *version)
{
    return cudaRuntimeGetVersion(version);
}

CUDA_CALL(cudaDeviceReset, void)
{
    runtime_reset(CALL_BEGIN());
    return call_end(CUDA_SUCCESS);
}

CUDA_CALL(cudaThreadExit, void)
{
    return cudaDeviceReset();
}

/* A profiler's marks mean nothing to a program that runs without one. */
CUDA_CALL(cudaProfilerStart, void)
{
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaProfilerStop, void)
{
    return CUDA_SUCCESS;
}

/* Settings that bear only on speed, or on limits that are far wider here. They can be read back. */
#define SETTING(getter, setter, initial)                                \
    static int value_of_##getter = initial;                             \
    CUDA_CALL(getter, int *value)                                       \
    {                                                                   \
        Runtime *runtime = CALL_BEGIN();                                \
        return call_end(tell(runtime, value, value_of_##getter));       \
    }                                                                   \
    CUDA_CALL(setter, int value)                                        \
    {                                                                   \
        return call_end(tell(CALL_BEGIN(), &value_of_##getter, value)); \
    }
SETTING(cudaGetDeviceFlags, cudaSetDeviceFlags, 8)
SETTING(cudaDeviceGetCacheConfig, cudaDeviceSetCacheConfig, 0)
SETTING(cudaDeviceGetSharedMemConfig, cudaDeviceSetSharedMemConfig, 1)

/* By cudaLimit: the stack, printf's buffer, the heap, and then four that few programs ask for. */
static size_t limits[] = { 1024, 8650752, 8388608, 0, 2048, 64, 9830400 };

CUDA_CALL(cudaDeviceGetLimit, size_t *value, unsigned limit)
{
    Runtime *runtime = CALL_BEGIN();
    if (!value || limit >= G_N_ELEMENTS(limits))
        return call_end(value ? CUDA_INVALID_VALUE : call_null_pointer(runtime));
    *value = limits[limit];
    return call_end(CUDA_SUCCESS);
}

CUDA_CALL(cudaDeviceSetLimit, unsigned limit, size_t value)
{
    CALL_BEGIN();
    if (limit >= G_N_ELEMENTS(limits))
        return call_end(CUDA_INVALID_VALUE);
    limits[limit] = value;
    return call_end(CUDA_SUCCESS);
}

/* ---- Properties ---- */

typedef enum {
    FIELD_INT,
    FIELD_SIZE,     /* a size_t */
    FIELD_UNTIL_12, /* an int that CUDA 13 dropped */
} PropertyField;

typedef struct {
    int attribute; /* its cudaDeviceAttr, or 0 */
    PropertyField field;
    int64_t value;
} Property;

/* In bits. Programs work the bandwidth out from it and the memory's clock. */
static int bus_width(const Device *device)
{
    static const struct {
        const char *ids;
        int bits;
    } widths[] = { { " rtx4060 ", 128 },
                   { " l4 rtx3060 rtx5070 ", 192 },
                   { " rtx3090 rtx4090 a10 l40s ", 384 },
                   { " rtx5090 ", 512 },
                   { " v100 ", 4096 },
                   { " a100 a100-80gb h100 ", 5120 },
                   { " h200 ", 6144 },
                   { " b200 ", 8192 } };
    g_autofree char *word = g_strconcat(" ", device->id, " ", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(widths); i++)
        if (strstr(widths[i].ids, word))
            return widths[i].bits;
    return 256;
}

/* In the order of cudaDeviceProp's members, from totalGlobalMem on. The caller owns the result. */
static GArray *list_properties(const Device *device)
{
    const SmLimits *sm = &device->sm;
    const int width = bus_width(device);
    Chip chip;
    chip_init(&chip, device, NULL);
    // clang-format off
#define I(attribute, value) { attribute, FIELD_INT, (int64_t)(value) }
#define Z(attribute, value) { attribute, FIELD_SIZE, (int64_t)(value) }
#define OLD(attribute, value) { attribute, FIELD_UNTIL_12, (int64_t)(value) }
    const Property properties[] = {
        Z(0, device->memory_bytes), Z(8, sm->shared_per_block), I(12, sm->registers), I(10, sm->warp_size),
        Z(11, INT32_MAX),                                 /* the largest pitch */
        I(1, sm->threads_per_block),
        I(2, 1024), I(3, 1024), I(4, 64),                 /* a block's sides */
        I(5, INT32_MAX), I(6, 65535), I(7, 65535),        /* a grid's */
        OLD(13, chip.hertz / 1e3), Z(9, 65536),           /* constant memory */
        I(75, device->arch / 10), I(76, device->arch % 10),
        Z(14, 512), Z(51, 32),                            /* the alignments of textures */
        OLD(15, 1), I(16, device->sms), OLD(17, 0),       /* copies overlap; there is no watchdog */
        I(18, 0), I(19, 1), OLD(20, 0),                   /* not integrated; maps the host's memory */
        I(21, 131072), I(77, 32768), OLD(69, 1 << 28),    /* the sizes of textures: 1-D */
        I(22, 131072), I(23, 65536), I(73, 32768), I(74, 32768),      /* 2-D */
        I(70, 131072), I(71, 65000), I(72, 2097120), I(45, 32768), I(46, 32768),
        I(24, 16384), I(25, 16384), I(26, 16384), I(47, 8192), I(48, 8192), I(49, 32768), /* 3-D */
        I(52, 32768), I(42, 32768), I(43, 2048),          /* cube maps, and layers */
        I(27, 32768), I(28, 32768), I(29, 2048), I(53, 32768), I(54, 2046),
        I(55, 32768), I(56, 131072), I(57, 65536),        /* the sizes of surfaces */
        I(58, 16384), I(59, 16384), I(60, 16384), I(61, 32768), I(62, 2048),
        I(63, 32768), I(64, 32768), I(65, 2048), I(66, 32768), I(67, 32768), I(68, 2046), Z(30, 512),
        I(31, 1), I(32, width >= 4096),                   /* concurrent kernels; error correction */
        I(33, 1), I(34, 0), I(50, 0), I(35, 0),           /* its place on the PCI bus */
        I(40, 3), I(41, 1),                               /* copy engines; unified addressing */
        OLD(36, device->bandwidth * 4 / width / 1e3), I(37, width),
        I(38, device->l2_bytes), I(108, device->arch >= 80 ? device->l2_bytes * 5 / 8 : 0),
        I(39, sm->threads), I(78, 1), I(79, 1), I(80, 1), /* priorities; L1 holds global and local data */
        Z(81, sm->shared), I(82, sm->registers), I(83, 1),            /* managed memory */
        I(84, 0), I(85, 0), I(86, 0),                     /* one GPU on the board; no atomics to the host */
        OLD(87, chip.interval[PIPE_FP64] / chip.interval[PIPE_FP32]),
        I(88, 0), I(89, 1), I(90, 1), I(91, 1),           /* kernels reach no pageable memory */
        I(95, 1), OLD(96, 0), Z(97, sm->shared_per_block_optin),      /* cooperative launches */
        I(100, 0), I(101, 0), I(106, sm->blocks), I(109, 134217728), Z(111, sm->shared_reserved),
        I(99, 1), I(112, 0), I(113, 1), I(114, 0), I(115, 1),         /* registered memory; pools */
        I(116, 0), I(117, 0), I(118, 0), I(119, 0), I(121, 0), I(125, 0), I(120, 0), /* none of the rest */
    };
    // clang-format on
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Property)), properties,
                               G_N_ELEMENTS(properties));
}

/* The members that follow those listed are left as zeros. */
static CudaError fill_properties(Runtime *runtime, uint8_t *structure, int device, bool is_cuda_12)
{
    enum { NAME_BYTES = 256, FIRST_LISTED = 288, BYTES_IN_12 = 1032, BYTES_IN_13 = 1008 };
    const CudaError error =
        structure ? runtime_choose_device(runtime, device) : call_null_pointer(runtime);
    if (error || !structure)
        return error;
    memset(structure, 0, is_cuda_12 ? BYTES_IN_12 : BYTES_IN_13);
    g_snprintf((char *)structure, NAME_BYTES, "NVIDIA %s (simulated)", process_device()->name);
    g_autoptr(GArray) properties = list_properties(process_device());
    for (size_t i = 0, at = FIRST_LISTED; i < properties->len; i++) {
        const Property *property = &g_array_index(properties, Property, i);
        if (property->field == FIELD_UNTIL_12 && !is_cuda_12)
            continue;
        const size_t size = property->field == FIELD_SIZE ? sizeof(size_t) : sizeof(int);
        at = (at + size - 1) / size * size;
        memcpy(structure + at, &property->value, size);
        at += size;
    }
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaGetDeviceProperties, uint8_t *structure, int device)
{
    return call_end(fill_properties(CALL_BEGIN(), structure, device, false));
}

CUDA_CALL(cudaGetDeviceProperties_v2, uint8_t *structure, int device)
{
    return call_end(fill_properties(CALL_BEGIN(), structure, device, true));
}

/* An attribute that is not listed asks whether some feature is there, which it is not. */
CUDA_CALL(cudaDeviceGetAttribute, int *value, int attribute, int device)
{
    Runtime *runtime = CALL_BEGIN();
    g_autoptr(GArray) properties = list_properties(process_device());
    int found = 0;
    for (guint i = 0; i < properties->len; i++)
        if (g_array_index(properties, Property, i).attribute == attribute)
            found = (int)g_array_index(properties, Property, i).value;
    const CudaError error =
        attribute > 0 ? runtime_choose_device(runtime, device) : CUDA_INVALID_VALUE;
    return call_end(error ? error : tell(runtime, value, found));
}
