/* atom and red. Lanes take effect in order, so a sum is the same on every run. */
#include "simt/checks/race.h"
#include "simt/checks/unwritten.h"
#include "simt/machine/access.h"
#include "simt/machine/exec.h"

static uint64_t combine(const Warp *warp, const Instr *instr, uint32_t lane, uint64_t old,
                        uint64_t ones)
{
    const uint64_t operand = warp_get(warp, instr->a, instr->words, lane) & ones;
    switch (instr->mode) {
    case ATOMIC_EXCHANGE:
        return operand;
    case ATOMIC_SWAP:
        return old == operand ? warp_get(warp, instr->b, instr->words, lane) : old;
    case ATOMIC_UP:
        return old >= operand ? 0 : old + 1;
    case ATOMIC_DOWN:
        return old == 0 || old > operand ? operand : old - 1;
    default: {
        Lanes sum[2];
        EACH_LANE (l) {
            sum[0].lane[l] = (uint32_t)old;
            sum[1].lane[l] = (uint32_t)(old >> 32);
        }
        instr->run(sum, sum, &warp->reg[instr->a], warp->reg, warp->reg, instr->flags);
        return (uint64_t)sum[1].lane[lane] << 32 | sum[0].lane[lane];
    }
    }
}

static void update(const Request *request, uint32_t lane)
{
    Machine *machine = request->machine;
    Warp *warp = request->warp;
    const Instr *instr = request->instr;
    const uint64_t ones = UINT64_MAX >> (64 - 8 * request->access->size);
    Value old;
    order_acquire(machine, warp, request->address[lane]);
    request_read(request, lane, &old, TOUCH_ATOMIC | TOUCH_WRITE);
    const uint64_t result =
        combine(warp, instr, lane, (uint64_t)old.word[1] << 32 | old.word[0], ones);
    uint8_t state = unwritten_register_state(machine, warp, instr, instr->a, lane);
    if (!state && instr->mode != ATOMIC_EXCHANGE)
        state = old.state[0] ? old.state[0]
                             : unwritten_register_state(machine, warp, instr, instr->b, lane);
    const Value updated = { { (uint32_t)result, (uint32_t)(result >> 32) }, { state, state } };
    request_write(request, lane, &updated, TOUCH_ATOMIC);
    order_publish(machine, warp, request->address[lane]);
    for (uint32_t w = 0; w < instr->words; w++)
        warp_put_word(warp, instr->d + (Slot)w, lane, old.word[w], old.state[w]);
}

void exec_atomic(Machine *machine, Warp *warp, const Instr *instr)
{
    Request request;
    if (!machine_needs_care(machine) ||
        !request_begin(&request, machine, warp, instr, instr->detail, warp->paths.mask) ||
        !request_resolve(&request))
        return;
    const uint64_t progress = machine->progress;
    if (request.access->strength == STRENGTH_RELEASE)
        exec_fence(machine, warp, instr);
    EACH_ACTIVE_LANE (l, request.mask)
        update(&request, l);
    if (machine->progress == progress)
        warp_poll(warp, POLLS_PER_TURN / 4);
}
