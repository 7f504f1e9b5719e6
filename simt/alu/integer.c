/* Integer arithmetic. */
#include "simt/alu/opcode.h"

enum {
    HIGH = 1,      /* the upper half of a product, or the upper bytes for dp2a */
    NARROW = 2,    /* 24-bit factors */
    SUBTRACT = 4,  /* in a carry chain */
    MULTIPLY = 8,  /* in a carry chain */
    CARRY_IN = 16, /* the last source is the flag */
    CARRY_OUT = 32 /* the result is the flag */
};
enum { HALVES = 1, SUM = 2 };

static Exact exact(const Operands *x, uint64_t bits)
{
    return type_value(x->type, bits);
}

static uint64_t finish(const Operands *x, Exact value)
{
    return x->is.sat ? type_saturate(x->type, value) : (uint64_t)value;
}

static uint64_t add(const Operands *x)
{
    return finish(x, exact(x, x->a) + exact(x, x->b));
}

static uint64_t subtract(const Operands *x)
{
    return finish(x, exact(x, x->a) - exact(x, x->b));
}

static uint64_t product(const Operands *x)
{
    unsigned bits = x->variant & NARROW ? 24 : type_bits(x->type);
    unsigned __int128 a = exact(x, extend(x->a, bits, type_is_signed(x->type)));
    unsigned __int128 b = exact(x, extend(x->b, bits, type_is_signed(x->type)));
    unsigned shift = !(x->variant & HIGH) ? 0 : x->variant & NARROW ? 16 : bits;
    return (uint64_t)(a * b >> shift);
}

static uint64_t multiply_add(const Operands *x)
{
    return finish(x, exact(x, product(x)) + exact(x, x->c));
}

static uint64_t divide(const Operands *x)
{
    return x->b ? (uint64_t)(exact(x, x->a) / exact(x, x->b)) : UINT64_MAX;
}

static uint64_t remainder_of(const Operands *x)
{
    return x->b ? (uint64_t)(exact(x, x->a) % exact(x, x->b)) : UINT64_MAX;
}

static uint64_t negate(const Operands *x)
{
    return -x->a;
}

static uint64_t absolute(const Operands *x)
{
    return exact(x, x->a) < 0 ? -x->a : x->a;
}

static uint64_t minimum(const Operands *x)
{
    return exact(x, x->a) < exact(x, x->b) ? x->a : x->b;
}

static uint64_t maximum(const Operands *x)
{
    return exact(x, x->a) > exact(x, x->b) ? x->a : x->b;
}

static uint64_t add_distance(const Operands *x)
{
    return x->c + maximum(x) - minimum(x);
}

/* The distances between the bytes or halves of a and b, side by side or added to c. */
static uint64_t part_distances(const Operands *x)
{
    unsigned bits = x->variant & HALVES ? 16 : 8;
    uint64_t result = x->variant & SUM ? x->c : 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint64_t a = extend(x->a >> shift, bits, false), b = extend(x->b >> shift, bits, false);
        result += (a > b ? a - b : b - a) << (x->variant & SUM ? 0 : shift);
    }
    return result;
}

/* `count` parts of a, each with a byte of b. */
static uint64_t dot(const Operands *x, unsigned count, uint64_t b)
{
    unsigned bits = 32 / count;
    uint64_t sum = x->c;
    for (unsigned i = 0; i < count; i++)
        sum += extend(x->a >> bits * i, bits, type_is_signed(x->type)) *
               extend(b >> 8 * i, 8, type_is_signed(x->from));
    return sum;
}

static uint64_t dot4(const Operands *x)
{
    return dot(x, 4, x->b);
}

static uint64_t dot2(const Operands *x)
{
    return dot(x, 2, x->variant & HIGH ? x->b >> 16 : x->b);
}

/* As in the hardware, subtracting adds the complement, so a set flag means "no borrow". */
static uint64_t chain(const Operands *x)
{
    bool multiplies = x->variant & MULTIPLY, subtracts = x->variant & SUBTRACT;
    uint64_t mask = low_mask(type_bits(x->type));
    uint64_t left = multiplies ? product(x) : x->a;
    uint64_t right = multiplies ? x->c : subtracts ? ~x->b : x->b;
    uint64_t carry = x->variant & CARRY_IN ? (multiplies ? x->e : x->c) & 1 : subtracts;
    Exact sum = (Exact)(left & mask) + (right & mask) + carry;
    return (uint64_t)(x->variant & CARRY_OUT ? sum >> type_bits(x->type) : sum);
}

/* The rows for a carry chain: the instructions that start it, go on with it and end it. */
#define CHAIN(first, next, sources, variant)                                                    \
    { first ".cc", IS_32 | IS_64, IS_NONE, "T" sources, chain, variant },                       \
        { first ".cc.carry", IS_32 | IS_64, IS_NONE, "U" sources, chain, variant | CARRY_OUT }, \
        { next ".cc", IS_32 | IS_64, IS_NONE, "T" sources "U", chain, variant | CARRY_IN },     \
        { next ".cc.carry", IS_32 | IS_64, IS_NONE,                                             \
          "U" sources "U",  chain,         variant | CARRY_IN | CARRY_OUT },                    \
    {                                                                                           \
        next, IS_32 | IS_64, IS_NONE, "T" sources "U", chain, variant | CARRY_IN                \
    }

const AluOpcode integer_opcodes[] = {
    { "add", IS_INTEGER, IS_NONE, "TTT", add, 0 },
    { "sub", IS_INTEGER, IS_NONE, "TTT", subtract, 0 },
    { "mul.lo", IS_INTEGER, IS_NONE, "TTT", product, 0 },
    { "mul.hi", IS_INTEGER, IS_NONE, "TTT", product, HIGH },
    { "mul.wide", IS_16 | IS_32, IS_NONE, "WTT", product, 0 },
    { "mul24.lo", IS_32, IS_NONE, "TTT", product, NARROW },
    { "mul24.hi", IS_32, IS_NONE, "TTT", product, NARROW | HIGH },
    { "mad.lo", IS_INTEGER, IS_NONE, "TTTT", multiply_add, 0 },
    { "mad.hi", IS_INTEGER, IS_NONE, "TTTT", multiply_add, HIGH },
    { "mad.wide", IS_16 | IS_32, IS_NONE, "WTTW", multiply_add, 0 },
    { "mad24.lo", IS_32, IS_NONE, "TTTT", multiply_add, NARROW },
    { "mad24.hi", IS_32, IS_NONE, "TTTT", multiply_add, NARROW | HIGH },
    { "div", IS_INTEGER, IS_NONE, "TTT", divide, 0 },
    { "rem", IS_INTEGER, IS_NONE, "TTT", remainder_of, 0 },
    { "neg", IS_INTEGER, IS_NONE, "TT", negate, 0 },
    { "abs", IS_INTEGER, IS_NONE, "TT", absolute, 0 },
    { "min", IS_INTEGER, IS_NONE, "TTT", minimum, 0 },
    { "max", IS_INTEGER, IS_NONE, "TTT", maximum, 0 },
    { "sad", IS_INTEGER, IS_NONE, "TTTT", add_distance, 0 },
    { "vabsdiff4.u32", IS_U32, IS_U32, "TTTT", part_distances, 0 },
    { "vabsdiff4.u32.add", IS_U32, IS_U32, "TTTT", part_distances, SUM },
    { "vabsdiff2.u32", IS_U32, IS_U32, "TTTT", part_distances, HALVES },
    { "vabsdiff2.u32.add", IS_U32, IS_U32, "TTTT", part_distances, HALVES | SUM },
    { "dp4a", IS_32, IS_32, "UTFU", dot4, 0 },
    { "dp2a.lo", IS_32, IS_32, "UTFU", dot2, 0 },
    { "dp2a.hi", IS_32, IS_32, "UTFU", dot2, HIGH },
    CHAIN("add", "addc", "TT", 0),
    CHAIN("sub", "subc", "TT", SUBTRACT),
    CHAIN("mad.lo", "madc.lo", "TTT", MULTIPLY),
    CHAIN("mad.hi", "madc.hi", "TTT", MULTIPLY | HIGH),
    { 0 },
};
