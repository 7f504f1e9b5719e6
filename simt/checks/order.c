#include "simt/checks/order.h"

#include "simt/machine/exec.h"

typedef struct {
    uint32_t first, count, time;
} Fact;

void known_clear(Known **known)
{
    g_clear_pointer(known, g_array_unref);
}

static int64_t compare_facts(const Fact *a, const Fact *b)
{
    return a->first != b->first ? (int64_t)a->first - b->first : (int64_t)a->count - b->count;
}

/* Facts are kept in order of their range, one for each. */
static void learn(Known **known, Fact fact)
{
    if (!*known)
        *known = g_array_new(FALSE, FALSE, sizeof(Fact));
    Fact *facts = (Fact *)(void *)(*known)->data;
    guint low = 0;
    for (guint high = (*known)->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (compare_facts(&facts[middle], &fact) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < (*known)->len && compare_facts(&facts[low], &fact) == 0)
        facts[low].time = MAX(facts[low].time, fact.time);
    else
        g_array_insert_val(*known, low, fact);
}

void known_join(Known **into, const Known *from)
{
    if (from && !*into)
        *into = g_array_copy((GArray *)from);
    else
        for (guint i = 0; from && i < from->len; i++)
            learn(into, g_array_index(from, Fact, i));
}

/* Long lists of facts take long to join, so they count against the budget. */
static void join_at_cost(Machine *machine, Known **into, const Known *from)
{
    machine->unpaid += from ? from->len / 4 : 0;
    known_join(into, from);
}

void order_init(Order *order)
{
    order->published =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref);
}

void order_clear(Order *order)
{
    g_hash_table_unref(order->published);
}

void warp_order_clear(WarpOrder *order)
{
    g_clear_pointer(&order->lane_times, g_free);
    known_clear(&order->known);
    known_clear(&order->fenced);
}

void order_enter_block(Machine *machine)
{
    for (uint32_t w = 0; w < machine->launch->n_warps; w++)
        warp_order_clear(&machine->warps[w].order);
    machine->order.block_time = ++machine->run->time;
}

void order_block_barrier(Machine *machine)
{
    WarpOrder *first = &machine->warps[0].order;
    for (uint32_t w = 1; w < machine->launch->n_warps; w++) {
        join_at_cost(machine, &first->known, machine->warps[w].order.known);
        join_at_cost(machine, &first->fenced, machine->warps[w].order.fenced);
    }
    for (uint32_t w = 1; w < machine->launch->n_warps; w++) {
        join_at_cost(machine, &machine->warps[w].order.known, first->known);
        join_at_cost(machine, &machine->warps[w].order.fenced, first->fenced);
    }
    machine->order.block_time = ++machine->run->time;
}

/* The latest time that any of `lanes` knows of lane `known`, through partial syncs. */
static uint32_t lane_time(const WarpOrder *order, uint32_t lanes, uint32_t known)
{
    uint32_t time = 0;
    EACH_ACTIVE_LANE (l, order->lane_times ? lanes : 0)
        time = MAX(time, order->lane_times[l][known]);
    return time;
}

void order_warp_sync(Machine *machine, Warp *warp, uint32_t lanes)
{
    WarpOrder *order = &warp->order;
    if (!machine->is_careful)
        return;
    const uint32_t now = ++machine->run->time;
    if (lanes == warp->paths.live) {
        order->time = now;
        return;
    }
    if (!order->lane_times)
        order->lane_times = g_malloc0_n(WARP_SIZE, sizeof *order->lane_times);
    EACH_LANE (known) {
        const uint32_t time = lanes >> known & 1 ? now : lane_time(order, lanes, known);
        EACH_ACTIVE_LANE (l, lanes)
            order->lane_times[l][known] = time;
    }
    warp->fuel -= 32;
}

void order_release(Machine *machine, const Warp *warp, uint32_t lanes, Known **into)
{
    const uint32_t now = ++machine->run->time;
    const uint32_t first = machine_thread(machine, warp, 0);
    const uint32_t block_time = machine->order.block_time;
    const uint32_t warp_time = lanes == warp->paths.live ? now : warp->order.time;
    learn(into, (Fact){ first - warp->index * WARP_SIZE, machine->launch->n_warps * WARP_SIZE,
                        block_time });
    if (warp_time > block_time)
        learn(into, (Fact){ first, WARP_SIZE, warp_time });
    EACH_LANE (l) {
        const uint32_t time = lanes >> l & 1 ? now : lane_time(&warp->order, lanes, l);
        if (time > MAX(warp_time, block_time))
            learn(into, (Fact){ first + l, 1, time });
    }
    join_at_cost(machine, into, warp->order.known);
}

void order_publish(Machine *machine, const Warp *warp, uint64_t address)
{
    if (!warp->order.fenced)
        return;
    Known *known = g_hash_table_lookup(machine->order.published, &address);
    const bool is_new = !known;
    join_at_cost(machine, &known, warp->order.fenced);
    if (is_new) {
        g_hash_table_insert(machine->order.published, g_memdup2(&address, sizeof address), known);
        machine->unpaid += 32;
    }
}

void order_acquire(Machine *machine, Warp *warp, uint64_t address)
{
    if (g_hash_table_size(machine->order.published) > 0)
        join_at_cost(machine, &warp->order.known,
                     g_hash_table_lookup(machine->order.published, &address));
}

bool order_precedes(const Machine *machine, const Warp *warp, uint32_t lane, uint32_t thread,
                    uint32_t time)
{
    const uint32_t first = machine_thread(machine, warp, 0);
    const WarpOrder *order = &warp->order;
    if (time < machine->order.block_time &&
        thread - (first - warp->index * WARP_SIZE) < machine->launch->n_warps * WARP_SIZE)
        return true;
    if (thread - first < WARP_SIZE &&
        time < MAX(order->time, lane_time(order, 1U << lane, thread - first)))
        return true;
    for (guint i = 0; order->known && i < order->known->len; i++) {
        const Fact *fact = &g_array_index(order->known, Fact, i);
        if (thread - fact->first < fact->count && time < fact->time)
            return true;
    }
    return false;
}

void exec_fence(Machine *machine, Warp *warp, G_GNUC_UNUSED const Instr *instr)
{
    if (machine->is_careful)
        order_release(machine, warp, warp->paths.mask, &warp->order.fenced);
}
