/* Decodes loads, stores, atomics, asynchronous copies and mbarriers. */
#include "simt/decode/decoder.h"

static uint32_t pattern_number(Decoder *decoder, const PtxVariable *base)
{
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(decoder->patterns, base));
    if (!count) {
        count = ++decoder->code->n_patterns;
        g_hash_table_insert(decoder->patterns, (gpointer)base, GUINT_TO_POINTER(count));
    }
    return count - 1;
}

static Strength strength_of(const Decoder *decoder)
{
    if (has_modifier(decoder, "relaxed") || has_modifier(decoder, "acquire") ||
        has_modifier(decoder, "release"))
        return STRENGTH_ATOMIC;
    return has_modifier(decoder, "volatile") || has_modifier(decoder, "cv") ? STRENGTH_VOLATILE
                                                                            : STRENGTH_PLAIN;
}

/* `.shared::cta` is a space and no scope, and has_modifier does not take it for one. */
ThreadScope mnemonic_scope(const Decoder *decoder)
{
    return has_modifier(decoder, "cta") ? SCOPE_BLOCK : SCOPE_DEVICE;
}

Access *add_access(Decoder *decoder, const PtxOperand *operand, bool is_shared, uint32_t size)
{
    const PtxVariable *base = operand->variable;
    const PtxOperand name = { .kind = PTX_OPERAND_VARIABLE, .variable = base };
    if (operand->kind != PTX_OPERAND_ADDRESS)
        decoder_refuse(decoder);
    const Access access = {
        .offset = operand->value,
        .address = base ? source_slot(decoder, &name, is_shared ? TYPE_B32 : TYPE_B64) : SLOT_ZERO,
        .pattern = pattern_number(decoder, base),
        .is_shared = is_shared || (base && base->space == PTX_SHARED),
        .line = decoder->line,
        .index = decoder->code->accesses->len,
        /* A destination comes first. */
        .kind = operand == decoder->ptx->operands ? ACCESS_WRITE : ACCESS_READ,
        .is_by_lanes = decoder->kind == CODE_HOST || size < 4,
        .size = (uint8_t)size,
        .element_size = (uint8_t)size,
        .n_words = (uint8_t)((size + 3) / 4),
        .strength = strength_of(decoder),
        .scope = mnemonic_scope(decoder),
        .acquires = has_modifier(decoder, "acquire") || has_modifier(decoder, "acq_rel"),
        .releases = has_modifier(decoder, "release") || has_modifier(decoder, "acq_rel"),
        .names_order = strength_of(decoder) == STRENGTH_ATOMIC,
    };
    g_array_append_val(decoder->code->accesses, access);
    return &g_array_index(decoder->code->accesses, Access, access.index);
}

void access_use_slots(Access *access, Slot first)
{
    for (Slot w = 0; w < access->n_words; w++)
        access->words[w] = first + w;
}

/* The bytes that a load or store of these registers moves, or 0 if it is not one we take. */
static uint32_t moved_bytes(Decoder *decoder, const PtxOperand *registers, AluType type)
{
    uint32_t count = 0;
    operand_items(registers, &count);
    const uint32_t size = MIN(count, 64) * (type.bits / 8);
    if (size > 0 && size <= ACCESS_MAX_WORDS * 4 && (size & (size - 1)) == 0)
        return size;
    decoder_refuse(decoder);
    return 0;
}

/* Whether an address is a fixed place in the frame; if so, its slots and its byte in the first. */
static bool find_in_frame(Decoder *decoder, const PtxOperand *address, uint32_t size, Slot *words,
                          uint32_t *byte)
{
    const PtxVariable *variable = address->variable;
    if (is_frame_pointer(decoder, variable))
        variable = decoder->frame->layout->depot;
    if (address->kind != PTX_OPERAND_ADDRESS || !variable ||
        (variable->space != PTX_PARAM && variable->space != PTX_LOCAL) || address->value < 0 ||
        address->value % size != 0 || address->value > (int64_t)layout_words(variable) * 4 - size)
        return false;
    for (uint32_t w = 0; w * 4 < size; w++)
        words[w] = variable_slot(decoder, variable) + (Slot)(address->value / 4 + w);
    *byte = (uint32_t)(address->value % 4);
    const uint32_t local_bytes = variable->space == PTX_LOCAL ? size : 0;
    decoder->tally.local_bytes += local_bytes;
    /* A destination comes first. */
    decoder->tally.local_load_bytes += address == decoder->ptx->operands ? 0 : local_bytes;
    return true;
}

static void emit_access(Decoder *decoder, Opcode op, const PtxOperand *address, uint32_t size,
                        const Slot *words, bool is_temporary)
{
    Access *access = add_access(decoder, address, has_modifier(decoder, "shared"), size);
    access->element_size = mnemonic_type(decoder).bits / 8;
    for (uint32_t w = 0; w < access->n_words; w++)
        access->words[w] = words[w];
    Instr *instr = emit(decoder, op);
    instr->detail = access->index;
    instr->is_temporary = is_temporary;
    decoder->cost += access->n_words - 1;
}

/* Whole words go straight to their registers. */
static void load_words(Decoder *decoder, const PtxOperand *to, AluType type, uint32_t size)
{
    Slot words[ACCESS_MAX_WORDS] = { 0 };
    uint32_t count = 0;
    const PtxOperand *items = operand_items(to, &count);
    bool temporary = true;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t w = 0; w < type_words(type); w++)
            words[i * type_words(type) + w] = destination_slot(decoder, &items[i], type) + (Slot)w;
        temporary &= is_temporary(decoder, &items[i]);
    }
    emit_access(decoder, OP_LOAD, operand_at(decoder, 1), size, words, temporary);
    for (uint32_t i = 0; i < count; i++)
        widen_destination(decoder, &items[i], type);
}

void decode_load(Decoder *decoder)
{
    const AluType type = mnemonic_type(decoder);
    const PtxOperand *to = operand_at(decoder, 0);
    const uint32_t size = moved_bytes(decoder, to, type);
    Slot words[ACCESS_MAX_WORDS] = { 0 };
    uint32_t byte = 0;
    if (size == 0)
        return;
    if (!find_in_frame(decoder, operand_at(decoder, 1), size, words, &byte)) {
        if (type.bits >= 32) {
            load_words(decoder, to, type, size);
            return;
        }
        for (uint32_t w = 0; w * 4 < size; w++)
            words[w] = take_scratch(decoder, 1);
        emit_access(decoder, OP_LOAD, operand_at(decoder, 1), size, words, true);
    }
    unpack_registers(decoder, to, type, words, byte);
}

void decode_store(Decoder *decoder)
{
    const AluType type = mnemonic_type(decoder);
    const uint32_t size = moved_bytes(decoder, operand_at(decoder, 1), type);
    Slot words[ACCESS_MAX_WORDS] = { 0 };
    Slot frame[ACCESS_MAX_WORDS] = { 0 };
    uint32_t byte = 0;
    if (size == 0)
        return;
    pack_registers(decoder, operand_at(decoder, 1), type, words);
    if (!find_in_frame(decoder, operand_at(decoder, 0), size, frame, &byte))
        emit_access(decoder, OP_STORE, operand_at(decoder, 0), size, words, false);
    else if (size < 4)
        insert_field(decoder, frame[0], words[0], (AluType){ .bits = (uint8_t)(size * 8) }, byte);
    else
        for (uint32_t w = 0; w < size / 4; w += type_words(type))
            emit_move(decoder, frame[w], words[w], type_words(type), false);
}

const AluOp *named_arithmetic(Decoder *decoder)
{
    static const char *const names[] = { "add", "min", "max", "and", "or", "xor", NULL };
    g_autofree char *mnemonic =
        g_strconcat(names[choose_modifier(decoder, names)], ".", mnemonic_type_name(decoder), NULL);
    return find_arithmetic(decoder, mnemonic);
}

void decode_atomic(Decoder *decoder)
{
    static const char *const modes[] = {
        [ATOMIC_EXCHANGE] = "exch",
        [ATOMIC_SWAP] = "cas",
        [ATOMIC_UP] = "inc",
        [ATOMIC_DOWN] = "dec",
    };
    AtomicMode mode = ATOMIC_DOWN;
    while (mode != ATOMIC_ALU && !has_modifier(decoder, modes[mode]))
        mode--;
    const AluOp *op = mode == ATOMIC_ALU ? named_arithmetic(decoder) : NULL;
    const AluType type = mnemonic_type(decoder);
    const uint32_t at = mnemonic_is(decoder->ptx->mnemonic, "atom") ? 1 : 0;
    const Slot d = at ? destination_slot(decoder, operand_at(decoder, 0), type) : SLOT_SINK;
    const Slot a = source_at(decoder, at + 1, type);
    const Slot b = mode == ATOMIC_SWAP ? source_at(decoder, at + 2, type) : SLOT_ZERO;
    Access *access = add_access(decoder, operand_at(decoder, at), has_modifier(decoder, "shared"),
                                MAX(type.bits / 8, 1));
    access->kind = ACCESS_UPDATE;
    access->strength = STRENGTH_ATOMIC;
    access->is_result_used = at && is_ever_read(decoder, operand_at(decoder, 0));
    access->is_by_lanes = true;
    access_use_slots(access, d);
    Instr *instr = emit(decoder, OP_ATOMIC);
    instr->detail = access->index;
    instr->a = a;
    instr->b = b;
    instr->words = type_words(type);
    instr->mode =
        mode == ATOMIC_ALU && type.class == ALU_FLOAT && type.bits == 32 ? ATOMIC_FLOAT : mode;
    if (has_modifier(decoder, "min") || has_modifier(decoder, "max"))
        instr->mode = ATOMIC_EXTREME;
    instr->run = op ? op->run : NULL;
    instr->flags = op ? op->flags : 0;
    instr->cost = 2 + (op ? op->extra_cost : 0);
    decoder->cost += 8;
}

static void emit_mbarrier(Decoder *decoder, MbarrierMode mode, uint32_t address_at, Slot d, Slot a)
{
    Access *access =
        add_access(decoder, operand_at(decoder, address_at), has_modifier(decoder, "shared"), 8);
    access->kind = mode == MBARRIER_INIT ? ACCESS_WRITE : ACCESS_READ;
    access->strength = mode == MBARRIER_INIT ? STRENGTH_PLAIN : STRENGTH_ATOMIC;
    access->is_by_lanes = true;
    access_use_slots(access, mode == MBARRIER_INIT ? SLOT_ZERO : SLOT_SINK);
    Instr *instr = emit(decoder, OP_MBARRIER);
    instr->detail = access->index;
    instr->flags = mode;
    instr->d = d;
    instr->a = a;
    decoder->cost += 8;
}

void decode_mbarrier(Decoder *decoder)
{
    static const char *const names[] = { "init",      "inval",    "arrive", "arrive_drop",
                                         "test_wait", "try_wait", NULL };
    const uint32_t choice = choose_modifier(decoder, names);
    const MbarrierMode mode = MIN(choice, MBARRIER_TEST);
    const PtxOperand *first = operand_at(decoder, 0);
    if (has_modifier(decoder, "expect_tx"))
        decoder_refuse(decoder);
    if (mode == MBARRIER_INIT || mode == MBARRIER_INVALIDATE)
        emit_mbarrier(decoder, mode, 0, SLOT_SINK,
                      mode == MBARRIER_INIT ? source_at(decoder, 1, TYPE_B32) : SLOT_ZERO);
    else if (mode == MBARRIER_TEST)
        emit_mbarrier(decoder, has_modifier(decoder, "parity") ? MBARRIER_TEST_PARITY : mode, 1,
                      destination_slot(decoder, first, TYPE_PRED), source_at(decoder, 2, TYPE_B32));
    else
        emit_mbarrier(decoder, mode, 1, destination_slot(decoder, first, TYPE_B64),
                      decoder->ptx->n_operands > 2 ? source_at(decoder, 2, TYPE_B32)
                                                   : constant_slot(decoder, 1));
}

/* The optional fourth operand is the bytes to read, or a predicate that means none. */
static Slot source_size(Decoder *decoder, uint32_t size)
{
    const Slot whole = constant_slot(decoder, size);
    if (decoder->ptx->n_operands < 4U + has_modifier(decoder, "L2::cache_hint"))
        return whole;
    const PtxOperand *operand = operand_at(decoder, 3);
    if (!operand->variable || !operand->variable->is_predicate)
        return source_slot(decoder, operand, TYPE_B32);
    const Slot chosen = take_scratch(decoder, 1);
    emit_alu(decoder, "not.b32", chosen, true, source_slot(decoder, operand, TYPE_PRED), SLOT_ZERO);
    emit_alu(decoder, "and.b32", chosen, true, chosen, whole);
    return chosen;
}

/* A copy is a read into scratch slots and a write from them. The write's Access comes first. */
static void decode_async_copy(Decoder *decoder)
{
    const int64_t size = operand_at(decoder, 2)->value;
    if (size != 4 && size != 8 && size != 16) {
        decoder_refuse(decoder);
        return;
    }
    const Slot bytes = source_size(decoder, (uint32_t)size);
    const Slot carried = take_scratch(decoder, (uint32_t)size / 4);
    const uint32_t first = decoder->code->accesses->len;
    for (uint32_t i = 0; i < 2; i++) {
        Access *access = add_access(decoder, operand_at(decoder, i), i == 0, (uint32_t)size);
        access->element_size = 4;
        access_use_slots(access, carried);
        if (i == 1 && bytes != constant_slot(decoder, (uint64_t)size)) {
            access->length = bytes;
            access->is_by_lanes = true;
        }
    }
    Instr *instr = emit(decoder, OP_ASYNC_COPY);
    instr->detail = first;
    instr->a = bytes;
    decoder->cost += 8;
}

void decode_async(Decoder *decoder)
{
    if (!has_modifier(decoder, "async") || has_modifier(decoder, "bulk")) {
        decoder_refuse(decoder);
    } else if (has_modifier(decoder, "mbarrier")) {
        emit_mbarrier(decoder, MBARRIER_COPIES, 0, SLOT_SINK,
                      constant_slot(decoder, has_modifier(decoder, "noinc")));
    } else if (has_modifier(decoder, "commit_group")) {
        emit(decoder, OP_ASYNC_COMMIT);
    } else if (has_modifier(decoder, "wait_all")) {
        emit(decoder, OP_ASYNC_COMMIT);
        emit(decoder, OP_ASYNC_WAIT);
    } else if (has_modifier(decoder, "wait_group")) {
        emit(decoder, OP_ASYNC_WAIT)->flags = (uint32_t)operand_at(decoder, 0)->value;
    } else {
        decode_async_copy(decoder);
    }
}

/* A prefetch has no effect that a program can see, and cannot fault. */
void decode_hint(G_GNUC_UNUSED Decoder *decoder)
{
}

enum { REMEMBERED = 16 };

/* The latest accesses through distinct registers; NULL where there is none. */
typedef struct {
    const Access *accesses[REMEMBERED];
    uint32_t next;
} Recent;

static void forget_slots(Recent *recent, Slot first, uint32_t count)
{
    for (uint32_t i = 0; i < REMEMBERED; i++) {
        const Access *access = recent->accesses[i];
        if (access && first <= access->address + 1 && access->address < first + (Slot)count)
            recent->accesses[i] = NULL;
    }
}

static void note_access(Recent *recent, Access *access)
{
    for (uint32_t i = 0; i < REMEMBERED; i++) {
        const Access *old = recent->accesses[i];
        if (!old || old->pattern != access->pattern)
            continue;
        access->repeats = old->address == access->address && old->size == access->size &&
                          old->is_shared == access->is_shared && !old->is_by_lanes &&
                          !access->is_by_lanes;
        recent->accesses[i] = access;
        return;
    }
    recent->accesses[recent->next++ % REMEMBERED] = access;
}

/* Marks the accesses whose address register is as an earlier access of the same segment left it.
 * An unrolled loop is mostly these, and they need not work out their array and pattern again. */
void mark_repeats(Code *code)
{
    Recent recent = { 0 };
    for (guint pc = 0; pc < code->instrs->len; pc++) {
        const Instr *instr = &g_array_index(code->instrs, Instr, pc);
        if (instr->op < OP_LOAD) {
            forget_slots(&recent, instr->d, instr->words);
        } else if (instr->op == OP_LOAD || instr->op == OP_STORE) {
            Access *access = &g_array_index(code->accesses, Access, instr->detail);
            note_access(&recent, access);
            for (uint32_t w = 0; instr->op == OP_LOAD && w < access->n_words; w++)
                forget_slots(&recent, access->words[w], 1);
        } else {
            recent = (Recent){ 0 };
        }
    }
}
