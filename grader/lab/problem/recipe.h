/* A buffer's contents as a rule that gives any element from its index, for SimtBuffer.recipe. */
#pragma once

#include "grader/lab/spec/element.h"
#include "simt/simt.h"

/* What random_fill makes from `state`. */
GBytes *recipe_random(ElementType type, uint64_t state, double low, double high);

/* 0, 1, 2 and so on. */
GBytes *recipe_index(ElementType type);

/* At least one value. The list repeats until the buffer is full. */
GBytes *recipe_list(ElementType type, const double *values, uint32_t count);

SimtFill recipe_fill;
