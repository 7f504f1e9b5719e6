/* A dry run's plan, made ready to repeat on the card.
 *
 * Every array of the simulated device gets a place on the card, and the addresses in the plan are
 * translated to match. The functions below name a buffer by its address on the simulated device. */
#pragma once

#include "runtime/card/card.h"
#include "runtime/runtime.h"

typedef struct GpuReplay GpuReplay;

/* Takes `runtime`, even on failure. `cubin` is the same program as machine code; the replay loads
 * a copy of its own, so that __device__ variables start afresh. */
GpuReplay *gpu_replay_new(const Gpu *gpu, GBytes *cubin, Runtime *runtime, GError **error);
void gpu_replay_free(GpuReplay *replay);

GpuAddress gpu_replay_address(const GpuReplay *replay, uint64_t buffer);

/* Uploads what a buffer holds at the start of a run. `contents` is borrowed. */
gboolean gpu_replay_load(GpuReplay *replay, uint64_t buffer, const void *contents, GError **error);

/* Undoes a run: outputs and the launcher's allocations become NaNs, so that no run gains from the
 * one before, and outputs that were loaded get their contents back. */
gboolean gpu_replay_reset(const GpuReplay *replay, GError **error);

/* Queues the copies, sets and launches. */
gboolean gpu_replay_run(const GpuReplay *replay, GError **error);

/* Downloads the outputs, for gpu_replay_output to return. That gives NULL for an input. */
gboolean gpu_replay_fetch(const GpuReplay *replay, GError **error);
const void *gpu_replay_output(const GpuReplay *replay, uint64_t buffer);

/* A GPU_FAULT if an input has changed, or the memory on either side of a buffer. */
gboolean gpu_replay_inspect(const GpuReplay *replay, GError **error);

/* One of the kernels that a launcher starts, with the sizes of its first launch. */
typedef struct {
    char *name;
    uint32_t launches, threads, registers, shared_bytes, local_bytes;
    uint64_t blocks;
    uint32_t blocks_per_sm; /* as the driver works it out for this card */
    double occupancy;       /* 0 to 1 */
    double seconds;         /* of all its launches in one call of the launcher */
} GpuKernel;

/* Runs the plan with an event between its steps. Returns an array of GpuKernel, whose names the
 * caller frees. */
GArray *gpu_replay_profile(const GpuReplay *replay, GError **error);
