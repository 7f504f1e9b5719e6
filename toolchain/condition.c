#include "toolchain/condition.h"

#include <string.h>

enum { MAX_DEPTH = 200 };

typedef struct {
    guint64 bits;
    gboolean is_unsigned;
    gboolean is_undefined; /* by a division by zero, which matters only if the value does */
} ConditionValue;

typedef struct {
    const GArray *tokens;
    guint at, depth;
    gboolean has_failed;
} ConditionReader;

/* Operators of two characters come before their prefixes. */
static const struct {
    const char *spelling, *word;
    int precedence;
} operators[] = {
    { "||", "or", 1 },   { "&&", "and", 2 }, { "==", "", 6 },      { "!=", "not_eq", 6 },
    { "<=", "", 7 },     { ">=", "", 7 },    { "<<", "", 8 },      { ">>", "", 8 },
    { "|", "bitor", 3 }, { "^", "xor", 4 },  { "&", "bitand", 5 }, { "<", "", 7 },
    { ">", "", 7 },      { "+", "", 9 },     { "-", "", 9 },       { "*", "", 10 },
    { "/", "", 10 },     { "%", "", 10 },
};

static const SourceToken *peek(const ConditionReader *reader, guint ahead)
{
    static const SourceToken end = { .kind = SOURCE_SYMBOL, .text = "\n", .length = 1 };
    const guint index = reader->at + ahead;
    return index < reader->tokens->len ? &g_array_index(reader->tokens, SourceToken, index) : &end;
}

static gboolean take(ConditionReader *reader, const char *words)
{
    const gboolean is_next = source_token_among(peek(reader, 0), words);
    reader->at += is_next;
    return is_next;
}

static ConditionValue read_number(ConditionReader *reader, const SourceToken *token)
{
    g_autoptr(GString) digits = g_string_new_len(token->text, token->length);
    g_string_replace(digits, "'", "", 0);
    const gboolean is_binary = g_ascii_strncasecmp(digits->str, "0b", 2) == 0;
    char *suffix;
    const guint64 bits =
        g_ascii_strtoull(digits->str + (is_binary ? 2 : 0), &suffix, 2 * is_binary);
    reader->has_failed |= suffix[strspn(suffix, "uUlL")] != 0;
    return (ConditionValue){ bits, strpbrk(suffix, "uU") || bits > G_MAXINT64, FALSE };
}

static ConditionValue read_conditional(ConditionReader *reader);

/* unary: ("!" | "-" | "+" | "~")* ("(" conditional ")" | number | character | name) */
static ConditionValue read_unary(ConditionReader *reader)
{
    const SourceToken *token = peek(reader, 0);
    ConditionValue value = { 0 };
    reader->has_failed |= ++reader->depth > MAX_DEPTH;
    if (reader->has_failed)
        return value;
    reader->at++;
    if (source_token_among(token, "! not - + ~ compl")) {
        value = read_unary(reader);
        const gboolean negates = source_token_among(token, "! not");
        value.is_unsigned &= !negates;
        value.bits = negates               ? !value.bits
                     : *token->text == '-' ? -value.bits
                     : *token->text == '+' ? value.bits
                                           : ~value.bits;
    } else if (source_token_is(token, "(")) {
        value = read_conditional(reader);
        reader->has_failed |= !take(reader, ")");
    } else if (token->kind == SOURCE_NUMBER) {
        value = read_number(reader, token);
    } else if (*token->text == '\'') {
        g_autofree char *quoted = source_token_text(token), *plain = g_strcompress(quoted);
        value.bits = (guchar)plain[1];
    } else {
        value.bits = source_token_is(token, "true");
        reader->has_failed |= token->kind != SOURCE_NAME;
    }
    reader->depth--;
    return value;
}

static guint64 divide(char op, guint64 a, guint64 b, gboolean is_unsigned)
{
    if (b == 0)
        return 0;
    if (is_unsigned)
        return op == '/' ? a / b : a % b;
    if ((gint64)b == -1)
        return op == '/' ? -a : 0;
    return op == '/' ? (gint64)a / (gint64)b : (gint64)a % (gint64)b;
}

static guint64 calculate(char op, guint64 a, guint64 b, gboolean is_unsigned)
{
    switch (op) {
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        return divide(op, a, b, is_unsigned);
    }
}

static ConditionValue apply(const char *op, ConditionValue a, ConditionValue b)
{
    ConditionValue result = { 0, a.is_unsigned || b.is_unsigned, a.is_undefined || b.is_undefined };
    if (g_str_equal(op, "||") || g_str_equal(op, "&&")) {
        const ConditionValue *decider = !a.bits == (*op == '&') ? &a : &b;
        return (ConditionValue){ decider->bits != 0, FALSE,
                                 a.is_undefined || decider->is_undefined };
    }
    if (g_str_equal(op, "<<") || g_str_equal(op, ">>")) {
        const guint shift = MIN(b.bits, 63);
        result.is_unsigned = a.is_unsigned;
        result.bits = *op == '<'      ? a.bits << shift
                      : a.is_unsigned ? a.bits >> shift
                                      : (guint64)((gint64)a.bits >> shift);
    } else if (strchr("<>=!", *op)) {
        const gboolean is_less =
            result.is_unsigned ? a.bits < b.bits : (gint64)a.bits < (gint64)b.bits;
        result.bits = a.bits == b.bits ? *op != '!' && op[1] : *op == '!' || *op == "><"[is_less];
        result.is_unsigned = FALSE;
    } else {
        result.bits = calculate(*op, a.bits, b.bits, result.is_unsigned);
        result.is_undefined |= strchr("/%", *op) && b.bits == 0;
    }
    return result;
}

/* How many of the next tokens spell the operator; 0 if they do not. */
static guint operator_length(const ConditionReader *reader, gsize index)
{
    const char *spelling = operators[index].spelling;
    if (source_token_is(peek(reader, 0), operators[index].word))
        return 1;
    if (*peek(reader, 0)->text != spelling[0])
        return 0;
    return !spelling[1] ? 1 : *peek(reader, 1)->text == spelling[1] ? 2 : 0;
}

/* binary: unary (operator unary)* */
static ConditionValue read_binary(ConditionReader *reader, int least_precedence)
{
    ConditionValue value = read_unary(reader);
    while (!reader->has_failed) {
        gsize i = 0;
        while (i < G_N_ELEMENTS(operators) && !operator_length(reader, i))
            i++;
        if (i == G_N_ELEMENTS(operators) || operators[i].precedence < least_precedence)
            break;
        reader->at += operator_length(reader, i);
        value =
            apply(operators[i].spelling, value, read_binary(reader, operators[i].precedence + 1));
    }
    return value;
}

/* conditional: binary ("?" conditional ":" conditional)? */
static ConditionValue read_conditional(ConditionReader *reader)
{
    const ConditionValue test = read_binary(reader, 0);
    if (reader->has_failed || !take(reader, "?"))
        return test;
    reader->depth++;
    const ConditionValue if_true = read_conditional(reader);
    reader->has_failed |= !take(reader, ":");
    const ConditionValue if_false = read_conditional(reader);
    reader->depth--;
    const ConditionValue *chosen = test.bits ? &if_true : &if_false;
    return (ConditionValue){ chosen->bits, if_true.is_unsigned || if_false.is_unsigned,
                             test.is_undefined || chosen->is_undefined };
}

gboolean condition_evaluate(const GArray *tokens, gboolean *is_true)
{
    ConditionReader reader = { .tokens = tokens };
    const ConditionValue value = read_conditional(&reader);
    *is_true = value.bits != 0;
    return !reader.has_failed && reader.at == tokens->len && !value.is_undefined;
}
