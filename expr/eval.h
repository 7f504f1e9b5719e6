/* Evaluates the tree of an author's expression, once its names are resolved. */
#pragma once

#include "expr/syntax.h"

typedef struct {
    const ExprValue *values; /* by slot */
    Arena *arena;
    GError **error;
} Evaluation;

gboolean eval_node(const ExprNode *node, const Evaluation *eval, ExprValue *result);
gboolean eval_number(const ExprNode *node, const Evaluation *eval, double *result);
