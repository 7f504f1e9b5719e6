/* Runs a few lines of CUDA on the interpreter, for the suites that test it. */
#pragma once

#include "runtime/runtime.h"

enum { KERNEL_RUN_INTS = 256 };

typedef struct {
    SimtProgram *program;
    Runtime *runtime;
    SimtRun *run; /* its device */
    uint64_t output;
} KernelRun;

/* An A100, and a budget of two million instructions. */
SimtOptions kernel_run_options(void);

/* `source` defines `k(int *out, const int *in)`, and may define `solve` with the same parameters;
 * if not, k is launched with `launch`, such as "1, 64". Both arrays have KERNEL_RUN_INTS elements,
 * and in[i] is i. */
KernelRun kernel_run(const char *source, const char *launch, bool debug,
                     const SimtOptions *options);

/* The two halves of that. `run` is NULL if the PTX does not load. */
char *kernel_compile(const char *text, bool debug);
KernelRun kernel_run_ptx(const char *ptx, const SimtOptions *options);

/* How the two arrays differ from the usual ones in device memory. */
typedef struct {
    RuntimeMemory memory;
    bool allows_races; /* on `out` */
} KernelArrays;

/* For a `source` that defines `solve`, built with the optimiser. */
KernelRun kernel_run_with(const char *source, KernelArrays arrays, const SimtOptions *options);

void kernel_run_clear(KernelRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelRun, kernel_run_clear)

int32_t kernel_run_output(const KernelRun *run, uint32_t index);

/* Every finding, as "kind:line: message" lines; "warning " goes before a warning's. */
char *kernel_run_findings(const KernelRun *run);

/* Opens the kernel, on the current line, with `t` as threadIdx.x. */
#define KERNEL "__global__ void k(int *out, const int *in) { int t = threadIdx.x; "
#define SOLVE "extern \"C\" void solve(int *out, const int *in) { "
