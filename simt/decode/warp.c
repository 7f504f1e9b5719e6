/* Decodes what lanes do together: barriers, fences, exchanges within a warp, and the matrix
 * instructions wmma, mma, ldmatrix and movmatrix. */
#include "simt/decode/decoder.h"

/* The destinations `d` or `d|p`, and the member mask in the last operand. */
static Instr *emit_collective(Decoder *decoder, Opcode op, AluType result, Slot a)
{
    uint32_t count = 0;
    const PtxOperand *results = operand_items(operand_at(decoder, 0), &count);
    const Slot d = destination_slot(decoder, &results[0], result);
    const Slot second = count > 1 ? destination_slot(decoder, &results[1], TYPE_PRED) : SLOT_SINK;
    const Slot members = source_at(decoder, decoder->ptx->n_operands - 1, TYPE_B32);
    if (!has_modifier(decoder, "sync"))
        decoder_refuse(decoder);
    Instr *instr = emit(decoder, op);
    instr->d = d;
    instr->second = second;
    instr->a = a;
    instr->e = members;
    decoder->cost += 2;
    return instr;
}

void decode_shuffle(Decoder *decoder)
{
    static const char *const modes[] = { "up", "down", "bfly", "idx", NULL };
    const Slot b = source_at(decoder, 2, TYPE_B32);
    const Slot c = source_at(decoder, 3, TYPE_B32);
    Instr *instr = emit_collective(decoder, OP_SHUFFLE, TYPE_B32, source_at(decoder, 1, TYPE_B32));
    instr->b = b;
    instr->c = c;
    instr->flags = choose_modifier(decoder, modes);
    decoder->tally.shuffles++;
}

static const char *const vote_modes[] = { "all", "any", "uni", "ballot", NULL };

void decode_vote(Decoder *decoder)
{
    uint32_t flags = choose_modifier(decoder, vote_modes);
    const Slot predicate = predicate_at(decoder, 1, &flags);
    emit_collective(decoder, OP_VOTE, TYPE_B32, predicate)->flags = flags;
}

void decode_match(Decoder *decoder)
{
    const AluType type = mnemonic_type(decoder);
    const Slot value = source_at(decoder, 1, type);
    Instr *instr = emit_collective(decoder, OP_MATCH, TYPE_B32, value);
    instr->b = type.bits == 64 ? value + 1 : SLOT_ZERO;
    instr->flags = choose_modifier(decoder, vote_modes);
    decoder->cost += 16;
}

void decode_reduce(Decoder *decoder)
{
    const AluOp *op = named_arithmetic(decoder);
    if (!op || op->result.bits != 32) {
        decoder_refuse(decoder);
        return;
    }
    Instr *instr = emit_collective(decoder, OP_REDUCE, TYPE_B32, source_at(decoder, 1, TYPE_B32));
    instr->run = op->run;
    instr->flags = op->flags;
    decoder->cost += 16;
}

void decode_active_mask(Decoder *decoder)
{
    const Slot d = destination_slot(decoder, operand_at(decoder, 0), TYPE_B32);
    emit(decoder, OP_ACTIVE_MASK)->d = d;
}

/* bar.sync id[, threads]    bar.arrive id, threads    bar.red.op d, id[, threads], predicate */
static void decode_block_barrier(Decoder *decoder)
{
    static const char *const modes[] = { "sync", "arrive", "popc", "and", "or", NULL };
    uint32_t flags = choose_modifier(decoder, modes);
    const uint32_t reduces = flags >= BARRIER_COUNT;
    const uint32_t n_operands = decoder->ptx->n_operands;
    const bool has_count = n_operands == 2 + 2 * reduces;
    const Slot d =
        reduces ? destination_slot(decoder, operand_at(decoder, 0), TYPE_B32) : SLOT_SINK;
    const Slot id = source_at(decoder, reduces, TYPE_B32);
    const Slot threads = has_count ? source_at(decoder, reduces + 1, TYPE_B32) : SLOT_ZERO;
    const Slot predicate = reduces ? predicate_at(decoder, n_operands - 1, &flags) : SLOT_ZERO;
    Instr *instr = emit(decoder, OP_BARRIER);
    instr->d = d;
    instr->a = id;
    instr->b = threads;
    instr->c = predicate;
    instr->flags = flags | (has_count ? HAS_COUNT : 0);
    decoder->tally.barriers++;
}

void decode_barrier(Decoder *decoder)
{
    if (has_modifier(decoder, "cluster")) {
        decoder_refuse(decoder);
    } else if (has_modifier(decoder, "warp")) {
        const Slot members = source_at(decoder, 0, TYPE_B32);
        emit(decoder, OP_WARP_SYNC)->e = members;
    } else {
        decode_block_barrier(decoder);
    }
    decoder->cost += 2;
}

void decode_fence(Decoder *decoder)
{
    /* A proxy fence concerns other kinds of access, and orders none of these. */
    if (!has_modifier(decoder, "proxy"))
        emit(decoder, OP_FENCE)->flags = mnemonic_scope(decoder);
    decoder->cost += 8;
}

void decode_sleep(Decoder *decoder)
{
    emit(decoder, OP_SLEEP);
}

/* What a matrix instruction costs against the budget, as it does the work of many. */
enum { MATRIX_COST = 32 };

static void fragment_slots(Decoder *decoder, uint32_t index, uint32_t n_words, Slot *slots)
{
    uint32_t count = 0;
    const PtxOperand *items = operand_items(operand_at(decoder, index), &count);
    const AluType type = n_words == 2 * count ? TYPE_B64 : TYPE_B32;
    if (n_words != count * type_words(type) || n_words > MATRIX_MAX_WORDS) {
        decoder_refuse(decoder);
        return;
    }
    for (uint32_t w = 0; w < n_words; w++) {
        const PtxOperand *item = &items[w / type_words(type)];
        slots[w] =
            index == 0 ? destination_slot(decoder, item, type) : source_slot(decoder, item, type);
        slots[w] += (Slot)(w % type_words(type));
    }
}

static const uint16_t *tile_places(Decoder *decoder, const MatrixOp *op)
{
    uint16_t *places = g_hash_table_lookup(decoder->tile_places, decoder->ptx->mnemonic);
    if (places)
        return places;
    const MatrixFragment *tile = &op->moved;
    const uint32_t per_lane = tile->n_words * 4U / tile->element_bytes;
    places = g_new(uint16_t, per_lane * WARP_SIZE);
    for (uint32_t i = 0; i < per_lane * WARP_SIZE; i++) {
        unsigned row = 0;
        unsigned column = 0;
        matrix_position(tile, i / per_lane, i % per_lane * tile->element_bytes, &row, &column);
        const uint32_t index =
            op->column_major ? column * tile->rows + row : row * tile->columns + column;
        places[i] = (uint16_t)(index * tile->element_bytes);
    }
    g_ptr_array_add(decoder->code->owned, places);
    g_hash_table_insert(decoder->tile_places, (gpointer)decoder->ptx->mnemonic, places);
    return places;
}

static Instr *emit_step(Decoder *decoder, Opcode op, const MatrixStep *step)
{
    const Slot everyone = constant_slot(decoder, UINT32_MAX);
    Instr *instr = emit(decoder, op);
    instr->detail = g_array_append_val(decoder->code->matrix_steps, *step)->len - 1;
    instr->e = everyone;
    decoder->cost += MATRIX_COST;
    return instr;
}

/* wmma.load {registers}, [address], stride    wmma.store [address], {registers}, stride */
static void decode_tile_move(Decoder *decoder, MatrixStep *step)
{
    const MatrixFragment *tile = &step->op.moved;
    const bool loads = step->op.kind == MATRIX_LOAD;
    const uint32_t dense = step->op.column_major ? tile->rows : tile->columns;
    fragment_slots(decoder, loads ? 0 : 1, tile->n_words, step->d);
    step->places = tile_places(decoder, &step->op);
    /* The first Access only says where the tile starts. The second moves its pieces, each lane
     * having its address and its words in scratch slots. */
    step->access = decoder->code->accesses->len;
    Access *piece = NULL;
    for (uint32_t i = 0; i < 2; i++)
        piece = add_access(decoder, operand_at(decoder, loads ? 1 : 0),
                           has_modifier(decoder, "shared"), MIN(dense * tile->element_bytes, 16));
    piece->address = take_scratch(decoder, 2);
    piece->offset = 0;
    piece->element_size = tile->element_bytes;
    access_use_slots(piece, take_scratch(decoder, piece->n_words));
    const Slot stride = decoder->ptx->n_operands > 2 ? source_at(decoder, 2, TYPE_B32)
                                                     : constant_slot(decoder, dense);
    emit_step(decoder, OP_MATRIX, step)->a = stride;
}

void decode_matrix(Decoder *decoder)
{
    MatrixStep step = { 0 };
    if (!matrix_find(decoder->ptx->mnemonic, &step.op)) {
        decoder_refuse(decoder);
    } else if (step.op.kind != MATRIX_MULTIPLY) {
        decode_tile_move(decoder, &step);
    } else {
        fragment_slots(decoder, 0, step.op.d.n_words, step.d);
        fragment_slots(decoder, 1, step.op.a.n_words, step.a);
        fragment_slots(decoder, 2, step.op.b.n_words, step.b);
        fragment_slots(decoder, 3, step.op.c.n_words, step.c);
        emit_step(decoder, OP_MATRIX, &step);
        decoder->tally.matrix_multiply_adds += step.op.multiply_adds;
    }
}

void decode_load_matrix(Decoder *decoder)
{
    static const char *const counts[] = { "x1", "x2", "x4", NULL };
    const uint32_t count = 1U << choose_modifier(decoder, counts);
    MatrixStep step = { 0 };
    if (!has_modifier(decoder, "m8n8"))
        decoder_refuse(decoder);
    fragment_slots(decoder, 0, count, step.d);
    Access *row = add_access(decoder, operand_at(decoder, 1), has_modifier(decoder, "shared"), 16);
    row->element_size = 2;
    access_use_slots(row, take_scratch(decoder, row->n_words));
    step.access = row->index;
    emit_step(decoder, OP_LOAD_MATRIX, &step)->flags =
        count | (has_modifier(decoder, "trans") ? TRANSPOSED : 0);
}

void decode_transpose(Decoder *decoder)
{
    MatrixStep step = { 0 };
    fragment_slots(decoder, 0, 1, step.d);
    fragment_slots(decoder, 1, 1, step.a);
    emit_step(decoder, OP_TRANSPOSE, &step);
}
