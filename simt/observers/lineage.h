/* A lineage says what each value of a run was computed from.
 *
 * Whatever an array holds when the run first touches it is an input. Every byte of the registers
 * and of memory carries the number of a node, or 0 if no input went into it. Arithmetic and stores
 * add nodes, and all else only moves the numbers about. A node's operands come before it. What a
 * value only decides, such as a branch or an index, is not followed. */
#pragma once

#include "simt/machine/machine.h"

typedef enum {
    LINEAGE_INPUT,    /* the element at offset `b` of the site's array */
    LINEAGE_CONSTANT, /* `a` and `b` are the halves of a double */
    LINEAGE_STORED,   /* `a`, which may be 0, as it was put at offset `b` of the site's array */
    LINEAGE_SUM,
    LINEAGE_PRODUCT,
    LINEAGE_OTHER, /* some other function of `a`, and of `b` unless that is 0 */
} LineageKind;

typedef struct {
    uint8_t kind; /* a LineageKind */
    uint8_t lane;
    uint8_t reader_lane;
    uint32_t site, a, b;
    uint32_t reader; /* of an input or a stored value: the site that last read it; or 0 */
} LineageNode;

/* Where some nodes were made. */
typedef struct {
    RunPlace place;     /* of the host's copy or set, only the line */
    Dim3 grid, block;   /* zero for the host */
    const Array *array; /* only its outline */
    bool is_atomic;
} LineageSite;

typedef struct {
    SimtWatcher watcher; /* give this to one run */
    GArray *nodes, *sites;
    /* Some value was lost sight of: it went through the host or a recursive call, or there was no
     * more room. An input may then have reached a place that its node does not. */
    bool has_gaps;
    bool was_cut_short; /* the run did not finish; whoever made it says so */
    struct LineageStore *store;
} Lineage;

/* It points into the program that is run, and must not outlive that. */
Lineage *lineage_new(void);
void lineage_free(Lineage *lineage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lineage, lineage_free)

static inline const LineageNode *lineage_node(const Lineage *lineage, uint32_t number)
{
    return &g_array_index(lineage->nodes, LineageNode, number);
}

static inline const LineageSite *lineage_site(const Lineage *lineage, const LineageNode *node)
{
    return &g_array_index(lineage->sites, LineageSite, node->site);
}

double lineage_constant(const LineageNode *node);

/* The node of what the run left at an offset in the array that starts at `base`; or 0. */
uint32_t lineage_result(const Lineage *lineage, uint64_t base, uint64_t offset);

/* The node of the input that was at an address at first; 0 if the run never touched its array. */
uint32_t lineage_input(const Lineage *lineage, uint64_t address);

/* The outline of the global array that holds an address; NULL if the run never touched it. */
const Array *lineage_array_at(const Lineage *lineage, uint64_t address);
