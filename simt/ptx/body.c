/* The statements of a function. */
#include "simt/ptx/parser.h"

#include <string.h>

/* label: name ':' (.branchtargets list ';' | (.callprototype | .calltargets) ... ';')? */
static void label(PtxParser *parser, const Token *name)
{
    Lexer *lexer = &parser->lexer;
    PtxOperand meaning = { .kind = PTX_OPERAND_LABEL, .value = parser->instructions->len };
    if (lexer_accept_word(lexer, ".branchtargets")) {
        const guint first_use = parser->label_uses->len;
        meaning = operand_list(parser, ';');
        for (guint i = first_use; i < parser->label_uses->len; i++)
            g_array_index(parser->label_uses, LabelUse, i).in_targets = true;
    } else if (lexer_accept_word(lexer, ".callprototype") ||
               lexer_accept_word(lexer, ".calltargets")) {
        meaning = (PtxOperand){ .kind = PTX_OPERAND_NONE };
        lexer_skip_statement(lexer);
    }
    scope_bind_label(parser, name, meaning);
}

/* Inline assembly may put space between a mnemonic's modifiers. */
static const char *mnemonic(PtxParser *parser, const Token *first)
{
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind != TOKEN_DIRECTIVE)
        return scope_symbol(parser, first->text, first->length)->name;
    g_autoptr(GString) whole = g_string_new_len(first->text, first->length);
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        const Token modifier = lexer_take(lexer);
        g_string_append_len(whole, modifier.text, modifier.length);
    }
    return scope_symbol(parser, whole->str, whole->len)->name;
}

/* guard: '@' '!'? name */
static void guard(PtxParser *parser, PtxInstruction *instruction)
{
    Lexer *lexer = &parser->lexer;
    instruction->guard_negated = lexer_accept(lexer, '!');
    const Token name = lexer_expect_name(lexer);
    instruction->guard = scope_resolve(parser, &name).variable;
    if (!instruction->guard || !instruction->guard->is_predicate)
        lexer_fail(lexer, &name, "%.*s is not a declared predicate", (int)name.length, name.text);
}

/* label | guard? mnemonic list ';' */
static void label_or_instruction(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    PtxInstruction instruction = { .ptx_line = lexer->token.line, .line = parser->line };
    if (lexer_accept(lexer, '@'))
        guard(parser, &instruction);
    const Token word = lexer_expect_name(lexer);
    if (!instruction.guard && lexer_accept(lexer, ':')) {
        label(parser, &word);
        return;
    }
    instruction.mnemonic = mnemonic(parser, &word);
    const PtxOperand operands = operand_list(parser, ';');
    instruction.operands = operands.items;
    instruction.n_operands = operands.n_items;
    g_array_append_val(parser->instructions, instruction);
}

static void directive(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    const bool is_extern = lexer_accept_word(lexer, ".extern");
    if (is_extern || declare_starts_here(parser))
        declare_variables(parser, is_extern);
    else if (lexer_accept_word(lexer, ".loc"))
        debug_parse_loc(parser);
    else if (lexer_accept_word(lexer, ".pragma"))
        lexer_skip_statement(lexer);
    else
        lexer_fail_expecting(lexer, "a statement");
}

/* Fills in the uses, from `first` on, of labels that the closing braces define. */
static void resolve_labels(PtxParser *parser, guint first)
{
    GArray *uses = parser->label_uses;
    guint kept = first;
    for (guint i = first; i < uses->len; i++) {
        const LabelUse use = g_array_index(uses, LabelUse, i);
        const char *name = use.operand->name;
        const NameBinding *binding = scope_symbol(parser, name, strlen(name))->binding;
        if (binding && binding->is_label && binding->depth == parser->depth) {
            if (binding->meaning.kind == PTX_OPERAND_LIST && use.in_targets)
                lexer_fail(&parser->lexer, &use.where, "%s is not a place to branch to", name);
            *use.operand = binding->meaning;
            use.operand->name = name;
        } else {
            g_array_index(uses, LabelUse, kept++) = use;
        }
    }
    g_array_set_size(uses, kept);
}

/* block: (block | directive | label | instruction | ';')* '}' */
static void block(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    const guint first_use = parser->label_uses->len;
    scope_open(parser);
    while (!lexer_reached(lexer, '}')) {
        if (lexer_accept(lexer, '{'))
            block(parser);
        else if (lexer->token.kind == TOKEN_DIRECTIVE)
            directive(parser);
        else if (!lexer_accept(lexer, ';'))
            label_or_instruction(parser);
    }
    resolve_labels(parser, first_use);
    scope_close(parser);
}

void body_parse(PtxParser *parser)
{
    parser->line = 0;
    g_hash_table_remove_all(parser->inline_sites);
    g_array_set_size(parser->instructions, 0);
    block(parser);
    if (parser->label_uses->len > 0) {
        const LabelUse *use = &g_array_index(parser->label_uses, LabelUse, 0);
        lexer_fail(&parser->lexer, &use->where, "%s is not declared", use->operand->name);
    }
    PtxFunction *function = parser->function;
    function->is_defined = true;
    function->n_instructions = parser->instructions->len;
    function->instructions = arena_copy(parser->arena, parser->instructions->data,
                                        function->n_instructions * sizeof(PtxInstruction));
}
