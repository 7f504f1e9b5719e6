/* What all the blocks of a launch together ask of L2, and how much of that goes on to DRAM.
 *
 * Whether a load finds its data in L2 depends on what the other SMs have just read. So the typical
 * block's accesses are played again for block after block, each time moved to that block's
 * addresses, with as many blocks under way as the GPU holds. To make that quick, only one page of
 * memory in every so many is followed, in a cache that is that many times smaller. */
#pragma once

#include "timing/sample.h"

/* DRAM's work for one group of sites, for each sector that they ask for. */
typedef struct {
    double read_bytes, write_bytes;
    /* The same as bytes at DRAM's full rate, which counts whole pieces and the opening of pages. */
    double read_cost, write_cost;
    double slow_sectors;  /* that are missing, or still on their way for another block */
    bool is_only_written; /* so its reads complete sectors that are written, and count by those */
} DramRates;

/* How much of an array the launch touches. */
typedef struct {
    uint32_t array;
    double bytes;
} ArrayBytes;

typedef struct {
    DramRates *rates;     /* by group */
    GArray *uses;         /* ArrayBytes */
    double atomic_cycles; /* for which the busiest stretch of memory is kept busy by atomics */
    double atomic_passes; /* the sectors that all the atomics send */
    uint32_t atomic_line;
    /* The bytes from DRAM if L2 were a third larger, and a third smaller, over those that are. */
    double if_larger, if_smaller;
    double completing; /* the share of DRAM's work that is reading to complete written sectors */
} GridTraffic;

/* Whether about so many bytes of an array are in L2 at the start. */
typedef bool WarmthFn(uint32_t array, uint64_t bytes, const void *data);

/* `resident` blocks are under way at once. */
GridTraffic *grid_traffic_new(const LaunchSample *sample, const Chip *chip, uint64_t resident,
                              double effort, WarmthFn *is_warm, const void *data);
void grid_traffic_free(GridTraffic *traffic);
