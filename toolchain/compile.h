/* The toolchain turns a learner's CUDA file into PTX, the virtual assembly that simt/ runs.
 *
 * The compiler is NVRTC, which takes only device code. So we preprocess the file ourselves
 * (unit.h), leave out the host code that `solve` does not need (trim.h), and compile the rest,
 * `solve` included, as device code against our own small CUDA runtime (include/). That happens in a
 * sandboxed process (nvrtc.h). If it fails, unsupported.h decides whether nvcc would have refused
 * the file too. If it succeeds, sides.h looks for what only nvcc would have refused.
 *
 * Start the compiles you need, which then run side by side, and finish each. Any function may be
 * called from any thread; one job belongs to one thread at a time. */
#pragma once

#include "base/worker.h"
#include "toolchain/unit.h"

#include <stdint.h>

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
    gboolean omits_kernel_bodies; /* when only their parameters are wanted */
    const gint *cancel;           /* another thread sets it to end the compile; or NULL */
    SharedWorker *shared; /* a "compile-worker" for one author's sandboxed compiles; or NULL */
} CompileOptions;

typedef enum {
    COMPILE_OK,
    COMPILE_ERROR,       /* the learner's */
    COMPILE_UNSUPPORTED, /* CUDA that nvcc may take and we cannot */
    COMPILE_LIMIT,       /* of size, memory or time; nvcc or a larger machine might have finished */
    COMPILE_CANCELLED,
} CompileOutcome;

typedef struct {
    gboolean is_error; /* else a warning */
    guint line;        /* in the learner's file; 0 if it has none */
    Side side;         /* of the function that it is in */
    char *message;     /* printable, without file or line */
} CompileDiagnostic;

typedef struct {
    char *name; /* mangled, the same in every kind of compile */
    guint registers, static_shared, stack_bytes, spill_store_bytes, spill_load_bytes;
} KernelResources;

typedef struct {
    CompileOutcome outcome;
    GPtrArray *diagnostics;  /* CompileDiagnostic; holds an error unless the outcome is OK */
    char *ptx;               /* OPTIMISED and DEBUG, when OK */
    GBytes *cubin;           /* CUBIN, when OK */
    GPtrArray *kernels;      /* KernelResources; RESOURCES and CUBIN, when OK */
    char *instantiated;      /* the mangled name of `instantiate`, when OK */
    char *compiler;          /* "NVRTC 13.0.88" */
    Unit *unit;              /* the file as it was preprocessed */
    gboolean has_wrong_side; /* the errors are those of sides.h, which only a DEBUG compile finds */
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
