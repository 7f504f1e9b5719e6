/* The handlers that need only a few lines. */
#include "simt/machine/exec.h"

#include <string.h>

void exec_unset(G_GNUC_UNUSED Machine *machine, Warp *warp, const Instr *instr)
{
    uint32_t *unset = &warp->unset[instr->d];
    const uint32_t mask = warp->paths.mask;
    for (uint32_t i = 0, count = instr->flags; i < count; i++)
        unset[i] |= mask;
    memset(&warp->origin[instr->d], STATE_NEVER_WRITTEN, instr->flags);
}

void exec_sleep(G_GNUC_UNUSED Machine *machine, Warp *warp, const Instr *instr)
{
    warp_poll(warp, warp->poll ? warp->poll : instr, POLLS_PER_TURN);
}

/* Time is the instructions that the warp has run, so it is the same on every run. */
void exec_clock(G_GNUC_UNUSED Machine *machine, Warp *warp, const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask)
        warp_put(warp, instr->d, 2, l, warp->clock + (uint64_t)(TURN_FUEL - warp->fuel));
}

void exec_active_mask(G_GNUC_UNUSED Machine *machine, Warp *warp, const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask)
        warp_put(warp, instr->d, 1, l, warp->paths.mask);
}

void exec_trap(Machine *machine, Warp *warp, const Instr *instr)
{
    g_autofree char *who = machine_describe_lane(machine, warp, first_lane(warp->paths.mask));
    machine_fault(machine, VERDICT_WRONG_RESULT, instr->line,
                  "Besides __trap(), this comes of a call through a bad pointer, or of code that "
                  "the compiler proved undefined.",
                  "%s traps, which aborts the run.", who);
}

void exec_unsupported(Machine *machine, G_GNUC_UNUSED Warp *warp, const Instr *instr)
{
    const char *special = "";
    for (uint32_t i = 0; i < instr->ptx->n_operands; i++)
        if (instr->ptx->operands[i].kind == PTX_OPERAND_SPECIAL)
            special = instr->ptx->operands[i].name;
    machine_fault(machine, VERDICT_UNSUPPORTED, instr->line, NULL,
                  "The interpreter does not know this form of the PTX instruction `%s`%s%s.",
                  instr->ptx->mnemonic, *special ? " with " : "", special);
}
