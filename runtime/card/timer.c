#include "runtime/card/timer.h"

#include <stdlib.h>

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

/* Writing the filler also keeps the device busy while the run is queued, so that the host's time
 * to launch is not counted. */
/* One run, ending in a device-wide wait. It starts with none of its data in the L2 cache. */
static gboolean gpu_time_once(const GpuTimer *timer, const GpuWork *work, double *seconds,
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
        if (!gpu_time_once(timer, work, &seconds, error))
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
        if (!gpu_time_once(timer, work, &seconds[runs], error))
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
