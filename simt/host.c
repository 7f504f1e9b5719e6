/* Memory, as the functions that serve a call use it. */
#include "simt/host.h"

#include "simt/dataflow.h"
#include "simt/machine/access.h"
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"
#include "simt/native.h"
#include "simt/observers/observers.h"
#include "simt/repeats.h"
#include "simt/sample.h"

#include <string.h>

enum { MAX_SAMPLED_TRANSFERS = 20000 };
enum {
    MAX_STRING_BYTES = 4096,
    BYTES_PER_INSTRUCTION = 32, /* what work on many bytes at once costs */
};

bool host_note_access(Machine *machine, const SimtHostAccess *access)
{
    SimtRun *run = machine->run;
    if (run->host)
        run->host->on_access(access, run->host->data);
    machine->is_stopped |= run->is_stopped;
    return !machine->is_stopped;
}

/* Whether it is a native host that asks, and not a thread of the machine. */
static bool is_native_call(const SimtRun *run)
{
    return run->native && !run->call;
}

static uint32_t line_of_call(const SimtRun *run)
{
    return run->call ? run->call->line : run->host_line;
}

void simt_call_resume(SimtRun *run, int64_t fuel)
{
    run->is_stopped &= !is_native_call(run);
    if (!run->call || run->is_abandoned)
        return;
    run->is_stopped = run->call->machine->is_stopped = false;
    run->fuel = MIN(run->fuel, fuel);
}

/* A budget is made for the problem's own size, and a workspace or a buffer that flushes the cache
 * may be far larger. So as much as can be allocated may be allocated, and set once, for nothing. */
static void charge(SimtRun *run, uint64_t bytes)
{
    run->host_bytes += bytes;
    if (!run->options.is_dry && !run->native && run->host_bytes > 2 * run->options.max_memory)
        run->call->warp->fuel -= (int64_t)(bytes / BYTES_PER_INSTRUCTION);
}

static bool has_contents(const Array *array)
{
    return array->data || array->sparse || array->space == SPACE_LOCAL;
}

Array *simt_memory_find(const SimtRun *run, uint64_t address)
{
    return run->call ? machine_array_at(run->call->machine, address) : run_array_at(run, address);
}

static Array *reach_for(SimtRun *run, uint64_t address, uint64_t size, const char *verb,
                        bool is_for_runtime)
{
    const SimtCall *call = run->call;
    const Reach reach = { .instr = call->instr,
                          .lane = call->lane,
                          .verb = verb,
                          .address = address,
                          .size = size,
                          .element_size = 4,
                          .is_for_runtime = is_for_runtime };
    return bounds_check(call->machine, call->warp, &reach);
}

Array *simt_memory_reach(SimtRun *run, uint64_t address, uint64_t size, const char *verb)
{
    return is_native_call(run) ? native_reach(run, address, size, verb)
                               : reach_for(run, address, size, verb, true);
}

Array *simt_memory_allocate(SimtRun *run, Space space, uint64_t size, const char *name)
{
    const uint32_t line = line_of_call(run);
    g_autofree char *unnamed = g_strdup_printf("(the memory allocated on line %u)", line);
    Array *array = run_allocate(run, space, size, name ? name : unnamed, line);
    if (array)
        charge(run, array->sparse ? 0 : size);
    return array;
}

Array *simt_memory_to_free(SimtRun *run, uint64_t address)
{
    Array *array = simt_memory_reach(run, address, 0, "frees");
    if (!array || (array->is_allocated && address == array->base) ||
        (is_native_call(run) && array->space == SPACE_HOST))
        return array;
    run_stop(run, VERDICT_OUT_OF_BOUNDS, line_of_call(run),
             run->native ? "Free the very pointer that the allocation gave."
                         : "Free only what this code allocated; the caller frees its own arrays.",
             "This frees a pointer into %s that no allocation here returned.", array->source.name);
    return NULL;
}

static Array *reach_contents(SimtRun *run, uint64_t address, uint32_t size, bool writes)
{
    Machine *machine = run->call->machine;
    Array *array = reach_for(run, address, size, writes ? "writes" : "reads", false);
    if (!array || array->space == SPACE_LOCAL || !machine->launch->is_host)
        return array;
    const SimtHostAccess access = { array, address - array->base, size, run->call->line, writes,
                                    false };
    return host_note_access(machine, &access) ? array : NULL;
}

bool simt_memory_load(SimtRun *run, uint64_t address, uint32_t size, uint8_t *bytes,
                      uint8_t *states)
{
    const Array *array = reach_contents(run, address, size, false);
    if (array)
        bytes_get(run->call->warp, run->call->lane, array, address - array->base, size, bytes,
                  states);
    /* The call cannot go on with what a block that was not run may have written. */
    if (array && array->sparse && state_of_word(states, size) != STATE_WRITTEN)
        simt_run_abandon(run);
    return array;
}

uint64_t simt_memory_read(SimtRun *run, uint64_t address, uint32_t size)
{
    uint64_t value = 0;
    uint8_t states[sizeof value];
    simt_memory_load(run, address, size, (uint8_t *)&value, states);
    return value;
}

bool simt_memory_write(SimtRun *run, uint64_t address, uint32_t size, uint64_t value)
{
    const uint8_t states[sizeof value] = { STATE_WRITTEN };
    Array *array = reach_contents(run, address, size, true);
    if (array)
        bytes_put(run->call->warp, run->call->lane, array, address - array->base, size,
                  (const uint8_t *)&value, states);
    return array;
}

char *simt_memory_string(SimtRun *run, uint64_t address)
{
    GString *text = g_string_new(address ? "" : "(null)");
    for (char c = 0; address && text->len < MAX_STRING_BYTES &&
                     (c = (char)simt_memory_read(run, address++, 1));)
        g_string_append_c(text, c);
    run->call->warp->fuel -= (int64_t)text->len;
    return g_string_free(text, run->is_stopped);
}

/* Checks the target of a copy or a set, and pays for it. False if it only repeats an earlier one.
 */
static bool begin_transfer(SimtRun *run, Array *array, const SimtTransfer *transfer)
{
    const SimtCall *call = run->call;
    const uint64_t address = array->base + transfer->to_offset;
    const Reach reach = { .instr = call->instr, .verb = "writes", .address = address };
    if (array_is_input(array))
        bounds_report_input(call->machine, call->warp, &reach, array);
    if (array->space != SPACE_LOCAL)
        array_note_store(array, call->line);
    /* At full size one call can have millions of rows, which no instruction budget would notice. */
    if (run->options.sampling && ++run->n_sampled_transfers > MAX_SAMPLED_TRANSFERS)
        simt_run_abandon(run);
    if (run->options.watcher && run->options.watcher->transfer)
        run->options.watcher->transfer(run->options.watcher, transfer);
    if (repeats_note_transfer(run, transfer))
        return false;
    charge(run, array->sparse ? 0 : transfer->size);
    return true;
}

/* Never-written bytes that reach the output by a copy get that copy as their origin. */
static void note_unwritten(const SimtCall *call, const Array *from, uint32_t offset,
                           uint8_t *states, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        if (states[i] == STATE_NEVER_WRITTEN)
            states[i] = unwritten_memory_state(call->machine, call->warp, call->instr, call->lane,
                                               from, offset + i);
        origins_note_output(call->run, states[i], call->line);
    }
}

/* Where only one side of a copy is sparse, the other is small. */
static void transfer_sampled(const SimtRun *run, Array *target, const SimtTransfer *transfer)
{
    const SimtCall *call = run->call;
    const Array *source = transfer->from;
    if (source && source->sparse && target->sparse) {
        sparse_copy(target->sparse, transfer->to_offset, source->sparse, transfer->from_offset,
                    transfer->size);
    } else if (source) {
        const uint32_t size = (uint32_t)transfer->size;
        g_autofree uint8_t *bytes = g_malloc_n(size, 2);
        bytes_get(call->warp, call->lane, source, transfer->from_offset, size, bytes, bytes + size);
        bytes_put(call->warp, call->lane, target, transfer->to_offset, size, bytes, bytes + size);
    }
    if (run->options.sampling->transfer)
        run->options.sampling->transfer(transfer, run->options.sampling->data);
}

GBytes *simt_memory_copy(SimtRun *run, uint64_t to, uint64_t from, uint64_t size, bool *changes)
{
    if (is_native_call(run)) {
        *changes = native_copy(run, to, from, size);
        return NULL;
    }
    const SimtCall *call = run->call;
    const Array *source = simt_memory_find(run, from);
    Array *target = simt_memory_find(run, to);
    const SimtTransfer transfer = { target, source,     to - target->base, from - source->base,
                                    size,   call->line, run->n_calls };
    const bool is_new = begin_transfer(run, target, &transfer);
    if (run->options.sampling)
        transfer_sampled(run, target, &transfer);
    if (run->options.sampling || !has_contents(source))
        return NULL;
    dataflow_add_copy(run, &transfer, is_new);
    uint8_t *bytes = g_malloc(size);
    g_autofree uint8_t *states = g_malloc(size);
    const uint32_t offset = (uint32_t)(from - source->base);
    bytes_get(call->warp, call->lane, source, offset, size, bytes, states);
    if (has_contents(target)) {
        if (target->is_output)
            note_unwritten(call, source, offset, states, size);
        const uint32_t at = (uint32_t)(to - target->base);
        *changes = !target->data || memcmp(target->data + at, bytes, size) != 0 ||
                   memcmp(target->state + at, states, size) != 0;
        bytes_put(call->warp, call->lane, target, at, size, bytes, states);
    }
    return g_bytes_new_take(bytes, size);
}

bool simt_memory_fill(SimtRun *run, uint64_t to, uint8_t value, uint64_t size)
{
    Array *array = simt_memory_find(run, to);
    const SimtTransfer transfer = { .to = array,
                                    .to_offset = to - array->base,
                                    .size = size,
                                    .line = line_of_call(run),
                                    .call = run->n_calls };
    if (!is_native_call(run))
        begin_transfer(run, array, &transfer);
    const bool changes = !array->data ||
                         !bytes_are_all(array->data + (to - array->base), size, value) ||
                         !bytes_are_all(array->state + (to - array->base), size, STATE_WRITTEN);
    if (has_contents(array))
        array_set(array, to - array->base, size, value);
    if (run->options.sampling)
        transfer_sampled(run, array, &transfer);
    return changes;
}
