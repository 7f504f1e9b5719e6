/* Comparisons, tests and selection. */
#include "simt/alu/opcode.h"

#include <math.h>

enum { ALONE, WITH_AND, WITH_OR, WITH_XOR };
enum { ZERO = 1, SUBNORMAL = 2, NORMAL = 4, INFINITE = 8, NOT_A_NUMBER = 16 };

static unsigned outcome(const Operands *x, Type type, uint64_t a, uint64_t b)
{
    if (type_in(type, IS_FLOAT)) {
        double left = float_source(x, type, a), right = float_source(x, type, b);
        if (isunordered(left, right))
            return IF_UNORDERED;
        return left < right ? IF_LESS : left > right ? IF_GREATER : IF_EQUAL;
    }
    return a == b ? IF_EQUAL : type_value(type, a) < type_value(type, b) ? IF_LESS : IF_GREATER;
}

static bool holds(const Operands *x, Type type)
{
    bool compared = outcome(x, type, x->a, x->b) & x->is.comparison, other = x->c;
    switch (x->variant) {
    case WITH_AND:
        return compared && other;
    case WITH_OR:
        return compared || other;
    case WITH_XOR:
        return compared != other;
    default:
        return compared;
    }
}

static uint64_t set_predicate(const Operands *x)
{
    return holds(x, x->type);
}

static uint64_t set_value(const Operands *x)
{
    if (!holds(x, x->from))
        return 0;
    return type_in(x->type, IS_FLOAT) ? format_round(x->type, 1, ROUND_NEAREST) : UINT64_MAX;
}

static uint64_t select_by_sign(const Operands *x)
{
    return outcome(x, x->from, x->c, 0) & (IF_GREATER | IF_EQUAL) ? x->a : x->b;
}

static uint64_t test_class(const Operands *x)
{
    double value = format_value(x->type, x->a);
    if (!isfinite(value))
        return (x->variant & (isnan(value) ? NOT_A_NUMBER : INFINITE)) != 0;
    int class = value == 0 ? ZERO : format_flush(x->type, x->a) == x->a ? NORMAL : SUBNORMAL;
    return (x->variant & class) != 0;
}

/* setp on a packed type compares each half apart, so its two results are independent. */
enum { COMPARED = IS_INTEGER | IS_FLOAT, UNPACKED = COMPARED & ~IS_PACKED };

const AluOpcode compare_opcodes[] = {
    { "setp", UNPACKED, IS_NONE, "PTT", set_predicate, ALONE },
    { "setp.and", UNPACKED, IS_NONE, "PTTP", set_predicate, WITH_AND },
    { "setp.or", UNPACKED, IS_NONE, "PTTP", set_predicate, WITH_OR },
    { "setp.xor", UNPACKED, IS_NONE, "PTTP", set_predicate, WITH_XOR },
    { "set", COMPARED, COMPARED, "TFF", set_value, ALONE },
    { "set.and", COMPARED, COMPARED, "TFFP", set_value, WITH_AND },
    { "set.or", COMPARED, COMPARED, "TFFP", set_value, WITH_OR },
    { "set.xor", COMPARED, COMPARED, "TFFP", set_value, WITH_XOR },
    { "slct", IS_INTEGER | IS_REAL, IS_S32 | IS_F32, "TTTF", select_by_sign, 0 },
    { "testp.finite", IS_REAL, IS_NONE, "PT", test_class, ZERO | SUBNORMAL | NORMAL },
    { "testp.infinite", IS_REAL, IS_NONE, "PT", test_class, INFINITE },
    { "testp.number", IS_REAL, IS_NONE, "PT", test_class, ~NOT_A_NUMBER },
    { "testp.notanumber", IS_REAL, IS_NONE, "PT", test_class, NOT_A_NUMBER },
    { "testp.normal", IS_REAL, IS_NONE, "PT", test_class, ZERO | NORMAL },
    { "testp.subnormal", IS_REAL, IS_NONE, "PT", test_class, SUBNORMAL },
    { 0 },
};
