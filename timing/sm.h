/* Times some recorded blocks on one SM, an instruction at a time. */
#pragma once

#include "timing/l2.h"

/* A fault that a simulation can leave out, to show what it costs. */
typedef enum {
    REMEDY_NONE,
    REMEDY_CONFLICTS,  /* a line's shared accesses meet no bank conflicts */
    REMEDY_COALESCING, /* a line's global accesses are to consecutive addresses */
    REMEDY_ATOMICS,    /* a line's atomics do not wait for each other */
    REMEDY_LOCAL,      /* nothing is kept in local memory */
    REMEDY_FP64,       /* double precision is as quick as single */
    REMEDY_BLOCKS,     /* blocks start at once */
    REMEDY_OCCUPANCY,  /* registers and shared memory do not limit the blocks on an SM */
    REMEDY_LOADS,      /* a line's loads are made early enough */
} RemedyKind;

typedef struct {
    RemedyKind kind;
    uint32_t line;
    uint32_t other_line; /* with conflicts too, which one padding of an array often mends; or 0 */
} Remedy;

/* A visit that stands for `weight` visits, because trips of its loop were left out. */
typedef struct {
    uint32_t region, first_access;
    float weight;
} WeightedVisit;

typedef struct {
    const BlockTrace *trace;
    GArray *visits[MAX_WARPS]; /* WeightedVisit */
} BlockScript;

typedef struct {
    const Chip *chip;
    const LaunchSample *sample;
    const GridTraffic *traffic;
    Remedy remedy;
    uint32_t resident;          /* blocks at once */
    double l1_bytes;            /* what shared memory leaves of it */
    double share;               /* of the launch's work, and so of L2 and DRAM, that this SM has */
    double local_bytes;         /* of local memory that the whole GPU has in use */
    const BlockScript *scripts; /* they are used again if there are more blocks */
    uint32_t n_scripts, n_blocks;
    double most_instructions; /* it stops early after so many */
} SmSetup;

/* What happened on one source line. */
typedef struct {
    double stalls[STALL_COUNT], instructions;
    double l1_cycles;
    double conflict_cycles; /* of L1, beyond the least, in shared memory */
    double scatter_cycles;  /* of L1 and L2, beyond those of consecutive addresses */
    double atomic_cycles;   /* waited for the same address */
} LineTally;

/* Everything here is weighted, so it is what the whole blocks would have given. */
typedef struct {
    double cycles, instructions;
    double steady_cycles;           /* for each instruction, while blocks came and went */
    double pipe_cycles[PIPE_COUNT]; /* summed over the schedulers; PIPE_MEMORY's are L1's */
    double l2_cycles, dram_cycles, atomic_cycles;
    double local_l1_cycles, local_l2_cycles, constant_cycles;
    double load_sectors, l1_hit_sectors, l2_read_sectors, l2_write_sectors;
    double dram_read_bytes, dram_write_bytes;
    LineTally *lines; /* by line; the caller frees it */
} SmResult;

SmResult sm_simulate(const SmSetup *setup);
