#include "expr/syntax.h"

#include "base/error.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *text, *at;
    Grammar grammar;
    guint nesting;
    Arena *arena;
    GError **error;
} ExprParser;

typedef struct {
    const char *spelling;
    guint precedence;
    Grammar grammars;
} Operator;

#define AS_ROW(id, ...) [NODE_##id] = { __VA_ARGS__ },
static const Operator operators[] = { BINARY_OPERATORS(AS_ROW) };

static ExprNode *parse_expression(ExprParser *parser);
static ExprNode *parse_unary(ExprParser *parser);

static ExprNode *fail(const ExprParser *parser, const char *problem)
{
    if (*parser->at)
        input_error(parser->error, "%s at column %d", problem,
                    (int)(parser->at - parser->text) + 1);
    else
        input_error(parser->error, "%s at the end", problem);
    return NULL;
}

static char peek(ExprParser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static gboolean accept(ExprParser *parser, char c)
{
    if (peek(parser) != c)
        return FALSE;
    parser->at++;
    return TRUE;
}

static gsize name_length(const char *text)
{
    gsize length = 0;
    while (g_ascii_isalpha(text[length]) || text[length] == '_' ||
           (length && g_ascii_isdigit(text[length])))
        length++;
    return length;
}

static const char *take_text(ExprParser *parser, gsize length)
{
    char *copy = arena_alloc(parser->arena, length + 1);
    memcpy(copy, parser->at, length);
    copy[length] = '\0';
    parser->at += length;
    return copy;
}

/* A node over the chain of operands that starts at `first`. */
static ExprNode *make(ExprParser *parser, ExprNodeKind kind, ExprNode *first)
{
    ExprNode *node = arena_alloc(parser->arena, sizeof *node);
    *node = (ExprNode){ .kind = kind, .first = first };
    for (const ExprNode *operand = first; operand; operand = operand->next)
        node->height = MAX(node->height, operand->height + 1);
    return node->height > SYNTAX_MAX_HEIGHT ? fail(parser, "too many operators in a row") : node;
}

static ExprNode *make_unary(ExprParser *parser, ExprNodeKind kind, ExprNode *operand)
{
    return operand ? make(parser, kind, operand) : NULL;
}

static ExprNode *make_binary(ExprParser *parser, ExprNodeKind kind, ExprNode *left, ExprNode *right)
{
    left->next = right;
    return right ? make(parser, kind, left) : NULL;
}

static ExprNode *closed_by(ExprParser *parser, char closer, ExprNode *node)
{
    if (!node || accept(parser, closer))
        return node;
    return fail(parser, closer == ')' ? "expected ')'" : "expected ']'");
}

/* items := (expression (',' expression)*)? closer */
static ExprNode *parse_items(ExprParser *parser, ExprNodeKind kind, char closer)
{
    ExprNode *first = NULL, **link = &first;
    if (peek(parser) != closer)
        do {
            *link = parse_expression(parser);
            if (!*link)
                return NULL;
            link = &(*link)->next;
        } while (accept(parser, ','));
    return closed_by(parser, closer, make(parser, kind, first));
}

/* The first type that holds the value, among those that C allows for this spelling. */
static CType literal_type(guint64 value, gboolean decimal, gboolean is_unsigned, gboolean is_long)
{
    if (!is_long && !is_unsigned && value <= G_MAXINT32)
        return C_INT;
    if (!is_long && (is_unsigned || !decimal) && value <= G_MAXUINT32)
        return C_UNSIGNED;
    return is_unsigned || value > G_MAXINT64 ? C_UNSIGNED_LONG : C_LONG;
}

/* integer := (decimal | 0 octal | 0x hex | 0b binary) [uUlL]* */
static ExprNode *parse_integer(ExprParser *parser)
{
    const char *start = parser->at;
    const gboolean binary = g_ascii_strncasecmp(start, "0b", 2) == 0 && g_ascii_isdigit(start[2]);
    char *end = NULL;
    errno = 0;
    const guint64 value = g_ascii_strtoull(start + 2 * binary, &end, binary ? 2 : 0);
    if (errno)
        return fail(parser, "the number is too large");
    gboolean is_unsigned = FALSE, is_long = FALSE;
    for (; *end && strchr("uUlL", *end); end++)
        *(g_ascii_tolower(*end) == 'u' ? &is_unsigned : &is_long) = TRUE;
    if (*end == '.' || g_ascii_isalnum(*end))
        return fail(parser, "expected a whole number as C writes it (a product needs its *)");
    parser->at = end;
    ExprNode *node = make(parser, NODE_CONSTANT, NULL);
    node->integer = (gint64)value;
    node->type = literal_type(value, *start != '0', is_unsigned, is_long);
    return node;
}

static ExprNode *make_constant(ExprParser *parser, ExprValue value)
{
    ExprNode *node = make(parser, NODE_CONSTANT, NULL);
    node->value = value;
    return node;
}

static ExprNode *parse_real(ExprParser *parser)
{
    char *end = NULL;
    const double value = g_ascii_strtod(parser->at, &end);
    if (!isfinite(value))
        return fail(parser, "the number is too large");
    parser->at = end;
    return make_constant(parser, expr_number(value));
}

static gboolean starts_real(const char *text)
{
    const gsize digits = strspn(text, G_CSET_DIGITS);
    return text[digits] == '.' ? digits || g_ascii_isdigit(text[1])
                               : digits && g_ascii_tolower(text[digits]) == 'e';
}

/* real := a number with a point or an exponent, then 'f'? */
static ExprNode *parse_c_real(ExprParser *parser)
{
    ExprNode *node = parse_real(parser);
    if (node)
        node->name = take_text(parser, g_ascii_tolower(*parser->at) == 'f');
    return node;
}

/* text := '...' | "..." */
static ExprNode *parse_text(ExprParser *parser)
{
    const char *end = strchr(parser->at + 1, *parser->at);
    if (!end)
        return fail(parser, "a quote is never closed");
    parser->at++;
    const char *text = take_text(parser, end - parser->at);
    parser->at++;
    return make_constant(parser, expr_text(text));
}

/* named := name | name '(' items */
static ExprNode *parse_named(ExprParser *parser)
{
    const char *name = take_text(parser, name_length(parser->at));
    ExprNode *node =
        accept(parser, '(') ? parse_items(parser, NODE_CALL, ')') : make(parser, NODE_NAME, NULL);
    if (node)
        node->name = name;
    return node;
}

/* primary := number | text | named | '(' expression ')' | '[' items */
static ExprNode *parse_primary(ExprParser *parser)
{
    const char c = peek(parser);
    const gboolean author = parser->grammar == GRAMMAR_AUTHOR;
    if (parser->grammar == GRAMMAR_KERNEL && starts_real(parser->at))
        return parse_c_real(parser);
    if (g_ascii_isdigit(c) || (author && c == '.' && g_ascii_isdigit(parser->at[1])))
        return author ? parse_real(parser) : parse_integer(parser);
    if (name_length(parser->at))
        return parse_named(parser);
    if (accept(parser, '('))
        return closed_by(parser, ')', parse_expression(parser));
    if (author && (c == '\'' || c == '"'))
        return parse_text(parser);
    if (author && accept(parser, '['))
        return parse_items(parser, NODE_LIST, ']');
    return fail(parser, "expected a number, a name or '('");
}

static ExprNode *parse_field(ExprParser *parser, ExprNode *record)
{
    if (!name_length(parser->at))
        return fail(parser, "expected a name after '.'");
    ExprNode *node = make(parser, NODE_FIELD, record);
    if (node)
        node->name = take_text(parser, name_length(parser->at));
    return node;
}

/* power := primary ('.' name | '[' expression ']')* ('^' unary)? */
static ExprNode *parse_power(ExprParser *parser)
{
    const gboolean author = parser->grammar == GRAMMAR_AUTHOR;
    ExprNode *node = parse_primary(parser);
    while (node) {
        if (accept(parser, '.'))
            node = parse_field(parser, node);
        else if (parser->grammar != GRAMMAR_C && accept(parser, '['))
            node = make_binary(parser, NODE_INDEX, node,
                               closed_by(parser, ']', parse_expression(parser)));
        else if (author && accept(parser, '^'))
            return make_binary(parser, NODE_POWER, node, parse_unary(parser));
        else
            break;
    }
    return node;
}

/* cast := '(' type-word+ ')'; consumes nothing when there is none. */
static gboolean accept_cast(ExprParser *parser, CType *type)
{
    static const struct {
        const char *word;
        CType bits;
    } words[] = {
        { "int", C_INT },
        { "signed", C_INT },
        { "int32_t", C_INT },
        { "unsigned", C_UNSIGNED },
        { "uint", C_UNSIGNED },
        { "uint32_t", C_UNSIGNED },
        { "long", C_LONG },
        { "int64_t", C_LONG },
        { "size_t", C_UNSIGNED_LONG },
        { "uint64_t", C_UNSIGNED_LONG },
    };
    ExprParser ahead = *parser;
    if (!accept(&ahead, '(') || peek(&ahead) == ')')
        return FALSE;
    for (*type = C_INT; !accept(&ahead, ')');) {
        const gsize length = name_length(ahead.at);
        gsize i = 0;
        while (i < G_N_ELEMENTS(words) &&
               (strlen(words[i].word) != length || memcmp(words[i].word, ahead.at, length) != 0))
            i++;
        if (i == G_N_ELEMENTS(words))
            return FALSE;
        *type |= words[i].bits;
        ahead.at += length;
    }
    *parser = ahead;
    return TRUE;
}

/* unary := ('-' | '+' | '!' | '~' | cast) unary | power */
static ExprNode *parse_prefixed(ExprParser *parser)
{
    const gboolean c = parser->grammar != GRAMMAR_AUTHOR;
    CType type = C_INT;
    if (accept(parser, '-'))
        return make_unary(parser, NODE_NEGATE, parse_unary(parser));
    if (accept(parser, '+'))
        return parse_unary(parser);
    if (accept(parser, '!'))
        return make_unary(parser, NODE_NOT, parse_unary(parser));
    if (c && accept(parser, '~'))
        return make_unary(parser, NODE_COMPLEMENT, parse_unary(parser));
    if (!c || !accept_cast(parser, &type))
        return parse_power(parser);
    ExprNode *cast = make_unary(parser, NODE_CAST, parse_unary(parser));
    if (cast)
        cast->type = type;
    return cast;
}

/* Every cycle of the grammar passes through here, which bounds the parser's stack. */
static ExprNode *nested(ExprParser *parser, ExprNode *(*parse)(ExprParser *))
{
    if (parser->nesting == SYNTAX_MAX_NESTING)
        return fail(parser, "nested too deeply");
    parser->nesting++;
    ExprNode *node = parse(parser);
    parser->nesting--;
    return node;
}

static ExprNode *parse_unary(ExprParser *parser)
{
    return nested(parser, parse_prefixed);
}

static const Operator *peek_operator(ExprParser *parser)
{
    const char c = peek(parser);
    for (const Operator *op = operators; op < operators + G_N_ELEMENTS(operators); op++)
        if (op->spelling[0] == c && (!op->spelling[1] || op->spelling[1] == parser->at[1]))
            return op->grammars & parser->grammar ? op : NULL;
    return NULL;
}

/* binary := unary (operator binary)*, by precedence */
static ExprNode *parse_binary(ExprParser *parser, guint precedence)
{
    ExprNode *node = parse_unary(parser);
    const Operator *op = NULL;
    while (node && (op = peek_operator(parser)) && op->precedence >= precedence) {
        parser->at += strlen(op->spelling);
        node = make_binary(parser, (ExprNodeKind)(op - operators), node,
                           parse_binary(parser, op->precedence + 1));
    }
    return node;
}

/* branches := expression ':' expression */
static ExprNode *parse_branches(ExprParser *parser)
{
    ExprNode *then = parse_expression(parser);
    if (!then)
        return NULL;
    then->next = accept(parser, ':') ? parse_expression(parser) : fail(parser, "expected ':'");
    return then->next ? then : NULL;
}

/* expression := binary ('?' branches)? */
static ExprNode *parse_expression(ExprParser *parser)
{
    ExprNode *node = parse_binary(parser, 1);
    if (!node || !accept(parser, '?'))
        return node;
    return make_binary(parser, NODE_CHOOSE, node, nested(parser, parse_branches));
}

ExprNode *syntax_parse(const char *text, Grammar grammar, Arena *arena, GError **error)
{
    if (strnlen(text, SYNTAX_MAX_LENGTH + 1) > SYNTAX_MAX_LENGTH) {
        input_error(error, "an expression may have at most %d characters", SYNTAX_MAX_LENGTH);
        return NULL;
    }
    ExprParser parser = { text, text, grammar, 0, arena, error };
    ExprNode *root = parse_expression(&parser);
    if (!root || !peek(&parser))
        return root;
    return fail(&parser, *parser.at == '=' ? "expected '==', not '='," : "expected an operator");
}

guint syntax_operand_count(const ExprNode *node)
{
    guint count = 0;
    for (const ExprNode *operand = node->first; operand; operand = operand->next)
        count++;
    return count;
}
