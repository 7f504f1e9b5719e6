/* The memory system as one SM sees it.
 *
 * L1 is a real cache of lines. Beyond it are queues, for L2, for DRAM and for atomics on one
 * address, and each serves this SM at its share of the whole chip's rate. A queue that grows long
 * holds up the one before it. Whether a miss in L1 misses in L2 as well was settled in l2.c. */
#pragma once

#include "timing/cache.h"
#include "timing/sm.h"

/* DRAM work that a group's accesses have earned, and that its next misses will do. */
typedef struct {
    double read_cost, slow_sectors;
} DramDebt;

typedef struct {
    const SmSetup *setup;
    SmResult *result;
    LineCache l1;
    double l1_free, l2_free, dram_free, atomic_free; /* when each queue will be empty */
    double dram_load, dram_load_time; /* how busy DRAM has lately been, from 0 to 1 */
    double l2_scale, dram_cycles_per_byte, atomic_cycles_per_pass;
    DramRates local_rates;
    DramDebt *debts;  /* by group, and then local memory's */
    double allowance; /* sectors that the line with REMEDY_COALESCING may still miss */
    uint64_t n_draws;
} SmMemory;

void memory_init(SmMemory *memory, const SmSetup *setup, SmResult *result);
void memory_clear(SmMemory *memory);

/* Which block a trace stands for. */
typedef struct {
    uint32_t use;   /* how often the trace has been used before */
    int64_t *moves; /* by group: how many lines that block's addresses lie from the trace's */
} SmPlace;

/* Fills in `moves` for the `count`th block that the SM starts. */
void memory_place_block(const SmMemory *memory, const BlockTrace *trace, uint32_t count,
                        SmPlace *place);

typedef struct {
    const MachineOp *op;
    const AccessRecord *record; /* NULL for a spill */
    double time, weight;
    uint32_t warp; /* its place on the SM, which its local memory goes with */
    const SmPlace *place;
} MemoryRequest;

/* Makes an access, and returns when its result is ready. */
double memory_access(SmMemory *memory, const MemoryRequest *request);

/* Passes something through L1's pipe that touches no memory, and returns when it is through. */
double memory_pass(SmMemory *memory, double time, double cycles, double weight);

/* When all that has been asked for is done. */
double memory_drained(const SmMemory *memory);
