/* Tells an observer what the warps do. */
#include "simt/machine/exec.h"

void machine_announce(const Machine *machine, const Warp *warp, const Instr *instr, SimtEvent event)
{
    if (!machine->is_observed)
        return;
    event.launch = machine->launch->index;
    event.block = machine->block;
    event.warp = warp->index;
    event.line = instr->line;
    event.site = (uint32_t)(instr - machine->instrs);
    event.mask = event.mask ? event.mask : warp->paths.mask;
    event.present = warp->present;
    event.clock = warp->clock + (uint64_t)(TURN_FUEL - warp->fuel);
    machine->run->options.observe(&event, machine->run->options.observer_data);
}

void announce_branch(const Machine *machine, const Warp *warp, const Instr *instr, uint32_t taken)
{
    const uint32_t others = warp->paths.mask & ~taken;
    const SimtEvent event = {
        .kind = SIMT_EVENT_BRANCH,
        .taken = taken,
        .in_loop_test = instr->flags & (BRANCH_TAKEN_LEAVES_LOOP | BRANCH_OTHER_LEAVES_LOOP),
        .loop_exits = (instr->flags & BRANCH_TAKEN_LEAVES_LOOP ? taken : 0) |
                      (instr->flags & BRANCH_OTHER_LEAVES_LOOP ? others : 0),
    };
    if (instr->flags & BRANCH_IN_SOURCE)
        machine_announce(machine, warp, instr, event);
}

/* `flags` marks the head of a loop. A loop on one line starts that line again at each trip. */
void exec_line(Machine *machine, Warp *warp, const Instr *instr)
{
    const uint32_t mask = warp->paths.mask;
    uint32_t starting = instr->flags ? mask & ~warp->on_new_line : 0;
    EACH_ACTIVE_LANE (l, mask) {
        starting |= (uint32_t)(warp->lines[l] != instr->line) << l;
        warp->lines[l] = instr->line;
    }
    warp->on_new_line = instr->flags ? warp->on_new_line & ~mask : warp->on_new_line | starting;
    if (starting)
        machine_announce(machine, warp, instr,
                         (SimtEvent){ .kind = SIMT_EVENT_LINE, .mask = starting });
}
