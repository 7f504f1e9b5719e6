/* Gives addresses to the variables and functions that a kernel names. */
#include "simt/decode/decoder.h"

enum { MAX_SHARED_BYTES = 1 << 20, DYNAMIC_SHARED_ALIGN = 16, RESERVED_SHARED_BYTES = 1024 };

uint64_t code_variable_address(const PtxVariable *variable, bool is_for_host)
{
    if (variable->address)
        return variable->address;
    return address_make(REGION_MEMORY,
                        2 * variable->index + 1 + (is_for_host && !variable->is_managed));
}

uint64_t code_function_address(const PtxFunction *function, bool is_for_host)
{
    return address_make(REGION_FUNCTION, function->index) + (is_for_host && !function->is_kernel);
}

static PtxSourceName named(PtxSourceName source, const char *fallback)
{
    source.name = source.name ? source.name : fallback;
    return source;
}

uint64_t reserved_shared_address(Decoder *decoder)
{
    Array *reserved = &g_array_index(decoder->code->shared, Array, RESERVED_SHARED);
    reserved->size = RESERVED_SHARED_BYTES;
    reserved->source.name = "(reserved shared memory)";
    return (uint32_t)reserved->base;
}

void symbols_finish(Decoder *decoder)
{
    Array *dynamic = &g_array_index(decoder->code->shared, Array, DYNAMIC_SHARED);
    dynamic->source = named(dynamic->source, "(dynamic shared memory)");
    dynamic->place = (decoder->code->static_shared + DYNAMIC_SHARED_ALIGN - 1) &
                     ~(uint32_t)(DYNAMIC_SHARED_ALIGN - 1);
}

static uint32_t add_shared(Decoder *decoder, const PtxVariable *variable)
{
    Code *code = decoder->code;
    if (variable->size == 0) {
        Array *dynamic = &g_array_index(code->shared, Array, DYNAMIC_SHARED);
        if (!dynamic->source.name)
            dynamic->source = named(variable->source, variable->name);
        return DYNAMIC_SHARED;
    }
    if (code->shared->len == MAX_SHARED_ARRAYS) {
        decoder_refuse(decoder);
        return 0;
    }
    code->may_move_shared |=
        decoder->module->is_debug && !(variable->owner && variable->owner->is_kernel);
    const uint32_t align = CLAMP(variable->align, 1, 1024);
    const uint32_t place = (code->static_shared + align - 1) / align * align;
    const Array array = {
        .space = SPACE_SHARED,
        .base = SHARED_WINDOW + address_make_shared(code->shared->len, place),
        .size = (uint32_t)MIN(variable->size, MAX_SHARED_BYTES),
        .place = place,
        .source = named(variable->source, variable->name),
        .symbol = variable->name,
    };
    code->static_shared = place + array.size;
    return g_array_append_val(code->shared, array)->len - 1;
}

static uint64_t shared_address(Decoder *decoder, const PtxVariable *variable)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(decoder->shared_numbers, variable));
    if (!number) {
        number = add_shared(decoder, variable);
        g_hash_table_insert(decoder->shared_numbers, (gpointer)variable, GUINT_TO_POINTER(number));
    }
    return (uint32_t)g_array_index(decoder->code->shared, Array, number).base;
}

static void place_named(Decoder *decoder, GHashTable *named_here,
                        const PtxVariable *const *variables, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (variables[i]->space == PTX_SHARED && g_hash_table_contains(named_here, variables[i]))
            shared_address(decoder, variables[i]);
}

/* The layout decides whether an array that is cast to float4 is aligned, so it is that of ptxas:
 * the kernel's own arrays in the order of their declarations, and then the file's.
 *
 * All extern shared arrays are one. It lies after the static ones, whose total is not known until
 * decoding ends, so its address starts afresh. */
void symbols_begin(Decoder *decoder, const PtxFunction *entry)
{
    for (uint32_t number = 0; number <= RESERVED_SHARED; number++) {
        const Array array = { .space = SPACE_SHARED,
                              .base = SHARED_WINDOW + address_make_shared(number, 0) };
        g_array_append_val(decoder->code->shared, array);
    }
    g_autoptr(GHashTable) named_here = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < entry->n_instructions; i++) {
        for (uint32_t o = 0; o < entry->instructions[i].n_operands; o++) {
            const PtxVariable *variable = entry->instructions[i].operands[o].variable;
            if (variable && variable->space == PTX_SHARED)
                g_hash_table_add(named_here, (gpointer)variable);
        }
    }
    place_named(decoder, named_here, entry->variables, entry->n_variables);
    place_named(decoder, named_here, decoder->module->variables, decoder->module->n_variables);
}

static uint64_t local_address(Decoder *decoder, const PtxVariable *variable, PtxLocal part,
                              bool is_whole)
{
    GArray *locals = decoder->code->locals;
    const uint32_t place = (uint32_t)variable_slot(decoder, variable) * 4 + part.offset;
    gpointer key = GUINT_TO_POINTER(place * 2 + is_whole);
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(decoder->frame->locals, key));
    if (!count) {
        const Region region = decoder->kind == CODE_HOST ? REGION_HOST_LOCAL : REGION_LOCAL;
        const Array array = {
            .space = SPACE_LOCAL,
            .base = address_make(region, locals->len % MAX_ARRAYS) + place,
            .size = MIN(part.size, layout_words(variable) * 4 - part.offset),
            .place = place,
            .source = named(part.source, "(local memory)"),
            .symbol = variable->name,
        };
        count = g_array_append_val(locals, array)->len;
        g_hash_table_insert(decoder->frame->locals, key, GUINT_TO_POINTER(count));
    }
    return g_array_index(locals, Array, count - 1).base;
}

static uint64_t whole_local_address(Decoder *decoder, const PtxVariable *variable)
{
    const PtxLocal whole = { .source = variable->source, .size = (uint32_t)variable->size };
    return local_address(decoder, variable, whole, true);
}

uint64_t depot_address(Decoder *decoder, int64_t offset)
{
    const PtxVariable *depot = decoder->frame->layout->depot;
    for (uint32_t i = 0; i < depot->n_locals; i++)
        if (depot->locals[i].offset == offset && offset < layout_words(depot) * 4)
            return local_address(decoder, depot, depot->locals[i], false);
    return whole_local_address(decoder, depot) + (uint64_t)offset;
}

uint64_t symbol_address(Decoder *decoder, const PtxVariable *variable)
{
    if (variable->space == PTX_SHARED)
        return shared_address(decoder, variable);
    if (variable->space <= PTX_LOCAL)
        return whole_local_address(decoder, variable);
    if (variable->owner)
        decoder_refuse(decoder);
    return code_variable_address(variable, decoder->kind == CODE_HOST);
}
