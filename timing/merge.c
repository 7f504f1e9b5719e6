/* Makes one wide access of neighbouring ones in shared or constant memory, as the assembler does
 * when it can tell that they are aligned. */
#include "timing/nodes.h"

typedef struct {
    const Values *values;
    GArray *nodes;
} AccessMerger;

static GraphNode *node_at(const AccessMerger *merger, uint32_t index)
{
    return &g_array_index(merger->nodes, GraphNode, index);
}

/* The lowest bits of an access's address, if they are known well enough to tell its place within
 * `width` bytes; else -1. */
static int64_t place_within(const AccessMerger *merger, const GraphNode *node, uint32_t width)
{
    const ValueFacts *facts = values_first_read(merger->values, node->pc);
    const Access *access = instr_access(merger->values->code, &merger->values->instrs[node->pc]);
    return facts->n_known <= KNOWN_BITS && 1U << facts->n_known >= width
               ? (facts->low + access->offset) & (width - 1)
               : -1;
}

static bool can_merge(const AccessMerger *merger, const GraphNode *node)
{
    const Instr *instr = &merger->values->instrs[node->pc];
    if (!node->is_issued || !(node->is_shared || node->is_constant) ||
        (instr->op != OP_LOAD && instr->op != OP_STORE))
        return false;
    const Access *access = instr_access(merger->values->code, instr);
    return access->size >= 4 && access->strength == STRENGTH_PLAIN;
}

/* Looks on from an access for those that share an aligned `width` bytes with it, and makes them one
 * if they fill those bytes. */
static void merge_from(const AccessMerger *merger, uint32_t first, uint32_t width)
{
    enum { REACH = 1024 };
    const GraphNode *lead = node_at(merger, first);
    const int64_t start = lead->offset - place_within(merger, lead, width);
    uint32_t members[4] = { first };
    uint32_t count = 1;
    uint32_t taken = 1U << (lead->offset - start) / 4;
    for (uint32_t i = first + 1; i < MIN(merger->nodes->len, first + REACH); i++) {
        const GraphNode *node = node_at(merger, i);
        if (node->is_fence ||
            (node->is_shared && lead->is_shared && node->op.kind != lead->op.kind))
            return;
        const uint64_t at = (uint64_t)(node->offset - start);
        if (node->base != lead->base || at >= width || taken >> at / 4 & 1 ||
            node->op.words != lead->op.words || node->guard != lead->guard ||
            node->trip != lead->trip || node->is_shared != lead->is_shared ||
            !can_merge(merger, node))
            continue;
        taken |= 1U << at / 4;
        members[count++] = i;
        if (count * lead->op.words * 4 == width)
            break;
    }
    if (count * lead->op.words * 4 != width)
        return;
    const uint32_t kept = lead->op.kind == ISSUE_STORE ? members[count - 1] : first;
    for (uint32_t m = 0; m < count; m++) {
        GraphNode *member = node_at(merger, members[m]);
        if (member->op.kind == ISSUE_STORE)
            node_copy_sources(node_at(merger, kept), member);
        member->is_issued = members[m] == kept;
        member->merged = members[m] == kept ? NO_NODE : kept;
    }
    node_at(merger, kept)->op.words = (uint8_t)(width / 4);
}

void merge_accesses(const Values *values, GArray *nodes)
{
    const AccessMerger *merger = &(AccessMerger){ values, nodes };
    for (uint32_t width = 16; width >= 8; width /= 2) {
        for (uint32_t i = 1; i < merger->nodes->len; i++) {
            const GraphNode *node = node_at(merger, i);
            if (can_merge(merger, node) && node->op.words * 4U < width &&
                (node->is_shared || width == 8) && place_within(merger, node, width) >= 0)
                merge_from(merger, i, width);
        }
    }
}
