/* The arithmetic of #if. */
#pragma once

#include "base/tokens.h"

/* Evaluates tokens whose macros and `defined` have been replaced. Any other name counts as 0. FALSE
 * if they are no expression, or divide by zero. */
gboolean condition_evaluate(const GArray *tokens, gboolean *is_true);
