#include "simt/machine/unwritten.h"

#include <string.h>

static uint8_t announce_read(Machine *machine, UnwrittenRead read)
{
    uint8_t state = STATE_NEVER_WRITTEN;
    NOTIFY(machine, unwritten_read, &read, &state);
    return state;
}

uint8_t unwritten_memory_state(Machine *machine, const Warp *warp, const Instr *instr,
                               uint32_t lane, const Array *array, uint32_t offset)
{
    return announce_read(machine,
                         (UnwrittenRead){ UNWRITTEN_MEMORY, warp, instr, lane, array, offset });
}

uint8_t unwritten_register_state(Machine *machine, const Warp *warp, const Instr *instr, Slot slot,
                                 uint32_t lane)
{
    const uint8_t state = warp_state(warp, slot, lane);
    if (state != STATE_NEVER_WRITTEN)
        return state;
    return announce_read(machine,
                         (UnwrittenRead){ UNWRITTEN_REGISTER, warp, instr, lane, NULL, 0 });
}

uint8_t unwritten_absent_lane_state(Machine *machine, const Warp *warp, const Instr *instr,
                                    uint32_t lane, uint32_t absent)
{
    return announce_read(machine,
                         (UnwrittenRead){ UNWRITTEN_SHUFFLE, warp, instr, lane, NULL, absent });
}

/* The lanes in which a written operand alone decides an and, or an or. */
static uint32_t deciding_lanes(const Warp *warp, const Instr *instr, Slot slot)
{
    const uint32_t decisive = instr->spread == SPREAD_AND ? 0 : UINT32_MAX;
    uint32_t lanes = 0;
    EACH_LANE (l)
        lanes |= (uint32_t)(warp->reg[slot].lane[l] == decisive) << l;
    return lanes & ~warp->unset[slot];
}

uint8_t unwritten_garbage(Machine *machine, const Instr *instr)
{
    static const uint8_t bytes[SCHEDULE_COUNT] = { POISON, 0x7b, 0xf7, 0x00 };
    SimtRun *run = machine->run;
    if (machine->launch->is_host || !machine->is_serial)
        return POISON;
    run->garbage_line = run->garbage_line ? run->garbage_line : instr->line;
    return bytes[run->options.schedule];
}

/* As in making a half2. */
static bool packs_one_unwritten_half(const Warp *warp, const Instr *instr)
{
    return instr->op == OP_INSERT && instr->flags & FIELD_HALF &&
           g_str_has_prefix(instr->ptx->mnemonic, "mov") &&
           (warp->unset[instr->a] ^ warp->unset[instr->b]) & warp->paths.mask;
}

uint32_t unwritten_spread(Machine *machine, Warp *warp, const Instr *instr)
{
    const Slot sources[] = { instr->a, instr->b, instr->c, instr->e };
    uint32_t unsets[G_N_ELEMENTS(sources)];
    /* Half an unwritten value may be padding, but half an unknown one spoils the whole. */
    const bool is_doubtful = run_is_doubtful(machine->run);
    uint32_t unset = 0;
    const uint32_t filler = packs_one_unwritten_half(warp, instr) && machine_require_serial(machine)
                                ? unwritten_garbage(machine, instr) * 0x01010101U
                                : UINT32_MAX;
    for (uint32_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const Slot high = sources[i] + (instr->wide >> i & 1);
        for (Slot slot = sources[i]; slot <= high; slot++)
            EACH_ACTIVE_LANE (l, warp->unset[slot] & warp->paths.mask)
                warp->reg[slot].lane[l] = filler;
        const uint32_t lower = warp->unset[sources[i]], upper = warp->unset[high];
        unsets[i] = (is_doubtful ? lower | upper : lower & upper) & warp->paths.mask;
        unset |= unsets[i];
    }
    if (instr->spread == SPREAD_BOTH)
        unset = is_doubtful ? unset : unsets[0] & unsets[1];
    else if (instr->spread != SPREAD_ANY)
        unset &= ~(deciding_lanes(warp, instr, instr->a) | deciding_lanes(warp, instr, instr->b));
    for (uint32_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        if (unsets[i] & unset) {
            const uint8_t state = unwritten_register_state(machine, warp, instr, sources[i],
                                                           first_lane(unsets[i] & unset));
            memset(&warp->origin[instr->d], state, instr->words);
            break;
        }
    }
    return unset;
}

bool unwritten_use(Machine *machine, Warp *warp, const Instr *instr, Slot slot, uint32_t lanes,
                   const char *use)
{
    const uint32_t unset = warp->unset[slot] & lanes;
    if (unset && machine_require_serial(machine)) {
        const uint8_t state =
            unwritten_register_state(machine, warp, instr, slot, first_lane(unset));
        NOTIFY(machine, unwritten_use, instr, state, use);
        machine_drop_warp(machine, warp);
    }
    return unset;
}
