/* Times work on the device with events. */
#pragma once

#include "runtime/card/driver.h"
#include "runtime/card/timing.h"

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

/* Runs until the clocks are up: 25 ms of work or 100 runs. */
gboolean gpu_warm_up(const GpuTimer *timer, const GpuWork *work, GError **error);

/* 21 runs; as few as 3 if they take over a second together. */
gboolean gpu_time(const GpuTimer *timer, const GpuWork *work, GpuTiming *timing, GError **error);
