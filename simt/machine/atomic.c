/* atom and red. Lanes take effect in order, so a sum is the same on every run. */
#include "simt/checks/race.h"
#include "simt/checks/unwritten.h"
#include "simt/machine/access.h"
#include "simt/machine/exec.h"

static uint64_t calculate(const Instr *instr, uint64_t a, uint64_t b)
{
    Lanes x[2];
    Lanes y[2];
    EACH_LANE (l) {
        x[0].lane[l] = (uint32_t)a;
        x[1].lane[l] = (uint32_t)(a >> 32);
        y[0].lane[l] = (uint32_t)b;
        y[1].lane[l] = (uint32_t)(b >> 32);
    }
    instr->run(x, x, y, y, y, instr->flags);
    return (uint64_t)x[1].lane[0] << 32 | x[0].lane[0];
}

static uint64_t flush_subnormal(uint64_t bits)
{
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

static uint64_t combine(const Request *request, uint32_t lane, uint64_t old)
{
    const Instr *instr = request->instr;
    const uint64_t ones = UINT64_MAX >> (64 - 8 * request->access->size);
    const uint64_t operand = warp_get(request->warp, instr->a, instr->words, lane) & ones;
    switch (instr->mode) {
    case ATOMIC_EXCHANGE:
        return operand;
    case ATOMIC_SWAP:
        return old == operand ? warp_get(request->warp, instr->b, instr->words, lane) : old;
    case ATOMIC_UP:
        return old >= operand ? 0 : old + 1;
    case ATOMIC_DOWN:
        return old == 0 || old > operand ? operand : old - 1;
    default:
        if (instr->mode == ATOMIC_FLOAT && request->array[lane]->space != SPACE_SHARED)
            return flush_subnormal(
                calculate(instr, flush_subnormal(old), flush_subnormal(operand)));
        return calculate(instr, old, operand);
    }
}

static void update(const Request *request, uint32_t lane)
{
    Machine *machine = request->machine;
    Warp *warp = request->warp;
    const Instr *instr = request->instr;
    const uint32_t kind =
        TOUCH_ATOMIC | TOUCH_WRITE | (instr->mode == ATOMIC_SWAP ? TOUCH_SWAP : 0);
    Value old;
    order_acquire(machine, warp, request->address[lane]);
    request_read(request, lane, &old, kind);
    const uint64_t result = combine(request, lane, (uint64_t)old.word[1] << 32 | old.word[0]);
    uint8_t state = unwritten_register_state(machine, warp, instr, instr->a, lane);
    if (!state && instr->mode != ATOMIC_EXCHANGE)
        state = old.state[0] ? old.state[0]
                             : unwritten_register_state(machine, warp, instr, instr->b, lane);
    const Value updated = { { (uint32_t)result, (uint32_t)(result >> 32) }, { state, state } };
    request_write(request, lane, &updated, kind);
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
    machine_charge(machine, lane_count(request.mask) * instr->cost);
    const uint64_t progress = machine->progress;
    if (request.access->strength == STRENGTH_RELEASE)
        exec_fence(machine, warp, instr);
    EACH_ACTIVE_LANE (l, request.mask)
        update(&request, l);
    if (machine->progress == progress)
        warp_poll(warp, instr, POLLS_PER_TURN / 4);
}
