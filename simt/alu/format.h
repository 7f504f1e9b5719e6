/* Floating-point formats: reading one exactly, and rounding to one in any direction. */
#pragma once

#include "simt/alu/types.h"

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* These are for f16, bf16, f32 and f64. */
double format_value(Type type, uint64_t bits);

/* Every NaN becomes the type's canonical NaN, except in f64, which keeps its bits. */
uint64_t format_round(Type type, double value, Rounding rounding);

uint64_t format_round_integer(Type type, Exact value, Rounding rounding);

/* Turns a subnormal into the zero of its sign. */
uint64_t format_flush(Type type, uint64_t bits);

uint64_t format_sign_bit(Type type);
