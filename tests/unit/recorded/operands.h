/* Operands that are likely to show a difference. A GRand gives the same numbers everywhere. */
#pragma once

#include "simt/alu/types.h"

#include <glib.h>

enum { EDGE_COUNT = 32 };

/* One of a type's edge values. */
uint64_t operand_edge(Type type, unsigned index);

/* Anything, with a leaning to edges, small counts and values near `other`, of the same type. */
uint64_t operand_random(GRand *random, Type type, uint64_t other);

/* A finite floating value of either sign, with an exponent from `lowest` to `highest`. */
uint64_t operand_between(GRand *random, Type type, int lowest, int highest);

uint64_t random_bits(GRand *random);
