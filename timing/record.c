#include "timing/record.h"

#include "simt/address.h"
#include "simt/machine/access.h"

#include <math.h>
#include <string.h>

enum {
    INSTRUCTIONS_PER_EFFORT = 6,
    DATA_EFFORT = 8,  /* of a load that is really made, from sparse memory */
    MAX_SPINS = 2048, /* looks at global memory while nothing changes */
};

/* How far a loop's counter is from its bound, as one warp saw it on its first and latest trip. */
typedef struct {
    const Warp *warp;
    double first_gap, gap;
    uint64_t n_trips;
    double since; /* the recorder's effort at its first trip */
} LoopProgress;

struct BlockRecorder {
    Observer observer;
    SimtSampler *sampler;
    const Lowered *lowered;
    const Slice *slice;
    ShapeTable *shapes;
    uint32_t n_warps;
    double *region_effort;
    double effort, effort_limit;

    /* The block that is running. */
    BlockTrace *trace;
    bool anchors_only;
    LoopProgress *loops; /* by the region that ends in the loop's test */
    uint32_t n_spins;
    uint64_t progress;
};

static void on_region(BlockRecorder *recorder, const Warp *warp, uint32_t index)
{
    recorder->effort += recorder->region_effort[index];
    if (recorder->effort > recorder->effort_limit)
        simt_sampler_cut(recorder->observer.machine);
    if (recorder->anchors_only)
        return;
    const WarpTrace *trace = &recorder->trace->warps[warp->index];
    const RegionVisit visit = { index, trace->accesses->len };
    const uint32_t n_accesses = lowered_region(recorder->lowered, index)->n_accesses;
    g_array_append_val(trace->visits, visit);
    if (n_accesses)
        g_array_set_size(trace->accesses, visit.first_access + n_accesses);
}

/* A tile moves eight rows at a time: in pieces of 16 bytes as ldmatrix moves them, or else with
 * four lanes side by side in each row. */
static void spread_over_tile(const MatrixOp *op, const AccessSite *site, uint32_t stride,
                             ShapeKey *key, uint64_t *address)
{
    const uint32_t rows = op->column_major ? op->moved.columns : op->moved.rows;
    const uint32_t bands = MAX(rows / 8, 1);
    uint32_t first = 0;
    EACH_LANE (l) {
        const uint32_t piece = site->part * WARP_SIZE + l;
        const uint32_t row = site->size == 16 ? piece % rows : site->part % bands * 8 + l / 4;
        const uint32_t column = site->size == 16 ? piece / rows : site->part / bands * 4 + l % 4;
        const uint32_t offset = row * stride * op->moved.element_bytes + column * site->size;
        first = l == 0 ? offset : first;
        key->delta.lane[l] = offset - first;
    }
    *address += first;
}

static uint32_t active_lanes(const Warp *warp, const Instr *instr, const Access *access)
{
    uint32_t mask = warp->paths.mask & ~warp->unset[access->address];
    if (instr->op == OP_LOAD_MATRIX)
        mask &= UINT32_MAX >> (WARP_SIZE - 8 * (instr->flags & MODE));
    if (access->length != SLOT_ZERO)
        EACH_LANE (l)
            mask &= ~((uint32_t)(warp->reg[access->length].lane[l] == 0) << l);
    return mask;
}

static Space space_of(const Machine *machine, uint64_t *address)
{
    if (address_region(*address) == REGION_SHARED)
        return SPACE_SHARED;
    const Array *array = machine_array_at(machine, *address);
    if (array && array->space == SPACE_LOCAL)
        *address = (array->place + (uint32_t)(*address - array->base)) / 4 * (uint64_t)LINE_BYTES;
    return array && (array->space == SPACE_LOCAL || array->space == SPACE_CONSTANT) ? array->space
                                                                                    : SPACE_GLOBAL;
}

static void notice_spinning(BlockRecorder *recorder, const Warp *warp)
{
    Machine *machine = recorder->observer.machine;
    recorder->n_spins = machine->progress == recorder->progress ? recorder->n_spins : 0;
    recorder->progress = machine->progress;
    if (warp->is_spinning && ++recorder->n_spins > MAX_SPINS)
        simt_sampler_cut(machine);
}

static void on_site(BlockRecorder *recorder, const Warp *warp, uint32_t index)
{
    const Machine *machine = recorder->observer.machine;
    const AccessSite *site = lowered_site(recorder->lowered, index);
    const Instr *instr = &recorder->lowered->values->instrs[site->pc];
    const Access *access = instr_access(machine->code, instr);
    ShapeKey key;
    key.mask = active_lanes(warp, instr, access);
    if (!key.mask || (recorder->anchors_only && access->is_shared))
        return;
    const uint32_t *low = warp->reg[access->address].lane;
    const uint32_t reference = low[first_lane(key.mask)];
    uint64_t address = access_lane_address(warp, access, first_lane(key.mask));
    EACH_LANE (l)
        key.delta.lane[l] = low[l] - reference;
    EACH_ACTIVE_LANE (l, ~key.mask)
        key.delta.lane[l] = 0;
    if (instr->op == OP_MATRIX)
        spread_over_tile(&instr_matrix(machine->code, instr)->op, site, warp->reg[instr->a].lane[0],
                         &key, &address);
    key.space = space_of(machine, &address);
    key.start = address % (key.space == SPACE_SHARED ? 16 : LINE_BYTES);
    key.site = index;
    if (key.space == SPACE_GLOBAL && recorder->trace->anchors[index] == NO_ANCHOR)
        recorder->trace->anchors[index] = address;
    if (key.space == SPACE_GLOBAL && (instr->op == OP_POLL || instr->op == OP_ATOMIC))
        notice_spinning(recorder, warp);
    const WarpTrace *trace = &recorder->trace->warps[warp->index];
    const RegionVisit *visit =
        trace->visits->len ? &g_array_index(trace->visits, RegionVisit, trace->visits->len - 1)
                           : NULL;
    if (!visit || visit->region != site->region)
        return;
    const guint n_shapes = recorder->shapes->shapes->len;
    const uint32_t shape = shapes_find(recorder->shapes, &key, site);
    if (recorder->shapes->shapes->len > n_shapes)
        recorder->effort += 4 + shape_at(recorder->shapes, shape)->n_pieces / 2.0;
    g_array_index(trace->accesses, AccessRecord, visit->first_access + site->number) =
        (AccessRecord){ address, shape, index };
}

static void on_marker(Observer *observer, const Warp *warp, const Instr *marker)
{
    (marker->flags == MARKS_REGION ? on_region : on_site)((BlockRecorder *)observer, warp,
                                                          marker->detail);
}

/* How far apart the two sides of a loop's test are; negative if it is no comparison of integers. */
static double loop_gap(const BlockRecorder *recorder, const Warp *warp, uint32_t branch)
{
    const Values *values = recorder->lowered->values;
    const Instr *test = &values->instrs[values_first_read(values, branch)->definition];
    if (test->op != OP_ALU || test->ptx->mnemonic[0] != 's')
        return -1;
    const uint32_t lane = first_lane(warp->paths.mask);
    const uint32_t words = 1 + (test->wide & 1);
    const uint64_t gap =
        warp_get(warp, test->a, words, lane) - warp_get(warp, test->b, words, lane);
    return fabs(words == 2 ? (double)(int64_t)gap : (double)(int32_t)gap);
}

static void on_segment(Observer *observer, const Warp *warp, const Instr *end, uint32_t taken)
{
    BlockRecorder *recorder = (BlockRecorder *)observer;
    if (!branch_leaves_loop(end))
        return;
    const uint32_t pc = recorder->slice->origins[end - observer->machine->instrs];
    LoopProgress *loop = &recorder->loops[recorder->lowered->region_at[pc]];
    if (loop->warp && loop->warp != warp)
        return;
    if (taken == (end->flags & BRANCH_TAKEN_LEAVES_LOOP ? warp->paths.mask : 0)) {
        *loop = (LoopProgress){ 0 };
        return;
    }
    loop->warp = warp;
    loop->gap = loop_gap(recorder, warp, pc);
    loop->since = loop->n_trips ? loop->since : recorder->effort;
    loop->first_gap = loop->n_trips++ ? loop->first_gap : loop->gap;
}

/* Of the loops that are under way, the outermost is the one that started first. */
static double stretch_of_cut_block(const BlockRecorder *recorder)
{
    const LoopProgress *outer = NULL;
    for (uint32_t r = 0; r < recorder->lowered->regions->len; r++) {
        const LoopProgress *loop = &recorder->loops[r];
        if (loop->n_trips >= 2 && loop->gap >= 0 && loop->gap < loop->first_gap &&
            (!outer || loop->since <= outer->since))
            outer = loop;
    }
    if (!outer)
        return 0;
    const double trips = (double)outer->n_trips;
    return 1 + outer->gap / (outer->first_gap - outer->gap) * (trips - 1) / trips;
}

/* Takes the trips of a loop UNROLL at a time, where the assembler has unrolled it. */
static void finish_warp(const Lowered *lowered, const WarpTrace *warp, BlockTrace *trace)
{
    RegionVisit *visits = (RegionVisit *)(void *)warp->visits->data;
    guint kept = 0;
    for (guint at = 0; at < warp->visits->len; at++) {
        RegionVisit visit = visits[at];
        const uint32_t unrolled = lowered_region(lowered, visit.region)->unrolled;
        uint32_t run = 1;
        while (unrolled != NO_REGION && run < UNROLL && at + run < warp->visits->len &&
               visits[at + run].region == visit.region)
            run++;
        if (run == UNROLL) {
            visit.region = unrolled;
            at += UNROLL - 1;
        }
        visits[kept++] = visit;
        trace->instructions += lowered_region(lowered, visit.region)->n_ops;
        trace->flops += lowered_region(lowered, visit.region)->flops * WARP_SIZE;
    }
    g_array_set_size(warp->visits, kept);
}

static BlockTrace *block_trace_new(const BlockRecorder *recorder, uint64_t block)
{
    BlockTrace *trace = g_new0(BlockTrace, 1);
    trace->block = block;
    trace->n_warps = recorder->n_warps;
    trace->warps = g_new(WarpTrace, trace->n_warps);
    for (uint32_t w = 0; w < trace->n_warps; w++)
        trace->warps[w] = (WarpTrace){ g_array_new(FALSE, FALSE, sizeof(RegionVisit)),
                                       g_array_new(FALSE, TRUE, sizeof(AccessRecord)) };
    trace->anchors = g_new(uint64_t, recorder->lowered->sites->len + 1);
    memset(trace->anchors, 0xff, recorder->lowered->sites->len * sizeof(uint64_t));
    return trace;
}

void block_trace_free(BlockTrace *trace)
{
    for (uint32_t w = 0; w < trace->n_warps; w++) {
        g_array_unref(trace->warps[w].visits);
        g_array_unref(trace->warps[w].accesses);
    }
    g_free(trace->warps);
    g_free(trace->anchors);
    g_free(trace);
}

BlockTrace *recorder_run(BlockRecorder *recorder, uint64_t block, double effort, bool anchors_only)
{
    BlockTrace *trace = recorder->trace = block_trace_new(recorder, block);
    recorder->anchors_only = anchors_only;
    recorder->effort_limit = recorder->effort + effort;
    recorder->effort += 4.0 * recorder->n_warps + recorder->lowered->regions->len / 16.0;
    recorder->n_spins = 0;
    memset(recorder->loops, 0, recorder->lowered->regions->len * sizeof(LoopProgress));
    trace->end = simt_sampler_run(recorder->sampler, block, UINT64_MAX);
    if (recorder->n_spins > MAX_SPINS)
        trace->end = SIMT_BLOCK_WAITING;
    const bool is_cut = trace->end == SIMT_BLOCK_CUT || trace->end == SIMT_BLOCK_WAITING;
    trace->stretch = is_cut ? stretch_of_cut_block(recorder) : 1;
    for (uint32_t w = 0; w < trace->n_warps; w++)
        finish_warp(recorder->lowered, &trace->warps[w], trace);
    return trace;
}

double recorder_effort(const BlockRecorder *recorder)
{
    return recorder->effort;
}

static double *find_region_efforts(const Lowered *lowered, const Slice *slice)
{
    double *efforts = g_new0(double, lowered->regions->len);
    for (guint pc = 0; pc < slice->code.instrs->len; pc++) {
        const Instr *instr = &g_array_index(slice->code.instrs, Instr, pc);
        const Access *access = instr_access(&slice->code, instr);
        const bool is_slow = instr->op == OP_MATRIX || instr->op == OP_ATOMIC ||
                             (access && (!access->is_shared || access->is_by_lanes));
        efforts[lowered->region_at[slice->origins[pc]]] += instr->op == OP_LINE ? 1
                                                           : is_slow            ? DATA_EFFORT
                                                           : access             ? 1
                                                                    : 1.0 / INSTRUCTIONS_PER_EFFORT;
    }
    return efforts;
}

static void on_finish(Observer *observer)
{
    BlockRecorder *recorder = (BlockRecorder *)observer;
    g_free(recorder->loops);
    g_free(recorder->region_effort);
}

BlockRecorder *recorder_for(SimtRun *run, const SimtLaunch *launch, const Lowered *lowered,
                            const Slice *slice, ShapeTable *shapes)
{
    static const ObserverOps ops = { .line = on_marker,
                                     .segment = on_segment,
                                     .finish = on_finish };
    SimtSampler *sampler = simt_sampler_new(run, launch, &slice->code);
    Machine *machine = simt_sampler_machine(sampler);
    BlockRecorder *recorder = machine_attach(machine, &ops, sizeof *recorder);
    recorder->sampler = sampler;
    recorder->lowered = lowered;
    recorder->slice = slice;
    recorder->shapes = shapes;
    recorder->n_warps = machine->launch->n_warps;
    recorder->loops = g_new(LoopProgress, lowered->regions->len);
    recorder->region_effort = find_region_efforts(lowered, slice);
    return recorder;
}

void recorder_end(BlockRecorder *recorder)
{
    simt_sampler_undo(recorder->sampler);
    simt_sampler_free(recorder->sampler);
}
