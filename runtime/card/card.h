/* The runtime's second back end: a real GPU, used through CUDA's driver.
 *
 * A learner's host code never runs natively. Instead a dry run on the simulated device makes a
 * plan, and replay.h repeats that plan on the card. measure.h times it and gives it yardsticks.
 * This file opens the card, and has the few operations that those two need. A kernel's fault spoils
 * the card for the rest of the process, so only a worker process opens it. */
#pragma once

#include "runtime/card/api.h"
#include "simt/simt.h"

/* The GPU could not be used. Each message says what to do about it. */
#define GPU_ERROR (gpu_error_quark())
GQuark gpu_error_quark(void);

typedef enum {
    GPU_ERROR_NO_DRIVER,
    GPU_ERROR_OLD_DRIVER,
    GPU_ERROR_NO_DEVICE,
    GPU_ERROR_OLD_DEVICE, /* older than the lab or the compiler needs */
    GPU_ERROR_NO_MEMORY,
    GPU_ERROR_CANCELLED,
    GPU_ERROR_FAILED,
} GpuError;

/* The code that ran is at fault. The error's code is a Verdict. */
#define GPU_FAULT (gpu_fault_quark())
GQuark gpu_fault_quark(void);

/* Sets a GPU_ERROR and returns FALSE. */
gboolean gpu_error(GError **error, GpuError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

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

/* Opens the first GPU into a zeroed `gpu`, for the calling thread, until the process ends. */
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

gboolean gpu_upload(const Gpu *gpu, GpuAddress to, const void *from, uint64_t size, GError **error);
gboolean gpu_download(const Gpu *gpu, void *to, GpuAddress from, uint64_t size, GError **error);

/* These queue their work and return. A launch that the device refuses is a GPU_FAULT. */
gboolean gpu_fill(const Gpu *gpu, GpuAddress to, uint8_t value, uint64_t size, GError **error);
gboolean gpu_copy(const Gpu *gpu, GpuAddress to, GpuAddress from, uint64_t size, GError **error);

typedef struct {
    GpuFunction function;
    Dim3 grid, block;
    uint32_t dynamic_shared;
    const void *parameters; /* packed, each at its own alignment */
    size_t parameter_bytes;
    void **cooperative; /* for such a launch, the address of each parameter; else NULL */
} GpuLaunch;

gboolean gpu_launch(const Gpu *gpu, const GpuLaunch *launch, GError **error);

/* A named range that profilers show. */
void gpu_range_push(const Gpu *gpu, const char *name);
void gpu_range_pop(const Gpu *gpu);

/* Opens one of the toolkit's libraries, from the toolkit's folder or the system's; or NULL. */
void *gpu_open_library(const char *file_name);
