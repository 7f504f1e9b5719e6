/* An exercise's expressions, and the names that they may use. */
#pragma once

#include "grader/course/field.h"

enum { MAX_SLOTS = 192 };

/* Names by slot: parameters, then derived values, then symbols, then parts. */
typedef struct {
    const char *names[MAX_SLOTS];
    guint count;
} Scope;

/* Adds a name and gives its slot. Complains about one that is taken or is no identifier. */
guint scope_declare(Scope *scope, const Field *field, const char *name);

typedef struct {
    const Expr *expr;
    const char *where;  /* its field, for messages */
    const guint8 *uses; /* the slots that it reads, in order */
    guint n_uses;
} Term;

/* Both give NULL after a complaint. A field may hold text, a number, true or false. */
const Term *term_compile(const Field *field, const char *source, const Scope *scope);
const Term *term_read(const Field *field, const Scope *scope);

/* Gives the value of a term, for code that does not know where values come from. */
typedef gboolean (*TermEvaluator)(const Term *term, gpointer data, ExprValue *value);
