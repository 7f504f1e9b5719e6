/* Appends instructions, and cuts them into segments: straight runs that end in a jump, where the
 * machine charges the budget and counts once for the whole run. */
#include "simt/decode/decoder.h"

Instr *emit(Decoder *decoder, Opcode op)
{
    const Instr instr = {
        .op = op,
        .words = 1,
        .d = SLOT_SINK,
        .second = SLOT_SINK,
        .line = decoder->line,
        .ptx = decoder->ptx,
    };
    GArray *instrs = g_array_append_val(decoder->code->instrs, instr);
    decoder->is_open = true;
    return &g_array_index(instrs, Instr, instrs->len - 1);
}

void emit_move(Decoder *decoder, Slot d, Slot a, uint32_t words, bool is_temporary)
{
    for (uint32_t done = 0; done < words; done += 2) {
        Instr *instr = emit(decoder, OP_MOVE);
        instr->d = d + (Slot)done;
        instr->a = a + (Slot)done;
        instr->words = MIN(words - done, 2);
        instr->is_temporary = is_temporary;
    }
    decoder->cost += words / 4;
}

const AluOp *find_arithmetic(Decoder *decoder, const char *mnemonic)
{
    AluOp *op = g_hash_table_lookup(decoder->arithmetic, mnemonic);
    AluOp found;
    if (!op && alu_find(mnemonic, &found)) {
        op = g_memdup2(&found, sizeof found);
        g_hash_table_insert(decoder->arithmetic, g_strdup(mnemonic), op);
    }
    if (!op)
        decoder_refuse(decoder);
    return op;
}

Instr *emit_operation(Decoder *decoder, const AluOp *op, Slot d, bool is_temporary,
                      const Slot *sources)
{
    Instr *instr = emit(decoder, OP_ALU);
    decoder->cost += op->extra_cost;
    instr->run = op->run;
    instr->flags = op->flags;
    instr->d = d;
    instr->words = type_words(op->result);
    instr->is_temporary = is_temporary;
    Slot *const fields[] = { &instr->a, &instr->b, &instr->c, &instr->e };
    for (uint32_t i = 0; i < op->n_sources; i++) {
        *fields[i] = sources[i];
        instr->wide |= (type_words(op->sources[i]) - 1) << i;
    }
    return instr;
}

void emit_alu(Decoder *decoder, const char *mnemonic, Slot d, bool is_temporary, Slot a, Slot b)
{
    const AluOp *op = find_arithmetic(decoder, mnemonic);
    const Slot sources[ALU_MAX_SOURCES] = { a, b };
    if (op)
        emit_operation(decoder, op, d, is_temporary, sources);
}

static void flush_tally(Decoder *decoder)
{
    decoder->multiply_adds += decoder->tally.multiply_adds;
    if (decoder->tally.instructions > 0)
        g_array_append_val(decoder->code->tallies, decoder->tally);
    decoder->tally = (Tally){ .segment = decoder->code->n_segments, .line = decoder->line };
}

void count_instruction(Decoder *decoder)
{
    if (decoder->tally.line != decoder->line || decoder->tally.instructions == 0)
        flush_tally(decoder);
    decoder->tally.instructions++;
    decoder->cost++;
    decoder->is_open = true;
    decoder->code->n_lines = MAX(decoder->code->n_lines, decoder->line + 1);
}

static Instr *end_segment(Decoder *decoder, Opcode op)
{
    flush_tally(decoder);
    Instr *instr = emit(decoder, op);
    instr->detail = decoder->code->n_segments++;
    instr->cost = MAX(decoder->cost, 1);
    instr->target = instr->other = instr->join = NO_LABEL;
    instr->multiply_adds = (uint16_t)MIN(decoder->multiply_adds, UINT16_MAX);
    decoder->cost = decoder->multiply_adds = 0;
    decoder->is_open = false;
    return instr;
}

void emit_jump(Decoder *decoder, Label target)
{
    end_segment(decoder, OP_JUMP)->target = target;
}

void emit_branch(Decoder *decoder, Slot condition, Label target, Label other, Label join,
                 uint32_t flags)
{
    Instr *instr = end_segment(decoder, OP_BRANCH);
    instr->a = condition;
    instr->target = target;
    instr->other = other;
    instr->join = join;
    instr->flags = flags;
}

void emit_exit(Decoder *decoder)
{
    end_segment(decoder, OP_EXIT);
}

Label label_new(Decoder *decoder, uint32_t count)
{
    const Label first = decoder->labels->len;
    g_array_set_size(decoder->labels, first + count);
    return first;
}

void label_bind(Decoder *decoder, Label label)
{
    if (decoder->is_open)
        emit_jump(decoder, label);
    g_array_index(decoder->labels, uint32_t, label) = decoder->code->instrs->len;
    decoder->is_open = true;
}

static uint32_t label_pc(const Decoder *decoder, Label label)
{
    return label == NO_LABEL ? NO_PC : g_array_index(decoder->labels, uint32_t, label);
}

void resolve_labels(Decoder *decoder)
{
    for (guint pc = 0; pc < decoder->code->instrs->len; pc++) {
        Instr *instr = &g_array_index(decoder->code->instrs, Instr, pc);
        if (instr->op == OP_JUMP || instr->op == OP_BRANCH) {
            instr->target = label_pc(decoder, instr->target);
            instr->other = label_pc(decoder, instr->other);
            instr->join = label_pc(decoder, instr->join);
        }
    }
}
