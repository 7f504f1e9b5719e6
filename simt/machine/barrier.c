/* The ways in which a warp waits for other work in its block: __syncthreads and its relatives,
 * cp.async, and mbarriers. */
#include "simt/address.h"
#include "simt/machine/access.h"
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"

static const char *const same_barrier =
    "Every thread of the block that has not exited must reach the same __syncthreads(), the same "
    "number of times. Move it out of the branch, or give the loop a bound that all threads share.";

void exec_barrier(Machine *machine, Warp *warp, const Instr *instr)
{
    NOTIFY(machine, barrier_reach, warp, instr);
    const Slot operands[] = { instr->a, instr->b, instr->c };
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        if (unwritten_use(machine, warp, instr, operands[i], warp->paths.mask,
                          "is given to a barrier"))
            return;
    warp->paths.pc--;
    paths_park(&warp->paths, PATH_AT_BARRIER);
}

void barrier_report_mismatch(Machine *machine, const Warp *a, const Path *at_a, const Warp *b,
                             const Path *at_b)
{
    if (machine_require_serial(machine) && !machine->is_doomed) {
        const uint32_t line = machine->instrs[at_a->pc].line;
        const uint32_t other = machine->instrs[at_b->pc].line;
        g_autofree char *first = machine_describe_lane(machine, a, first_lane(at_a->mask));
        g_autofree char *second = machine_describe_lane(machine, b, first_lane(at_b->mask));
        const bool both_barriers = at_a->state == PATH_AT_BARRIER && at_b->state == PATH_AT_BARRIER;
        run_report(machine->run, VERDICT_BARRIER_DIVERGENCE, SEVERITY_ERROR, line,
                   other == line ? 0 : other,
                   both_barriers
                       ? same_barrier
                       : "Every lane that the mask names must make the same warp-wide call. Move "
                         "the call out of the branch, or name only the lanes that take it.",
                   "On line %u, %s waits for %s, which has gone another way and waits on line %u.",
                   line, first, second, other);
    }
    machine->is_stopped = true;
    machine->is_doomed = machine->is_serial;
}

static const Warp *first_waiting(const Machine *machine, const Barrier *barrier)
{
    return &machine->warps[first_lane(barrier->waiting)];
}

void barrier_report_stuck(Machine *machine)
{
    const Barrier *stuck[BARRIER_COUNT_LIMIT] = { NULL };
    uint32_t count = 0;
    for (uint32_t b = 0; b < BARRIER_COUNT_LIMIT; b++)
        if (machine->barriers[b].waiting)
            stuck[count++] = &machine->barriers[b];
    g_assert(count > 0);
    const Warp *warp = first_waiting(machine, stuck[0]);
    const Warp *other = first_waiting(machine, stuck[count - 1]);
    if (machine->is_doomed || (count > 1 && stuck[0]->site->line != stuck[count - 1]->site->line)) {
        barrier_report_mismatch(machine, warp, warp->paths.waiting, other, other->paths.waiting);
        return;
    }
    g_autofree char *who = machine_describe_lane(machine, warp, first_lane(warp->paths.live));
    machine_fault(machine, VERDICT_BARRIER_DIVERGENCE, stuck[0]->site->line,
                  "Make the barrier's thread count equal the threads that reach it.",
                  "%s waits at barrier number %u for %u threads, but only %u ever arrive.", who,
                  (unsigned)(stuck[0] - machine->barriers),
                  stuck[0]->expected ? stuck[0]->expected * WARP_SIZE : machine->launch->n_threads,
                  lane_count(stuck[0]->arrived) * WARP_SIZE);
}

static void release(Warp *warp, const Instr *instrs, const Barrier *barrier)
{
    for (uint32_t i = 0; i < warp->paths.n_waiting; i++) {
        const Instr *instr = &instrs[warp->paths.waiting[i].pc];
        const BarrierMode mode = instr->flags & MODE;
        const bool is_true =
            mode == BARRIER_AND ? barrier->n_true == barrier->n_threads : barrier->n_true > 0;
        const uint32_t result = mode == BARRIER_COUNT ? barrier->n_true : -(uint32_t)is_true;
        EACH_ACTIVE_LANE (l, mode >= BARRIER_COUNT ? warp->paths.waiting[i].mask : 0)
            warp_put(warp, instr->d, 1, l, result);
    }
    paths_resume(&warp->paths, warp->paths.live);
}

/* Threads that have exited count as arrived. */
static void complete_if_full(Machine *machine, Barrier *barrier)
{
    const bool has_everyone = (barrier->arrived & machine->live_warps) == machine->live_warps;
    if (!barrier->arrived ||
        (barrier->expected ? lane_count(barrier->arrived) < barrier->expected : !has_everyone))
        return;
    NOTIFY(machine, barrier_release, barrier);
    EACH_ACTIVE_LANE (w, barrier->waiting)
        release(&machine->warps[w], machine->instrs, barrier);
    machine->blocked_warps &= ~barrier->waiting;
    *barrier = (Barrier){ 0 };
}

void barrier_recheck(Machine *machine)
{
    for (uint32_t b = 0; b < BARRIER_COUNT_LIMIT && machine->blocked_warps; b++)
        complete_if_full(machine, &machine->barriers[b]);
}

/* A barrier with a thread count may be reached from several places; one without may not. */
static bool check_same_site(Machine *machine, const Warp *warp, const Barrier *barrier)
{
    const Path *mine = &warp->paths.waiting[0];
    const Instr *instr = &machine->instrs[mine->pc];
    if (instr->flags & HAS_COUNT)
        return true;
    if (warp->paths.n_waiting > 1) {
        const bool is_later = mine->pc > warp->paths.waiting[1].pc;
        barrier_report_mismatch(machine, warp, &mine[is_later], warp, &mine[!is_later]);
    } else if (barrier->waiting && barrier->site != instr && !(barrier->site->flags & HAS_COUNT)) {
        const Warp *other = first_waiting(machine, barrier);
        barrier_report_mismatch(machine, other, other->paths.waiting, warp, mine);
    }
    return !machine->is_stopped;
}

static void count_votes(const Machine *machine, const Warp *warp, Barrier *barrier)
{
    for (uint32_t i = 0; i < warp->paths.n_waiting; i++) {
        const Instr *instr = &machine->instrs[warp->paths.waiting[i].pc];
        EACH_ACTIVE_LANE (l, (instr->flags & MODE) >= BARRIER_COUNT ? warp->paths.waiting[i].mask
                                                                    : 0) {
            barrier->n_threads++;
            barrier->n_true +=
                (warp->reg[instr->c].lane[l] != 0) != ((instr->flags & NEGATED) != 0);
        }
    }
}

void barrier_arrive(Machine *machine, Warp *warp)
{
    paths_merge(&warp->paths, PATH_AT_BARRIER);
    const Instr *instr = &machine->instrs[warp->paths.waiting[0].pc];
    const uint32_t lane = first_lane(warp->paths.waiting[0].mask);
    const uint32_t expected = (warp->reg[instr->b].lane[lane] + WARP_SIZE - 1) / WARP_SIZE;
    const bool waits = (instr->flags & MODE) != BARRIER_ARRIVE;
    Barrier *barrier = &machine->barriers[warp->reg[instr->a].lane[lane] % BARRIER_COUNT_LIMIT];
    if (!check_same_site(machine, warp, barrier))
        return;
    barrier->expected = expected == machine->launch->n_warps ? 0 : expected;
    if (instr->flags & HAS_COUNT && !machine_require_serial(machine))
        return;
    count_votes(machine, warp, barrier);
    barrier->site = instr;
    barrier->arrived |= 1U << warp->index;
    NOTIFY(machine, barrier_arrive, warp, barrier);
    if (waits) {
        barrier->waiting |= 1U << warp->index;
        machine->blocked_warps |= 1U << warp->index;
    } else {
        paths_resume(&warp->paths, warp->paths.live);
    }
    complete_if_full(machine, barrier);
}

/* Past this many, a warp's copies count as complete: a loop that never waits cannot fill memory. */
enum { MAX_PENDING_COPIES = 1 << 16 };

/* A cp.async moves its data at once, but counts as under way until its own thread waits for it. */
typedef struct {
    Array *array;
    uint32_t offset, size, lane, group;
    uint32_t mbarrier, phase; /* the address of one that tracks it, or 0, and its phase then */
} Copy;

/* Completes the copies of `lanes`, but for their latest `kept` committed groups and, with
 * `only_committed`, those in no group yet. */
static void complete_copies(Machine *machine, Warp *warp, uint32_t lanes, uint32_t kept,
                            bool only_committed)
{
    guint left = 0;
    if (!warp->copies)
        return;
    for (guint i = 0; i < warp->copies->len; i++) {
        const Copy copy = g_array_index(warp->copies, Copy, i);
        const uint32_t age = warp->copy_groups[copy.lane] - copy.group;
        if (lanes >> copy.lane & 1 && (!only_committed || age > kept)) {
            NOTIFY(machine, copy_done, copy.array, copy.offset, copy.size, 0);
        } else {
            g_array_index(warp->copies, Copy, left++) = copy;
        }
    }
    warp->fuel -= left / 16;
    g_array_set_size(warp->copies, left);
}

void async_complete(Machine *machine, Warp *warp, uint32_t lanes)
{
    complete_copies(machine, warp, lanes, 0, false);
}

void exec_async_commit(G_GNUC_UNUSED Machine *machine, Warp *warp, G_GNUC_UNUSED const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask)
        warp->copy_groups[l]++;
}

void exec_async_wait(Machine *machine, Warp *warp, const Instr *instr)
{
    complete_copies(machine, warp, warp->paths.mask, instr->flags, true);
}

/* A lane that reads no bytes does not touch its source, and fills its destination with zeros. */
void exec_async_copy(Machine *machine, Warp *warp, const Instr *instr)
{
    const uint32_t mask = warp->paths.mask;
    const Access *to = &machine->accesses[instr->detail];
    if (!machine_require_serial(machine) ||
        unwritten_use(machine, warp, instr, instr->a, mask, "is the size of a copy"))
        return;
    uint32_t reading = 0;
    EACH_ACTIVE_LANE (l, mask) {
        reading |= (uint32_t)(warp->reg[instr->a].lane[l] > 0) << l;
        for (uint32_t w = 0; !(reading >> l & 1) && w < to->n_words; w++)
            warp_put(warp, to->words[w], 1, l, 0);
    }
    if (!warp->copies)
        warp->copies = g_array_new(FALSE, FALSE, sizeof(Copy));
    if (warp->copies->len > MAX_PENDING_COPIES)
        async_complete(machine, warp, UINT32_MAX);
    if ((reading && !access_perform(machine, warp, instr, instr->detail + 1, reading)) ||
        !access_perform(machine, warp, instr, instr->detail, mask))
        return;
    EACH_ACTIVE_LANE (l, mask) {
        const uint64_t address = access_lane_address(warp, to, l);
        Array *array = machine_array_at(machine, address);
        const Copy copy = {
            array, (uint32_t)(address - array->base), to->size, l, warp->copy_groups[l], 0, 0
        };
        g_array_append_val(warp->copies, copy);
    }
}

typedef struct {
    uint32_t address, expected, pending, phase;
    uint32_t n_copies; /* at least as many as it tracks */
} Mbarrier;

static void track_copies(const Warp *warp, Mbarrier *barrier, uint32_t lanes)
{
    for (guint i = 0; warp->copies && i < warp->copies->len; i++) {
        Copy *copy = &g_array_index(warp->copies, Copy, i);
        if (lanes >> copy->lane & 1 && !copy->mbarrier) {
            copy->mbarrier = barrier->address;
            copy->phase = barrier->phase;
            barrier->n_copies++;
        }
    }
}

/* A tracked copy is under way until some thread has seen the end of its phase. */
static void complete_tracked_copies(Machine *machine, Mbarrier *barrier)
{
    if (barrier->n_copies == 0)
        return;
    barrier->n_copies = 0;
    for (uint32_t w = 0; w < machine->launch->n_warps; w++) {
        GArray *copies = machine->warps[w].copies;
        guint left = 0;
        for (guint i = 0; copies && i < copies->len; i++) {
            const Copy copy = g_array_index(copies, Copy, i);
            if (copy.mbarrier == barrier->address && copy.phase != barrier->phase) {
                NOTIFY(machine, copy_done, copy.array, copy.offset, copy.size, copy.mbarrier);
            } else {
                g_array_index(copies, Copy, left++) = copy;
                barrier->n_copies += copy.mbarrier == barrier->address;
            }
        }
        machine_charge(machine, left / 16);
        if (copies)
            g_array_set_size(copies, left);
    }
}

/* An arrival's token is the phase that it arrived in. */
static void arrive_at_mbarrier(Machine *machine, Warp *warp, const Instr *instr, Mbarrier *barrier,
                               uint32_t lanes)
{
    if (instr->flags == MBARRIER_COPIES)
        track_copies(warp, barrier, lanes);
    NOTIFY(machine, mbarrier, warp, lanes, barrier->address, MBARRIER_ARRIVED);
    EACH_ACTIVE_LANE (l, lanes) {
        const uint32_t count = warp->reg[instr->a].lane[l];
        warp_put(warp, instr->d, 2, l, barrier->phase);
        barrier->expected -= instr->flags == MBARRIER_DROP ? count : 0;
        barrier->pending -= MIN(count, barrier->pending);
        if (count > 0 && barrier->pending == 0) {
            barrier->pending = barrier->expected;
            barrier->phase++;
            NOTIFY(machine, mbarrier, warp, lanes, barrier->address, MBARRIER_COMPLETED);
        }
    }
    machine->progress++;
}

static void test_mbarrier(Machine *machine, Warp *warp, const Instr *instr, Mbarrier *barrier,
                          uint32_t lanes)
{
    const uint32_t compared = instr->flags == MBARRIER_TEST_PARITY ? 1 : UINT32_MAX;
    uint32_t passed = 0;
    EACH_ACTIVE_LANE (l, lanes) {
        passed |= (uint32_t)(((warp->reg[instr->a].lane[l] ^ barrier->phase) & compared) != 0) << l;
        warp_put(warp, instr->d, 1, l, passed >> l & 1 ? UINT32_MAX : 0);
    }
    if (passed) {
        complete_tracked_copies(machine, barrier);
        NOTIFY(machine, mbarrier, warp, passed, barrier->address, MBARRIER_PASSED);
    }
    if (passed != lanes)
        machine_poll(machine, warp, instr, SHARED_WINDOW + barrier->address);
}

/* `lanes` all name the mbarrier at `address`. */
static void use_mbarrier(Machine *machine, Warp *warp, const Instr *instr, uint64_t address,
                         uint32_t lanes)
{
    gpointer key = GUINT_TO_POINTER((uint32_t)address);
    Mbarrier *barrier = g_hash_table_lookup(machine->mbarriers, key);
    if (instr->flags == MBARRIER_INIT) {
        const uint32_t count = warp->reg[instr->a].lane[first_lane(lanes)];
        const Mbarrier fresh = { (uint32_t)address, count, count, 0, 0 };
        g_hash_table_insert(machine->mbarriers, key, g_memdup2(&fresh, sizeof fresh));
        NOTIFY(machine, mbarrier, warp, lanes, fresh.address, MBARRIER_CREATED);
    } else if (instr->flags == MBARRIER_INVALIDATE) {
        g_hash_table_remove(machine->mbarriers, key);
    } else if (!barrier) {
        g_autofree char *who = machine_describe_lane(machine, warp, first_lane(lanes));
        machine_fault(machine, VERDICT_UNINITIALISED_READ, instr->line,
                      "Have one thread initialise it, then __syncthreads() before any use.",
                      "%s uses the barrier %s before it is initialised.", who,
                      machine_array_at(machine, address)->source.name);
    } else if (instr->flags == MBARRIER_TEST || instr->flags == MBARRIER_TEST_PARITY) {
        test_mbarrier(machine, warp, instr, barrier, lanes);
    } else {
        arrive_at_mbarrier(machine, warp, instr, barrier, lanes);
    }
}

/* The state of an mbarrier is kept apart from its eight bytes. One lane still touches those, so
 * that its address is checked, and so that a use which races with its creation is seen. */
void exec_mbarrier(Machine *machine, Warp *warp, const Instr *instr)
{
    const Access *access = &machine->accesses[instr->detail];
    uint32_t left = warp->paths.mask;
    if (!machine_require_serial(machine) ||
        unwritten_use(machine, warp, instr, instr->a, left, "is given to a barrier"))
        return;
    while (left && access_perform(machine, warp, instr, instr->detail, left & -left)) {
        const uint64_t address = access_lane_address(warp, access, first_lane(left));
        uint32_t lanes = 0;
        EACH_ACTIVE_LANE (l, left)
            lanes |= (uint32_t)(access_lane_address(warp, access, l) == address) << l;
        machine_charge(machine, lane_count(lanes) - 1);
        use_mbarrier(machine, warp, instr, address, lanes);
        left &= ~lanes;
    }
}
