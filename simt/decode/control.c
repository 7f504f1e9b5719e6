/* Decodes branches and calls. Nothing here refuses an instruction once it has ended a segment. */
#include "simt/decode/decoder.h"

enum { MAX_CALL_DEPTH = 200, MAX_EXPANDED_SLOTS = 1 << 24 };

static const FlowBlock *current_block(const Decoder *decoder)
{
    return &decoder->frame->layout->flow->blocks[decoder->block];
}

static Label target_label(Decoder *decoder, const PtxOperand *operand)
{
    if (operand->kind == PTX_OPERAND_LABEL)
        return block_label(decoder, decoder->frame->layout->flow->block_of[operand->value]);
    decoder_refuse(decoder);
    return NO_LABEL;
}

void decode_branch(Decoder *decoder)
{
    const PtxInstruction *ptx = decoder->ptx;
    const Label target =
        target_label(decoder, operand_at(decoder, ptx->n_operands == 1 ? 0 : UINT32_MAX));
    const Slot condition = ptx->guard ? variable_slot(decoder, ptx->guard) : SLOT_ZERO;
    if (decoder->is_refused)
        return;
    const Label next = block_label(decoder, decoder->block + 1);
    const Label join = block_label(decoder, current_block(decoder)->join);
    const uint32_t exits = current_block(decoder)->loop_exits;
    if (!ptx->guard)
        emit_jump(decoder, target);
    else if (ptx->guard_negated)
        emit_branch(decoder, condition, next, target, join,
                    BRANCH_IN_SOURCE | (exits & 2 ? BRANCH_TAKEN_LEAVES_LOOP : 0) |
                        (exits & 1 ? BRANCH_OTHER_LEAVES_LOOP : 0));
    else
        emit_branch(decoder, condition, target, next, join, BRANCH_IN_SOURCE | exits << 1);
}

/* Sends the lanes whose `value` equals `wanted` to `target`; the others go on. */
static void branch_if_equal(Decoder *decoder, Slot value, AluType type, uint64_t wanted,
                            Label target, Label join)
{
    const Label next = label_new(decoder, 1);
    emit_alu(decoder, type.bits == 64 ? "setp.eq.u64" : "setp.eq.u32", SLOT_SCRATCH, true, value,
             constant_slot(decoder, wanted));
    emit_branch(decoder, SLOT_SCRATCH, target, next, join, BRANCH_IN_SOURCE);
    label_bind(decoder, next);
}

void decode_branch_table(Decoder *decoder)
{
    uint32_t count = 0;
    const PtxOperand *targets = operand_items(operand_at(decoder, 1), &count);
    const Slot index = source_at(decoder, 0, TYPE_B32);
    for (uint32_t i = 0; i < count; i++)
        target_label(decoder, &targets[i]);
    if (decoder->ptx->n_operands != 2)
        decoder_refuse(decoder);
    if (decoder->is_refused)
        return;
    for (uint32_t i = 0; i < count; i++)
        branch_if_equal(decoder, index, TYPE_B32, i, target_label(decoder, &targets[i]),
                        block_label(decoder, current_block(decoder)->join));
    emit(decoder, OP_TRAP);
}

void decode_return(Decoder *decoder)
{
    emit_jump(decoder, block_label(decoder, decoder->frame->layout->flow->n_blocks - 1));
}

void decode_exit(Decoder *decoder)
{
    emit_exit(decoder);
}

void decode_trap(Decoder *decoder)
{
    emit(decoder, OP_TRAP);
}

void trap_if_zero(Decoder *decoder, Slot divisor, AluType type)
{
    const Label zero = label_new(decoder, 2), other = zero + 1;
    emit_alu(decoder, type.bits == 64 ? "setp.eq.u64" : "setp.eq.u32", SLOT_SCRATCH, true, divisor,
             constant_slot(decoder, 0));
    emit_branch(decoder, SLOT_SCRATCH, zero, other, other, 0);
    label_bind(decoder, zero);
    emit(decoder, OP_TRAP)->flags = TRAP_DIVISION;
    label_bind(decoder, other);
}

typedef struct {
    GArray *arguments; /* SlotRanges */
    SlotRange result;
} CallSite;

static SlotRange passed_range(Decoder *decoder, const PtxOperand *operand)
{
    if (operand->kind == PTX_OPERAND_VARIABLE)
        return (SlotRange){ variable_slot(decoder, operand->variable),
                            layout_words(operand->variable) };
    return (SlotRange){ source_slot(decoder, operand, TYPE_B64), 2 };
}

static bool fits(const CallSite *site, const PtxFunction *callee)
{
    return !callee->is_kernel && callee->n_parameters == site->arguments->len &&
           callee->n_results == (site->result.count > 0);
}

static Slot frame_slot(const Frame *frame, const PtxVariable *variable)
{
    return frame->base + (Slot)frame->layout->homes[variable->index].slot;
}

/* `running` is the frame that a recursive call goes back into, or NULL for a runtime call. */
static void emit_call(Decoder *decoder, const CallSite *site, const PtxFunction *callee,
                      Frame *running)
{
    if (site->arguments->len > CALL_MAX_ARGUMENTS) {
        emit(decoder, OP_UNSUPPORTED);
        return;
    }
    Call call = { .callee = callee, .n_arguments = site->arguments->len, .result = site->result };
    for (uint32_t i = 0; i < call.n_arguments; i++) {
        call.arguments[i] = g_array_index(site->arguments, SlotRange, i);
        call.arguments[i].count = MIN(call.arguments[i].count, layout_words(callee->parameters[i]));
        call.parameters[i] = running ? frame_slot(running, callee->parameters[i]) : SLOT_SINK;
    }
    if (callee->n_results)
        call.result.count = MIN(call.result.count, layout_words(callee->results[0]));
    if (running) {
        const Slot top = decoder->frame->base + (Slot)decoder->frame->layout->n_slots;
        call.saved = (SlotRange){ running->base, (uint32_t)(top - running->base) };
        call.callee_result =
            callee->n_results ? frame_slot(running, callee->results[0]) : SLOT_ZERO;
        call.return_pc = running->base + (Slot)running->layout->return_pc;
        running->is_recursive = true;
    }
    const uint32_t index = g_array_append_val(decoder->code->calls, call)->len - 1;
    emit(decoder, running ? OP_RECURSE : OP_EXTERN)->detail = index;
    decoder->cost += 32 + call.saved.count * 4;
    if (running) { /* the call returns to the instruction after this jump */
        emit_jump(decoder, running->entry);
        label_bind(decoder, label_new(decoder, 1));
    }
}

static void expand_call(Decoder *decoder, const CallSite *site, const PtxFunction *callee)
{
    const PtxInstruction *ptx = decoder->ptx;
    Frame frame;
    frame_push(decoder, &frame, callee);
    for (uint32_t i = 0; i < callee->n_parameters; i++) {
        const SlotRange from = g_array_index(site->arguments, SlotRange, i);
        emit_move(decoder, frame_slot(&frame, callee->parameters[i]), from.first,
                  MIN(from.count, layout_words(callee->parameters[i])), false);
    }
    const Slot return_pc = frame.base + (Slot)frame.layout->return_pc;
    emit_move(decoder, return_pc, SLOT_ZERO, 1, false);
    decode_body(decoder);
    frame_pop(decoder);
    decoder->ptx = ptx;
    if (frame.is_recursive)
        emit(decoder, OP_RETURN)->a = return_pc;
    if (callee->n_results)
        emit_move(decoder, site->result.first, frame_slot(&frame, callee->results[0]),
                  MIN(site->result.count, layout_words(callee->results[0])), false);
}

static void decode_direct_call(Decoder *decoder, const CallSite *site, const PtxFunction *callee)
{
    Frame *running = decoder->frame;
    const bool has_room = running->depth < MAX_CALL_DEPTH && running->base < MAX_EXPANDED_SLOTS;
    while (running && running->function != callee)
        running = running->caller;
    if (running || !callee->is_defined)
        emit_call(decoder, site, callee, running);
    else if (has_room)
        expand_call(decoder, site, callee);
    else
        decoder->code->is_too_large = true;
}

static void mark_taken(const PtxInstruction *instruction, bool *taken)
{
    for (uint32_t o = 0; o < instruction->n_operands; o++)
        if (instruction->operands[o].function && !mnemonic_is(instruction->mnemonic, "call"))
            taken[instruction->operands[o].function->index] = true;
}

static bool *functions_with_address_taken(const PtxModule *module)
{
    bool *taken = g_new0(bool, module->n_functions);
    for (uint32_t f = 0; f < module->n_functions; f++)
        for (uint32_t i = 0; i < module->functions[f]->n_instructions; i++)
            mark_taken(&module->functions[f]->instructions[i], taken);
    for (uint32_t v = 0; v < module->n_variables; v++)
        for (uint32_t r = 0; r < module->variables[v]->n_relocations; r++)
            if (module->variables[v]->relocations[r].function)
                taken[module->variables[v]->relocations[r].function->index] = true;
    return taken;
}

/* A call through a pointer tries each function that the pointer could hold. */
static void decode_indirect_call(Decoder *decoder, const CallSite *site, Slot pointer)
{
    const PtxModule *module = decoder->module;
    if (!decoder->address_taken)
        decoder->address_taken = functions_with_address_taken(module);
    const Label cases = label_new(decoder, module->n_functions + 1);
    const Label after = cases + module->n_functions;
    for (uint32_t f = 0; f < module->n_functions; f++)
        if (decoder->address_taken[f] && fits(site, module->functions[f]))
            branch_if_equal(decoder, pointer, TYPE_B64,
                            code_function_address(module->functions[f], decoder->kind == CODE_HOST),
                            cases + f, after);
    emit(decoder, OP_TRAP)->flags = TRAP_BAD_CALL;
    for (uint32_t f = 0; f < module->n_functions; f++) {
        if (decoder->address_taken[f] && fits(site, module->functions[f])) {
            label_bind(decoder, cases + f);
            decode_direct_call(decoder, site, module->functions[f]);
            emit_jump(decoder, after);
        }
    }
    label_bind(decoder, after);
}

/* call [(result),] callee [, (arguments)] [, prototype] */
void decode_call(Decoder *decoder)
{
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(SlotRange));
    CallSite site = { .arguments = arguments };
    const PtxOperand *first = operand_at(decoder, 0);
    const uint32_t at = first->kind == PTX_OPERAND_LIST ? 1 : 0;
    if (at && first->n_items == 1 && first->items[0].kind == PTX_OPERAND_VARIABLE)
        site.result = passed_range(decoder, &first->items[0]);
    for (uint32_t i = 0; at + 1 < decoder->ptx->n_operands && i < first[at + 1].n_items; i++) {
        const SlotRange range = passed_range(decoder, &first[at + 1].items[i]);
        g_array_append_val(arguments, range);
    }
    const PtxFunction *callee = operand_at(decoder, at)->function;
    const Slot pointer = callee ? SLOT_ZERO : source_at(decoder, at, TYPE_B64);
    if (callee && !fits(&site, callee))
        decoder_refuse(decoder);
    if (decoder->is_refused)
        return;
    if (callee)
        decode_direct_call(decoder, &site, callee);
    else
        decode_indirect_call(decoder, &site, pointer);
}
