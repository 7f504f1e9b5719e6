/* Allocating, freeing, copying and setting memory. What touches the device joins the plan. */
#include "runtime/launcher/call.h"
#include "simt/checks/unwritten.h"
#include "simt/machine/access.h"
#include "simt/machine/bounds.h"

#include <string.h>

/* Bulk work costs one instruction for this many bytes. */
enum { BYTES_PER_INSTRUCTION = 32 };

static void charge(const HostCall *call, uint64_t bytes)
{
    if (!call->machine->run->options.plan_only)
        call->warp->fuel -= (int64_t)(bytes / BYTES_PER_INSTRUCTION);
}

static void record(const HostCall *call, SimtStep step)
{
    step.line = call->instr->line;
    if (!call->machine->launch->is_host)
        return;
    streams_join(&call->machine->run->streams);
    run_record(call->machine->run, step);
}

/* An allocation takes the name of the variable that is given its address, if that is known. */
static char *allocation_name(const HostCall *call, uint64_t pointer)
{
    const Array *variable = pointer ? machine_array_at(call->machine, pointer) : NULL;
    if (variable && variable->size == sizeof pointer && variable->source.name &&
        g_ascii_isalpha(variable->source.name[0]))
        return g_strdup(variable->source.name);
    return g_strdup_printf("(the memory allocated on line %u)", call->instr->line);
}

static uint64_t allocate(const HostCall *call, Space space, uint64_t size, uint64_t pointer)
{
    g_autofree char *name = allocation_name(call, pointer);
    const Array *array = run_allocate(call->machine->run, space, size, name, call->instr->line);
    if (!array)
        return 0;
    charge(call, size);
    if (space != SPACE_HOST)
        record(call, (SimtStep){ .kind = SIMT_ALLOCATE, .to = array->base, .size = size });
    return array->base;
}

uint64_t host_malloc(const HostCall *call)
{
    return allocate(call, call->machine->launch->is_host ? SPACE_HOST : SPACE_GLOBAL,
                    call_argument(call, 0), 0);
}

static uint64_t allocate_into_pointer(const HostCall *call, Space space)
{
    const uint64_t pointer = call_argument(call, 0);
    call_write_pointer(call, pointer, allocate(call, space, call_argument(call, 1), pointer));
    return 0;
}

uint64_t host_device_malloc(const HostCall *call)
{
    return allocate_into_pointer(call, SPACE_GLOBAL);
}

uint64_t host_managed_malloc(const HostCall *call)
{
    return allocate_into_pointer(call, SPACE_MANAGED);
}

uint64_t host_free(const HostCall *call)
{
    const uint64_t address = call_argument(call, 0);
    Array *array = address ? call_reach(call, address, 0, "frees") : NULL;
    if (!array)
        return 0;
    if (!array->is_allocated || address != array->base) {
        machine_fault(call->machine, VERDICT_OUT_OF_BOUNDS, call->instr->line,
                      "Free only what this code allocated; the caller frees its own arrays.",
                      "This frees a pointer into %s that no allocation here returned.",
                      array->source.name);
        return 0;
    }
    if (array->space != SPACE_HOST)
        record(call, (SimtStep){ .kind = SIMT_FREE, .to = address });
    run_release(call->machine->run, array);
    return 0;
}

static Array *reach_destination(const HostCall *call, uint64_t address, uint64_t size)
{
    Array *array = call_reach(call, address, size, "writes");
    const Reach reach = { .instr = call->instr, .verb = "writes", .address = address };
    if (!array)
        return NULL;
    if (array->is_read_only && array->space == SPACE_GLOBAL)
        bounds_report_input(call->machine, call->warp, &reach, array);
    if (array->space != SPACE_LOCAL)
        array_note_store(array, call->instr->line);
    charge(call, size);
    return array;
}

static bool is_on_host(const Array *array)
{
    return array->space == SPACE_HOST || array->space == SPACE_LOCAL || array->is_host_written;
}

static bool has_contents(const Array *array)
{
    return array->data || array->space == SPACE_LOCAL;
}

/* Never-written bytes that reach the output by a copy get that copy as their origin. */
static void note_unwritten(const HostCall *call, const Array *from, uint32_t offset,
                           uint8_t *states, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        if (states[i] == STATE_NEVER_WRITTEN)
            states[i] = unwritten_memory_state(call->machine, call->warp, call->instr, call->lane,
                                               from, offset + i);
        unwritten_note_output(call->machine->run, states[i], call->instr->line);
    }
}

/* The kind of copy is not needed: as under unified addressing, the pointers say it. */
uint64_t host_copy(const HostCall *call)
{
    SimtStep step = { .kind = SIMT_COPY,
                      .to = call_argument(call, 0),
                      .from = call_argument(call, 1),
                      .size = call_argument(call, 2) };
    const Array *from = step.size ? call_reach(call, step.from, step.size, "reads") : NULL;
    Array *to = from ? reach_destination(call, step.to, step.size) : NULL;
    streams_join(&call->machine->run->streams);
    if (!to)
        return 0;
    if (is_on_host(to) && !is_on_host(from) && call->machine->run->options.plan_only) {
        machine_fault(call->machine, VERDICT_UNSUPPORTED, call->instr->line, NULL,
                      "The launcher copies results back to the host, so its launches cannot be "
                      "planned ahead.");
        return 0;
    }
    g_autofree uint8_t *bytes = has_contents(from) ? g_malloc(2 * step.size) : NULL;
    const uint32_t size = (uint32_t)step.size;
    const uint32_t offset = (uint32_t)(step.from - from->base);
    if (bytes)
        bytes_get(call->warp, call->lane, from, offset, size, bytes, bytes + size);
    if (bytes && has_contents(to)) {
        if (to->is_output)
            note_unwritten(call, from, offset, bytes + size, size);
        bytes_put(call->warp, call->lane, to, (uint32_t)(step.to - to->base), size, bytes,
                  bytes + size);
    }
    if (is_on_host(from)) {
        step.kind = SIMT_UPLOAD;
        step.bytes = bytes;
    }
    if (to->space != SPACE_HOST && to->space != SPACE_LOCAL)
        record(call, step);
    return 0;
}

uint64_t host_set(const HostCall *call)
{
    const SimtStep step = { .kind = SIMT_SET,
                            .to = call_argument(call, 0),
                            .value = (uint8_t)call_argument(call, 1),
                            .size = call_argument(call, 2) };
    const Array *to = step.size ? reach_destination(call, step.to, step.size) : NULL;
    if (!to)
        return 0;
    if (to->space == SPACE_HOST || to->space == SPACE_LOCAL) {
        machine_fault(call->machine, VERDICT_OUT_OF_BOUNDS, call->instr->line,
                      "Use memset for the host's memory.",
                      "The launcher gives cudaMemset %s, which is not device memory.",
                      to->source.name);
        return 0;
    }
    if (to->data) {
        memset(to->data + (step.to - to->base), step.value, step.size);
        memset(to->state + (step.to - to->base), STATE_WRITTEN, step.size);
    }
    record(call, step);
    return 0;
}
