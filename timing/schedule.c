/* Orders a region's instructions as the assembler would.
 *
 * A warp issues in order, so the order decides how much of its waiting overlaps. This is a list
 * scheduler. It keeps a clock, and each time takes the instruction that could start soonest, from
 * the next few in the source and from the loads further ahead whose results there is room for. */
#include "timing/nodes.h"

enum {
    WINDOW = 48,       /* how far other instructions may move up */
    LOAD_SPACING = 2,  /* the cycles that it leaves between two accesses */
    SHARED_GUESS = 30, /* the latencies that it plans for */
    GLOBAL_GUESS = 300,
};

typedef struct {
    double done;      /* when its result is expected */
    uint32_t n_users; /* that are not yet placed */
    uint32_t next;    /* the next in the source that is not yet placed */
    bool is_placed;
    bool is_wanted; /* it is a load that there is room for, or leads to one or to the branch */
    bool holds_room;
} NodeState;

typedef struct {
    GraphNode *nodes;
    NodeState *states; /* the first, of NO_NODE, heads the list of those not yet placed */
    uint32_t n_nodes;
    CodeRegion *region;
    GArray *wanted, *free_registers;
    uint32_t next_load[2]; /* where to look for the next global load, and the next shared one */
    uint32_t fence;        /* nothing after this node may be placed yet */
    uint32_t n_registers;
    int64_t room; /* words */
    double clock, pipe_free[PIPE_COUNT];
} ListScheduler;

static void want(ListScheduler *list, uint32_t index)
{
    NodeState *state = &list->states[index];
    const GraphNode *node = &list->nodes[index];
    if (state->is_placed || state->is_wanted || list->wanted->len > 16 * WINDOW)
        return;
    state->is_wanted = true;
    g_array_append_val(list->wanted, index);
    for (uint32_t s = 0; s < node->op.n_sources; s++)
        want(list, node->op.sources[s]);
}

/* Takes on loads, in the order of the source, for as long as there are registers for them. */
static void admit_loads(ListScheduler *list, bool is_shared)
{
    for (uint32_t *at = &list->next_load[is_shared]; *at < list->fence; ++*at) {
        const GraphNode *node = &list->nodes[*at];
        if (list->states[*at].is_placed || !op_is_load(&node->op) || node->is_shared != is_shared)
            continue;
        if (list->room < node->op.words || !list->states[node->after].is_placed)
            return;
        list->room -= node->op.words;
        list->states[*at].holds_room = true;
        want(list, *at);
    }
}

/* When a node could issue, or a negative time if it needs one that is not placed. */
static double earliest(const ListScheduler *list, uint32_t index)
{
    const GraphNode *node = &list->nodes[index];
    double time = MAX(list->clock, list->pipe_free[node->op.pipe]);
    for (uint32_t s = 0; s < node->op.n_sources; s++) {
        const NodeState *source = &list->states[node->op.sources[s]];
        if (!source->is_placed)
            return -1;
        time = MAX(time, source->done);
    }
    return list->states[node->after].is_placed ? time : -1;
}

typedef struct {
    uint32_t index;
    double time;
} NodeChoice;

static void consider(const ListScheduler *list, uint32_t index, NodeChoice *best)
{
    const double time = list->states[index].is_placed ? -1 : earliest(list, index);
    if (time >= 0 && (best->index == NO_NODE || time < best->time))
        *best = (NodeChoice){ index, time };
}

/* Stores and the like keep their order, and stay behind the loads before them. */
static uint32_t choose(const ListScheduler *list)
{
    NodeChoice best = { NO_NODE, 0 };
    for (guint i = 0; i < list->wanted->len; i++) {
        const uint32_t index = g_array_index(list->wanted, uint32_t, i);
        if (list->nodes[index].op.kind <= ISSUE_LOAD || list->states[index].holds_room)
            consider(list, index, &best);
    }
    bool has_passed_access = false;
    uint32_t index = list->states[NO_NODE].next;
    for (uint32_t n = 0; n < WINDOW && index < list->fence; n++, index = list->states[index].next) {
        const MachineOp *op = &list->nodes[index].op;
        if (best.index != NO_NODE && best.time <= list->clock)
            break;
        if (n == 0 || op->kind < ISSUE_LOAD || (!op_is_load(op) && !has_passed_access))
            consider(list, index, &best);
        has_passed_access |= op->kind >= ISSUE_LOAD;
    }
    return best.index == NO_NODE ? list->fence : best.index;
}

static void release(ListScheduler *list, uint32_t index)
{
    NodeState *state = &list->states[index];
    const GraphNode *node = &list->nodes[index];
    if (!node->is_issued || --state->n_users > 0 || node->outlives)
        return;
    list->room += state->holds_room ? node->op.words : 0;
    g_array_append_val(list->free_registers, node->reg);
}

static uint32_t take_register(ListScheduler *list)
{
    GArray *free_registers = list->free_registers;
    if (free_registers->len == 0)
        return list->n_registers++;
    const uint32_t reg = g_array_index(free_registers, uint32_t, free_registers->len - 1);
    g_array_set_size(free_registers, free_registers->len - 1);
    return reg;
}

static void forget(ListScheduler *list, uint32_t index)
{
    list->states[index].is_placed = true;
    uint32_t before = NO_NODE;
    while (list->states[before].next != index)
        before = list->states[before].next;
    list->states[before].next = list->states[index].next;
    for (guint i = 0; list->states[index].is_wanted && i < list->wanted->len; i++)
        if (g_array_index(list->wanted, uint32_t, i) == index)
            g_array_remove_index(list->wanted, i);
}

static void place(ListScheduler *list, uint32_t index)
{
    GraphNode *node = &list->nodes[index];
    const double time = MAX(earliest(list, index), list->clock);
    const bool is_access = node->op.kind >= ISSUE_LOAD && node->op.pipe == PIPE_MEMORY;
    const bool is_near = node->is_shared || node->op.kind == ISSUE_SPILL_LOAD;
    list->states[index].done = time + (!is_access ? node->op.latency
                                       : is_near  ? SHARED_GUESS
                                                  : GLOBAL_GUESS);
    list->pipe_free[node->op.pipe] = time + (is_access ? LOAD_SPACING : node->op.interval);
    list->clock = time + 1;
    forget(list, index);
    MachineOp *op = &list->region->ops[list->region->n_ops++];
    *op = node->op;
    op->n_sources = 0;
    for (uint32_t s = 0; s < node->op.n_sources; s++) {
        const uint32_t reg = list->nodes[node->op.sources[s]].reg;
        op->sources[op->n_sources] = reg;
        op->n_sources += reg != NO_REGISTER;
        release(list, node->op.sources[s]);
    }
    op->result = node->reg = take_register(list);
    list->states[index].n_users++;
    release(list, index);
}

static void link_nodes(ListScheduler *list)
{
    uint32_t next = list->n_nodes;
    for (uint32_t i = list->n_nodes; i-- > 0;) {
        const GraphNode *node = &list->nodes[i];
        list->states[i].next = next;
        list->states[i].is_placed = !node->is_issued;
        next = node->is_issued ? i : next;
        for (uint32_t s = 0; node->is_issued && s < node->op.n_sources; s++)
            list->states[node->op.sources[s]].n_users++;
    }
}

/* Whether at most `depth` steps of arithmetic lead to a node. */
static bool is_arithmetic_only(const ListScheduler *list, uint32_t index, uint32_t depth)
{
    const MachineOp *op = &list->nodes[index].op;
    if (list->states[index].is_placed)
        return true;
    bool is_only = depth > 0 && op->kind == ISSUE_COMPUTE;
    for (uint32_t s = 0; is_only && s < op->n_sources; s++)
        is_only = is_arithmetic_only(list, op->sources[s], depth - 1);
    return is_only;
}

/* What a branch tests is worked out early, since the branch must wait long for it. */
static void find_fence(ListScheduler *list)
{
    uint32_t *fence = &list->fence;
    for (*fence = list->states[NO_NODE].next;
         *fence < list->n_nodes && !list->nodes[*fence].is_fence;)
        *fence = list->states[*fence].next;
    const MachineOp *op = *fence < list->n_nodes ? &list->nodes[*fence].op : NULL;
    if (op && op->lead > 0 && op->n_sources == 1 && is_arithmetic_only(list, op->sources[0], 3))
        want(list, op->sources[0]);
}

uint32_t schedule_region(CodeRegion *region, GArray *nodes, uint32_t spare_words,
                         uint32_t first_register)
{
    g_autofree NodeState *states = g_new0(NodeState, nodes->len + 1);
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) free_registers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    ListScheduler list = { .nodes = (GraphNode *)(void *)nodes->data,
                           .states = states,
                           .n_nodes = nodes->len,
                           .region = region,
                           .wanted = wanted,
                           .free_registers = free_registers,
                           .n_registers = first_register,
                           .room = spare_words };
    region->ops = g_new(MachineOp, nodes->len);
    link_nodes(&list);
    while (states[NO_NODE].next < list.n_nodes) {
        if (states[list.fence].is_placed)
            find_fence(&list);
        admit_loads(&list, false);
        admit_loads(&list, true);
        place(&list, choose(&list));
    }
    return list.n_registers;
}
