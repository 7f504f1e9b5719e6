/* SplitMix64: the same numbers on every machine and in every release, which marks depend on. */
#pragma once

#include "grader/lab/spec/element.h"

/* Advances `state` and returns 64 random bits. */
uint64_t random_next(uint64_t *state);

/* The state after `count` more calls of random_next. */
uint64_t random_skip(uint64_t state, uint64_t count);

/* Uniform values from `low` to `high`; an integer type reaches both ends. */
void random_fill(uint64_t *state, ElementType type, void *array, size_t count, double low,
                 double high);
