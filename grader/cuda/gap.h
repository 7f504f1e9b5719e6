/* Tells our gaps from the learner's mistakes: would nvcc have given this error too? In doubt it is
 * our gap, since that is reviewed and a compile error is a zero. */
#pragma once

#include "grader/cuda/compile.h"
#include "grader/cuda/outline.h"

/* The name that a message says is not declared, or NULL. The caller owns it. */
char *gap_missing_name(const char *message);

/* Why the error is not the learner's, or NULL if it is. */
char *gap_explain(const CompileDiagnostic *error, const Outline *outline);
