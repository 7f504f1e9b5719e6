/* Walks a function's blocks, handing each instruction to its decoder. */
#include "simt/decode/decoder.h"

enum { MAX_INSTRS = 1 << 20, MAX_SOURCE_LINE = 1 << 20 };

static DecodeFn *find_decoder(const char *mnemonic)
{
#define AS_ROW(name, decode) { name, decode },
    static const struct {
        const char *name;
        DecodeFn *decode;
    } rows[] = { DECODERS(AS_ROW) };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (mnemonic_is(mnemonic, rows[i].name))
            return rows[i].decode;
    return decode_arithmetic;
}

Label block_label(const Decoder *decoder, uint32_t block)
{
    return block == NO_BLOCK ? NO_LABEL : decoder->frame->first_block + block;
}

static void decode_unguarded(Decoder *decoder)
{
    const guint start = decoder->code->instrs->len;
    const uint32_t segment = decoder->code->n_segments;
    find_decoder(decoder->ptx->mnemonic)(decoder);
    if (decoder->is_refused) {
        g_assert(segment == decoder->code->n_segments);
        g_array_set_size(decoder->code->instrs, start);
        emit(decoder, OP_UNSUPPORTED);
        decoder->is_refused = false;
    }
}

/* A guard on anything but a branch becomes a branch around the instruction. */
static void decode_instruction(Decoder *decoder)
{
    const PtxInstruction *ptx = decoder->ptx;
    decoder->scratch = SLOT_SCRATCH;
    count_instruction(decoder);
    if (!ptx->guard || mnemonic_is(ptx->mnemonic, "bra")) {
        decode_unguarded(decoder);
        return;
    }
    const Label body = label_new(decoder, 2);
    const Label after = body + 1;
    emit_branch(decoder, variable_slot(decoder, ptx->guard), ptx->guard_negated ? after : body,
                ptx->guard_negated ? body : after,
                mnemonic_is(ptx->mnemonic, "ret") ? NO_LABEL : after, 0);
    label_bind(decoder, body);
    decode_unguarded(decoder);
    label_bind(decoder, after);
}

static void decode_block(Decoder *decoder, uint32_t index)
{
    const Frame *frame = decoder->frame;
    const FlowBlock *block = &frame->layout->flow->blocks[index];
    label_bind(decoder, block_label(decoder, index));
    for (uint32_t i = block->first; i < block->end; i++) {
        const PtxInstruction *ptx = &frame->function->instructions[i];
        const uint32_t line =
            ptx->line && ptx->line < MAX_SOURCE_LINE ? ptx->line : frame->call_line;
        const bool starts_line = i == block->first || line != decoder->line;
        decoder->ptx = ptx;
        decoder->block = index;
        decoder->line = line;
        variables_before(decoder);
        if (code_kind_has_lines(decoder->kind) && starts_line && ptx->line) {
            Instr *mark = emit(decoder, OP_LINE);
            mark->flags = i == block->first && block->is_loop_header;
            mark->detail = frame->number;
        }
        decode_instruction(decoder);
        variables_after(decoder);
    }
}

void frame_push(Decoder *decoder, Frame *frame, const PtxFunction *function)
{
    SlotLayout **layout = &decoder->layouts[function->index];
    if (!*layout)
        *layout = layout_new(function, decoder->kind == CODE_KERNEL_WITH_VARIABLES);
    Frame *caller = decoder->frame;
    const Slot top = caller ? caller->base + (Slot)caller->layout->n_slots : SLOT_FRAMES;
    *frame = (Frame){
        .function = function,
        .layout = *layout,
        .caller = caller,
        .base = (top + FRAME_ALIGN_SLOTS - 1) / FRAME_ALIGN_SLOTS * FRAME_ALIGN_SLOTS,
        .depth = caller ? caller->depth + 1 : 0,
        .entry = label_new(decoder, 1),
        .first_block = label_new(decoder, (*layout)->flow->n_blocks),
        .call_line = decoder->line,
        .locals = g_hash_table_new(NULL, NULL),
        .constants = g_hash_table_new(NULL, NULL),
    };
    decoder->frame = frame;
    decoder->code->n_slots = MAX(decoder->code->n_slots, frame->base + frame->layout->n_slots);
    variables_add_frame(decoder);
}

void decode_body(Decoder *decoder)
{
    const Frame *frame = decoder->frame;
    const SlotLayout *layout = frame->layout;
    label_bind(decoder, frame->entry);
    Instr *unset = emit(decoder, OP_UNSET);
    unset->d = frame->base + (Slot)layout->n_parameter_slots;
    unset->flags = layout->n_slots - layout->n_parameter_slots;
    decoder->cost += unset->flags / 32;
    for (uint32_t block = 0; block < layout->flow->n_blocks; block++) {
        decoder->code->is_too_large |= decoder->code->instrs->len > MAX_INSTRS;
        if (!decoder->code->is_too_large)
            decode_block(decoder, block);
    }
}

void frame_pop(Decoder *decoder)
{
    g_hash_table_unref(decoder->frame->locals);
    g_hash_table_unref(decoder->frame->constants);
    decoder->line = decoder->frame->call_line;
    decoder->frame = decoder->frame->caller;
}

static Code *code_new(const PtxFunction *entry)
{
    Code *code = g_new0(Code, 1);
    code->instrs = g_array_new(FALSE, FALSE, sizeof(Instr));
    code->accesses = g_array_new(FALSE, FALSE, sizeof(Access));
    code->matrix_steps = g_array_new(FALSE, FALSE, sizeof(MatrixStep));
    code->calls = g_array_new(FALSE, FALSE, sizeof(Call));
    code->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    code->constants = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    code->locals = g_array_new(FALSE, FALSE, sizeof(Array));
    code->shared = g_array_new(FALSE, FALSE, sizeof(Array));
    code->frames = g_array_new(FALSE, FALSE, sizeof(CodeFrame));
    code->owned = g_ptr_array_new_with_free_func(g_free);
    code->parameters = g_new0(Slot, entry->n_parameters + 1);
    code->n_lines = 1;
    return code;
}

void code_free(Code *code)
{
    if (!code)
        return;
    GArray *const arrays[] = { code->instrs,  code->accesses,  code->matrix_steps, code->calls,
                               code->tallies, code->constants, code->locals,       code->shared };
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_array_unref(code->frames);
    g_ptr_array_unref(code->owned);
    g_free(code->parameters);
    g_free(code->skips);
    g_free(code);
}

static void decode_entry(Decoder *decoder, const PtxFunction *entry)
{
    Frame frame;
    frame_push(decoder, &frame, entry);
    for (uint32_t i = 0; i < entry->n_parameters; i++)
        decoder->code->parameters[i] = variable_slot(decoder, entry->parameters[i]);
    emit_move(decoder, frame.base + (Slot)frame.layout->return_pc, SLOT_ZERO, 1, false);
    decode_body(decoder);
    if (frame.is_recursive)
        emit(decoder, OP_RETURN)->a = frame.base + (Slot)frame.layout->return_pc;
    emit_exit(decoder);
    frame_pop(decoder);
}

Code *code_decode(const PtxModule *module, const PtxFunction *entry, CodeKind kind)
{
    g_autofree SlotLayout **layouts = g_new0(SlotLayout *, module->n_functions);
    g_autoptr(GArray) labels = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GHashTable) constants =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) arithmetic =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) shared_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) patterns = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tile_places = g_hash_table_new(g_str_hash, g_str_equal);
    Decoder decoder = {
        .module = module,
        .kind = kind,
        .code = code_new(entry),
        .layouts = layouts,
        .labels = labels,
        .constants = constants,
        .shared_numbers = shared_numbers,
        .patterns = patterns,
        .arithmetic = arithmetic,
        .tile_places = tile_places,
    };
    symbols_begin(&decoder, entry);
    decode_entry(&decoder, entry);
    symbols_finish(&decoder);
    resolve_labels(&decoder);
    decoder.code->is_debug = module->is_debug;
    decoder.code->is_too_large |= decoder.code->instrs->len > 2 * MAX_INSTRS;
    if (kind != CODE_HOST && !decoder.code->is_too_large) {
        mark_polls(decoder.code);
        mark_batches(decoder.code);
        if (module->is_debug)
            mark_skips(decoder.code);
    }
    mark_repeats(decoder.code);
    for (uint32_t i = 0; i < module->n_functions; i++)
        layout_free(layouts[i]);
    g_free(decoder.address_taken);
    return decoder.code;
}
