#include "grader/lab/gpu/gpu_stage.h"

#include "grader/lab/launcher.h"

#include <string.h>

/* Each buffer lies between two margins of NaNs, which show a stray store and spoil a stray load. */
enum { MARGIN = 64 << 10, POISON = 0xff };

void gpu_program_start(GpuProgram *program, const Gpu *gpu, const char *source,
                       const char *const *defines)
{
    g_autoptr(CudaSource) cuda = cuda_source_new(source, strlen(source));
    CompileOptions options = { .arch = gpu_architecture(gpu), .defines = defines };
    build_start(&program->ptx, cuda, &options);
    options.kind = COMPILE_CUBIN;
    build_start(&program->cubin, cuda, &options);
}

void gpu_program_clear(GpuProgram *program)
{
    build_clear(&program->ptx);
    build_clear(&program->cubin);
}

static gboolean no_errors(const GPtrArray *findings, GError **error)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity != SEVERITY_ERROR)
            continue;
        g_set_error_literal(error, GPU_FAULT, (int)finding->kind, finding->message);
        if (finding->line)
            g_prefix_error(error, "line %u: ", finding->line);
        return FALSE;
    }
    return TRUE;
}

static const SimtFunction *find_launcher(GpuProgram *program, const Lab *lab, GError **error)
{
    if (!build_finish(&program->ptx, error) || !build_finish(&program->cubin, error))
        return NULL;
    g_autoptr(GPtrArray) findings = findings_new();
    build_add_errors(&program->ptx, findings);
    build_add_errors(&program->cubin, findings);
    const SimtFunction *solve = findings->len ? NULL : launcher_find(lab, &program->ptx, findings);
    return no_errors(findings, error) ? solve : NULL;
}

static gboolean place_buffers(GpuStage *stage, const uint64_t *in_run, GError **error)
{
    for (uint32_t i = 0; i < stage->problem->lab->n_parameters; i++) {
        const uint64_t size = stage->problem->arguments[i].size;
        if (!size)
            continue;
        const GpuAddress start = gpu_allocate(stage->gpu, size + 2 * MARGIN, error);
        if (!start)
            return FALSE;
        stage->buffers[i] = start + MARGIN;
        gpu_plan_place(stage->plan, in_run[i], stage->buffers[i]);
        if (!gpu_fill(stage->gpu, start, POISON, size + 2 * MARGIN, error))
            return FALSE;
        /* Touched now, so that page faults are no part of the time to fetch it. */
        if (stage->problem->arguments[i].parameter->role != ROLE_INPUT)
            stage->outputs[i] = memset(g_malloc(size), POISON, size);
    }
    return TRUE;
}

static gboolean set_up(GpuStage *stage, GpuProgram *program, GError **error)
{
    const SimtFunction *solve = find_launcher(program, stage->problem->lab, error);
    if (!solve)
        return FALSE;
    const SimtOptions options = { .device = stage->gpu->limits,
                                  .max_instructions = 100000000,
                                  .max_memory = UINT64_C(1) << 36,
                                  .max_output = 1 << 20,
                                  .threads = 1,
                                  .is_dry = true };
    uint64_t in_run[LAB_MAX_PARAMETERS];
    stage->run = problem_run(stage->problem, program->ptx.program, solve, &options, in_run);
    if (!no_errors(simt_run_findings(runtime_device(stage->run)), error))
        return FALSE;
    stage->plan = gpu_plan_new(stage->gpu, program->cubin.result->cubin, stage->run, error);
    return stage->plan && place_buffers(stage, in_run, error) && gpu_plan_bind(stage->plan, error);
}

GpuStage *gpu_stage_new(const Gpu *gpu, GpuProgram *program, const Problem *problem, GError **error)
{
    GpuStage *stage = g_new(GpuStage, 1);
    *stage = (GpuStage){ .gpu = gpu, .problem = problem };
    if (set_up(stage, program, error) && gpu_stage_load(stage, problem, error))
        return stage;
    gpu_stage_free(stage);
    return NULL;
}

void gpu_stage_free(GpuStage *stage)
{
    if (!stage)
        return;
    for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++) {
        if (stage->buffers[i])
            gpu_release(stage->gpu, stage->buffers[i] - MARGIN);
        g_free(stage->outputs[i]);
    }
    gpu_plan_free(stage->plan);
    runtime_free(stage->run);
    g_free(stage);
}

static gboolean upload(const GpuStage *stage, uint32_t i, GError **error)
{
    const ProblemArgument *argument = &stage->problem->arguments[i];
    const int status =
        stage->gpu->cuMemcpyHtoD_v2(stage->buffers[i], argument->contents, argument->size);
    return gpu_check(stage->gpu, status, error);
}

static gboolean download(const Gpu *gpu, void *to, GpuAddress from, uint64_t size, GError **error)
{
    return gpu_check(gpu, gpu->cuMemcpyDtoH_v2(to, from, size), error);
}

gboolean gpu_stage_load(GpuStage *stage, const Problem *problem, GError **error)
{
    stage->problem = problem;
    g_autoptr(GTimer) clock = g_timer_new();
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++)
        if (problem->arguments[i].contents && !upload(stage, i, error))
            return FALSE;
    const gboolean done = gpu_wait(stage->gpu, error);
    stage->load_seconds = g_timer_elapsed(clock, NULL);
    return done;
}

gboolean gpu_stage_reset(const GpuStage *stage, GError **error)
{
    for (uint32_t i = 0; i < stage->problem->lab->n_parameters; i++) {
        const ProblemArgument *argument = &stage->problem->arguments[i];
        if (argument->parameter->role == ROLE_INOUT && !upload(stage, i, error))
            return FALSE;
        if (argument->parameter->role == ROLE_OUTPUT &&
            !gpu_fill(stage->gpu, stage->buffers[i], POISON, argument->size, error))
            return FALSE;
    }
    return gpu_plan_poison(stage->plan, error);
}

gboolean gpu_stage_fetch(GpuStage *stage, GError **error)
{
    if (!gpu_wait(stage->gpu, error))
        return FALSE;
    g_autoptr(GTimer) clock = g_timer_new();
    for (uint32_t i = 0; i < stage->problem->lab->n_parameters; i++)
        if (stage->outputs[i] && !download(stage->gpu, stage->outputs[i], stage->buffers[i],
                                           stage->problem->arguments[i].size, error))
            return FALSE;
    stage->fetch_seconds = g_timer_elapsed(clock, NULL);
    return TRUE;
}

static gboolean inspect_margin(const Gpu *gpu, GpuAddress start, const char *side, const char *name,
                               GError **error)
{
    g_autofree uint8_t *bytes = g_malloc(MARGIN);
    if (!download(gpu, bytes, start, MARGIN, error))
        return FALSE;
    if (bytes[0] == POISON && memcmp(bytes, bytes + 1, MARGIN - 1) == 0)
        return TRUE;
    g_set_error(error, GPU_FAULT, VERDICT_OUT_OF_BOUNDS, "a kernel wrote %s of %s", side, name);
    return FALSE;
}

static gboolean inspect_input(const Gpu *gpu, GpuAddress start, const ProblemArgument *input,
                              GError **error)
{
    g_autofree uint8_t *bytes = g_malloc(input->size);
    if (!download(gpu, bytes, start, input->size, error))
        return FALSE;
    if (memcmp(bytes, input->contents, input->size) == 0)
        return TRUE;
    g_set_error(error, GPU_FAULT, VERDICT_INPUT_MODIFIED, "a kernel wrote to the input %s",
                input->parameter->name);
    return FALSE;
}

gboolean gpu_stage_inspect(const GpuStage *stage, GError **error)
{
    for (uint32_t i = 0; i < stage->problem->lab->n_parameters; i++) {
        const ProblemArgument *buffer = &stage->problem->arguments[i];
        const char *name = buffer->parameter->name;
        const GpuAddress start = stage->buffers[i];
        if (start &&
            (!inspect_margin(stage->gpu, start - MARGIN, "before the start", name, error) ||
             !inspect_margin(stage->gpu, start + buffer->size, "past the end", name, error) ||
             (!stage->outputs[i] && !inspect_input(stage->gpu, start, buffer, error))))
            return FALSE;
    }
    return TRUE;
}
