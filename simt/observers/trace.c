/* Turns what the machine does into the SimtEvents that `warptutor trace` is drawn from. */
#include "simt/observers/observers.h"

#include <string.h>

typedef struct {
    Observer observer;
    LineVisits visits;
} TraceObserver;

/* Completes an event with where it happened, and passes it on. */
static void send(const Observer *observer, const Warp *warp, const Instr *instr, SimtEvent event)
{
    const Machine *machine = observer->machine;
    event.launch = machine->launch->index;
    event.block = machine->block;
    event.warp = warp->index;
    event.line = instr->line;
    event.site = (uint32_t)(instr - machine->instrs);
    event.mask = event.mask ? event.mask : warp->paths.mask;
    event.present = warp->present;
    event.clock = warp_clock(warp);
    machine->run->options.observe(&event, machine->run->options.observer_data);
}

void visits_reset(LineVisits *visits, const Machine *machine)
{
    memset(visits->warps, 0, machine->launch->n_warps * sizeof *visits->warps);
}

/* A loop that is written on one line starts that line again at each trip. */
uint32_t visits_note(LineVisits *visits, const Warp *warp, const Instr *instr)
{
    WarpVisits *mine = &visits->warps[warp->index];
    const uint32_t mask = warp->paths.mask;
    const bool is_loop_head = instr->flags;
    uint32_t starting = is_loop_head ? mask & ~mine->on_new_line : 0;
    EACH_ACTIVE_LANE (l, mask) {
        starting |= (uint32_t)(mine->lines[l] != instr->line) << l;
        mine->lines[l] = instr->line;
    }
    mine->on_new_line = is_loop_head ? mine->on_new_line & ~mask : mine->on_new_line | starting;
    EACH_ACTIVE_LANE (l, starting)
        mine->latest[l] = mine->count;
    mine->count += starting != 0;
    return starting;
}

RunPlace visits_place(const LineVisits *visits, const Machine *machine, const Warp *warp,
                      uint32_t lane)
{
    const WarpVisits *mine = &visits->warps[warp->index];
    return (RunPlace){ machine->block,    machine->launch->index, mine->latest[lane],
                       mine->lines[lane], (uint8_t)warp->index,   (uint8_t)lane };
}

static void on_block_start(Observer *observer)
{
    visits_reset(&((TraceObserver *)observer)->visits, observer->machine);
}

static void on_line(Observer *observer, const Warp *warp, const Instr *instr)
{
    const uint32_t starting = visits_note(&((TraceObserver *)observer)->visits, warp, instr);
    if (starting)
        send(observer, warp, instr, (SimtEvent){ .kind = SIMT_EVENT_LINE, .mask = starting });
}

static void on_segment(Observer *observer, const Warp *warp, const Instr *end, uint32_t taken)
{
    const SimtEvent branch = {
        .kind = SIMT_EVENT_BRANCH,
        .taken = taken,
        .in_loop_test = end->flags & (BRANCH_TAKEN_LEAVES_LOOP | BRANCH_OTHER_LEAVES_LOOP),
        .loop_exits = (end->flags & BRANCH_TAKEN_LEAVES_LOOP ? taken : 0) |
                      (end->flags & BRANCH_OTHER_LEAVES_LOOP ? warp->paths.mask & ~taken : 0),
    };
    if (end->op == OP_EXIT)
        send(observer, warp, end, (SimtEvent){ .kind = SIMT_EVENT_EXIT });
    else if (end->flags & BRANCH_IN_SOURCE && !(warp->unset[end->a] & warp->paths.mask))
        send(observer, warp, end, branch);
}

static bool is_next_field(const Machine *machine, const Instr *instr, const Instr *other)
{
    if (other->op != instr->op || other->line != instr->line)
        return false;
    const Access *a = &machine->accesses[instr->detail], *b = &machine->accesses[other->detail];
    return a->address == b->address && a->size == b->size && ABS(a->offset - b->offset) == a->size;
}

/* -G may move a float4 or the like a field at a time, where a GPU makes one wide access. This is
 * how many accesses in a row make up that one. */
static uint32_t count_fields(const Machine *machine, const Instr *instr)
{
    const Instr *first = instr, *last = instr, *end = machine->instrs + machine->code->instrs->len;
    if (instr->op != OP_LOAD && instr->op != OP_STORE)
        return 1;
    while (first > machine->instrs && is_next_field(machine, first, first - 1))
        first--;
    while (last + 1 < end && is_next_field(machine, last, last + 1))
        last++;
    const uint32_t size = machine->accesses[instr->detail].size;
    const uint32_t bytes = (uint32_t)(last - first + 1) * size;
    return size >= 4 && (bytes == 8 || bytes == 16) ? bytes / size : 1;
}

static void send_traffic(const Observer *observer, const Warp *warp, const WarpAccess *parts,
                         uint32_t count, bool is_shared)
{
    Traffic traffic;
    if (!traffic_measure(warp, parts, count, is_shared, &traffic))
        return;
    const uint32_t fields = is_shared ? count_fields(observer->machine, parts->instr) : 1;
    const SimtEvent event = {
        .kind = is_shared ? SIMT_EVENT_SHARED : SIMT_EVENT_GLOBAL,
        .mask = traffic.lanes,
        .array = traffic.array->source.name,
        .offsets = traffic.offsets.lane,
        .size = parts->access->size,
        .cost = traffic.cost,
        .ways = (traffic.ways + fields - 1) / fields,
        .is_store = parts->access->kind == ACCESS_WRITE,
    };
    send(observer, warp, parts->instr, event);
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    for (uint32_t i = 0, count = 0; i < n; i += count) {
        count = traffic_parts(parts + i, n - i);
        send_traffic(observer, warp, parts + i, count, true);
        send_traffic(observer, warp, parts + i, count, false);
    }
}

static void on_barrier(Observer *observer, const Warp *warp, const Instr *instr)
{
    send(observer, warp, instr, (SimtEvent){ .kind = SIMT_EVENT_BARRIER });
}

void trace_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .line = on_line,
        .segment = on_segment,
        .accesses = on_accesses,
        .barrier_reach = on_barrier,
    };
    machine_attach(machine, &ops, sizeof(TraceObserver));
}
