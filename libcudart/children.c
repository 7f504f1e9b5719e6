/* Kernels that launch kernels, which CUDA calls dynamic parallelism.
 *
 * A parent cannot wait for its children, so they may as well start when it has ended. They then run
 * in the order of their launches, each with its own children before the next, and the tail launches
 * last. A race between a parent and its children is not looked for. */
#include "libcudart/launches.h"

enum { TAIL_STREAM = 3, MAX_DEPTH = 1000 };

typedef struct {
    SimtProgram *program;
    SimtLaunch launch;
    Array *buffer;    /* of its arguments */
    uint32_t attempt; /* the run's count of launches, since its parent may be run more than once */
    bool is_launched, is_tail;
} Child;

static struct {
    GArray *waiting; /* of Child */
    uint32_t depth;
} children;

static Dim3 sides_argument(const SimtCall *call, uint32_t index)
{
    return (Dim3){ simt_call_word(call, index, 0), simt_call_word(call, index, 1),
                   simt_call_word(call, index, 2) };
}

/* <<<>>> asks for a buffer, fills it with the arguments, and launches it. */
static uint64_t configure(const SimtCall *call)
{
    SimtRun *run = call->run;
    const SimtFunction *kernel = simt_program_kernel_at(run->program, simt_call_argument(call, 0));
    Array *buffer = kernel ? run_allocate(run, SPACE_GLOBAL, kernel->parameter_bytes,
                                          "the kernel's arguments", call->line)
                           : NULL;
    if (!buffer || run->options.sampling)
        return buffer ? buffer->base : 0;
    const Child child = { run->program,
                          { kernel, sides_argument(call, 1), sides_argument(call, 2),
                            (uint32_t)simt_call_argument(call, 3), call->line, buffer->data,
                            .parameter_states = buffer->state },
                          buffer,
                          .attempt = run->n_launches };
    g_array_append_val(children.waiting, child);
    return buffer->base;
}

static uint64_t launch_child(const SimtCall *call)
{
    for (guint i = call->run->options.sampling ? 0 : children.waiting->len; i-- > 0;) {
        Child *child = &g_array_index(children.waiting, Child, i);
        if (child->buffer->base == simt_call_argument(call, 0)) {
            child->is_launched = true;
            child->is_tail = simt_call_argument(call, 1) == TAIL_STREAM;
            break;
        }
    }
    return CUDA_SUCCESS;
}

/* Running the children in order keeps the order of any stream, so a stream needs no state. */
static uint64_t create_stream(const SimtCall *call)
{
    simt_memory_write(call->run, simt_call_argument(call, 0), sizeof(uint64_t), 0);
    return CUDA_SUCCESS;
}

/* A child that cannot be launched is reported when its turn comes. */
static uint64_t succeed(G_GNUC_UNUSED const SimtCall *call)
{
    return CUDA_SUCCESS;
}

static SimtCallFn *find_function(const char *name, G_GNUC_UNUSED bool is_in_kernel)
{
    static const struct {
        const char *name;
        SimtCallFn *serve;
    } functions[] = {
        { "__cudaCDP2GetParameterBufferV2", configure },
        { "__cudaCDP2LaunchDeviceV2", launch_child },
        { "__cudaCDP2StreamCreateWithFlags", create_stream },
        { "__cudaCDP2StreamDestroy", succeed },
        { "__cudaCDP2GetLastError", succeed },
        { "__cudaCDP2PeekAtLastError", succeed },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_str_equal(name, functions[i].name))
            return functions[i].serve;
    return NULL;
}

void children_start(Runtime *runtime)
{
    static const SimtHost host = { .find = find_function };
    children.waiting = g_array_new(FALSE, FALSE, sizeof(Child));
    runtime_device(runtime)->host = &host;
}

void children_launch(Runtime *runtime, uint64_t stream)
{
    if (children.waiting->len == 0)
        return;
    SimtRun *run = runtime_device(runtime);
    g_autoptr(GArray) own = children.waiting;
    children.waiting = g_array_new(FALSE, FALSE, sizeof(Child));
    const uint32_t attempt = run->n_launches;
    if (++children.depth > MAX_DEPTH)
        run_stop(run, VERDICT_LIMIT_EXCEEDED, g_array_index(own, Child, 0).launch.line,
                 "Look for a recursion that never ends.", "Launches nest more than %d deep.",
                 MAX_DEPTH);
    for (guint i = 0; i < 2 * own->len && simt_run_finished(run); i++) {
        const Child *child = &g_array_index(own, Child, i % own->len);
        if (child->attempt != attempt || !child->is_launched || child->is_tail != (i >= own->len))
            continue;
        runtime_use_program(runtime, child->program);
        runtime_launch(runtime_begin_call(runtime, child->launch.line), child->launch, stream);
        children_launch(runtime, stream);
    }
    children.depth--;
    for (guint i = 0; i < own->len; i++)
        run_release(run, g_array_index(own, Child, i).buffer);
}
