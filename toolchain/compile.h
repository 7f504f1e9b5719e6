/* The toolchain turns a learner's CUDA file into PTX, the virtual assembly that simt/ runs.
 *
 * The compiler is NVRTC, which takes only device code. So the file is tokenised (source.h), host
 * code that `solve` does not need is blanked (trim.h), and the rest, `solve` included, is compiled
 * as device code against our own small CUDA runtime (include/). That happens in a sandboxed process
 * (nvrtc.h). If it fails, unsupported.h decides whether nvcc would have refused the file too.
 *
 * Start the compiles you need, which then run side by side, and finish each. Any function may be
 * called from any thread; one job belongs to one thread at a time. */
#pragma once

#include "toolchain/source.h"

#include <stdint.h>

/* Every file is compiled under this name: pass it to simt_program_load. */
#define COMPILE_FILE_NAME "kernel.cu"

typedef enum {
    COMPILE_OPTIMISED, /* PTX */
    COMPILE_DEBUG,     /* PTX under -G */
    COMPILE_RESOURCES, /* what ptxas says of each kernel */
    COMPILE_CUBIN,     /* the same, and machine code that the driver can load */
} CompileKind;

typedef struct {
    CompileKind kind;
    guint arch;                 /* 90 for sm_90; 0 for 80 */
    const char *const *defines; /* "NAME" or "NAME=VALUE", NULL-terminated; or NULL */
    const char *instantiate;    /* a kernel that nothing launches, as "scan<16>"; or NULL */
    gboolean
        require_sandbox; /* other people's code: fail rather than compile outside the sandbox */
    const gint *cancel;  /* another thread sets it to end the compile; or NULL */
} CompileOptions;

typedef enum {
    COMPILE_OK,
    COMPILE_ERROR,        /* the learner's */
    COMPILE_UNSUPPORTED,  /* CUDA that nvcc may take and we cannot */
    COMPILE_MEMORY_LIMIT, /* or another limit that is the same on every machine */
    COMPILE_TIME_LIMIT,   /* in seconds, so a faster machine might have finished */
    COMPILE_CANCELLED,
} CompileOutcome;

typedef struct {
    gboolean is_error; /* else a warning */
    guint line;        /* in the learner's file; 0 if it has none */
    char *message;     /* printable, without file or line */
} CompileDiagnostic;

typedef struct {
    char *name; /* mangled, the same in every kind of compile */
    guint registers, static_shared, stack_bytes, spill_store_bytes, spill_load_bytes;
} KernelResources;

typedef struct {
    CompileOutcome outcome;
    GPtrArray *diagnostics; /* CompileDiagnostic; holds an error unless the outcome is OK */
    char *ptx;              /* OPTIMISED and DEBUG, when OK */
    GBytes *cubin;          /* CUBIN, when OK */
    GPtrArray *kernels;     /* KernelResources; RESOURCES and CUBIN, when OK */
    char *instantiated;     /* the mangled name of `instantiate`, when OK */
    char *compiler;         /* "NVRTC 13.0.88" */
    gboolean sandboxed;
    double seconds; /* from start to the worker's answer */
} CompileResult;

void compile_result_free(CompileResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompileResult, compile_result_free)

/* The resources of the kernel with this mangled name, or NULL. */
const KernelResources *compile_result_kernel(const CompileResult *result, const char *name);

typedef struct CompileJob CompileJob;

/* Returns at once, having copied all but `options->cancel`. Failures wait for compile_finish. */
CompileJob *compile_start(const CudaSource *source, const CompileOptions *options);

/* Waits for the job, once. Whatever the learner wrote gives a result. NULL is our own failure (no
 * toolkit, no sandbox where one is required, a lost worker), as an INTERNAL_ERROR saying what to
 * do.
 */
CompileResult *compile_finish(CompileJob *job, GError **error);

/* Stops the job if it is still running. */
void compile_job_free(CompileJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompileJob, compile_job_free)

/* Start, finish and free in one. */
CompileResult *compile_run(const CudaSource *source, const CompileOptions *options, GError **error);

typedef struct {
    char *compiler; /* "NVRTC 13.0.88" */
    guint major;
    guint min_arch, max_arch; /* 75 and 121 */
    char *library, *include_dir;
    char *sandbox_problem; /* why there is no sandbox here, or NULL if there is */
} CompilerInfo;

/* Asks a worker, which takes some 10 ms. Without a toolkit, NULL and an INTERNAL_ERROR that says
 * how to get one. */
CompilerInfo *compiler_info(GError **error);
void compiler_info_free(CompilerInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompilerInfo, compiler_info_free)
