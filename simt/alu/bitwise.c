/* Logic, shifts and bit fields. */
#include "simt/alu/opcode.h"

#include <glib.h>

enum { CLAMP = 1, LEFT = 2, AS_SHIFT = 4 };
enum { FORWARD, BACKWARD, REPLICATE_8, CLAMP_LEFT, CLAMP_RIGHT, REPLICATE_16 };

static uint64_t bit_and(const Operands *x)
{
    return x->a & x->b;
}

static uint64_t bit_or(const Operands *x)
{
    return x->a | x->b;
}

static uint64_t bit_xor(const Operands *x)
{
    return x->a ^ x->b;
}

static uint64_t bit_not(const Operands *x)
{
    return ~x->a;
}

static uint64_t logical_not(const Operands *x)
{
    return !x->a;
}

static uint64_t truth_table(const Operands *x)
{
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (x->e >> row & 1)
            result |=
                (row & 4 ? x->a : ~x->a) & (row & 2 ? x->b : ~x->b) & (row & 1 ? x->c : ~x->c);
    return result;
}

static uint64_t shifted_left(uint64_t value, uint64_t count)
{
    return count < 64 ? value << count : 0;
}

static uint64_t shifted_right(const Operands *x, uint64_t count)
{
    return (uint64_t)(type_value(x->type, x->a) >> MIN(count, 64));
}

static uint64_t shift_left(const Operands *x)
{
    return shifted_left(x->a, x->b);
}

static uint64_t shift_right(const Operands *x)
{
    return shifted_right(x, x->b);
}

/* A bit count under .clamp or .wrap. */
static unsigned limited(const Operands *x, uint64_t count)
{
    return (unsigned)(x->variant & CLAMP ? MIN(count, 32) : count & 31);
}

static uint64_t funnel_shift(const Operands *x)
{
    uint64_t both = x->b << 32 | x->a;
    return x->variant & LEFT ? both << limited(x, x->c) >> 32 : both >> limited(x, x->c);
}

static uint64_t bit_mask(const Operands *x)
{
    return low_mask(limited(x, x->b)) << limited(x, x->a);
}

static uint64_t extend_low_bits(const Operands *x)
{
    unsigned bits = limited(x, x->b);
    return bits ? extend(x->a, bits, type_is_signed(x->type)) : 0;
}

static uint64_t count_ones(const Operands *x)
{
    return (uint64_t)__builtin_popcountll(x->a);
}

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t leading_zeros(const Operands *x)
{
    return type_bits(x->type) - bit_length(x->a);
}

static uint64_t find_top_bit(const Operands *x)
{
    unsigned length = bit_length(type_value(x->type, x->a) < 0 ? ~x->a : x->a);
    if (length == 0)
        return UINT64_MAX;
    return x->variant & AS_SHIFT ? type_bits(x->type) - length : length - 1;
}

static uint64_t find_nth_one(const Operands *x)
{
    int64_t offset = (int32_t)x->c, step = offset < 0 ? -1 : 1;
    if (offset == INT32_MIN)
        return 0;
    if (offset == 0)
        return x->b < 32 && x->a >> x->b & 1 ? x->b : UINT64_MAX;
    for (uint64_t bit = x->b; bit < 32; bit += (uint64_t)step) {
        offset -= x->a >> bit & 1 ? step : 0;
        if (offset == 0)
            return bit;
    }
    return UINT64_MAX;
}

static uint64_t reverse(const Operands *x)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < type_bits(x->type); bit++)
        result = result << 1 | (x->a >> bit & 1);
    return result;
}

static uint64_t extract_field(const Operands *x)
{
    unsigned length = MIN(x->c & 0xff, 64);
    return length ? extend(shifted_right(x, x->b & 0xff), length, type_is_signed(x->type)) : 0;
}

static uint64_t insert_field(const Operands *x)
{
    uint64_t field = shifted_left(low_mask(x->e & 0xff), x->c & 0xff);
    return (x->b & ~field) | (shifted_left(x->a, x->c & 0xff) & field);
}

/* Each nibble of `selector` picks a byte of b:a, or with its top bit that byte's sign. */
static uint64_t pick_bytes(const Operands *x, uint64_t selector)
{
    uint64_t both = x->b << 32 | x->a, result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = both >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t permute(const Operands *x)
{
    return pick_bytes(x, x->c);
}

static uint64_t permute_by_mode(const Operands *x)
{
    static const uint16_t selectors[][4] = {
        [FORWARD] = { 0x3210, 0x4321, 0x5432, 0x6543 },
        [BACKWARD] = { 0x5670, 0x6701, 0x7012, 0x0123 },
        [REPLICATE_8] = { 0x0000, 0x1111, 0x2222, 0x3333 },
        [CLAMP_LEFT] = { 0x3210, 0x3211, 0x3222, 0x3333 },
        [CLAMP_RIGHT] = { 0x0000, 0x1110, 0x2210, 0x3210 },
        [REPLICATE_16] = { 0x1010, 0x3232, 0x1010, 0x3232 },
    };
    return pick_bytes(x, selectors[x->variant][x->c & 3]);
}

const AluOpcode bitwise_opcodes[] = {
    { "and", IS_INTEGER | IS_PRED, IS_NONE, "TTT", bit_and, 0 },
    { "or", IS_INTEGER | IS_PRED, IS_NONE, "TTT", bit_or, 0 },
    { "xor", IS_INTEGER | IS_PRED, IS_NONE, "TTT", bit_xor, 0 },
    { "not", IS_INTEGER | IS_PRED, IS_NONE, "TT", bit_not, 0 },
    { "cnot", IS_INTEGER, IS_NONE, "TT", logical_not, 0 },
    { "lop3", IS_B32, IS_NONE, "TTTTU", truth_table, 0 },
    { "shl", IS_INTEGER, IS_NONE, "TTU", shift_left, 0 },
    { "shr", IS_INTEGER, IS_NONE, "TTU", shift_right, 0 },
    { "shf.l.wrap", IS_B32, IS_NONE, "TTTU", funnel_shift, LEFT },
    { "shf.l.clamp", IS_B32, IS_NONE, "TTTU", funnel_shift, LEFT | CLAMP },
    { "shf.r.wrap", IS_B32, IS_NONE, "TTTU", funnel_shift, 0 },
    { "shf.r.clamp", IS_B32, IS_NONE, "TTTU", funnel_shift, CLAMP },
    { "bmsk.wrap", IS_B32, IS_NONE, "TUU", bit_mask, 0 },
    { "bmsk.clamp", IS_B32, IS_NONE, "TUU", bit_mask, CLAMP },
    { "szext.wrap", IS_32, IS_NONE, "TTU", extend_low_bits, 0 },
    { "szext.clamp", IS_32, IS_NONE, "TTU", extend_low_bits, CLAMP },
    { "popc", IS_B32 | IS_B64, IS_NONE, "UT", count_ones, 0 },
    { "clz", IS_B32 | IS_B64, IS_NONE, "UT", leading_zeros, 0 },
    { "bfind", IS_32 | IS_64, IS_NONE, "UT", find_top_bit, 0 },
    { "bfind.shiftamt", IS_32 | IS_64, IS_NONE, "UT", find_top_bit, AS_SHIFT },
    { "fns", IS_B32, IS_NONE, "TTUU", find_nth_one, 0 },
    { "brev", IS_B32 | IS_B64, IS_NONE, "TT", reverse, 0 },
    { "bfe", IS_32 | IS_64, IS_NONE, "TTUU", extract_field, 0 },
    { "bfi", IS_B32 | IS_B64, IS_NONE, "TTTUU", insert_field, 0 },
    { "prmt", IS_B32, IS_NONE, "TTTU", permute, 0 },
    { "prmt.f4e", IS_B32, IS_NONE, "TTTU", permute_by_mode, FORWARD },
    { "prmt.b4e", IS_B32, IS_NONE, "TTTU", permute_by_mode, BACKWARD },
    { "prmt.rc8", IS_B32, IS_NONE, "TTTU", permute_by_mode, REPLICATE_8 },
    { "prmt.ecl", IS_B32, IS_NONE, "TTTU", permute_by_mode, CLAMP_LEFT },
    { "prmt.ecr", IS_B32, IS_NONE, "TTTU", permute_by_mode, CLAMP_RIGHT },
    { "prmt.rc16", IS_B32, IS_NONE, "TTTU", permute_by_mode, REPLICATE_16 },
    { 0 },
};
