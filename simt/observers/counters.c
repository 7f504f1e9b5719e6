/* Counts instructions, branches and memory traffic. While the machine runs they are counted by
 * segment and by Access, which costs least; at the end those counts are shared out among lines. */
#include "simt/observers/observers.h"

#include "simt/dataflow.h"
#include "simt/decode/instr.h"
#include "simt/machine/access.h"

typedef struct {
    uint64_t runs, lanes, divergent;
    uint32_t instructions; /* in one run */
    bool ends_iteration;
} SegmentCount;

typedef struct {
    uint64_t requests, bytes;
    uint64_t cost;  /* sectors or wavefronts */
    uint64_t waste; /* bytes of those sectors that no lane asked for, or bank conflicts */
} TrafficCount;

typedef struct {
    TrafficCount global, shared;
    TrafficCount other; /* constant memory, and atomics on global memory */
    uint64_t atomics, shared_atomics, global_atomic_conflicts, shared_atomic_conflicts;
    uint64_t local_bytes, constant_bytes, broadcast_bytes, distinct_bytes, host_bytes, waits;
    const Array *noted; /* the latest that it is known to have touched */
} AccessCount;

/* A load is hidden by the multiply-adds of its phase, at this many for each byte. */
enum { MULTIPLY_ADDS_TO_HIDE_A_BYTE = 4 };

/* What one warp of the running block has done. A phase is what lies between two barriers. */
typedef struct {
    uint64_t instructions, read_bytes;
    uint64_t phase_multiply_adds, phase_load_bytes;
    uint64_t iteration; /* changes with each iteration of any loop, and with each block */
    bool is_loading;    /* a cp.async of an earlier phase is still under way */
    bool has_multiplied;
} WarpCount;

typedef struct {
    Observer observer;
    SegmentCount *segments;
    AccessCount *accesses;
    WarpCount warps[MAX_WARPS];
    uint64_t *waited_in; /* for each batch of loads and each warp, the latest iteration to wait */
    uint64_t block_atomics, block_write_bytes;
    Peaks peaks;
    GHashTable *touched;
    uint64_t blocks, overlapped_multiply_adds, stalled_load_bytes;
    bool has_first_block;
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

static inline void count_request(TrafficCount *count, uint32_t bytes, uint32_t cost, uint32_t waste)
{
    count->requests++;
    count->bytes += bytes;
    count->cost += cost;
    count->waste += waste;
}

static inline void count_sectors(TrafficCount *count, uint32_t bytes, uint32_t sectors)
{
    count_request(count, bytes, sectors, MAX(sectors * SECTOR_BYTES, bytes) - bytes);
}

static void add_touch(gpointer array, gpointer touch, gpointer touched)
{
    const guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(touched, array));
    g_hash_table_insert(touched, array, GUINT_TO_POINTER(earlier | GPOINTER_TO_UINT(touch)));
}

static inline void note_array(Counters *counters, const WarpAccess *part)
{
    static const guint touches[] = { [ACCESS_READ] = TOUCH_READ,
                                     [ACCESS_WRITE] = TOUCH_WRITE,
                                     [ACCESS_UPDATE] = TOUCH_READ | TOUCH_WRITE };
    AccessCount *count = &counters->accesses[part->access->index];
    const Array *array = part->array;
    if (G_LIKELY(count->noted == array))
        return;
    if (array->is_pinned) /* so rare that each access may come this way */
        count->host_bytes += part->pattern->bytes;
    else
        count->noted = array;
    if (array->space == SPACE_CONSTANT || (is_global(array) && !array->is_read_only))
        add_touch(part->array, GUINT_TO_POINTER(touches[part->access->kind]), counters->touched);
}

static inline void count_global(Counters *counters, const Warp *warp, const Access *access,
                                uint32_t bytes, uint32_t sectors)
{
    AccessCount *count = &counters->accesses[access->index];
    count_sectors(&count->global, bytes, sectors);
    if (access->kind != ACCESS_READ) {
        counters->block_write_bytes += bytes;
        return;
    }
    WarpCount *own = &counters->warps[warp->index];
    own->read_bytes += bytes;
    own->phase_load_bytes += bytes;
    uint64_t *waited_in = &counters->waited_in[access->batch * MAX_WARPS + warp->index];
    count->waits += *waited_in != own->iteration;
    *waited_in = own->iteration;
}

/* In a broadcast, several lanes take part and all of them have the same address. */
static inline void count_broadcast(Counters *counters, const WarpAccess *part)
{
    const Pattern *pattern = part->pattern;
    if (pattern->has_overlap && pattern->span == pattern->size)
        counters->accesses[part->access->index].broadcast_bytes += pattern->bytes;
}

/* The lanes whose address is that of a lower lane. */
static uint32_t count_repeated_addresses(const Pattern *pattern)
{
    if (!pattern->has_overlap)
        return 0;
    uint32_t repeats = lane_count(pattern->mask);
    for (uint32_t left = pattern->mask; left; repeats--) {
        const uint32_t delta = pattern->delta.lane[first_lane(left)];
        EACH_LANE (l)
            left &= ~((uint32_t)(pattern->delta.lane[l] == delta) << l);
    }
    return repeats;
}

/* Only the serial pass makes atomics, so the machines of a launch can share one table. */
static void count_by_address(Counters *counters, const WarpAccess *part)
{
    Launch *launch = counters->observer.machine->launch;
    if (!launch->atomics)
        launch->atomics = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint32_t *by_word = g_hash_table_lookup(launch->atomics, part->array);
    if (!by_word) {
        by_word = g_new0(uint32_t, part->array->size / 4 + 1);
        g_hash_table_insert(launch->atomics, part->array, by_word);
    }
    EACH_ACTIVE_LANE (l, part->pattern->mask) {
        const uint64_t count = ++by_word[access_lane_offset(part, l) / 4];
        counters->peaks.address_atomics = MAX(counters->peaks.address_atomics, count);
    }
}

static void count_atomics(Counters *counters, const WarpAccess *part)
{
    AccessCount *count = &counters->accesses[part->access->index];
    const uint32_t lanes = lane_count(part->pattern->mask);
    count->atomics += lanes;
    if (part->array->space == SPACE_SHARED) {
        count->shared_atomics += lanes;
        count->shared_atomic_conflicts += count_repeated_addresses(part->pattern);
    } else if (is_global(part->array) && !counters->observer.machine->launch->is_host) {
        count->global_atomic_conflicts += count_repeated_addresses(part->pattern);
        count_by_address(counters, part);
    }
}

/* Counts atomics, and accesses to local and constant memory. A constant at a fixed address is no
 * access on a GPU, where it is an operand of the instruction that uses it. */
static void count_other(Counters *counters, const Warp *warp, const WarpAccess *part)
{
    const Access *access = part->access;
    const Pattern *pattern = part->pattern;
    const Space space = part->array->space;
    AccessCount *count = &counters->accesses[access->index];
    const uint32_t atomics = part->instr->op == OP_ATOMIC ? lane_count(pattern->mask) : 0;
    if (atomics)
        count_atomics(counters, part);
    note_array(counters, part);
    if (space == SPACE_SHARED)
        return;
    count->constant_bytes += space == SPACE_CONSTANT ? pattern->bytes : 0;
    if (space == SPACE_LOCAL) {
        count->local_bytes += pattern->bytes;
    } else if (atomics || (space == SPACE_CONSTANT && access->address >= 0)) {
        count_sectors(&count->other, pattern->bytes, pattern_sectors(pattern, part->offset));
        count->distinct_bytes += pattern->distinct_bytes;
        /* One that only looks at a lock or a counter is waiting, and hands nothing on. */
        counters->block_atomics += access->uses & USE_BRANCH ? lane_count(part->changed) : atomics;
        counters->block_write_bytes += atomics ? pattern->bytes : 0;
        if (!atomics || access->is_result_used)
            counters->warps[warp->index].read_bytes += pattern->bytes;
    }
}

static void count_any(Counters *counters, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    AccessCount *count = &counters->accesses[parts->access->index];
    Traffic traffic;
    uint32_t distinct_bytes = 0;
    for (uint32_t i = 0; i < n; i++) {
        count_other(counters, warp, &parts[i]);
        distinct_bytes += is_global(parts[i].array) ? parts[i].pattern->distinct_bytes : 0;
    }
    if (n == 1 && (parts->array->space == SPACE_SHARED || is_global(parts->array)))
        count_broadcast(counters, parts);
    if (traffic_measure(warp, parts, n, true, &traffic))
        count_request(&count->shared, traffic.bytes, traffic.cost, traffic.conflicts);
    if (traffic_measure(warp, parts, n, false, &traffic)) {
        count_global(counters, warp, parts->access, traffic.bytes, traffic.cost);
        count->distinct_bytes += MIN(distinct_bytes, traffic.bytes); /* a cp.async may read less */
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
        if (part->array->space == SPACE_SHARED) {
            count_request(&counters->accesses[part->access->index].shared, pattern->bytes,
                          pattern->wavefronts, pattern->conflicts);
            count_broadcast(counters, part);
        } else if (is_global(part->array)) {
            note_array(counters, part);
            count_global(counters, warp, part->access, pattern->bytes,
                         pattern_sectors(pattern, part->offset));
            counters->accesses[part->access->index].distinct_bytes += pattern->distinct_bytes;
            count_broadcast(counters, part);
        } else {
            count_other(counters, warp, part);
        }
    }
}

/* Multiply-adds overlap with a load of the same phase, and a cp.async that is still under way is a
 * load of the next phase too. A load with too few multiply-adds to hide it stalls the warp, which
 * is not held against the loads that come before its first. */
static void end_phase(Counters *counters, const Warp *warp)
{
    WarpCount *count = &counters->warps[warp->index];
    if (count->phase_load_bytes || count->is_loading)
        counters->overlapped_multiply_adds += count->phase_multiply_adds;
    count->is_loading = warp->copies && warp->copies->len;
    const uint64_t hidden = count->phase_multiply_adds / MULTIPLY_ADDS_TO_HIDE_A_BYTE;
    if (count->has_multiplied && !count->is_loading)
        counters->stalled_load_bytes += MAX(count->phase_load_bytes, hidden) - hidden;
    count->has_multiplied |= count->phase_multiply_adds > 0;
    count->phase_multiply_adds = count->phase_load_bytes = 0;
}

/* An mbarrier ends a phase as a block barrier does, unless it is used to wait for copies. Those are
 * completed early here, so we cannot tell which multiply-adds they would overlap. */
static void on_mbarrier(Observer *observer, const Warp *warp, G_GNUC_UNUSED uint32_t lanes,
                        G_GNUC_UNUSED uint32_t address, MbarrierEvent event)
{
    Counters *counters = (Counters *)observer;
    if (event == MBARRIER_PASSED && !warp->copies)
        end_phase(counters, warp);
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
    counters->warps[warp->index].instructions += count->instructions;
    counters->warps[warp->index].iteration += count->ends_iteration;
    counters->warps[warp->index].phase_multiply_adds += lanes * end->multiply_adds;
    if (G_UNLIKELY(end->op == OP_EXIT) && mask == warp->paths.live)
        end_phase(counters, warp);
}

static void end_block(Counters *counters)
{
    Peaks *peaks = &counters->peaks;
    uint64_t read_bytes = 0;
    for (uint32_t w = 0; w < counters->observer.machine->launch->n_warps; w++) {
        WarpCount *warp = &counters->warps[w];
        peaks->warp_instructions = MAX(peaks->warp_instructions, warp->instructions);
        peaks->warp_read_bytes = MAX(peaks->warp_read_bytes, warp->read_bytes);
        read_bytes += warp->read_bytes;
        *warp = (WarpCount){ .iteration = warp->iteration + 1 };
    }
    peaks->block_read_bytes = MAX(peaks->block_read_bytes, read_bytes);
    peaks->block_atomics = MAX(peaks->block_atomics, counters->block_atomics);
    peaks->block_write_bytes = MAX(peaks->block_write_bytes, counters->block_write_bytes);
    counters->block_atomics = counters->block_write_bytes = 0;
}

static void on_block_start(Observer *observer)
{
    Counters *counters = (Counters *)observer;
    end_block(counters);
    counters->blocks++;
    counters->has_first_block |= observer->machine->block == 0;
}

static void add_tally(SimtCounters *line, const Tally *tally, const SegmentCount *count)
{
    line->warp_instructions += count->runs * tally->instructions;
    line->thread_instructions += count->lanes * tally->instructions;
    line->multiply_adds += count->lanes * tally->multiply_adds;
    line->scalar_multiplies += count->lanes * tally->scalar_multiplies;
    line->local_bytes += count->lanes * tally->local_bytes;
    line->local_load_bytes += count->lanes * tally->local_load_bytes;
    line->shuffles += count->runs * tally->shuffles;
    line->matrix_multiply_adds += count->runs * tally->matrix_multiply_adds;
    line->barriers += count->runs * tally->barriers;
}

static uint64_t idle_lanes(const TrafficCount *count, const Access *access)
{
    return count->requests * WARP_SIZE - count->bytes / access->size;
}

static void add_load(SimtCounters *line, const AccessCount *count, const Access *access)
{
    const bool is_wide = access->size >= 16;
    line->idle_read_lanes += idle_lanes(&count->global, access);
    line->global_load_requests += count->global.requests;
    line->global_load_bytes += count->global.bytes;
    line->global_load_sectors += count->global.cost;
    *(is_wide ? &line->global_wide_load_bytes : &line->narrow_read_bytes) += count->global.bytes;
    line->wasted_read_bytes += count->global.waste;
    line->load_waits += count->waits;
    line->broadcast_load_bytes += access->kind == ACCESS_READ ? count->broadcast_bytes : 0;
    line->constant_load_bytes += count->constant_bytes;
    line->local_load_bytes += count->local_bytes;
    line->shared_load_requests += count->shared.requests;
    line->shared_load_bytes += count->shared.bytes;
    line->shared_load_wavefronts += count->shared.cost;
    line->shared_load_conflicts += count->shared.waste;
}

static void add_store(SimtCounters *line, const AccessCount *count)
{
    line->global_store_requests += count->global.requests;
    line->global_store_bytes += count->global.bytes;
    line->global_store_sectors += count->global.cost;
    line->wasted_write_bytes += count->global.waste;
    line->shared_store_requests += count->shared.requests;
    line->shared_store_bytes += count->shared.bytes;
    line->shared_store_wavefronts += count->shared.cost;
    line->shared_store_conflicts += count->shared.waste;
}

static void add_other(SimtCounters *line, const AccessCount *count, const Access *access)
{
    line->atomics += count->atomics;
    line->shared_atomics += count->shared_atomics;
    line->global_atomics += count->atomics - count->shared_atomics;
    line->global_atomic_conflicts += count->global_atomic_conflicts;
    line->shared_atomic_conflicts += count->shared_atomic_conflicts;
    line->kernel_host_bytes += count->host_bytes;
    line->local_bytes += count->local_bytes;
    line->wasted_write_bytes += access->kind == ACCESS_UPDATE ? count->other.waste : 0;
    if (access->kind == ACCESS_UPDATE && !access->is_result_used)
        return;
    line->other_read_bytes += count->other.bytes;
    line->idle_read_lanes += idle_lanes(&count->other, access);
    line->other_read_sectors += count->other.cost;
    line->narrow_read_bytes += count->other.bytes;
    line->wasted_read_bytes += count->other.waste;
    line->wanted_read_bytes += access->kind == ACCESS_WRITE ? 0 : count->distinct_bytes;
}

/* Launches run one after another, so their peaks add up. Each machine of a launch adds what its own
 * peak has over those of the machines before it. */
static void add_peak(uint64_t *total, uint64_t *of_launch, uint64_t of_machine)
{
    *total += MAX(*of_launch, of_machine) - *of_launch;
    *of_launch = MAX(*of_launch, of_machine);
}

static void add_lineless(const Counters *counters, SimtCounters *total)
{
    const Peaks *own = &counters->peaks;
    Peaks *all = &counters->observer.machine->launch->peaks;
    add_peak(&total->longest_warp_instructions, &all->warp_instructions, own->warp_instructions);
    add_peak(&total->busiest_warp_read_bytes, &all->warp_read_bytes, own->warp_read_bytes);
    add_peak(&total->busiest_block_read_bytes, &all->block_read_bytes, own->block_read_bytes);
    add_peak(&total->busiest_block_write_bytes, &all->block_write_bytes, own->block_write_bytes);
    total->busiest_block_atomics = MAX(total->busiest_block_atomics, own->block_atomics);
    add_peak(&total->busiest_address_atomics, &all->address_atomics, own->address_atomics);
    total->launches += counters->has_first_block;
    total->grid_blocks += counters->blocks;
    total->grid_threads += counters->blocks * counters->observer.machine->launch->n_threads;
    total->stalled_load_bytes += counters->stalled_load_bytes;
    total->overlapped_multiply_adds += counters->overlapped_multiply_adds;
    total->unoverlapped_multiplies -= counters->overlapped_multiply_adds;
}

static void add_to_lines(const Counters *counters, const Code *code, SimtCounters *lines)
{
    for (guint i = 0; i < code->tallies->len; i++) {
        const Tally *tally = &g_array_index(code->tallies, Tally, i);
        const SegmentCount *count = &counters->segments[tally->segment];
        add_tally(&lines[tally->line], tally, count);
        lines[0].unoverlapped_multiplies +=
            count->lanes * tally->scalar_multiplies + count->runs * tally->matrix_multiply_adds;
    }
    add_lineless(counters, &lines[0]);
    for (guint i = 0; i < code->accesses->len; i++) {
        const Access *access = &g_array_index(code->accesses, Access, i);
        add_other(&lines[access->line], &counters->accesses[i], access);
        if (access->kind == ACCESS_WRITE)
            add_store(&lines[access->line], &counters->accesses[i]);
        else
            add_load(&lines[access->line], &counters->accesses[i], access);
    }
    for (guint i = 0; i < code->instrs->len; i++) {
        const Instr *instr = &g_array_index(code->instrs, Instr, i);
        if (instr->op == OP_BRANCH && instr->flags & BRANCH_IN_SOURCE) {
            lines[instr->line].branches += counters->segments[instr->detail].runs;
            lines[instr->line].divergent_branches += counters->segments[instr->detail].divergent;
        }
    }
}

/* Of the launcher, only its instructions and what it reads of the device's memory are kept. */
static void add_launcher(const Counters *counters, const Code *code, SimtRun *run)
{
    for (uint32_t i = 0; i < code->n_segments; i++)
        run->launcher_instructions +=
            counters->segments[i].runs * counters->segments[i].instructions;
    g_array_index(run->lines, SimtCounters, 0).copied_bytes += counters->warps[0].read_bytes;
}

static void finish(Observer *observer)
{
    Counters *counters = (Counters *)observer;
    const Machine *machine = observer->machine;
    const Code *code = machine->code;
    SimtRun *run = machine->run;
    g_array_set_size(run->lines, MAX(run->lines->len, MAX(code->n_lines, 1)));
    if (machine->launch->is_host) {
        add_launcher(counters, code, run);
    } else if (!machine->launch->is_abandoned) {
        if (machine->launch->touched)
            g_hash_table_foreach(counters->touched, add_touch, machine->launch->touched);
        end_block(counters);
        add_to_lines(counters, code, &g_array_index(run->lines, SimtCounters, 0));
    }
    g_hash_table_unref(counters->touched);
    g_free(counters->segments);
    g_free(counters->accesses);
    g_free(counters->waited_in);
}

void counters_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .segment = on_segment,
        .accesses = on_accesses,
        .barrier_arrive = on_barrier,
        .mbarrier = on_mbarrier,
        .finish = finish,
    };
    Counters *counters = machine_attach(machine, &ops, sizeof *counters);
    counters->touched = g_hash_table_new(NULL, NULL);
    counters->segments = g_new0(SegmentCount, machine->code->n_segments);
    counters->accesses = g_new0(AccessCount, machine->code->accesses->len);
    for (guint i = 0; i < machine->code->tallies->len; i++) {
        const Tally *tally = &g_array_index(machine->code->tallies, Tally, i);
        counters->segments[tally->segment].instructions += tally->instructions;
    }
    for (guint pc = 0; pc < machine->code->instrs->len; pc++)
        if (instr_may_jump_back(machine->code, pc))
            counters->segments[machine->instrs[pc].detail].ends_iteration = true;
    counters->waited_in = g_new0(uint64_t, (machine->code->n_batches + 1) * MAX_WARPS);
    if (machine->run->options.forgets_shared)
        forgetting_attach(machine);
}

/* The bytes of the sectors around a range that lie outside it. */
static uint64_t waste_around(uint64_t address, uint32_t size)
{
    return address % SECTOR_BYTES + -(address + size) % SECTOR_BYTES;
}

SimtCounters *counters_of_no_line(GArray *lines)
{
    g_array_set_size(lines, MAX(lines->len, 1));
    return &g_array_index(lines, SimtCounters, 0);
}

void counters_add_copy(GArray *lines, const SimtTransfer *copy)
{
    const uint32_t size = (uint32_t)copy->size;
    SimtCounters *total = counters_of_no_line(lines);
    if (is_global(copy->from) || copy->from->space == SPACE_CONSTANT) {
        total->copied_bytes += size;
        total->wanted_read_bytes += size;
        total->wasted_read_bytes += waste_around(copy->from_offset, size);
    }
    if (is_global(copy->to))
        total->wasted_write_bytes += waste_around(copy->to_offset, size);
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

void simt_counters_add(SimtCounters *total, const SimtCounters *more)
{
    const uint64_t most_atomics = MAX(total->busiest_block_atomics, more->busiest_block_atomics);
#define ADD(name) total->name += more->name;
    SIMT_COUNTERS(ADD)
    total->busiest_block_atomics = most_atomics;
}

void counters_add_lines(GArray *total, const GArray *more)
{
    g_array_set_size(total, MAX(total->len, more->len));
    for (guint i = 0; i < more->len; i++)
        simt_counters_add(&g_array_index(total, SimtCounters, i),
                          &g_array_index(more, SimtCounters, i));
}

SimtCounters counters_total(const GArray *lines)
{
    SimtCounters total = { 0 };
    for (guint i = 0; i < lines->len; i++)
        simt_counters_add(&total, &g_array_index(lines, SimtCounters, i));
    return total;
}

SimtCounters simt_run_counters(const SimtRun *run)
{
    return counters_total(run->lines);
}
