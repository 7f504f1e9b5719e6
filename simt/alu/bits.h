/* Reinterpretations and round-to-nearest conversions without branches, so that loops over them
 * vectorise. */
#pragma once

#include <stdint.h>
#include <string.h>

#define SIGN_32 UINT32_C(0x80000000)
#define SIGN_64 UINT64_C(0x8000000000000000)
#define INFINITY_32 UINT32_C(0x7f800000)
#define QUIET_64 UINT64_C(0x0008000000000000)
#define NAN_64 UINT64_C(0xfff8000000000000)
#define NAN_32 UINT32_C(0x7fffffff)
#define NAN_16 UINT32_C(0x7fff)

static inline float f32_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A GPU gives the same bits for every single-precision NaN, whatever the sources were. */
static inline uint32_t f32_result(float value)
{
    return value != value ? NAN_32 : f32_bits(value);
}

/* In double precision, the first of the sources that is a NaN comes through, quieted. */
static inline uint64_t f64_result(double value, uint64_t first, uint64_t second, uint64_t third)
{
    uint64_t nan = f64_of(third) != f64_of(third) ? third : NAN_64;
    nan = f64_of(second) != f64_of(second) ? second : nan;
    nan = f64_of(first) != f64_of(first) ? first : nan;
    return value != value ? nan | QUIET_64 : f64_bits(value);
}

/* Ignores the upper half of `bits`. */
static inline float f16_of(uint32_t bits)
{
    uint32_t moved = (bits & 0x7fff) << 13;
    uint32_t normal = moved + ((127 - 15) << 23);
    uint32_t subnormal = f32_bits((float)(int32_t)(bits & 0x3ff) * 0x1p-24F);
    uint32_t size = (bits & 0x7c00) == 0 ? subnormal : normal;
    size |= (bits & 0x7c00) == 0x7c00 ? INFINITY_32 : 0;
    return f32_of(size | (bits & 0x8000) << 16);
}

static inline uint32_t f16_result(float value)
{
    int32_t size = (int32_t)(f32_bits(value) & ~SIGN_32);
    /* Adding a half leaves a subnormal's bits, rounded, at the bottom of the sum. */
    uint32_t subnormal = f32_bits(f32_of(size) + 0.5F) - f32_bits(0.5F);
    uint32_t normal = ((uint32_t)size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    uint32_t half = size < (127 - 14) << 23 ? subnormal : normal;
    half = size >= (127 + 16) << 23 ? 0x7c00 : half;
    return value != value ? NAN_16 : half | (f32_bits(value) >> 16 & 0x8000);
}

/* Ties go away from zero. */
static inline uint32_t tf32_result(uint32_t bits)
{
    return (bits + ((bits & INFINITY_32) == INFINITY_32 ? 0 : 0x1000)) & ~UINT32_C(0x1fff);
}

static inline uint32_t bf16_result(float value)
{
    uint32_t bits = f32_bits(value);
    return value != value ? NAN_16 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
