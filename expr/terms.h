/* The tree of one typed expression, which typed.h turns into a number or a formula. */
#pragma once

#include "expr/plain.h"
#include "expr/unit.h"

enum { MAX_TERMS = 160, MAX_TERM_NESTING = 30 };

typedef enum {
    TERM_NUMBER,
    TERM_SYMBOL,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_POWER,
    TERM_NEGATE,
    TERM_FUNCTION,
    TERM_UNIT, /* `left` in a unit, or times a magnitude */
} TermKind;

typedef struct {
    const char *name;
    double (*unary)(double);
    double (*binary)(double, double);
    gboolean rounds;
} TermFunction;

typedef struct Term {
    TermKind kind;
    const struct Term *left, *right;
    union {
        Numeral numeral;
        guint symbol;
        const TermFunction *function;
        MeasureUnit unit;
    };
} Term;

typedef struct {
    const char *unit; /* the exercise's own, or NULL */
    const char *const *symbols;
    guint n_symbols; /* 0 for a number */
} Vocabulary;

/* Terms point at each other, so this must not be copied. */
typedef struct {
    const Term *root;
    /* A unit that comes last and is the only one applies to everything: 1/4 FLOP/B. Then the root
     * is that unit. Otherwise each applies to the factor before it. */
    gboolean unit_on_root;
    gboolean has_measure, has_percent, has_kilo, has_symbol;
    double magnitude;  /* the last "k" or "million", or 0 */
    const char *comma; /* the first numeral like 2,731, within the text; or NULL */
    Numeral comma_numeral;
    guint count;
    Term terms[MAX_TERMS];
} Terms;

/* Parses plain text (plain.h). */
gboolean terms_parse(const char *text, const Vocabulary *vocabulary, Terms *terms, GError **error);

typedef struct {
    double value;
    Dimension dimension;
} Quantity;

typedef struct {
    gboolean binary_kilo;   /* K is 1024 */
    gboolean decimal_comma; /* 2,731 is 2.731 */
    gboolean c_division;    /* a quotient of whole numbers drops its remainder */
    const double *point;    /* the symbols' values */
} Convention;

/* In FLOPs, bytes and seconds. Fails on a division by zero, or a sum of unlike things. */
gboolean term_value(const Term *term, const Convention *convention, Quantity *result,
                    GError **error);

/* The n of C's way to round up, (n + d - 1) / d or (n + 127) / 128; otherwise NULL. */
const Term *term_rounded_up(const Term *dividend, const Term *divisor);

/* Appends the term with every operator written out, and without its units. */
void term_write(const Term *term, const char *const *symbols, GString *out);
