/* Decodes what goes from registers to registers: arithmetic, moves, packing and addresses. */
#include "simt/decode/decoder.h"

/* Setting a bit-field reads the word around it, which may be unwritten, and masks it with a
 * literal. The word is then partly written, and so counts as written. */
static bool clears_bit_field(const Decoder *decoder)
{
    const PtxInstruction *ptx = decoder->ptx;
    const PtxFunction *function = decoder->frame->function;
    if (ptx->n_operands != 3 || ptx->operands[2].kind != PTX_OPERAND_INTEGER)
        return false;
    bool is_filled = false;
    for (const PtxInstruction *next = ptx + 1;
         next <= ptx + 2 && next < function->instructions + function->n_instructions; next++)
        is_filled |= mnemonic_is(next->mnemonic, "or");
    return is_filled || (uint64_t)ptx->operands[2].value > UINT8_MAX;
}

static Spread spread_of(const Decoder *decoder, const AluOp *op)
{
    const char *mnemonic = decoder->ptx->mnemonic;
    if (mnemonic_is(mnemonic, "and") && clears_bit_field(decoder))
        return SPREAD_BOTH;
    if (mnemonic_is(mnemonic, "and") && op->result.bits < 64)
        return SPREAD_AND;
    if (mnemonic_is(mnemonic, "or") && op->result.bits < 64)
        return SPREAD_OR;
    const bool packs = mnemonic_is(mnemonic, "bfi") || mnemonic_is(mnemonic, "prmt") ||
                       (mnemonic_is(mnemonic, "cvt") && op->n_sources > 1);
    return packs ? SPREAD_BOTH : SPREAD_ANY;
}

static bool reads_carry(const char *mnemonic)
{
    return mnemonic_is(mnemonic, "addc") || mnemonic_is(mnemonic, "subc") ||
           mnemonic_is(mnemonic, "madc");
}

/* `add.u64 %rd, %SP, 16` is how the compiler takes a local variable's address. */
static bool decode_local_address(Decoder *decoder)
{
    const PtxInstruction *ptx = decoder->ptx;
    if (ptx->n_operands != 3 || !is_frame_pointer(decoder, ptx->operands[1].variable) ||
        ptx->operands[2].kind != PTX_OPERAND_INTEGER || !g_str_equal(ptx->mnemonic, "add.u64"))
        return false;
    const uint64_t address = depot_address(decoder, ptx->operands[2].value);
    assign(decoder, &ptx->operands[0], constant_slot(decoder, address), TYPE_B64);
    return true;
}

static void emit_with_carry(Decoder *decoder, const AluOp *op, Slot d, const Slot *sources)
{
    g_autofree char *name = g_strconcat(decoder->ptx->mnemonic, ".carry", NULL);
    const AluOp *carry = find_arithmetic(decoder, name);
    const Slot flag = take_scratch(decoder, 2);
    if (carry)
        emit_operation(decoder, carry, flag, true, sources);
    emit_operation(decoder, op, d, false, sources);
    emit_move(decoder, SLOT_CARRY, flag, 1, false);
}

/* In `setp p|q`, q is the opposite comparison under the same boolean operation; for packed halves
 * it is the comparison of the high ones. */
static void emit_second_predicate(Decoder *decoder, const AluOp *op, Slot q, const Slot *sources)
{
    if (g_str_has_suffix(decoder->ptx->mnemonic, "x2")) {
        Slot high[ALU_MAX_SOURCES] = { take_scratch(decoder, 1), take_scratch(decoder, 1),
                                       sources[2] };
        for (uint32_t i = 0; i < 2; i++)
            emit_alu(decoder, "shr.u32", high[i], true, sources[i], constant_slot(decoder, 16));
        emit_operation(decoder, op, q, true, high);
        return;
    }
    const char *join = has_modifier(decoder, "and")  ? "and.pred"
                       : has_modifier(decoder, "or") ? "or.pred"
                                                     : "xor.pred";
    const Slot neutral = constant_slot(decoder, has_modifier(decoder, "and") ? UINT32_MAX : 0);
    const Slot plain[ALU_MAX_SOURCES] = { sources[0], sources[1], neutral };
    emit_operation(decoder, op, q, true, plain);
    emit_alu(decoder, "not.pred", q, true, q, SLOT_ZERO);
    emit_alu(decoder, join, q, true, q, sources[2]);
}

static void count_multiplies(Decoder *decoder, const AluOp *op)
{
    const char *mnemonic = decoder->ptx->mnemonic;
    const uint32_t count = g_str_has_suffix(mnemonic, "x2") ? 2 : 1;
    const bool is_fused = mnemonic_is(mnemonic, "fma");
    decoder->tally.multiply_adds += is_fused ? count : 0;
    if (is_fused || (op->result.class == ALU_FLOAT &&
                     (mnemonic_is(mnemonic, "mul") || mnemonic_is(mnemonic, "mad") ||
                      mnemonic_is(mnemonic, "div"))))
        decoder->tally.scalar_multiplies += count;
}

static bool divides_integers(const PtxInstruction *ptx, const AluOp *op)
{
    return op->result.class != ALU_FLOAT && op->result.bits >= 32 &&
           (mnemonic_is(ptx->mnemonic, "div") || mnemonic_is(ptx->mnemonic, "rem"));
}

void decode_arithmetic(Decoder *decoder)
{
    const PtxInstruction *ptx = decoder->ptx;
    const AluOp *op =
        decode_local_address(decoder) ? NULL : find_arithmetic(decoder, ptx->mnemonic);
    if (!op)
        return;
    Slot sources[ALU_MAX_SOURCES] = { 0 };
    const uint32_t n_named = op->n_sources - reads_carry(ptx->mnemonic);
    for (uint32_t i = 0; i < op->n_sources; i++)
        sources[i] = i < n_named ? source_at(decoder, i + 1, op->sources[i]) : SLOT_CARRY;
    uint32_t count = 0;
    const PtxOperand *results = operand_items(operand_at(decoder, 0), &count);
    if (ptx->n_operands != n_named + 1 || count > (mnemonic_is(ptx->mnemonic, "setp") ? 2U : 1U))
        decoder_refuse(decoder);
    if (decoder->kind == CODE_HOST && !decoder->is_refused && divides_integers(ptx, op))
        trap_if_zero(decoder, sources[1], op->result);

    const Slot d = destination_slot(decoder, &results[0], op->result);
    const Slot second = count == 2 ? take_scratch(decoder, 1) : SLOT_SINK;
    if (count == 2)
        emit_second_predicate(decoder, op, second, sources);
    if (has_modifier(decoder, "cc"))
        emit_with_carry(decoder, op, d, sources);
    else
        emit_operation(decoder, op, d, is_temporary(decoder, results), sources)->spread =
            spread_of(decoder, op);
    if (count == 2)
        assign(decoder, &results[1], second, TYPE_PRED);
    widen_destination(decoder, &results[0], op->result);
    count_multiplies(decoder, op);
}

static uint32_t field_of(AluType type, uint32_t byte)
{
    return byte % 4 * 8 | (type.bits == 16 ? FIELD_HALF : 0) | (type.is_signed ? FIELD_SIGNED : 0);
}

void insert_field(Decoder *decoder, Slot word, Slot value, AluType type, uint32_t byte)
{
    Instr *instr = emit(decoder, OP_INSERT);
    instr->d = instr->a = word;
    instr->b = value;
    instr->flags = field_of(type, byte);
    instr->spread = SPREAD_BOTH;
}

void pack_registers(Decoder *decoder, const PtxOperand *operand, AluType type, Slot *words)
{
    uint32_t count = 0;
    const PtxOperand *items = operand_items(operand, &count);
    for (uint32_t i = 0, byte = 0; i < count; i++, byte += type.bits / 8) {
        const Slot value = source_slot(decoder, &items[i], type);
        if (type.bits >= 32 || count == 1) {
            for (uint32_t w = 0; w < type_words(type); w++)
                words[byte / 4 + w] = value + (Slot)w;
        } else if (byte % 4 == 0) {
            words[byte / 4] = take_scratch(decoder, 1);
            emit_move(decoder, words[byte / 4], value, 1, true);
        } else {
            insert_field(decoder, words[byte / 4], value, type, byte);
        }
    }
}

void unpack_registers(Decoder *decoder, const PtxOperand *operand, AluType type, const Slot *words,
                      uint32_t first_byte)
{
    uint32_t count = 0;
    const PtxOperand *items = operand_items(operand, &count);
    for (uint32_t i = 0, byte = first_byte; i < count; i++, byte += type.bits / 8) {
        const Slot d = destination_slot(decoder, &items[i], type);
        if (type.bits >= 32) {
            emit_move(decoder, d, words[byte / 4], type_words(type),
                      is_temporary(decoder, &items[i]));
        } else {
            Instr *instr = emit(decoder, OP_EXTRACT);
            instr->d = d;
            instr->a = words[byte / 4];
            instr->flags = field_of(type, byte);
        }
        widen_destination(decoder, &items[i], type);
    }
}

/* mov.b64 {a, b}, x and mov.b64 x, {a, b}, with two or four parts. */
static void decode_parts(Decoder *decoder, AluType type, const PtxOperand *to,
                         const PtxOperand *from)
{
    const bool unpacks = to->kind == PTX_OPERAND_LIST;
    const uint32_t count = unpacks ? to->n_items : from->n_items;
    if ((count != 1 && count != 2 && count != 4) || type.bits / count < 8) {
        decoder_refuse(decoder);
        return;
    }
    const AluType part = { (uint8_t)(type.bits / count), ALU_INT, false };
    const Slot whole =
        unpacks ? source_slot(decoder, from, type) : destination_slot(decoder, to, type);
    Slot words[ACCESS_MAX_WORDS] = { whole, whole + 1 };
    if (unpacks) {
        unpack_registers(decoder, to, part, words, 0);
        return;
    }
    pack_registers(decoder, from, part, words);
    for (uint32_t w = 0; w < type_words(type); w++)
        emit_move(decoder, whole + (Slot)w, words[w], 1, is_temporary(decoder, to));
}

void decode_move(Decoder *decoder)
{
    const AluType type = mnemonic_type(decoder);
    const PtxOperand *to = operand_at(decoder, 0);
    const PtxOperand *from = operand_at(decoder, 1);
    if (has_modifier(decoder, "v2") || has_modifier(decoder, "v4"))
        decoder_refuse(decoder);
    else if (to->kind == PTX_OPERAND_LIST || from->kind == PTX_OPERAND_LIST)
        decode_parts(decoder, type, to, from);
    else
        assign(decoder, to, source_slot(decoder, from, type), type);
}

void decode_select(Decoder *decoder)
{
    const AluType type = mnemonic_type(decoder);
    const PtxOperand *to = operand_at(decoder, 0);
    const Slot d = destination_slot(decoder, to, type);
    const Slot a = source_at(decoder, 1, type);
    const Slot b = source_at(decoder, 2, type);
    const Slot c = source_at(decoder, 3, TYPE_PRED);
    for (Slot w = 0; w < (Slot)type_words(type); w++) {
        Instr *instr = emit(decoder, OP_SELECT);
        instr->d = d + w;
        instr->a = a + w;
        instr->b = b + w;
        instr->c = c;
        instr->is_temporary = is_temporary(decoder, to);
    }
}

/* cvta. Only shared addresses differ from generic ones, so the others are just moved. */
void decode_convert_address(Decoder *decoder)
{
    const PtxOperand *to = operand_at(decoder, 0);
    const Slot from = source_at(decoder, 1, TYPE_B64);
    const uint64_t window = has_modifier(decoder, "shared") ? SHARED_WINDOW : 0;
    const uint64_t shift = has_modifier(decoder, "to") ? -window : window;
    uint64_t value = 0;
    if (constant_value(decoder, from, &value))
        assign(decoder, to, constant_slot(decoder, value + shift), TYPE_B64);
    else if (shift == 0)
        assign(decoder, to, from, TYPE_B64);
    else
        emit_alu(decoder, "add.s64", destination_slot(decoder, to, TYPE_B64),
                 is_temporary(decoder, to), from, constant_slot(decoder, shift));
}

void decode_space_test(Decoder *decoder)
{
    static const char *const spaces[] = { "global", "shared", "local", NULL };
    static const Region regions[] = { REGION_MEMORY, REGION_SHARED, REGION_LOCAL };
    const Region region = regions[choose_modifier(decoder, spaces)];
    const Slot top = take_scratch(decoder, 1);
    const Slot high = source_at(decoder, 1, TYPE_B64) + 1;
    emit_alu(decoder, "shr.u32", top, true, high, constant_slot(decoder, 28));
    emit_alu(decoder, "setp.eq.u32", destination_slot(decoder, operand_at(decoder, 0), TYPE_PRED),
             false, top, constant_slot(decoder, region));
}
