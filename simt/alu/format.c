/* PTX's types, and the reading and rounding of its floating-point formats. */
#include "simt/alu/format.h"

#include "simt/alu/bits.h"
#include "simt/alu/types.h"

#include <math.h>
#include <string.h>

double format_value(Type type, uint64_t bits)
{
    switch (type) {
    case TYPE_F16:
        return f16_of((uint32_t)bits);
    case TYPE_BF16:
        return f32_of((uint32_t)bits << 16);
    case TYPE_F64:
        return f64_of(bits);
    default:
        return f32_of((uint32_t)bits);
    }
}

uint64_t format_sign_bit(Type type)
{
    return UINT64_C(1) << (type_bits(type) - 1);
}

static uint64_t infinity_of(const TypeInfo *info)
{
    return low_mask(info->exponent_bits) << info->fraction_bits;
}

uint64_t format_flush(Type type, uint64_t bits)
{
    return bits & infinity_of(&type_info[type]) ? bits : bits & format_sign_bit(type);
}

/* `dropped` holds the bits that do not fit, from its top down. */
static bool rounds_outward(Rounding rounding, bool negative, uint64_t kept, uint64_t dropped)
{
    switch (rounding) {
    case ROUND_NEAREST:
        return dropped > SIGN_64 - (kept & 1);
    case ROUND_ZERO:
        return false;
    default:
        return dropped && negative == (rounding == ROUND_DOWN);
    }
}

/* The exponent and fraction fields for `digits` * 2^`exponent`. */
static uint64_t round_size(const TypeInfo *info, bool negative, uint64_t digits, int exponent,
                           Rounding rounding)
{
    if (digits == 0)
        return 0;
    int zeros = __builtin_clzll(digits);
    digits <<= zeros;
    int field = exponent + 63 - zeros + (int)low_mask(info->exponent_bits - 1U);
    int shift = 63 - info->fraction_bits + (field < 1 ? 1 - field : 0);
    uint64_t kept = shift < 64 ? digits >> shift : 0;
    uint64_t dropped = shift <= 64 ? digits << (64 - shift) : 1;

    /* The leading one, and any carry out of the fraction, add to the exponent field. */
    uint64_t size = ((uint64_t)(field < 1 ? 0 : field - 1) << info->fraction_bits) + kept +
                    rounds_outward(rounding, negative, kept, dropped);
    if (size < infinity_of(info))
        return size;
    return infinity_of(info) - !rounds_outward(rounding, negative, 0, UINT64_MAX);
}

static uint64_t assemble(Type type, bool negative, uint64_t size)
{
    return (negative ? format_sign_bit(type) : 0) | size;
}

uint64_t format_round(Type type, double value, Rounding rounding)
{
    const TypeInfo *info = &type_info[type];
    uint64_t bits = f64_bits(value);
    bool negative = bits & SIGN_64;
    if (type == TYPE_F64)
        return bits;
    if (isnan(value))
        return assemble(type, false, low_mask(info->exponent_bits + info->fraction_bits));
    if (isinf(value))
        return assemble(type, negative, infinity_of(info));

    int field = (int)(bits >> 52 & 0x7ff);
    uint64_t digits = (bits & low_mask(52)) | (uint64_t)(field != 0) << 52;
    int exponent = (field ? field : 1) - 1023 - 52;
    return assemble(type, negative, round_size(info, negative, digits, exponent, rounding));
}

uint64_t format_round_integer(Type type, Exact value, Rounding rounding)
{
    bool negative = value < 0;
    uint64_t digits = (uint64_t)(negative ? -value : value);
    return assemble(type, negative, round_size(&type_info[type], negative, digits, 0, rounding));
}

#define AS_ROW(id, name, bits, class, is_signed, exponent, fraction, element) \
    [TYPE_##id] = { name, { bits, class, is_signed }, exponent, fraction, TYPE_##element },
const TypeInfo type_info[TYPE_COUNT] = { TYPES(AS_ROW) };

Type type_named(const char *name)
{
    for (Type type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (name[0] == type_info[type].name[0] && strcmp(name, type_info[type].name) == 0)
            return type;
    return TYPE_NONE;
}

uint64_t type_saturate(Type type, Exact value)
{
    Exact highest = low_mask(type_bits(type) - type_is_signed(type));
    Exact lowest = type_is_signed(type) ? -highest - 1 : 0;
    return (uint64_t)(value < lowest ? lowest : value > highest ? highest : value);
}
