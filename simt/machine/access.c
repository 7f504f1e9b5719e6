#include "simt/machine/access.h"

#include "simt/address.h"
#include "simt/checks/race.h"
#include "simt/checks/unwritten.h"
#include "simt/machine/bounds.h"
#include "simt/machine/exec.h"

#include <string.h>

void bytes_get(const Warp *warp, uint32_t lane, const Array *array, uint32_t offset, uint32_t size,
               uint8_t *bytes, uint8_t *states)
{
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

void bytes_put(Warp *warp, uint32_t lane, Array *array, uint32_t offset, uint32_t size,
               const uint8_t *bytes, const uint8_t *states)
{
    if (array->space != SPACE_LOCAL) {
        memcpy(array->data + offset, bytes, size);
        memcpy(array->state + offset, states, size);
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

bool request_begin(Request *request, Machine *machine, Warp *warp, const Instr *instr,
                   uint32_t access, uint32_t mask)
{
    const Access *what = &machine->accesses[access];
    request->machine = machine;
    request->warp = warp;
    request->instr = instr;
    request->access = what;
    request->mask = mask;
    request->sizes = NULL;
    if (unwritten_use(machine, warp, instr, what->address, mask, "is part of an address"))
        return false;
    EACH_ACTIVE_LANE (l, mask) {
        const uint64_t address =
            warp_get(warp, what->address, what->is_shared ? 1 : 2, l) + (uint64_t)what->offset;
        request->address[l] = what->is_shared ? SHARED_WINDOW + (uint32_t)address : address;
    }
    return true;
}

static uint32_t lane_size(const Request *request, uint32_t lane)
{
    return request->sizes ? request->sizes[lane] : request->access->size;
}

static Reach reach_of(const Request *request, uint32_t lane)
{
    const bool updates = request->instr->op == OP_ATOMIC || request->instr->op == OP_MBARRIER;
    return (Reach){
        .instr = request->instr,
        .lane = lane,
        .verb = updates                     ? "updates"
                : request->access->is_store ? "writes"
                                            : "reads",
        .address = request->address[lane],
        .size = lane_size(request, lane),
        .alignment = request->access->size,
        .element_size = request->access->element_size,
    };
}

/* Lanes in shared memory make one request; those in global memory have each array's sectors. */
static void count_space(const Request *request, uint32_t lanes, bool is_shared)
{
    Machine *machine = request->machine;
    uint32_t offsets[WARP_SIZE] = { 0 };
    uint32_t bytes = 0;
    uint32_t cost = 0;
    uint32_t conflicts = 0;
    EACH_ACTIVE_LANE (l, lanes) {
        offsets[l] = request->offset[l] + (is_shared ? request->array[l]->place : 0);
        bytes += lane_size(request, l);
    }
    for (uint32_t left = lanes; left;) {
        const uint32_t reference = offsets[first_lane(left)] & ~3U;
        Lanes delta = { { 0 } };
        uint32_t group = 0;
        EACH_ACTIVE_LANE (l, left) {
            if (is_shared || request->array[l] == request->array[first_lane(left)]) {
                delta.lane[l] = offsets[l] - reference;
                group |= 1U << l;
            }
        }
        const Pattern *pattern =
            patterns_find(&machine->patterns, &delta, group, request->access->size);
        machine_charge(machine, pattern->cost);
        cost += is_shared ? pattern->wavefronts : pattern_sectors(pattern, reference);
        conflicts += is_shared ? pattern->conflicts : 0;
        left &= ~group;
    }
    AccessCount *count = &machine->counts.accesses[request->access - machine->accesses];
    count_traffic(is_shared ? &count->shared : &count->global, bytes, cost, conflicts);
    const SimtEvent event = {
        .kind = is_shared ? SIMT_EVENT_SHARED : SIMT_EVENT_GLOBAL,
        .mask = lanes,
        .array = request->array[first_lane(lanes)]->source.name,
        .offsets = offsets,
        .size = request->access->size,
        .cost = cost,
        .is_store = request->access->is_store,
    };
    machine_announce(machine, request->warp, request->instr, event);
}

static void count_request(const Request *request)
{
    Machine *machine = request->machine;
    uint32_t shared = 0;
    uint32_t global = 0;
    if (request->instr->op == OP_ATOMIC)
        machine->counts.accesses[request->instr->detail].atomics += lane_count(request->mask);
    if (request->instr->op == OP_ATOMIC || request->instr->op == OP_MBARRIER ||
        machine->launch->is_host)
        return;
    EACH_ACTIVE_LANE (l, request->mask) {
        const Space space = request->array[l]->space;
        shared |= (uint32_t)(space == SPACE_SHARED) << l;
        global |= (uint32_t)(space == SPACE_GLOBAL || space == SPACE_MANAGED) << l;
    }
    if (shared)
        count_space(request, shared, true);
    if (global)
        count_space(request, global, false);
    request->warp->has_loaded |= global && !request->access->is_store;
}

bool request_resolve(Request *request)
{
    Machine *machine = request->machine;
    const bool writes = request->access->is_store || request->instr->op == OP_ATOMIC;
    Array *array = NULL;
    machine_charge(machine, lane_count(request->mask) * (writes ? 2 : 1));
    EACH_ACTIVE_LANE (l, request->mask) {
        const uint64_t address = request->address[l];
        const uint32_t size = request->access->size;
        /* Most lanes are in the array of the lane before. */
        if (!array || array->size < size || address - array->base > array->size - size ||
            address & (size - 1)) {
            const Reach reach = reach_of(request, l);
            if (!(array = bounds_check(machine, request->warp, &reach)))
                return false;
            if (array->space != SPACE_LOCAL && (writes || !array->is_read_only) &&
                !machine_needs_care(machine))
                return false;
            const SimtHostAccess by_host = { array, request->instr->line, writes,
                                             request->access->strength != STRENGTH_PLAIN };
            if (machine->launch->is_host && array->space != SPACE_LOCAL &&
                !host_note_access(machine, &by_host))
                return false;
            if (writes && array->is_read_only && array->space == SPACE_GLOBAL)
                bounds_report_input(machine, request->warp, &reach, array);
        }
        request->array[l] = array;
        request->offset[l] = (uint32_t)(address - array->base);
    }
    count_request(request);
    return true;
}

static bool can_race(const Request *request, const Array *array)
{
    return array->space != SPACE_LOCAL && !array->is_read_only &&
           !request->machine->launch->is_host;
}

void request_read(const Request *request, uint32_t lane, Value *value, uint32_t kind)
{
    Array *array = request->array[lane];
    const uint32_t offset = request->offset[lane];
    const uint32_t size = lane_size(request, lane);
    uint8_t states[sizeof value->word] = { 0 };
    *value = (Value){ 0 };
    bytes_get(request->warp, lane, array, offset, size, (uint8_t *)value->word, states);
    for (uint32_t at = 0; at < size; at += 4) {
        const uint8_t state = state_of_word(states + at, MIN(size - at, 4));
        value->state[at / 4] =
            state == STATE_NEVER_WRITTEN
                ? unwritten_memory_state(request->machine, request->warp, request->instr, lane,
                                         array, offset + at)
                : state;
    }
    if (can_race(request, array))
        race_touch(request->machine, request->warp, request->instr, lane, array, offset, size,
                   kind);
}

void request_write(const Request *request, uint32_t lane, const Value *value, uint32_t kind)
{
    Machine *machine = request->machine;
    Array *array = request->array[lane];
    const uint32_t offset = request->offset[lane];
    const uint32_t size = request->access->size;
    uint32_t words[ACCESS_MAX_WORDS] = { 0 };
    uint32_t states[ACCESS_MAX_WORDS] = { 0 };
    for (uint32_t w = 0; w < request->access->n_words; w++) {
        words[w] = value->state[w] ? UINT32_MAX : value->word[w];
        states[w] = value->state[w] * 0x01010101U;
        if (value->state[w] && array->is_output)
            unwritten_note_output(machine->run, value->state[w], request->instr->line);
    }
    if (array->space != SPACE_LOCAL) {
        const bool changes = memcmp(array->data + offset, words, size) != 0 ||
                             memcmp(array->state + offset, states, size) != 0;
        machine->progress += changes;
        if (!machine->launch->is_host)
            array->last_writer = machine->run->n_launches;
        array_note_store(array, request->instr->line);
        if (can_race(request, array))
            race_touch(machine, request->warp, request->instr, lane, array, offset, size,
                       kind | TOUCH_WRITE | (changes || kind & TOUCH_ATOMIC ? 0 : TOUCH_NO_CHANGE));
    }
    bytes_put(request->warp, lane, array, offset, size, (const uint8_t *)words,
              (const uint8_t *)states);
}

void exec_load(Machine *machine, Warp *warp, const Instr *instr)
{
    Request request;
    if (!request_begin(&request, machine, warp, instr, instr->detail, warp->paths.mask) ||
        !request_resolve(&request))
        return;
    const Access *access = request.access;
    const bool is_strong = access->strength != STRENGTH_PLAIN;
    EACH_ACTIVE_LANE (l, request.mask) {
        Value value;
        if (is_strong)
            order_acquire(machine, warp, request.address[l]);
        request_read(&request, l, &value, is_strong ? TOUCH_ATOMIC : TOUCH_READ);
        for (uint32_t w = 0; w < access->n_words; w++)
            warp_put_word(warp, access->words[w], l, value.word[w], value.state[w]);
    }
    if (is_strong)
        warp_poll(warp, instr, 1);
}

/* A volatile store after a fence is how a flag is raised; without one it is a plain store. */
void exec_store(Machine *machine, Warp *warp, const Instr *instr)
{
    Request request;
    if (!request_begin(&request, machine, warp, instr, instr->detail, warp->paths.mask) ||
        !request_resolve(&request))
        return;
    const Access *access = request.access;
    if (access->strength == STRENGTH_RELEASE)
        exec_fence(machine, warp, instr);
    const bool is_strong = access->strength > STRENGTH_VOLATILE ||
                           (access->strength == STRENGTH_VOLATILE && warp->order.fenced);
    EACH_ACTIVE_LANE (l, request.mask) {
        Value value;
        for (uint32_t w = 0; w < access->n_words; w++) {
            value.word[w] = warp->reg[access->words[w]].lane[l];
            value.state[w] = unwritten_register_state(machine, warp, instr, access->words[w], l);
        }
        request_write(&request, l, &value, is_strong ? TOUCH_ATOMIC : 0);
        if (is_strong)
            order_publish(machine, warp, request.address[l]);
    }
}
