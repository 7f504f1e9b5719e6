#include "timing/memory.h"

/* How many cycles of work each queue holds before it stops the one that feeds it. */
#define L2_QUEUE 1000.0
#define DRAM_QUEUE 2000.0
#define ATOMIC_QUEUE 2000.0

/* One SM by itself can move this much to and from L2. */
static const RequestCost port_read = { 1, 0, 0.5 };
static const RequestCost port_write = { 1, 0, 1 };

#define FILL_CYCLES 0.5         /* of L1, to store a line that comes from L2 */
#define SWAP_CYCLES 3.0         /* of L1, for one trip of an emulated atomic */
#define SWAP_LOOP_CYCLES 70.0   /* how long that trip takes: a load, then a swap */
#define CONTENDED_LANES 4       /* with this many at one address, the other warps are there too */
#define CONSTANT_CYCLES 2.0     /* for each address */
#define DRAM_LOAD_MEMORY 4000.0 /* cycles, over which DRAM's load is averaged */

/* Local memory stays in L2 unless all the threads' together is too much for it. */
static DramRates local_rates(const SmSetup *setup)
{
    const double bytes = MAX(setup->local_bytes, 1);
    const double written = SECTOR_BYTES * MAX(1 - setup->chip->l2_dirty_bytes / bytes, 0);
    const double read = SECTOR_BYTES * MAX(1 - setup->chip->l2_bytes / bytes, 0);
    return (DramRates){ read, written, read, written, read / SECTOR_BYTES, false };
}

void memory_init(SmMemory *memory, const SmSetup *setup, SmResult *result)
{
    const GridTraffic *traffic = setup->traffic;
    *memory = (SmMemory){
        .setup = setup,
        .result = result,
        .l2_scale = 1 / (setup->share * setup->chip->device->sms),
        .dram_cycles_per_byte = 1 / (setup->share * setup->chip->dram_rate),
        .atomic_cycles_per_pass =
            traffic->atomic_cycles / MAX(traffic->atomic_passes, 1) / setup->share,
        .local_rates = local_rates(setup),
        .debts = g_new0(DramDebt, setup->sample->groups->len + 2),
    };
    cache_init(&memory->l1, setup->l1_bytes);
}

void memory_clear(SmMemory *memory)
{
    cache_clear(&memory->l1);
    g_free(memory->debts);
}

/* The blocks on an SM share data through L1 only if they lie close in the grid. The SMs take blocks
 * in turn, so each gets one from every stretch of as many blocks as there are SMs. */
void memory_place_block(const SmMemory *memory, const BlockTrace *trace, uint32_t count,
                        SmPlace *place)
{
    const LaunchSample *sample = memory->setup->sample;
    const uint64_t sms = memory->setup->chip->device->sms;
    const uint64_t offset = count < memory->setup->resident ? 0 : mix_bits(count) % sms;
    const uint64_t block = (count * sms + offset) % sample->n_blocks;
    for (guint g = 0; g < sample->groups->len; g++) {
        const SiteGroup *group = sample_group(sample, g);
        if (group->kind == SHIFT_LINEAR) {
            const int64_t bytes =
                sample_shift(sample, group, block) - sample_shift(sample, group, trace->block);
            place->moves[g] = bytes / LINE_BYTES;
        } else {
            place->moves[g] =
                sample_site_moves(sample, group->site) ? (int64_t)place->use << 46 : 0;
        }
    }
}

double memory_pass(SmMemory *memory, double time, double cycles, double weight)
{
    memory->result->pipe_cycles[PIPE_MEMORY] += cycles * weight;
    return memory->l1_free = MAX(memory->l1_free, time) + cycles;
}

double memory_drained(const SmMemory *memory)
{
    return MAX(MAX(memory->l1_free, memory->l2_free), MAX(memory->dram_free, memory->atomic_free));
}

/* An access to global or local memory, on its way. */
typedef struct {
    SmMemory *memory;
    const MemoryRequest *request;
    const AccessSite *site; /* NULL for a spill */
    const DramRates *rates;
    DramDebt *debt;
    bool is_local, is_coalesced;
    double time;      /* at which it leaves L1 */
    uint64_t page;    /* the latest that it has asked DRAM for */
    double dram_wait; /* for that page; negative until it is drawn */
    double l2_cycles;
} Journey;

/* A random number with an exponential distribution and a mean of 1. The logarithm is a parabola
 * between powers of two, which keeps the result the same on every machine. */
static double draw_exponential(SmMemory *memory)
{
    const uint32_t bits = (uint32_t)mix_bits(++memory->n_draws) | 1;
    const int zeros = __builtin_clz(bits);
    const double fraction = (double)(bits << zeros) / 0x1p31 - 1;
    return 0.6931 * (zeros + 1 - fraction - 0.34 * fraction * (1 - fraction));
}

static double pass_l2(Journey *journey, bool writes, double sectors, double requests)
{
    SmMemory *memory = journey->memory;
    const Chip *chip = memory->setup->chip;
    const double weight = journey->request->weight;
    const double each = sectors / requests;
    const double cycles =
        requests *
        MAX(request_cycles(writes ? chip->l2_write : chip->l2_read, each) * memory->l2_scale,
            request_cycles(writes ? port_write : port_read, each));
    memory->l2_free = MAX(memory->l2_free, journey->time) + cycles;
    memory->l1_free = MAX(memory->l1_free, memory->l2_free - L2_QUEUE);
    journey->l2_cycles += cycles;
    memory->result->l2_cycles += cycles * weight;
    *(writes ? &memory->result->l2_write_sectors : &memory->result->l2_read_sectors) +=
        sectors * weight;
    return memory->l2_free;
}

static double pass_dram(const Journey *journey, double time, double bytes)
{
    SmMemory *memory = journey->memory;
    const double cycles = bytes * memory->dram_cycles_per_byte;
    memory->dram_free = MAX(memory->dram_free, time) + cycles;
    memory->l2_free = MAX(memory->l2_free, memory->dram_free - DRAM_QUEUE);
    memory->result->dram_cycles += cycles * journey->request->weight;
    const double elapsed = memory->dram_free - memory->dram_load_time;
    memory->dram_load =
        (memory->dram_load * DRAM_LOAD_MEMORY + cycles) / (DRAM_LOAD_MEMORY + elapsed);
    memory->dram_load_time = memory->dram_free;
    return memory->dram_free - cycles;
}

/* Fetches sectors that L1 lacks, and returns when they come. */
static double fetch(Journey *journey, uint64_t page, double sectors, double requests)
{
    SmMemory *memory = journey->memory;
    const Chip *chip = memory->setup->chip;
    DramDebt *debt = journey->debt;
    const double at_l2 = pass_l2(journey, false, sectors, requests);
    if (debt->slow_sectors < sectors / 2)
        return at_l2 + chip->l2_latency;
    const double most =
        journey->is_coalesced ? SECTOR_BYTES + DRAM_PAGE_COST / 32 : DRAM_LEAST_PAGE_COST;
    const double cost = MIN(debt->read_cost, sectors * most);
    debt->slow_sectors -= sectors;
    debt->read_cost -= cost;
    const double at_dram = pass_dram(journey, at_l2, cost);
    if (journey->dram_wait < 0 || page != journey->page)
        journey->dram_wait =
            draw_exponential(memory) *
            (DRAM_IDLE_WAIT + (DRAM_BUSY_WAIT - DRAM_IDLE_WAIT) * memory->dram_load);
    journey->page = page;
    return at_dram + chip->dram_latency + journey->dram_wait;
}

static double load_piece(Journey *journey, uint64_t line, const LinePiece *piece)
{
    enum { MOST_DEBT = 256 }; /* sectors */
    SmMemory *memory = journey->memory;
    DramDebt *debt = journey->debt;
    const double weight = journey->request->weight;
    const uint32_t count = sector_count(piece->sectors);
    debt->slow_sectors = MIN(debt->slow_sectors + journey->rates->slow_sectors * count, MOST_DEBT);
    debt->read_cost =
        MIN(debt->read_cost + journey->rates->read_cost * count, MOST_DEBT * DRAM_LEAST_PAGE_COST);
    memory->result->dram_read_bytes += journey->rates->read_bytes * count * weight;
    memory->result->load_sectors += count * weight;
    if (journey->site && journey->site->skips_l1)
        return fetch(journey, line / PAGE_LINES, count, 1);
    CacheLine *place = cache_place(&memory->l1, line);
    cache_take(&memory->l1, place, line);
    double missing = sector_count(piece->sectors & ~place->valid);
    memory->result->l1_hit_sectors += (count - missing) * weight;
    place->valid |= piece->sectors;
    if (journey->is_coalesced) {
        missing = MIN(missing, memory->allowance);
        memory->allowance -= missing;
    }
    if (missing > 0) {
        const double requests = journey->is_coalesced ? missing / LINE_SECTORS : 1;
        const double arrives =
            fetch(journey, journey->is_coalesced ? 0 : line / PAGE_LINES, missing, requests);
        place->arrives = MAX(place->arrives, arrives);
        memory_pass(memory, 0, FILL_CYCLES * requests, weight);
    }
    return place->arrives;
}

/* Stores go through to L2. Nothing waits for them, except the accesses behind them. */
static double store_piece(Journey *journey, uint64_t line, const LinePiece *piece)
{
    SmMemory *memory = journey->memory;
    const DramRates *rates = journey->rates;
    const bool is_atomic = journey->request->op->kind == ISSUE_ATOMIC;
    const double weight = journey->request->weight;
    const double count =
        journey->is_coalesced ? piece->bytes / (double)SECTOR_BYTES : sector_count(piece->sectors);
    const double passes = is_atomic ? piece->passes : count;
    const double requests = journey->is_coalesced ? count / LINE_SECTORS : passes / count;
    double done = pass_l2(journey, true, passes, requests);
    const double cost =
        journey->is_coalesced ? MIN(rates->write_cost, SECTOR_BYTES + 1) : rates->write_cost;
    if (cost > 0)
        pass_dram(journey, done, cost * count);
    memory->result->dram_write_bytes += rates->write_bytes * count * weight;
    memory->result->dram_read_bytes +=
        rates->is_only_written ? rates->read_bytes * count * weight : 0;
    if (is_atomic) {
        const double cycles = memory->atomic_cycles_per_pass * passes;
        done = memory->atomic_free = MAX(memory->atomic_free, done) + cycles;
        memory->l2_free = MAX(memory->l2_free, done - ATOMIC_QUEUE);
        memory->result->atomic_cycles += cycles * weight;
        memory->result->lines[journey->request->op->line].atomic_cycles += cycles * weight;
    } else if (journey->is_local || piece->bytes == SECTOR_BYTES * sector_count(piece->sectors)) {
        CacheLine *place = cache_place(&memory->l1, line);
        cache_take(&memory->l1, place, line);
        place->valid |= piece->sectors;
    }
    return done + memory->setup->chip->l2_latency;
}

static bool is_remedied(const SmMemory *memory, RemedyKind kind, const MachineOp *op)
{
    const Remedy *remedy = &memory->setup->remedy;
    return remedy->kind == kind &&
           (remedy->line == op->line || (remedy->other_line && remedy->other_line == op->line));
}

static Journey start_journey(SmMemory *memory, const MemoryRequest *request,
                             const AccessShape *shape)
{
    static const DramRates unknown = { 32, 32, 33, 33, 1, false };
    const LaunchSample *sample = memory->setup->sample;
    const MachineOp *op = request->op;
    Journey journey = { memory, request, .is_local = shape->space == SPACE_LOCAL, .dram_wait = -1 };
    const uint32_t group = request->record ? sample->group_of[op->site] : NO_GROUP;
    journey.site = request->record ? lowered_site(sample->lowered, op->site) : NULL;
    journey.rates = journey.is_local    ? &memory->local_rates
                    : group == NO_GROUP ? &unknown
                                        : &memory->setup->traffic->rates[group];
    journey.debt =
        &memory
             ->debts[group == NO_GROUP || journey.is_local ? sample->groups->len + journey.is_local
                                                           : group];
    journey.is_coalesced = !journey.is_local && is_remedied(memory, REMEDY_COALESCING, op);
    if (journey.is_coalesced)
        memory->allowance = MIN(memory->allowance + shape->least_sectors, 1024);
    const double cycles = journey.is_coalesced ? shape->least_cycles : shape->cycles;
    journey.time = memory_pass(memory, request->time, cycles * memory->setup->chip->l1_interval,
                               request->weight);
    return journey;
}

static void tally_journey(const Journey *journey, const AccessShape *shape)
{
    SmResult *result = journey->memory->result;
    const double weight = journey->request->weight;
    if (journey->is_local) {
        result->local_l1_cycles += shape->cycles * weight;
        result->local_l2_cycles += journey->l2_cycles * weight;
    } else if (shape->n_sectors >= 2 * shape->least_sectors) {
        const double wasted = 1 - (double)shape->least_sectors / shape->n_sectors;
        result->lines[journey->request->op->line].scatter_cycles +=
            (shape->cycles - shape->least_cycles + journey->l2_cycles * wasted) * weight;
    }
}

static double access_lines(SmMemory *memory, const MemoryRequest *request, const AccessShape *shape,
                           const LinePiece *pieces)
{
    const MachineOp *op = request->op;
    Journey journey = start_journey(memory, request, shape);
    uint64_t line = request->record ? request->record->address / LINE_BYTES : op->number;
    const uint32_t group = request->record ? memory->setup->sample->group_of[op->site] : NO_GROUP;
    if (journey.is_local) /* each warp has its own */
        line += (uint64_t)(request->warp + 1) << 24;
    else
        line += group == NO_GROUP ? (uint64_t)request->place->use << 46
                                  : (uint64_t)request->place->moves[group];
    const bool loads =
        op->kind == ISSUE_LOAD || op->kind == ISSUE_COPY || op->kind == ISSUE_SPILL_LOAD;
    double done = journey.time + memory->setup->chip->l1_latency - 1;
    for (const LinePiece *piece = pieces; piece < pieces + shape->n_pieces; piece++) {
        const double arrives =
            (loads ? load_piece : store_piece)(&journey, line + (uint64_t)piece->line, piece);
        done = MAX(done, arrives);
    }
    tally_journey(&journey, shape);
    if (op->kind == ISSUE_COPY)
        memory_pass(memory, 0, op->words, request->weight);
    return done;
}

static double access_shared(SmMemory *memory, const MemoryRequest *request,
                            const AccessShape *shape)
{
    const Chip *chip = memory->setup->chip;
    const MachineOp *op = request->op;
    LineTally *line = &memory->result->lines[op->line];
    const bool is_atomic = op->kind == ISSUE_ATOMIC && shape->most_at_address;
    const bool is_ideal = is_remedied(memory, is_atomic ? REMEDY_ATOMICS : REMEDY_CONFLICTS, op);
    double cycles = is_ideal ? shape->least_cycles : shape->cycles;
    double latency = shape->space == SPACE_CONSTANT ? CONSTANT_LATENCY : chip->shared_latency - 1;
    if (shape->space == SPACE_CONSTANT)
        cycles *= CONSTANT_CYCLES;
    if (is_atomic) {
        const AccessSite *site = lowered_site(memory->setup->sample->lowered, op->site);
        const double lanes = is_ideal ? 1 : shape->most_at_address;
        const double rivals = lanes >= CONTENDED_LANES ? memory->setup->sample->n_warps : 1;
        if (site->is_emulated) {
            cycles = MAX(2 * cycles, lanes * SWAP_CYCLES * (rivals + 1) / 2);
            latency += lanes * SWAP_LOOP_CYCLES;
        }
        line->atomic_cycles += (cycles - 1) * request->weight;
    } else if (shape->space == SPACE_CONSTANT) {
        memory->result->constant_cycles += cycles * request->weight;
    } else {
        line->conflict_cycles += (cycles - shape->least_cycles) * request->weight;
    }
    /* A narrow L1 still serves shared memory's 32 banks in a cycle. */
    return memory_pass(memory, request->time, cycles, request->weight) + latency;
}

double memory_access(SmMemory *memory, const MemoryRequest *request)
{
    static const AccessShape spill = { SPACE_LOCAL, 1, LINE_SECTORS, LINE_SECTORS, 1, 1, 1, 0 };
    static const LinePiece whole_line = { 0, 15, LINE_BYTES, 0 };
    const ShapeTable *shapes = &memory->setup->sample->shapes;
    const AccessShape *shape = request->record ? shape_at(shapes, request->record->shape) : &spill;
    if (shape->space == SPACE_SHARED || shape->space == SPACE_CONSTANT)
        return access_shared(memory, request, shape);
    if (shape->space == SPACE_LOCAL && memory->setup->remedy.kind == REMEDY_LOCAL)
        return request->time;
    if (request->op->kind == ISSUE_ATOMIC && is_remedied(memory, REMEDY_ATOMICS, request->op))
        return memory_pass(memory, request->time, 1, request->weight);
    const double done = access_lines(memory, request, shape,
                                     request->record ? shape_pieces(shapes, shape) : &whole_line);
    return is_remedied(memory, REMEDY_LOADS, request->op)
               ? MIN(done, memory->l1_free + memory->setup->chip->l1_latency)
               : done;
}
