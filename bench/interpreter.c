/* Times the interpreter, with every check on, on the optimised PTX of a square fp32 GEMM.
 * Usage: interpreter FILE.cu N THREADS. Prints millions of multiply-adds and of warp instructions
 * a second, from the median of several runs, each checked. */
#include "base/files.h"
#include "runtime/runtime.h"
#include "toolchain/compile.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 7 };

/* Small integers, so that every order of summing is exact. */
static float *random_matrix(GRand *random, uint32_t n)
{
    float *matrix = g_new0(float, (gsize)n *n);
    for (uint32_t i = 0; i < n * n; i++)
        matrix[i] = (float)g_rand_int_range(random, -4, 5);
    return matrix;
}

static bool diagonal_is_right(const float *a, const float *b, const float *c, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        float sum = 0;
        for (uint32_t k = 0; k < n; k++)
            sum += a[i * n + k] * b[k * n + i];
        if (!(sum == c[i * n + i]))
            return false;
    }
    return true;
}

/* Microseconds, or -1 if the kernel does not pass. */
static gint64 time_run(SimtProgram *program, uint32_t n, uint32_t threads, uint64_t *instructions)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(n);
    g_autofree float *a = random_matrix(random, n);
    g_autofree float *b = random_matrix(random, n);
    const SimtOptions options = {
        .device = { "A100", 8, 0, 108, 1024, 2048, 65536, 49152, 166912, 167936 },
        .max_instructions = UINT32_MAX,
        .max_memory = 128 << 20,
        .threads = threads,
    };
    const uint64_t bytes = sizeof(float) * n * n;
    const gint64 start = g_get_monotonic_time();
    g_autoptr(Runtime) runtime = runtime_new(program, &options);
    SimtRun *run = runtime_device(runtime);
    const uint64_t arguments[] = {
        simt_run_add_buffer(run, &(SimtBuffer){ "A", SIMT_INPUT, bytes, 4, n, .contents = a }),
        simt_run_add_buffer(run, &(SimtBuffer){ "B", SIMT_INPUT, bytes, 4, n, .contents = b }),
        simt_run_add_buffer(run, &(SimtBuffer){ "C", SIMT_OUTPUT, bytes, 4, n, .contents = NULL }),
        n,
        n,
        n,
    };
    runtime_run_launcher(runtime, simt_program_find(program, "solve"), arguments);
    const gint64 elapsed = g_get_monotonic_time() - start;
    *instructions = simt_run_counters(run).warp_instructions;
    const bool passes = findings_verdict(simt_run_findings(run)) == VERDICT_PASS &&
                        diagonal_is_right(a, b, simt_run_contents(run, arguments[2]), n);
    return passes ? elapsed : -1;
}

static SimtProgram *load(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = file_read(path, CUDA_SOURCE_MAX_BYTES, &length, error);
    if (!text)
        return NULL;
    g_autoptr(CudaSource) source = cuda_source_new(text, length);
    g_autoptr(CompileResult) result =
        compile_run(source, &(CompileOptions){ .kind = COMPILE_OPTIMISED }, error);
    return result && result->ptx ? simt_program_load(result->ptx, COMPILE_FILE_NAME, error) : NULL;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SimtProgram) program = argc == 4 ? load(argv[1], &error) : NULL;
    if (!program || !simt_program_find(program, "solve")) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: interpreter FILE.cu N THREADS");
        return 2;
    }
    const uint32_t n = (uint32_t)g_ascii_strtoull(argv[2], NULL, 10);
    gint64 times[RUNS];
    uint64_t instructions = 0;
    for (int i = 0; i < RUNS; i++)
        times[i] =
            time_run(program, n, (uint32_t)g_ascii_strtoull(argv[3], NULL, 10), &instructions);
    qsort(times, RUNS, sizeof times[0], compare_times);
    if (times[0] < 0) {
        fprintf(stderr, "%s does not pass\n", argv[1]);
        return 1;
    }
    const gint64 median = times[RUNS / 2];
    printf("%.0f %.0f\n", (double)n * n * n / (double)median,
           (double)instructions / (double)median);
    return 0;
}
