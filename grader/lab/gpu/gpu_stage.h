/* One file and one shape, set up on the GPU: the buffers, and the launcher's plan for them. */
#pragma once

#include "grader/lab/build.h"
#include "grader/lab/problem/problem.h"
#include "runtime/card/plan.h"

/* A file compiled for the card: PTX to plan with, and machine code to run. Start it as { 0 }. */
typedef struct {
    Build ptx, cubin;
} GpuProgram;

void gpu_program_start(GpuProgram *program, const Gpu *gpu, const char *source,
                       const char *const *defines);
void gpu_program_clear(GpuProgram *program);

typedef struct {
    const Gpu *gpu;
    const Problem *problem; /* borrowed: the one last loaded */
    Runtime *run;
    GpuPlan *plan;
    GpuAddress buffers[LAB_MAX_PARAMETERS];
    void *outputs[LAB_MAX_PARAMETERS]; /* on the host, as last fetched */
    double load_seconds, fetch_seconds;
} GpuStage;

/* Plans the launcher, and loads `problem`. What the file is to blame for is a GPU_FAULT. */
GpuStage *gpu_stage_new(const Gpu *gpu, GpuProgram *program, const Problem *problem,
                        GError **error);
void gpu_stage_free(GpuStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuStage, gpu_stage_free)

/* Uploads other inputs of the same shape. */
gboolean gpu_stage_load(GpuStage *stage, const Problem *problem, GError **error);

/* Undoes a run: outputs and scratch memory become NaNs, and in-out buffers are restored. */
gboolean gpu_stage_reset(const GpuStage *stage, GError **error);

/* Waits for the device, and downloads `outputs`. */
gboolean gpu_stage_fetch(GpuStage *stage, GError **error);

/* A GPU_FAULT if an input has changed, or the memory on either side of a buffer. */
gboolean gpu_stage_inspect(const GpuStage *stage, GError **error);
