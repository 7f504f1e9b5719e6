/* Finds a loop that can never end, without running it for long. A warp that comes back to the same
 * place with the same registers, and has read nothing on the way that could change, will do so for
 * ever. Its registers are remembered ever more rarely, and compared for a few segments after. */
#include "simt/observers/observers.h"

#include <string.h>

enum { FIRST_LOOK = 256, LONGEST_CYCLE = 32 }; /* in segments */

typedef struct {
    Observer observer;
    uint64_t n_segments, next_look;
    uint32_t looks_left; /* 0 when there is nothing to compare with */
    const Warp *warp;
    const Instr *place;
    uint32_t mask;
    uint64_t block;
    void *registers;
} LoopWatcher;

static bool has_come_back(const LoopWatcher *watcher, const Warp *warp, const Instr *end)
{
    const Machine *machine = watcher->observer.machine;
    return end == watcher->place && warp->paths.mask == watcher->mask &&
           memcmp(warp->reg, watcher->registers, machine->code->n_slots * sizeof(Lanes)) == 0;
}

static void on_segment(Observer *observer, const Warp *warp, const Instr *end,
                       G_GNUC_UNUSED uint32_t taken)
{
    LoopWatcher *watcher = (LoopWatcher *)observer;
    Machine *machine = observer->machine;
    if (warp != watcher->warp || machine->block != watcher->block) {
        watcher->warp = warp;
        watcher->block = machine->block;
        watcher->n_segments = watcher->looks_left = 0;
        watcher->next_look = FIRST_LOOK;
    }
    if (++watcher->n_segments == watcher->next_look) {
        watcher->next_look *= 2;
        watcher->looks_left = LONGEST_CYCLE;
        watcher->place = end;
        watcher->mask = warp->paths.mask;
        memcpy(watcher->registers, warp->reg, machine->code->n_slots * sizeof(Lanes));
    } else if (watcher->looks_left > 0 && watcher->looks_left-- &&
               has_come_back(watcher, warp, end)) {
        g_autofree char *who = machine_describe_lane(machine, warp, first_lane(warp->paths.mask));
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, warp->loop_line, NULL,
                      "%s is in a loop that never ends: no variable changes from one iteration to "
                      "the next.",
                      who);
        machine->run->is_endless = true;
    }
}

static void on_accesses(Observer *observer, G_GNUC_UNUSED const Warp *warp, const WarpAccess *parts,
                        uint32_t count)
{
    LoopWatcher *watcher = (LoopWatcher *)observer;
    for (uint32_t i = 0; watcher->looks_left > 0 && i < count; i++)
        if (observer->machine->accesses[parts[i].instr->detail].kind != ACCESS_WRITE &&
            !parts[i].array->is_read_only)
            watcher->looks_left = 0;
}

static void on_barrier(Observer *observer, G_GNUC_UNUSED const Warp *warp,
                       G_GNUC_UNUSED const Instr *instr)
{
    ((LoopWatcher *)observer)->looks_left = 0;
}

static void on_finish(Observer *observer)
{
    g_free(((LoopWatcher *)observer)->registers);
}

void endless_attach(Machine *machine)
{
    static const ObserverOps ops = { .segment = on_segment,
                                     .accesses = on_accesses,
                                     .barrier_reach = on_barrier,
                                     .finish = on_finish };
    /* These give results that depend on neither the registers nor an access. */
    for (guint pc = 0; pc < machine->code->instrs->len; pc++) {
        const uint32_t op = machine->instrs[pc].op;
        if (op == OP_CLOCK || op == OP_MBARRIER || op == OP_EXTERN || op == OP_RECURSE)
            return;
    }
    LoopWatcher *watcher = machine_attach(machine, &ops, sizeof *watcher);
    watcher->registers = g_malloc_n(machine->code->n_slots, sizeof(Lanes));
}
