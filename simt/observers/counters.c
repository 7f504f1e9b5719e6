/* Counts instructions, branches and memory traffic. While the machine runs they are counted by
 * segment and by Access, which costs least; at the end those counts are shared out among lines. */
#include "simt/observers/observers.h"

#include "simt/machine/access.h"

typedef struct {
    uint64_t runs, lanes, divergent;
} SegmentCount;

typedef struct {
    uint64_t requests, bytes, cost, conflicts;
} TrafficCount;

typedef struct {
    TrafficCount global, shared;
    uint64_t atomics;
} AccessCount;

/* What a warp has done since its latest block barrier. */
typedef struct {
    uint64_t multiply_adds;
    bool has_loaded; /* from global memory */
} WarpPhase;

typedef struct {
    Observer observer;
    SegmentCount *segments;
    AccessCount *accesses;
    WarpPhase phases[MAX_WARPS];
    uint64_t blocks, overlapped_multiply_adds;
} Counters;

static bool is_global(const Array *array)
{
    return array->space == SPACE_GLOBAL || array->space == SPACE_MANAGED;
}

uint32_t traffic_parts(const WarpAccess *parts, uint32_t count)
{
    uint32_t n = 1;
    while (n < count && parts[n].access == parts->access)
        n++;
    return n;
}

/* Lanes in different shared arrays still compete for the same banks, so they make one pattern. */
static void count_banks(uint32_t size, Traffic *traffic)
{
    Pattern pattern = { .mask = traffic->lanes, .size = size, .delta = traffic->offsets };
    pattern_count_wavefronts(&pattern);
    traffic->cost = pattern.wavefronts;
    traffic->conflicts = pattern.conflicts;
    traffic->ways = pattern.ways;
}

bool traffic_measure(const Warp *warp, const WarpAccess *parts, uint32_t count, bool is_shared,
                     Traffic *traffic)
{
    *traffic = (Traffic){ 0 };
    if (parts->instr->op == OP_ATOMIC || parts->instr->op == OP_MBARRIER)
        return false;
    for (const WarpAccess *part = parts; part < parts + count; part++) {
        const Pattern *pattern = part->pattern;
        if (is_shared ? part->array->space != SPACE_SHARED : !is_global(part->array))
            continue;
        traffic->array = traffic->array ? traffic->array : part->array;
        traffic->lanes |= pattern->mask;
        traffic->cost += is_shared ? pattern->wavefronts : pattern_sectors(pattern, part->offset);
        traffic->conflicts += is_shared ? pattern->conflicts : 0;
        traffic->ways = is_shared ? pattern->ways : 0;
        EACH_ACTIVE_LANE (l, pattern->mask) {
            traffic->offsets.lane[l] = part->array->place + access_lane_offset(part, l);
            traffic->bytes += access_lane_size(warp, part->access, l);
        }
    }
    if (is_shared && count > 1 && traffic->lanes)
        count_banks(parts->access->size, traffic);
    return traffic->lanes;
}

static inline void count_request(TrafficCount *count, uint32_t bytes, uint32_t cost,
                                 uint32_t conflicts)
{
    count->requests++;
    count->bytes += bytes;
    count->cost += cost;
    count->conflicts += conflicts;
}

static void count_any(Counters *counters, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    AccessCount *count = &counters->accesses[parts->access->index];
    Traffic traffic;
    for (uint32_t i = 0; i < n && parts->instr->op == OP_ATOMIC; i++)
        count->atomics += lane_count(parts[i].pattern->mask);
    if (traffic_measure(warp, parts, n, true, &traffic))
        count_request(&count->shared, traffic.bytes, traffic.cost, traffic.conflicts);
    if (traffic_measure(warp, parts, n, false, &traffic)) {
        count_request(&count->global, traffic.bytes, traffic.cost, 0);
        counters->phases[warp->index].has_loaded |= parts->access->kind == ACCESS_READ;
    }
}

/* Nearly every access is to one array, and then its pattern already holds the counts. */
static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    Counters *counters = (Counters *)observer;
    if (G_UNLIKELY(traffic_parts(parts, n) > 1 || parts->access->is_by_lanes)) {
        count_any(counters, warp, parts, n);
        return;
    }
    for (const WarpAccess *part = parts; part < parts + n; part++) {
        const Pattern *pattern = part->pattern;
        AccessCount *count = &counters->accesses[part->access->index];
        if (part->array->space == SPACE_SHARED) {
            count_request(&count->shared, pattern->bytes, pattern->wavefronts, pattern->conflicts);
        } else if (is_global(part->array)) {
            count_request(&count->global, pattern->bytes, pattern_sectors(pattern, part->offset),
                          0);
            counters->phases[warp->index].has_loaded |= part->access->kind == ACCESS_READ;
        }
    }
}

/* Multiply-adds overlap with a load if no block barrier lies between them. A cp.async that is
 * still under way is a load of the next phase too. */
static void end_phase(Counters *counters, const Warp *warp)
{
    WarpPhase *phase = &counters->phases[warp->index];
    if (phase->has_loaded)
        counters->overlapped_multiply_adds += phase->multiply_adds;
    *phase = (WarpPhase){ .has_loaded = warp->copies && warp->copies->len };
}

static void on_barrier(Observer *observer, const Warp *warp, G_GNUC_UNUSED const Barrier *barrier)
{
    end_phase((Counters *)observer, warp);
}

static void on_segment(Observer *observer, const Warp *warp, const Instr *end, uint32_t taken)
{
    Counters *counters = (Counters *)observer;
    SegmentCount *count = &counters->segments[end->detail];
    const uint32_t mask = warp->paths.mask;
    const uint32_t lanes = mask == UINT32_MAX ? WARP_SIZE : lane_count(mask);
    count->runs++;
    count->lanes += lanes;
    count->divergent += taken != 0 && taken != mask;
    counters->phases[warp->index].multiply_adds += lanes * end->multiply_adds;
    if (G_UNLIKELY(end->op == OP_EXIT) && mask == warp->paths.live)
        end_phase(counters, warp);
}

static void on_block_start(Observer *observer)
{
    Counters *counters = (Counters *)observer;
    counters->blocks++;
    for (uint32_t w = 0; w < observer->machine->launch->n_warps; w++)
        counters->phases[w] = (WarpPhase){ 0 };
}

static void add_tally(SimtCounters *line, const Tally *tally, const SegmentCount *count)
{
    line->warp_instructions += count->runs * tally->instructions;
    line->thread_instructions += count->lanes * tally->instructions;
    line->multiply_adds += count->lanes * tally->multiply_adds;
    line->matrix_multiply_adds += count->runs * tally->matrix_multiply_adds;
    line->barriers += count->runs * tally->barriers;
}

static void add_load(SimtCounters *line, const AccessCount *count, bool is_wide)
{
    line->global_load_requests += count->global.requests;
    line->global_load_bytes += count->global.bytes;
    line->global_load_sectors += count->global.cost;
    line->global_wide_load_bytes += is_wide ? count->global.bytes : 0;
    line->shared_load_requests += count->shared.requests;
    line->shared_load_bytes += count->shared.bytes;
    line->shared_load_wavefronts += count->shared.cost;
    line->shared_load_conflicts += count->shared.conflicts;
}

static void add_store(SimtCounters *line, const AccessCount *count)
{
    line->global_store_requests += count->global.requests;
    line->global_store_bytes += count->global.bytes;
    line->global_store_sectors += count->global.cost;
    line->shared_store_requests += count->shared.requests;
    line->shared_store_bytes += count->shared.bytes;
    line->shared_store_wavefronts += count->shared.cost;
    line->shared_store_conflicts += count->shared.conflicts;
}

static void add_to_lines(const Counters *counters, const Code *code, SimtCounters *lines)
{
    lines[0].grid_blocks += counters->blocks;
    lines[0].overlapped_multiply_adds += counters->overlapped_multiply_adds;
    for (guint i = 0; i < code->tallies->len; i++) {
        const Tally *tally = &g_array_index(code->tallies, Tally, i);
        add_tally(&lines[tally->line], tally, &counters->segments[tally->segment]);
    }
    for (guint i = 0; i < code->accesses->len; i++) {
        const Access *access = &g_array_index(code->accesses, Access, i);
        lines[access->line].atomics += counters->accesses[i].atomics;
        if (access->kind == ACCESS_WRITE)
            add_store(&lines[access->line], &counters->accesses[i]);
        else
            add_load(&lines[access->line], &counters->accesses[i], access->size >= 16);
    }
    for (guint i = 0; i < code->instrs->len; i++) {
        const Instr *instr = &g_array_index(code->instrs, Instr, i);
        if (instr->op == OP_BRANCH && instr->flags & BRANCH_IN_SOURCE) {
            lines[instr->line].branches += counters->segments[instr->detail].runs;
            lines[instr->line].divergent_branches += counters->segments[instr->detail].divergent;
        }
    }
}

/* Of the launcher, only the number of instructions is kept. */
static void finish(Observer *observer)
{
    Counters *counters = (Counters *)observer;
    const Machine *machine = observer->machine;
    const Code *code = machine->code;
    SimtRun *run = machine->run;
    for (guint i = 0; machine->launch->is_host && i < code->tallies->len; i++) {
        const Tally *tally = &g_array_index(code->tallies, Tally, i);
        run->launcher_instructions += counters->segments[tally->segment].runs * tally->instructions;
    }
    if (!machine->launch->is_host && !machine->launch->is_abandoned) {
        g_array_set_size(run->lines, MAX(run->lines->len, code->n_lines));
        add_to_lines(counters, code, &g_array_index(run->lines, SimtCounters, 0));
    }
    g_free(counters->segments);
    g_free(counters->accesses);
}

void counters_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .segment = on_segment,
        .accesses = on_accesses,
        .barrier_arrive = on_barrier,
        .finish = finish,
    };
    Counters *counters = machine_attach(machine, &ops, sizeof *counters);
    counters->segments = g_new0(SegmentCount, machine->code->n_segments);
    counters->accesses = g_new0(AccessCount, machine->code->accesses->len);
}

const SimtCounters *simt_run_line_counters(const SimtRun *run, uint32_t *n_lines)
{
    *n_lines = run->lines->len;
    return (const SimtCounters *)(void *)run->lines->data;
}

uint64_t simt_run_launcher_instructions(const SimtRun *run)
{
    return run->launcher_instructions;
}

SimtCounters simt_run_counters(const SimtRun *run)
{
    SimtCounters total = { 0 };
    for (guint i = 0; i < run->lines->len; i++) {
        const SimtCounters *line = &g_array_index(run->lines, SimtCounters, i);
#define ADD(name) total.name += line->name;
        SIMT_COUNTERS(ADD)
    }
    return total;
}
