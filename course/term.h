/* An exercise's expressions, and the names that they may use. */
#pragma once

#include "base/field.h"
#include "expr/expr.h"

enum { MAX_SLOTS = 192 };

/* Names by slot: parameters, then derived values, then symbols, then parts. */
typedef struct {
    const char *names[MAX_SLOTS];
    guint count;
} SlotNames;

/* Adds a name and gives its slot. Complains about one that is taken or is no identifier. */
guint scope_declare(SlotNames *scope, const Field *field, const char *name);

typedef struct {
    const Expr *expr;
    const char *where;  /* its field, for messages */
    const guint8 *uses; /* the slots that it reads, in order */
    guint n_uses;
} CourseExpr;

/* Both give NULL after a complaint. A field may hold text, a number, true or false. */
const CourseExpr *term_compile(const Field *field, const char *source, const SlotNames *scope);
const CourseExpr *term_read(const Field *field, const SlotNames *scope);

/* Gives the value of a term, for code that does not know where values come from. */
typedef gboolean (*TermEvaluator)(const CourseExpr *term, gpointer data, ExprValue *value);
