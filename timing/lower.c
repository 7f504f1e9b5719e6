/* Builds each region's graph of machine instructions, from the PTX instructions in it. */
#include "timing/nodes.h"

#include <string.h>

enum {
    MAX_UNROLLED_OPS = 24, /* ptxas unrolls no loop that is longer */
    MAX_GUARDS = 16,
    RESERVED_REGISTERS = 6, /* for addresses and results on their way */
    LEAST_SPARE_REGISTERS = 16,
    NATIVE_MMA_WORK = 16 * 8 * 16, /* the 16-bit multiply-adds of one tensor instruction */
};

typedef struct {
    uint32_t join, condition;
} OpenBranch;

typedef struct {
    Lowered *lowered;
    const Values *values;
    const Chip *chip;
    const TimingResources *resources;
    uint32_t *outer_register; /* by value: where it is kept between regions; or NO_REGISTER */
    uint32_t n_outer;
    uint8_t *role_of;  /* by value: the FusionRole that it keeps in later regions */
    uint32_t *node_of; /* by value: the node of this region that holds it; or NO_NODE */
    double spill_loads_due, spill_stores_due;
    uint32_t n_spills;

    /* The region being built. */
    GArray *nodes;
    GArray *touched; /* the values that have a node */
    OpenBranch guards[MAX_GUARDS];
    uint32_t n_guards, pc, trip, n_trips;
    uint32_t last_store[2]; /* to global memory, and to shared */
    uint32_t last_divisor, reloaded, n_live;
    bool is_in_loop;
    double flops;
} Lowering;

static GraphNode *node_at(const Lowering *lowering, uint32_t index)
{
    return &g_array_index(lowering->nodes, GraphNode, index);
}

static const Instr *current(const Lowering *lowering)
{
    return &lowering->values->instrs[lowering->pc];
}

static TimingStall stall_for(IssueKind kind, Pipe pipe)
{
    if (kind >= ISSUE_BARRIER)
        return STALL_BARRIER;
    if (kind >= ISSUE_LOAD)
        return STALL_GLOBAL;
    return pipe == PIPE_MEMORY || pipe == PIPE_SPECIAL ? STALL_SHARED : STALL_RESULT;
}

static uint32_t add_node(Lowering *lowering, IssueKind kind, Pipe pipe)
{
    const uint32_t guard =
        lowering->n_guards ? lowering->guards[lowering->n_guards - 1].condition : NO_NODE;
    GraphNode node = {
        .op = { .kind = kind,
                .pipe = pipe,
                .interval = (float)lowering->chip->interval[pipe],
                .latency = (float)lowering->chip->latency[pipe],
                .hold = 1,
                .stall = stall_for(kind, pipe),
                .site = NO_SITE,
                .line = current(lowering)->line },
        .is_issued = true,
        .is_kept = kind > ISSUE_LOAD,
        .is_predicated = lowering->n_guards > 0,
        .base = lowering->nodes->len,
        .guard = guard,
        .pc = lowering->pc,
        .trip = lowering->trip,
    };
    node_add_source(&node, guard);
    return g_array_append_val(lowering->nodes, node)->len - 1;
}

static void bind(Lowering *lowering, uint32_t value, uint32_t node)
{
    if (lowering->node_of[value] == NO_NODE)
        g_array_append_val(lowering->touched, value);
    lowering->node_of[value] = node;
}

/* The node that gives a value. A constant has none. */
static uint32_t node_for(Lowering *lowering, uint32_t value)
{
    const ValueFacts *facts = &lowering->values->facts[value];
    if (lowering->node_of[value] == NO_NODE && !facts->is_constant) {
        const GraphNode outside = { .role = lowering->role_of[value],
                                    .base = lowering->nodes->len,
                                    .reg = lowering->outer_register[value] };
        bind(lowering, value, g_array_append_val(lowering->nodes, outside)->len - 1);
        lowering->n_live += facts->sources || facts->n_definitions > 1;
    }
    return lowering->node_of[value];
}

static void read_values(Lowering *lowering, ValueList list, GraphNode *into)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (lowering->values->facts[list.at[i]].is_needed)
            node_add_source(into, node_for(lowering, list.at[i]));
}

/* Under a predicate, a register may keep what it held before. */
static void write_values(Lowering *lowering, uint32_t node)
{
    const ValueList written = values_written(lowering->values, lowering->pc);
    for (uint32_t i = 0; i < written.count; i++) {
        const uint32_t old = lowering->node_of[written.at[i]];
        if (lowering->n_guards && old != NO_NODE && old < node) {
            node_at(lowering, old)->is_kept = true;
            if (!node_at(lowering, old)->is_predicated)
                node_add_source(node_at(lowering, node), old);
        }
        bind(lowering, written.at[i], node);
    }
}

static Pipe pipe_of(char letter)
{
    static const char letters[] = {
        [PIPE_FP32] = 'F', [PIPE_MULTIPLY] = 'M', [PIPE_LOGIC] = 'A',
        [PIPE_HALF] = 'H', [PIPE_FP64] = 'D',     [PIPE_SPECIAL] = 'X'
    };
    const char *found =
        memchr(letters, letter == 'W' ? 'M' : g_ascii_toupper(letter), sizeof letters);
    return found ? (Pipe)(found - letters) : PIPE_ANY;
}

/* Adds the steps of an expansion, which start from the sources of `inputs`. Returns the last that
 * gives a result. */
static uint32_t add_steps(Lowering *lowering, const char *steps, const GraphNode *inputs)
{
    uint32_t result = NO_NODE;
    for (const char *step = steps; *step; step++) {
        const uint32_t index = add_node(lowering, ISSUE_COMPUTE, pipe_of(*step));
        GraphNode *node = node_at(lowering, index);
        node->op.interval = *step == 'W' ? WIDE_MULTIPLY_INTERVAL : node->op.interval;
        if (*step == 'B') {
            node->is_kept = node->is_fence = true;
            node->op.hold = BRANCH_CYCLES + TAKEN_BRANCH_CYCLES;
        } else if (g_ascii_islower(*step)) {
            node->merged = strlen(steps) == 2 ? result : NO_NODE;
            node->is_kept = node->merged == NO_NODE;
            node_copy_sources(node, inputs);
        } else {
            if (result == NO_NODE)
                node_copy_sources(node, inputs);
            node_add_source(node, result);
            result = index;
        }
    }
    return result;
}

/* Pairs of instructions that the GPU has one instruction for. */
static const struct {
    FusionRole first, second;
    bool even_if_shared; /* the first is repeated in each that uses it */
    Expansion both;      /* with NULL steps, it is the second's own */
} fusions[] = {
    { ROLE_MULTIPLY_WIDE, ROLE_ADD_WIDE, true, { "W", ROLE_NONE } },
    { ROLE_WIDEN, ROLE_SHIFT_WIDE, true, { "W", ROLE_MULTIPLY_WIDE } },
    { ROLE_SHIFT_WIDE, ROLE_ADD_WIDE, true, { "Aa", ROLE_NONE } },
    { ROLE_WIDEN, ROLE_ADD_WIDE, false, { "Aa", ROLE_NONE } },
    { ROLE_SHIFT, ROLE_ADD, true, { "I", ROLE_NONE } },
    { ROLE_MULTIPLY, ROLE_ADD, false, { "M", ROLE_NONE } },
    { ROLE_ADD, ROLE_ADD, false, { "A", ROLE_NONE } },
    { ROLE_LOGIC, ROLE_LOGIC, false, { "A", ROLE_NONE } },
    { ROLE_COMPARE, ROLE_COMBINE, false, { "A", ROLE_NONE } },
    { ROLE_COMBINE, ROLE_COMBINE, false, { "A", ROLE_NONE } },
    { ROLE_MULTIPLY_FLOAT, ROLE_ADD_FLOAT, false, { NULL, ROLE_NONE } },
};

/* Lets the instruction absorb one that feeds it, which is dropped later if nothing else needs it.
 */
static Expansion fuse(Lowering *lowering, Expansion expansion, GraphNode *inputs)
{
    const ValueList read = values_operands(lowering->values, lowering->pc);
    for (uint32_t i = 0; i < read.count; i++) {
        const uint32_t index = lowering->node_of[read.at[i]];
        const GraphNode *first = node_at(lowering, index);
        const bool is_shared = lowering->values->facts[read.at[i]].n_uses > 1;
        for (size_t f = 0; f < G_N_ELEMENTS(fusions); f++) {
            if (fusions[f].first != first->role || fusions[f].second != expansion.role ||
                (is_shared && !fusions[f].even_if_shared))
                continue;
            GraphNode both = *first;
            node_add_source(&both, first->is_issued ? NO_NODE : index);
            for (uint32_t s = 0; s < inputs->op.n_sources; s++)
                node_add_source(&both,
                                inputs->op.sources[s] == index ? NO_NODE : inputs->op.sources[s]);
            inputs->op = both.op;
            return fusions[f].both.steps ? fusions[f].both
                                         : (Expansion){ expansion.steps, ROLE_NONE };
        }
    }
    return expansion;
}

static const ValueFacts *second_operand(const Lowering *lowering)
{
    const ValueList read = values_operands(lowering->values, lowering->pc);
    return &lowering->values->facts[read.at[1 + (current(lowering)->wide & 1)]];
}

/* A value plus a constant is remembered as such, since an address can carry the constant. */
static uint32_t add_offset(Lowering *lowering, Expansion expansion, uint32_t to, int32_t offset)
{
    const GraphNode from = *node_at(lowering, to);
    const bool is_sum = from.op.kind == ISSUE_COMPUTE && !from.is_predicated;
    GraphNode inputs = { 0 };
    node_add_source(&inputs, is_sum ? from.base : to);
    const uint32_t index = add_steps(lowering, expansion.steps, &inputs);
    GraphNode *node = node_at(lowering, index);
    node->base = is_sum ? from.base : to;
    node->offset = (is_sum ? from.offset : 0) + offset;
    return index;
}

/* The reciprocal of a divisor is worked out once, and outside a loop if it does not change there.
 */
static void prepare_divisor(Lowering *lowering, GraphNode *inputs)
{
    const uint32_t divisor =
        lowering->node_of[values_operands(lowering->values, lowering->pc).at[1]];
    const bool is_hoisted = lowering->is_in_loop && !node_at(lowering, divisor)->is_issued &&
                            second_operand(lowering)->n_definitions <= 1;
    if (divisor == lowering->last_divisor || is_hoisted)
        return;
    GraphNode from = { 0 };
    node_add_source(&from, divisor);
    node_add_source(inputs, add_steps(lowering, RECIPROCAL_STEPS, &from));
    lowering->last_divisor = divisor;
}

static void count_flops(Lowering *lowering, const Instr *instr)
{
    const bool is_pair = instr_has(instr, "f16x2") || instr_has(instr, "bf16x2");
    if (is_pair || instr_has(instr, "f32") || instr_has(instr, "f64") || instr_has(instr, "f16") ||
        instr_has(instr, "bf16"))
        lowering->flops += (1 + is_pair) * (2 * instr_is(instr, "fma") + instr_is(instr, "add") +
                                            instr_is(instr, "sub") + instr_is(instr, "mul"));
}

/* An instruction that costs nothing passes its source on. A loop's variable, though, lives in a
 * register of its own, so giving it an old value takes a move. */
static void lower_move(Lowering *lowering, GraphNode *inputs)
{
    const ValueList written = values_written(lowering->values, lowering->pc);
    const uint32_t source = inputs->op.n_sources ? inputs->op.sources[0] : NO_NODE;
    const bool is_variable =
        written.count && lowering->values->facts[written.at[0]].n_definitions > 1;
    const bool is_old = !node_at(lowering, source)->is_issued;
    const bool is_parameter = instr_has(current(lowering), "param") && is_old;
    const bool is_free = inputs->op.n_sources <= 1 && !is_parameter &&
                         !(is_variable && (is_old || lowering->n_guards));
    if (is_free && source != NO_NODE) {
        for (uint32_t i = 0; i < written.count; i++)
            bind(lowering, written.at[i], source);
    } else if (!is_free) {
        write_values(lowering, add_steps(lowering, inputs->op.n_sources > 1 ? "A" : "I", inputs));
    }
}

static void lower_arithmetic(Lowering *lowering)
{
    const Instr *instr = current(lowering);
    const ValueList written = values_written(lowering->values, lowering->pc);
    if (written.count == 1 && !lowering->values->facts[written.at[0]].is_needed)
        return;
    GraphNode inputs = { 0 };
    read_values(lowering, values_operands(lowering->values, lowering->pc), &inputs);
    Expansion expansion = { instr->op == OP_MOVE ? "" : "A", ROLE_NONE };
    if (instr->op == OP_EXTRACT && !(instr->flags & (FIELD_SHIFT | FIELD_SIGNED)))
        expansion.steps = "";
    const bool has_constant = instr->op == OP_ALU && second_operand(lowering)->is_constant;
    if (instr->op == OP_ALU)
        expansion = instr_is(instr, "cvta")
                        ? (Expansion){ "", ROLE_NONE }
                        : expansion_for(instr, has_constant,
                                        values_is_narrowed(lowering->values, lowering->pc));
    if (!*expansion.steps) {
        lower_move(lowering, &inputs);
        return;
    }
    count_flops(lowering, instr);
    const bool adds = expansion.role == ROLE_ADD || expansion.role == ROLE_ADD_WIDE;
    const ValueFacts *term =
        has_constant ? second_operand(lowering) : values_first_read(lowering->values, lowering->pc);
    if (adds && term->is_constant && inputs.op.n_sources == 1 && instr_is(instr, "add")) {
        write_values(lowering, add_offset(lowering, expansion, inputs.op.sources[0],
                                          (int32_t)term->constant));
        return;
    }
    if (expansion.role == ROLE_DIVIDE)
        prepare_divisor(lowering, &inputs);
    expansion = fuse(lowering, expansion, &inputs);
    node_add_source(&inputs, lowering->reloaded);
    lowering->reloaded = NO_NODE;
    const uint32_t result = add_steps(lowering, expansion.steps, &inputs);
    node_at(lowering, result)->role = expansion.role;
    write_values(lowering, result);
    /* A wide product is not kept, but made again in each sum that uses it. */
    for (uint32_t i = 0; expansion.role == ROLE_MULTIPLY_WIDE && i < written.count; i++)
        if (lowering->values->facts[written.at[i]].n_definitions == 1)
            lowering->role_of[written.at[i]] = ROLE_MULTIPLY_WIDE;
}

/* Adds a node that reads all that the instruction reads. */
static uint32_t add_reader(Lowering *lowering, IssueKind kind, Pipe pipe)
{
    GraphNode inputs = { 0 };
    read_values(lowering, values_read(lowering->values, lowering->pc), &inputs);
    const uint32_t index = add_node(lowering, kind, pipe);
    node_copy_sources(node_at(lowering, index), &inputs);
    return index;
}

static uint32_t lower_access(Lowering *lowering, IssueKind kind, uint32_t size)
{
    const Instr *instr = current(lowering);
    const Access *access = instr_access(lowering->values->code, instr);
    const ValueList addresses = values_addresses(lowering->values, lowering->pc);
    const uint32_t address = node_for(lowering, addresses.at[0]);
    const uint32_t index = add_reader(lowering, kind, PIPE_MEMORY);
    const GraphNode *sum = node_at(lowering, address);
    const bool is_sum = sum->op.kind == ISSUE_COMPUTE && !sum->is_predicated;
    GraphNode *node = node_at(lowering, index);
    node->base = is_sum ? sum->base : address;
    node->offset = access->offset + (is_sum ? sum->offset : 0) +
                   lowering->values->facts[addresses.at[0]].constant;
    for (uint32_t i = 0; i < node->op.n_sources; i++)
        node->op.sources[i] = node->op.sources[i] == address ? node->base : node->op.sources[i];
    node->op.words = (uint8_t)((size + 3) / 4);
    node->is_shared = access->is_shared;
    node->is_constant = instr_has(instr, "const");
    node->op.stall = node->is_shared || node->is_constant ? STALL_SHARED : STALL_GLOBAL;
    node->is_kept |= access->strength != STRENGTH_PLAIN;
    if (kind != ISSUE_LOAD || access->strength != STRENGTH_PLAIN)
        lowering->last_store[access->is_shared] =
            kind == ISSUE_COPY ? lowering->last_store[0] : index;
    if (kind == ISSUE_LOAD && !instr_has(instr, "nc") && !node->is_constant &&
        lowering->last_store[access->is_shared] != index)
        node->after = lowering->last_store[access->is_shared];
    if (node->is_constant && !(lowering->values->facts[addresses.at[0]].sources & FROM_THREAD)) {
        node->op.kind = ISSUE_COMPUTE; /* one load serves the whole warp, without the memory pipe */
        node->op.pipe = PIPE_ANY;
        node->op.latency = node->base == NO_NODE ? 2 : CONSTANT_LATENCY;
        node->is_predicated = true; /* so that it is not taken for a sum */
    }
    return index;
}

uint32_t tile_part_size(const MatrixOp *op, bool is_shared)
{
    const uint32_t tile_bytes = op->moved.rows * op->moved.columns * op->moved.element_bytes;
    if (is_shared && op->kind == MATRIX_LOAD && op->moved.element_bytes <= 2 && tile_bytes >= 512)
        return 16;
    const bool is_sum = op->moved.rows * op->moved.columns >= 256 || op->moved.element_bytes == 8;
    return op->moved.element_bytes >= 4 && is_sum && !op->column_major ? 8 : 4;
}

static void lower_tile_move(Lowering *lowering, const MatrixOp *op)
{
    const bool is_shared = instr_access(lowering->values->code, current(lowering))->is_shared;
    const uint32_t size = tile_part_size(op, is_shared);
    const uint32_t bytes = op->moved.rows * op->moved.columns * op->moved.element_bytes;
    const ValueList written = values_written(lowering->values, lowering->pc);
    const uint32_t n_parts = MAX(bytes / size / WARP_SIZE, 1);
    for (uint32_t part = 0; part < n_parts; part++) {
        const uint32_t index =
            lower_access(lowering, op->kind == MATRIX_LOAD ? ISSUE_LOAD : ISSUE_STORE, size);
        node_at(lowering, index)->part = part;
        node_at(lowering, index)->is_kept = true;
        for (uint32_t w = part; w < written.count; w += n_parts)
            bind(lowering, written.at[w], index);
    }
}

/* A large tile's product is several instructions, and the last gives the result. */
static void lower_product(Lowering *lowering, const MatrixOp *op)
{
    const uint32_t bytes = op->a.element_bytes;
    const double work = op->multiply_adds * (bytes == 8 ? 8.0 : bytes / 2.0);
    const uint32_t count = MAX((uint32_t)work / NATIVE_MMA_WORK, 1);
    uint32_t index = NO_NODE;
    for (uint32_t i = 0; i < count; i++) {
        index = add_reader(lowering, ISSUE_COMPUTE, PIPE_TENSOR);
        GraphNode *node = node_at(lowering, index);
        node->op.interval = (float)(work / count / lowering->chip->tensor_rate);
        node->op.latency += node->op.interval;
        node->is_kept = true;
    }
    lowering->flops += 2.0 * op->multiply_adds / WARP_SIZE;
    write_values(lowering, index);
}

static uint32_t constant_operand(const Lowering *lowering, uint32_t index)
{
    return lowering->values->facts[values_operands(lowering->values, lowering->pc).at[index]]
        .constant;
}

static uint32_t lower_ordering(Lowering *lowering, IssueKind kind, uint32_t number)
{
    const uint32_t index = add_reader(lowering, kind, PIPE_ANY);
    GraphNode *node = node_at(lowering, index);
    node->op.number = number;
    node->is_fence = kind != ISSUE_COMMIT;
    return index;
}

static void lower_barrier(Lowering *lowering)
{
    const Instr *instr = current(lowering);
    const IssueKind kind = (instr->flags & MODE) == BARRIER_ARRIVE ? ISSUE_ARRIVE : ISSUE_BARRIER;
    const uint32_t index = lower_ordering(lowering, kind, constant_operand(lowering, 0) % 16);
    node_at(lowering, index)->op.count = constant_operand(lowering, 1) / WARP_SIZE;
    write_values(lowering, index);
}

static uint32_t lower_exchange(Lowering *lowering, double cycles, double latency)
{
    const uint32_t index = add_reader(lowering, ISSUE_EXCHANGE, PIPE_MEMORY);
    node_at(lowering, index)->op.interval = (float)cycles;
    node_at(lowering, index)->op.latency = (float)latency;
    write_values(lowering, index);
    return index;
}

static void lower_plainly(Lowering *lowering, const char *steps)
{
    GraphNode inputs = { 0 };
    read_values(lowering, values_read(lowering->values, lowering->pc), &inputs);
    const uint32_t index = add_steps(lowering, steps, &inputs);
    node_at(lowering, index)->is_kept = true;
    write_values(lowering, index);
}

/* Waiting on an mbarrier is taken to be waiting for the copies that it tracks. */
static void lower_mbarrier(Lowering *lowering)
{
    const uint32_t mode = current(lowering)->flags;
    if (mode == MBARRIER_COPIES)
        lower_ordering(lowering, ISSUE_COMMIT, 0);
    if (mode == MBARRIER_TEST || mode == MBARRIER_TEST_PARITY)
        lower_ordering(lowering, ISSUE_WAIT, 0);
    node_at(lowering, lower_exchange(lowering, 2, lowering->chip->shared_latency))->is_kept = true;
}

static void lower_atomic(Lowering *lowering)
{
    const uint32_t size = instr_access(lowering->values->code, current(lowering))->size;
    write_values(lowering, lower_access(lowering, ISSUE_ATOMIC, size));
}

static void lower_control(Lowering *lowering, const CodeRegion *region)
{
    const Instr *instr = current(lowering);
    if (instr->op == OP_BRANCH && lowering->pc < region->last) {
        const ValueList condition = values_read(lowering->values, lowering->pc);
        if (lowering->n_guards < MAX_GUARDS)
            lowering->guards[lowering->n_guards++] =
                (OpenBranch){ instr->join, node_for(lowering, condition.at[0]) };
        return;
    }
    const bool is_last = lowering->pc == region->last && lowering->trip + 1 == lowering->n_trips;
    if (!is_last ||
        (instr->op == OP_JUMP && (instr->target == lowering->pc + 1 || !instr_is(instr, "bra"))))
        return;
    GraphNode *node = node_at(lowering, add_reader(lowering, ISSUE_COMPUTE, PIPE_ANY));
    node->is_kept = node->is_fence = true;
    node->op.hold = BRANCH_CYCLES;
    node->op.lead = (float)(PREDICATE_LATENCY - lowering->chip->latency[PIPE_LOGIC]);
    const bool may_split = instr->op == OP_BRANCH && instr->join != NO_PC &&
                           instr->flags == BRANCH_IN_SOURCE &&
                           values_first_read(lowering->values, lowering->pc)->sources & FROM_THREAD;
    if (may_split &&
        lowered_region(lowering->lowered, lowering->lowered->region_at[instr->join])->last + 1 <
            lowering->values->n_instrs)
        add_steps(lowering, "ii", &(GraphNode){ 0 }); /* they mark where the lanes meet again */
}

static void lower_instruction(Lowering *lowering, const CodeRegion *region)
{
    const Instr *instr = current(lowering);
    const Access *access = instr_access(lowering->values->code, instr);
    const MatrixStep *step = instr_matrix(lowering->values->code, instr);
    const double shared_latency = lowering->chip->shared_latency;
    switch (instr->op) {
    case OP_ALU:
    case OP_MOVE:
    case OP_SELECT:
    case OP_EXTRACT:
    case OP_INSERT:
        lower_arithmetic(lowering);
        break;
    case OP_LOAD:
    case OP_POLL:
    case OP_LOAD_MATRIX:
        write_values(lowering, lower_access(lowering, ISSUE_LOAD,
                                            step ? 4 * (instr->flags & MODE) : access->size));
        break;
    case OP_STORE:
    case OP_ASYNC_COPY:
        lower_access(lowering, instr->op == OP_STORE ? ISSUE_STORE : ISSUE_COPY, access->size);
        break;
    case OP_ATOMIC:
        lower_atomic(lowering);
        break;
    case OP_MATRIX:
        (access ? lower_tile_move : lower_product)(lowering, &step->op);
        break;
    case OP_JUMP:
    case OP_BRANCH:
    case OP_EXIT:
        lower_control(lowering, region);
        break;
    case OP_BARRIER:
        lower_barrier(lowering);
        break;
    case OP_MBARRIER:
        lower_mbarrier(lowering);
        break;
    case OP_ASYNC_COMMIT:
    case OP_ASYNC_WAIT:
        lower_ordering(lowering, instr->op == OP_ASYNC_WAIT ? ISSUE_WAIT : ISSUE_COMMIT,
                       instr->flags);
        break;
    case OP_FENCE:
        lower_ordering(lowering, ISSUE_FENCE, !instr_has(instr, "cta"));
        break;
    case OP_SHUFFLE:
    case OP_TRANSPOSE:
        lower_exchange(lowering, SHUFFLE_CYCLES, shared_latency);
        break;
    case OP_MATCH:
        lower_exchange(lowering, 8 * SHUFFLE_CYCLES, 4 * shared_latency);
        break;
    case OP_REDUCE:
        lower_plainly(lowering, "XI");
        break;
    case OP_UNSET:
    case OP_LINE:
        break;
    default:
        lower_plainly(lowering, "A");
    }
}

/* ptxas says only how many bytes it spills, so they are spread evenly over the code. */
static void add_spills(Lowering *lowering)
{
    const TimingResources *resources = lowering->resources;
    lowering->spill_stores_due += resources->spill_store_bytes / 4.0 / lowering->values->n_instrs;
    lowering->spill_loads_due += resources->spill_load_bytes / 4.0 / lowering->values->n_instrs;
    while (MAX(lowering->spill_stores_due, lowering->spill_loads_due) >= 1) {
        const bool loads = lowering->spill_loads_due > lowering->spill_stores_due;
        const uint32_t index =
            add_node(lowering, loads ? ISSUE_SPILL_LOAD : ISSUE_SPILL_STORE, PIPE_MEMORY);
        MachineOp *op = &node_at(lowering, index)->op;
        op->words = 1;
        op->number = (lowering->n_spills += !loads) % MAX(resources->stack_bytes / 4, 1);
        *(loads ? &lowering->spill_loads_due : &lowering->spill_stores_due) -= 1;
        lowering->reloaded = loads ? index : lowering->reloaded;
    }
}

/* Every kernel starts by fetching its stack pointer, its place in the grid and the like. */
static void add_prologue(Lowering *lowering)
{
    const Values *values = lowering->values;
    add_steps(lowering, values->code->static_shared ? "iiiii" : "ii", &(GraphNode){ 0 });
    for (uint32_t slot = SLOT_TID_X; slot < SLOT_SINK; slot++) {
        if (values->facts[slot].n_uses == 0)
            continue;
        const bool is_size = slot >= SLOT_NTID_X && slot <= SLOT_NCTAID_Z;
        const bool varies = values->facts[slot].sources;
        const uint32_t index = add_node(lowering, varies ? ISSUE_EXCHANGE : ISSUE_COMPUTE,
                                        varies ? PIPE_MEMORY : PIPE_ANY);
        node_at(lowering, index)->op.latency = is_size ? 2 : SPECIAL_REGISTER_LATENCY;
        bind(lowering, slot, index);
    }
}

static uint32_t surviving(const Lowering *lowering, uint32_t index)
{
    const GraphNode *node = node_at(lowering, index);
    return node->is_issued || node->merged == NO_NODE ? index : node->merged;
}

/* Drops the instructions whose results nothing needs. The second half of a 64-bit operation names
 * the first as `merged`, and lives as long as it does. */
static void drop_unused(Lowering *lowering)
{
    for (guint i = 0; i < lowering->touched->len; i++) {
        const uint32_t value = g_array_index(lowering->touched, uint32_t, i);
        GraphNode *node = node_at(lowering, surviving(lowering, lowering->node_of[value]));
        if (lowering->outer_register[value] != NO_REGISTER)
            node->is_kept = node->outlives = true;
    }
    for (uint32_t i = lowering->nodes->len; i-- > 1;) {
        GraphNode *node = node_at(lowering, i);
        if (!node->is_issued)
            continue;
        node->is_kept |= node->merged != NO_NODE && node_at(lowering, node->merged)->is_kept;
        node->after = surviving(lowering, node->after);
        for (uint32_t s = 0; node->is_kept && s < node->op.n_sources; s++) {
            node->op.sources[s] = surviving(lowering, node->op.sources[s]);
            node_at(lowering, node->op.sources[s])->is_kept = true;
        }
    }
    for (uint32_t i = 1; i < lowering->nodes->len; i++)
        node_at(lowering, i)->is_issued &= node_at(lowering, i)->is_kept;
}

static AccessSite site_for(const Lowering *lowering, const GraphNode *node)
{
    const Values *values = lowering->values;
    const Instr *instr = &values->instrs[node->pc];
    const Access *access = instr_access(values->code, instr);
    const bool is_atomic = instr->op == OP_ATOMIC;
    const bool is_float = is_atomic && (instr_has(instr, "f32") || instr_has(instr, "f64") ||
                                        instr_has(instr, "noftz"));
    const bool adds_one = is_atomic && instr_has(instr, "add") && !is_float &&
                          values->facts[values_operands(values, node->pc).at[0]].constant == 1;
    const ValueList written = values_written(values, node->pc);
    return (AccessSite){
        .pc = node->pc,
        .part = node->part,
        .size = instr->op == OP_LOAD_MATRIX ? 16
                : access->size < 4          ? access->size
                                            : node->op.words * 4U,
        .kind = node->op.kind,
        .skips_l1 =
            instr_has(instr, "cg") || instr_has(instr, "cv") || access->strength != STRENGTH_PLAIN,
        .is_combined = is_atomic && instr->mode == ATOMIC_ALU && !is_float &&
                       !(values_first_read(values, node->pc)->sources & FROM_THREAD),
        .is_float = is_float,
        .is_emulated = is_float || (is_atomic && access->size == 8 && instr->mode == ATOMIC_ALU),
        .is_increment =
            adds_one && (written.count == 0 || values->facts[written.at[0]].n_uses == 0),
        .line = instr->line,
    };
}

/* An unrolled region uses the sites of the original, with each trip's accesses after the last's. */
static void assign_sites(Lowering *lowering, CodeRegion *region)
{
    Lowered *lowered = lowering->lowered;
    const CodeRegion *original = lowered_region(lowered, region->original);
    for (uint32_t i = 1; i < lowering->nodes->len; i++) {
        GraphNode *node = node_at(lowering, i);
        if (!node->is_issued || node->op.kind < ISSUE_LOAD || node->op.kind > ISSUE_COPY)
            continue;
        if (region == original) {
            AccessSite site = site_for(lowering, node);
            node->op.waits = site.is_emulated && node->is_shared;
            site.region = region->original;
            site.number = region->n_accesses++;
            if (node->part == 0)
                lowered->first_site[node->pc] = lowered->sites->len;
            g_array_append_val(lowered->sites, site);
        }
        if (lowered->first_site[node->pc] == NO_SITE)
            continue;
        node->op.site = lowered->first_site[node->pc] + node->part;
        node->op.number =
            lowered_site(lowered, node->op.site)->number + node->trip * original->n_accesses;
    }
    if (region != original)
        region->n_accesses = UNROLL * original->n_accesses;
}

static void finish_region(Lowering *lowering, CodeRegion *region)
{
    const uint32_t registers = lowering->resources->registers;
    const uint32_t taken = MIN(lowering->n_live + RESERVED_REGISTERS, registers);
    const uint32_t end = schedule_region(
        region, lowering->nodes, MAX(registers - taken, LEAST_SPARE_REGISTERS), lowering->n_outer);
    lowering->lowered->n_registers = MAX(lowering->lowered->n_registers, end);
    region->flops = lowering->flops;
    region->copies = g_new(RegisterCopy, lowering->touched->len + 1);
    for (guint i = 0; i < lowering->touched->len; i++) {
        const uint32_t value = g_array_index(lowering->touched, uint32_t, i);
        const GraphNode *node = node_at(lowering, surviving(lowering, lowering->node_of[value]));
        const RegisterCopy copy = { lowering->outer_register[value], node->reg };
        if (copy.to != NO_REGISTER && copy.to != copy.from)
            region->copies[region->n_copies++] = copy;
        lowering->node_of[value] = NO_NODE;
    }
}

static void lower_region(Lowering *lowering, CodeRegion *region, uint32_t n_trips)
{
    g_array_set_size(lowering->nodes, 0);
    g_array_set_size(lowering->nodes, 1);
    g_array_set_size(lowering->touched, 0);
    lowering->last_store[0] = lowering->last_store[1] = NO_NODE;
    lowering->last_divisor = lowering->reloaded = NO_NODE;
    lowering->n_live = lowering->n_guards = lowering->pc = lowering->trip = 0;
    lowering->flops = 0;
    lowering->n_trips = n_trips;
    if (region->first == 0)
        add_prologue(lowering);
    for (; lowering->trip < n_trips; lowering->trip++) {
        for (lowering->pc = region->first; lowering->pc <= region->last; lowering->pc++) {
            while (lowering->n_guards &&
                   lowering->guards[lowering->n_guards - 1].join <= lowering->pc)
                lowering->n_guards--;
            add_spills(lowering);
            lower_instruction(lowering, region);
        }
    }
    merge_accesses(lowering->values, lowering->nodes);
    drop_unused(lowering);
    assign_sites(lowering, region);
    finish_region(lowering, region);
}

/* A value needs a register of its own if some region reads it without having written it. */
static void find_outer_registers(Lowering *lowering)
{
    const Values *values = lowering->values;
    g_autofree uint32_t *written_in = g_new0(uint32_t, values->n_values);
    lowering->n_outer = NO_REGISTER + 1;
    for (uint32_t pc = 0; pc < values->n_instrs; pc++) {
        const uint32_t region = lowering->lowered->region_at[pc] + 1;
        const ValueList read = values_read(values, pc);
        const ValueList written = values_written(values, pc);
        for (uint32_t i = 0; i < read.count; i++) {
            const uint32_t value = read.at[i];
            if (written_in[value] != region && !values->facts[value].is_constant &&
                lowering->outer_register[value] == NO_REGISTER)
                lowering->outer_register[value] = lowering->n_outer++;
        }
        for (uint32_t i = 0; i < written.count; i++)
            written_in[written.at[i]] = region;
    }
}

static void lower_regions(Lowering *lowering)
{
    Lowered *lowered = lowering->lowered;
    uint32_t loops_end = 0;
    for (uint32_t r = 0, count = lowered->regions->len; r < count; r++) {
        CodeRegion *region = lowered_region(lowered, r);
        loops_end =
            region->loop_end == NO_REGION ? loops_end : MAX(loops_end, region->loop_end + 1);
        lowering->is_in_loop = r < loops_end;
        lower_region(lowering, region, 1);
        if (region->n_ops > MAX_UNROLLED_OPS || !region_is_counted_loop(lowered, region))
            continue;
        region->unrolled = lowered->regions->len;
        const CodeRegion unrolled = { .first = region->first,
                                      .last = region->last,
                                      .loop_end = r,
                                      .unrolled = NO_REGION,
                                      .original = r };
        g_array_append_val(lowered->regions, unrolled);
        lower_region(lowering, lowered_region(lowered, lowered->regions->len - 1), UNROLL);
    }
}

Lowered *lowered_new(const Values *values, const Chip *chip, const TimingResources *resources)
{
    Lowered *lowered = g_new0(Lowered, 1);
    lowered->values = values;
    lowered->regions = g_array_new(FALSE, FALSE, sizeof(CodeRegion));
    lowered->sites = g_array_new(FALSE, FALSE, sizeof(AccessSite));
    lowered->region_at = g_new0(uint32_t, values->n_instrs + 1);
    lowered->first_site = g_new(uint32_t, values->n_instrs);
    memset(lowered->first_site, 0xff, values->n_instrs * sizeof(uint32_t));
    regions_find(lowered);

    g_autofree uint32_t *outer_register = g_new0(uint32_t, values->n_values);
    g_autofree uint8_t *role_of = g_new0(uint8_t, values->n_values);
    g_autofree uint32_t *node_of = g_new0(uint32_t, values->n_values);
    g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(GraphNode));
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Lowering lowering = { .lowered = lowered,
                          .values = values,
                          .chip = chip,
                          .resources = resources,
                          .outer_register = outer_register,
                          .role_of = role_of,
                          .node_of = node_of,
                          .nodes = nodes,
                          .touched = touched };
    find_outer_registers(&lowering);
    lower_regions(&lowering);
    return lowered;
}

void lowered_free(Lowered *lowered)
{
    for (guint r = 0; r < lowered->regions->len; r++) {
        g_free(lowered_region(lowered, r)->ops);
        g_free(lowered_region(lowered, r)->copies);
    }
    g_array_unref(lowered->regions);
    g_array_unref(lowered->sites);
    g_free(lowered->region_at);
    g_free(lowered->first_site);
    g_free(lowered);
}
