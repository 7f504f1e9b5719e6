/* Loads and stores of a whole warp at once, for the inner loop. Each returns false, with no effect
 * on the program, when the access needs the lane-by-lane treatment of access.c. */
#pragma once

#include "simt/address.h"
#include "simt/checks/race.h"
#include "simt/machine/lanes.h"
#include "simt/machine/machine.h"

#define INNER static inline __attribute__((always_inline))

/* An access that is aligned and within the bounds of one array. */
typedef struct {
    Array *array;
    const Pattern *pattern;
    uint32_t offset; /* of the lowest address */
} Span;

INNER const Pattern *quick_pattern(Machine *machine, const Access *access, const Lanes *low,
                                   uint32_t reference, uint32_t mask)
{
    const Pattern **latest = &machine->patterns.latest[access->pattern];
    if (G_UNLIKELY((*latest)->mask != mask || (*latest)->size != access->size ||
                   lanes_differing(low, &(*latest)->delta, reference) & mask)) {
        Lanes delta;
        EACH_LANE (l)
            delta.lane[l] = (low->lane[l] - reference) & -(mask >> l & 1);
        *latest = patterns_find(&machine->patterns, &delta, mask, access->size);
    }
    return *latest;
}

INNER Array *quick_array(const Machine *machine, uint64_t address)
{
    const uint32_t number = address_number(address);
    if (address_region(address) == REGION_SHARED)
        return number < machine->n_shared ? &machine->shared[number] : NULL;
    const GPtrArray *arrays = machine->run->arrays;
    if (address_region(address) == REGION_MEMORY && number < arrays->len)
        return arrays->pdata[number];
    return machine_array_at(machine, address);
}

/* Finds the array and the pattern of the address register, leaving no array if there is no one. */
INNER void quick_resolve(Machine *machine, const Warp *warp, const Access *access, uint32_t mask,
                         Pointer *pointer)
{
    const Lanes *low = &warp->reg[access->address];
    const uint32_t reference = low->lane[first_lane(mask)];
    pointer->array = NULL;
    if (G_UNLIKELY(!machine->takes_shortcuts || access->is_odd ||
                   warp->unset[access->address] & mask))
        return;
    uint64_t address = SHARED_WINDOW + reference;
    if (!access->is_shared) {
        const uint32_t high = low[1].lane[first_lane(mask)];
        if (G_UNLIKELY(lanes_differing(&low[1], &warp->reg[SLOT_ZERO], high) & mask))
            return;
        address = (uint64_t)high << 32 | reference;
    }
    Array *array = quick_array(machine, address);
    const Pattern *pattern = quick_pattern(machine, access, low, reference, mask);
    if (G_LIKELY(array && !(pattern->stray_bits & (access->size - 1U))))
        *pointer = (Pointer){ array, pattern, address + (uint64_t)pattern->low - array->base,
                              machine->patterns.n_replaced };
}

INNER bool quick_span(Machine *machine, const Warp *warp, const Access *access, uint32_t mask,
                      Span *span)
{
    Pointer *pointer = &machine->pointers[access->pattern];
    if (!access->repeats || G_UNLIKELY(pointer->n_replaced != machine->patterns.n_replaced))
        quick_resolve(machine, warp, access, mask, pointer);
    const uint64_t offset = pointer->offset + (uint64_t)access->offset;
    *span = (Span){ pointer->array, pointer->pattern, (uint32_t)offset };
    return span->array && offset <= INT32_MAX &&
           offset + span->pattern->span <= span->array->size &&
           !((span->array->base + offset) & (access->size - 1U));
}

INNER void quick_count(Machine *machine, uint32_t index, const Span *span)
{
    const Pattern *pattern = span->pattern;
    AccessCount *count = &machine->counts.accesses[index];
    machine->unpaid += pattern->cost;
    if (span->array->space == SPACE_SHARED)
        count_traffic(&count->shared, pattern->bytes, pattern->wavefronts, pattern->conflicts);
    else if (span->array->space != SPACE_CONSTANT)
        count_traffic(&count->global, pattern->bytes,
                      pattern_sectors(pattern, span->offset - (uint32_t)pattern->low), 0);
}

INNER void move_slot(Warp *warp, Slot d, Slot a, uint32_t mask)
{
    const uint32_t unset = warp->unset[a] & mask;
    lanes_copy(&warp->reg[d], &warp->reg[a], mask);
    warp->unset[d] = (warp->unset[d] & ~mask) | unset;
    if (G_UNLIKELY(unset))
        warp->origin[d] = warp->origin[a];
}

/* The slot of a local element, if all lanes want the same one. */
INNER bool quick_local(const Span *span, Slot *slot)
{
    *slot = (Slot)((span->array->place + span->offset) / 4);
    return span->pattern->span == span->pattern->size;
}

INNER uint32_t quick_owner(const Machine *machine, const Warp *warp)
{
    return machine->launch->first_owner + 1 + machine_thread(machine, warp, 0);
}

INNER bool quick_may_read(Machine *machine, const Warp *warp, const Instr *instr, const Span *span)
{
    Array *array = span->array;
    if (array->is_read_only)
        return true;
    if (G_UNLIKELY(machine->is_careful))
        return race_warp_read(machine, warp, instr, array, span->pattern, span->offset);
    if (array->space == SPACE_SHARED)
        return screen_shared_read(&machine->screen, span->pattern,
                                  (array->place + span->offset) / 4, warp->index * WARP_SIZE);
    machine->unpaid += span->pattern->bytes / 64;
    machine->screen.read_writable = true;
    return array->owners &&
           screen_global_read(array, span->pattern, span->offset / 4, quick_owner(machine, warp),
                              machine->launch->first_owner);
}

/* `writable` has the lanes whose destination may be overwritten. */
INNER bool quick_load(Machine *machine, Warp *warp, const Instr *instr, uint32_t mask,
                      uint32_t writable)
{
    const Access *access = &machine->accesses[instr->detail];
    Span span;
    Slot local = 0;
    if (!quick_span(machine, warp, access, mask, &span))
        return false;
    if (span.array->space == SPACE_LOCAL) {
        if (!quick_local(&span, &local) || warp->unset[local] & mask)
            return false;
        for (uint32_t w = 0; w < access->n_words; w++)
            move_slot(warp, access->words[w], local + (Slot)w, writable);
        return true;
    }
    if (!quick_may_read(machine, warp, instr, &span))
        return false;
    quick_count(machine, instr->detail, &span);
    warp->has_loaded |= span.array->space <= SPACE_MANAGED;
    const uint32_t *lowest = (const uint32_t *)(void *)(span.array->data + span.offset);
    for (uint32_t w = 0; w < access->n_words; w++) {
        Lanes *d = &warp->reg[access->words[w]];
        Lanes loaded;
        lanes_gather(writable == UINT32_MAX ? d : &loaded, lowest + w, span.pattern);
        if (writable != UINT32_MAX)
            lanes_select(d, writable, &loaded, d);
        warp->unset[access->words[w]] &= ~writable;
    }
    return true;
}

INNER bool quick_may_write(Machine *machine, const Warp *warp, const Instr *instr, const Span *span)
{
    Array *array = span->array;
    if (machine->is_careful)
        return race_warp_write(machine, warp, instr, array, span->pattern, span->offset);
    if (array->space == SPACE_SHARED)
        return screen_shared_write(&machine->screen, span->pattern,
                                   (array->place + span->offset) / 4, warp->index * WARP_SIZE);
    machine->unpaid += span->pattern->bytes / 64;
    screen_note_store(&machine->screen, array, instr->line);
    return array->owners &&
           screen_global_write(&machine->screen, array, span->pattern, span->offset / 4,
                               quick_owner(machine, warp), machine->launch->first_owner);
}

INNER bool quick_store(Machine *machine, Warp *warp, const Instr *instr, uint32_t mask)
{
    const Access *access = &machine->accesses[instr->detail];
    Span span;
    Slot local = 0;
    uint32_t unset = 0;
    for (uint32_t w = 0; w < access->n_words; w++)
        unset |= warp->unset[access->words[w]];
    if (!quick_span(machine, warp, access, mask, &span) || unset & mask)
        return false;
    if (span.array->space == SPACE_LOCAL) {
        if (!quick_local(&span, &local))
            return false;
        for (uint32_t w = 0; w < access->n_words; w++)
            move_slot(warp, local + (Slot)w, access->words[w], mask);
        return true;
    }
    if (!quick_may_write(machine, warp, instr, &span))
        return false;
    quick_count(machine, instr->detail, &span);
    uint32_t *lowest = (uint32_t *)(void *)(span.array->data + span.offset);
    if (span.pattern->is_contiguous) {
        memcpy(lowest, &warp->reg[access->words[0]], sizeof(Lanes));
        return true;
    }
    for (uint32_t w = 0; w < access->n_words; w++)
        EACH_ACTIVE_LANE (l, mask)
            lowest[span.pattern->word.lane[l] + w] = warp->reg[access->words[w]].lane[l];
    return true;
}
