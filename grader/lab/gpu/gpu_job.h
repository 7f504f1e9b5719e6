/* The worker's work: checks one file on the GPU, and times it. */
#pragma once

#include "grader/lab/gpu/gpu.h"
#include "grader/lab/gpu/gpu_stage.h"
#include "runtime/card/tools.h"

/* Called with the shape before the learner's code is queued, and with NULL once it has ended. */
typedef void (*GpuAnnounce)(const char *shape);

GpuReport *gpu_job_run(const Gpu *gpu, const GpuRequest *request, GpuAnnounce announce,
                       GError **error);

/* The rest is shared by gpu_job.c and gpu_judge.c. */
typedef struct {
    const Gpu *gpu;
    const Lab *lab;
    GpuAnnounce announce;
    GpuProgram learner, reference;
    GpuModule tools;
    GpuTimer *timer;
    GpuReport *report;
} GpuJob;

/* Whether the stage holds a GEMM in types that the GPU's reference and cuBLAS take. */
bool gpu_product_of(const GpuStage *stage, GpuProduct *product);

/* Fetches what a run left on the stage, whose inputs came from `seed`. Anything but the right
 * result is a GPU_FAULT. */
gboolean gpu_judge(GpuJob *job, GpuStage *stage, uint64_t seed, GError **error);
