/* Holds a GPU's outputs against the right ones. */
#include "grader/lab/gpu/gpu_job.h"

#include "base/error.h"
#include "grader/lab/problem/compare.h"
#include "grader/lab/problem/oracle.h"

static bool number_of(const ProblemArgument *buffer, GpuNumber *number)
{
    const ElementType type = buffer->parameter->type;
    *number = type == ELEMENT_DOUBLE ? GPU_DOUBLE
              : type == ELEMENT_HALF ? GPU_HALF
              : type == ELEMENT_BF16 ? GPU_BF16
                                     : GPU_FLOAT;
    return !element_is_integer(type);
}

bool gpu_product_of(const GpuStage *stage, GpuProduct *product)
{
    if (!lab_is_gemm(stage->problem->lab))
        return false;
    const ProblemArgument *a = &stage->problem->arguments[0], *b = a + 1, *c = a + 2;
    *product = (GpuProduct){ .a = stage->buffers[0],
                             .b = stage->buffers[1],
                             .c = stage->buffers[2],
                             .m = (int)a->rows,
                             .n = (int)b->columns,
                             .k = (int)a->columns };
    return a->parameter->type == b->parameter->type && number_of(a, &product->inputs) &&
           number_of(c, &product->output);
}

static gboolean compare(const GpuStage *stage, const Expected *expected, GError **error)
{
    const void *got = stage->outputs[expected->output - stage->problem->arguments];
    g_autoptr(Mismatch) mismatch = compare_output(expected, got, NULL, NULL);
    if (mismatch)
        g_set_error_literal(error, GPU_FAULT, VERDICT_WRONG_RESULT, mismatch->message);
    return !mismatch;
}

/* The host would take many seconds over a product of this size. */
static gboolean judge_product(const GpuJob *job, const GpuStage *stage, const GpuProduct *product,
                              GError **error)
{
    const gsize count = (gsize)product->m * product->n;
    g_autofree double *values = g_try_new(double, 2 * count);
    if (!values)
        return gpu_error(error, GPU_ERROR_NO_MEMORY,
                         "this machine has too little memory to check the result. A smaller "
                         "--shape needs less");
    const Expected expected = { .problem = stage->problem,
                                .output = &stage->problem->arguments[2],
                                .want = values,
                                .magnitude = values + count };
    return gpu_reference_product(job->gpu, job->tools, product, expected.want, expected.magnitude,
                                 error) &&
           compare(stage, &expected, error);
}

typedef struct {
    GpuJob *job;
    GpuStage *stage; /* the last run's */
} ReferenceRunner;

static gboolean run_reference(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                              void *data, GError **error)
{
    ReferenceRunner *runner = data;
    g_autoptr(GError) failure = NULL;
    gpu_stage_free(runner->stage);
    GpuStage *stage = runner->stage =
        gpu_stage_new(runner->job->gpu, &runner->job->reference, problem, &failure);
    if (stage && gpu_stage_reset(stage, &failure) && gpu_plan_run(stage->plan, &failure) &&
        gpu_stage_fetch(stage, &failure)) {
        for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++)
            got[i] = stage->outputs[i];
        return TRUE;
    }
    if (failure->domain == GPU_FAULT)
        return input_error(error, "lab.reference: on the GPU: %s", failure->message);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean judge_outputs(GpuJob *job, const GpuStage *stage, uint64_t seed, GError **error)
{
    ReferenceRunner runner = { .job = job };
    g_autoptr(GPtrArray) outputs =
        oracle_outputs(stage->problem, seed, run_reference, &runner, error);
    gpu_stage_free(runner.stage);
    for (guint i = 0; outputs && i < outputs->len; i++)
        if (!compare(stage, outputs->pdata[i], error))
            return FALSE;
    return outputs != NULL;
}

gboolean gpu_judge(GpuJob *job, GpuStage *stage, uint64_t seed, GError **error)
{
    GpuProduct product;
    if (!gpu_stage_fetch(stage, error) || !gpu_stage_inspect(stage, error))
        return FALSE;
    return gpu_product_of(stage, &product) ? judge_product(job, stage, &product, error)
                                           : judge_outputs(job, stage, seed, error);
}
