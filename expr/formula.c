/* A typed formula. */
#include "expr/typed.h"

#include "answers/error.h"
#include "expr/sides.h"
#include "expr/terms.h"

#include <math.h>

struct Formula {
    const char *const *symbols;
    double divisor; /* from FLOPs, bytes and seconds to the unit asked for */
    Terms terms;
};

/* The last side that has a symbol, as in "FLOPs = 2N^3 = 1.37e11"; or else the last. */
static gboolean parse_side(const Sides *sides, const Vocabulary *vocabulary, Terms *terms,
                           GError **error)
{
    const char *last = sides->sides[sides->count - 1];
    if (!terms_parse(last, vocabulary, terms, error))
        return FALSE;
    if (terms->has_symbol)
        return TRUE;
    for (guint i = sides->count - 1; i-- > 0;)
        if (terms_parse(sides->sides[i], vocabulary, terms, NULL) && terms->has_symbol &&
            terms->root->kind != TERM_SYMBOL)
            return TRUE;
    return terms_parse(last, vocabulary, terms, error);
}

/* Tries the formula at a few unremarkable points; it needs a value at one of them. */
static gboolean find_dimension(const Formula *formula, guint n_symbols, Dimension *dimension,
                               GError **error)
{
    enum { TRIES = 3 };
    g_autofree double *point = g_new(double, n_symbols + 1);
    for (guint attempt = 1; attempt <= TRIES; attempt++) {
        for (guint i = 0; i < n_symbols; i++)
            point[i] = attempt == 1 ? 3 + 2 * i : 17.0 * attempt * (n_symbols - i);
        Quantity quantity;
        if (term_value(formula->terms.root, &(Convention){ .point = point }, &quantity,
                       attempt == TRIES ? error : NULL)) {
            *dimension = quantity.dimension;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean settle_unit(Formula *formula, const Asked *asked, guint n_symbols, GError **error)
{
    Unit wanted;
    Dimension given = { 0 };
    if (!unit_parse(asked->unit, &wanted, error) ||
        !find_dimension(formula, n_symbols, &given, error))
        return FALSE;
    const gboolean has_unit = formula->terms.has_measure || formula->terms.has_percent;
    const gboolean any_unit = !asked->unit || !*asked->unit;
    formula->divisor = has_unit ? wanted.scale : 1;
    if (any_unit && formula->terms.has_measure && !formula->terms.has_symbol)
        return answers_error(error, "write the formula with the question's letters, and no unit");
    if (!has_unit || any_unit || dimension_equal(given, wanted.dimension))
        return TRUE;
    return answers_error(error, "the formula must be in %s; leave the unit out", asked->unit);
}

static gboolean read_formula(Formula *formula, const char *text, const Asked *asked,
                             guint n_symbols, GError **error)
{
    Sides sides;
    const Terms *terms = &formula->terms;
    const Vocabulary vocabulary = { asked->unit, formula->symbols, n_symbols };
    if (!sides_split(text, NULL, &sides, error) ||
        !parse_side(&sides, &vocabulary, &formula->terms, error))
        return FALSE;
    if (terms->comma)
        return answers_error(error, "write %.*s without its comma, or with a dot for decimals",
                             (int)terms->comma_numeral.length, terms->comma);
    return settle_unit(formula, asked, n_symbols, error);
}

Formula *typed_formula(const char *text, const Asked *asked, const char *const *symbols,
                       guint n_symbols, GError **error)
{
    Formula *formula = g_new(Formula, 1);
    formula->symbols = symbols;
    if (!read_formula(formula, text, asked, n_symbols, error))
        g_clear_pointer(&formula, formula_free);
    return formula;
}

void formula_free(Formula *formula)
{
    g_free(formula);
}

double formula_value(const Formula *formula, const double *point)
{
    Quantity quantity;
    return term_value(formula->terms.root, &(Convention){ .point = point }, &quantity, NULL)
               ? quantity.value / formula->divisor
               : NAN;
}

static gboolean has_symbol(const Term *term)
{
    return term && (term->kind == TERM_SYMBOL || has_symbol(term->left) || has_symbol(term->right));
}

static gboolean divides_by_symbol(const Term *term)
{
    return term && ((term->kind == TERM_DIVIDE && has_symbol(term->right)) ||
                    divides_by_symbol(term->left) || divides_by_symbol(term->right));
}

gboolean formula_rounds_tiles(const Formula *formula)
{
    gboolean rounds = FALSE;
    for (guint i = 0; i < formula->terms.count; i++) {
        const Term *term = &formula->terms.terms[i];
        if (term->kind != TERM_FUNCTION || !term->function->rounds)
            continue;
        if (!has_symbol(term->right) && !divides_by_symbol(term->left))
            return FALSE;
        rounds = TRUE;
    }
    return rounds;
}

char *formula_text(const Formula *formula)
{
    GString *out = g_string_new(NULL);
    term_write(formula->terms.root, formula->symbols, out);
    return g_string_free(out, FALSE);
}
