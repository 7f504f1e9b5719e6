/* expr/ reads and evaluates three small languages. Course authors write the one in this header,
 * for answers and for the goals of labs. cexpr.h has C's integer expressions, for the conditions
 * and indices that questions ask about; syntax.h is the parser of both. typed.h reads what a
 * learner types as an answer, which is far looser: numbers with units, and formulas.
 *
 * An author's expression looks like these. docs/expressions.md lists the functions.
 *
 *    numbers   2*n^3   7/8 (real division)   a % b   64*KiB
 *    logic     < <= > >= == !=   && || !   c ? a : b   true false   (true is 1, false is 0)
 *    text      'h100'   'threadIdx.x < ' + limit       (+ joins text to anything)
 *    lists     [2, 2.3, 3]   times[0]
 *    records   occupancy('h100', 256, 34, 0, 'hardware').blocks */
#pragma once

#include "base/arena.h"

typedef enum { EXPR_NUMBER, EXPR_TEXT, EXPR_LIST, EXPR_RECORD } ExprKind;

/* Copied freely. Text and items are borrowed: from an arena, an Expr, or the caller's values. */
typedef struct ExprValue {
    ExprKind kind;
    guint count; /* items of a list or a record */
    union {
        double number; /* always finite */
        const char *text;
        const struct ExprValue *items;
    };
    const char *const *fields; /* a record's names for its items */
} ExprValue;

static inline ExprValue expr_number(double number)
{
    return (ExprValue){ .kind = EXPR_NUMBER, .number = number };
}

static inline ExprValue expr_text(const char *text)
{
    return (ExprValue){ .kind = EXPR_TEXT, .text = text };
}

static inline ExprValue expr_list(const ExprValue *items, guint count)
{
    return (ExprValue){ .kind = EXPR_LIST, .count = count, .items = items };
}

/* Numbers are equal within rounding error (one part in 1e12). */
gboolean expr_value_equal(ExprValue a, ExprValue b);

/* Plain text, fit for code: 4096, 0.25, h100, "2, 2.3, 3". The caller owns the result. */
char *expr_value_format(ExprValue value);

typedef struct Expr Expr;
typedef struct Function Function;

/* Compiles `text`, whose variables are `names[0]` to `names[n_names - 1]`; of two equal names
 * the later wins. It may call the basic functions and those in the static table `functions` (see
 * function.h), which may be NULL. Unknown names and functions and wrong argument counts are
 * errors here. The caller owns the result, which keeps no pointer to the text or the names;
 * threads may share it. */
Expr *expr_compile(const char *text, const char *const *names, guint n_names,
                   const Function *functions, GError **error);
void expr_free(Expr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expr, expr_free)

const char *expr_source(const Expr *expr);

/* Whether the expression mentions the variable `names[slot]`. */
gboolean expr_uses(const Expr *expr, guint slot);

/* `values[i]` is the value of `names[i]`; only those that the expression uses are read. A wrong
 * type, a division by zero or a result that is not finite is an error. */
gboolean expr_eval(const Expr *expr, const ExprValue *values, Arena *arena, ExprValue *result,
                   GError **error);

/* The same where the result must be a number (or a condition: not 0 is true). */
gboolean expr_eval_number(const Expr *expr, const ExprValue *values, double *result,
                          GError **error);
