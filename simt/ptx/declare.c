/* Keeps track of names and the braces they live in, and parses the declarations of variables and
 * parameters that add to them. */
#include "simt/ptx/parser.h"

#include <string.h>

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
    if (parser->depth == 0 && !parser->is_linked)
        g_ptr_array_add(parser->private_names, symbol);
    return push(parser, symbol, &symbol->binding, meaning);
}

void scope_bind_label(PtxParser *parser, const Token *name, PtxOperand meaning)
{
    PtxSymbol *symbol = scope_symbol(parser, name->text, name->length);
    if (symbol->binding && symbol->binding->depth == parser->depth)
        lexer_fail(&parser->lexer, name, "%s is defined twice", symbol->name);
    scope_bind(parser, symbol, meaning)->is_label = true;
    symbol->function = parser->function;
    symbol->position = parser->instructions->len;
}

static void scope_bind_range(PtxParser *parser, PtxSymbol *symbol, const PtxVariable *pattern,
                             uint64_t count)
{
    if (symbol->range && symbol->range->depth == parser->depth)
        lexer_fail(&parser->lexer, &parser->lexer.token, "%s<> is declared twice", symbol->name);
    const PtxOperand meaning = { .variable = arena_copy(parser->arena, pattern, sizeof *pattern) };
    NameBinding *range = push(parser, symbol, &symbol->range, meaning);
    range->count = count;
    range->members = g_hash_table_new(NULL, NULL);
}

static PtxVariable *scope_add_variable(PtxParser *parser, const PtxVariable *pattern,
                                       const char *name)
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

#define MAX_VARIABLE_BYTES (UINT64_C(1) << 48)

typedef struct {
    PtxVariable pattern;
    uint32_t scalar_size;
} VariableDeclaration;

static int space_named(const Token *token)
{
    static const char *const names[] = {
        [PTX_REG] = ".reg",       [PTX_PARAM] = ".param",   [PTX_LOCAL] = ".local",
        [PTX_SHARED] = ".shared", [PTX_GLOBAL] = ".global", [PTX_CONST] = ".const",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (token_is(token, names[i]))
            return (int)i;
    return -1;
}

bool declare_starts_here(const PtxParser *parser)
{
    return space_named(&parser->lexer.token) >= 0;
}

uint32_t declare_type_size(const Token *type)
{
    if (type->kind != TOKEN_DIRECTIVE)
        return 0;
    if (strchr("bsuf", type->text[1]) && g_ascii_isdigit(type->text[2])) {
        char *end = NULL;
        const uint64_t bits = g_ascii_strtoull(type->text + 2, &end, 10);
        const bool known = bits >= 8 && bits <= 128 && (bits & (bits - 1)) == 0;
        return known ? bits / 8 * (*end == 'x' ? 2 : 1) : 0;
    }
    if (token_is(type, ".bf16x2"))
        return 4;
    return token_is(type, ".bf16") ? 2 : token_is(type, ".pred");
}

static uint32_t alignment(Lexer *lexer)
{
    const Token where = lexer->token;
    const uint64_t bytes = lexer_expect_integer(lexer);
    if (bytes == 0 || bytes > 1U << 30 || (bytes & (bytes - 1)))
        lexer_fail(lexer, &where, "an alignment must be a power of two");
    return bytes;
}

/* attribute: .attribute '(' .managed ')' */
static void attribute(Lexer *lexer, PtxVariable *pattern)
{
    lexer_expect(lexer, '(');
    pattern->is_managed = lexer_accept_word(lexer, ".managed");
    lexer_expect(lexer, ')');
}

/* pointee: .ptr space? (.align integer)? */
static void skip_pointee(Lexer *lexer)
{
    if (space_named(&lexer->token) >= 0)
        lexer_take(lexer);
    if (lexer_accept_word(lexer, ".align"))
        alignment(lexer);
}

/* head: space (.align integer | attribute | .v2 | .v4 | type | pointee)* */
static VariableDeclaration head(Lexer *lexer)
{
    const int space = space_named(&lexer->token);
    if (space < 0)
        lexer_fail_expecting(lexer, "a state space");
    lexer_take(lexer);
    VariableDeclaration declaration = { .pattern.space = MAX(space, 0) };
    PtxVariable *pattern = &declaration.pattern;
    uint32_t lanes = 1;
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        const Token word = lexer_take(lexer);
        const uint32_t size = declare_type_size(&word);
        if (size) {
            declaration.scalar_size = size;
            pattern->is_predicate = word.text[1] == 'p';
        } else if (token_is(&word, ".align")) {
            pattern->align = alignment(lexer);
        } else if (token_is(&word, ".v2") || token_is(&word, ".v4")) {
            lanes = word.text[2] - '0';
        } else if (token_is(&word, ".attribute")) {
            attribute(lexer, pattern);
        } else if (token_is(&word, ".ptr")) {
            skip_pointee(lexer);
        } else {
            lexer_fail(lexer, &word, "%.*s is not supported", (int)word.length, word.text);
        }
    }
    if (!declaration.scalar_size)
        lexer_fail_expecting(lexer, "a type");
    pattern->size = (uint64_t)declaration.scalar_size * lanes;
    pattern->align = pattern->align ? pattern->align : pattern->size;
    return declaration;
}

/* dimensions: ('[' integer? ']')* */
static uint64_t array_size(Lexer *lexer, uint64_t size)
{
    while (lexer_accept(lexer, '[')) {
        const Token where = lexer->token;
        const uint64_t count = lexer_at(lexer, ']') ? 0 : lexer_expect_integer(lexer);
        if (!g_uint64_checked_mul(&size, size, count) || size > MAX_VARIABLE_BYTES)
            lexer_fail(lexer, &where, "the array is too large");
        lexer_expect(lexer, ']');
    }
    return size;
}

/* address: (generic '(' name ')' | name) ('+' integer)? */
static PtxRelocation address(PtxParser *parser, uint64_t offset)
{
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_name(lexer);
    if (token_is(&name, "generic") && lexer_accept(lexer, '(')) {
        name = lexer_expect_name(lexer);
        lexer_expect(lexer, ')');
    }
    const PtxOperand target = scope_resolve(parser, &name);
    if (!target.variable && !target.function)
        lexer_fail(lexer, &name, "%.*s is not declared", (int)name.length, name.text);
    const bool displaced = lexer_at(lexer, '+') || lexer_at(lexer, '-');
    return (PtxRelocation){ offset, target.variable, target.function,
                            displaced ? operand_constant(parser) : 0 };
}

static uint64_t literal_bits(PtxParser *parser, const VariableDeclaration *declaration)
{
    const PtxOperand literal = operand_literal(parser);
    if (literal.kind != PTX_OPERAND_DOUBLE || declaration->scalar_size != sizeof(float))
        return literal.value;
    double wide = 0;
    uint32_t bits = 0;
    memcpy(&wide, &literal.value, sizeof wide);
    memcpy(&bits, &(float){ (float)wide }, sizeof bits);
    return bits;
}

/* element: literal | address | mask '(' address ')'
 * An address that is not aligned comes as eight masked bytes, the lowest first. */
static void element(PtxParser *parser, const VariableDeclaration *declaration, GByteArray *bytes,
                    GArray *relocations)
{
    Lexer *lexer = &parser->lexer;
    uint64_t bits[4] = { 0 };
    if (lexer->token.kind == TOKEN_WORD) {
        if (declaration->scalar_size != sizeof(uint64_t))
            lexer_fail_expecting(lexer, "a number");
        const PtxRelocation whole = address(parser, bytes->len);
        g_array_append_val(relocations, whole);
    } else {
        bits[0] = literal_bits(parser, declaration);
        if (lexer_accept(lexer, '(')) {
            const PtxRelocation part = address(parser, bytes->len);
            if (bits[0] == 0xff)
                g_array_append_val(relocations, part);
            bits[0] = 0;
            lexer_expect(lexer, ')');
        }
    }
    g_byte_array_append(bytes, (const guint8 *)bits, declaration->scalar_size);
}

/* initialiser: element | '{' element (',' element)* '}' */
static void initialiser(PtxParser *parser, const VariableDeclaration *declaration,
                        PtxVariable *variable)
{
    Lexer *lexer = &parser->lexer;
    const Token where = lexer->token;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) relocations = g_array_new(FALSE, FALSE, sizeof(PtxRelocation));
    const bool braced = lexer_accept(lexer, '{');
    do
        element(parser, declaration, bytes, relocations);
    while (braced && lexer_accept(lexer, ','));
    if (braced)
        lexer_expect(lexer, '}');

    uint64_t needed = bytes->len;
    if (relocations->len > 0)
        needed =
            MAX(needed, g_array_index(relocations, PtxRelocation, relocations->len - 1).offset +
                            sizeof(uint64_t));
    variable->size = variable->size ? variable->size : needed;
    if (needed > variable->size)
        lexer_fail(lexer, &where, "the initialiser is larger than %s", variable->name);
    variable->initial = arena_copy(parser->arena, bytes->data, bytes->len);
    variable->initial_size = bytes->len;
    variable->relocations =
        arena_copy(parser->arena, relocations->data, relocations->len * sizeof(PtxRelocation));
    variable->n_relocations = relocations->len;
}

/* At module level, a declaration and the definition that follows it are one variable. */
static PtxVariable *bind(PtxParser *parser, PtxSymbol *symbol, const PtxVariable *pattern)
{
    PtxVariable *variable = symbol->variable;
    if (!parser->function && symbol->binding && variable &&
        symbol->binding->meaning.variable == variable) {
        variable->size = MAX(variable->size, pattern->size);
        variable->is_extern &= pattern->is_extern;
        return variable;
    }
    variable = symbol->variable = scope_add_variable(parser, pattern, symbol->name);
    const bool has_source = pattern->space >= PTX_SHARED && !strchr(symbol->name, '$');
    variable->source.name = has_source ? mangle_plain_name(parser->arena, symbol->name) : NULL;
    scope_bind(parser, symbol, (PtxOperand){ .variable = variable });
    return variable;
}

/* declarator: name ('<' integer '>' | dimensions ('=' initialiser)?) */
static PtxVariable *declarator(PtxParser *parser, const VariableDeclaration *declaration,
                               bool may_be_range)
{
    Lexer *lexer = &parser->lexer;
    const Token name = lexer_expect_name(lexer);
    PtxSymbol *symbol = scope_symbol(parser, name.text, name.length);
    PtxVariable pattern = declaration->pattern;
    if (may_be_range && lexer_accept(lexer, '<')) {
        scope_bind_range(parser, symbol, &pattern, lexer_expect_integer(lexer));
        lexer_expect(lexer, '>');
        return NULL;
    }
    pattern.size = array_size(lexer, pattern.size);
    PtxVariable *variable = bind(parser, symbol, &pattern);
    if (lexer_accept(lexer, '='))
        initialiser(parser, declaration, variable);
    return variable;
}

/* variables: head declarator (',' declarator)* ';' */
void declare_variables(PtxParser *parser, bool is_extern)
{
    VariableDeclaration declaration = head(&parser->lexer);
    declaration.pattern.is_extern = is_extern;
    do
        declarator(parser, &declaration, parser->function != NULL);
    while (lexer_accept(&parser->lexer, ','));
    lexer_expect(&parser->lexer, ';');
}

/* parameter: head declarator */
PtxVariable *declare_parameter(PtxParser *parser)
{
    const VariableDeclaration declaration = head(&parser->lexer);
    return declarator(parser, &declaration, false);
}
