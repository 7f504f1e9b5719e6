/* What the stages of lowering share: regions.c cuts the code up, expansions.c says what one PTX
 * instruction becomes, lower.c builds a region's graph of instructions, merge.c joins neighbouring
 * accesses in it, and schedule.c orders it. */
#pragma once

#include "timing/lower.h"

/* Fills in the regions' extents and loops, and `region_at`. */
void regions_find(Lowered *lowered);

/* Whether ptxas would unroll this region, a whole loop, if it were small enough. */
bool region_is_counted_loop(const Lowered *lowered, const CodeRegion *region);

/* What an instruction is, as far as that lets a neighbour absorb it. */
typedef enum {
    ROLE_NONE,
    ROLE_ADD,
    ROLE_ADD_WIDE, /* of 64 bits */
    ROLE_ADD_FLOAT,
    ROLE_MULTIPLY,
    ROLE_MULTIPLY_FLOAT,
    ROLE_MULTIPLY_WIDE,
    ROLE_SHIFT,
    ROLE_SHIFT_WIDE,
    ROLE_WIDEN,
    ROLE_LOGIC,
    ROLE_COMPARE,
    ROLE_COMBINE, /* of predicates */
    ROLE_DIVIDE,  /* of integers */
} FusionRole;

/* The machine instructions for one of PTX's, a letter each:
 *   F, D, H  the FP32, FP64 and half pipes     M  integer multiply     A  logic and comparison
 *   W  an integer multiply with 64 bits of result, which takes twice as long as M
 *   X  the special function pipe     I  any pipe     B  a branch round a rarely used slow path
 * A capital waits for the capital before it. A small letter is issued, and nothing waits for it.
 * With no letters, the instruction costs nothing. */
typedef struct {
    const char *steps;
    FusionRole role;
} Expansion;

/* `is_narrowed` is what values_is_narrowed says. */
Expansion expansion_for(const Instr *instr, bool has_constant_operand, bool is_narrowed);

/* What an integer division needs first, once for each divisor. */
#define RECIPROCAL_STEPS "AXXIXiMW"

enum { NO_NODE = 0 };

/* An instruction in a region's graph. Until it is scheduled, its sources are nodes, which always
 * come before it. A node that is not issued stands for a value from outside the region. */
typedef struct {
    MachineOp op;
    bool is_issued;
    bool is_kept;  /* even if nothing in the region reads it */
    bool outlives; /* another region reads it */
    bool is_fence; /* nothing moves past it */
    bool is_predicated;
    bool is_shared, is_constant; /* the memory that it touches */
    FusionRole role;
    uint32_t after; /* a load cannot move above this store */
    uint32_t base;  /* its result, or its address, is this node's plus `offset` */
    int64_t offset;
    uint32_t guard;    /* the node that predicates it */
    uint32_t merged;   /* the wider access that has taken its place */
    uint32_t pc, part; /* what it was made from */
    uint32_t trip;     /* of an unrolled loop */
    uint32_t reg;
} GraphNode;

static inline void node_add_source(GraphNode *node, uint32_t source)
{
    MachineOp *op = &node->op;
    for (uint32_t i = 0; i < op->n_sources; i++)
        source = op->sources[i] == source ? NO_NODE : source;
    if (source != NO_NODE && op->n_sources < MAX_SOURCES)
        op->sources[op->n_sources++] = source;
}

static inline void node_copy_sources(GraphNode *to, const GraphNode *from)
{
    for (uint32_t i = 0; i < from->op.n_sources; i++)
        node_add_source(to, from->op.sources[i]);
}

/* Of accesses that are made one, all but one stop being issued, and name it as `merged`. */
void merge_accesses(const Values *values, GArray *nodes);

/* Orders the nodes that are issued, into region->ops, and gives each its `reg`, counting up from
 * `first_register`. Loads move up for as long as their results fit in `spare_words` registers.
 * Returns the number after the last register used. */
uint32_t schedule_region(CodeRegion *region, GArray *nodes, uint32_t spare_words,
                         uint32_t first_register);

static inline bool op_is_load(const MachineOp *op)
{
    return op->kind == ISSUE_LOAD || op->kind == ISSUE_SPILL_LOAD;
}
