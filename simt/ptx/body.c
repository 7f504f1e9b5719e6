/* Parses the statements of a function: constant expressions, operands, instructions and labels. */
#include "simt/ptx/parser.h"

#include <string.h>

static uint64_t expression(PtxParser *parser, int least_precedence, int depth);

/* unary: integer | ('-' | '+' | '~') unary | '(' expression ')' */
static uint64_t unary(PtxParser *parser, int depth)
{
    Lexer *lexer = &parser->lexer;
    if (depth > MAX_NESTING)
        lexer_fail(lexer, &lexer->token, "an expression nests over %d deep", MAX_NESTING);
    if (lexer_accept(lexer, '-'))
        return -unary(parser, depth + 1);
    if (lexer_accept(lexer, '~'))
        return ~unary(parser, depth + 1);
    if (lexer_accept(lexer, '+'))
        return unary(parser, depth + 1);
    if (!lexer_accept(lexer, '('))
        return lexer_expect_integer(lexer);
    const uint64_t value = expression(parser, 1, depth + 1);
    lexer_expect(lexer, ')');
    return value;
}

/* Of the binary operator that comes next; 0 if none does. */
static int precedence(const Lexer *lexer)
{
    static const char levels[128] = { ['|'] = 1, ['^'] = 2, ['&'] = 3, ['<'] = 4, ['>'] = 4,
                                      ['+'] = 5, ['-'] = 5, ['*'] = 6, ['/'] = 6 };
    const char *text = lexer->token.text;
    if (lexer->token.kind != TOKEN_MARK || (guchar)text[0] >= sizeof levels)
        return 0;
    const bool half_a_shift = (text[0] == '<' || text[0] == '>') && text[1] != text[0];
    return half_a_shift ? 0 : levels[(guchar)text[0]];
}

static uint64_t apply(Lexer *lexer, const Token *operation, uint64_t a, uint64_t b)
{
    switch (operation->text[0]) {
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '<':
        return a << (b & 63);
    case '>':
        return (int64_t)a >> (b & 63);
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        if (b != 0)
            return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
        lexer_fail(lexer, operation, "division by zero");
        return 0;
    }
}

/* expression: unary (operator unary)* */
static uint64_t expression(PtxParser *parser, int least_precedence, int depth)
{
    Lexer *lexer = &parser->lexer;
    uint64_t value = unary(parser, depth);
    for (int level; (level = precedence(lexer)) >= least_precedence;) {
        const Token operation = lexer_take(lexer);
        if (operation.text[0] == '<' || operation.text[0] == '>')
            lexer_take(lexer);
        value = apply(lexer, &operation, value, expression(parser, level + 1, depth));
    }
    return value;
}

int64_t operand_constant(PtxParser *parser)
{
    return (int64_t)expression(parser, 1, 0);
}

/* literal: '-'? (float | double) | expression */
PtxOperand operand_literal(PtxParser *parser)
{
    Lexer ahead = parser->lexer;
    const uint64_t negative = lexer_accept(&ahead, '-');
    const TokenKind kind = ahead.token.kind;
    if (kind != TOKEN_FLOAT && kind != TOKEN_DOUBLE)
        return (PtxOperand){ .kind = PTX_OPERAND_INTEGER, .value = operand_constant(parser) };
    parser->lexer = ahead;
    const uint64_t bits = lexer_take(&parser->lexer).bits ^ negative
                                                                << (kind == TOKEN_FLOAT ? 31 : 63);
    return (PtxOperand){ .kind = kind == TOKEN_FLOAT ? PTX_OPERAND_FLOAT : PTX_OPERAND_DOUBLE,
                         .value = (int64_t)bits };
}

/* named: '!'? name (('+' | '-') expression)? */
static PtxOperand named(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    const bool negated = lexer_accept(lexer, '!');
    const Token name = lexer_expect_name(lexer);
    PtxOperand operand = scope_resolve(parser, &name);
    operand.negated = negated;
    if (operand.kind == PTX_OPERAND_VARIABLE && (lexer_at(lexer, '+') || lexer_at(lexer, '-')))
        operand.value = operand_constant(parser);
    return operand;
}

/* Moves the operands from `first` on into the tree, where labels can later be filled in. */
static PtxOperand keep_list(PtxParser *parser, guint first, const Token *where)
{
    const guint count = parser->operands->len - first;
    if (count == 0)
        return (PtxOperand){ .kind = PTX_OPERAND_LIST };
    PtxOperand *items = arena_copy(
        parser->arena, &g_array_index(parser->operands, PtxOperand, first), count * sizeof *items);
    g_array_set_size(parser->operands, first);
    for (guint i = 0; i < count; i++)
        if (items[i].kind == PTX_OPERAND_LABEL)
            g_array_append_vals(parser->label_uses, &(LabelUse){ &items[i], *where, false }, 1);
    return (PtxOperand){ .kind = PTX_OPERAND_LIST, .items = items, .n_items = count };
}

static PtxOperand list(PtxParser *parser, char end, int depth);

/* address: '[' (named | expression) ']'. A texture's [name, {x, y}] is a list. */
static PtxOperand address(PtxParser *parser, int depth)
{
    const Token where = parser->lexer.token;
    const PtxOperand inside = list(parser, ']', depth);
    if (inside.n_items != 1)
        return inside;
    PtxOperand operand = inside.items[0];
    if (operand.kind != PTX_OPERAND_VARIABLE && operand.kind != PTX_OPERAND_INTEGER)
        lexer_fail(&parser->lexer, &where, "%.*s is not a declared variable",
                   (int)MIN(where.length, 60), where.text);
    operand.kind = PTX_OPERAND_ADDRESS;
    return operand;
}

/* primary: address | '{' list '}' | '(' list ')' | named | literal */
static PtxOperand primary(PtxParser *parser, int depth)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, '['))
        return address(parser, depth + 1);
    if (lexer_accept(lexer, '{'))
        return list(parser, '}', depth + 1);
    if (lexer_at(lexer, '(')) {
        Lexer ahead = *lexer;
        lexer_take(&ahead);
        if (ahead.token.kind == TOKEN_WORD || lexer_at(&ahead, ')')) {
            *lexer = ahead;
            return list(parser, ')', depth + 1);
        }
    }
    return lexer->token.kind == TOKEN_WORD || lexer_at(lexer, '!') ? named(parser)
                                                                   : operand_literal(parser);
}

/* operand: primary ('|' primary)? */
static PtxOperand operand(PtxParser *parser, int depth)
{
    const Token where = parser->lexer.token;
    const PtxOperand first = primary(parser, depth);
    if (!lexer_accept(&parser->lexer, '|'))
        return first;
    const PtxOperand pair[] = { first, primary(parser, depth) };
    g_array_append_vals(parser->operands, pair, 2);
    return keep_list(parser, parser->operands->len - 2, &where);
}

/* list: (operand (',' operand)*)? */
static PtxOperand list(PtxParser *parser, char end, int depth)
{
    Lexer *lexer = &parser->lexer;
    const Token where = lexer->token;
    const guint first = parser->operands->len;
    if (depth > MAX_NESTING)
        lexer_fail(lexer, &where, "operands nest over %d deep", MAX_NESTING);
    if (!lexer_at(lexer, end)) {
        do {
            const PtxOperand item = operand(parser, depth);
            g_array_append_val(parser->operands, item);
        } while (lexer_accept(lexer, ','));
    }
    lexer_expect(lexer, end);
    return keep_list(parser, first, &where);
}

/* Operands separated by commas, up to and past `end`, as a PTX_OPERAND_LIST. */
static PtxOperand operand_list(PtxParser *parser, char end)
{
    return list(parser, end, 0);
}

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
    PtxInstruction instruction = { .ptx_line = lexer->token.line,
                                   .line = parser->line,
                                   .file = parser->file };
    if (!parser->function->line)
        parser->function->line = parser->line;
    if (lexer_accept(lexer, '@'))
        guard(parser, &instruction);
    const Token word = lexer_expect_name(lexer);
    if (!instruction.guard && lexer_accept(lexer, ':')) {
        label(parser, &word);
        parser->forbids_unrolling = false;
        return;
    }
    instruction.mnemonic = mnemonic(parser, &word);
    instruction.forbids_unrolling = parser->forbids_unrolling;
    const PtxOperand operands = operand_list(parser, ';');
    instruction.operands = operands.items;
    instruction.n_operands = operands.n_items;
    g_array_append_val(parser->instructions, instruction);
}

static void pragma(PtxParser *parser)
{
    const Token *text = &parser->lexer.token;
    parser->forbids_unrolling |= g_strstr_len(text->text, text->length, "nounroll") != NULL;
    lexer_skip_statement(&parser->lexer);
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
        pragma(parser);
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
    parser->file = NULL;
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
