/* Text with a variant's numbers in it: `{{n / 32}}`, `{{share | 3}}`, `{{n | count warp}}`. */
#pragma once

#include "course/term.h"

typedef struct Template Template;

/* In prose, numbers are grouped and rounded, except between backticks. In code they never are. A
 * line is prose without its line breaks, for text that is also shown outside Markdown. */
typedef enum { TEMPLATE_PROSE, TEMPLATE_LINE, TEMPLATE_CODE } TemplateStyle;

/* NULL when the field is absent, or after a complaint. The document owns the result. */
const Template *template_read(const Field *field, const SlotNames *scope, TemplateStyle style);

/* A value that cannot be evaluated reads "?". The caller owns the result. */
char *template_render(const Template *template, TermEvaluator evaluate, gpointer data);

/* A JSON object whose strings are code templates. One that is a single `{{...}}` becomes that
 * value: a number, text or a flat list. */
typedef struct JsonTemplate JsonTemplate;

const JsonTemplate *json_template_read(const Field *field, const SlotNames *scope);
cJSON *json_template_render(const JsonTemplate *template, TermEvaluator evaluate, gpointer data);
