/* Decodes wmma, mma, ldmatrix and movmatrix. */
#include "simt/decode/decoder.h"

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
