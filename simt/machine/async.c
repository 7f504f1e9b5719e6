/* cp.async and mbarriers. A copy moves its data at once, but counts as still under way for the
 * race check until its own thread waits for it. */
#include "simt/checks/race.h"
#include "simt/checks/unwritten.h"
#include "simt/machine/access.h"
#include "simt/machine/exec.h"

/* Past this many, a warp's copies count as complete: a loop that never waits cannot fill memory. */
enum { MAX_PENDING_COPIES = 1 << 16 };

typedef struct {
    Array *array;
    uint32_t offset, size, lane, group;
} Copy;

/* Completes the copies of `lanes`, but for their latest `kept` committed groups and, with
 * `only_committed`, those in no group yet. */
static void complete(Machine *machine, Warp *warp, uint32_t lanes, uint32_t kept,
                     bool only_committed)
{
    guint left = 0;
    if (!warp->copies)
        return;
    for (guint i = 0; i < warp->copies->len; i++) {
        const Copy copy = g_array_index(warp->copies, Copy, i);
        const uint32_t age = warp->copy_groups[copy.lane] - copy.group;
        if (lanes >> copy.lane & 1 && (!only_committed || age > kept))
            race_complete(machine, copy.array, copy.offset, copy.size);
        else
            g_array_index(warp->copies, Copy, left++) = copy;
    }
    warp->fuel -= left / 16;
    g_array_set_size(warp->copies, left);
}

void async_complete(Machine *machine, Warp *warp, uint32_t lanes)
{
    complete(machine, warp, lanes, 0, false);
}

void exec_async_commit(G_GNUC_UNUSED Machine *machine, Warp *warp, G_GNUC_UNUSED const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask)
        warp->copy_groups[l]++;
}

void exec_async_wait(Machine *machine, Warp *warp, const Instr *instr)
{
    complete(machine, warp, warp->paths.mask, instr->flags, true);
}

/* A lane that reads no bytes does not touch its source, and fills its destination with zeros. */
void exec_async_copy(Machine *machine, Warp *warp, const Instr *instr)
{
    const uint32_t mask = warp->paths.mask;
    uint32_t sizes[WARP_SIZE] = { 0 };
    uint32_t reading = 0;
    Request to;
    Request from;
    if (!machine_needs_care(machine) ||
        unwritten_use(machine, warp, instr, instr->a, mask, "is the size of a copy") ||
        !request_begin(&to, machine, warp, instr, instr->detail, mask))
        return;
    EACH_ACTIVE_LANE (l, mask) {
        sizes[l] = MIN(warp->reg[instr->a].lane[l], to.access->size);
        reading |= (uint32_t)(sizes[l] > 0) << l;
    }
    if (!request_begin(&from, machine, warp, instr, instr->detail + 1, reading))
        return;
    from.sizes = sizes;
    if (!request_resolve(&from) || !request_resolve(&to))
        return;
    if (!warp->copies)
        warp->copies = g_array_new(FALSE, FALSE, sizeof(Copy));
    if (warp->copies->len > MAX_PENDING_COPIES)
        async_complete(machine, warp, UINT32_MAX);
    EACH_ACTIVE_LANE (l, mask) {
        Value value = { 0 };
        if (sizes[l])
            request_read(&from, l, &value, TOUCH_READ);
        request_write(&to, l, &value, TOUCH_PENDING);
        const Copy copy = { to.array[l], to.offset[l], to.access->size, l, warp->copy_groups[l] };
        g_array_append_val(warp->copies, copy);
    }
}

typedef struct {
    uint32_t expected, pending, phase;
    Known *arriving, *completed;
} Mbarrier;

void mbarrier_free(gpointer data)
{
    Mbarrier *barrier = data;
    known_clear(&barrier->arriving);
    known_clear(&barrier->completed);
    g_free(barrier);
}

/* An arrival's token is the phase that it arrived in. */
static void arrive(Machine *machine, Warp *warp, const Instr *instr, Mbarrier *barrier,
                   uint32_t lanes)
{
    if (instr->flags == MBARRIER_COPIES)
        async_complete(machine, warp, lanes);
    order_release(machine, warp, lanes, &barrier->arriving);
    EACH_ACTIVE_LANE (l, lanes) {
        const uint32_t count = warp->reg[instr->a].lane[l];
        warp_put(warp, instr->d, 2, l, barrier->phase);
        barrier->expected -= instr->flags == MBARRIER_DROP ? count : 0;
        barrier->pending -= MIN(count, barrier->pending);
        if (count > 0 && barrier->pending == 0) {
            barrier->pending = barrier->expected;
            barrier->phase++;
            known_join(&barrier->completed, barrier->arriving);
        }
    }
    machine->progress++;
}

static void test(Warp *warp, const Instr *instr, const Mbarrier *barrier, uint32_t lanes)
{
    const uint32_t compared = instr->flags == MBARRIER_TEST_PARITY ? 1 : UINT32_MAX;
    uint32_t passed = 0;
    EACH_ACTIVE_LANE (l, lanes) {
        passed |= (uint32_t)(((warp->reg[instr->a].lane[l] ^ barrier->phase) & compared) != 0) << l;
        warp_put(warp, instr->d, 1, l, passed >> l & 1 ? UINT32_MAX : 0);
    }
    if (passed)
        known_join(&warp->order.known, barrier->completed);
    if (passed != lanes)
        warp_poll(warp, instr, POLLS_PER_TURN);
}

/* `lanes` all name the same mbarrier. */
static void operate(const Request *request, uint32_t lanes)
{
    Machine *machine = request->machine;
    const Instr *instr = request->instr;
    const uint32_t lane = first_lane(lanes);
    gpointer key = GUINT_TO_POINTER((uint32_t)request->address[lane]);
    Mbarrier *barrier = g_hash_table_lookup(machine->mbarriers, key);
    if (instr->flags == MBARRIER_INIT) {
        barrier = g_new0(Mbarrier, 1);
        barrier->expected = barrier->pending = request->warp->reg[instr->a].lane[lane];
        g_hash_table_insert(machine->mbarriers, key, barrier);
        request_write(request, lane, &(Value){ 0 }, 0);
        return;
    }
    Value ignored;
    request_read(request, lane, &ignored, TOUCH_ATOMIC);
    if (instr->flags == MBARRIER_INVALIDATE) {
        g_hash_table_remove(machine->mbarriers, key);
    } else if (!barrier) {
        g_autofree char *who = machine_describe_lane(machine, request->warp, lane);
        machine_fault(machine, VERDICT_UNINITIALISED_READ, instr->line,
                      "Have one thread initialise it, then __syncthreads() before any use.",
                      "%s uses the barrier %s before it is initialised.", who,
                      request->array[lane]->source.name);
    } else if (instr->flags == MBARRIER_TEST || instr->flags == MBARRIER_TEST_PARITY) {
        test(request->warp, instr, barrier, lanes);
    } else {
        arrive(machine, request->warp, instr, barrier, lanes);
    }
}

void exec_mbarrier(Machine *machine, Warp *warp, const Instr *instr)
{
    Request request;
    if (!machine_needs_care(machine) ||
        unwritten_use(machine, warp, instr, instr->a, warp->paths.mask, "is given to a barrier") ||
        !request_begin(&request, machine, warp, instr, instr->detail, warp->paths.mask) ||
        !request_resolve(&request))
        return;
    for (uint32_t left = request.mask; left && !machine->is_stopped;) {
        uint32_t lanes = 0;
        EACH_ACTIVE_LANE (l, left)
            lanes |= (uint32_t)(request.address[l] == request.address[first_lane(left)]) << l;
        operate(&request, lanes);
        left &= ~lanes;
    }
}
