/* The instructions that concern one lane at a time and touch no memory. */
#include "simt/machine/exec.h"

#include "simt/address.h"

#include <string.h>

void exec_unset(Machine *machine, Warp *warp, const Instr *instr)
{
    uint32_t *unset = &warp->unset[instr->d];
    const uint32_t mask = warp->paths.mask;
    if (G_UNLIKELY(run_overlooks(machine->run, VERDICT_UNINITIALISED_READ))) {
        for (uint32_t i = 0; i < instr->flags; i++)
            EACH_ACTIVE_LANE (l, mask)
                warp_put_word(warp, (Slot)(instr->d + i), l, 0, STATE_WRITTEN);
        return;
    }
    for (uint32_t i = 0, count = instr->flags; i < count; i++)
        unset[i] |= mask;
    memset(&warp->origin[instr->d], STATE_NEVER_WRITTEN, instr->flags);
}

void exec_line(Machine *machine, Warp *warp, const Instr *instr)
{
    NOTIFY(machine, line, warp, instr);
}

/* Every access takes effect at once here, so a fence matters only to those who watch. */
void exec_fence(Machine *machine, Warp *warp, const Instr *instr)
{
    NOTIFY(machine, fence, warp, instr);
}

void exec_sleep(G_GNUC_UNUSED Machine *machine, Warp *warp, G_GNUC_UNUSED const Instr *instr)
{
    warp->turn_end = INT64_MAX;
}

/* Time is the instructions that the warp has run, so it is the same on every run. */
void exec_clock(G_GNUC_UNUSED Machine *machine, Warp *warp, const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask)
        warp_put(warp, instr->d, 2, l, warp_clock(warp));
}

void exec_active_mask(G_GNUC_UNUSED Machine *machine, Warp *warp, const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask)
        warp_put(warp, instr->d, 1, l, warp->paths.mask);
}

void exec_trap(Machine *machine, Warp *warp, const Instr *instr)
{
    g_autofree char *who = machine_describe_lane(machine, warp, first_lane(warp->paths.mask));
    if (machine->code->waits_for_grid && !machine->launch->grid_barrier)
        machine_fault(machine, VERDICT_BAD_LAUNCH, instr->line,
                      "Launch it with cudaLaunchCooperativeKernel, with no more blocks than fit on "
                      "the GPU at once, or split the work into two launches.",
                      "%s waits for the whole grid, which aborts a kernel that was not launched "
                      "cooperatively.",
                      who);
    else if (instr->flags == TRAP_DIVISION)
        machine_fault(machine, VERDICT_WRONG_RESULT, instr->line, NULL,
                      "%s divides an integer by zero; a real program would crash here.", who);
    else if (instr->flags == TRAP_BAD_CALL)
        machine_fault(machine, VERDICT_WRONG_RESULT, instr->line,
                      "A function has one address on the host and another on the device. To give a "
                      "kernel a function, make it a template argument, or copy its address from a "
                      "__device__ variable.",
                      "%s calls through a pointer that leads to no function on its own side.", who);
    else
        machine_fault(machine, VERDICT_WRONG_RESULT, instr->line,
                      "Besides __trap(), this comes of code that the compiler proved undefined.",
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

/* A call back into a function that is already running cannot be expanded in place. Each lane saves
 * the frames in between on a stack of its own, and gets them back on return. */
enum { MAX_STACK_BYTES = 128 << 10 };

typedef struct {
    uint32_t word;
    uint8_t state;
} Saved;

static const Call *call_of(const Machine *machine, const Instr *instr)
{
    return &g_array_index(machine->code->calls, Call, instr->detail);
}

static void push(Warp *warp, uint32_t lane, SlotRange range)
{
    GArray **stack = &warp->stacks[lane];
    if (!*stack)
        *stack = g_array_new(FALSE, FALSE, sizeof(Saved));
    const guint top = (*stack)->len;
    g_array_set_size(*stack, top + range.count);
    for (uint32_t i = 0; i < range.count; i++) {
        const Slot slot = range.first + (Slot)i;
        g_array_index(*stack, Saved, top + i) =
            (Saved){ warp->reg[slot].lane[lane], warp_state(warp, slot, lane) };
    }
}

/* Restores slots from `depth` entries below the top of the stack. */
static void restore(Warp *warp, uint32_t lane, SlotRange range, uint32_t depth)
{
    const GArray *stack = warp->stacks[lane];
    for (uint32_t i = 0; i < range.count; i++) {
        const Saved *saved = &g_array_index(stack, Saved, stack->len - depth + i);
        warp_put_word(warp, range.first + (Slot)i, lane, saved->word, saved->state);
    }
}

static void drop(Warp *warp, uint32_t lane, uint32_t count)
{
    g_array_set_size(warp->stacks[lane], warp->stacks[lane]->len - count);
}

/* The callee's own variables will take the place of the saved ones. */
static bool passes_saved_local(const Machine *machine, const Warp *warp, const Call *call,
                               uint32_t lane)
{
    for (uint32_t a = 0; a < call->n_arguments; a++) {
        for (uint32_t w = 0; w + 1 < call->arguments[a].count; w += 2) {
            const Slot slot = call->arguments[a].first + (Slot)w;
            const bool is_written =
                !warp_state(warp, slot, lane) && !warp_state(warp, slot + 1, lane);
            const Array *array =
                is_written ? machine_array_at(machine, warp_get(warp, slot, 2, lane)) : NULL;
            if (array && array->space == SPACE_LOCAL &&
                array->place / 4 - (uint32_t)call->saved.first < call->saved.count)
                return true;
        }
    }
    return false;
}

static void enter(Warp *warp, const Call *call, uint32_t lane, uint32_t return_pc)
{
    push(warp, lane, call->saved);
    for (uint32_t a = 0; a < call->n_arguments; a++)
        push(warp, lane, call->arguments[a]);
    for (uint32_t a = call->n_arguments; a-- > 0;) {
        const uint32_t count = call->arguments[a].count;
        restore(warp, lane, (SlotRange){ call->parameters[a], count }, count);
        drop(warp, lane, count);
    }
    warp_put(warp, call->return_pc, 1, lane, return_pc);
}

/* The next instruction jumps to the callee, and the call returns to the one after. */
void exec_recurse(Machine *machine, Warp *warp, const Instr *instr)
{
    const Call *call = call_of(machine, instr);
    EACH_ACTIVE_LANE (l, warp->paths.mask) {
        const size_t depth = warp->stacks[l] ? warp->stacks[l]->len : 0;
        if ((depth + call->saved.count) * sizeof(uint32_t) > MAX_STACK_BYTES) {
            g_autofree char *who = machine_describe_lane(machine, warp, l);
            machine_fault(
                machine, VERDICT_LIMIT_EXCEEDED, instr->line,
                "The recursion never ends, or is deeper than a GPU thread's stack of 1 KiB allows.",
                "%s runs out of stack in the recursion of %s.", who, call->callee->source_name);
        } else if (passes_saved_local(machine, warp, call, l)) {
            machine_fault(machine, VERDICT_UNSUPPORTED, instr->line, NULL,
                          "The interpreter cannot pass the address of a local variable into a "
                          "recursive call.");
        }
        if (machine->is_stopped)
            return;
        enter(warp, call, l, warp->paths.pc + 1);
    }
}

static void leave(Warp *warp, const Call *call, uint32_t lane)
{
    push(warp, lane, (SlotRange){ call->callee_result, call->result.count });
    restore(warp, lane, call->saved, call->saved.count + call->result.count);
    restore(warp, lane, call->result, call->result.count);
    drop(warp, lane, call->saved.count + call->result.count);
}

/* `a` holds where each lane returns to, or 0 for the outermost call, which just goes on. */
void exec_return(Machine *machine, Warp *warp, const Instr *instr)
{
    Paths *paths = &warp->paths;
    const uint32_t return_pc = warp->reg[instr->a].lane[first_lane(paths->mask)];
    uint32_t lanes = 0;
    EACH_ACTIVE_LANE (l, paths->mask)
        lanes |= (uint32_t)(warp->reg[instr->a].lane[l] == return_pc) << l;
    EACH_ACTIVE_LANE (l, return_pc ? lanes : 0)
        leave(warp, call_of(machine, &machine->instrs[return_pc - 2]), l);
    const uint32_t target = return_pc ? return_pc : paths->pc;
    if (lanes == paths->mask)
        paths->pc = target;
    else
        paths_split(paths, lanes, target, paths->pc - 1, NO_PC);
}
