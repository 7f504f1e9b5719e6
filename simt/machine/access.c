#include "simt/machine/access.h"

#include "simt/address.h"
#include "simt/journal.h"
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"

#include <inttypes.h>
#include <string.h>

static bool is_reachable(const Machine *machine, const Array *array, const Reach *reach)
{
    if (!machine->launch->is_host)
        return array->space != SPACE_HOST;
    return reach->is_for_runtime || array->space == SPACE_MANAGED || array->space == SPACE_HOST ||
           array->space == SPACE_LOCAL;
}

static const char *misaligned_advice(const Array *array, const Reach *reach)
{
    if ((reach->address - array->base) % reach->alignment == 0)
        return "The index is right, but the array itself does not start at such an address. "
               "Declare it __align__(16).";
    return "A wide access must start at a multiple of its width, so its index must be such a "
           "multiple, and any row length in it too. Where they are not, use narrower accesses.";
}

static void report_stray(Machine *machine, const Reach *reach, const char *who, const Array *array)
{
    const uint32_t line = reach->instr->line;
    const bool is_hosts = address_region(reach->address) == REGION_HOST_LOCAL ||
                          (array && array->space == SPACE_HOST);
    machine->run->is_host_memory_touched |= is_hosts;
    if (is_hosts)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, ADVICE_ON_HOST_MEMORY,
                      "%s %s the host's memory, which a kernel cannot reach.", who, reach->verb);
    else if (array)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line,
                      array->is_allocated
                          ? "Do this work in a kernel, use cudaMemcpy or cudaMemset, or allocate "
                            "with cudaMallocManaged, whose memory both sides can reach."
                          : "Do this work in a kernel, or use cudaMemcpy or cudaMemset.",
                      "%s runs on the host and %s %s, which is device memory; a real program would "
                      "crash here.",
                      who, reach->verb, array->source.name);
    else
        machine_fault(
            machine, VERDICT_OUT_OF_BOUNDS, line,
            reach->address < UINT32_MAX ? "Nothing gave this pointer the address of device memory."
                                        : NULL,
            "%s %s through %s.", who, reach->verb,
            reach->address < UINT32_MAX ? "a null pointer" : "a pointer that leads to no array");
}

static void report_fault(Machine *machine, const Warp *warp, const Reach *reach, const Array *array)
{
    g_autofree char *who = machine_describe_lane(machine, warp, reach->lane);
    const uint32_t line = reach->instr->line;
    if (!array || !is_reachable(machine, array, reach)) {
        report_stray(machine, reach, who, array);
        return;
    }
    const int64_t offset = (int64_t)(reach->address - array->base);
    const bool starts_inside = offset >= 0 && (uint64_t)offset < array->size;
    g_autofree char *element = array_describe_element(array, offset, reach->element_size);
    g_autofree char *extent = array_describe_extent(array, reach->element_size);
    const guint before = machine->run->findings->len;
    if (array->is_freed)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, "Free it after its last use.",
                      "%s %s %s after it was freed.", who, reach->verb, array->source.name);
    else if (!starts_inside)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, NULL, "%s %s %s, %s of %s.", who,
                      reach->verb, element, offset < 0 ? "before the start" : "past the end",
                      extent);
    else if (reach->size > array->size - (uint64_t)offset)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, NULL,
                      "%s %s %" PRIu64 " bytes from %s on, which runs past the end of %s.", who,
                      reach->verb, reach->size, element, extent);
    else
        machine_fault(machine, VERDICT_MISALIGNED, line, misaligned_advice(array, reach),
                      "%s %s %" PRIu64 " bytes at %s, whose address is not a multiple of %u.", who,
                      reach->verb, reach->size, element, reach->alignment);
    Finding *added =
        machine->run->findings->len > before ? machine->run->findings->pdata[before] : NULL;
    if (added && added->kind == VERDICT_OUT_OF_BOUNDS && !array->is_freed &&
        !machine->launch->is_host) {
        added->facts = array_facts(array, SYMPTOM_OVERRUN, offset, reach->element_size);
        if (array == &machine->shared[DYNAMIC_SHARED])
            added->facts.memory = ARRAY_DYNAMIC_SHARED;
    }
    if (added) {
        added->facts.names_threads = true;
        added->facts.thread = machine_thread(machine, warp, reach->lane);
    }
}

/* Under -G a local array has only the alignment that it was declared with. The optimiser keeps it
 * in registers, or aligns it for its wide accesses, so only optimised code can show a fault. The
 * same holds for the start of a shared array that the optimiser may move. */
static bool is_aligned(const Machine *machine, const Array *array, const Reach *reach)
{
    const uint32_t alignment = MAX(reach->alignment, 1);
    if (machine->launch->is_host || reach->address % alignment == 0 ||
        run_overlooks(machine->run, VERDICT_MISALIGNED))
        return true;
    if (array->space == SPACE_SHARED)
        return machine->code->may_move_shared && (reach->address - array->base) % alignment == 0;
    return machine->code->is_debug && array->space == SPACE_LOCAL;
}

Array *bounds_check(Machine *machine, const Warp *warp, const Reach *reach)
{
    Array *array = machine_array_at(machine, reach->address);
    if (array && !array->is_freed && is_reachable(machine, array, reach) &&
        reach->size <= array->size && reach->address - array->base <= array->size - reach->size &&
        is_aligned(machine, array, reach))
        return array;
    if (machine_require_serial(machine))
        report_fault(machine, warp, reach, array);
    return NULL;
}

void bounds_report_input(Machine *machine, const Warp *warp, const Reach *reach, const Array *array)
{
    if (run_has_reported(machine->run, VERDICT_INPUT_MODIFIED, SEVERITY_ERROR, reach->instr->line,
                         0))
        return;
    g_autofree char *who = machine_describe_lane(machine, warp, reach->lane);
    g_autofree char *element =
        array_describe_element(array, (int64_t)(reach->address - array->base), reach->element_size);
    run_report(
        machine->run, VERDICT_INPUT_MODIFIED, SEVERITY_ERROR, reach->instr->line, 0,
        "The caller still needs its inputs. For scratch space, use shared memory or cudaMalloc.",
        "%s is an input, but %s %s %s.", array->source.name, who, reach->verb, element);
}

void bytes_get(const Warp *warp, uint32_t lane, const Array *array, uint64_t offset, uint32_t size,
               uint8_t *bytes, uint8_t *states)
{
    if (array->sparse) {
        sparse_read(array->sparse, offset, size, bytes, states);
        return;
    }
    if (array->space != SPACE_LOCAL) {
        memcpy(bytes, array->data + offset, size);
        memcpy(states, array->state + offset, size);
        return;
    }
    for (uint32_t i = 0, at = array->place + offset; i < size; i++, at++) {
        states[i] = warp_state(warp, (Slot)(at / 4), lane);
        bytes[i] = states[i] ? POISON : (uint8_t)(warp->reg[at / 4].lane[lane] >> at % 4 * 8);
    }
}

void bytes_put(Warp *warp, uint32_t lane, Array *array, uint64_t offset, uint32_t size,
               const uint8_t *bytes, const uint8_t *states)
{
    if (array->space != SPACE_LOCAL) {
        array_write(array, offset, size, bytes, states);
        return;
    }
    for (uint32_t done = 0, at = array->place + offset; done < size;) {
        const Slot slot = (Slot)(at / 4);
        const uint32_t count = MIN(size - done, 4 - at % 4);
        const uint8_t before = warp_state(warp, slot, lane);
        const uint8_t added = state_of_word(states + done, count);
        uint32_t word = before ? UINT32_MAX : warp->reg[slot].lane[lane];
        memcpy((uint8_t *)&word + at % 4, bytes + done, count);
        warp_put_word(warp, slot, lane, word, count == 4 || before ? added : STATE_WRITTEN);
        done += count;
        at += count;
    }
}

uint64_t access_lane_address(const Warp *warp, const Access *access, uint32_t lane)
{
    const uint64_t address =
        warp_get(warp, access->address, access->is_shared ? 1 : 2, lane) + (uint64_t)access->offset;
    return access->is_shared ? SHARED_WINDOW + (uint32_t)address : address;
}

/* An access on its way through this file. */
typedef struct {
    Machine *machine;
    Warp *warp;
    const Instr *instr;
    const Access *access;
    Array *array[WARP_SIZE];
    uint64_t offset[WARP_SIZE];
} Request;

/* What one lane moves, with a state for each word. */
typedef struct {
    uint32_t word[ACCESS_MAX_WORDS];
    uint8_t state[ACCESS_MAX_WORDS];
} LaneValue;

/* The array that a lane may touch at `address`, or NULL if the warp cannot go on. */
static Array *admit(const Request *request, uint32_t lane, uint64_t address)
{
    Machine *machine = request->machine;
    const Access *access = request->access;
    const bool writes = access->kind != ACCESS_READ;
    const Reach reach = {
        .instr = request->instr,
        .lane = lane,
        .verb = access->kind == ACCESS_UPDATE || request->instr->op == OP_MBARRIER ? "updates"
                : writes                                                           ? "writes"
                                                                                   : "reads",
        .address = address,
        .size = access_lane_size(request->warp, access, lane),
        .alignment = access->size,
        .element_size = access->element_size,
    };
    Array *array = bounds_check(machine, request->warp, &reach);
    if (!array || array->space == SPACE_LOCAL)
        return array;
    if ((writes || !array->is_read_only) && !machine_require_serial(machine))
        return NULL;
    const SimtHostAccess by_host = { array,
                                     address - array->base,
                                     (uint32_t)reach.size,
                                     request->instr->line,
                                     writes,
                                     access->strength != STRENGTH_PLAIN };
    if (machine->launch->is_host && !host_note_access(machine, &by_host))
        return NULL;
    if (writes && array_is_input(array))
        bounds_report_input(machine, request->warp, &reach, array);
    return array;
}

static bool locate_lanes(Request *request, uint32_t mask)
{
    const uint32_t size = request->access->size;
    Array *array = NULL;
    EACH_ACTIVE_LANE (l, mask) {
        const uint64_t address = access_lane_address(request->warp, request->access, l);
        /* Most lanes are in the array of the lane before, and need no second look. */
        const bool is_known = array && array->size >= size &&
                              address - array->base <= array->size - size && address % size == 0;
        if (!is_known && !(array = admit(request, l, address)))
            return false;
        request->array[l] = array;
        request->offset[l] = address - array->base;
    }
    return true;
}

/* In a sampled run that does not guess, a word is unknown if any of its bytes is. So is one that a
 * kernel takes care to get afresh from global memory, since a block that is not run may change it.
 */
static void doubt(const Request *request, const Array *array, uint8_t *states, uint32_t size)
{
    const bool may_change =
        array->sparse && !array->is_read_only && !request->machine->launch->is_host &&
        (request->access->strength != STRENGTH_PLAIN || request->access->kind == ACCESS_UPDATE);
    for (uint32_t i = 0; i < size; i++)
        if (states[i] != STATE_WRITTEN || may_change)
            memset(states + i / 4 * 4, STATE_NEVER_WRITTEN, 4);
}

static void take_unwritten_as_zero(uint8_t *bytes, uint8_t *states, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        bytes[i] = states[i] == STATE_WRITTEN ? bytes[i] : 0;
        states[i] = STATE_WRITTEN;
    }
}

static LaneValue read_lane(const Request *request, uint32_t lane)
{
    const Array *array = request->array[lane];
    const uint64_t offset = request->offset[lane];
    const uint32_t size = access_lane_size(request->warp, request->access, lane);
    LaneValue value = { 0 };
    uint8_t states[sizeof value.word] = { 0 };
    bytes_get(request->warp, lane, array, offset, size, (uint8_t *)value.word, states);
    if (run_is_doubtful(request->machine->run) && array->space != SPACE_LOCAL)
        doubt(request, array, states, size);
    else if (run_overlooks(request->machine->run, VERDICT_UNINITIALISED_READ))
        take_unwritten_as_zero((uint8_t *)value.word, states, size);
    for (uint32_t at = 0; at < size; at += 4) {
        value.state[at / 4] = state_of_word(states + at, MIN(size - at, 4));
        for (uint32_t i = at; i < MIN(size, at + 4) && !value.state[at / 4]; i++)
            if (states[i] != STATE_WRITTEN)
                ((uint8_t *)value.word)[i] = unwritten_garbage(request->machine, request->instr);
        if (value.state[at / 4] == STATE_NEVER_WRITTEN)
            value.state[at / 4] = unwritten_memory_state(request->machine, request->warp,
                                                         request->instr, lane, array, offset + at);
    }
    return value;
}

/* True if the memory now holds something else than it did. */
static bool write_lane(const Request *request, uint32_t lane, const LaneValue *value)
{
    Array *array = request->array[lane];
    const uint64_t offset = request->offset[lane];
    const uint32_t size = request->access->size;
    uint32_t words[ACCESS_MAX_WORDS] = { 0 };
    uint32_t states[ACCESS_MAX_WORDS] = { 0 };
    for (uint32_t w = 0; w < request->access->n_words; w++) {
        words[w] = value->state[w] ? UINT32_MAX : value->word[w];
        states[w] = value->state[w] * 0x01010101U;
        if (value->state[w])
            NOTIFY(request->machine, unwritten_store, request->instr, array, value->state[w]);
    }
    uint8_t old[sizeof words], old_states[sizeof states];
    bool changes = false;
    if (request->machine->run->native)
        journal_note_store(request->machine->run->journal, array, offset);
    if (array->space != SPACE_LOCAL) {
        bytes_get(request->warp, lane, array, offset, size, old, old_states);
        changes = memcmp(old, words, size) != 0 || memcmp(old_states, states, size) != 0;
    }
    bytes_put(request->warp, lane, array, offset, size, (const uint8_t *)words,
              (const uint8_t *)states);
    return changes;
}

/* An atomic's arithmetic is that of an ordinary instruction, which works on whole warps. */
static uint64_t calculate(const Instr *instr, uint64_t a, uint64_t b)
{
    Lanes x[2];
    Lanes y[2];
    EACH_LANE (l) {
        x[0].lane[l] = (uint32_t)a;
        x[1].lane[l] = (uint32_t)(a >> 32);
        y[0].lane[l] = (uint32_t)b;
        y[1].lane[l] = (uint32_t)(b >> 32);
    }
    instr->run(x, x, y, y, y, instr->flags);
    return (uint64_t)x[1].lane[0] << 32 | x[0].lane[0];
}

static uint64_t flush_subnormal(uint64_t bits)
{
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

static uint64_t atomic_result(const Request *request, uint32_t lane, uint64_t old)
{
    const Instr *instr = request->instr;
    const uint64_t ones = UINT64_MAX >> (64 - 8 * request->access->size);
    const uint64_t operand = warp_get(request->warp, instr->a, instr->words, lane) & ones;
    switch (instr->mode) {
    case ATOMIC_EXCHANGE:
        return operand;
    case ATOMIC_SWAP:
        return old == operand ? warp_get(request->warp, instr->b, instr->words, lane) : old;
    case ATOMIC_UP:
        return old >= operand ? 0 : old + 1;
    case ATOMIC_DOWN:
        return old == 0 || old > operand ? operand : old - 1;
    default:
        /* A GPU adds floats in global memory with subnormal numbers taken as zero. */
        if (instr->mode == ATOMIC_FLOAT && request->array[lane]->space != SPACE_SHARED)
            return flush_subnormal(
                calculate(instr, flush_subnormal(old), flush_subnormal(operand)));
        return calculate(instr, old, operand);
    }
}

static uint8_t register_state(const Request *request, Slot slot, uint32_t lane)
{
    return unwritten_register_state(request->machine, request->warp, request->instr, slot, lane);
}

static LaneValue updated_value(const Request *request, uint32_t lane, const LaneValue *old)
{
    const Instr *instr = request->instr;
    const uint64_t result =
        atomic_result(request, lane, (uint64_t)old->word[1] << 32 | old->word[0]);
    uint8_t state = register_state(request, instr->a, lane);
    if (!state && instr->mode != ATOMIC_EXCHANGE)
        state = old->state[0] ? old->state[0] : register_state(request, instr->b, lane);
    return (LaneValue){ { (uint32_t)result, (uint32_t)(result >> 32) }, { state, state } };
}

/* True if it changed the memory. */
static bool move_lane(const Request *request, uint32_t lane)
{
    const Access *access = request->access;
    LaneValue value;
    bool changes = false;
    if (access->kind == ACCESS_WRITE) {
        for (uint32_t w = 0; w < access->n_words; w++) {
            value.word[w] = request->warp->reg[access->words[w]].lane[lane];
            value.state[w] = register_state(request, access->words[w], lane);
        }
        return write_lane(request, lane, &value);
    }
    value = read_lane(request, lane);
    if (access->kind == ACCESS_UPDATE) {
        const LaneValue updated = updated_value(request, lane, &value);
        changes = write_lane(request, lane, &updated);
    }
    for (uint32_t w = 0; w < access->n_words; w++)
        warp_put_word(request->warp, access->words[w], lane, value.word[w], value.state[w]);
    return changes;
}

/* The part of the access that lies in the array of the first of `lanes`, and near enough to that
 * lane for a pattern to say where. */
static WarpAccess first_part(const Request *request, uint32_t lanes)
{
    Array *array = request->array[first_lane(lanes)];
    const uint64_t first = array->place + request->offset[first_lane(lanes)];
    const uint64_t reference = first / 4 * 4 - array->place;
    Lanes delta = { { 0 } };
    uint32_t mask = 0;
    EACH_ACTIVE_LANE (l, lanes) {
        const uint64_t distance = request->offset[l] - reference;
        if (request->array[l] == array && distance + (1U << 30) <= INT32_MAX) {
            delta.lane[l] = (uint32_t)distance;
            mask |= 1U << l;
        }
    }
    const Pattern *pattern =
        patterns_find(&request->machine->patterns, &delta, mask, request->access->size);
    return (WarpAccess){
        request->instr, request->access, array, pattern, reference + (uint64_t)pattern->low, 0
    };
}

/* Finding a pattern may replace an earlier one, so all but the last part keep a copy of theirs. */
static void announce_parts(const Request *request, uint32_t mask, uint32_t changed)
{
    Machine *machine = request->machine;
    Pattern copies[WARP_SIZE];
    while (mask) {
        WarpAccess part = first_part(request, mask);
        part.changed = changed & part.pattern->mask;
        mask &= ~part.pattern->mask;
        if (mask)
            part.pattern = memcpy(&copies[machine->n_unannounced], part.pattern, sizeof(Pattern));
        if (part.array->space != SPACE_LOCAL) {
            machine_charge(machine, part.access->kind == ACCESS_UPDATE ? 0 : part.pattern->cost);
            if (part.access->kind != ACCESS_READ)
                machine_note_write(machine, &part);
        }
        machine->unannounced[machine->n_unannounced++] = part;
    }
    access_announce(machine, request->warp);
}

/* The lanes of `mask` that stay inside an array. The others read zero, and write nothing. */
static uint32_t drop_strays(const Request *request, uint32_t mask)
{
    const Access *access = request->access;
    EACH_ACTIVE_LANE (l, mask) {
        const uint64_t address = access_lane_address(request->warp, access, l);
        const Array *array = machine_array_at(request->machine, address);
        if (array && access->size <= array->size &&
            address - array->base <= array->size - access->size)
            continue;
        mask &= ~(1U << l);
        if (array)
            NOTIFY(request->machine, overrun, request->warp, l, request->instr, access, array,
                   (int64_t)(address - array->base));
        for (uint32_t w = 0; access->kind != ACCESS_WRITE && w < access->n_words; w++)
            warp_put_word(request->warp, access->words[w], l, 0, STATE_WRITTEN);
    }
    return mask;
}

/* Lanes take effect in order, so an atomic sum is the same on every run. */
bool access_by_lanes(Machine *machine, Warp *warp, const Instr *instr, const Access *access,
                     uint32_t mask)
{
    Request request = { .machine = machine, .warp = warp, .instr = instr, .access = access };
    access_announce(machine, warp);
    if (machine->is_stopped ||
        unwritten_use(machine, warp, instr, access->address, mask, "is part of an address"))
        return false;
    machine_charge(machine, lane_count(mask) * (access->kind == ACCESS_READ ? 1 : 2));
    if (run_overlooks(machine->run, VERDICT_OUT_OF_BOUNDS))
        mask = drop_strays(&request, mask);
    if (!locate_lanes(&request, mask))
        return false;
    uint32_t changed = 0;
    EACH_ACTIVE_LANE (l, mask)
        changed |= (uint32_t)move_lane(&request, l) << l;
    announce_parts(&request, mask, changed);
    return !machine->is_stopped;
}

/* An atomic or a poll: the places where the order of threads shows. */
void exec_strong(Machine *machine, Warp *warp, const Instr *instr)
{
    const Access *access = &machine->accesses[instr->detail];
    const uint32_t mask = warp->paths.mask;
    const uint64_t address = access_lane_address(warp, access, first_lane(mask));
    if (!machine_require_serial(machine) ||
        !access_perform(machine, warp, instr, instr->detail, mask))
        return;
    machine_charge(machine, lane_count(mask) * instr->cost);
    if (access->uses)
        machine_poll(machine, warp, instr, address);
    machine_preempt(machine, warp);
}
