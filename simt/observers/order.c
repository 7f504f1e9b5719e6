#include "simt/observers/order.h"

#include "simt/address.h"

#include <stdlib.h>
#include <string.h>

/* The accesses that the threads from `first` up to `end` made before `time`. */
typedef struct {
    uint32_t first, end, time;
} Fact;

/* The accesses that someone is ordered after: a vector clock, kept as Facts that are in order and
 * do not overlap. It never changes, so it is shared by reference. NULL is empty. */
typedef struct {
    uint32_t count;
    Fact facts[];
} Known;

/* Past this many Facts, neighbours are merged. That can hide a race among more threads than this,
 * but never invents one, and keeps a lock that a whole grid takes from costing quadratic time.
 * Optimised code, which is run at the large sizes, keeps fewer. */
enum { MAX_FACTS = 128, MAX_OPTIMISED_FACTS = 32 };

/* What a warp has learnt, and what its fences have made ready to publish in each ThreadScope. */
typedef struct {
    Known *known, *fenced[SCOPE_COUNT];
    Known *seen; /* what its relaxed reads have met, which its next fence acquires */
} Knowledge;

typedef struct {
    Knowledge has;
    Known *acquired;                   /* the latest, which a spinning warp meets again and again */
    uint32_t time;                     /* of the latest __syncwarp of all live lanes */
    uint32_t (*lane_times)[WARP_SIZE]; /* [knower][known], after a partial one; or NULL */
} WarpOrder;

typedef struct {
    Knowledge arriving, completed;
} MbarrierOrder;

struct Order {
    Observer observer;
    uint32_t block_time;
    WarpOrder warps[MAX_WARPS];
    Knowledge barriers[BARRIER_COUNT_LIMIT];
    GHashTable *mbarriers;              /* a shared address, to its MbarrierOrder */
    GHashTable *published[SCOPE_COUNT]; /* an address, to what is Known by whoever acquires it */
};

static void known_set(Known **known, Known *value)
{
    Known *old = *known;
    *known = value ? g_rc_box_acquire(value) : NULL;
    if (old)
        g_rc_box_release(old);
}

/* Appends a fact, or lengthens the last one. */
static void append(Fact *facts, uint32_t *count, Fact fact)
{
    Fact *last = *count > 0 ? &facts[*count - 1] : NULL;
    if (last && last->end == fact.first && last->time == fact.time)
        last->end = fact.end;
    else
        facts[(*count)++] = fact;
}

/* Gives each thread the later of its two times. Returns 0 if `b` adds nothing to `a`. */
static uint32_t merge(const Fact *a, uint32_t n_a, const Fact *b, uint32_t n_b, Fact *merged)
{
    static const Fact none = { UINT32_MAX, UINT32_MAX, 0 };
    uint32_t count = 0;
    bool adds = false;
    for (uint32_t i = 0, j = 0, at = 0; i < n_a || j < n_b;) {
        const Fact *x = i < n_a ? &a[i] : &none;
        const Fact *y = j < n_b ? &b[j] : &none;
        at = MAX(at, MIN(x->first, y->first));
        const uint32_t x_time = x->first <= at ? x->time : 0;
        const uint32_t y_time = y->first <= at ? y->time : 0;
        const uint32_t end = MIN(x_time ? x->end : x->first, y_time ? y->end : y->first);
        append(merged, &count, (Fact){ at, end, MAX(x_time, y_time) });
        adds |= y_time > x_time;
        at = end;
        i += x->end <= at;
        j += y->end <= at;
    }
    return adds ? count : 0;
}

static void learn(const Order *order, Known **known, const Fact *facts, uint32_t n_facts)
{
    Fact merged[4 * MAX_FACTS];
    const uint32_t n_known = *known ? (*known)->count : 0;
    uint32_t count = merge(*known ? (*known)->facts : NULL, n_known, facts, n_facts, merged);
    machine_charge(order->observer.machine, (n_known + n_facts) / 16);
    const uint32_t most = order->observer.machine->code->is_debug ? MAX_FACTS : MAX_OPTIMISED_FACTS;
    for (; count > most; count = (count + 1) / 2) {
        for (uint32_t i = 0; i < count; i += 2) {
            const Fact *pair = &merged[MIN(i + 1, count - 1)];
            merged[i / 2] = (Fact){ merged[i].first, pair->end, MAX(merged[i].time, pair->time) };
        }
    }
    if (count == 0)
        return;
    known_set(known, NULL);
    *known = g_rc_box_alloc(sizeof(Known) + count * sizeof(Fact));
    (*known)->count = count;
    memcpy((*known)->facts, merged, count * sizeof(Fact));
}

static void known_join(const Order *order, Known **into, Known *from)
{
    if (!*into)
        known_set(into, from);
    else if (from && from != *into)
        learn(order, into, from->facts, from->count);
}

static void knowledge_join(const Order *order, Knowledge *into, const Knowledge *from)
{
    known_join(order, &into->known, from->known);
    known_join(order, &into->seen, from->seen);
    for (ThreadScope scope = 0; scope < SCOPE_COUNT; scope++)
        known_join(order, &into->fenced[scope], from->fenced[scope]);
}

static void knowledge_clear(Knowledge *knowledge)
{
    known_set(&knowledge->known, NULL);
    known_set(&knowledge->seen, NULL);
    for (ThreadScope scope = 0; scope < SCOPE_COUNT; scope++)
        known_set(&knowledge->fenced[scope], NULL);
}

static uint32_t tick(const Order *order)
{
    return ++order->observer.machine->run->time;
}

static void forget_block(Order *order)
{
    for (uint32_t w = 0; w < order->observer.machine->launch->n_warps; w++) {
        g_clear_pointer(&order->warps[w].lane_times, g_free);
        known_set(&order->warps[w].acquired, NULL);
        knowledge_clear(&order->warps[w].has);
    }
    for (uint32_t b = 0; b < BARRIER_COUNT_LIMIT; b++)
        knowledge_clear(&order->barriers[b]);
    g_hash_table_remove_all(order->mbarriers);
    g_hash_table_remove_all(order->published[SCOPE_BLOCK]);
}

static void on_block_start(Observer *observer)
{
    Order *order = (Order *)observer;
    forget_block(order);
    order->block_time = tick(order);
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
    WarpOrder *own = &((Order *)observer)->warps[warp->index];
    const uint32_t now = tick((Order *)observer);
    if (lanes == warp->paths.live) {
        own->time = now;
        return;
    }
    if (!own->lane_times)
        own->lane_times = g_malloc0_n(WARP_SIZE, sizeof *own->lane_times);
    EACH_LANE (known) {
        const uint32_t time = lanes >> known & 1 ? now : lane_time(own, lanes, known);
        EACH_ACTIVE_LANE (l, lanes)
            own->lane_times[l][known] = time;
    }
    machine_charge(observer->machine, WARP_SIZE);
}

/* Adds all that is ordered before `lanes` to `into`. */
static void release(const Order *order, const Warp *warp, uint32_t lanes, Known **into)
{
    const Machine *machine = order->observer.machine;
    const WarpOrder *own = &order->warps[warp->index];
    const uint32_t now = tick(order);
    const uint32_t block = machine_thread(machine, machine->warps, 0);
    const uint32_t first = machine_thread(machine, warp, 0);
    const uint32_t end = block + machine->launch->n_warps * WARP_SIZE;
    const uint32_t warp_time = MAX(own->time, order->block_time);
    Fact facts[WARP_SIZE + 2];
    uint32_t count = 0;
    if (first > block)
        append(facts, &count, (Fact){ block, first, order->block_time });
    EACH_LANE (l) {
        const uint32_t time = lanes >> l & 1 ? now : MAX(lane_time(own, lanes, l), warp_time);
        append(facts, &count, (Fact){ first + l, first + l + 1, time });
    }
    if (end > first + WARP_SIZE)
        append(facts, &count, (Fact){ first + WARP_SIZE, end, order->block_time });
    known_join(order, into, own->has.known);
    learn(order, into, facts, count);
}

static void arrive(const Order *order, const Warp *warp, uint32_t lanes, Knowledge *barrier)
{
    knowledge_join(order, barrier, &order->warps[warp->index].has);
    release(order, warp, lanes, &barrier->known);
}

static void on_barrier_arrive(Observer *observer, const Warp *warp, const Barrier *barrier)
{
    Order *order = (Order *)observer;
    if (barrier->site->flags & HAS_COUNT)
        arrive(order, warp, warp->paths.live,
               &order->barriers[barrier - observer->machine->barriers]);
}

/* After a barrier of the whole block, its warps all know the same, and so can share it. */
static void on_barrier_release(Observer *observer, const Barrier *barrier)
{
    Order *order = (Order *)observer;
    const Machine *machine = observer->machine;
    Knowledge *gathered = &order->barriers[barrier - machine->barriers];
    if (barrier->waiting == machine->live_warps && !barrier->expected) {
        for (uint32_t w = 0; w < machine->launch->n_warps; w++) {
            knowledge_join(order, gathered, &order->warps[w].has);
            knowledge_clear(&order->warps[w].has);
        }
        order->block_time = tick(order);
    }
    EACH_ACTIVE_LANE (w, barrier->waiting)
        knowledge_join(order, &order->warps[w].has, gathered);
    knowledge_clear(gathered);
}

static void mbarrier_order_free(gpointer data)
{
    MbarrierOrder *barrier = data;
    knowledge_clear(&barrier->arriving);
    knowledge_clear(&barrier->completed);
    g_free(barrier);
}

static void on_mbarrier(Observer *observer, const Warp *warp, uint32_t lanes, uint32_t address,
                        MbarrierEvent event)
{
    Order *order = (Order *)observer;
    Knowledge *own = &order->warps[warp->index].has;
    MbarrierOrder *barrier = g_hash_table_lookup(order->mbarriers, GUINT_TO_POINTER(address));
    if (event == MBARRIER_CREATED) {
        g_hash_table_insert(order->mbarriers, GUINT_TO_POINTER(address), g_new0(MbarrierOrder, 1));
    } else if (event == MBARRIER_ARRIVED) {
        arrive(order, warp, lanes, &barrier->arriving);
    } else if (event == MBARRIER_COMPLETED) {
        knowledge_join(order, &barrier->completed, &barrier->arriving);
    } else {
        const Fact copies = { order_copier(address), order_copier(address) + 1, tick(order) };
        knowledge_join(order, own, &barrier->completed);
        learn(order, &own->known, &copies, 1);
    }
}

static void on_fence(Observer *observer, const Warp *warp, const Instr *instr)
{
    Order *order = (Order *)observer;
    Knowledge *own = &order->warps[warp->index].has;
    known_join(order, &own->known, own->seen);
    known_set(&own->seen, NULL);
    release(order, warp, warp->paths.mask, &own->fenced[instr->flags]);
}

uint32_t order_block_time(const Order *order)
{
    return order->block_time;
}

typedef struct {
    uint64_t address;
    Known *known;
} Published;

static void published_free(gpointer data)
{
    known_set(&((Published *)data)->known, NULL);
    g_free(data);
}

GHashTable *order_table_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, published_free, NULL);
}

static Known **published_at(const Order *order, ThreadScope scope, uint64_t address)
{
    Published *entry = g_hash_table_lookup(order->published[scope], &address);
    if (!entry) {
        entry = g_memdup2(&(Published){ address, NULL }, sizeof *entry);
        g_hash_table_add(order->published[scope], entry);
        machine_charge(order->observer.machine, 32);
    }
    return &entry->known;
}

/* An atomic update passes on what was published before it, and a store does not. */
void order_publish(Order *order, const Warp *warp, const Access *access, uint64_t address)
{
    const ThreadScope reach =
        address_region(address) == REGION_SHARED ? SCOPE_BLOCK : access->scope;
    for (ThreadScope scope = 0; access->kind == ACCESS_WRITE && scope < SCOPE_COUNT; scope++)
        g_hash_table_remove(order->published[scope], &address);
    for (ThreadScope scope = 0; scope < SCOPE_COUNT; scope++) {
        Known *fenced = order->warps[warp->index].has.fenced[scope];
        if (fenced)
            known_join(order, published_at(order, MIN(scope, reach), address), fenced);
    }
    if (access->releases)
        release(order, warp, warp->paths.mask, published_at(order, reach, address));
}

/* A thread learns nothing from a value that it never looks at. */
void order_acquire(Order *order, const Warp *warp, const Access *access, uint64_t address)
{
    WarpOrder *own = &order->warps[warp->index];
    for (ThreadScope scope = 0; scope <= access->scope && (access->uses || access->acquires);
         scope++) {
        const Published *entry = g_hash_table_size(order->published[scope]) > 0
                                     ? g_hash_table_lookup(order->published[scope], &address)
                                     : NULL;
        if (entry && access->names_order && !access->acquires) {
            known_join(order, &own->has.seen, entry->known);
        } else if (entry && entry->known != own->acquired) {
            known_join(order, &own->has.known, entry->known);
            known_set(&own->acquired, entry->known);
        }
    }
}

static int compare_to_fact(const void *thread, const void *fact)
{
    const uint32_t number = *(const uint32_t *)thread;
    return (number >= ((const Fact *)fact)->end) - (number < ((const Fact *)fact)->first);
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
    const Known *known = own->has.known;
    const Fact *fact =
        known ? bsearch(&thread, known->facts, known->count, sizeof(Fact), compare_to_fact) : NULL;
    return fact && time < fact->time;
}

static void finish(Observer *observer)
{
    Order *order = (Order *)observer;
    forget_block(order);
    g_hash_table_unref(order->mbarriers);
    g_hash_table_unref(order->published[SCOPE_BLOCK]);
}

Order *order_attach(Machine *machine, GHashTable *published)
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
    order->published[SCOPE_BLOCK] = order_table_new();
    order->published[SCOPE_DEVICE] = published;
    return order;
}
