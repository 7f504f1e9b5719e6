#include "expr/terms.h"

#include "base/error.h"
#include "expr/plain.h"
#include "expr/terms.h"

#include <math.h>
#include <string.h>

/* ---- Parsing ---- */

enum { MAX_WORD_LENGTH = 24 };

typedef struct {
    const char *text, *at;
    const Vocabulary *vocabulary;
    Terms *terms;
    guint nesting, n_units;
    gboolean commas_separate; /* directly inside min(16,32) */
    gboolean after_unit;
    MeasureUnit root_unit;
    GError **error;
} TermsParser;

static double ratio(double a, double b)
{
    return a / b;
}

static double ratio_rounded_up(double a, double b)
{
    return ceil(a / b);
}

static double common_divisor(double a, double b)
{
    if (a != rint(a) || b != rint(b))
        return NAN;
    return b == 0 ? fabs(a) : common_divisor(b, fmod(a, b));
}

static const TermFunction round_up = { "ceil", ceil, NULL, TRUE },
                          round_down = { "floor", floor, NULL, TRUE },
                          modulo = { "mod", NULL, fmod, FALSE };

/* In order, so a name comes before those that it starts with. */
static const TermFunction functions[] = {
    { "ceil_div", NULL, ratio_rounded_up, TRUE },
    { "gcd", NULL, common_divisor, FALSE },
    { "mod", NULL, fmod, FALSE },
    { "ceiling", ceil, NULL, TRUE },
    { "ceil", ceil, NULL, TRUE },
    { "floor", floor, NULL, TRUE },
    { "round", round, NULL, TRUE },
    { "sqrt", sqrt, NULL, FALSE },
    { "log2", log2, NULL, FALSE },
    { "abs", fabs, NULL, FALSE },
    { "min", NULL, fmin, FALSE },
    { "max", NULL, fmax, FALSE },
    { "pow", NULL, pow, FALSE },
    { "frac", NULL, ratio, FALSE },
};

static const char *const number_words[] = {
    "zero none", "one",     "two",     "three",     "four",     "five",     "six",
    "seven",     "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
    "fourteen",  "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
};

static const Term *parse_sum(TermsParser *parser);
static const Term *parse_atom(TermsParser *parser);

static const Term *fail(const TermsParser *parser, const char *problem)
{
    input_error(parser->error, "%s", problem);
    return NULL;
}

static const Term *fail_on_word(const TermsParser *parser, int length)
{
    const Vocabulary *vocabulary = parser->vocabulary;
    g_autoptr(GString) advice =
        g_string_new(vocabulary->n_symbols ? "write the formula with "
                                           : "give a number, with or without a unit");
    for (guint i = 0; i < vocabulary->n_symbols; i++)
        g_string_append_printf(advice, "%s%s",
                               i == 0                          ? ""
                               : i + 1 < vocabulary->n_symbols ? ", "
                                                               : " and ",
                               vocabulary->symbols[i]);
    input_error(parser->error, "cannot read '%.*s' here; %s", length, parser->at, advice->str);
    return NULL;
}

/* Explains why the text cannot go on as it does. */
static const Term *unexpected(const TermsParser *parser)
{
    const char c = *parser->at;
    if (g_ascii_isalpha(c))
        return fail_on_word(parser, (int)MIN(plain_word_length(parser->at), MAX_WORD_LENGTH));
    if (!c)
        return fail(parser, "the answer stops short: a number or a closing bracket is missing");
    if (numeral_starts(parser->at) || c == ',' || c == ';')
        return fail(parser,
                    "give one value, with an operator (* or ^, say) between any two numbers");
    if (strchr("([{", c))
        return fail(parser, "put an operator before the bracket, or leave the remark out");
    input_error(parser->error, "did not expect '%c' there", c);
    return NULL;
}

static char peek(TermsParser *parser)
{
    parser->at = plain_skip_spaces(parser->at);
    return *parser->at;
}

static gboolean accept(TermsParser *parser, const char *any_of)
{
    const gboolean found = peek(parser) && strchr(any_of, *parser->at);
    parser->at += found;
    return found;
}

static gboolean accept_word(TermsParser *parser, const char *word)
{
    const gboolean found = plain_is_word(parser->at, plain_word_length(parser->at), word);
    parser->at += found ? strlen(word) : 0;
    return found;
}

static const Term *add(TermsParser *parser, Term term)
{
    Terms *terms = parser->terms;
    if (terms->count == MAX_TERMS)
        return fail(parser, "the answer has too many terms");
    terms->terms[terms->count] = term;
    return &terms->terms[terms->count++];
}

static const Term *join(TermsParser *parser, TermKind kind, const Term *left, const Term *right)
{
    return right ? add(parser, (Term){ .kind = kind, .left = left, .right = right }) : NULL;
}

static const Term *add_number(TermsParser *parser, double value)
{
    return add(parser,
               (Term){ .kind = TERM_NUMBER, .numeral = { .value = value, .if_decimal = value } });
}

static const Term *apply(TermsParser *parser, const TermFunction *function, const Term *left,
                         const Term *right)
{
    if (!left || (function->binary && !right))
        return NULL;
    return add(parser, (Term){ TERM_FUNCTION, left, right, .function = function });
}

static const Term *nested(TermsParser *parser, const Term *(*parse)(TermsParser *))
{
    if (parser->nesting == MAX_TERM_NESTING)
        return fail(parser, "the answer is nested too deeply");
    parser->nesting++;
    const Term *term = parse(parser);
    parser->nesting--;
    return term;
}

static const TermFunction *function_at(const char *at)
{
    for (gsize i = 0; g_ascii_isalpha(*at) && i < G_N_ELEMENTS(functions); i++) {
        const gsize length = strlen(functions[i].name);
        if (plain_is_word(at, length, functions[i].name) && !g_ascii_isalpha(at[length]))
            return &functions[i];
    }
    return NULL;
}

/* How much of `at` spells the symbol, or 0. Underscores do not count: B_M is BM. */
static gsize spelling_length(const char *at, const char *symbol, gboolean exact_case)
{
    const char *start = at;
    for (; *symbol; symbol++) {
        if (*symbol == '_')
            continue;
        at += at != start && *at == '_';
        if (exact_case ? *at != *symbol : g_ascii_tolower(*at) != g_ascii_tolower(*symbol))
            return 0;
        at++;
    }
    return at - start;
}

static gsize symbol_at(const TermsParser *parser, const char *at, guint *symbol);

/* Whether the rest of a word is symbols, with perhaps an x between them. */
static gboolean rest_is_symbols(const TermsParser *parser, const char *at)
{
    guint symbol = 0;
    return !g_ascii_isalpha(*at) || function_at(at) || symbol_at(parser, at, &symbol) ||
           (g_ascii_tolower(*at) == 'x' &&
            (!g_ascii_isalpha(at[1]) || symbol_at(parser, at + 1, &symbol)));
}

/* The longest symbol that starts a word such as BMBN, and its length; or 0. */
static gsize symbol_at(const TermsParser *parser, const char *at, guint *symbol)
{
    const Vocabulary *vocabulary = parser->vocabulary;
    gsize best = 0;
    if (!vocabulary->n_symbols || plain_word_length(at) > MAX_WORD_LENGTH / 2)
        return 0;
    for (guint i = 0; i < vocabulary->n_symbols; i++) {
        const gsize length = spelling_length(at, vocabulary->symbols[i], FALSE);
        const gboolean better =
            length > best || (length == best && spelling_length(at, vocabulary->symbols[i], TRUE));
        if (length && better && rest_is_symbols(parser, at + length)) {
            best = length;
            *symbol = i;
        }
    }
    return best;
}

static gboolean name_starts(const TermsParser *parser, const char *at)
{
    guint symbol = 0;
    return function_at(at) || symbol_at(parser, at, &symbol);
}

static const Term *parse_numeral(TermsParser *parser)
{
    Term term = { .kind = TERM_NUMBER };
    if (!numeral_scan(parser->at, !parser->commas_separate, &term.numeral, parser->error))
        return NULL;
    if (term.numeral.value != term.numeral.if_decimal && !parser->terms->comma) {
        parser->terms->comma = parser->at;
        parser->terms->comma_numeral = term.numeral;
    }
    parser->at += term.numeral.length;
    return add(parser, term);
}

static const Term *parse_number_word(TermsParser *parser)
{
    const gsize length = plain_word_length(parser->at);
    for (gsize i = 0; i < G_N_ELEMENTS(number_words); i++)
        if (plain_is_among(parser->at, length, number_words[i]) && parser->at[length] != '-') {
            parser->at += length;
            return add_number(parser, (double)i);
        }
    return unexpected(parser);
}

/* arguments := sum ((',' | ';') sum)* ')', folded with a binary function or else just one */
static const Term *parse_arguments(TermsParser *parser, const TermFunction *binary)
{
    const gboolean outer = parser->commas_separate;
    parser->commas_separate = binary && !strstr(parser->text, ", ") && !strchr(parser->text, ';');
    const Term *term = nested(parser, parse_sum), *first = term;
    while (term && binary && accept(parser, ",;"))
        term = apply(parser, binary, term, nested(parser, parse_sum));
    parser->commas_separate = outer;
    if (term && binary && term == first)
        return fail(parser, "that function needs two values, with a comma between them");
    return !term || accept(parser, ")]}") ? term : unexpected(parser);
}

/* call := unary-function atom | binary-function '(' arguments | 'frac' atom atom */
static const Term *parse_call(TermsParser *parser, const TermFunction *function)
{
    parser->at += strlen(function->name);
    if (function->binary && function->binary != ratio)
        return accept(parser, "([{") ? parse_arguments(parser, function) : unexpected(parser);
    const Term *operand = nested(parser, parse_atom);
    if (operand && function->binary)
        return join(parser, TERM_DIVIDE, operand, nested(parser, parse_atom));
    return apply(parser, function, operand, NULL);
}

/* size := 'sizeof' '(' type ')' */
static const Term *parse_size(TermsParser *parser)
{
    static const char *const types[] = { "char", "short half", "float int", "double" };
    const gboolean opened = accept(parser, "(") && peek(parser);
    const gsize length = plain_word_length(parser->at);
    for (guint i = 0; opened && i < G_N_ELEMENTS(types); i++) {
        if (!plain_is_among(parser->at, length, types[i]))
            continue;
        parser->at += length;
        return accept(parser, ")") ? add_number(parser, 1U << i) : unexpected(parser);
    }
    return unexpected(parser);
}

/* atom := numeral | '(' sum ')' | size | call | symbol | number-word */
static const Term *parse_atom(TermsParser *parser)
{
    if (accept(parser, "([{"))
        return parse_arguments(parser, NULL);
    if (numeral_starts(parser->at))
        return parse_numeral(parser);
    if (accept_word(parser, "sizeof"))
        return parse_size(parser);
    const TermFunction *function = function_at(parser->at);
    if (function)
        return parse_call(parser, function);
    guint symbol = 0;
    const gsize length = symbol_at(parser, parser->at, &symbol);
    if (!length)
        return parse_number_word(parser);
    parser->at += length;
    parser->terms->has_symbol = TRUE;
    return add(parser, (Term){ .kind = TERM_SYMBOL, .symbol = symbol });
}

/* signs := ('+' | '-')*; true when they negate. */
static gboolean parse_signs(TermsParser *parser)
{
    gboolean negative = FALSE;
    while (accept(parser, "+-"))
        negative ^= parser->at[-1] == '-';
    return negative;
}

static const Term *negated(TermsParser *parser, gboolean negative, const Term *term)
{
    return term && negative ? add(parser, (Term){ .kind = TERM_NEGATE, .left = term }) : term;
}

static const Term *parse_exponent(TermsParser *parser);

/* raised := (('^' | '**') exponent)? */
static const Term *parse_raised(TermsParser *parser, const Term *base)
{
    if (!base || (peek(parser) != '^' && !g_str_has_prefix(parser->at, "**")))
        return base;
    parser->at += *parser->at == '^' ? 1 : 2;
    return join(parser, TERM_POWER, base, nested(parser, parse_exponent));
}

/* exponent := signs atom raised */
static const Term *parse_exponent(TermsParser *parser)
{
    const gboolean negative = parse_signs(parser);
    return negated(parser, negative, parse_raised(parser, parse_atom(parser)));
}

static const Term *in_unit(TermsParser *parser, const Term *term, MeasureUnit unit)
{
    parser->terms->has_kilo |= unit.kilobytes != 0;
    parser->terms->has_percent |= unit.percent;
    parser->terms->has_measure |= !dimension_is_none(unit.dimension);
    return add(parser, (Term){ TERM_UNIT, term, .unit = unit });
}

static const Term *parse_magnitude(TermsParser *parser, const Term *term)
{
    MeasureUnit unit;
    const gboolean possible = g_ascii_isalpha(peek(parser)) && !parser->vocabulary->n_symbols;
    const gsize length = possible ? unit_scan_magnitude(parser->at, &unit) : 0;
    if (!length)
        return term;
    parser->at += length;
    parser->terms->magnitude = unit.scale;
    return parse_raised(parser, in_unit(parser, term, unit));
}

/* C's remainder, and not a percentage: "56 % 32" or "56%32". */
static gboolean remainder_follows(TermsParser *parser)
{
    return peek(parser) == '%' && (parser->at[-1] == ' ') == (parser->at[1] == ' ') &&
           g_ascii_isdigit(*plain_skip_spaces(parser->at + 1));
}

/* A unit, perhaps in brackets. Where it could be a symbol, it is one. */
static gsize unit_length(TermsParser *parser, MeasureUnit *unit)
{
    const gboolean bracket = peek(parser) && strchr("([{", *parser->at);
    const char *start = parser->at + bracket;
    const char *word = plain_skip_spaces(start + (*start == '/' || *start == '-'));
    if ((!g_ascii_isalpha(*word) && *word != '%') || name_starts(parser, word) ||
        remainder_follows(parser))
        return 0;
    const gsize length = unit_scan(start, parser->vocabulary->unit, unit);
    if (!length || !bracket)
        return length;
    return start[length] && strchr(")]}", start[length]) ? length + 2 : 0;
}

static const Term *parse_unit(TermsParser *parser, const Term *term)
{
    MeasureUnit unit;
    const gsize length = unit_length(parser, &unit);
    parser->after_unit = length > 0;
    if (!length)
        return term;
    parser->at += length;
    if (parser->n_units++ > 0 || peek(parser))
        return in_unit(parser, term, unit);
    parser->terms->unit_on_root = TRUE;
    parser->root_unit = unit;
    return term;
}

/* factor := signs atom raised (magnitude raised)? unit? */
static const Term *parse_factor(TermsParser *parser)
{
    const gboolean negative = parse_signs(parser);
    const Term *term = parse_raised(parser, parse_atom(parser));
    term = term ? parse_magnitude(parser, term) : NULL;
    term = term ? parse_unit(parser, term) : NULL;
    return negated(parser, negative, term);
}

/* The length of an "x" or a "times" that means multiplication, or 0. */
static gsize times_length(const TermsParser *parser)
{
    if (plain_is_word(parser->at, plain_word_length(parser->at), "times"))
        return strlen("times");
    return g_ascii_tolower(*parser->at) == 'x' && !name_starts(parser, parser->at) &&
           rest_is_symbols(parser, parser->at);
}

/* Whether a factor follows with no sign before it. Among numbers, "75 (48/64)" is a remark. */
static gboolean factor_adjoins(const TermsParser *parser)
{
    if (parser->after_unit || !*parser->at)
        return FALSE;
    if (!strchr("([{", *parser->at))
        return name_starts(parser, parser->at);
    return parser->vocabulary->n_symbols || parser->at[-1] != ' ';
}

/* C rounds N / T up as (N + T - 1) / T. */
static const Term *divided(TermsParser *parser, const Term *dividend, const Term *divisor)
{
    const Term *rounded = divisor ? term_rounded_up(dividend, divisor) : NULL;
    if (!rounded || divisor->kind != TERM_SYMBOL)
        return join(parser, TERM_DIVIDE, dividend, divisor);
    return apply(parser, &round_up, join(parser, TERM_DIVIDE, rounded, divisor), NULL);
}

typedef enum { SIGN_NONE, SIGN_ADJOINING, SIGN_TIMES, SIGN_OVER, SIGN_FLOOR, SIGN_MODULO } Sign;

/* sign := '*' | 'x' | '/' | 'per' | '//' | '%' | 'mod' | nothing */
static Sign parse_sign(TermsParser *parser)
{
    const gsize times = times_length(parser);
    parser->at += times;
    if (times)
        return peek(parser) ? SIGN_TIMES : SIGN_NONE;
    if (accept(parser, "*"))
        return SIGN_TIMES;
    if (accept(parser, "/"))
        return accept(parser, "/") ? SIGN_FLOOR : SIGN_OVER;
    if (accept_word(parser, "per"))
        return SIGN_OVER;
    if (accept_word(parser, "mod") || (remainder_follows(parser) && accept(parser, "%")))
        return SIGN_MODULO;
    return factor_adjoins(parser) ? SIGN_ADJOINING : SIGN_NONE;
}

/* product := factor (sign factor)* 'x'? */
static const Term *parse_product(TermsParser *parser)
{
    const Term *term = parse_factor(parser);
    for (Sign before = SIGN_NONE; term && peek(parser);) {
        const Sign sign = parse_sign(parser);
        if (sign == SIGN_NONE)
            break;
        if (sign == SIGN_ADJOINING && before >= SIGN_OVER)
            return fail(parser, "a/b c may mean a/(b*c) or (a/b)*c; add brackets to say which");
        const Term *factor = parse_factor(parser);
        if (sign == SIGN_MODULO)
            term = apply(parser, &modulo, term, factor);
        else if (sign == SIGN_FLOOR)
            term = apply(parser, &round_down, join(parser, TERM_DIVIDE, term, factor), NULL);
        else
            term = sign == SIGN_OVER ? divided(parser, term, factor)
                                     : join(parser, TERM_MULTIPLY, term, factor);
        before = sign;
    }
    return term;
}

/* sum := product (('+' | '-') product)* */
static const Term *parse_sum(TermsParser *parser)
{
    const Term *term = parse_product(parser);
    while (term && accept(parser, "+-")) {
        const TermKind kind = parser->at[-1] == '+' ? TERM_ADD : TERM_SUBTRACT;
        if (g_str_has_prefix(parser->at - 1, "+-"))
            return fail(parser, "give one value, without a margin");
        term = join(parser, kind, term, parse_product(parser));
        if (parser->terms->unit_on_root && parser->root_unit.percent)
            return fail(parser, "cannot tell which terms the % belongs to; add brackets");
    }
    parser->after_unit = FALSE;
    return term;
}

gboolean terms_parse(const char *text, const Vocabulary *vocabulary, Terms *terms, GError **error)
{
    memset(terms, 0, G_STRUCT_OFFSET(Terms, terms));
    TermsParser parser = { text, text, vocabulary, terms, .error = error };
    const Term *root = parse_sum(&parser);
    if (root && peek(&parser))
        root = unexpected(&parser);
    terms->root = root && terms->unit_on_root ? in_unit(&parser, root, parser.root_unit) : root;
    return terms->root != NULL;
}

/* ---- Evaluating and writing out ---- */

enum { MAX_POWER_OF_A_UNIT = 8 };

/* Multiplies `into` by `factor` raised to `power`. */
static gboolean combine_units(Dimension *into, Dimension factor, double power, GError **error)
{
    const double powers[] = { into->flop + power * factor.flop, into->byte + power * factor.byte,
                              into->second + power * factor.second };
    for (gsize i = 0; i < G_N_ELEMENTS(powers); i++)
        if (fabs(powers[i]) > MAX_POWER_OF_A_UNIT || powers[i] != rint(powers[i]))
            return input_error(error, "a unit cannot be raised to that power");
    *into = (Dimension){ (gint8)powers[0], (gint8)powers[1], (gint8)powers[2] };
    return TRUE;
}

static gboolean raise_to(Quantity *base, Quantity exponent, GError **error)
{
    const Dimension dimension = base->dimension;
    if (!dimension_is_none(exponent.dimension))
        return input_error(error, "an exponent cannot have a unit");
    *base = (Quantity){ .value = pow(base->value, exponent.value) };
    return combine_units(&base->dimension, dimension, exponent.value, error);
}

static gboolean apply_binary(const Term *term, const Convention *convention, Quantity *a,
                             Quantity b, GError **error)
{
    if (term->kind == TERM_POWER || (term->kind == TERM_FUNCTION && term->function->binary == pow))
        return raise_to(a, b, error);
    if (term->kind == TERM_MULTIPLY) {
        a->value *= b.value;
        return combine_units(&a->dimension, b.dimension, 1, error);
    }
    if (term->kind == TERM_DIVIDE) {
        if (b.value == 0)
            return input_error(error, "the answer divides by zero");
        const gboolean whole = a->value == rint(a->value) && b.value == rint(b.value);
        a->value = convention->c_division && whole ? trunc(a->value / b.value) : a->value / b.value;
        return combine_units(&a->dimension, b.dimension, -1, error);
    }
    if (!dimension_equal(a->dimension, b.dimension))
        return input_error(error, "the terms have unlike units; give each its unit, or none");
    if (term->kind == TERM_FUNCTION)
        a->value = term->function->binary(a->value, b.value);
    else
        a->value += term->kind == TERM_ADD ? b.value : -b.value;
    return TRUE;
}

static gboolean apply_unary(const Term *term, const Convention *convention, Quantity *a,
                            GError **error)
{
    if (term->kind == TERM_NEGATE) {
        a->value = -a->value;
        return TRUE;
    }
    if (term->kind == TERM_UNIT) {
        a->value *= term->unit.scale;
        if (convention->binary_kilo)
            a->value *= pow(1.024, term->unit.kilobytes);
        return combine_units(&a->dimension, term->unit.dimension, 1, error);
    }
    if (!dimension_is_none(a->dimension))
        return input_error(error, "put the unit after %s(...), not inside", term->function->name);
    /* Rounding error must not move a whole number across ceil or floor. */
    const double nearest = rint(a->value);
    a->value = term->function->unary(fabs(a->value - nearest) < 1e-14 * fabs(nearest) ? nearest
                                                                                      : a->value);
    return TRUE;
}

gboolean term_value(const Term *term, const Convention *convention, Quantity *result,
                    GError **error)
{
    Quantity right = { 0 };
    *result = (Quantity){ 0 };
    if (term->kind == TERM_NUMBER)
        result->value = convention->decimal_comma ? term->numeral.if_decimal : term->numeral.value;
    else if (term->kind == TERM_SYMBOL)
        result->value = convention->point[term->symbol];
    else if (!term_value(term->left, convention, result, error) ||
             (term->right && !term_value(term->right, convention, &right, error)) ||
             !(term->right ? apply_binary(term, convention, result, right, error)
                           : apply_unary(term, convention, result, error)))
        return FALSE;
    return isfinite(result->value) ||
           input_error(error, "the answer is too large, or is no real number");
}

static gboolean is_number(const Term *term, double value)
{
    return term->kind == TERM_NUMBER && term->numeral.value == value;
}

/* Of two numbers or symbols. */
static gboolean is_same(const Term *a, const Term *b)
{
    if (b->kind == TERM_NUMBER)
        return is_number(a, b->numeral.value);
    return a->kind == TERM_SYMBOL && b->kind == TERM_SYMBOL && a->symbol == b->symbol;
}

static gboolean is_one_below(const Term *a, const Term *b)
{
    return (b->kind == TERM_NUMBER && is_number(a, b->numeral.value - 1)) ||
           (a->kind == TERM_SUBTRACT && is_same(a->left, b) && is_number(a->right, 1));
}

const Term *term_rounded_up(const Term *dividend, const Term *divisor)
{
    const Term *left = dividend->left, *right = dividend->right;
    if (dividend->kind == TERM_ADD)
        return is_one_below(right, divisor) ? left : is_one_below(left, divisor) ? right : NULL;
    const gboolean less_one = dividend->kind == TERM_SUBTRACT && is_number(right, 1);
    return less_one && left->kind == TERM_ADD && is_same(left->right, divisor) ? left->left : NULL;
}

static int precedence(const Term *term)
{
    switch (term->kind) {
    case TERM_ADD:
    case TERM_SUBTRACT:
    case TERM_NEGATE:
        return 1;
    case TERM_MULTIPLY:
    case TERM_DIVIDE:
        return 2;
    case TERM_POWER:
        return 3;
    case TERM_UNIT:
        return precedence(term->left);
    default:
        return 4;
    }
}

static void write_operand(const Term *term, int least, const char *const *symbols, GString *out)
{
    g_string_append(out, precedence(term) < least ? "(" : "");
    term_write(term, symbols, out);
    g_string_append(out, precedence(term) < least ? ")" : "");
}

static void write_call(const Term *term, const char *const *symbols, GString *out)
{
    g_string_append_printf(out, "%s(", term->function->name);
    term_write(term->left, symbols, out);
    if (term->right) {
        g_string_append(out, ", ");
        term_write(term->right, symbols, out);
    }
    g_string_append_c(out, ')');
}

void term_write(const Term *term, const char *const *symbols, GString *out)
{
    static const char *const signs[] = {
        [TERM_ADD] = " + ",  [TERM_SUBTRACT] = " - ", [TERM_MULTIPLY] = "*",
        [TERM_DIVIDE] = "/", [TERM_POWER] = "^",      [TERM_NEGATE] = "-"
    };
    if (term->kind == TERM_NUMBER) {
        g_string_append_printf(out, "%.15g", term->numeral.value);
    } else if (term->kind == TERM_SYMBOL) {
        g_string_append(out, symbols[term->symbol]);
    } else if (term->kind == TERM_UNIT) {
        term_write(term->left, symbols, out);
    } else if (term->kind == TERM_FUNCTION) {
        write_call(term, symbols, out);
    } else {
        if (term->right)
            write_operand(term->left, precedence(term) + (term->kind == TERM_POWER), symbols, out);
        g_string_append(out, signs[term->kind]);
        write_operand(term->right ? term->right : term->left, precedence(term) + 1, symbols, out);
    }
}
