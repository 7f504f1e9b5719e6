/* The first GPU that the driver offers, opened for the calling thread. A fault spoils it for the
 * rest of the process, so only a worker opens it. */
#pragma once

#include "runtime/card/api.h"
#include "runtime/card/error.h"
#include "simt/simt.h"

#define AS_POINTER(name, parameters) int(*name) parameters;
typedef struct {
    GPU_API(AS_POINTER)
    int (*range_push)(const char *name); /* NVTX; NULL where it is not installed */
    int (*range_pop)(void);
    char name[128];
    SimtDevice limits;
    uint32_t l2_bytes;
    int driver_version; /* the newest CUDA it runs: 12040 for 12.4 */
} Gpu;
#undef AS_POINTER

/* Loads the driver into a zeroed `gpu`. It stays open until the process ends. */
gboolean gpu_open(Gpu *gpu, GError **error);

/* 90 for compute capability 9.0. */
guint gpu_architecture(const Gpu *gpu);

/* TRUE for success. Otherwise sets a GPU_FAULT if `status` says that a kernel went wrong, or a
 * GPU_ERROR. */
gboolean gpu_check(const Gpu *gpu, int status, GError **error);

/* Waits until the whole device is idle. */
gboolean gpu_wait(const Gpu *gpu, GError **error);

/* Returns 0 on failure. gpu_release takes 0 too. */
GpuAddress gpu_allocate(const Gpu *gpu, uint64_t size, GError **error);
void gpu_release(const Gpu *gpu, GpuAddress address);

/* These queue their work and return. A launch that the device refuses is a GPU_FAULT. */
gboolean gpu_fill(const Gpu *gpu, GpuAddress to, uint8_t value, uint64_t size, GError **error);
gboolean gpu_copy(const Gpu *gpu, GpuAddress to, GpuAddress from, uint64_t size, GError **error);

typedef struct {
    GpuFunction function;
    Dim3 grid, block;
    uint32_t dynamic_shared;
    const void *parameters; /* packed, each at its own alignment */
    size_t parameter_bytes;
} GpuLaunch;

gboolean gpu_launch(const Gpu *gpu, const GpuLaunch *launch, GError **error);

/* A named range that profilers show. */
void gpu_range_push(const Gpu *gpu, const char *name);
void gpu_range_pop(const Gpu *gpu);

/* Opens one of the toolkit's libraries, from the toolkit's folder or the system's; or NULL. */
void *gpu_open_library(const char *file_name);
