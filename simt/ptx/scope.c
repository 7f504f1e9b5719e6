/* Names and the braces they live in. */
#include "simt/ptx/parser.h"

PtxSymbol *scope_symbol(PtxParser *parser, const char *text, gsize length)
{
    g_string_append_len(g_string_truncate(parser->scratch, 0), text, length);
    PtxSymbol *symbol = g_hash_table_lookup(parser->symbols, parser->scratch->str);
    if (!symbol) {
        char *name = arena_string(parser->arena, text, length);
        symbol = arena_zeroed(parser->arena, sizeof *symbol);
        symbol->name = name;
        g_hash_table_insert(parser->symbols, name, symbol);
    }
    return symbol;
}

static NameBinding *push(PtxParser *parser, PtxSymbol *symbol, NameBinding **chain,
                         PtxOperand meaning)
{
    NameBinding *binding = arena_zeroed(parser->arena, sizeof *binding);
    *binding = (NameBinding){ .symbol = symbol, .hidden = *chain, .depth = parser->depth };
    binding->meaning = meaning;
    g_ptr_array_add(parser->bindings, binding);
    return *chain = binding;
}

NameBinding *scope_bind(PtxParser *parser, PtxSymbol *symbol, PtxOperand meaning)
{
    return push(parser, symbol, &symbol->binding, meaning);
}

void scope_bind_label(PtxParser *parser, const Token *name, PtxOperand meaning)
{
    PtxSymbol *symbol = scope_symbol(parser, name->text, name->length);
    if (symbol->binding && symbol->binding->depth == parser->depth)
        lexer_fail(&parser->lexer, name, "%s is defined twice", symbol->name);
    scope_bind(parser, symbol, meaning)->is_label = true;
    symbol->function = parser->function;
}

void scope_bind_range(PtxParser *parser, PtxSymbol *symbol, const PtxVariable *pattern,
                      uint64_t count)
{
    if (symbol->range && symbol->range->depth == parser->depth)
        lexer_fail(&parser->lexer, &parser->lexer.token, "%s<> is declared twice", symbol->name);
    const PtxOperand meaning = { .variable = arena_copy(parser->arena, pattern, sizeof *pattern) };
    NameBinding *range = push(parser, symbol, &symbol->range, meaning);
    range->count = count;
    range->members = g_hash_table_new(NULL, NULL);
}

PtxVariable *scope_add_variable(PtxParser *parser, const PtxVariable *pattern, const char *name)
{
    GPtrArray *list = parser->function ? parser->variables : parser->module_variables;
    PtxVariable *variable = arena_copy(parser->arena, pattern, sizeof *pattern);
    variable->name = name;
    variable->owner = parser->function;
    variable->index = list->len;
    g_ptr_array_add(list, variable);
    return variable;
}

/* The innermost `%r<9>` that declares a name such as %r5, and the 5. */
static NameBinding *find_range(PtxParser *parser, const Token *name, uint64_t *number)
{
    enum { MAX_DIGITS = 9 };
    uint32_t stem = name->length;
    while (stem > 0 && name->length - stem < MAX_DIGITS && g_ascii_isdigit(name->text[stem - 1]))
        stem--;
    if (stem == name->length)
        return NULL;
    *number = g_ascii_strtoull(name->text + stem, NULL, 10);
    NameBinding *range = scope_symbol(parser, name->text, stem)->range;
    while (range && *number >= range->count)
        range = range->hidden;
    return range;
}

static PtxVariable *range_member(PtxParser *parser, NameBinding *range, uint64_t number,
                                 const char *name)
{
    PtxVariable *variable = g_hash_table_lookup(range->members, GSIZE_TO_POINTER(number));
    if (!variable) {
        variable = scope_add_variable(parser, range->meaning.variable, name);
        g_hash_table_insert(range->members, GSIZE_TO_POINTER(number), variable);
    }
    return variable;
}

PtxOperand scope_resolve(PtxParser *parser, const Token *name)
{
    const PtxSymbol *symbol = scope_symbol(parser, name->text, name->length);
    const NameBinding *binding = symbol->binding;
    uint64_t number = 0;
    NameBinding *range = find_range(parser, name, &number);
    if (range && (!binding || range->depth > binding->depth))
        return (PtxOperand){ .variable = range_member(parser, range, number, symbol->name) };
    if (binding && !binding->is_label)
        return binding->meaning;
    if (token_is(name, "_"))
        return (PtxOperand){ .kind = PTX_OPERAND_NONE };
    const bool special = name->text[0] == '%' || token_is(name, "WARP_SZ");
    return (PtxOperand){ .kind = special ? PTX_OPERAND_SPECIAL : PTX_OPERAND_LABEL,
                         .name = symbol->name };
}

void scope_open(PtxParser *parser)
{
    if (++parser->depth > MAX_NESTING)
        lexer_fail(&parser->lexer, &parser->lexer.token, "braces nest over %d deep", MAX_NESTING);
}

void scope_close(PtxParser *parser)
{
    GPtrArray *bindings = parser->bindings;
    while (bindings->len > 0) {
        NameBinding *binding = bindings->pdata[bindings->len - 1];
        if (binding->depth != parser->depth)
            break;
        *(binding->members ? &binding->symbol->range : &binding->symbol->binding) = binding->hidden;
        g_clear_pointer(&binding->members, g_hash_table_unref);
        g_ptr_array_remove_index_fast(bindings, bindings->len - 1);
    }
    parser->depth--;
}
