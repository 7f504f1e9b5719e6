/* What a machine counts as it runs, and how that becomes counters by source line. */
#pragma once

#include "simt/decode/code.h"

typedef struct {
    uint64_t runs, lanes, divergent;
} SegmentCount;

typedef struct {
    uint64_t requests, bytes, cost, conflicts; /* cost is sectors or wavefronts */
} TrafficCount;

typedef struct {
    TrafficCount global, shared;
    uint64_t atomics;
} AccessCount;

typedef struct {
    SegmentCount *segments;
    AccessCount *accesses;
    uint64_t blocks, overlapped_multiply_adds;
} Counts;

void counts_init(Counts *counts, const Code *code);
void counts_clear(Counts *counts);
uint64_t counts_instructions(const Counts *counts, const Code *code);
void counts_add_to_run(const Counts *counts, const Code *code, SimtRun *run);

static inline void count_traffic(TrafficCount *count, uint32_t bytes, uint32_t cost,
                                 uint32_t conflicts)
{
    count->requests++;
    count->bytes += bytes;
    count->cost += cost;
    count->conflicts += conflicts;
}
