#include "runtime/card/plan.h"

#include "simt/run.h"

#include <string.h>

/* One of the interpreter's arrays on the device. */
typedef struct {
    uint64_t in_run;
    GpuAddress on_device;
    uint64_t owned; /* the size, if the plan allocated it */
} CardArray;

/* A step with the device's addresses. */
typedef struct {
    const RuntimeStep *source;
    GpuAddress to, from;
    uint8_t *bytes;
    GpuLaunch launch;
} CardStep;

struct GpuPlan {
    const Gpu *gpu;
    const Runtime *run;
    GpuModule module;
    GArray *places;
    CardStep *steps;
    uint32_t n_steps;
};

GpuPlan *gpu_plan_new(const Gpu *gpu, GBytes *cubin, const Runtime *run, GError **error)
{
    GpuModule module = NULL;
    if (!gpu_check(gpu, gpu->cuModuleLoadData(&module, g_bytes_get_data(cubin, NULL)), error))
        return NULL;
    GpuPlan *plan = g_new(GpuPlan, 1);
    *plan = (GpuPlan){ .gpu = gpu,
                       .run = run,
                       .module = module,
                       .places = g_array_new(FALSE, FALSE, sizeof(CardArray)) };
    const RuntimeStep *steps = runtime_plan(run, &plan->n_steps);
    plan->steps = g_new0(CardStep, plan->n_steps);
    for (uint32_t i = 0; i < plan->n_steps; i++)
        plan->steps[i].source = &steps[i];
    return plan;
}

void gpu_plan_free(GpuPlan *plan)
{
    if (!plan)
        return;
    for (guint i = 0; i < plan->places->len; i++)
        if (g_array_index(plan->places, CardArray, i).owned)
            gpu_release(plan->gpu, g_array_index(plan->places, CardArray, i).on_device);
    for (uint32_t i = 0; i < plan->n_steps; i++)
        g_free(plan->steps[i].bytes);
    plan->gpu->cuModuleUnload(plan->module);
    g_array_unref(plan->places);
    g_free(plan->steps);
    g_free(plan);
}

void gpu_plan_place(GpuPlan *plan, uint64_t in_run, GpuAddress on_device)
{
    const CardArray place = { in_run, on_device, 0 };
    g_array_append_val(plan->places, place);
}

static gboolean allocate(GpuPlan *plan, const RuntimeStep *step, GError **error)
{
    const CardArray place = { step->to, gpu_allocate(plan->gpu, step->size, error),
                              MAX(step->size, 1) };
    if (place.on_device)
        g_array_append_val(plan->places, place);
    return place.on_device != 0;
}

/* The device's address for one of the interpreter's. Any other value comes back unchanged. The
 * newest array wins, as a freed one's address may be used again. */
static uint64_t translate(const GpuPlan *plan, uint64_t value)
{
    const Array *array = run_array_at(runtime_device(plan->run), value);
    const uint64_t reach = UINT64_C(1) << 30;
    if (!array || array->space == SPACE_HOST ||
        value + reach - array->base > array->size + 2 * reach)
        return value;
    GpuAddress variable = 0;
    size_t size = 0;
    if (array->symbol &&
        plan->gpu->cuModuleGetGlobal_v2(&variable, &size, plan->module, array->symbol) == 0)
        return variable + (value - array->base);
    for (guint i = plan->places->len; i-- > 0;)
        if (g_array_index(plan->places, CardArray, i).in_run == array->base)
            return g_array_index(plan->places, CardArray, i).on_device + (value - array->base);
    return value;
}

/* Parameters and uploaded tables may hold pointers anywhere, as in a struct. */
static uint8_t *translate_bytes(const GpuPlan *plan, const RuntimeStep *step)
{
    uint8_t *bytes = g_memdup2(step->bytes, step->size);
    for (uint64_t at = 0, word = 0; at + sizeof word <= step->size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        word = translate(plan, word);
        memcpy(bytes + at, &word, sizeof word);
    }
    return bytes;
}

static gboolean bind_launch(const GpuPlan *plan, CardStep *step, GError **error)
{
    const Gpu *gpu = plan->gpu;
    const RuntimeStep *source = step->source;
    step->launch = (GpuLaunch){ .grid = source->launch.grid,
                                .block = source->launch.block,
                                .dynamic_shared = source->launch.dynamic_shared,
                                .parameters = step->bytes,
                                .parameter_bytes = source->size };
    GpuFunction *function = &step->launch.function;
    if (!gpu_check(gpu,
                   gpu->cuModuleGetFunction(function, plan->module, source->launch.kernel->name),
                   error))
        return FALSE;

    /* The interpreter has seen to it that the launcher asked for this much. */
    int allowed = 0;
    gpu->cuFuncGetAttribute(&allowed, GPU_FUNCTION_MAX_DYNAMIC_SHARED, *function);
    if ((int)source->launch.dynamic_shared > allowed)
        gpu->cuFuncSetAttribute(*function, GPU_FUNCTION_MAX_DYNAMIC_SHARED,
                                (int)source->launch.dynamic_shared);
    return TRUE;
}

gboolean gpu_plan_bind(GpuPlan *plan, GError **error)
{
    for (CardStep *step = plan->steps; step < plan->steps + plan->n_steps; step++) {
        const RuntimeStep *source = step->source;
        if (source->kind == STEP_ALLOCATE && !allocate(plan, source, error))
            return FALSE;
        step->to = translate(plan, source->to);
        step->from = translate(plan, source->from);
        if (source->kind == STEP_UPLOAD || source->kind == STEP_LAUNCH)
            step->bytes = translate_bytes(plan, source);
        if (source->kind == STEP_LAUNCH && !bind_launch(plan, step, error))
            return FALSE;
    }
    return TRUE;
}

gboolean gpu_plan_poison(const GpuPlan *plan, GError **error)
{
    for (guint i = 0; i < plan->places->len; i++) {
        const CardArray *place = &g_array_index(plan->places, CardArray, i);
        if (place->owned && !gpu_fill(plan->gpu, place->on_device, 0xff, place->owned, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_step(const Gpu *gpu, const CardStep *step, GError **error)
{
    const uint64_t size = step->source->size;
    switch (step->source->kind) {
    case STEP_COPY:
        return gpu_copy(gpu, step->to, step->from, size, error);
    case STEP_UPLOAD:
        return gpu_check(gpu, gpu->cuMemcpyHtoD_v2(step->to, step->bytes, size), error);
    case STEP_SET:
        return gpu_fill(gpu, step->to, step->source->value, size, error);
    case STEP_LAUNCH:
        return gpu_launch(gpu, &step->launch, error);
    default:
        return TRUE;
    }
}

gboolean gpu_plan_run(const GpuPlan *plan, GError **error)
{
    for (uint32_t i = 0; i < plan->n_steps; i++)
        if (!run_step(plan->gpu, &plan->steps[i], error))
            return FALSE;
    return TRUE;
}

static uint32_t attribute(const Gpu *gpu, GpuFunction function, GpuFunctionAttribute which)
{
    int value = 0;
    gpu->cuFuncGetAttribute(&value, (int)which, function);
    return (uint32_t)value;
}

static GpuKernel describe(const Gpu *gpu, const CardStep *step)
{
    const GpuLaunch *launch = &step->launch;
    const uint32_t threads = launch->block.x * launch->block.y * launch->block.z;
    const uint32_t warps = (threads + 31) / 32;
    int resident = 0;
    gpu->cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, launch->function, (int)threads,
                                                     launch->dynamic_shared);
    return (GpuKernel){
        .name = g_strdup(step->source->launch.kernel->source_name),
        .threads = threads,
        .registers = attribute(gpu, launch->function, GPU_FUNCTION_REGISTERS),
        .shared_bytes =
            attribute(gpu, launch->function, GPU_FUNCTION_SHARED_BYTES) + launch->dynamic_shared,
        .local_bytes = attribute(gpu, launch->function, GPU_FUNCTION_LOCAL_BYTES),
        .blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
        .blocks_per_sm = (uint32_t)resident,
        .occupancy = 32.0 * warps * resident / gpu->limits.max_threads_per_sm,
    };
}

/* Sums the time between each launch's events by kernel, in order of first launch. */
static GArray *sum_by_kernel(const GpuPlan *plan, const GpuEvent *events)
{
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(GpuKernel));
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (uint32_t i = 0; i < plan->n_steps; i++) {
        const CardStep *step = &plan->steps[i];
        guint at = kernels->len;
        if (step->source->kind != STEP_LAUNCH)
            continue;
        if (!g_ptr_array_find(functions, step->launch.function, &at)) {
            const GpuKernel kernel = describe(plan->gpu, step);
            g_array_append_val(kernels, kernel);
            g_ptr_array_add(functions, step->launch.function);
        }
        float milliseconds = 0;
        plan->gpu->cuEventElapsedTime(&milliseconds, events[i], events[i + 1]);
        g_array_index(kernels, GpuKernel, at).launches++;
        g_array_index(kernels, GpuKernel, at).seconds += milliseconds / 1e3;
    }
    return kernels;
}

GArray *gpu_plan_profile(const GpuPlan *plan, GError **error)
{
    const Gpu *gpu = plan->gpu;
    g_autofree GpuEvent *events = g_new0(GpuEvent, plan->n_steps + 1);
    for (uint32_t i = 0; i <= plan->n_steps; i++)
        if (!gpu_check(gpu, gpu->cuEventCreate(&events[i], 0), error))
            return NULL;
    for (uint32_t i = 0; i <= plan->n_steps; i++)
        if (!gpu_check(gpu, gpu->cuEventRecord(events[i], NULL), error) ||
            (i < plan->n_steps && !run_step(gpu, &plan->steps[i], error)))
            return NULL;
    return gpu_wait(gpu, error) ? sum_by_kernel(plan, events) : NULL;
}
