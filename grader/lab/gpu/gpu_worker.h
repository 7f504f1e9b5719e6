/* The process that uses the GPU, and what it says. It reads one JSON object, its request, from
 * stdin, and writes one object per line to GPU_WORKER_FD:
 *
 *   {"running": "64x64x64"}        the learner's code is about to run on this shape
 *   {}                             it is not running any more
 *   {"result": {...}}              a report, or a description for a request without a lab
 *   {"error": "...", "code": 4}    a GpuError; no code for an error in the request
 *
 * Every line starts its time limit afresh. */
#pragma once

#include "grader/lab/gpu/gpu.h"

#define GPU_WORKER_FD 3 /* as kernels and profilers print on stdout */

/* Serves the request. FALSE if it could not be read. */
gboolean gpu_worker_serve(GError **error);

/* A report without findings or figures. */
GpuReport *gpu_report_new(const char *device);

/* The inverse of gpu_report_json. */
GpuReport *gpu_report_from_json(const cJSON *json);
