/* Compiles an exercise's expressions, and its text with expressions in it:  `{{n / 32}}`, `{{share
 * | 3}}`, `{{n | count warp}}`. */
#pragma once

#include "base/field.h"
#include "expr/expr.h"

enum { MAX_SLOTS = 192 };

/* The names that expressions may use. A name's place here is its slot, which is also the place of
 * its value in a drawn question: parameters, then derived values, then symbols, then parts. */
typedef struct {
    const char *names[MAX_SLOTS];
    guint count;
} SlotNames;

/* Adds a name and gives its slot. Fails for one that is taken or is no identifier. */
guint scope_declare(SlotNames *scope, const Field *field, const char *name);

typedef struct {
    const Expr *compiled;
    const char *where;  /* its field, for messages */
    const guint8 *uses; /* the slots that it reads, in order */
    guint n_uses;
} CourseExpr;

const CourseExpr *course_expr_read(const Field *field, const SlotNames *scope);

/* Gives the value of an expression, for code that does not know where values come from. */
typedef gboolean (*CourseEvaluator)(const CourseExpr *expr, gpointer data, ExprValue *value);

typedef struct Template Template;

/* In prose, numbers are grouped and rounded, except between backticks. In code they never are. A
 * line is prose without its line breaks, for text that is also shown outside Markdown. */
typedef enum { TEMPLATE_PROSE, TEMPLATE_LINE, TEMPLATE_CODE } TemplateStyle;

/* NULL when the field is absent, or after an error. The field's reader owns the result. */
const Template *template_read(const Field *field, const SlotNames *scope, TemplateStyle style);

/* A value that cannot be evaluated reads "?". The caller owns the result. */
char *template_render(const Template *template, CourseEvaluator evaluate, gpointer data);

/* A JSON object whose strings are code templates. One that is a single `{{...}}` becomes that
 * value: a number, text or a flat list. */
typedef struct JsonTemplate JsonTemplate;

const JsonTemplate *json_template_read(const Field *field, const SlotNames *scope);
cJSON *json_template_render(const JsonTemplate *template, CourseEvaluator evaluate, gpointer data);
