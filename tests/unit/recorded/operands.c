#include "tests/unit/recorded/operands.h"

uint64_t random_bits(GRand *random)
{
    uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

static uint64_t integer_edge(unsigned bits, unsigned index)
{
    uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t edges[EDGE_COUNT] = {
        0,
        1,
        2,
        3,
        7,
        8,
        15,
        16,
        31,
        32,
        33,
        63,
        64,
        127,
        128,
        255,
        256,
        0x7fff,
        0x8000,
        0xffff,
        top,
        top - 1,
        top + 1,
        UINT64_MAX,
        UINT64_MAX - 1,
        UINT64_MAX - 128,
        0x800000,
        0x1000001,
        0x7fffffff,
        0x80000000,
        0xffffffff,
        UINT64_C(0x100000000),
    };
    return edges[index] & low_mask(bits);
}

/* Exponents out of range stop at the subnormals or the largest finite ones. */
static uint64_t float_of(const TypeInfo *info, bool negative, int exponent, uint64_t fraction)
{
    int bias = (int)low_mask(info->exponent_bits - 1U);
    uint64_t field = (uint64_t)CLAMP(exponent + bias, 0, 2 * bias);
    return ((uint64_t)negative << info->exponent_bits | field) << info->fraction_bits |
           (fraction & low_mask(info->fraction_bits));
}

static uint64_t float_edge(const TypeInfo *info, unsigned index)
{
    uint64_t full = low_mask(info->fraction_bits), half = full / 2 + 1;
    uint64_t infinity = low_mask(info->exponent_bits) << info->fraction_bits;
    uint64_t one = float_of(info, false, 0, 0);
    const uint64_t sizes[EDGE_COUNT / 2] = {
        0,
        1,
        full,
        full + 1,
        one,
        one - 1,
        one + 1,
        one | half,
        float_of(info, false, -1, 0),
        float_of(info, false, 1, half / 2),
        float_of(info, false, 31, 0),
        float_of(info, false, 63, 0),
        infinity - 1,
        infinity,
        infinity | half | 5,
        infinity | 3,
    };
    return sizes[index / 2] | (uint64_t)(index % 2) << (info->exponent_bits + info->fraction_bits);
}

uint64_t operand_edge(Type type, unsigned index)
{
    const TypeInfo *info = &type_info[type];
    if (type_in(type, IS_PACKED))
        return operand_edge(info->element, index) |
               operand_edge(info->element, (index * 5 + 3) % EDGE_COUNT) << 16;
    return type_in(type, IS_FLOAT) ? float_edge(info, index) : integer_edge(type_bits(type), index);
}

uint64_t operand_between(GRand *random, Type type, int lowest, int highest)
{
    if (type_in(type, IS_PACKED)) {
        uint64_t low = operand_between(random, type_info[type].element, lowest, highest);
        return low | operand_between(random, type_info[type].element, lowest, highest) << 16;
    }
    int exponent = g_rand_int_range(random, lowest, highest + 1);
    uint64_t bits = random_bits(random);
    return float_of(&type_info[type], bits >> 63, exponent, bits);
}

/* Few significant bits make for ties and exact results. */
static uint64_t shortened(GRand *random, uint64_t value, unsigned bits)
{
    return value & ~low_mask((uint64_t)g_rand_int_range(random, 0, (int)bits));
}

static uint64_t random_float(GRand *random, Type type)
{
    const TypeInfo *info = &type_info[type];
    int lowest = 1 - (int)low_mask(info->exponent_bits - 1U);
    const int ranges[][2] = {
        { -2, 2 },
        { -3, 9 },
        { -27, 17 },
        { 0, 65 },
        { -152, -120 },
        { lowest - 1, lowest + 2 },
        { lowest / 2 - 4, lowest / 2 + 1 },
    };
    const int *range = ranges[g_rand_int_range(random, 0, G_N_ELEMENTS(ranges))];
    uint64_t value = operand_between(random, type, range[0], range[1]);
    return g_rand_boolean(random) ? value : shortened(random, value, info->fraction_bits);
}

static uint64_t random_integer(GRand *random, unsigned bits)
{
    if (g_rand_boolean(random))
        return (uint64_t)g_rand_int_range(random, -4, 40);
    uint64_t value = random_bits(random);
    value = extend(value, (unsigned)g_rand_int_range(random, 1, (int)bits + 1), true);
    return g_rand_boolean(random) ? value : shortened(random, value, bits);
}

uint64_t operand_random(GRand *random, Type type, uint64_t other)
{
    unsigned bits = type_bits(type);
    if (type_in(type, IS_PACKED)) {
        uint64_t low = operand_random(random, type_info[type].element, other);
        return low | operand_random(random, type_info[type].element, other >> 16) << 16;
    }
    uint64_t value = random_bits(random);
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
        return operand_edge(type, value % EDGE_COUNT);
    case 1:
        return ((other ^ (value >> 63) << (bits - 1)) + value % 5 - 2) & low_mask(bits);
    case 2:
    case 3:
        return value & low_mask(bits);
    default:
        value = type_in(type, IS_FLOAT) ? random_float(random, type) : random_integer(random, bits);
        return value & low_mask(bits);
    }
}
