/* Evaluates and writes out a typed expression. */
#include "expr/terms.h"

#include "answers/error.h"

#include <math.h>

enum { MAX_POWER_OF_A_UNIT = 8 };

/* Multiplies `into` by `factor` raised to `power`. */
static gboolean combine_units(Dimension *into, Dimension factor, double power, GError **error)
{
    const double powers[] = { into->flop + power * factor.flop, into->byte + power * factor.byte,
                              into->second + power * factor.second };
    for (gsize i = 0; i < G_N_ELEMENTS(powers); i++)
        if (fabs(powers[i]) > MAX_POWER_OF_A_UNIT || powers[i] != rint(powers[i]))
            return answers_error(error, "a unit cannot be raised to that power");
    *into = (Dimension){ (gint8)powers[0], (gint8)powers[1], (gint8)powers[2] };
    return TRUE;
}

static gboolean raise_to(Quantity *base, Quantity exponent, GError **error)
{
    const Dimension dimension = base->dimension;
    if (!dimension_is_none(exponent.dimension))
        return answers_error(error, "an exponent cannot have a unit");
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
            return answers_error(error, "the answer divides by zero");
        const gboolean whole = a->value == rint(a->value) && b.value == rint(b.value);
        a->value = convention->c_division && whole ? trunc(a->value / b.value) : a->value / b.value;
        return combine_units(&a->dimension, b.dimension, -1, error);
    }
    if (!dimension_equal(a->dimension, b.dimension))
        return answers_error(error, "the terms have unlike units; give each its unit, or none");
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
        return answers_error(error, "put the unit after %s(...), not inside", term->function->name);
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
           answers_error(error, "the answer is too large, or is no real number");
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
