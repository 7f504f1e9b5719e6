/* Reads the instruction being decoded: its modifiers, its type, and its operands as slots. */
#include "simt/decode/decoder.h"

#include <string.h>

bool has_modifier(const Decoder *decoder, const char *name)
{
    const size_t length = strlen(name);
    for (const char *dot = decoder->ptx->mnemonic; (dot = strchr(dot, '.')); dot++)
        if (strncmp(dot + 1, name, length) == 0 && strchr(".:", dot[1 + length]))
            return true;
    return false;
}

uint32_t choose_modifier(Decoder *decoder, const char *const *names)
{
    for (uint32_t i = 0; names[i]; i++)
        if (has_modifier(decoder, names[i]))
            return i;
    decoder_refuse(decoder);
    return 0;
}

static const struct {
    const char *name;
    AluType type;
} types[] = {
    { "u32", { 32, ALU_INT, false } },    { "u64", { 64, ALU_INT, false } },
    { "f32", { 32, ALU_FLOAT, false } },  { "b32", { 32, ALU_INT, false } },
    { "b64", { 64, ALU_INT, false } },    { "pred", { 1, ALU_PRED, false } },
    { "s32", { 32, ALU_INT, true } },     { "s64", { 64, ALU_INT, true } },
    { "f64", { 64, ALU_FLOAT, false } },  { "b16", { 16, ALU_INT, false } },
    { "u16", { 16, ALU_INT, false } },    { "s16", { 16, ALU_INT, true } },
    { "b8", { 8, ALU_INT, false } },      { "u8", { 8, ALU_INT, false } },
    { "s8", { 8, ALU_INT, true } },       { "f16", { 16, ALU_INT, false } },
    { "bf16", { 16, ALU_INT, false } },   { "f16x2", { 32, ALU_INT, false } },
    { "bf16x2", { 32, ALU_INT, false } },
};

/* The type is usually last, but inline assembly may put other modifiers after it. */
static int find_type(const Decoder *decoder)
{
    const char *last = strrchr(decoder->ptx->mnemonic, '.');
    for (int i = 0; last && i < (int)G_N_ELEMENTS(types); i++)
        if (g_str_equal(last + 1, types[i].name))
            return i;
    for (int i = 0; i < (int)G_N_ELEMENTS(types); i++)
        if (has_modifier(decoder, types[i].name))
            return i;
    return -1;
}

const char *mnemonic_type_name(const Decoder *decoder)
{
    const int found = find_type(decoder);
    return found < 0 ? "" : types[found].name;
}

AluType mnemonic_type(Decoder *decoder)
{
    const int found = find_type(decoder);
    if (found < 0)
        decoder_refuse(decoder);
    return types[MAX(found, 0)].type;
}

Slot decoder_refuse(Decoder *decoder)
{
    decoder->is_refused = true;
    return SLOT_SINK;
}

const PtxOperand *operand_at(Decoder *decoder, uint32_t index)
{
    static const PtxOperand absent = { .kind = PTX_OPERAND_NONE };
    if (index < decoder->ptx->n_operands)
        return &decoder->ptx->operands[index];
    decoder_refuse(decoder);
    return &absent;
}

const PtxOperand *operand_items(const PtxOperand *operand, uint32_t *count)
{
    const bool is_list = operand->kind == PTX_OPERAND_LIST && operand->n_items > 0;
    *count = is_list ? operand->n_items : 1;
    return is_list ? operand->items : operand;
}

Slot take_scratch(Decoder *decoder, uint32_t words)
{
    if (decoder->scratch + (Slot)words > SLOT_TEMPORARIES)
        return decoder_refuse(decoder);
    decoder->scratch += (Slot)words;
    return decoder->scratch - (Slot)words;
}

Slot constant_slot(Decoder *decoder, uint64_t value)
{
    if (value == 0)
        return SLOT_ZERO;
    const Slot known = GPOINTER_TO_INT(g_hash_table_lookup(decoder->constants, &value));
    if (known)
        return known;
    const uint32_t words[] = { (uint32_t)(value >> 32), (uint32_t)value };
    const Slot slot = -(Slot)g_array_append_vals(decoder->code->constants, words, 2)->len;
    g_hash_table_insert(decoder->constants, g_memdup2(&value, sizeof value), GINT_TO_POINTER(slot));
    return slot;
}

bool constant_value(const Decoder *decoder, Slot slot, uint64_t *value)
{
    *value = 0;
    if (slot < 0 && slot % 2 == 0) {
        const uint32_t *low = &g_array_index(decoder->code->constants, uint32_t, -slot - 1);
        *value = (uint64_t)low[-1] << 32 | low[0];
        return true;
    }
    return slot == SLOT_ZERO;
}

static const RegisterHome *home_of(const Decoder *decoder, const PtxVariable *variable)
{
    if (!variable || variable->owner != decoder->frame->function || variable->space > PTX_LOCAL)
        return NULL;
    return &decoder->frame->layout->homes[variable->index];
}

Slot variable_slot(Decoder *decoder, const PtxVariable *variable)
{
    const RegisterHome *home = home_of(decoder, variable);
    gpointer constant = NULL;
    if (!home)
        return decoder_refuse(decoder);
    if (home->is_temporary &&
        g_hash_table_lookup_extended(decoder->frame->constants, variable, NULL, &constant))
        return GPOINTER_TO_INT(constant);
    return (home->is_temporary ? SLOT_TEMPORARIES : decoder->frame->base) + (Slot)home->slot;
}

bool is_frame_pointer(const Decoder *decoder, const PtxVariable *variable)
{
    const RegisterHome *home = home_of(decoder, variable);
    return home && home->is_frame_pointer;
}

bool is_ever_read(const Decoder *decoder, const PtxOperand *operand)
{
    const RegisterHome *home = home_of(decoder, operand->variable);
    return home && home->is_read;
}

bool is_temporary(const Decoder *decoder, const PtxOperand *operand)
{
    const RegisterHome *home = home_of(decoder, operand->variable);
    return operand->kind == PTX_OPERAND_NONE || (home && home->is_temporary);
}

static Slot register_slot(Decoder *decoder, const PtxOperand *operand, AluType type)
{
    if (operand->kind != PTX_OPERAND_VARIABLE || operand->variable->space != PTX_REG ||
        layout_words(operand->variable) < type_words(type))
        return decoder_refuse(decoder);
    return variable_slot(decoder, operand->variable);
}

static Slot special_slot(Decoder *decoder, const char *name, AluType type)
{
#define AS_NAME(id, spelling) [SLOT_##id] = spelling,
    static const char *const names[SLOT_SINK] = { SPECIAL_REGISTERS(AS_NAME) };
    decoder->code->waits_for_grid |= g_str_equal(name, names[SLOT_GRID_BARRIER_LOW]);
    for (Slot slot = 0; slot < SLOT_SINK && type.bits < 64; slot++)
        if (names[slot] && g_str_equal(name, names[slot]))
            return slot;
    if (g_str_equal(name, "%reserved_smem_offset_1"))
        return constant_slot(decoder, reserved_shared_address(decoder));
    if (g_str_equal(name, "WARP_SZ"))
        return constant_slot(decoder, WARP_SIZE);
    if (!g_str_has_prefix(name, "%clock") && !g_str_has_prefix(name, "%globaltimer"))
        return decoder_refuse(decoder);
    const Slot time = take_scratch(decoder, 2);
    emit(decoder, OP_CLOCK)->d = time;
    return time + (g_str_has_suffix(name, "_hi") ? 1 : 0);
}

/* A floating literal serves as either width, as ptxas allows. */
static uint64_t literal_bits(const PtxOperand *operand, AluType type)
{
    union {
        uint64_t bits;
        double value;
    } wide = { .bits = (uint64_t)operand->value };
    union {
        uint32_t bits;
        float value;
    } narrow = { .bits = (uint32_t)operand->value };
    if (type.class == ALU_PRED)
        return operand->value ? UINT32_MAX : 0;
    if (operand->kind == PTX_OPERAND_DOUBLE && type.bits == 32) {
        narrow.value = (float)wide.value;
        return narrow.bits;
    }
    if (operand->kind == PTX_OPERAND_FLOAT && type.bits == 64 && type.class == ALU_FLOAT)
        wide.value = narrow.value;
    return type.bits == 64 ? wide.bits : narrow.bits;
}

static Slot named_slot(Decoder *decoder, const PtxOperand *operand, AluType type)
{
    if (operand->variable->space != PTX_REG)
        return constant_slot(decoder, symbol_address(decoder, operand->variable) + operand->value);
    const Slot slot = register_slot(decoder, operand, type);
    if (!operand->negated)
        return slot;
    const Slot negation = take_scratch(decoder, 1);
    emit_alu(decoder, "not.pred", negation, true, slot, SLOT_ZERO);
    return negation;
}

Slot source_slot(Decoder *decoder, const PtxOperand *operand, AluType type)
{
    switch (operand->kind) {
    case PTX_OPERAND_VARIABLE:
        return named_slot(decoder, operand, type);
    case PTX_OPERAND_SPECIAL:
        return special_slot(decoder, operand->name, type);
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_FLOAT:
    case PTX_OPERAND_DOUBLE:
        return constant_slot(decoder, literal_bits(operand, type));
    case PTX_OPERAND_FUNCTION:
        return constant_slot(decoder,
                             code_function_address(operand->function, decoder->kind == CODE_HOST));
    default:
        return decoder_refuse(decoder);
    }
}

Slot source_at(Decoder *decoder, uint32_t index, AluType type)
{
    return source_slot(decoder, operand_at(decoder, index), type);
}

Slot predicate_at(Decoder *decoder, uint32_t index, uint32_t *flags)
{
    PtxOperand plain = *operand_at(decoder, index);
    *flags |= plain.negated ? NEGATED : 0;
    plain.negated = false;
    return source_slot(decoder, &plain, TYPE_PRED);
}

Slot destination_slot(Decoder *decoder, const PtxOperand *operand, AluType type)
{
    return operand->kind == PTX_OPERAND_NONE ? SLOT_SINK : register_slot(decoder, operand, type);
}

void widen_destination(Decoder *decoder, const PtxOperand *operand, AluType type)
{
    if (type.bits == 64 || !operand->variable || layout_words(operand->variable) != 2)
        return;
    const Slot d = destination_slot(decoder, operand, TYPE_B64);
    const Slot low = take_scratch(decoder, 1);
    emit_move(decoder, low, d, 1, true);
    emit_alu(decoder, type.is_signed ? "cvt.s64.s32" : "cvt.u64.u32", d,
             is_temporary(decoder, operand), low, SLOT_ZERO);
}

void assign(Decoder *decoder, const PtxOperand *operand, Slot value, AluType type)
{
    const Slot d = destination_slot(decoder, operand, type);
    const RegisterHome *home = home_of(decoder, operand->variable);
    const bool is_fixed = value < SLOT_SINK;
    if (is_fixed && home && home->is_temporary && home->is_set_once &&
        layout_words(operand->variable) == type_words(type))
        g_hash_table_insert(decoder->frame->constants, (gpointer)operand->variable,
                            GINT_TO_POINTER(value));
    else
        emit_move(decoder, d, value, type_words(type), is_temporary(decoder, operand));
}
