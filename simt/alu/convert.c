/* Conversions between types: the cvt instruction. */
#include "simt/alu/bits.h"
#include "simt/alu/opcode.h"

#include <glib.h>
#include <math.h>

enum { INTEGERS = IS_8 | IS_INTEGER, FLOATS = IS_FLOAT & ~IS_PACKED };

static double whole(double value, Rounding rounding)
{
    switch (rounding) {
    case ROUND_ZERO:
        return trunc(value);
    case ROUND_DOWN:
        return floor(value);
    case ROUND_UP:
        return ceil(value);
    default:
        return nearbyint(value);
    }
}

/* In a conversion, .ftz flushes only an f32 source or result, and not one that becomes a half. */
static double source(const Operands *x)
{
    bool flushes = x->from == TYPE_F32 && !type_in(x->type, IS_HALF);
    double value = flushes ? float_source(x, x->from, x->a) : format_value(x->from, x->a);
    return x->is.integral ? whole(value, x->is.rounding) : value;
}

static uint64_t integer_from_integer(const Operands *x)
{
    return x->is.sat ? type_saturate(x->type, type_value(x->from, x->a)) : x->a;
}

static uint64_t integer_from_float(const Operands *x)
{
    double value = source(x);
    if (isnan(value))
        return x->from == TYPE_F64 || type_in(x->type, IS_64) ? format_sign_bit(x->type) : 0;
    return type_saturate(x->type, (Exact)CLAMP(value, -0x1p64, 0x1p64));
}

static uint64_t float_from_integer(const Operands *x)
{
    Exact value = type_value(x->from, x->a);
    return format_round_integer(x->type, x->is.sat ? value > 0 : value, x->is.rounding);
}

/* On the way to or from f64, a NaN keeps its sign and what fits of its payload. */
static uint64_t converted_nan(const Operands *x)
{
    double nan = x->from == TYPE_F32 && x->is.ftz ? f32_of(NAN_32) : format_value(x->from, x->a);
    uint64_t bits = f64_bits(nan) | QUIET_64;
    return format_round(x->type, copysign(INFINITY, nan), ROUND_NEAREST) |
           (bits & low_mask(52)) >> (52 - type_info[x->type].fraction_bits);
}

static uint64_t float_from_float(const Operands *x)
{
    bool is_plain = !x->is.integral && !x->is.ftz && !x->is.sat;
    if (is_plain && x->type == x->from && x->type != TYPE_F16)
        return x->a;
    if (is_plain && x->type == TYPE_F32 && x->from == TYPE_BF16)
        return x->a << 16;
    double value = source(x);
    if (isnan(value) && !x->is.sat && (x->type == TYPE_F64 || x->from == TYPE_F64))
        return converted_nan(x);
    Operands y = *x;
    y.is.ftz &= x->type == TYPE_F32;
    return float_result(&y, value);
}

static uint64_t tf32_from_float(const Operands *x)
{
    uint32_t bits = tf32_result((uint32_t)x->a);
    return x->is.satfinite && (bits & INFINITY_32) == INFINITY_32 ? bits - 0x2000 : bits;
}

/* cvt.pack: saturates a and b, packs them side by side, and fills the bits above them from c. */
static uint64_t pack(const Operands *x)
{
    unsigned bits = type_bits(x->type);
    uint64_t a = type_saturate(x->type, (int64_t)x->a), b = type_saturate(x->type, (int64_t)x->b);
    return x->c << 2 * bits | (a & low_mask(bits)) << bits | (b & low_mask(bits));
}

static uint64_t packed_from_floats(const Operands *x)
{
    return float_result(x, source(x)) << 16 | float_result(x, format_value(x->from, x->b));
}

const AluOpcode convert_opcodes[] = {
    { "cvt", INTEGERS, INTEGERS, "TF", integer_from_integer, 0 },
    { "cvt", INTEGERS, FLOATS, "TF", integer_from_float, 0 },
    { "cvt", FLOATS, INTEGERS, "TF", float_from_integer, 0 },
    { "cvt", FLOATS, FLOATS, "TF", float_from_float, 0 },
    { "cvt.rna", IS_TF32, IS_F32, "TF", tf32_from_float, 0 },
    { "cvt", IS_PACKED, IS_F32, "TFF", packed_from_floats, 0 },
    { "cvt.pack", IS_16, IS_S32, "UFF", pack, 0 },
    { "cvt.pack.b32", IS_8, IS_S32, "UFFU", pack, 0 },
    { 0 },
};
