/* Finds the function behind an extern call, and provides launching, assert and exit. */
#include "runtime/launcher/call.h"

#include "simt/checks/unwritten.h"
#include "simt/machine/access.h"
#include "simt/machine/bounds.h"
#include "simt/machine/exec.h"
#include "simt/machine/launch.h"
#include "toolchain/host_calls.h"

#include <string.h>

enum { MAX_STRING_BYTES = 4096 };

uint64_t call_argument(const HostCall *call, uint32_t index)
{
    if (index >= call->call->n_arguments)
        return 0;
    const SlotRange range = call->call->arguments[index];
    return warp_get(call->warp, range.first, MIN(range.count, 2), call->lane);
}

Array *call_reach(const HostCall *call, uint64_t address, uint64_t size, const char *verb)
{
    const Reach reach = { .instr = call->instr,
                          .lane = call->lane,
                          .verb = verb,
                          .address = address,
                          .size = size,
                          .element_size = 4,
                          .is_for_runtime = true };
    return bounds_check(call->machine, call->warp, &reach);
}

static Array *reach_contents(const HostCall *call, uint64_t address, uint32_t size,
                             const char *verb)
{
    Array *array = call_reach(call, address, size, verb);
    if (!array || array->data || array->space == SPACE_LOCAL)
        return array;
    machine_fault(call->machine, VERDICT_UNSUPPORTED, call->instr->line, NULL,
                  "The launcher touches device memory, so its launches cannot be planned ahead.");
    return NULL;
}

bool call_read(const HostCall *call, uint64_t address, uint32_t size, void *bytes)
{
    uint8_t states[sizeof(uint64_t)];
    const Array *array = reach_contents(call, address, size, "reads");
    if (array)
        bytes_get(call->warp, call->lane, array, (uint32_t)(address - array->base),
                  MIN(size, sizeof states), bytes, states);
    return array;
}

bool call_write_pointer(const HostCall *call, uint64_t address, uint64_t value)
{
    const uint8_t states[sizeof value] = { STATE_WRITTEN };
    Array *array = reach_contents(call, address, sizeof value, "writes");
    if (array)
        bytes_put(call->warp, call->lane, array, (uint32_t)(address - array->base), sizeof value,
                  (const uint8_t *)&value, states);
    return array;
}

char *call_read_string(const HostCall *call, uint64_t address)
{
    g_autoptr(GString) text = g_string_new(address ? "" : "(null)");
    for (char c = 0; address && text->len < MAX_STRING_BYTES; g_string_append_c(text, c)) {
        if (!call_read(call, address + text->len, 1, &c))
            return NULL;
        if (!c)
            break;
    }
    call->warp->fuel -= (int64_t)text->len;
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static Dim3 dimensions_argument(const HostCall *call, uint32_t index)
{
    uint32_t sides[3] = { 0 };
    for (uint32_t i = 0;
         index < call->call->n_arguments && i < MIN(call->call->arguments[index].count, 3); i++)
        sides[i] = (uint32_t)warp_get(call->warp, call->call->arguments[index].first + (Slot)i, 1,
                                      call->lane);
    return (Dim3){ sides[0], sides[1], sides[2] };
}

static const SimtFunction *kernel_argument(const HostCall *call)
{
    const SimtFunction *kernel =
        program_kernel_at(call->machine->run->program, call_argument(call, 0));
    if (!kernel)
        machine_fault(call->machine, VERDICT_COMPILE_ERROR, call->instr->line,
                      "Write __global__ before the kernel's definition.",
                      "Only a __global__ function can be launched, and this is not one.");
    return kernel;
}

/* <<<>>> asks for a buffer, fills it with the arguments, and launches it. */
static uint64_t get_parameter_buffer(const HostCall *call)
{
    SimtRun *run = call->machine->run;
    const SimtFunction *kernel = kernel_argument(call);
    if (!kernel)
        return 0;
    const PtxFunction *function = program_syntax(run->program, kernel);
    Array *buffer =
        run_allocate(run, SPACE_HOST, program_parameter_offset(function, function->n_parameters),
                     "the kernel's arguments", call->instr->line);
    if (!buffer)
        return 0;
    buffer->launch = g_new(SimtStep, 1);
    *buffer->launch = (SimtStep){
        .kind = SIMT_LAUNCH,
        .kernel = kernel,
        .grid = dimensions_argument(call, 1),
        .block = dimensions_argument(call, 2),
        .dynamic_shared = (uint32_t)call_argument(call, 3),
        .bytes = buffer->data,
    };
    return buffer->base;
}

static uint64_t launch(const HostCall *call)
{
    SimtRun *run = call->machine->run;
    Array *buffer = run_array_at(run, call_argument(call, 0));
    if (!buffer || !buffer->launch) {
        machine_fault(call->machine, VERDICT_BAD_LAUNCH, call->instr->line, NULL,
                      "This launch has no configuration.");
        return 0;
    }
    buffer->launch->line = call->instr->line;
    buffer->launch->stream = call_argument(call, 1);
    launch_kernel(run, *buffer->launch, buffer->state);
    run_release(run, buffer);
    return 0;
}

static uint64_t new_stream(const HostCall *call)
{
    return streams_create(&call->machine->run->streams);
}

static uint64_t join_streams(const HostCall *call)
{
    streams_join(&call->machine->run->streams);
    return 0;
}

static uint64_t set_max_shared(const HostCall *call)
{
    SimtRun *run = call->machine->run;
    const SimtFunction *kernel = kernel_argument(call);
    const uint32_t bytes = (uint32_t)call_argument(call, 1);
    if (bytes > run->options.device.shared_per_block_optin)
        machine_fault(call->machine, VERDICT_BAD_LAUNCH, call->instr->line, "Use smaller tiles.",
                      "The launcher asks for %u bytes of shared memory a block; the %s has %u.",
                      bytes, run->options.device.name, run->options.device.shared_per_block_optin);
    g_hash_table_insert(run->shared_opt_ins, (gpointer)kernel, GSIZE_TO_POINTER((gsize)bytes + 1));
    return 0;
}

static uint64_t device_property(const HostCall *call)
{
    const SimtDevice *device = &call->machine->run->options.device;
    const uint32_t values[HOST_PROPERTY_COUNT] = {
        [HOST_PROPERTY_MAJOR] = device->major,
        [HOST_PROPERTY_MINOR] = device->minor,
        [HOST_PROPERTY_SMS] = device->sms,
        [HOST_PROPERTY_MAX_THREADS_PER_BLOCK] = device->max_threads_per_block,
        [HOST_PROPERTY_MAX_THREADS_PER_SM] = device->max_threads_per_sm,
        [HOST_PROPERTY_REGISTERS_PER_SM] = device->registers_per_sm,
        [HOST_PROPERTY_SHARED_PER_BLOCK] = device->shared_per_block,
        [HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN] = device->shared_per_block_optin,
        [HOST_PROPERTY_SHARED_PER_SM] = device->shared_per_sm,
    };
    const uint64_t which = call_argument(call, 0);
    return which < HOST_PROPERTY_COUNT ? values[which] : 0;
}

static uint64_t fail_assertion(const HostCall *call)
{
    g_autofree char *condition = call_read_string(call, call_argument(call, 0));
    g_autofree char *who = machine_describe_lane(call->machine, call->warp, call->lane);
    if (condition)
        machine_fault(call->machine, VERDICT_WRONG_RESULT, call->instr->line,
                      "The code must handle every shape that the lab allows.",
                      "%s fails assert(%s).", who, condition);
    return 0;
}

static uint64_t exit_launcher(const HostCall *call)
{
    const int32_t status = (int32_t)call_argument(call, 0);
    if (status != 0)
        machine_fault(call->machine, VERDICT_WRONG_RESULT, call->instr->line,
                      "The code must handle every shape that the lab allows.",
                      "The launcher gives up, with exit status %d.", status);
    paths_exit(&call->warp->paths);
    return 0;
}

static uint64_t refuse(const HostCall *call)
{
    g_autofree char *what = call_read_string(call, call_argument(call, 0));
    if (what)
        machine_fault(call->machine, VERDICT_UNSUPPORTED, call->instr->line, NULL,
                      "The interpreter does not provide %s.", what);
    return 0;
}

/* Any failure ends the run with a finding, so there is never an error left to fetch. */
static uint64_t succeed(G_GNUC_UNUSED const HostCall *call)
{
    return 0;
}

static const struct {
    const char *name;
    HostFn *run;
    bool in_kernels;
} functions[] = {
    { "vprintf", host_printf, true },
    { "__assertfail", fail_assertion, true },
    { "malloc", host_malloc, true },
    { "free", host_free, true },
    { "__wt_unsupported", refuse, true },
    { "__cudaCDP2GetParameterBufferV2", get_parameter_buffer, false },
    { "__cudaCDP2LaunchDeviceV2", launch, false },
    { "__cudaCDP2GetLastError", succeed, false },
    { "__cudaCDP2PeekAtLastError", succeed, false },
    { "__cudaCDP2Malloc", host_device_malloc, false },
    { "__cudaCDP2Free", host_free, false },
    { "__cudaCDP2MemcpyAsync", host_copy, false },
    { "__cudaCDP2MemsetAsync", host_set, false },
    { "__wt_memcpy", host_copy, false },
    { "__wt_memset", host_set, false },
    { "__wt_malloc_managed", host_managed_malloc, false },
    { "__wt_set_max_shared", set_max_shared, false },
    { "__wt_device_property", device_property, false },
    { "__wt_new_stream", new_stream, false },
    { "__wt_join_streams", join_streams, false },
    { "__wt_exit", exit_launcher, false },
};

static HostFn *find_function(Machine *machine, const Instr *instr, const PtxFunction *callee)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!g_str_equal(functions[i].name, callee->name))
            continue;
        if (functions[i].in_kernels || machine->launch->is_host)
            return functions[i].run;
        machine_fault(
            machine, VERDICT_UNSUPPORTED, instr->line, "Make such calls in the launcher.",
            "The interpreter cannot launch kernels or call the CUDA runtime from inside a kernel.");
        return NULL;
    }
    machine_fault(
        machine, VERDICT_UNSUPPORTED, instr->line, NULL,
        "The function %s is not defined in this file, and the interpreter does not provide it.",
        callee->source_name);
    return NULL;
}

static bool has_unwritten_argument(Machine *machine, Warp *warp, const Instr *instr,
                                   const Call *call)
{
    for (uint32_t a = 0; a < call->n_arguments; a++)
        for (uint32_t w = 0; w < call->arguments[a].count; w++)
            if (unwritten_use(machine, warp, instr, call->arguments[a].first + (Slot)w,
                              warp->paths.mask, "is passed to the runtime"))
                return true;
    return false;
}

void exec_extern(Machine *machine, Warp *warp, const Instr *instr)
{
    const Call *call = &g_array_index(machine->code->calls, Call, instr->detail);
    HostFn *run = machine_needs_care(machine) ? find_function(machine, instr, call->callee) : NULL;
    if (!run || has_unwritten_argument(machine, warp, instr, call))
        return;
    EACH_ACTIVE_LANE (l, warp->paths.mask) {
        const HostCall lane_call = { machine, warp, instr, call, l };
        warp_put(warp, call->result.first, MIN(call->result.count, 2), l, run(&lane_call));
        warp->fuel -= 16;
        machine->is_stopped |= machine->run->is_stopped;
        if (machine->is_stopped)
            return;
    }
}
