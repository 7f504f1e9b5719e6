/* The worker process that uses the GPU. It announces each shape that the learner's code runs on as
 * a step. Its reply is JSON text: a report or, if it was given no job, a description of the GPU. */
#pragma once

#include "grader/lab/gpu/gpu.h"

/* A job is the lab's id and JSON, the course folder, the source, the shape and the defines. */
#define GPU_JOB_TYPE "(ayayayayayaay)"
#define GPU_JOB_FORMAT "(^ay^ay^ay^ay^ay^aay)"
#define GPU_REQUEST_TYPE "m" GPU_JOB_TYPE

/* A WorkerService. */
GVariant *gpu_worker_serve(GVariant *request, GError **error);

/* A report without findings or figures. */
GpuReport *gpu_report_new(const char *device);

/* The inverse of gpu_report_json. */
GpuReport *gpu_report_from_json(const cJSON *json);
