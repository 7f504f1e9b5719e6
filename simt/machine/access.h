/* The one way in which a warp touches memory.
 *
 * A load, a store, an atomic, an mbarrier, each half of a cp.async and each piece of a matrix tile
 * is an Access: it takes its addresses from a slot, and moves words between memory and other slots.
 * Performing one finds the array and the pattern of its lanes, checks the bounds, moves the data
 * and tells the observers. Most accesses are aligned whole words of one array, and access_simd.h
 * moves those with vector instructions. It hands the rest to access_by_lanes. */
#pragma once

#include "simt/machine/machine.h"

/* Performs the code's access of this index for some lanes. False if the warp cannot go on. */
static inline bool access_perform(Machine *machine, Warp *warp, const Instr *instr, uint32_t index,
                                  uint32_t mask)
{
    return machine->core->access(machine, warp, instr, &machine->accesses[index], mask);
}

AccessFn access_by_lanes;

/* Tells the observers of the accesses that have been saved up. */
static inline void access_announce(Machine *machine, const Warp *warp)
{
    const uint32_t count = machine->n_unannounced;
    machine->n_unannounced = 0;
    if (count > 0)
        NOTIFY(machine, accesses, warp, machine->unannounced, count);
}

/* A lane's generic address. */
uint64_t access_lane_address(const Warp *warp, const Access *access, uint32_t lane);

static inline uint32_t access_lane_size(const Warp *warp, const Access *access, uint32_t lane)
{
    return access->length ? MIN(warp->reg[access->length].lane[lane], access->size) : access->size;
}

/* Some bytes that one lane means to touch. */
typedef struct {
    const Instr *instr;
    uint32_t lane;
    const char *verb; /* "reads" */
    uint64_t address, size;
    uint32_t alignment, element_size;
    bool is_for_runtime; /* a copy or a set, which reaches both host and device memory */
} Reach;

/* The array that holds all of it. Otherwise reports the fault, stops the machine and gives NULL. */
Array *bounds_check(Machine *machine, const Warp *warp, const Reach *reach);

/* Reports a write to an input. The run goes on. */
void bounds_report_input(Machine *machine, const Warp *warp, const Reach *reach,
                         const Array *array);

/* Bytes and their states, from or to a checked place in any array. No observer sees these. */
void bytes_get(const Warp *warp, uint32_t lane, const Array *array, uint64_t offset, uint32_t size,
               uint8_t *bytes, uint8_t *states);
void bytes_put(Warp *warp, uint32_t lane, Array *array, uint64_t offset, uint32_t size,
               const uint8_t *bytes, const uint8_t *states);
