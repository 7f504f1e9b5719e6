#include "simt/decode/flow.h"

#include <string.h>

/* Each node's neighbours in one direction. */
typedef struct {
    uint32_t *start, *node;
} Graph;

typedef struct {
    uint32_t from, to;
} Edge;

bool mnemonic_is(const char *mnemonic, const char *name)
{
    if (mnemonic[0] != name[0])
        return false;
    const size_t length = strlen(name);
    return strncmp(mnemonic, name, length) == 0 && (!mnemonic[length] || mnemonic[length] == '.');
}

static bool is_any(const char *mnemonic, const char *const *names)
{
    for (; *names; names++)
        if (mnemonic_is(mnemonic, *names))
            return true;
    return false;
}

static bool transfers_control(const PtxInstruction *instruction)
{
    static const char *const names[] = { "bra", "brx", "ret", "exit", "trap", NULL };
    return is_any(instruction->mnemonic, names);
}

bool flow_stands_alone(const PtxInstruction *instruction)
{
    static const char *const names[] = { "bar",      "barrier",   "shfl",      "vote", "match",
                                         "redux",    "wmma",      "mma",       "call", "brx",
                                         "ldmatrix", "movmatrix", "nanosleep", NULL };
    return is_any(instruction->mnemonic, names) ||
           (instruction->guard && !mnemonic_is(instruction->mnemonic, "bra"));
}

/* The labels that a bra or brx names. */
static const PtxOperand *labels_of(const PtxInstruction *instruction, uint32_t *count)
{
    *count = 0;
    if (instruction->n_operands == 0)
        return NULL;
    const PtxOperand *last = &instruction->operands[instruction->n_operands - 1];
    const bool is_table = last->kind == PTX_OPERAND_LIST && last->n_items > 0;
    const PtxOperand *labels = is_table ? last->items : last;
    const uint32_t most = is_table ? last->n_items : 1;
    while (*count < most && labels[*count].kind == PTX_OPERAND_LABEL)
        ++*count;
    return labels;
}

static void split_blocks(Flow *flow, const PtxFunction *function)
{
    const uint32_t n = function->n_instructions;
    g_autofree bool *leads = g_new0(bool, n + 1);
    leads[0] = leads[n] = true;
    for (uint32_t i = 0; i < n; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        const bool alone = flow_stands_alone(instruction);
        leads[i] |= alone;
        leads[i + 1] |= alone || transfers_control(instruction);
        uint32_t count = 0;
        const PtxOperand *labels = labels_of(instruction, &count);
        for (uint32_t l = 0; l < count; l++)
            leads[labels[l].value] = true;
    }
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(FlowBlock));
    flow->block_of = g_new(uint32_t, n + 1);
    for (uint32_t i = 0; i <= n; i++) {
        const FlowBlock block = { .first = i, .join = NO_BLOCK };
        if (leads[i])
            g_array_append_val(blocks, block);
        g_array_index(blocks, FlowBlock, blocks->len - 1).end = MIN(i + 1, n);
        flow->block_of[i] = blocks->len - 1;
    }
    flow->n_blocks = blocks->len;
    flow->blocks = (FlowBlock *)(void *)g_array_free(blocks, FALSE);
}

static void add_edge(GArray *edges, uint32_t from, uint32_t to)
{
    const Edge edge = { from, to };
    g_array_append_val(edges, edge);
}

/* A trap or an exit gets no edge to the function's end. With one, an assert would move the place
 * where lanes meet again to that end. A branch's taken edge comes first. */
static GArray *find_edges(const Flow *flow, const PtxFunction *function)
{
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (uint32_t b = 0; b + 1 < flow->n_blocks; b++) {
        const PtxInstruction *last = &function->instructions[flow->blocks[b].end - 1];
        uint32_t count = 0;
        const PtxOperand *labels = labels_of(last, &count);
        for (uint32_t l = 0; l < count; l++)
            add_edge(edges, b, flow->block_of[labels[l].value]);
        if (mnemonic_is(last->mnemonic, "ret"))
            add_edge(edges, b, flow->n_blocks - 1);
        if (last->guard || !transfers_control(last))
            add_edge(edges, b, b + 1);
    }
    return edges;
}

static Graph graph_new(const GArray *edges, uint32_t n, bool reversed)
{
    const Graph graph = { g_new0(uint32_t, n + 2), g_new0(uint32_t, edges->len + 1) };
    const Edge *edge = (const Edge *)(void *)edges->data;
    for (guint e = 0; e < edges->len; e++)
        graph.start[(reversed ? edge[e].to : edge[e].from) + 2]++;
    for (uint32_t i = 0; i < n; i++)
        graph.start[i + 2] += graph.start[i + 1];
    for (guint e = 0; e < edges->len; e++)
        graph.node[graph.start[(reversed ? edge[e].to : edge[e].from) + 1]++] =
            reversed ? edge[e].from : edge[e].to;
    return graph;
}

static void graph_clear(Graph *graph)
{
    g_free(graph->start);
    g_free(graph->node);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

/* Lists the nodes reached from `root` in post-order. `rank` gets each one's place, from 1. */
static uint32_t post_order(const Graph *graph, uint32_t n, uint32_t root, uint32_t *order,
                           uint32_t *rank)
{
    g_autofree uint32_t *stack = g_new(uint32_t, n);
    g_autofree uint32_t *next = g_memdup2(graph->start, n * sizeof(uint32_t));
    uint32_t depth = 0;
    uint32_t count = 0;
    stack[depth++] = root;
    rank[root] = UINT32_MAX;
    while (depth > 0) {
        const uint32_t top = stack[depth - 1];
        if (next[top] == graph->start[top + 1]) {
            order[count++] = top;
            rank[top] = count;
            depth--;
            continue;
        }
        const uint32_t child = graph->node[next[top]++];
        if (!rank[child]) {
            rank[child] = UINT32_MAX;
            stack[depth++] = child;
        }
    }
    return count;
}

static uint32_t common_join(const Flow *flow, const uint32_t *rank, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (rank[a] < rank[b])
            a = flow->blocks[a].join;
        else
            b = flow->blocks[b].join;
    }
    return a;
}

/* Iterates to a fixed point over the reversed graph, after Cooper, Harvey and Kennedy. */
static void find_joins(Flow *flow, const Graph *forward, const Graph *backward)
{
    const uint32_t exit = flow->n_blocks - 1;
    g_autofree uint32_t *order = g_new0(uint32_t, flow->n_blocks);
    g_autofree uint32_t *rank = g_new0(uint32_t, flow->n_blocks);
    const uint32_t count = post_order(backward, flow->n_blocks, exit, order, rank);
    flow->blocks[exit].join = exit;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = count - 1; i-- > 0;) {
            const uint32_t b = order[i];
            uint32_t join = NO_BLOCK;
            for (uint32_t e = forward->start[b]; e < forward->start[b + 1]; e++) {
                const uint32_t next = forward->node[e];
                if (flow->blocks[next].join != NO_BLOCK)
                    join = join == NO_BLOCK ? next : common_join(flow, rank, join, next);
            }
            changed |= join != flow->blocks[b].join;
            flow->blocks[b].join = join;
        }
    }
}

/* Collects the blocks that reach a back edge of `header` without passing it. `member` gets
 * header + 1 for each. */
static uint32_t loop_body(const Graph *backward, const uint32_t *rank, uint32_t header,
                          uint32_t *body, uint32_t *member, bool *is_loop)
{
    uint32_t count = 0;
    body[count++] = header;
    member[header] = header + 1;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t e = backward->start[body[i]]; e < backward->start[body[i] + 1]; e++) {
            const uint32_t before = backward->node[e];
            if (!rank[before] || rank[before] > rank[header])
                continue;
            *is_loop = true;
            if (member[before] != header + 1) {
                member[before] = header + 1;
                body[count++] = before;
            }
        }
    }
    return count;
}

static void find_loops(Flow *flow, const Graph *forward, const Graph *backward)
{
    g_autofree uint32_t *body = g_new0(uint32_t, flow->n_blocks);
    g_autofree uint32_t *rank = g_new0(uint32_t, flow->n_blocks);
    g_autofree uint32_t *member = g_new0(uint32_t, flow->n_blocks);
    post_order(forward, flow->n_blocks, 0, body, rank);
    for (uint32_t header = 0; header < flow->n_blocks; header++) {
        bool *is_loop = &flow->blocks[header].is_loop_header;
        const uint32_t count = loop_body(backward, rank, header, body, member, is_loop);
        for (uint32_t i = 0; *is_loop && i < count; i++) {
            const uint32_t first = forward->start[body[i]];
            for (uint32_t side = 0; side < 2 && forward->start[body[i] + 1] == first + 2; side++)
                if (member[forward->node[first + side]] != header + 1)
                    flow->blocks[body[i]].loop_exits |= 1U << side;
        }
    }
}

Flow *flow_new(const PtxFunction *function)
{
    Flow *flow = g_new0(Flow, 1);
    split_blocks(flow, function);
    g_autoptr(GArray) edges = find_edges(flow, function);
    g_auto(Graph) forward = graph_new(edges, flow->n_blocks, false);
    g_auto(Graph) backward = graph_new(edges, flow->n_blocks, true);
    find_joins(flow, &forward, &backward);
    find_loops(flow, &forward, &backward);
    return flow;
}

void flow_free(Flow *flow)
{
    g_free(flow->blocks);
    g_free(flow->block_of);
    g_free(flow);
}
