/* The start of every access, and the whole of the usual one: aligned words within one array, which
 * move a warp at a time. It is a header so that the inner loop can have it inline. */
#pragma once

#include "simt/address.h"
#include "simt/journal.h"
#include "simt/machine/access.h"
#include "simt/machine/lanes.h"

#define INNER static inline __attribute__((always_inline))

INNER const Pattern *find_pattern(Machine *machine, const Warp *warp, const Access *access,
                                  uint32_t reference, uint32_t mask)
{
    const Lanes *low = &warp->reg[access->address];
    const Pattern **latest = &machine->patterns.latest[access->pattern];
    if (G_UNLIKELY((*latest)->mask != mask || (*latest)->size != access->size ||
                   lanes_differing(low, &(*latest)->delta, reference) & mask)) {
        Lanes delta;
        EACH_LANE (l)
            delta.lane[l] = (low->lane[l] - reference) & -(mask >> l & 1);
        access_announce(machine, warp); /* before a pattern of theirs is replaced */
        *latest = patterns_find(&machine->patterns, &delta, mask, access->size);
    }
    return *latest;
}

/* The array that a kernel reaches at this address, or NULL. */
INNER Array *find_array(const Machine *machine, uint64_t address)
{
    const uint32_t number = address_number(address);
    if (address_region(address) == REGION_SHARED)
        return number < machine->n_shared ? &machine->shared[number] : NULL;
    const GPtrArray *arrays = machine->run->arrays;
    if (address_region(address) != REGION_MEMORY || number >= arrays->len)
        return machine_array_at(machine, address);
    Array *array = arrays->pdata[number];
    if (G_UNLIKELY(!array))
        array = run_array_at(machine->run, address);
    return array && (array->data || array->sparse) && array->space != SPACE_HOST ? array : NULL;
}

/* Works out what the address register points at. It leaves no array unless there is just one. */
INNER void resolve_pointer(Machine *machine, const Warp *warp, const Access *access, uint32_t mask,
                           Pointer *pointer)
{
    const Lanes *low = &warp->reg[access->address];
    const uint32_t reference = low->lane[first_lane(mask)];
    pointer->array = NULL;
    if (G_UNLIKELY(access->is_by_lanes || warp->unset[access->address] & mask))
        return;
    uint64_t address = SHARED_WINDOW + reference;
    if (!access->is_shared) {
        const uint32_t high = low[1].lane[first_lane(mask)];
        if (G_UNLIKELY(lanes_differing(&low[1], &warp->reg[SLOT_ZERO], high) & mask))
            return;
        address = (uint64_t)high << 32 | reference;
    }
    Array *array = find_array(machine, address);
    const Pattern *pattern = find_pattern(machine, warp, access, reference, mask);
    if (G_LIKELY(array && !(pattern->stray_bits & (access->size - 1U))))
        *pointer = (Pointer){ array, pattern, address + (uint64_t)pattern->low - array->base,
                              machine->patterns.n_replaced };
}

/* The next place in the list of accesses to announce, filled in; or NULL unless every lane is
 * aligned and within the bounds of one array. */
INNER WarpAccess *locate_warp(Machine *machine, const Warp *warp, const Instr *instr,
                              const Access *access, uint32_t mask)
{
    Pointer *pointer = &machine->pointers[access->pattern];
    if (!access->repeats || G_UNLIKELY(pointer->n_replaced != machine->patterns.n_replaced))
        resolve_pointer(machine, warp, access, mask, pointer);
    Array *array = pointer->array;
    const uint64_t offset = pointer->offset + (uint64_t)access->offset;
    if (G_UNLIKELY(!array || (int64_t)offset < 0 || offset + pointer->pattern->span > array->size ||
                   (array->base + offset) & (access->size - 1U)))
        return NULL;
    WarpAccess *part = &machine->unannounced[machine->n_unannounced];
    *part = (WarpAccess){ instr, access, array, pointer->pattern, offset, 0 };
    return part;
}

INNER void move_slot(Warp *warp, Slot d, Slot a, uint32_t mask)
{
    const uint32_t unset = warp->unset[a] & mask;
    lanes_copy(&warp->reg[d], &warp->reg[a], mask);
    warp->unset[d] = (warp->unset[d] & ~mask) | unset;
    if (G_UNLIKELY(unset))
        warp->origin[d] = warp->origin[a];
}

/* Local memory lies in slots, so an element that all the lanes want is moved as a register is. */
INNER bool move_local(Warp *warp, const WarpAccess *part, bool reads, uint32_t lanes)
{
    const Slot local = (Slot)((part->array->place + part->offset) / 4);
    const Slot *words = part->access->words;
    if (part->pattern->span != part->pattern->size ||
        (reads && warp->unset[local] & part->pattern->mask))
        return false;
    for (Slot w = 0; w < part->access->n_words; w++)
        move_slot(warp, reads ? words[w] : local + w, reads ? local + w : words[w], lanes);
    return true;
}

static inline bool is_all_written(const WarpAccess *part)
{
    const Pattern *pattern = part->pattern;
    const uint32_t *states = (const uint32_t *)(void *)(part->array->state + part->offset);
    uint32_t unwritten = 0;
    for (uint32_t w = 0; w < pattern->size / 4; w++)
        EACH_ACTIVE_LANE (l, pattern->witnesses)
            unwritten |= states[pattern->word.lane[l] + w];
    return !unwritten;
}

INNER bool claim(Machine *machine, const Warp *warp, const WarpAccess *part)
{
    if (part->array->space == SPACE_SHARED)
        return true;
    NOTIFY(machine, claim, warp, part);
    return !machine->is_stopped;
}

/* A sparse array may straddle a multiple of 4 GiB, and the lanes' low words then do not tell how
 * far apart they lie. */
static inline bool straddles(const WarpAccess *part)
{
    const uint64_t lowest = part->array->base + part->offset - (uint64_t)part->access->offset;
    return lowest >> 32 != (lowest + part->pattern->span - 1) >> 32;
}

/* Lanes that lie close together are served by one read of all that they span. */
static __attribute__((noinline)) bool read_sparse(Warp *warp, const WarpAccess *part)
{
    enum { NEAR_BYTES = 512 };
    const Pattern *pattern = part->pattern;
    const uint32_t n_words = part->access->n_words;
    const bool is_near = pattern->span <= MIN(NEAR_BYTES, 2 * pattern->bytes);
    uint32_t words[WARP_SIZE * ACCESS_MAX_WORDS];
    uint8_t states[NEAR_BYTES];
    uint32_t places[WARP_SIZE] = { 0 }; /* in `words` */
    bool is_known = !straddles(part);
    if (is_known && is_near)
        is_known =
            sparse_read(part->array->sparse, part->offset, pattern->span, (uint8_t *)words, states);
    uint32_t before = WARP_SIZE;
    EACH_ACTIVE_LANE (l, pattern->mask) {
        const bool repeats = before < l && pattern->word.lane[before] == pattern->word.lane[l];
        places[l] = is_near ? pattern->word.lane[l] : repeats ? places[before] : l * n_words;
        if (is_known && !is_near && !repeats)
            is_known = sparse_read(part->array->sparse, access_lane_offset(part, l), pattern->size,
                                   (uint8_t *)&words[places[l]], states);
        before = l;
    }
    for (uint32_t w = 0; is_known && w < n_words; w++) {
        EACH_ACTIVE_LANE (l, pattern->mask)
            warp->reg[part->access->words[w]].lane[l] = words[places[l] + w];
        warp->unset[part->access->words[w]] &= ~pattern->mask;
    }
    return is_known;
}

static __attribute__((noinline)) bool write_sparse(Machine *machine, const Warp *warp,
                                                   WarpAccess *part)
{
    const Pattern *pattern = part->pattern;
    const Slot *slots = part->access->words;
    if (straddles(part))
        return false;
    if (pattern->is_contiguous)
        array_write(part->array, part->offset, sizeof(Lanes), &warp->reg[*slots], NULL);
    EACH_ACTIVE_LANE (l, pattern->is_contiguous ? 0 : pattern->mask) {
        uint32_t words[ACCESS_MAX_WORDS];
        for (uint32_t w = 0; w < part->access->n_words; w++)
            words[w] = warp->reg[slots[w]].lane[l];
        array_write(part->array, access_lane_offset(part, l), pattern->size, words, NULL);
    }
    part->changed = pattern->mask;
    machine_note_write(machine, part);
    return true;
}

/* `writable` has the lanes whose destination may be overwritten. */
INNER bool read_warp(Machine *machine, Warp *warp, const WarpAccess *part, uint32_t writable)
{
    const Access *access = part->access;
    const Pattern *pattern = part->pattern;
    if (G_UNLIKELY(!part->array->data))
        return read_sparse(warp, part);
    const uint32_t *lowest = (const uint32_t *)(void *)(part->array->data + part->offset);
    if (!part->array->is_read_only &&
        !(G_UNLIKELY(machine->is_serial) ? machine->trusts_states || is_all_written(part)
                                         : claim(machine, warp, part)))
        return false;
    machine_charge(machine, pattern->cost);
    for (uint32_t w = 0; w < access->n_words; w++) {
        Lanes *d = &warp->reg[access->words[w]];
        Lanes loaded;
        lanes_gather(writable == UINT32_MAX ? d : &loaded, lowest + w, pattern);
        if (writable != UINT32_MAX)
            lanes_select(d, writable, &loaded, d);
        warp->unset[access->words[w]] &= ~writable;
    }
    return true;
}

/* The serial pass also marks the words as written, and notes which lanes changed them. */
static inline void write_and_compare(Machine *machine, const Warp *warp, WarpAccess *part)
{
    uint32_t *words = (uint32_t *)(void *)(part->array->data + part->offset);
    uint32_t *states = (uint32_t *)(void *)(part->array->state + part->offset);
    uint32_t changed = 0;
    EACH_ACTIVE_LANE (l, machine->run->native ? part->pattern->mask : 0)
        journal_note_store(machine->run->journal, part->array, access_lane_offset(part, l));
    for (uint32_t w = 0; w < part->access->n_words; w++) {
        const Lanes *value = &warp->reg[part->access->words[w]];
        EACH_ACTIVE_LANE (l, part->pattern->mask) {
            const uint32_t at = part->pattern->word.lane[l] + w;
            changed |= (uint32_t)(states[at] || words[at] != value->lane[l]) << l;
            words[at] = value->lane[l];
            states[at] = STATE_WRITTEN;
        }
    }
    part->changed = changed;
    machine_note_write(machine, part);
}

INNER bool write_warp(Machine *machine, const Warp *warp, WarpAccess *part)
{
    const Access *access = part->access;
    const Pattern *pattern = part->pattern;
    if (part->array->is_read_only || (!machine->is_serial && !claim(machine, warp, part)))
        return false;
    if (G_UNLIKELY(!part->array->data))
        return write_sparse(machine, warp, part);
    uint32_t *lowest = (uint32_t *)(void *)(part->array->data + part->offset);
    machine_charge(machine, pattern->cost);
    if (machine->is_serial)
        write_and_compare(machine, warp, part);
    else if (pattern->is_contiguous)
        memcpy(lowest, &warp->reg[access->words[0]], sizeof(Lanes));
    else
        for (uint32_t w = 0; w < access->n_words; w++)
            EACH_ACTIVE_LANE (l, pattern->mask)
                lowest[pattern->word.lane[l] + w] = warp->reg[access->words[w]].lane[l];
    return true;
}

/* False if the warp cannot go on. `reads` is the Access's, given apart so that it is a constant. */
INNER bool access_warp(Machine *machine, Warp *warp, const Instr *instr, const Access *access,
                       bool reads, uint32_t mask, uint32_t writable)
{
    uint32_t unset = 0;
    for (uint32_t w = 0; !reads && w < access->n_words; w++)
        unset |= warp->unset[access->words[w]];
    WarpAccess *part = locate_warp(machine, warp, instr, access, mask);
    const bool is_moved =
        part && !(unset & mask) &&
        (part->array->space == SPACE_LOCAL ? move_local(warp, part, reads, writable)
         : reads                           ? read_warp(machine, warp, part, writable)
                                           : write_warp(machine, warp, part));
    if (G_UNLIKELY(!is_moved))
        return access_by_lanes(machine, warp, instr, access, mask);
    if (G_UNLIKELY(++machine->n_unannounced == MAX_UNANNOUNCED))
        access_announce(machine, warp);
    return true;
}
