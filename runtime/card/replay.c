#include "runtime/card/replay.h"

#include "simt/address.h"
#include "simt/run.h"

#include <string.h>

/* Each buffer lies between two margins of NaNs, which show a stray store and spoil a stray load. */
enum { MARGIN = 64 << 10 };

/* One of the simulated device's arrays, on the card. */
typedef struct {
    const Array *array;
    GpuAddress address;   /* 0 if it has no place there */
    GpuAddress allocated; /* what to free; 0 for a __device__ variable */
    const void *contents; /* of a buffer, as loaded */
    void *output;         /* of a buffer, as fetched */
} CardArray;

/* A step with the card's addresses. */
typedef struct {
    const RuntimeStep *source;
    GpuAddress to, from;
    uint8_t *bytes;
    GpuLaunch launch;
} CardStep;

struct GpuReplay {
    const Gpu *gpu;
    Runtime *runtime;
    GpuModule module;
    CardArray *arrays; /* by the number in an array's address */
    CardStep *steps;
    uint32_t n_arrays, n_steps;
};

#define EACH_ARRAY(name, replay) \
    for (CardArray *name = (replay)->arrays; name < (replay)->arrays + (replay)->n_arrays; name++)

static gboolean place_array(const GpuReplay *replay, CardArray *place, GError **error)
{
    const Gpu *gpu = replay->gpu;
    const Array *array = place->array;
    if (array->symbol) {
        /* This fails, harmlessly, for a variable that is only the host's. */
        gpu->cuModuleGetGlobal_v2(&place->address, &(size_t){ 0 }, replay->module, array->symbol);
        return TRUE;
    }
    const uint64_t margin = array->is_allocated ? 0 : MARGIN, size = array->size + 2 * margin;
    place->allocated = gpu_allocate(gpu, size, error);
    place->address = place->allocated + margin;
    /* Written now, so that page faults are no part of the time to fetch it. */
    if (array->is_output)
        place->output = memset(g_malloc(array->size), POISON, array->size);
    return place->allocated && gpu_fill(gpu, place->allocated, POISON, size, error);
}

static gboolean place_arrays(GpuReplay *replay, GError **error)
{
    const GPtrArray *arrays = runtime_device(replay->runtime)->arrays;
    replay->n_arrays = arrays->len;
    replay->arrays = g_new0(CardArray, arrays->len);
    EACH_ARRAY (place, replay) {
        place->array = arrays->pdata[place - replay->arrays];
        if (place->array && place->array->space != SPACE_HOST && !place_array(replay, place, error))
            return FALSE;
    }
    return TRUE;
}

/* Any value that is not in or near one of the simulated device's arrays comes back unchanged. */
GpuAddress gpu_replay_address(const GpuReplay *replay, uint64_t buffer)
{
    const Array *array = run_array_at(runtime_device(replay->runtime), buffer);
    const uint64_t near = UINT64_C(1) << 30;
    if (!array || buffer + near - array->base > array->size + 2 * near)
        return buffer;
    const GpuAddress start = replay->arrays[address_number(buffer)].address;
    return start ? start + (buffer - array->base) : buffer;
}

/* Parameters and uploaded tables may hold pointers anywhere, as in a struct. */
static uint8_t *translate_bytes(const GpuReplay *replay, const RuntimeStep *step)
{
    uint8_t *bytes = g_memdup2(step->bytes, step->size);
    for (uint64_t at = 0, word = 0; at + sizeof word <= step->size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        word = gpu_replay_address(replay, word);
        memcpy(bytes + at, &word, sizeof word);
    }
    return bytes;
}

static gboolean bind_launch(const GpuReplay *replay, CardStep *step, GError **error)
{
    const Gpu *gpu = replay->gpu;
    const RuntimeStep *source = step->source;
    step->launch = (GpuLaunch){ .grid = source->launch.grid,
                                .block = source->launch.block,
                                .dynamic_shared = source->launch.dynamic_shared,
                                .parameters = step->bytes,
                                .parameter_bytes = source->size };
    const SimtFunction *kernel = source->launch.kernel;
    if (source->launch.is_cooperative)
        step->launch.cooperative = g_new0(void *, kernel->n_parameters + 1);
    for (uint32_t i = 0; step->launch.cooperative && i < kernel->n_parameters; i++)
        step->launch.cooperative[i] = step->bytes + kernel->parameters[i]->offset;
    GpuFunction *function = &step->launch.function;
    if (!gpu_check(gpu, gpu->cuModuleGetFunction(function, replay->module, kernel->name), error))
        return FALSE;

    /* The runtime has seen to it that the launcher asked for this much. */
    int allowed = 0;
    gpu->cuFuncGetAttribute(&allowed, GPU_FUNCTION_MAX_DYNAMIC_SHARED, *function);
    if ((int)source->launch.dynamic_shared > allowed)
        gpu->cuFuncSetAttribute(*function, GPU_FUNCTION_MAX_DYNAMIC_SHARED,
                                (int)source->launch.dynamic_shared);
    return TRUE;
}

static gboolean bind_steps(GpuReplay *replay, GError **error)
{
    const RuntimeStep *source = runtime_plan(replay->runtime, &replay->n_steps);
    replay->steps = g_new0(CardStep, replay->n_steps);
    for (CardStep *step = replay->steps; step < replay->steps + replay->n_steps; step++, source++) {
        *step = (CardStep){ .source = source,
                            .to = gpu_replay_address(replay, source->to),
                            .from = gpu_replay_address(replay, source->from),
                            .bytes = source->bytes ? translate_bytes(replay, source) : NULL };
        if (source->kind == STEP_LAUNCH && !bind_launch(replay, step, error))
            return FALSE;
    }
    return TRUE;
}

GpuReplay *gpu_replay_new(const Gpu *gpu, GBytes *cubin, Runtime *runtime, GError **error)
{
    GpuReplay *replay = g_new(GpuReplay, 1);
    *replay = (GpuReplay){ .gpu = gpu, .runtime = runtime };
    const void *image = g_bytes_get_data(cubin, NULL);
    if (gpu_check(gpu, gpu->cuModuleLoadData(&replay->module, image), error) &&
        place_arrays(replay, error) && bind_steps(replay, error))
        return replay;
    gpu_replay_free(replay);
    return NULL;
}

void gpu_replay_free(GpuReplay *replay)
{
    if (!replay)
        return;
    EACH_ARRAY (place, replay) {
        gpu_release(replay->gpu, place->allocated);
        g_free(place->output);
    }
    for (uint32_t i = 0; i < replay->n_steps; i++) {
        g_free(replay->steps[i].bytes);
        g_free(replay->steps[i].launch.cooperative);
    }
    if (replay->module)
        replay->gpu->cuModuleUnload(replay->module);
    runtime_free(replay->runtime);
    g_free(replay->arrays);
    g_free(replay->steps);
    g_free(replay);
}

gboolean gpu_replay_load(GpuReplay *replay, uint64_t buffer, const void *contents, GError **error)
{
    CardArray *place = &replay->arrays[address_number(buffer)];
    place->contents = contents;
    return gpu_upload(replay->gpu, place->address, contents, place->array->size, error);
}

gboolean gpu_replay_reset(const GpuReplay *replay, GError **error)
{
    EACH_ARRAY (place, replay) {
        if (!place->allocated || place->array->is_read_only)
            continue;
        const uint64_t size = place->array->size;
        if (place->contents ? !gpu_upload(replay->gpu, place->address, place->contents, size, error)
                            : !gpu_fill(replay->gpu, place->address, POISON, size, error))
            return FALSE;
    }
    return TRUE;
}

gboolean gpu_replay_fetch(const GpuReplay *replay, GError **error)
{
    EACH_ARRAY (place, replay)
        if (place->output &&
            !gpu_download(replay->gpu, place->output, place->address, place->array->size, error))
            return FALSE;
    return TRUE;
}

const void *gpu_replay_output(const GpuReplay *replay, uint64_t buffer)
{
    return replay->arrays[address_number(buffer)].output;
}

/* A GPU_FAULT unless the card holds `expected` at `start`, which is a buffer or its margin. */
static gboolean expect_bytes(const GpuReplay *replay, const CardArray *place, GpuAddress start,
                             const void *expected, uint64_t size, GError **error)
{
    g_autofree uint8_t *bytes = g_malloc(size);
    if (!gpu_download(replay->gpu, bytes, start, size, error))
        return FALSE;
    if (memcmp(bytes, expected, size) == 0)
        return TRUE;
    const bool is_input = start == place->address;
    g_set_error(error, GPU_FAULT, is_input ? VERDICT_INPUT_MODIFIED : VERDICT_OUT_OF_BOUNDS,
                "a kernel wrote %s %s",
                is_input                 ? "to the input"
                : start < place->address ? "before the start of"
                                         : "past the end of",
                place->array->source.name);
    return FALSE;
}

gboolean gpu_replay_inspect(const GpuReplay *replay, GError **error)
{
    g_autofree uint8_t *margin = memset(g_malloc(MARGIN), POISON, MARGIN);
    EACH_ARRAY (place, replay) {
        if (!place->allocated || place->array->is_allocated)
            continue;
        const uint64_t size = place->array->size;
        if (!expect_bytes(replay, place, place->allocated, margin, MARGIN, error) ||
            !expect_bytes(replay, place, place->address + size, margin, MARGIN, error) ||
            (!place->output &&
             !expect_bytes(replay, place, place->address, place->contents, size, error)))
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
        return gpu_upload(gpu, step->to, step->bytes, size, error);
    case STEP_SET:
        return gpu_fill(gpu, step->to, step->source->value, size, error);
    case STEP_LAUNCH:
        return gpu_launch(gpu, &step->launch, error);
    default:
        return TRUE;
    }
}

gboolean gpu_replay_run(const GpuReplay *replay, GError **error)
{
    for (uint32_t i = 0; i < replay->n_steps; i++)
        if (!run_step(replay->gpu, &replay->steps[i], error))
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
        .blocks = dim3_volume(launch->grid),
        .blocks_per_sm = (uint32_t)resident,
        .occupancy = 32.0 * warps * resident / gpu->limits.max_threads_per_sm,
    };
}

/* Sums the time between each launch's events by kernel, in order of first launch. */
static GArray *sum_by_kernel(const GpuReplay *replay, const GpuEvent *events)
{
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(GpuKernel));
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (uint32_t i = 0; i < replay->n_steps; i++) {
        const CardStep *step = &replay->steps[i];
        guint at = kernels->len;
        if (step->source->kind != STEP_LAUNCH)
            continue;
        if (!g_ptr_array_find(functions, step->launch.function, &at)) {
            const GpuKernel kernel = describe(replay->gpu, step);
            g_array_append_val(kernels, kernel);
            g_ptr_array_add(functions, step->launch.function);
        }
        float milliseconds = 0;
        replay->gpu->cuEventElapsedTime(&milliseconds, events[i], events[i + 1]);
        g_array_index(kernels, GpuKernel, at).launches++;
        g_array_index(kernels, GpuKernel, at).seconds += milliseconds / 1e3;
    }
    return kernels;
}

GArray *gpu_replay_profile(const GpuReplay *replay, GError **error)
{
    const Gpu *gpu = replay->gpu;
    g_autofree GpuEvent *events = g_new0(GpuEvent, replay->n_steps + 1);
    for (uint32_t i = 0; i <= replay->n_steps; i++)
        if (!gpu_check(gpu, gpu->cuEventCreate(&events[i], 0), error))
            return NULL;
    for (uint32_t i = 0; i <= replay->n_steps; i++)
        if (!gpu_check(gpu, gpu->cuEventRecord(events[i], NULL), error) ||
            (i < replay->n_steps && !run_step(gpu, &replay->steps[i], error)))
            return NULL;
    return gpu_wait(gpu, error) ? sum_by_kernel(replay, events) : NULL;
}
