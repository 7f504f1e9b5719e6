/* A kernel as the instructions that a GPU would issue.
 *
 * PTX is not what runs. NVIDIA's assembler, ptxas, turns short branches into predicated code,
 * unrolls small loops further, folds address arithmetic, makes one wide load of neighbouring ones,
 * expands a division into a dozen instructions, and moves loads early. We imitate those decisions,
 * keeping of each instruction only its cost and what it waits for. Nothing here is ever run. */
#pragma once

#include "simt/sample.h"
#include "timing/chip.h"
#include "timing/timing.h"
#include "timing/values.h"

typedef enum {
    ISSUE_COMPUTE,
    ISSUE_EXCHANGE, /* a shuffle or the like: it passes through the memory pipe, to no address */
    ISSUE_LOAD,
    ISSUE_STORE,
    ISSUE_ATOMIC,
    ISSUE_COPY, /* cp.async, with its commit and wait */
    ISSUE_COMMIT,
    ISSUE_WAIT,
    ISSUE_SPILL_LOAD,
    ISSUE_SPILL_STORE,
    ISSUE_FENCE,
    ISSUE_BARRIER,
    ISSUE_ARRIVE,
} IssueKind;

enum { MAX_SOURCES = 8, NO_REGISTER = 0, NO_SITE = UINT32_MAX, NO_REGION = UINT32_MAX };

/* One machine instruction. Its registers are only names for results that others wait for. */
typedef struct {
    uint8_t kind; /* an IssueKind */
    uint8_t pipe; /* a Pipe */
    uint8_t n_sources;
    uint8_t stall; /* the TimingStall of a warp that waits for it */
    bool waits;    /* its warp goes on only when it is done */
    uint8_t words; /* that a load or store moves for each lane */
    uint32_t result, sources[MAX_SOURCES];
    float interval;  /* for which it occupies its pipe */
    float latency;   /* until its result can be used, unless memory decides that */
    float hold;      /* until its warp can issue again */
    float lead;      /* it needs its sources this much earlier than other instructions do */
    uint32_t site;   /* of an access; or NO_SITE */
    uint32_t number; /* an access's among its region's; a spill's word; a barrier's; groups kept */
    uint32_t count;  /* the warps that a barrier waits for, or 0 for all */
    uint32_t line;
} MachineOp;

/* A place in the code that touches memory. A matrix tile is moved by several, its parts. */
typedef struct {
    uint32_t pc, part;
    uint32_t region, number; /* its place among the accesses of a visit to the region */
    uint32_t size;           /* bytes for each lane */
    uint8_t kind;            /* an IssueKind */
    bool skips_l1;
    bool is_combined;  /* the assembler makes one atomic of a warp's */
    bool is_float;     /* of an atomic */
    bool is_emulated;  /* in shared memory this atomic is a loop of compare-and-swap */
    bool is_increment; /* in shared memory this atomic counts the lanes at each address at once */
    uint32_t line;
} AccessSite;

typedef struct {
    uint32_t to, from;
} RegisterCopy;

/* A run of instructions with no branch inside it. */
typedef struct {
    uint32_t first, last; /* of the decoded code */
    uint32_t loop_end;    /* if a loop starts here, its last region; or NO_REGION */
    uint32_t unrolled;    /* the region that does UNROLL trips of this one; or NO_REGION */
    uint32_t original;    /* this region, or the one that it unrolls */
    uint32_t n_ops, n_accesses, n_copies;
    MachineOp *ops;
    RegisterCopy *copies; /* at its end, results move to the registers that other regions read */
    double flops;         /* of one lane */
} CodeRegion;

enum { UNROLL = 4 };

typedef struct {
    const Values *values;
    GArray *regions;      /* CodeRegion, in the order of the code, and then the unrolled ones */
    GArray *sites;        /* AccessSite */
    uint32_t *region_at;  /* by pc */
    uint32_t *first_site; /* by pc, or NO_SITE; the other parts follow it */
    uint32_t n_registers;
} Lowered;

/* `values` must outlast the result. */
Lowered *lowered_new(const Values *values, const Chip *chip, const TimingResources *resources);
void lowered_free(Lowered *lowered);

static inline CodeRegion *lowered_region(const Lowered *lowered, uint32_t index)
{
    return &g_array_index(lowered->regions, CodeRegion, index);
}

static inline const AccessSite *lowered_site(const Lowered *lowered, uint32_t index)
{
    return &g_array_index(lowered->sites, AccessSite, index);
}

/* The bytes that each lane moves with one part of a matrix tile. */
uint32_t tile_part_size(const MatrixOp *op, bool is_shared);
