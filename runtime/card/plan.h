/* What a launcher asked of the interpreter, made ready to repeat on a GPU. */
#pragma once

#include "runtime/card/driver.h"
#include "runtime/card/timing.h"
#include "runtime/runtime.h"

typedef struct GpuPlan GpuPlan;

/* Loads a copy of `cubin` of its own, so that __device__ variables start afresh. `run` is a
 * plan_only run of the same source, and must outlive the plan. */
GpuPlan *gpu_plan_new(const Gpu *gpu, GBytes *cubin, const Runtime *run, GError **error);
void gpu_plan_free(GpuPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuPlan, gpu_plan_free)

/* Says where one of the run's buffers lies on the device. */
void gpu_plan_place(GpuPlan *plan, uint64_t in_run, GpuAddress on_device);

/* Once every buffer is placed: makes all the launcher's allocations, and finds its kernels. */
gboolean gpu_plan_bind(GpuPlan *plan, GError **error);

/* Fills the launcher's allocations with NaNs, so that no run gains from the one before. */
gboolean gpu_plan_poison(const GpuPlan *plan, GError **error);

/* Queues the copies, sets and launches. */
gboolean gpu_plan_run(const GpuPlan *plan, GError **error);

/* Runs the plan with an event between its steps. Returns an array of GpuKernel, whose names the
 * caller frees. */
GArray *gpu_plan_profile(const GpuPlan *plan, GError **error);
