/* Keeps the source's variables where an observer can find them.
 *
 * Under -G a variable moves from register to register, and DWARF says which one holds it over each
 * run of instructions. Those runs follow the text and not the branches: in an `else`, they name the
 * register that the `if` before it would have set. So each variable gets slots of its own, and a
 * lane copies the value there whenever it passes the start of a run or sets the run's register. */
#include "simt/decode/decoder.h"

void variables_add_frame(Decoder *decoder)
{
    Frame *frame = decoder->frame;
    if (!frame->layout->variable_slots)
        return;
    Slot *slots = g_new(Slot, frame->function->n_source_variables + 1);
    for (uint32_t i = 0; i < frame->function->n_source_variables; i++)
        slots[i] = frame->base + (Slot)frame->layout->variable_slots[i];
    g_ptr_array_add(decoder->code->owned, slots);
    const CodeFrame described = { frame->function, slots, frame->depth };
    frame->number = g_array_append_val(decoder->code->frames, described)->len - 1;
}

static Slot own_slot(const Decoder *decoder, uint32_t variable)
{
    return decoder->frame->base + (Slot)decoder->frame->layout->variable_slots[variable];
}

static void copy_value(Decoder *decoder, uint32_t variable, const PtxHolding *holding)
{
    const PtxVariable *holder = holding->holder;
    emit_move(decoder, own_slot(decoder, variable),
              holder ? variable_slot(decoder, holder) : constant_slot(decoder, holding->constant),
              holder ? MIN(layout_words(holder), 2) : 2, false);
}

static bool sets(const PtxInstruction *ptx, const PtxVariable *holder)
{
    uint32_t count = 0;
    const PtxOperand *items = ptx->n_operands ? operand_items(ptx->operands, &count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        if (items[i].kind == PTX_OPERAND_VARIABLE && items[i].variable == holder)
            return true;
    return false;
}

/* A variable of a loop's body starts each trip without a value, unless the compiler has given it
 * one before its scope begins. */
static bool starts_unset(const PtxFunction *function, const PtxSourceVariable *variable)
{
    if (variable->home || variable->is_parameter)
        return false;
    for (uint32_t h = 0; h < variable->n_holdings; h++) {
        const PtxHolding *holding = &variable->holdings[h];
        if (holding->first > 0 && holding->first < variable->first)
            return false;
        for (uint32_t i = holding->first; i < variable->first; i++)
            if (sets(&function->instructions[i], holding->holder))
                return false;
    }
    return true;
}

void variables_before(Decoder *decoder)
{
    const PtxFunction *function = decoder->frame->function;
    const uint32_t at = (uint32_t)(decoder->ptx - function->instructions);
    for (uint32_t v = 0; decoder->frame->layout->variable_slots && v < function->n_source_variables;
         v++) {
        const PtxSourceVariable *variable = &function->source_variables[v];
        if (variable->first == at && starts_unset(function, variable)) {
            Instr *unset = emit(decoder, OP_UNSET);
            unset->d = own_slot(decoder, v);
            unset->flags = 2;
        }
        for (uint32_t h = 0; h < variable->n_holdings; h++)
            if (variable->holdings[h].first == at)
                copy_value(decoder, v, &variable->holdings[h]);
        if (at == 0 && variable->passed_in && !variable->home)
            copy_value(decoder, v, &(PtxHolding){ .holder = variable->passed_in });
    }
}

void variables_after(Decoder *decoder)
{
    const PtxFunction *function = decoder->frame->function;
    const uint32_t at = (uint32_t)(decoder->ptx - function->instructions);
    if (!decoder->frame->layout->variable_slots || !decoder->is_open)
        return;
    for (uint32_t v = 0; v < function->n_source_variables; v++) {
        const PtxSourceVariable *variable = &function->source_variables[v];
        for (uint32_t h = 0; h < variable->n_holdings; h++) {
            const PtxHolding *holding = &variable->holdings[h];
            if (holding->first <= at && at < holding->end && sets(decoder->ptx, holding->holder))
                copy_value(decoder, v, holding);
        }
    }
}
