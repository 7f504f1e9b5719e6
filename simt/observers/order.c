#include "simt/observers/order.h"

/* The accesses that `count` threads, from `first` on, made before `time`. */
typedef struct {
    uint32_t first, count, time;
} Fact;

/* The Facts that someone is ordered after. NULL is empty. */
typedef GArray Known;

typedef struct {
    uint32_t time;                     /* of the latest __syncwarp of all live lanes */
    uint32_t (*lane_times)[WARP_SIZE]; /* [knower][known], after a partial one; or NULL */
    Known *known;
    Known *fenced; /* what the latest fence made ready to publish */
} WarpOrder;

typedef struct {
    Known *arriving, *completed;
} MbarrierOrder;

struct Order {
    Observer observer;
    uint32_t block_time;
    WarpOrder warps[MAX_WARPS];
    Known *barriers[BARRIER_COUNT_LIMIT];
    GHashTable *mbarriers; /* a shared address, to its MbarrierOrder */
    GHashTable *published; /* an address, to what is Known by whoever reads it atomically */
};

static void known_clear(Known **known)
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

static void known_join(Known **into, const Known *from)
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

static void forget_block(Order *order)
{
    for (uint32_t w = 0; w < order->observer.machine->launch->n_warps; w++) {
        g_clear_pointer(&order->warps[w].lane_times, g_free);
        known_clear(&order->warps[w].known);
        known_clear(&order->warps[w].fenced);
    }
    for (uint32_t b = 0; b < BARRIER_COUNT_LIMIT; b++)
        known_clear(&order->barriers[b]);
    g_hash_table_remove_all(order->mbarriers);
}

static void on_block_start(Observer *observer)
{
    Order *order = (Order *)observer;
    forget_block(order);
    order->block_time = ++observer->machine->run->time;
}

static void join_all_warps(Order *order)
{
    Machine *machine = order->observer.machine;
    WarpOrder *first = &order->warps[0];
    for (uint32_t w = 1; w < machine->launch->n_warps; w++) {
        join_at_cost(machine, &first->known, order->warps[w].known);
        join_at_cost(machine, &first->fenced, order->warps[w].fenced);
    }
    for (uint32_t w = 1; w < machine->launch->n_warps; w++) {
        join_at_cost(machine, &order->warps[w].known, first->known);
        join_at_cost(machine, &order->warps[w].fenced, first->fenced);
    }
    order->block_time = ++machine->run->time;
}

/* The latest time that any of `lanes` knows of lane `known`, through partial syncs. */
static uint32_t lane_time(const WarpOrder *order, uint32_t lanes, uint32_t known)
{
    uint32_t time = 0;
    EACH_ACTIVE_LANE (l, order->lane_times ? lanes : 0)
        time = MAX(time, order->lane_times[l][known]);
    return time;
}

static void on_warp_sync(Observer *observer, const Warp *warp, uint32_t lanes)
{
    WarpOrder *order = &((Order *)observer)->warps[warp->index];
    const uint32_t now = ++observer->machine->run->time;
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
    observer->machine->unpaid += 32;
}

/* Adds all that is ordered before `lanes` to `into`. */
static void release(const Order *order, const Warp *warp, uint32_t lanes, Known **into)
{
    Machine *machine = order->observer.machine;
    const WarpOrder *own = &order->warps[warp->index];
    const uint32_t now = ++machine->run->time;
    const uint32_t first = machine_thread(machine, warp, 0);
    const uint32_t block_time = order->block_time;
    const uint32_t warp_time = lanes == warp->paths.live ? now : own->time;
    learn(into, (Fact){ first - warp->index * WARP_SIZE, machine->launch->n_warps * WARP_SIZE,
                        block_time });
    if (warp_time > block_time)
        learn(into, (Fact){ first, WARP_SIZE, warp_time });
    EACH_LANE (l) {
        const uint32_t time = lanes >> l & 1 ? now : lane_time(own, lanes, l);
        if (time > MAX(warp_time, block_time))
            learn(into, (Fact){ first + l, 1, time });
    }
    join_at_cost(machine, into, own->known);
}

static void on_barrier_arrive(Observer *observer, const Warp *warp, const Barrier *barrier)
{
    Order *order = (Order *)observer;
    if (barrier->site->flags & HAS_COUNT)
        release(order, warp, warp->paths.live,
                &order->barriers[barrier - observer->machine->barriers]);
}

static void on_barrier_release(Observer *observer, const Barrier *barrier)
{
    Order *order = (Order *)observer;
    Known **known = &order->barriers[barrier - observer->machine->barriers];
    if (barrier->waiting == observer->machine->live_warps && !barrier->expected)
        join_all_warps(order);
    EACH_ACTIVE_LANE (w, barrier->waiting)
        known_join(&order->warps[w].known, *known);
    known_clear(known);
}

static void mbarrier_order_free(gpointer data)
{
    MbarrierOrder *barrier = data;
    known_clear(&barrier->arriving);
    known_clear(&barrier->completed);
    g_free(barrier);
}

static void on_mbarrier(Observer *observer, const Warp *warp, uint32_t lanes, uint32_t address,
                        MbarrierEvent event)
{
    Order *order = (Order *)observer;
    MbarrierOrder *barrier = g_hash_table_lookup(order->mbarriers, GUINT_TO_POINTER(address));
    if (event == MBARRIER_CREATED)
        g_hash_table_insert(order->mbarriers, GUINT_TO_POINTER(address), g_new0(MbarrierOrder, 1));
    else if (event == MBARRIER_ARRIVED)
        release(order, warp, lanes, &barrier->arriving);
    else if (event == MBARRIER_COMPLETED)
        known_join(&barrier->completed, barrier->arriving);
    else
        known_join(&order->warps[warp->index].known, barrier->completed);
}

void order_fence(Order *order, const Warp *warp)
{
    release(order, warp, warp->paths.mask, &order->warps[warp->index].fenced);
}

static void on_fence(Observer *observer, const Warp *warp, G_GNUC_UNUSED const Instr *instr)
{
    order_fence((Order *)observer, warp);
}

bool order_has_fenced(const Order *order, const Warp *warp)
{
    return order->warps[warp->index].fenced;
}

uint32_t order_block_time(const Order *order)
{
    return order->block_time;
}

void order_publish(Order *order, const Warp *warp, uint64_t address)
{
    if (!order_has_fenced(order, warp))
        return;
    Known *known = g_hash_table_lookup(order->published, &address);
    const bool is_new = !known;
    join_at_cost(order->observer.machine, &known, order->warps[warp->index].fenced);
    if (is_new) {
        g_hash_table_insert(order->published, g_memdup2(&address, sizeof address), known);
        order->observer.machine->unpaid += 32;
    }
}

void order_acquire(Order *order, const Warp *warp, uint64_t address)
{
    if (g_hash_table_size(order->published) > 0)
        join_at_cost(order->observer.machine, &order->warps[warp->index].known,
                     g_hash_table_lookup(order->published, &address));
}

bool order_precedes(const Order *order, const Warp *warp, uint32_t lane, uint32_t thread,
                    uint32_t time)
{
    const Machine *machine = order->observer.machine;
    const uint32_t first = machine_thread(machine, warp, 0);
    const WarpOrder *own = &order->warps[warp->index];
    if (time < order->block_time &&
        thread - (first - warp->index * WARP_SIZE) < machine->launch->n_warps * WARP_SIZE)
        return true;
    if (thread - first < WARP_SIZE &&
        time < MAX(own->time, lane_time(own, 1U << lane, thread - first)))
        return true;
    for (guint i = 0; own->known && i < own->known->len; i++) {
        const Fact *fact = &g_array_index(own->known, Fact, i);
        if (thread - fact->first < fact->count && time < fact->time)
            return true;
    }
    return false;
}

static void finish(Observer *observer)
{
    Order *order = (Order *)observer;
    forget_block(order);
    g_hash_table_unref(order->mbarriers);
    g_hash_table_unref(order->published);
}

Order *order_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .fence = on_fence,
        .warp_sync = on_warp_sync,
        .barrier_arrive = on_barrier_arrive,
        .barrier_release = on_barrier_release,
        .mbarrier = on_mbarrier,
        .finish = finish,
    };
    Order *order = machine_attach(machine, &ops, sizeof *order);
    order->mbarriers = g_hash_table_new_full(NULL, NULL, NULL, mbarrier_order_free);
    order->published =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref);
    return order;
}
