/* Stands in for libcuda, cuBLAS and NVTX, so that the GPU back end is tested without a GPU. Device
 * memory is host memory, and a kernel is known by its name: any but the back end's own is taken to
 * be C = A * B. MOCK_GPU names a way to fail; MOCK_LOG is a file for the NVTX ranges. */
#include "runtime/card/api.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_PROTOTYPE(name, parameters) int name parameters;
GPU_API(AS_PROTOTYPE)
int cublasCreate_v2(void **handle);
int cublasDestroy_v2(void *handle);
int cublasGetVersion_v2(void *handle, int *version);
int cublasGemmEx(void);
int nvtxRangePushA(const char *name);
int nvtxRangePop(void);

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

enum { MAX_ARRAYS = 256, LARGE = 1 << 28 };

/* A driver is global state by nature. */
static struct {
    struct {
        GpuAddress start, end;
    } arrays[MAX_ARRAYS];
    int n_arrays, fault, calls;
    float milliseconds;
} mock;

struct CUevent_st {
    float milliseconds;
};

static bool fails(const char *how)
{
    const char *chosen = getenv("MOCK_GPU");
    return chosen && strcmp(chosen, how) == 0;
}

/* Anything outside an allocation is a fault, as an address of the interpreter's would be. */
static void *memory(GpuAddress address, size_t size)
{
    for (int i = 0; i < mock.n_arrays; i++)
        if (address >= mock.arrays[i].start && address + size <= mock.arrays[i].end)
            return (void *)address;
    mock.fault = GPU_ILLEGAL_ADDRESS;
    return NULL;
}

static int move(void *to, const void *from, size_t size)
{
    if (to && from && size < LARGE)
        memcpy(to, from, size);
    return mock.fault;
}

int cuInit(unsigned flags)
{
    if (fails("crash"))
        _exit(1);
    return fails("no-device") ? GPU_NO_DEVICE : fails("unknown") ? 999 : GPU_SUCCESS;
}

int cuDriverGetVersion(int *version)
{
    *version = fails("old-driver") ? 11040 : 13000;
    return GPU_SUCCESS;
}

int cuGetErrorString(int status, const char **text)
{
    *text = "mock error";
    return GPU_SUCCESS;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return GPU_SUCCESS;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, size, "Mock GPU");
    return GPU_SUCCESS;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    const int values[] = {
        [GPU_MAX_THREADS_PER_BLOCK] = 1024,
        [GPU_SHARED_PER_BLOCK] = 49152,
        [GPU_SMS] = 100,
        [GPU_L2_BYTES] = 4096,
        [GPU_MAX_THREADS_PER_SM] = 2048,
        [GPU_MAJOR] = fails("t4") ? 7 : 8 - 5 * fails("ancient"),
        [GPU_MINOR] = fails("t4") ? 5 : 0,
        [GPU_SHARED_PER_SM] = 167936,
        [GPU_REGISTERS_PER_SM] = 65536,
        [GPU_SHARED_PER_BLOCK_OPTIN] = 166912,
    };
    *value = values[attribute];
    return GPU_SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &mock;
    return GPU_SUCCESS;
}

int cuCtxSetCurrent(void *context)
{
    return GPU_SUCCESS;
}

int cuCtxSynchronize(void)
{
    if (fails("hang") && mock.calls)
        sleep(60);
    return mock.fault;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    *total_bytes = (size_t)16 << 30;
    *free_bytes = fails("no-memory") ? 0 : *total_bytes / 2;
    return GPU_SUCCESS;
}

int cuMemAlloc_v2(GpuAddress *address, size_t size)
{
    if (fails("no-memory") || mock.n_arrays == MAX_ARRAYS)
        return GPU_OUT_OF_MEMORY;
    *address = (GpuAddress)calloc(size, 1);
    mock.arrays[mock.n_arrays].start = *address;
    mock.arrays[mock.n_arrays++].end = *address + size;
    return GPU_SUCCESS;
}

int cuMemFree_v2(GpuAddress address)
{
    for (int i = 0; i < mock.n_arrays; i++)
        if (mock.arrays[i].start == address)
            mock.arrays[i].end = 0;
    free((void *)address);
    return GPU_SUCCESS;
}

int cuMemcpyHtoD_v2(GpuAddress to, const void *from, size_t size)
{
    return move(memory(to, size), from, size);
}

int cuMemcpyDtoH_v2(void *to, GpuAddress from, size_t size)
{
    return move(to, memory(from, size), size);
}

/* Only the roofline's copy takes time: 2 * 2^28 bytes in a millisecond. */
int cuMemcpyDtoDAsync_v2(GpuAddress to, GpuAddress from, size_t size, void *stream)
{
    mock.milliseconds += size >= LARGE;
    return move(memory(to, size), memory(from, size), size);
}

int cuMemsetD8Async(GpuAddress to, unsigned char value, size_t size, void *stream)
{
    if (memory(to, size))
        memset((void *)to, value, size);
    return mock.fault;
}

int cuModuleLoadData(GpuModule *module, const void *image)
{
    *module = (GpuModule)&mock;
    mock.calls = 0;
    return memcmp(image, "\177ELF", 4) == 0 ? GPU_SUCCESS : GPU_INVALID_VALUE;
}

int cuModuleUnload(GpuModule module)
{
    return GPU_SUCCESS;
}

int cuModuleGetFunction(GpuFunction *function, GpuModule module, const char *name)
{
    *function = (GpuFunction)name;
    return GPU_SUCCESS;
}

int cuModuleGetGlobal_v2(GpuAddress *at, size_t *size, GpuModule module, const char *name)
{
    *size = 4096;
    return cuMemAlloc_v2(at, *size);
}

int cuFuncGetAttribute(int *value, int attribute, GpuFunction function)
{
    *value = attribute == GPU_FUNCTION_REGISTERS ? 40 : 0;
    return GPU_SUCCESS;
}

int cuFuncSetAttribute(GpuFunction function, int attribute, int value)
{
    return GPU_SUCCESS;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, GpuFunction function, int threads,
                                                size_t shared)
{
    *blocks = 1536 / threads;
    return GPU_SUCCESS;
}

static double dot(const float *row, const float *column, int n, int k, bool magnitudes)
{
    double sum = 0;
    for (int i = 0; i < k; i++) {
        const double term = (double)row[i] * column[i * n];
        sum += magnitudes ? fabs(term) : term;
    }
    return sum;
}

static void reference(const void *parameters)
{
    const struct {
        const float *a, *b;
        double *want, *magnitude;
        int m, n, k;
    } *p = parameters;
    for (int i = 0; i < p->m * p->n; i++) {
        p->want[i] = dot(p->a + i / p->n * p->k, p->b + i % p->n, p->n, p->k, false);
        p->magnitude[i] = dot(p->a + i / p->n * p->k, p->b + i % p->n, p->n, p->k, true);
    }
}

static void gemm(const void *parameters)
{
    const struct {
        GpuAddress a, b, c;
        int m, n, k;
    } *p = parameters;
    float *a = memory(p->a, sizeof(float) * p->m * p->k);
    const float *b = memory(p->b, sizeof(float) * p->k * p->n);
    float *c = memory(p->c, sizeof(float) * p->m * p->n);
    const bool rests = mock.calls++ && fails("only-once");
    if (!a || !b || !c || rests)
        return;
    for (int i = 0; i < p->m * p->n; i++)
        c[i] = (float)dot(a + i / p->n * p->k, b + i % p->n, p->n, p->k, false);
    c[p->m * p->n - 1] += fails("wrong");
    if (fails("overrun"))
        c[p->m * p->n] = 0;
    if (fails("writes-input"))
        a[0] = 0;
    if (fails("fault"))
        mock.fault = GPU_ILLEGAL_ADDRESS;
    if (fails("misaligned"))
        mock.fault = GPU_MISALIGNED_ADDRESS;
}

/* Every launch takes 2 ms. */
int cuLaunchKernel(GpuFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                   void *stream, void **parameters, void **extra)
{
    const char *name = (const char *)function;
    if (fails("refused"))
        return GPU_LAUNCH_OUT_OF_RESOURCES;
    if (strcmp(name, "reference") == 0)
        reference(extra[1]);
    else if (strncmp(name, "peak_", 5) != 0)
        gemm(extra[1]);
    mock.milliseconds += 2;
    return GPU_SUCCESS;
}

/* The parameters lie packed, so the first one's address is that of all. */
int cuLaunchCooperativeKernel(GpuFunction function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared, void *stream, void **parameters)
{
    if (fails("crowded"))
        return GPU_TOO_MANY_BLOCKS;
    return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared,
                          stream, NULL, (void *[]){ NULL, parameters[0] });
}

int cuEventCreate(GpuEvent *event, unsigned flags)
{
    *event = calloc(1, sizeof **event);
    return GPU_SUCCESS;
}

int cuEventRecord(GpuEvent event, void *stream)
{
    event->milliseconds = mock.milliseconds;
    return GPU_SUCCESS;
}

int cuEventElapsedTime(float *milliseconds, GpuEvent start, GpuEvent end)
{
    *milliseconds = end->milliseconds - start->milliseconds;
    return GPU_SUCCESS;
}

int cublasCreate_v2(void **handle)
{
    *handle = &mock;
    return fails("no-cublas");
}

int cublasDestroy_v2(void *handle)
{
    return 0;
}

int cublasGetVersion_v2(void *handle, int *version)
{
    *version = 130100;
    return 0;
}

/* It takes 1 ms, and its result is never read. */
int cublasGemmEx(void)
{
    mock.milliseconds += 1;
    return 0;
}

int nvtxRangePushA(const char *name)
{
    const char *path = getenv("MOCK_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", name);
        fclose(log);
    }
    return 0;
}

int nvtxRangePop(void)
{
    return 0;
}
/* NOLINTEND(misc-unused-parameters) */
