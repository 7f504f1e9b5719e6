/* Finds data races. Each word of memory has a history of who last wrote it and who has touched it
 * since (shadow.h). Two accesses conflict when one is a write, and race when nothing orders them
 * (order.h), unless they are how threads are meant to meet:
 *
 * - two atomics, in a scope that holds both threads;
 * - a volatile access and a read that polls it, as a flag is polled. Volatile data still races;
 * - an atomic and a plain read that only guesses at its outcome: the first guess of a
 *   compare-and-swap loop, or the test in `if (x > *most) atomicMax(most, x)`. */
#include "simt/observers/observers.h"

#include "simt/machine/access.h"
#include "simt/observers/order.h"
#include "simt/observers/shadow.h"

enum { TOUCH_STRONG = TOUCH_ATOMIC | TOUCH_VOLATILE };

typedef struct {
    Observer observer;
    Order *order;
    uint32_t start_time; /* of the launch */
    /* Optimised code is run at sizes where a full history costs too much, so it is kept only under
     * -G. It needs every read only if something orders some threads of a block and not others. */
    bool keeps_all, keeps_all_reads;
} Races;

/* One lane's access, with what is needed to judge it. */
typedef struct {
    const Races *races;
    Machine *machine;
    const Warp *warp;
    const Array *array;
    Shadow *shadow;
    uint32_t offset;
    Touch mine;
    uint32_t settled; /* accesses before this time are ordered, whoever made them */
    uint32_t block_first, block_threads; /* the numbers of this block's threads */
} RaceSite;

static inline bool is_in_block(const RaceSite *site, const Touch *old)
{
    return old->thread - site->block_first < site->block_threads;
}

static inline bool is_in_warp(const RaceSite *site, const Touch *old)
{
    return old->thread / WARP_SIZE == site->mine.thread / WARP_SIZE;
}

static inline bool is_unordered(const RaceSite *site, const Touch *old)
{
    if (G_LIKELY(old->time < site->settled))
        return false;
    return old->kind & TOUCH_PENDING ||
           (old->thread != site->mine.thread &&
            !order_precedes(site->races->order, site->warp, site->mine.thread % WARP_SIZE,
                            old->thread, old->time));
}

static uint32_t uses_of(const RaceSite *site, const Touch *touch)
{
    return site->machine->accesses[site->machine->instrs[touch->pc].detail].uses;
}

/* Lanes of one warp that test each other's volatile words are relying on lockstep, as an old
 * reduction does, unless they wait in a loop. */
static bool polls(const RaceSite *site, const Touch *reader, const Touch *writer, bool in_one_warp)
{
    if (!(writer->kind & TOUCH_WRITE))
        return false;
    if (reader->kind & writer->kind & TOUCH_VOLATILE && in_one_warp)
        return uses_of(site, reader) & USE_LOOP_TEST;
    return reader->kind & TOUCH_POLL ||
           (reader->kind & (TOUCH_ATOMIC | TOUCH_WRITE)) == TOUCH_ATOMIC;
}

static bool guesses(const RaceSite *site, const Touch *reader, const Touch *atomic)
{
    const Instr *instr = &site->machine->instrs[atomic->pc];
    if (reader->kind & TOUCH_WRITE || instr->op != OP_ATOMIC)
        return false;
    if (instr->mode == ATOMIC_EXTREME)
        return uses_of(site, reader) & USE_BRANCH && reader->pc < atomic->pc;
    return instr->mode == ATOMIC_SWAP && atomic->kind & TOUCH_POLL &&
           uses_of(site, reader) & USE_GUESS;
}

static bool is_meant_to_meet(const RaceSite *site, const Touch *old)
{
    const Touch *mine = &site->mine;
    if ((old->kind | mine->kind) & TOUCH_BLOCK_SCOPE && !is_in_block(site, old))
        return false;
    if (old->kind & mine->kind & TOUCH_ATOMIC || guesses(site, old, mine) ||
        guesses(site, mine, old))
        return true;
    return old->kind & TOUCH_STRONG && mine->kind & TOUCH_STRONG &&
           (polls(site, old, mine, is_in_warp(site, old)) ||
            polls(site, mine, old, is_in_warp(site, old)));
}

/* Whether the history holds an access of this kind, made after `time`, that comes before mine. */
static bool follows_one(const RaceSite *site, const History *cell, uint32_t kind, uint32_t time)
{
    const TouchList *list = shadow_list(site->shadow, cell);
    const Touch *const recent[] = { &cell->write, &cell->others[0], &cell->others[1] };
    const guint count = G_N_ELEMENTS(recent) + (list ? list->touches->len : 0);
    for (guint i = 0; i < count; i++) {
        const Touch *touch = i < G_N_ELEMENTS(recent)
                                 ? recent[i]
                                 : &g_array_index(list->touches, Touch, count - 1 - i);
        if (touch->kind & kind && touch->time > time && !is_unordered(site, touch))
            return true;
    }
    return cell->has_gap;
}

/* A thread that has polled a place has seen its earlier atomic and volatile writes, fence or no
 * fence: the block that draws the last ticket may reset the counter. And of several threads that
 * write one same value, a reader need be ordered after only one. */
static bool is_excused(const RaceSite *site, const History *cell, const Touch *old)
{
    if (!(old->kind & TOUCH_WRITE) || old->kind & TOUCH_PENDING)
        return false;
    if (old->kind & TOUCH_STRONG && !((old->kind | site->mine.kind) & TOUCH_BLOCK_SCOPE) &&
        follows_one(site, cell, TOUCH_POLL, old->time))
        return true;
    return !(old->kind & TOUCH_ATOMIC) && cell->write.kind & TOUCH_NO_CHANGE &&
           !(site->mine.kind & TOUCH_WRITE) &&
           follows_one(site, cell, TOUCH_NO_CHANGE, site->settled - 1);
}

/* Other schedules are then tried, to see whether the result depends on who wins. */
static void note_allowed_race(const RaceSite *site)
{
    SimtRun *run = site->machine->run;
    if (run->raced)
        return;
    run->raced = site->array;
    run->order_line = MAX(site->machine->instrs[site->mine.pc].line, 1);
}

/* A write of the value that was there is harmless: whichever comes first, all see the same. */
static void judge(const RaceSite *site, const History *cell, const Touch *old)
{
    const bool is_harmless = site->mine.kind & TOUCH_NO_CHANGE && !(old->kind & TOUCH_PENDING);
    if ((is_harmless && !(old->kind & TOUCH_WRITE)) || is_meant_to_meet(site, old) ||
        is_excused(site, cell, old))
        return;
    if (site->array->allows_races)
        note_allowed_race(site);
    else
        race_report(
            &(Race){ site->machine, site->array, site->offset, old, &site->mine, is_harmless });
}

/* True if the two conflict and nothing orders them. */
static inline bool check(const RaceSite *site, const History *cell, const Touch *old)
{
    const uint32_t either = old->kind | site->mine.kind;
    const bool are_atomic =
        old->kind & site->mine.kind & TOUCH_ATOMIC && !(either & TOUCH_BLOCK_SCOPE);
    if (!(either & TOUCH_WRITE) || are_atomic || !is_unordered(site, old))
        return false;
    judge(site, cell, old);
    return true;
}

static void check_others(const RaceSite *site, const History *cell)
{
    const uint32_t mine = site->mine.kind;
    const TouchList *list = shadow_list(site->shadow, cell);
    check(site, cell, &cell->others[0]);
    check(site, cell, &cell->others[1]);
    if (!list || mine & TOUCH_NO_CHANGE || !((mine | list->any) & TOUCH_WRITE) ||
        (mine & list->all & TOUCH_ATOMIC && !((mine | list->any) & TOUCH_BLOCK_SCOPE)))
        return;
    machine_charge(site->machine, list->touches->len / 8);
    for (guint i = 0; i < list->touches->len; i++)
        check(site, cell, &g_array_index(list->touches, Touch, i));
}

/* Whoever sees a thread's volatile or atomic write is after its earlier such read of that place. */
static bool is_covered_by(const Touch *read, const Touch *write)
{
    return read->thread == write->thread && write->kind & TOUCH_WRITE &&
           write->kind & TOUCH_STRONG && read->kind & TOUCH_STRONG &&
           !(read->kind & (TOUCH_WRITE | TOUCH_POLL));
}

/* Finds room in the list for an access that has had to make way, if it can still matter. */
static void put_aside(const RaceSite *site, History *cell, const Touch *old, const Touch *kept)
{
    const bool is_alike = old->kind == kept->kind;
    if ((is_alike && old->thread == kept->thread) || is_covered_by(old, kept))
        return;
    const bool is_wanted = !is_alike || site->races->keeps_all_reads;
    if (!is_wanted || !shadow_list_add(site->shadow, cell, *old, site->settled))
        cell->has_gap |= (old->kind & TOUCH_POLL) != 0;
}

/* Of two earlier accesses, the one further from this thread is likelier to race with a write. */
static inline uint32_t distance(const RaceSite *site, const Touch *old)
{
    return is_in_warp(site, old) ? 0 : is_in_block(site, old) ? 1 : 2;
}

static inline void remember(const RaceSite *site, History *cell)
{
    Touch *others = cell->others;
    if (others[0].time >= site->settled) {
        const bool moves_up = others[0].thread != site->mine.thread &&
                              (others[1].time < site->settled ||
                               distance(site, &others[0]) >= distance(site, &others[1]) ||
                               !is_unordered(site, &others[1]));
        const Touch *dropped = &others[moves_up];
        const bool may_matter = site->races->keeps_all_reads || site->shadow->has_atomics;
        if (G_UNLIKELY(may_matter) && dropped->time >= site->settled)
            put_aside(site, cell, dropped, &site->mine);
        if (moves_up)
            others[1] = others[0];
    }
    others[0] = site->mine;
}

static inline void note_other(const RaceSite *site, History *cell)
{
    if (G_UNLIKELY(cell->write.time >= site->settled))
        check(site, cell, &cell->write);
    if (site->shadow->has_atomics)
        check_others(site, cell);
    remember(site, cell);
}

static void note_write(const RaceSite *site, History *cell)
{
    Touch mine = site->mine;
    const bool is_one_of_several = check(site, cell, &cell->write) && mine.kind & TOUCH_NO_CHANGE;
    check_others(site, cell);
    if (is_one_of_several) {
        Touch first = cell->write;
        first.kind |= TOUCH_NO_CHANGE;
        cell->has_gap |=
            !site->races->keeps_all || !shadow_list_add(site->shadow, cell, first, site->settled);
    } else {
        mine.kind &= ~(uint32_t)TOUCH_NO_CHANGE;
        cell->has_gap &= (mine.kind & TOUCH_VOLATILE) != 0;
        if (cell->list)
            shadow_list_clear(site->shadow, cell);
    }
    for (uint32_t i = 0; mine.kind & TOUCH_VOLATILE && i < G_N_ELEMENTS(cell->others); i++)
        if (is_covered_by(&cell->others[i], &mine))
            cell->others[i] = (Touch){ 0 };
    mine.time = mine.kind & TOUCH_PENDING ? UINT32_MAX : mine.time;
    cell->write = mine;
}

static void touch(RaceSite *site, uint32_t offset, uint32_t size)
{
    const uint32_t shift = site->shadow->shift;
    for (uint32_t i = offset >> shift; i << shift < offset + size; i++) {
        site->offset = i << shift;
        if ((site->mine.kind & (TOUCH_WRITE | TOUCH_ATOMIC)) == TOUCH_WRITE)
            note_write(site, shadow_cell(site->shadow, i));
        else
            note_other(site, shadow_cell(site->shadow, i));
    }
}

static uint32_t touch_kind(const WarpAccess *part)
{
    const Access *access = part->access;
    const bool is_global = part->array->space != SPACE_SHARED;
    uint32_t kind = access->kind == ACCESS_READ ? 0 : TOUCH_WRITE;
    if (access->strength == STRENGTH_PLAIN)
        return kind | (part->instr->op == OP_ASYNC_COPY && kind ? TOUCH_PENDING : 0);
    kind |= access->strength == STRENGTH_ATOMIC ? TOUCH_ATOMIC : TOUCH_VOLATILE;
    return kind | (is_global && access->scope == SCOPE_BLOCK ? TOUCH_BLOCK_SCOPE : 0) |
           (access->uses & USE_BRANCH ? TOUCH_POLL : 0);
}

static void check_lanes(RaceSite *site, const WarpAccess *part, uint32_t lanes)
{
    const Access *access = part->access;
    const uint32_t kind = site->mine.kind;
    const uint32_t unchanged = kind & TOUCH_WRITE && !(kind & TOUCH_ATOMIC) ? ~part->changed : 0;
    const uint32_t first_thread = machine_thread(site->machine, site->warp, 0);
    SimtRun *run = site->machine->run;
    uint32_t published = UINT32_MAX; /* a warp's lanes all have the same to publish */
    EACH_ACTIVE_LANE (l, lanes) {
        const uint32_t offset = access_lane_offset(part, l);
        if (kind & TOUCH_STRONG && access->kind != ACCESS_WRITE)
            order_acquire(site->races->order, site->warp, access, part->array->base + offset);
        site->mine.thread = first_thread + l;
        site->mine.time = kind & TOUCH_POLL ? ++run->time : run->time;
        site->mine.kind = kind | (unchanged >> l & 1 ? TOUCH_NO_CHANGE : 0);
        touch(site, offset, access_lane_size(site->warp, access, l));
        if (kind & TOUCH_STRONG && kind & TOUCH_WRITE && offset != published)
            order_publish(site->races->order, site->warp, access, part->array->base + offset);
        published = offset;
    }
}

/* Most accesses are plain reads of one cell a lane, so those have a loop to themselves. */
static void check_plain_reads(RaceSite *site, const WarpAccess *part, uint32_t lanes)
{
    const uint32_t first_thread = machine_thread(site->machine, site->warp, 0);
    EACH_ACTIVE_LANE (l, lanes) {
        site->mine.thread = first_thread + l;
        site->offset = access_lane_offset(part, l);
        note_other(site, shadow_cell(site->shadow, site->offset >> site->shadow->shift));
    }
}

static void check_access(const Races *races, const Warp *warp, const WarpAccess *part)
{
    Machine *machine = races->observer.machine;
    const Access *access = part->access;
    const uint32_t kind = touch_kind(part);
    RaceSite site = {
        .races = races,
        .machine = machine,
        .warp = warp,
        .array = part->array,
        .shadow = shadow_for(machine, part->instr, part->array, access->size),
        .mine = { .time = machine->run->time, .pc = part->instr - machine->instrs, .kind = kind },
        .settled =
            part->array->space == SPACE_SHARED ? order_block_time(races->order) : races->start_time,
        .block_first = machine_thread(machine, machine->warps, 0),
        .block_threads = machine->launch->n_warps * WARP_SIZE,
    };
    if (machine->is_stopped)
        return;
    const uint32_t enough = kind & TOUCH_WRITE ? part->pattern->mask : part->pattern->witnesses;
    const uint32_t lanes = races->keeps_all_reads ? part->pattern->mask : enough;
    site.shadow->has_atomics |= (kind & (TOUCH_ATOMIC | TOUCH_POLL)) != 0;
    if (!access->is_by_lanes)
        machine_charge(machine, lane_count(enough) * (access->size >> site.shadow->shift) / 4);
    if (!(kind & (TOUCH_WRITE | TOUCH_STRONG)) && access->size == 1U << site.shadow->shift &&
        !access->length)
        check_plain_reads(&site, part, lanes);
    else
        check_lanes(&site, part, lanes);
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    for (const WarpAccess *part = parts; part < parts + n; part++)
        if (!part->array->is_read_only && part->array->space != SPACE_LOCAL)
            check_access((Races *)observer, warp, part);
}

static void on_copy_done(Observer *observer, Array *array, uint32_t offset, uint32_t size,
                         uint32_t mbarrier)
{
    Shadow *shadow = array->shadow;
    for (uint32_t byte = offset; shadow && byte < offset + size; byte += 1U << shadow->shift) {
        Touch *write = &shadow_cell(shadow, byte >> shadow->shift)->write;
        if (write->kind & TOUCH_PENDING) {
            write->kind &= ~(uint32_t)TOUCH_PENDING;
            write->time = observer->machine->run->time;
            write->thread = mbarrier ? order_copier(mbarrier) : write->thread;
        }
    }
}

static void finish(Observer *observer)
{
    for (uint32_t i = 0; i < observer->machine->n_shared; i++)
        g_clear_pointer(&observer->machine->shared[i].shadow, shadow_free);
}

RaceLaunch race_begin(SimtRun *run)
{
    /* What earlier launches did is over, and a native program may make any number of them. */
    if (run->native &&
        (run->shadow_bytes > run->options.max_history / 2 || run->time > INT32_MAX)) {
        shadows_forget(run);
        run->time = 0;
    }
    return (RaceLaunch){ ++run->time, order_table_new() };
}

void race_end(RaceLaunch *launch)
{
    g_hash_table_unref(launch->published);
}

void race_attach(Machine *machine, const RaceLaunch *launch)
{
    static const ObserverOps ops = {
        .accesses = on_accesses,
        .copy_done = on_copy_done,
        .finish = finish,
    };
    Races *races = machine_attach(machine, &ops, sizeof *races);
    races->order = order_attach(machine, launch->published);
    races->start_time = launch->start_time;
    races->keeps_all = machine->code->is_debug;
    races->keeps_all_reads = races->keeps_all && machine->code->orders_some_threads;
}
