#include "expr/typed.h"

#include "base/error.h"
#include "expr/number.h"
#include "expr/terms.h"
#include "expr/working.h"

#include <math.h>
#include <string.h>

enum { SHOWN_FIGURES = 6 };

/* One side of an answer, parsed and evaluated. */
typedef struct {
    Terms terms;
    Quantity quantity;   /* with K as 1000 */
    double binary_value; /* with K as 1024 */
} EquationSide;

static gboolean within(double a, double b, double share)
{
    return fabs(a - b) <= share * MAX(fabs(a), fabs(b));
}

/* Whether the number must be whole, so that the comma in 2,048 cannot be a decimal comma. For the
 * unit asked for, `whole` says. Otherwise bytes and FLOPs are whole, and kilobytes need not be. */
static gboolean must_be_whole(const Terms *terms, gboolean whole, const MeasureUnit *wanted)
{
    if (terms->magnitude != 0 || terms->has_percent)
        return FALSE;
    if (!terms->has_measure)
        return whole;
    for (const Term *term = terms->terms; term < terms->terms + terms->count; term++) {
        if (term->kind != TERM_UNIT)
            continue;
        const Dimension d = term->unit.dimension;
        const gboolean indivisible = term->unit.scale == 1 && !d.second && d.flop + d.byte != 0;
        const gboolean as_asked =
            term->unit.scale == wanted->scale && dimension_equal(d, wanted->dimension);
        if (as_asked ? !whole : !indivisible)
            return FALSE;
    }
    return TRUE;
}

static gboolean check_comma(const Terms *terms, double value, GError **error)
{
    Quantity other;
    if (term_value(terms->root, &(Convention){ .decimal_comma = TRUE }, &other, NULL) &&
        within(value, other.value, 1e-9))
        return TRUE;
    const Numeral *numeral = &terms->comma_numeral;
    return input_error(error, "%.*s may mean %.15g or %.15g; type the one that you mean",
                       (int)numeral->length, terms->comma, numeral->value, numeral->if_decimal);
}

static gboolean read_side(const char *text, const Asked *asked, const MeasureUnit *wanted,
                          EquationSide *side, GError **error)
{
    const Terms *terms = &side->terms;
    if (!terms_parse(text, &(Vocabulary){ .unit = asked->unit }, &side->terms, error) ||
        !term_value(terms->root, &(Convention){ 0 }, &side->quantity, error))
        return FALSE;
    Quantity binary = side->quantity;
    if (terms->has_kilo &&
        !term_value(terms->root, &(Convention){ .binary_kilo = TRUE }, &binary, error))
        return FALSE;
    side->binary_value = binary.value;
    return !terms->comma || must_be_whole(terms, asked->whole, wanted) ||
           check_comma(terms, side->quantity.value, error);
}

static gboolean refuse_unit(const char *given, const Asked *asked, const char *note, GError **error)
{
    if (asked->unit && *asked->unit)
        return input_error(error, "that is in %s, and the question asks for %s%s", given,
                           g_str_equal(asked->unit, "%") ? "a percentage" : asked->unit, note);
    return input_error(error, "that is in %s, and the question asks for a plain number", given);
}

static gboolean check_dimension(Dimension given, const Asked *asked, const MeasureUnit *wanted,
                                GError **error)
{
    if (dimension_equal(given, wanted->dimension))
        return TRUE;
    g_autofree char *name = dimension_text(given);
    const gboolean rate =
        given.flop && wanted->dimension.flop && given.byte == wanted->dimension.byte;
    return refuse_unit(*name ? name : "no unit", asked,
                       rate ? " (FLOPs is a count, and FLOP/s a rate)" : "", error);
}

static gboolean check_unit(const EquationSide *side, const Asked *asked, const MeasureUnit *wanted,
                           GError **error)
{
    const Terms *terms = &side->terms;
    if (terms->has_measure)
        return check_dimension(side->quantity.dimension, asked, wanted, error);
    if (!terms->unit_on_root)
        return TRUE;
    const MeasureUnit *given = &terms->root->unit;
    const gboolean measured = !dimension_is_none(wanted->dimension);
    if (given->percent) {
        const gboolean ratio = wanted->percent || (!measured && !wanted->noun && !asked->exact);
        return ratio || terms->root->left->kind == TERM_MULTIPLY ||
               refuse_unit("%", asked, "", error);
    }
    const gboolean other_noun = given->noun && *given->noun && wanted->noun && *wanted->noun &&
                                !g_str_equal(given->noun, wanted->noun);
    if (other_noun || (given->noun && (measured || wanted->percent)))
        return refuse_unit(*given->noun ? given->noun : "things counted", asked, "", error);
    return TRUE;
}

/* Where a size is wanted, 80x80 is more likely a square of 80 than a product. */
static gboolean check_square(const char *text, const Terms *terms, const Asked *asked,
                             const MeasureUnit *wanted, GError **error)
{
    const Term *term = terms->unit_on_root ? terms->root->left : terms->root;
    if (!asked->exact || wanted->noun || !dimension_is_none(wanted->dimension) ||
        term->kind != TERM_MULTIPLY || term->left->kind != TERM_NUMBER ||
        term->right->kind != TERM_NUMBER || term->left->numeral.value != term->right->numeral.value)
        return TRUE;
    const double edge = term->left->numeral.value;
    return input_error(error, "%.40s may mean %.15g or %.15g; type the one that you mean", text,
                       edge, edge * edge);
}

/* 19-21 is a range far more often than it is -2. */
static gboolean check_range(const Terms *terms, GError **error)
{
    const Term *term = terms->unit_on_root ? terms->root->left : terms->root;
    return term->kind != TERM_SUBTRACT || term->left->kind != TERM_NUMBER ||
           term->right->kind != TERM_NUMBER ||
           term->left->numeral.value >= term->right->numeral.value ||
           input_error(error, "give one value, not a range");
}

/* When gigabytes are asked for, "549.8G" means that many bytes. "3.35k" could be bytes or
 * gigabytes, so it is refused. */
static gboolean check_magnitude(const Terms *terms, const Asked *asked, const MeasureUnit *wanted,
                                GError **error)
{
    const gboolean unclear =
        wanted->scale < 1 || (terms->magnitude <= 1024 && wanted->scale > 1024);
    if (terms->magnitude == 0 || terms->has_measure || wanted->percent || !unclear)
        return TRUE;
    return input_error(error, "write the unit out, or give a plain number of %s", asked->unit);
}

static void add_reading(TypedNumber *number, double value)
{
    for (guint i = 0; i < number->count; i++)
        if (within(number->values[i], value, 1e-12))
            return;
    if (number->count < TYPED_MAX_READINGS && isfinite(value))
        number->values[number->count++] = value + 0.0; /* no negative zero */
}

static void add_readings(const EquationSide *side, const MeasureUnit *wanted, TypedNumber *number)
{
    const Terms *terms = &side->terms;
    const gboolean in_base_units =
        wanted->percent ? terms->has_percent : terms->has_measure || terms->magnitude != 0;
    const double scale = in_base_units ? wanted->scale : 1, value = side->quantity.value;
    add_reading(number, value / scale);
    add_reading(number, side->binary_value / scale);
    if (wanted->percent && !terms->has_percent && fabs(value) <= 1)
        add_reading(number, 100 * value);
    if (wanted->kilobytes) {
        const double binary = pow(1.024, wanted->kilobytes);
        add_reading(number, value / scale / binary);
        add_reading(number, in_base_units ? value / scale : value * binary);
    }
}

static gboolean rounds_up_as_c_does(const Terms *terms)
{
    for (const Term *term = terms->terms; term < terms->terms + terms->count; term++)
        if (term->kind == TERM_DIVIDE && term_rounded_up(term->left, term->right))
            return TRUE;
    return FALSE;
}

/* A division in a count may be meant as C's, which drops the remainder; (n + 127) / 128 surely is.
 * That reading is left out when it gives 0, as for 3/4 * 32. */
static void add_c_reading(const Terms *terms, TypedNumber *number)
{
    const double value = number->values[0];
    Quantity in_c;
    if (number->has_unit || terms->magnitude != 0 ||
        !term_value(terms->root, &(Convention){ .c_division = TRUE }, &in_c, NULL) ||
        in_c.value != rint(in_c.value) || within(value, in_c.value, 1e-12) ||
        (in_c.value == 0 && value >= 1))
        return;
    *(rounds_up_as_c_does(terms) ? &number->values[0] : &number->truncated) = in_c.value;
}

static gboolean convert(const char *text, const EquationSide *side, const Asked *asked,
                        const MeasureUnit *wanted, TypedNumber *number, GError **error)
{
    const Terms *terms = &side->terms;
    if (!check_unit(side, asked, wanted, error) ||
        !check_square(text, terms, asked, wanted, error) || !check_range(terms, error) ||
        !check_magnitude(terms, asked, wanted, error))
        return FALSE;
    *number =
        (TypedNumber){ .truncated = NAN, .has_unit = terms->has_measure || terms->has_percent };
    add_readings(side, wanted, number);
    if (asked->exact)
        add_c_reading(terms, number);
    const Term *lone = terms->unit_on_root ? terms->root->left : terms->root;
    if (lone->kind == TERM_NUMBER && lone->numeral.dotted &&
        number->values[0] == lone->numeral.value)
        number->thousands = rint(1000 * lone->numeral.value);
    return number->count > 0 || input_error(error, "the answer is too large");
}

static const char *noun_of(const EquationSide *side)
{
    return side->terms.unit_on_root ? side->terms.root->unit.noun : NULL;
}

/* "8192 floats = 32768 B" and "4 blocks = 2048 threads" go from one thing to another. */
static gboolean sides_convert(const EquationSide *earlier, const EquationSide *last)
{
    return noun_of(earlier) && last->terms.unit_on_root &&
           g_strcmp0(noun_of(earlier), noun_of(last)) != 0;
}

/* Working often leaves its units out, so the sides agree if they match with or without them. */
static gboolean sides_agree(const EquationSide *earlier, const EquationSide *last,
                            const TypedNumber *number, const Asked *asked)
{
    Quantity bare = last->quantity;
    if (last->terms.unit_on_root)
        term_value(last->terms.root->left, &(Convention){ 0 }, &bare, NULL);
    const double results[] = { bare.value, last->quantity.value, last->binary_value,
                               number->values[0], number->values[0] / 100 };
    for (gsize i = 0; i < G_N_ELEMENTS(results); i++)
        if (within(earlier->quantity.value, results[i], 0.01) ||
            within(earlier->binary_value, results[i], 0.01) ||
            (asked->exact && fabs(earlier->quantity.value - results[i]) < 1 && i == 0))
            return TRUE;
    return FALSE;
}

/* Most answers are digits, alone or with the unit asked for, and need none of the grammar. */
static gboolean read_digits(const char *text, const char *unit, TypedNumber *number)
{
    enum { EXACT_DIGITS = 15 };
    double value = 0;
    guint digits = 0;
    for (; g_ascii_isdigit(text[digits]) && digits < EXACT_DIGITS; digits++)
        value = 10 * value + (text[digits] - '0');
    const char *rest = plain_skip_spaces(text + digits);
    *number = (TypedNumber){
        .values = { value }, .count = 1, .truncated = NAN, .has_unit = *rest != '\0'
    };
    return value > 1 && (!*rest || g_strcmp0(rest, unit) == 0);
}

/* Skips the word in "block 21" or "bank #24", which names a position and is not a unit. */
static const char *skip_place_name(const char *text)
{
    const gsize length = plain_word_length(text);
    const char *rest = plain_skip_spaces(text + length);
    rest += *rest == '#';
    const gboolean named = plain_is_among(
        text, length, "block thread warp lane bank row column col element index offset word");
    return named && numeral_starts(rest) ? rest : text;
}

/* In Britain 19·9 may be 19.9, and in France 2.10³ is 2000. */
static gboolean check_points(const char *text, const Asked *asked, GError **error)
{
    if (!strstr(text, "·") && !strstr(text, ".10"))
        return TRUE;
    if (g_regex_match_simple("\\d\\.10 *(\\^|\\*\\*|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻])", text, 0, 0))
        return input_error(
            error,
            "the dot before 10 may be a decimal point or a product; write the product with *");
    const gboolean may_be_point =
        !asked->exact &&
        g_regex_match_simple(
            "(^|[=≈~:])[^0-9=]*[0-9]+·[0-9]+([\\p{L}%/ .]*$| *[×x*] *10| *[eE][-+0-9])", text, 0,
            0);
    return !may_be_point ||
           input_error(error, "the raised dot may be a decimal point or a product; write . or *");
}

gboolean typed_number(const char *text, const Asked *asked, TypedNumber *number, GError **error)
{
    const gboolean kilo = asked->unit && g_ascii_tolower(*asked->unit) == 'k';
    if (!kilo && read_digits(text, asked->unit, number))
        return TRUE;
    Sides sides;
    MeasureUnit wanted;
    EquationSide last, earlier;
    if (!unit_parse(asked->unit, &wanted, error) || !sides_split(text, &wanted, &sides, error) ||
        !check_points(text, asked, error))
        return FALSE;
    const char *final = sides.sides[sides.count - 1];
    if (asked->exact && !wanted.noun)
        final = skip_place_name(final);
    if (!read_side(final, asked, &wanted, &last, error) ||
        !convert(final, &last, asked, &wanted, number, error))
        return FALSE;
    /* A side that is no number is a label. */
    for (guint i = 0; i + 1 < sides.count; i++)
        if (read_side(sides.sides[i], asked, &wanted, &earlier, NULL) &&
            !sides_convert(&earlier, &last) && !sides_agree(&earlier, &last, number, asked))
            return input_error(error, "this holds two different values; give only the final one");
    return TRUE;
}

static void append_amount(GString *out, double value, const char *unit)
{
    g_autofree char *digits = number_format(value, SHOWN_FIGURES);
    const gboolean is_plural_word =
        g_str_has_suffix(unit, "s") && strlen(unit) > 3 && !strchr(unit, '/');
    g_string_append_printf(out, "%s%s%s", digits, *unit && *unit != '%' ? " " : "", unit);
    if (value == 1 && is_plural_word)
        g_string_truncate(out, out->len - 1);
}

char *typed_number_text(const TypedNumber *number, const Asked *asked)
{
    const char *unit = asked->unit ? asked->unit : "";
    const guint shown = g_ascii_tolower(*unit) == 'k' && !number->has_unit ? 1 : number->count;
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        g_string_append(out, i ? " or " : "");
        append_amount(out, number->values[*unit == '%' ? shown - 1 - i : i], unit);
    }
    return g_string_free(out, FALSE);
}

static void append_result(GString *out, double value, const char *unit)
{
    const gboolean prefixed = fabs(value) >= 1e6 || (g_str_equal(unit, "s") && fabs(value) < 1);
    append_amount(out, value, unit);
    if (!prefixed || fabs(value) >= 1e21 || strchr(unit, '^'))
        return;
    g_autofree char *rounded = number_format_si(value, unit);
    g_string_append_printf(out, " (%s)", rounded);
}

char *typed_calculate(const char *text, GError **error)
{
    Sides sides;
    EquationSide side;
    if (!sides_split(text, NULL, &sides, error) ||
        !read_side(sides.sides[sides.count - 1], &(Asked){ .whole = TRUE },
                   &(MeasureUnit){ .scale = 1 }, &side, error))
        return NULL;
    g_autofree char *unit = dimension_text(side.quantity.dimension);
    GString *out = g_string_new(NULL);
    append_result(out, side.quantity.value, unit);
    if (!within(side.quantity.value, side.binary_value, 1e-12)) {
        g_string_append(out, ", or with K as 1024, ");
        append_result(out, side.binary_value, unit);
    }
    return g_string_free(out, FALSE);
}

/* ---- Formulas ---- */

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

/* Finds the formula's unit by evaluating it. It may have no value at one point, so several are
 * tried. */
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
    MeasureUnit wanted;
    Dimension given = { 0 };
    if (!unit_parse(asked->unit, &wanted, error) ||
        !find_dimension(formula, n_symbols, &given, error))
        return FALSE;
    const gboolean has_unit = formula->terms.has_measure || formula->terms.has_percent;
    const gboolean any_unit = !asked->unit || !*asked->unit;
    formula->divisor = has_unit ? wanted.scale : 1;
    if (any_unit && formula->terms.has_measure && !formula->terms.has_symbol)
        return input_error(error, "write the formula with the question's letters, and no unit");
    if (!has_unit || any_unit || dimension_equal(given, wanted.dimension))
        return TRUE;
    return input_error(error, "the formula must be in %s; leave the unit out", asked->unit);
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
        return input_error(error, "write %.*s without its comma, or with a dot for decimals",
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
