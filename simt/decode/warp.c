/* Decodes barriers, fences and the instructions that exchange values within a warp. */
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
    emit(decoder, OP_FENCE);
    decoder->cost += 8;
}

void decode_sleep(Decoder *decoder)
{
    emit(decoder, OP_SLEEP);
}
