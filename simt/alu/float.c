/* Floating-point arithmetic. Types narrower than f64 are worked in double precision, in such a way
 * that rounding that result once more is the same as rounding the exact one. */
#include "simt/alu/bits.h"
#include "simt/alu/opcode.h"

#include <fenv.h>
#include <math.h>

typedef enum {
    ADD,
    SUBTRACT,
    MULTIPLY,
    FUSED,
    DIVIDE,
    RECIPROCAL,
    ROOT,
    INVERSE_ROOT,
    SINE,
    COSINE,
    LOG_2,
    EXP_2,
    TANH,
    MINIMUM,
    MAXIMUM,
} Operation;

double float_source(const Operands *x, Type type, uint64_t bits)
{
    return format_value(type, x->is.ftz ? format_flush(type, bits) : bits);
}

/* Whether it is below the normal range even after rounding to full precision. */
static bool is_tiny(const Operands *x, double value)
{
    uint64_t doubled = format_round(x->type, 2 * value, x->is.rounding);
    return (doubled & ~format_sign_bit(x->type)) >> type_info[x->type].fraction_bits < 2;
}

uint64_t float_result(const Operands *x, double value)
{
    if (x->is.sat)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    if (x->is.relu && value <= 0)
        value = 0;
    if (x->is.ftz && is_tiny(x, value))
        value = copysign(0, value);
    uint64_t bits = format_round(x->type, value, x->is.rounding);
    if (x->is.satfinite && isinf(format_value(x->type, bits)))
        bits = format_round(x->type, copysign(0x1p1000, value), ROUND_ZERO);
    return bits;
}

static double source(const Operands *x, uint64_t bits)
{
    return float_source(x, x->type, bits);
}

static uint64_t result(const Operands *x, double value)
{
    if (x->type != TYPE_F64)
        return float_result(x, value);
    return x->variant == DIVIDE ? f64_result(value, x->a, x->b, 0)
                                : f64_result(value, x->b, x->c, x->a);
}

/* Rounds to odd: an inexact sum becomes the neighbour whose last bit is set. Rounding that again,
 * to a narrower format, gives what rounding the exact sum would. */
static double odd_sum(double a, double b, Rounding rounding)
{
    double sum = a + b;
    if (sum == 0 && rounding == ROUND_DOWN)
        return -(-a - b);
    double from_b = sum - a, lost = (a - (sum - from_b)) + (b - from_b);
    uint64_t bits = f64_bits(sum);
    if (!isfinite(sum) || lost == 0 || bits & 1)
        return sum;
    return f64_of((lost > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

static double in_double(Operation operation, double a, double b, double c)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case FUSED:
        return fma(a, b, c);
    case DIVIDE:
        return a / b;
    case RECIPROCAL:
        return 1 / a;
    case ROOT:
        return sqrt(a);
    case INVERSE_ROOT:
        return 1 / sqrt(a);
    case SINE:
        return sin(a);
    case COSINE:
        return cos(a);
    case LOG_2:
        return log2(a);
    case EXP_2:
        return exp2(a);
    default:
        return tanh(a);
    }
}

static double in_directed_double(Operation operation, double a, double b, double c,
                                 Rounding rounding)
{
    /* Volatile keeps the arithmetic between the two changes of mode. */
    const volatile double sources[] = { a, b, c };
    fesetround(rounding == ROUND_UP     ? FE_UPWARD
               : rounding == ROUND_DOWN ? FE_DOWNWARD
                                        : FE_TOWARDZERO);
    volatile double value = in_double(operation, sources[0], sources[1], sources[2]);
    fesetround(FE_TONEAREST);
    return value;
}

static uint64_t basic(const Operands *x)
{
    double a = source(x, x->a), b = source(x, x->b), c = source(x, x->c);
    Operation operation = (Operation)x->variant;
    Rounding rounding = x->is.rounding;
    if (x->type == TYPE_F64 && rounding != ROUND_NEAREST)
        return result(x, in_directed_double(operation, a, b, c, rounding));
    if (x->type != TYPE_F64 && operation == FUSED)
        return result(x, odd_sum(a * b, c, rounding));
    if (x->type != TYPE_F64 && (operation == ADD || operation == SUBTRACT))
        return result(x, odd_sum(a, operation == ADD ? b : -b, rounding));
    return result(x, in_double(operation, a, b, c));
}

/* A GPU multiplies by the reciprocal, and takes a subnormal reciprocal as zero. */
static uint64_t divide_quickly(const Operands *x)
{
    double a = source(x, x->a), b = source(x, x->b);
    return result(x, fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b);
}

/* We give the nearest value, which is within the hardware's stated error. With .ftz, f64 uses only
 * the upper word of the source and of the result. */
static uint64_t approximate(const Operands *x)
{
    if (x->type != TYPE_F64 || !x->is.ftz)
        return result(x, in_double((Operation)x->variant, source(x, x->a), 0, 0));
    double value = in_double((Operation)x->variant, source(x, x->a >> 32 << 32), 0, 0);
    return (isnan(value) ? ~SIGN_64 : float_result(x, value)) >> 32 << 32;
}

static uint64_t negate(const Operands *x)
{
    return result(x, -source(x, x->a));
}

static uint64_t absolute(const Operands *x)
{
    return result(x, fabs(source(x, x->a)));
}

static uint64_t copy_sign(const Operands *x)
{
    uint64_t sign = format_sign_bit(x->type);
    return (x->a & sign) | (x->b & ~sign);
}

static uint64_t extreme(const Operands *x)
{
    double a = source(x, x->a), b = source(x, x->b);
    if (isnan(a) || isnan(b))
        return result(x, x->is.nan ? NAN : isnan(a) ? b : a);
    bool a_is_less = a < b || (a == b && signbit(a));
    return result(x, a_is_less == (x->variant == MINIMUM) ? a : b);
}

const AluOpcode float_opcodes[] = {
    { "add", IS_FLOAT, IS_NONE, "TTT", basic, ADD },
    { "sub", IS_FLOAT, IS_NONE, "TTT", basic, SUBTRACT },
    { "mul", IS_FLOAT, IS_NONE, "TTT", basic, MULTIPLY },
    { "fma", IS_FLOAT, IS_NONE, "TTTT", basic, FUSED },
    { "mad", IS_REAL, IS_NONE, "TTTT", basic, FUSED },
    { "div", IS_REAL, IS_NONE, "TTT", basic, DIVIDE },
    { "div.full", IS_F32, IS_NONE, "TTT", basic, DIVIDE },
    { "div.approx", IS_F32, IS_NONE, "TTT", divide_quickly, 0 },
    { "rcp", IS_REAL, IS_NONE, "TT", basic, RECIPROCAL },
    { "sqrt", IS_REAL, IS_NONE, "TT", basic, ROOT },
    { "sqrt.approx", IS_F32, IS_NONE, "TT", basic, ROOT },
    { "rcp.approx", IS_REAL, IS_NONE, "TT", approximate, RECIPROCAL },
    { "rsqrt.approx", IS_REAL, IS_NONE, "TT", approximate, INVERSE_ROOT },
    { "sin.approx", IS_F32, IS_NONE, "TT", approximate, SINE },
    { "cos.approx", IS_F32, IS_NONE, "TT", approximate, COSINE },
    { "lg2.approx", IS_F32, IS_NONE, "TT", approximate, LOG_2 },
    { "ex2.approx", IS_F32 | IS_HALF, IS_NONE, "TT", approximate, EXP_2 },
    { "tanh.approx", IS_F32 | IS_HALF, IS_NONE, "TT", approximate, TANH },
    { "neg", IS_FLOAT, IS_NONE, "TT", negate, 0 },
    { "abs", IS_FLOAT, IS_NONE, "TT", absolute, 0 },
    { "copysign", IS_REAL, IS_NONE, "TTT", copy_sign, 0 },
    { "min", IS_FLOAT, IS_NONE, "TTT", extreme, MINIMUM },
    { "max", IS_FLOAT, IS_NONE, "TTT", extreme, MAXIMUM },
    { 0 },
};
