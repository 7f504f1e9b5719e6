#include "tests/unit/kernel_run.h"

#include "toolchain/compile.h"

#include <check.h>
#include <string.h>

SimtOptions kernel_run_options(void)
{
    return (SimtOptions){
        .device = { "A100", 8, 0, 108, 1024, 2048, 65536, 49152, 166912, 167936 },
        .max_instructions = 2000000,
        .max_memory = 16 << 20,
        .max_output = 4096,
    };
}

char *kernel_compile(const char *text, bool debug)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    const CompileOptions options = { .kind = debug ? COMPILE_DEBUG : COMPILE_OPTIMISED };
    g_autoptr(CompileResult) result = compile_run(source, &options, &error);
    ck_assert_msg(result, "%s", error->message);
    for (guint i = 0; i < result->diagnostics->len; i++) {
        const CompileDiagnostic *diagnostic = result->diagnostics->pdata[i];
        ck_assert_msg(!diagnostic->is_error, "line %u: %s", diagnostic->line, diagnostic->message);
    }
    return g_strdup(result->ptx);
}

static KernelRun run_ptx(const char *ptx, KernelArrays arrays, const SimtOptions *options)
{
    const SimtOptions usual = kernel_run_options();
    int32_t input[KERNEL_RUN_INTS];
    for (int32_t i = 0; i < KERNEL_RUN_INTS; i++)
        input[i] = i;
    KernelRun run = { .program = simt_program_load(ptx, COMPILE_FILE_NAME, NULL) };
    const SimtFunction *solve = run.program ? simt_program_find(run.program, "solve") : NULL;
    if (!solve || solve->is_kernel || solve->n_parameters != 2)
        return run;
    run.runtime = runtime_new(run.program, options ? options : &usual);
    run.run = runtime_device(run.runtime);
    const SimtBuffer out = { "out", SIMT_OUTPUT, sizeof input, 4,
                             .allows_races = arrays.allows_races };
    const SimtBuffer in = { "in", SIMT_INPUT, sizeof input, 4, .contents = input };
    run.output = runtime_add_buffer(run.runtime, &out, arrays.memory);
    const uint64_t arguments[] = { run.output,
                                   runtime_add_buffer(run.runtime, &in, arrays.memory) };
    runtime_run_launcher(run.runtime, solve, arguments);
    return run;
}

KernelRun kernel_run_ptx(const char *ptx, const SimtOptions *options)
{
    return run_ptx(ptx, (KernelArrays){ 0 }, options);
}

KernelRun kernel_run_with(const char *source, KernelArrays arrays, const SimtOptions *options)
{
    g_autofree char *ptx = kernel_compile(source, false);
    const KernelRun run = run_ptx(ptx, arrays, options);
    ck_assert_ptr_nonnull(run.run);
    return run;
}

KernelRun kernel_run(const char *source, const char *launch, bool debug, const SimtOptions *options)
{
    g_autofree char *text =
        launch ? g_strdup_printf("%s\n" SOLVE "k<<<%s>>>(out, in); }\n", source, launch)
               : g_strdup(source);
    g_autofree char *ptx = kernel_compile(text, debug);
    const KernelRun run = kernel_run_ptx(ptx, options);
    ck_assert_ptr_nonnull(run.run);
    return run;
}

void kernel_run_clear(KernelRun *run)
{
    runtime_free(run->runtime);
    simt_program_free(run->program);
}

int32_t kernel_run_output(const KernelRun *run, uint32_t index)
{
    return ((const int32_t *)simt_run_contents(run->run, run->output))[index];
}

char *kernel_run_findings(const KernelRun *run)
{
    const GPtrArray *findings = simt_run_findings(run->run);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_string_append_printf(text, "%s%s:%u: %s\n",
                               finding->severity == SEVERITY_WARNING ? "warning " : "",
                               verdict_name(finding->kind), finding->line, finding->message);
    }
    return g_string_free(text, FALSE);
}
