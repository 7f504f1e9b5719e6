/* Evaluates the tree of an author's expression, once its names are resolved. */
#pragma once

#include "answers/expr/syntax.h"

typedef struct {
    const ExprValue *values; /* by slot */
    ExprArena *arena;
    GError **error;
} Evaluation;

gboolean eval_node(const Node *node, const Evaluation *eval, ExprValue *result);
gboolean eval_number(const Node *node, const Evaluation *eval, double *result);
