/* Hashes the expressions of device code in a normal form. The parser knows operators and brackets
 * but no declarations: it drops the names of types, and steps over whatever it cannot read. */
#include "grader/class/similar/fingerprint.h"

#include <string.h>

enum { MAX_NESTING = 100, LEAST_OPERATORS = 2, MOST_REPEATS = 4 };
enum { VARIABLE = 1, CONSTANT, ZERO, ONE, INDEX, CALL, MEMBER, UPDATE, CHOICE, STATEMENT };
enum { ASSIGNING = 1, CHOOSING = 2, UNARY = 13 }; /* precedences */

static const char *const MEANINGLESS =
    "const constexpr static inline volatile register auto signed unsigned int long short char "
    "float double bool void size_t ptrdiff_t int32_t uint32_t int64_t uint64_t uint __restrict__ "
    "__restrict __device__ __host__ __global__ __forceinline__ __noinline__ typename template";

/* An operator, with the one that it is hashed as. Longer spellings come first. */
static const struct {
    const char *text, *as;
    int precedence;
    gboolean commutes, is_reversed;
} operators[] = {
    { "<<=", "<<", ASSIGNING, FALSE, FALSE },
    { ">>=", ">>", ASSIGNING, FALSE, FALSE },
    { "+=", "+", ASSIGNING, FALSE, FALSE },
    { "-=", "-", ASSIGNING, FALSE, FALSE },
    { "*=", "*", ASSIGNING, FALSE, FALSE },
    { "/=", "/", ASSIGNING, FALSE, FALSE },
    { "^=", "^", ASSIGNING, FALSE, FALSE },
    { "|=", "|", ASSIGNING, FALSE, FALSE },
    { "&=", "&", ASSIGNING, FALSE, FALSE },
    { "||", "||", 3, TRUE, FALSE },
    { "&&", "&&", 4, TRUE, FALSE },
    { "==", "==", 8, TRUE, FALSE },
    { "!=", "!=", 8, TRUE, FALSE },
    { "<=", "<=", 9, FALSE, FALSE },
    { ">=", "<=", 9, FALSE, TRUE },
    { "<<", "<<", 10, FALSE, FALSE },
    { ">>", ">>", 10, FALSE, FALSE },
    { "=", "=", ASSIGNING, FALSE, FALSE },
    { "?", "?", CHOOSING, FALSE, FALSE },
    { "|", "|", 5, TRUE, FALSE },
    { "^", "^", 6, TRUE, FALSE },
    { "&", "&", 7, TRUE, FALSE },
    { "<", "<", 9, FALSE, FALSE },
    { ">", "<", 9, FALSE, TRUE },
    { "+", "+", 11, TRUE, FALSE },
    { "-", "-", 11, FALSE, FALSE },
    { "*", "*", 12, TRUE, FALSE },
    { "/", "/", 12, FALSE, FALSE },
    { "%", "%", 12, FALSE, FALSE },
};

typedef struct {
    guint32 hash;     /* 0 if there was no expression */
    guint32 spelling; /* of its tokens, by which `x = x + y` is known */
    guint n_operators;
    guint32 chain, terms; /* of a + b + c: the operator, and the sum of the terms' hashes */
    /* Of a binary operation: its operator, and the spelling of its very first term. */
    guint32 operation, first_spelling, without_first;
} Phrase;

typedef struct {
    const SourceToken *const *next, *const *end;
    GHashTable *values; /* the name of a variable -> what it was last given, if that was plain */
    GHashTable *counts; /* a hash -> how often it has occurred */
    GArray *features;
    guint nesting;
    int braces; /* outside them are signatures, which the lab dictates */
} Parser;

static gboolean sees(const Parser *parser, const char *text)
{
    const SourceToken *const *at = parser->next;
    for (const char *c = text; *c; c++, at++)
        if (at == parser->end || (*at)->kind != SOURCE_SYMBOL || *(*at)->text != *c ||
            (c > text && !(*at)->is_joined))
            return FALSE;
    return TRUE;
}

static gboolean takes(Parser *parser, const char *text)
{
    const gboolean is_there = sees(parser, text);
    parser->next += is_there ? strlen(text) : 0;
    return is_there;
}

/* The second occurrence of a hash is another feature than the first. */
static void add_feature(Parser *parser, guint32 hash)
{
    if (parser->braces <= 0)
        return;
    const guint count =
        GPOINTER_TO_UINT(g_hash_table_lookup(parser->counts, GUINT_TO_POINTER(hash)));
    g_hash_table_insert(parser->counts, GUINT_TO_POINTER(hash), GUINT_TO_POINTER(count + 1));
    const Feature feature = { fingerprint_mix(hash, MIN(count, MOST_REPEATS)),
                              parser->next[-1]->line };
    g_array_append_val(parser->features, feature);
}

/* A term becomes a feature when it is used, since until then a sum may still grow. */
static guint32 use(Parser *parser, const Phrase *term)
{
    if (term->n_operators >= LEAST_OPERATORS)
        add_feature(parser, term->hash);
    return term->hash;
}

static Phrase combine(Parser *parser, guint32 operation, const Phrase *left, const Phrase *right)
{
    const guint32 first = use(parser, left), second = use(parser, right);
    return (Phrase){ fingerprint_mix(fingerprint_mix(operation, first), second) | 1,
                     fingerprint_mix(fingerprint_mix(operation, left->spelling), right->spelling),
                     .n_operators = left->n_operators + right->n_operators + 1 };
}

static Phrase commute(Parser *parser, guint32 operation, const Phrase *left, const Phrase *right)
{
    Phrase sum = { .spelling =
                       fingerprint_mix(fingerprint_mix(operation, left->spelling), right->spelling),
                   .n_operators = left->n_operators + right->n_operators + 1,
                   .chain = operation };
    sum.terms = left->chain == operation ? left->terms : fingerprint_mix(use(parser, left), 0);
    sum.terms += right->chain == operation ? right->terms : fingerprint_mix(use(parser, right), 0);
    sum.hash = fingerprint_mix(operation, sum.terms) | 1;
    return sum;
}

static Phrase update(Parser *parser, guint32 operation, const Phrase *target, const Phrase *by)
{
    return combine(parser, fingerprint_mix(UPDATE, operation), target, by);
}

static Phrase parse_expression(Parser *parser, int least);

/* name | name.member, where only CUDA's own names keep their spelling */
static Phrase parse_name(Parser *parser)
{
    const SourceToken *name = *parser->next++;
    const guint32 spelling = source_token_hash(name);
    const gboolean is_cudas =
        g_str_has_prefix(name->text, "__") ||
        source_token_among(name, "threadIdx blockIdx blockDim gridDim warpSize atomicAdd fmaf min "
                                 "max float2 float4 make_float4 wmma");
    const guint32 value = GPOINTER_TO_UINT(g_hash_table_lookup(parser->values, name));
    return (Phrase){ is_cudas ? spelling | 1 : value ? value : VARIABLE, .spelling = spelling };
}

static Phrase parse_number(Parser *parser)
{
    const SourceToken *number = *parser->next++;
    const double value = g_ascii_strtod(number->text, NULL);
    return (Phrase){ value == 0   ? ZERO
                     : value == 1 ? ONE
                                  : CONSTANT,
                     .spelling = source_token_hash(number) };
}

/* The expressions up to a closing bracket, as one term. */
static Phrase parse_list(Parser *parser, const char *closer)
{
    Phrase list = parse_expression(parser, ASSIGNING);
    while (takes(parser, ",")) {
        const Phrase next = parse_expression(parser, ASSIGNING);
        list = combine(parser, CALL, &list, &next);
    }
    takes(parser, closer);
    return list;
}

/* operand = ( "++" | "--" | "-" | "!" | "~" | "*" | "&" ) operand | "(" list ")" | name | number */
static Phrase parse_operand(Parser *parser)
{
    static const Phrase one = { .hash = ONE }, nothing = { 0 };
    if (parser->next == parser->end)
        return nothing;
    const SourceToken *token = *parser->next;
    const gboolean steps = takes(parser, "++") || takes(parser, "--");
    if (steps || (token->kind == SOURCE_SYMBOL && strchr("-!~*&", *token->text))) {
        parser->next += !steps;
        const Phrase operand = parse_expression(parser, UNARY);
        const guint32 operation = g_str_hash((char[]){ *token->text, 0 });
        return !operand.hash ? nothing
               : steps       ? update(parser, operation, &operand, &one)
                             : combine(parser, operation, &operand, &nothing);
    }
    if (takes(parser, "(")) {
        const Phrase inside = parse_list(parser, ")");
        return inside.hash ? inside : parse_expression(parser, UNARY); /* it was a cast */
    }
    if (token->kind == SOURCE_NAME)
        return source_token_among(token, "if else for while do return") ? nothing
                                                                        : parse_name(parser);
    return token->kind == SOURCE_NUMBER ? parse_number(parser) : nothing;
}

/* postfix = operand { "[" list "]" | "(" list ")" | "." name | "++" | "--" } */
static Phrase parse_postfix(Parser *parser)
{
    static const Phrase one = { .hash = ONE };
    Phrase term = parse_operand(parser);
    while (term.hash && parser->next < parser->end) {
        const char symbol = *(*parser->next)->text;
        if (takes(parser, "[") || takes(parser, "(")) {
            const Phrase inside = parse_list(parser, symbol == '[' ? "]" : ")");
            term = combine(parser, symbol == '[' ? INDEX : CALL, &term, &inside);
        } else if (takes(parser, "++") || takes(parser, "--")) {
            term = update(parser, g_str_hash((char[]){ symbol, 0 }), &term, &one);
        } else if ((takes(parser, ".") || takes(parser, "->") || takes(parser, "::")) &&
                   parser->next < parser->end) {
            const SourceToken *member = *parser->next++;
            term.spelling = fingerprint_mix(term.spelling, source_token_hash(member));
            term.hash =
                fingerprint_mix(term.hash, member->length == 1 ? (guint32)*member->text : MEMBER) |
                1;
        } else {
            break;
        }
    }
    return term;
}

/* `x = x + y` is `x += y`. A name that only stands for a constant or a built-in is replaced by it.
 */
static Phrase assign(Parser *parser, const SourceToken *start, const Phrase *target,
                     const Phrase *value)
{
    if (value->operation && value->first_spelling == target->spelling) {
        const Phrase by = { .hash = value->without_first };
        Phrase updated = update(parser, value->operation, target, &by);
        updated.n_operators = value->n_operators;
        return updated;
    }
    const gboolean is_alias = value->n_operators == 0 && value->hash != ZERO && value->hash != ONE;
    const gboolean is_name = target->n_operators == 0 && start->kind == SOURCE_NAME;
    if (is_name)
        g_hash_table_insert(parser->values, (gpointer)start,
                            GUINT_TO_POINTER(is_alias ? value->hash : 0));
    if (is_name && is_alias)
        return (Phrase){ .hash = VARIABLE };
    return combine(parser, g_str_hash("="), is_name ? &(Phrase){ .hash = VARIABLE } : target,
                   value);
}

static gboolean is_constant(const Phrase *term)
{
    return term->hash == CONSTANT || term->hash == ZERO || term->hash == ONE;
}

static Phrase parse_operation(Parser *parser, guint index, const SourceToken *start,
                              const Phrase *left)
{
    const int precedence = operators[index].precedence;
    const guint32 operation = g_str_hash(operators[index].as);
    Phrase right = parse_expression(parser, precedence <= CHOOSING ? ASSIGNING : precedence + 1);
    if (precedence == CHOOSING && takes(parser, ":")) {
        const Phrase otherwise = parse_expression(parser, ASSIGNING);
        right = combine(parser, CHOICE, &right, &otherwise);
    }
    if (precedence == ASSIGNING)
        return *operators[index].text == '=' ? assign(parser, start, left, &right)
                                             : update(parser, operation, left, &right);
    if (is_constant(left) && is_constant(&right))
        return (Phrase){ CONSTANT, .spelling = fingerprint_mix(left->spelling, right.spelling) };
    Phrase result = operators[index].commutes      ? commute(parser, operation, left, &right)
                    : operators[index].is_reversed ? combine(parser, operation, &right, left)
                                                   : combine(parser, operation, left, &right);
    result.operation = operation;
    result.first_spelling = left->spelling;
    result.without_first = right.hash;
    return result;
}

/* expression = postfix { operator expression }, by precedence climbing */
static Phrase parse_expression(Parser *parser, int least)
{
    if (parser->nesting == MAX_NESTING || parser->next == parser->end)
        return (Phrase){ 0 };
    parser->nesting++;
    const SourceToken *start = *parser->next;
    Phrase term = parse_postfix(parser);
    while (term.hash) {
        guint index = 0;
        while (index < G_N_ELEMENTS(operators) && !sees(parser, operators[index].text))
            index++;
        if (index == G_N_ELEMENTS(operators) || operators[index].precedence < least)
            break;
        takes(parser, operators[index].text);
        term = parse_operation(parser, index, start, &term);
    }
    parser->nesting--;
    return term;
}

/* The tokens of device code and of what lies outside functions, without those that only say how a
 * value is stored. */
static GPtrArray *telling_tokens(const Unit *unit)
{
    GPtrArray *tokens = g_ptr_array_new();
    for (guint i = 0; i < unit->tokens->len; i++) {
        SourceToken *token = &g_array_index(unit->tokens, SourceToken, i);
        if (!token->in_directive && !source_token_among(token, MEANINGLESS) &&
            (unit->sides[i] != SIDE_HOST))
            g_ptr_array_add(tokens, token);
    }
    return tokens;
}

/* A template's parameters stand for constants, just as macros do. */
static void note_template_parameters(const Unit *unit, GHashTable *values)
{
    gboolean is_inside = FALSE;
    for (guint i = 0; i < unit->tokens->len; i++) {
        SourceToken *token = &g_array_index(unit->tokens, SourceToken, i);
        is_inside =
            source_token_is(token, "template") || (is_inside && !source_token_is(token, ">"));
        if (is_inside && token->kind == SOURCE_NAME)
            g_hash_table_insert(values, token, GUINT_TO_POINTER(CONSTANT));
    }
}

void fingerprint_source(const Unit *unit, GArray *features)
{
    g_autoptr(GPtrArray) tokens = telling_tokens(unit);
    g_autoptr(GHashTable) values = g_hash_table_new(source_token_hash, source_token_equal);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    if (tokens->len == 0)
        return;
    note_template_parameters(unit, values);
    const SourceToken *const *first = (const SourceToken *const *)tokens->pdata;
    Parser parser = { first, first + tokens->len, values, counts, features, 0, 0 };
    while (parser.next < parser.end) {
        const SourceToken *const *start = parser.next;
        const Phrase term = parse_expression(&parser, ASSIGNING);
        if (term.n_operators > 0)
            add_feature(&parser, fingerprint_mix(STATEMENT, use(&parser, &term)));
        if (parser.next > start)
            continue;
        parser.braces += sees(&parser, "{") - sees(&parser, "}");
        parser.next++;
    }
}
