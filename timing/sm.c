/* An SM has four schedulers, each with some of the warps. In a cycle a scheduler issues at most one
 * instruction, of a warp whose operands are ready and whose pipe is free. It stays with one warp
 * for as long as it can, and otherwise takes the oldest. Cycles in which nothing can happen are
 * skipped.
 */
#include "timing/memory.h"

#include <math.h>
#include <string.h>

enum { COPY_GROUPS = 16 };

/* The cycles of work that may wait for L1 before warps can no longer issue accesses. */
#define L1_QUEUE 100.0

/* When a register's value is ready, and the instruction that gives it. */
typedef struct {
    double time;
    const MachineOp *op;
} Readiness;

typedef struct SmBlock SmBlock;

typedef struct {
    double ready; /* when its next instruction has its operands; infinite at a barrier */
    const MachineOp *op, *end;
    const MachineOp *cause; /* of its wait, or NULL */
    TimingStall stall;
    double since; /* when it could first have issued again */
    double weight;
    const WeightedVisit *visit, *last_visit;
    const AccessRecord *accesses;
    Readiness *registers;
    SmBlock *block;
    uint32_t index;             /* on the SM */
    uint32_t barrier;           /* that it waits at */
    double stores_done;         /* what a fence waits for */
    double copies[COPY_GROUPS]; /* when each of its latest groups of cp.async is complete */
    uint32_t n_groups;
} SmWarp;

struct SmBlock {
    SmWarp *warps;
    SmPlace place;
    uint32_t n_live;
    uint32_t turn; /* Blocks take turns at which scheduler gets their first warp. */
    uint32_t arrived[BARRIER_COUNT_LIMIT];
};

typedef struct {
    double next; /* the earliest that it may issue */
    double pipe_free[PIPE_COUNT];
    double blocked[PIPE_COUNT]; /* the cycles so far in which a pipe could take no instruction */
    SmWarp *warps[MAX_SM_WARPS / SCHEDULERS]; /* oldest first */
    SmWarp *latest;
    uint32_t n_warps;
} WarpScheduler;

typedef struct {
    const SmSetup *setup;
    const CodeRegion *regions;
    SmResult result;
    SmMemory memory;
    WarpScheduler schedulers[SCHEDULERS];
    SmBlock *blocks;
    SmWarp *warps;
    uint32_t n_warps; /* of a block */
    uint32_t n_started, n_running;
    double now, last_start, n_issued;
    double barriers_free;  /* when the unit that counts arrivals has caught up */
    double steady_from[2]; /* the result's cycles and instructions at the first refill */
} Sm;

static WarpScheduler *scheduler_of(Sm *sm, const SmWarp *warp)
{
    return &sm->schedulers[(warp->index + warp->block->turn) % SCHEDULERS];
}

static void wake(Sm *sm, SmWarp *warp, double time)
{
    WarpScheduler *scheduler = scheduler_of(sm, warp);
    warp->ready = time;
    scheduler->next = MIN(scheduler->next, time);
}

/* Moves on to the next region that has instructions. False at the end of the warp. */
static bool enter_region(Sm *sm, SmWarp *warp)
{
    for (; warp->visit < warp->last_visit; warp->visit++) {
        const CodeRegion *region = &sm->regions[warp->visit->region];
        warp->op = region->ops;
        warp->end = region->ops + region->n_ops;
        warp->weight = warp->visit->weight;
        if (region->n_ops)
            return true;
    }
    return false;
}

/* Between the first refill and the last whole wave, the SM works as it does all through a long
 * launch. */
static void note_start(Sm *sm)
{
    const uint32_t resident = sm->setup->resident;
    const SmResult *result = &sm->result;
    if (sm->n_started == resident) {
        sm->steady_from[0] = result->cycles;
        sm->steady_from[1] = result->instructions;
    } else if (sm->n_started > resident && sm->n_started % resident == 0) {
        sm->result.steady_cycles = (result->cycles - sm->steady_from[0]) /
                                   MAX(result->instructions - sm->steady_from[1], 1);
    }
}

static void start_block(Sm *sm, SmBlock *block, double time)
{
    const SmSetup *setup = sm->setup;
    const BlockScript *script = &setup->scripts[sm->n_started % setup->n_scripts];
    const bool is_instant = setup->remedy.kind == REMEDY_BLOCKS;
    note_start(sm);
    if (sm->n_started > 0 && !is_instant)
        time = MAX(time, sm->last_start + BLOCK_INTERVAL);
    sm->last_start = time;
    *block = (SmBlock){ .warps = block->warps,
                        .place = { sm->n_started / setup->n_scripts, block->place.moves },
                        .turn = sm->n_warps % SCHEDULERS ? 0 : sm->n_started };
    memory_place_block(&sm->memory, script->trace, sm->n_started++, &block->place);
    for (uint32_t w = 0; w < sm->n_warps; w++) {
        SmWarp *warp = &block->warps[w];
        const WeightedVisit *visits = (const WeightedVisit *)(void *)script->visits[w]->data;
        *warp =
            (SmWarp){ .registers = warp->registers,
                      .index = warp->index,
                      .block = block,
                      .since = time,
                      .stall = STALL_RESULT,
                      .visit = visits,
                      .last_visit = visits + script->visits[w]->len,
                      .accesses =
                          (const AccessRecord *)(void *)script->trace->warps[w].accesses->data };
        if (!enter_region(sm, warp))
            continue;
        WarpScheduler *scheduler = scheduler_of(sm, warp);
        scheduler->warps[scheduler->n_warps++] = warp;
        wake(sm, warp, time);
        block->n_live++;
        sm->n_running++;
    }
}

static void wait_for_operands(SmWarp *warp, double earliest)
{
    const MachineOp *op = warp->op;
    Readiness latest = { earliest - op->lead, NULL };
    for (uint32_t s = 0; s < op->n_sources; s++)
        if (warp->registers[op->sources[s]].time > latest.time)
            latest = warp->registers[op->sources[s]];
    warp->ready = latest.time + op->lead;
    if (latest.op) {
        warp->cause = latest.op;
        warp->stall = latest.op->stall;
    }
}

static void release_barrier(Sm *sm, SmBlock *block, uint32_t barrier)
{
    block->arrived[barrier] = 0;
    for (SmWarp *warp = block->warps; warp < block->warps + sm->n_warps; warp++) {
        if (isinf(warp->ready) && warp->barrier == barrier) {
            wait_for_operands(warp, MAX(sm->now, sm->barriers_free) + BARRIER_LATENCY);
            wake(sm, warp, warp->ready);
        }
    }
}

static void end_warp(Sm *sm, SmWarp *warp)
{
    WarpScheduler *scheduler = scheduler_of(sm, warp);
    SmBlock *block = warp->block;
    uint32_t at = 0;
    while (scheduler->warps[at] != warp)
        at++;
    memmove(&scheduler->warps[at], &scheduler->warps[at + 1],
            (--scheduler->n_warps - at) * sizeof warp);
    scheduler->latest = NULL;
    warp->ready = 0;
    sm->n_running--;
    if (--block->n_live > 0 && block->arrived[0] >= block->n_live)
        release_barrier(sm, block, 0);
    if (block->n_live == 0 && sm->n_started < sm->setup->n_blocks)
        start_block(sm, block,
                    sm->now + (sm->setup->remedy.kind == REMEDY_BLOCKS ? 0 : BLOCK_REFILL));
}

static double access_memory(Sm *sm, SmWarp *warp)
{
    static const AccessRecord idle = { .shape = IDLE_SHAPE };
    const MachineOp *op = warp->op;
    const bool is_spill = op->kind == ISSUE_SPILL_LOAD || op->kind == ISSUE_SPILL_STORE;
    const AccessRecord *record =
        op->site == NO_SITE ? &idle : &warp->accesses[warp->visit->first_access + op->number];
    const MemoryRequest request = { op,          is_spill ? NULL : record, sm->now, warp->weight,
                                    warp->index, &warp->block->place };
    return memory_access(&sm->memory, &request);
}

/* Carries out an instruction. Returns when its result is ready, and may put off `resume`. */
static double execute(Sm *sm, WarpScheduler *scheduler, SmWarp *warp, double *resume)
{
    const MachineOp *op = warp->op;
    double *copies = &warp->copies[warp->n_groups % COPY_GROUPS];
    double done = sm->now + op->latency;
    switch (op->kind) {
    case ISSUE_COMPUTE: {
        const bool is_quickened = op->pipe == PIPE_FP64 && sm->setup->remedy.kind == REMEDY_FP64;
        const double interval = is_quickened ? sm->setup->chip->interval[PIPE_FP32] : op->interval;
        scheduler->pipe_free[op->pipe] = sm->now + interval;
        scheduler->blocked[op->pipe] += MAX(interval - 1, 0);
        sm->result.pipe_cycles[op->pipe] += interval * warp->weight;
        return is_quickened ? sm->now + sm->setup->chip->latency[PIPE_FP32] : done;
    }
    case ISSUE_EXCHANGE:
        return memory_pass(&sm->memory, sm->now, op->interval, warp->weight) - op->interval +
               op->latency;
    case ISSUE_COPY:
        done = access_memory(sm, warp);
        *copies = MAX(*copies, done);
        return done;
    case ISSUE_COMMIT:
        warp->copies[++warp->n_groups % COPY_GROUPS] = *copies;
        return done;
    case ISSUE_WAIT:
        if (op->number < MIN(warp->n_groups, COPY_GROUPS - 1))
            *resume = MAX(*resume, warp->copies[(warp->n_groups - 1 - op->number) % COPY_GROUPS]);
        return done;
    case ISSUE_FENCE:
        *resume = op->number ? MAX(sm->now, warp->stores_done) + FENCE_LATENCY
                             : sm->memory.l1_free + BARRIER_LATENCY;
        *resume = MAX(*resume, sm->now + BARRIER_LATENCY);
        return done;
    case ISSUE_BARRIER:
    case ISSUE_ARRIVE:
        *resume = op->kind == ISSUE_BARRIER ? INFINITY : *resume;
        warp->barrier = op->number;
        sm->barriers_free = MAX(sm->barriers_free, sm->now) + BARRIER_INTERVAL;
        return done;
    default:
        done = access_memory(sm, warp);
        if (op->kind == ISSUE_STORE || op->kind == ISSUE_ATOMIC)
            warp->stores_done = MAX(warp->stores_done, done);
        *resume = op->waits ? done : *resume;
        return done;
    }
}

/* Splits the time since the warp's last instruction among the reasons for it. */
static void tally_wait(Sm *sm, const WarpScheduler *scheduler, const SmWarp *warp)
{
    const MachineOp *op = warp->op;
    LineTally *line = &sm->result.lines[op->line];
    const double ready = MAX(warp->ready, warp->since);
    line->instructions += warp->weight;
    if (sm->now <= warp->since)
        return;
    const uint32_t blamed =
        warp->cause && warp->stall != STALL_RESULT ? warp->cause->line : op->line;
    sm->result.lines[blamed].stalls[warp->stall] += (ready - warp->since) * warp->weight;
    const TimingStall busy = op->pipe != PIPE_MEMORY     ? STALL_PIPE
                             : op->stall == STALL_GLOBAL ? STALL_GLOBAL_QUEUE
                                                         : STALL_SHARED_QUEUE;
    /* A warp that is ready finds an arithmetic pipe busy about as often as anything else does. */
    const double held = op->pipe == PIPE_MEMORY ? scheduler->pipe_free[PIPE_MEMORY] > ready
                                                : MIN(scheduler->blocked[op->pipe] / sm->now, 1);
    const double waited = (sm->now - ready) * warp->weight;
    line->stalls[busy] += waited * held;
    line->stalls[STALL_NOT_SELECTED] += waited * (1 - held);
}

/* False if the warp has ended. A jump to anywhere but the next region takes longer. */
static bool advance(Sm *sm, SmWarp *warp, double *resume)
{
    if (++warp->op < warp->end)
        return true;
    const CodeRegion *region = &sm->regions[warp->visit++->region];
    for (const RegisterCopy *copy = region->copies; copy < region->copies + region->n_copies;
         copy++)
        warp->registers[copy->to] = warp->registers[copy->from];
    if (warp->visit < warp->last_visit &&
        sm->regions[warp->visit->region].original != region->original + 1)
        *resume += TAKEN_BRANCH_CYCLES;
    return enter_region(sm, warp);
}

static void issue(Sm *sm, WarpScheduler *scheduler, SmWarp *warp, double time)
{
    const MachineOp *op = warp->op;
    SmBlock *block = warp->block;
    sm->result.cycles += (time - sm->now) * warp->weight;
    sm->result.instructions += warp->weight;
    sm->n_issued++;
    sm->now = time;
    tally_wait(sm, scheduler, warp);
    double resume = time + op->hold;
    const double l1_before = sm->result.pipe_cycles[PIPE_MEMORY];
    warp->registers[op->result] = (Readiness){ execute(sm, scheduler, warp, &resume), op };
    sm->result.lines[op->line].l1_cycles += sm->result.pipe_cycles[PIPE_MEMORY] - l1_before;
    warp->since = scheduler->next = time + 1;
    warp->cause = op;
    warp->stall = op->kind == ISSUE_COMPUTE ? STALL_RESULT : op->stall;
    scheduler->latest = warp;
    if (!advance(sm, warp, &resume)) {
        end_warp(sm, warp);
        return;
    }
    if (isinf(resume))
        warp->ready = resume;
    else
        wait_for_operands(warp, resume);
    if (op->kind >= ISSUE_BARRIER &&
        ++block->arrived[op->number] >= (op->count ? op->count : block->n_live))
        release_barrier(sm, block, op->number);
}

/* Issues an instruction if a warp has one ready, and otherwise finds when one will. */
static void step(Sm *sm, WarpScheduler *scheduler)
{
    const double time = scheduler->next;
    double *pipe_free = scheduler->pipe_free;
    pipe_free[PIPE_MEMORY] = MAX(sm->memory.l1_free - L1_QUEUE, 0);
    SmWarp *latest = scheduler->latest;
    if (latest && latest->ready <= time && pipe_free[latest->op->pipe] <= time) {
        issue(sm, scheduler, latest, time);
        return;
    }
    double soonest = INFINITY;
    for (uint32_t w = 0; w < scheduler->n_warps; w++) {
        SmWarp *warp = scheduler->warps[w];
        if (warp->ready >= soonest)
            continue;
        const double start = MAX(warp->ready, pipe_free[warp->op->pipe]);
        if (start <= time) {
            issue(sm, scheduler, warp, time);
            return;
        }
        soonest = MIN(soonest, start);
    }
    scheduler->next = soonest;
}

/* Traces whose loops were shortened differently could leave warps at a barrier for ever. */
static void release_all(Sm *sm)
{
    for (uint32_t b = 0; b < sm->setup->resident; b++)
        for (uint32_t barrier = 0; barrier < BARRIER_COUNT_LIMIT; barrier++)
            release_barrier(sm, &sm->blocks[b], barrier);
}

static void run(Sm *sm)
{
    for (uint32_t b = 0; b < sm->setup->resident && b < sm->setup->n_blocks; b++)
        start_block(sm, &sm->blocks[b], 0);
    while (sm->n_running > 0 && sm->n_issued < sm->setup->most_instructions) {
        WarpScheduler *first = sm->schedulers;
        for (WarpScheduler *other = first + 1; other < sm->schedulers + SCHEDULERS; other++)
            first = other->next < first->next ? other : first;
        if (isinf(first->next))
            release_all(sm);
        else
            step(sm, first);
    }
    sm->result.cycles += MAX(memory_drained(&sm->memory) - sm->now, 0);
}

SmResult sm_simulate(const SmSetup *setup)
{
    const Lowered *lowered = setup->sample->lowered;
    const uint32_t n_warps = setup->sample->n_warps;
    const uint32_t n_slots = setup->resident * n_warps;
    g_autofree SmBlock *blocks = g_new0(SmBlock, setup->resident);
    const guint n_groups = setup->sample->groups->len;
    g_autofree int64_t *moves = g_new0(int64_t, setup->resident * n_groups + 1);
    g_autofree SmWarp *warps = g_new0(SmWarp, n_slots);
    g_autofree Readiness *registers = g_new0(Readiness, (size_t)n_slots * lowered->n_registers);
    Sm sm = { .setup = setup,
              .regions = lowered_region(lowered, 0),
              .blocks = blocks,
              .warps = warps,
              .n_warps = n_warps };
    for (uint32_t w = 0; w < n_slots; w++) {
        warps[w].index = w;
        warps[w].registers = registers + (size_t)w * lowered->n_registers;
        blocks[w / n_warps].place.moves = &moves[w / n_warps * n_groups];
        blocks[w / n_warps].warps = &warps[w / n_warps * n_warps];
    }
    sm.result.lines = g_new0(LineTally, lowered->values->code->n_lines + 1);
    memory_init(&sm.memory, setup, &sm.result);
    run(&sm);
    memory_clear(&sm.memory);
    return sm.result;
}
