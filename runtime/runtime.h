/* What CUDA's calls mean.
 *
 * A Runtime is one program's session with a simulated device. It decides what an allocation, a
 * copy, a stream or a launch does, has the device do it, and reports a misuse as a finding of the
 * device's run. It also keeps the plan, a list of all that it asked of the device, which card/ can
 * repeat on a real GPU.
 *
 * Host code reaches the calls in calls.h through a front, which only passes arguments on. The front
 * in launcher.c serves a lab's `solve`, which is compiled as device code and interpreted. The
 * other is libcudart/, for native programs; native.h has what only they need. */
#pragma once

#include "simt/simt.h"

typedef struct Runtime Runtime;

/* A dry run (options->is_dry) only makes the plan. */
Runtime *runtime_new(SimtProgram *program, const SimtOptions *options);
void runtime_free(Runtime *runtime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runtime, runtime_free)

/* Where to read the findings, counters and outputs. The runtime owns it. */
SimtRun *runtime_device(const Runtime *runtime);

typedef enum { RUNTIME_DEVICE, RUNTIME_PAGEABLE, RUNTIME_PINNED, RUNTIME_MANAGED } RuntimeMemory;

/* Adds a buffer that the launcher's caller owns, and returns its address. No work is using it when
 * the launcher starts, and the caller waits for the whole device before it reads it. A plan can be
 * made only for device buffers, so any other kind ends a dry run as `unsupported`. */
uint64_t runtime_add_buffer(Runtime *runtime, const SimtBuffer *buffer, RuntimeMemory kind);

/* Runs a launcher as the whole host program. Each argument is the bits of a parameter of up to 8
 * bytes. */
void runtime_run_launcher(Runtime *runtime, const SimtFunction *launcher,
                          const uint64_t *arguments);

/* Runs a host program that only launches one kernel. Each argument points at a parameter. */
void runtime_run_kernel(Runtime *runtime, const SimtFunction *kernel, Dim3 grid, Dim3 block,
                        uint32_t dynamic_shared, const void *const *arguments);

/* For a run without errors whose outputs are wrong: adds a finding for each legal use of memory
 * that would explain that, such as a copy that is a quarter of the right size. */
void runtime_explain_wrong_result(Runtime *runtime);

/* For a sampled run that has a `timing`: the predicted time at which the last of its work ends. It
 * is INFINITY unless more than one stream was given work, since only then can any overlap. */
double runtime_overlapped_seconds(const Runtime *runtime);

typedef enum { STEP_ALLOCATE, STEP_FREE, STEP_COPY, STEP_UPLOAD, STEP_SET, STEP_LAUNCH } StepKind;

/* One step of the plan. Addresses are the simulated device's. */
typedef struct {
    StepKind kind;
    uint64_t to, from, size; /* ALLOCATE and FREE use `to`; a COPY is within the device */
    uint8_t value;           /* of a SET */
    const uint8_t *bytes;    /* `size` of them: an UPLOAD's data, or a LAUNCH's parameters */
    SimtLaunch launch;
    uint32_t static_shared;
} RuntimeStep;

const RuntimeStep *runtime_plan(const Runtime *runtime, uint32_t *count);

/* The last step of a kind, or NULL. */
const RuntimeStep *runtime_last_step(const Runtime *runtime, StepKind kind);
