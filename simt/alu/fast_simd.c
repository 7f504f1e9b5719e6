#include "simt/alu/opcode.h"

#include "simt/alu/bits.h"

#include <math.h>

/* Integers are worked as 32-bit words and nothing branches, which is what vectorises. */

typedef struct {
    uint32_t low, high;
} Pair;

static inline uint32_t all_if(bool condition)
{
    return condition ? UINT32_MAX : 0;
}

static inline uint32_t sign_of(uint32_t a)
{
    return (uint32_t)((int32_t)a >> 31);
}

static inline uint32_t shl_32(uint32_t a, uint32_t count)
{
    return a << (count & 31) & all_if(count < 32);
}

static inline uint32_t shr_u32(uint32_t a, uint32_t count)
{
    return a >> (count & 31) & all_if(count < 32);
}

static inline uint32_t shr_s32(uint32_t a, uint32_t count)
{
    return (uint32_t)((int32_t)a >> (count < 31 ? count : 31));
}

static inline uint32_t high_u32(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

static inline uint32_t high_s32(uint32_t a, uint32_t b)
{
    return (uint32_t)((int64_t)(int32_t)a * (int32_t)b >> 32);
}

/* Dividing in double precision is exact enough: a quotient of 32-bit integers that is not whole
 * never rounds to a whole number. */
static inline uint32_t quotient_u32(uint32_t a, uint32_t b)
{
    return (uint32_t)((double)a / (double)(b + (b == 0)));
}

static inline uint32_t quotient_s32(uint32_t a, uint32_t b)
{
    uint32_t is_unit = all_if(b + 1 < 3);
    int32_t divisor = (int32_t)((b & ~is_unit) | (1 & is_unit));
    return (uint32_t)(int32_t)((double)(int32_t)a / divisor) * (b & is_unit ? b : 1);
}

static inline uint32_t truncate_s32(float a)
{
    float inside = a > -0x1p31F ? a : -0x1p31F;
    inside = a < 0x1p31F ? inside : 0;
    return (uint32_t)(int32_t)inside | (all_if(a >= 0x1p31F) >> 1);
}

/* Equal floats can differ only in the sign of zero, which their bits then settle. */
static inline uint32_t min_f32(float a, float b)
{
    uint32_t least = f32_result(a < b || b != b ? a : b);
    return least | (f32_bits(a) & all_if(a == b));
}

static inline uint32_t max_f32(float a, float b)
{
    uint32_t greatest = f32_result(a > b || b != b ? a : b);
    return greatest & (f32_bits(a) | all_if(a != b));
}

/* The product is exact in f32. The sum is rounded to odd, so that rounding it again to a narrower
 * type gives what one rounding would. */
static inline uint32_t fma_f16(uint32_t a, uint32_t b, uint32_t c)
{
    float product = f16_of(a) * f16_of(b), sum = product + f16_of(c), from_c = sum - product;
    float lost = (product - (sum - from_c)) + (f16_of(c) - from_c);
    uint32_t inexact = (lost < 0) | (lost > 0), inward = (f32_bits(lost) ^ f32_bits(sum)) >> 31;
    return f16_result(f32_of((f32_bits(sum) - (inexact & inward)) | inexact));
}

static inline Pair pair(uint32_t low, uint32_t high)
{
    return (Pair){ low, high };
}

static inline Pair halves(uint64_t bits)
{
    return pair((uint32_t)bits, (uint32_t)(bits >> 32));
}

static inline Pair pair_if(bool condition, Pair a, Pair b)
{
    uint32_t mask = all_if(condition);
    return pair((a.low & mask) | (b.low & ~mask), (a.high & mask) | (b.high & ~mask));
}

static inline Pair add_64(Pair a, Pair b)
{
    return pair(a.low + b.low, a.high + b.high + (a.low + b.low < a.low));
}

static inline Pair sub_64(Pair a, Pair b)
{
    return pair(a.low - b.low, a.high - b.high - (a.low < b.low));
}

static inline Pair mul_64(Pair a, Pair b)
{
    return pair(a.low * b.low, high_u32(a.low, b.low) + a.low * b.high + a.high * b.low);
}

/* A count below zero wraps round to one that shifts everything out. */
static inline Pair shl_64(Pair a, uint32_t count)
{
    return pair(shl_32(a.low, count),
                shl_32(a.high, count) | shr_u32(a.low, 32 - count) | shl_32(a.low, count - 32));
}

static inline Pair shr_u64(Pair a, uint32_t count)
{
    return pair(shr_u32(a.low, count) | shl_32(a.high, 32 - count) | shr_u32(a.high, count - 32),
                shr_u32(a.high, count));
}

static inline Pair flip(Pair a, uint32_t mask)
{
    return pair(a.low ^ mask, a.high ^ mask);
}

static inline Pair shr_s64(Pair a, uint32_t count)
{
    return flip(shr_u64(flip(a, sign_of(a.high)), count), sign_of(a.high));
}

static inline bool equal_64(Pair a, Pair b)
{
    return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
}

static inline bool less_u64(Pair a, Pair b)
{
    return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

static inline bool less_s64(Pair a, Pair b)
{
    return less_u64(pair(a.low, a.high ^ SIGN_32), pair(b.low, b.high ^ SIGN_32));
}

/* A source of the current lane, as each type. */
#define U(x) (x)->lane[l]
#define S(x) (int32_t) U(x)
#define U16(x) (U(x) & 0xffff)
#define S16(x) (int32_t)(int16_t) U(x)
#define F(x) f32_of(U(x))
#define H(x) f16_of(U(x))
#define UPPER(x) f16_of(U(x) >> 16)
#define P(x) pair(U(x), U((x) + 1))
#define U64(x) ((uint64_t)U((x) + 1) << 32 | U(x))
#define D(x) f64_of(U64(x))

/* clang-format off */
#define ORDERINGS(X, id, types, V)                                   \
    X(lt_##id, "setp.lt", types, IS_NONE, all_if(V(a) < V(b)))       \
    X(le_##id, "setp.le", types, IS_NONE, all_if(V(a) <= V(b)))      \
    X(gt_##id, "setp.gt", types, IS_NONE, all_if(V(a) > V(b)))       \
    X(ge_##id, "setp.ge", types, IS_NONE, all_if(V(a) >= V(b)))

#define ORDERINGS_64(X, id, types, less)                             \
    X(lt_##id, "setp.lt", types, IS_NONE, all_if(less(P(a), P(b))))  \
    X(le_##id, "setp.le", types, IS_NONE, ~all_if(less(P(b), P(a)))) \
    X(gt_##id, "setp.gt", types, IS_NONE, all_if(less(P(b), P(a))))  \
    X(ge_##id, "setp.ge", types, IS_NONE, ~all_if(less(P(a), P(b))))

/*    id         spelling    types    second type, result */
#define WORD_OPS(X)                                                                              \
    X(add,       "add",      IS_32,   IS_NONE, U(a) + U(b))                                      \
    X(sub,       "sub",      IS_32,   IS_NONE, U(a) - U(b))                                      \
    X(mul,       "mul.lo",   IS_32,   IS_NONE, U(a) * U(b))                                      \
    X(mad,       "mad.lo",   IS_32,   IS_NONE, U(a) * U(b) + U(c))                               \
    X(hi_u32,    "mul.hi",   IS_U32,  IS_NONE, high_u32(U(a), U(b)))                             \
    X(hi_s32,    "mul.hi",   IS_S32,  IS_NONE, high_s32(U(a), U(b)))                             \
    X(div_u32,   "div",      IS_U32,  IS_NONE, quotient_u32(U(a), U(b)) | all_if(!U(b)))         \
    X(div_s32,   "div",      IS_S32,  IS_NONE, quotient_s32(U(a), U(b)) | all_if(!U(b)))         \
    X(rem_u32,   "rem",      IS_U32,  IS_NONE,                                                   \
      (U(a) - quotient_u32(U(a), U(b)) * U(b)) | all_if(!U(b)))                                  \
    X(rem_s32,   "rem",      IS_S32,  IS_NONE,                                                   \
      (U(a) - quotient_s32(U(a), U(b)) * U(b)) | all_if(!U(b)))                                  \
    X(neg,       "neg",      IS_S32,  IS_NONE, -U(a))                                            \
    X(abs,       "abs",      IS_S32,  IS_NONE, S(a) < 0 ? -U(a) : U(a))                          \
    X(min_u32,   "min",      IS_U32,  IS_NONE, U(a) < U(b) ? U(a) : U(b))                        \
    X(max_u32,   "max",      IS_U32,  IS_NONE, U(a) > U(b) ? U(a) : U(b))                        \
    X(min_s32,   "min",      IS_S32,  IS_NONE, S(a) < S(b) ? S(a) : S(b))                        \
    X(max_s32,   "max",      IS_S32,  IS_NONE, S(a) > S(b) ? S(a) : S(b))                        \
    X(and,       "and",      IS_32 | IS_PRED, IS_NONE, U(a) & U(b))                              \
    X(or,        "or",       IS_32 | IS_PRED, IS_NONE, U(a) | U(b))                              \
    X(xor,       "xor",      IS_32 | IS_PRED, IS_NONE, U(a) ^ U(b))                              \
    X(not,       "not",      IS_32 | IS_PRED, IS_NONE, ~U(a))                                    \
    X(shl,       "shl",      IS_32,   IS_NONE, shl_32(U(a), U(b)))                               \
    X(shr_u32,   "shr",      IS_U32 | IS_B32, IS_NONE, shr_u32(U(a), U(b)))                      \
    X(shr_s32,   "shr",      IS_S32,  IS_NONE, shr_s32(U(a), U(b)))                              \
    X(bfe,       "bfe",      IS_U32,  IS_NONE,                                                   \
      shr_u32(U(a), U(b) & 0xff) & ~shl_32(UINT32_MAX, U(c) & 0xff))                             \
    X(bfi,       "bfi",      IS_B32,  IS_NONE,                                                   \
      U(b) ^ ((U(b) ^ shl_32(U(a), U(c) & 0xff)) &                                               \
              shl_32(~shl_32(UINT32_MAX, U(e) & 0xff), U(c) & 0xff)))                            \
    X(eq,        "setp.eq",  IS_32,   IS_NONE, all_if(U(a) == U(b)))                             \
    X(ne,        "setp.ne",  IS_32,   IS_NONE, all_if(U(a) != U(b)))                             \
    ORDERINGS(X, u32, IS_U32, U)                                                                 \
    ORDERINGS(X, s32, IS_S32, S)                                                                 \
    X(eq_64,     "setp.eq",  IS_64,   IS_NONE, all_if(equal_64(P(a), P(b))))                     \
    X(ne_64,     "setp.ne",  IS_64,   IS_NONE, ~all_if(equal_64(P(a), P(b))))                    \
    ORDERINGS_64(X, u64, IS_U64, less_u64)                                                       \
    ORDERINGS_64(X, s64, IS_S64, less_s64)                                                       \
    X(add_s16,   "add",      IS_S16,  IS_NONE, (int16_t)(U(a) + U(b)))                           \
    X(sub_s16,   "sub",      IS_S16,  IS_NONE, (int16_t)(U(a) - U(b)))                           \
    X(mul_s16,   "mul.lo",   IS_S16,  IS_NONE, (int16_t)(U(a) * U(b)))                           \
    X(wide_u16,  "mul.wide", IS_U16,  IS_NONE, U16(a) * U16(b))                                  \
    X(wide_s16,  "mul.wide", IS_S16,  IS_NONE, S16(a) * S16(b))                                  \
    X(and_16,    "and",      IS_B16,  IS_NONE, U16(a) & U16(b))                                  \
    X(or_16,     "or",       IS_B16,  IS_NONE, U16(a) | U16(b))                                  \
    X(xor_16,    "xor",      IS_B16,  IS_NONE, U16(a) ^ U16(b))                                  \
    X(shl_16,    "shl",      IS_B16,  IS_NONE, shl_32(U(a), U(b)) & 0xffff)                      \
    X(shr_u16,   "shr",      IS_U16,  IS_NONE, shr_u32(U16(a), U(b)))                            \
    X(shr_s16,   "shr",      IS_S16,  IS_NONE, shr_s32(S16(a), U(b)))                            \
    X(eq_16,     "setp.eq",  IS_16,   IS_NONE, all_if(U16(a) == U16(b)))                         \
    X(ne_16,     "setp.ne",  IS_16,   IS_NONE, all_if(U16(a) != U16(b)))                         \
    X(add_f32,   "add",      IS_F32,  IS_NONE, f32_result(F(a) + F(b)))                          \
    X(sub_f32,   "sub",      IS_F32,  IS_NONE, f32_result(F(a) - F(b)))                          \
    X(mul_f32,   "mul",      IS_F32,  IS_NONE, f32_result(F(a) * F(b)))                          \
    X(fma_f32,   "fma",      IS_F32,  IS_NONE, f32_result(fmaf(F(a), F(b), F(c))))               \
    X(div_f32,   "div",      IS_F32,  IS_NONE, f32_result(F(a) / F(b)))                          \
    X(rcp_f32,   "rcp",      IS_F32,  IS_NONE, f32_result(1 / F(a)))                             \
    X(sqrt_f32,  "sqrt",     IS_F32,  IS_NONE, f32_result(sqrtf(F(a))))                          \
    X(neg_f32,   "neg",      IS_F32,  IS_NONE, f32_result(-F(a)))                                \
    X(abs_f32,   "abs",      IS_F32,  IS_NONE, f32_result(fabsf(F(a))))                          \
    X(min_f32,   "min",      IS_F32,  IS_NONE, min_f32(F(a), F(b)))                              \
    X(max_f32,   "max",      IS_F32,  IS_NONE, max_f32(F(a), F(b)))                              \
    X(eq_f32,    "setp.eq",  IS_F32,  IS_NONE, all_if(F(a) == F(b)))                             \
    X(neu_f32,   "setp.neu", IS_F32,  IS_NONE, all_if(F(a) != F(b)))                             \
    ORDERINGS(X, f32, IS_F32, F)                                                                 \
    X(ltu_f32,   "setp.ltu", IS_F32,  IS_NONE, ~all_if(F(a) >= F(b)))                            \
    X(leu_f32,   "setp.leu", IS_F32,  IS_NONE, ~all_if(F(a) > F(b)))                             \
    X(gtu_f32,   "setp.gtu", IS_F32,  IS_NONE, ~all_if(F(a) <= F(b)))                            \
    X(geu_f32,   "setp.geu", IS_F32,  IS_NONE, ~all_if(F(a) < F(b)))                             \
    X(add_f16,   "add",      IS_F16,  IS_NONE, f16_result(H(a) + H(b)))                          \
    X(sub_f16,   "sub",      IS_F16,  IS_NONE, f16_result(H(a) - H(b)))                          \
    X(mul_f16,   "mul",      IS_F16,  IS_NONE, f16_result(H(a) * H(b)))                          \
    X(fma_f16,   "fma",      IS_F16,  IS_NONE, fma_f16(U(a), U(b), U(c)))                        \
    X(add_f16x2, "add",      IS_F16X2, IS_NONE,                                                  \
      f16_result(UPPER(a) + UPPER(b)) << 16 | f16_result(H(a) + H(b)))                           \
    X(mul_f16x2, "mul",      IS_F16X2, IS_NONE,                                                  \
      f16_result(UPPER(a) * UPPER(b)) << 16 | f16_result(H(a) * H(b)))                           \
    X(fma_f16x2, "fma",      IS_F16X2, IS_NONE,                                                  \
      fma_f16(U(a) >> 16, U(b) >> 16, U(c) >> 16) << 16 | fma_f16(U(a), U(b), U(c)))             \
    X(f32_f64,   "cvt",      IS_F32,  IS_F64,  f32_bits((float)D(a)))                            \
    X(f32_bf16,  "cvt",      IS_F32,  IS_BF16, U(a) << 16)                                       \
    X(word,      "cvt",      IS_32,   IS_32 | IS_64, U(a))                                       \
    X(from_u16,  "cvt",      IS_32,   IS_U16,  U16(a))                                           \
    X(from_s16,  "cvt",      IS_32,   IS_S16,  S16(a))                                           \
    X(from_u8,   "cvt",      IS_16 | IS_32, IS_U8, U(a) & 0xff)                                  \
    X(from_s8,   "cvt",      IS_S16 | IS_32, IS_S8, (U(a) & 0x7f) - (U(a) & 0x80))               \
    X(to_u16,    "cvt",      IS_U16,  IS_INTEGER, U16(a))                                        \
    X(f32_s32,   "cvt",      IS_F32,  IS_S32,  f32_bits((float)S(a)))                            \
    X(f32_u32,   "cvt",      IS_F32,  IS_U32,  f32_bits((float)U(a)))                            \
    X(s32_f32,   "cvt.rzi",  IS_S32,  IS_F32,  truncate_s32(F(a)))                               \
    X(f32_f16,   "cvt",      IS_F32,  IS_F16,  f32_result(H(a)))                                 \
    X(f16_f32,   "cvt",      IS_F16,  IS_F32,  f16_result(F(a)))                                 \
    X(bf16_f32,  "cvt",      IS_BF16, IS_F32,  bf16_result(F(a)))                                \
    X(f16x2,     "cvt",      IS_F16X2, IS_F32, f16_result(F(a)) << 16 | f16_result(F(b)))        \
    X(bf16x2,    "cvt",      IS_BF16X2, IS_F32, bf16_result(F(a)) << 16 | bf16_result(F(b)))     \
    X(tf32,      "cvt.rna",  IS_TF32, IS_F32,  tf32_result(U(a)))

#define PAIR_OPS(X)                                                                              \
    X(add_64,    "add",      IS_64,   IS_NONE, add_64(P(a), P(b)))                               \
    X(sub_64,    "sub",      IS_64,   IS_NONE, sub_64(P(a), P(b)))                               \
    X(mul_64,    "mul.lo",   IS_64,   IS_NONE, mul_64(P(a), P(b)))                               \
    X(mad_64,    "mad.lo",   IS_64,   IS_NONE, add_64(mul_64(P(a), P(b)), P(c)))                 \
    X(wide_u32,  "mul.wide", IS_U32,  IS_NONE, pair(U(a) * U(b), high_u32(U(a), U(b))))          \
    X(wide_s32,  "mul.wide", IS_S32,  IS_NONE, pair(U(a) * U(b), high_s32(U(a), U(b))))          \
    X(mad_u32,   "mad.wide", IS_U32,  IS_NONE,                                                   \
      add_64(pair(U(a) * U(b), high_u32(U(a), U(b))), P(c)))                                     \
    X(mad_s32,   "mad.wide", IS_S32,  IS_NONE,                                                   \
      add_64(pair(U(a) * U(b), high_s32(U(a), U(b))), P(c)))                                     \
    X(neg_64,    "neg",      IS_S64,  IS_NONE, sub_64(pair(0, 0), P(a)))                         \
    X(min_u64,   "min",      IS_U64,  IS_NONE, pair_if(less_u64(P(a), P(b)), P(a), P(b)))        \
    X(max_u64,   "max",      IS_U64,  IS_NONE, pair_if(less_u64(P(a), P(b)), P(b), P(a)))        \
    X(min_s64,   "min",      IS_S64,  IS_NONE, pair_if(less_s64(P(a), P(b)), P(a), P(b)))        \
    X(max_s64,   "max",      IS_S64,  IS_NONE, pair_if(less_s64(P(a), P(b)), P(b), P(a)))        \
    X(and_64,    "and",      IS_64,   IS_NONE, pair(U(a) & U(b), U(a + 1) & U(b + 1)))           \
    X(or_64,     "or",       IS_64,   IS_NONE, pair(U(a) | U(b), U(a + 1) | U(b + 1)))           \
    X(xor_64,    "xor",      IS_64,   IS_NONE, pair(U(a) ^ U(b), U(a + 1) ^ U(b + 1)))           \
    X(not_64,    "not",      IS_64,   IS_NONE, flip(P(a), UINT32_MAX))                           \
    X(shl_64,    "shl",      IS_64,   IS_NONE, shl_64(P(a), U(b)))                               \
    X(shr_u64,   "shr",      IS_U64 | IS_B64, IS_NONE, shr_u64(P(a), U(b)))                      \
    X(shr_s64,   "shr",      IS_S64,  IS_NONE, shr_s64(P(a), U(b)))                              \
    X(add_f64,   "add",      IS_F64,  IS_NONE,                                                   \
      halves(f64_result(D(a) + D(b), U64(b), 0, U64(a))))                                        \
    X(sub_f64,   "sub",      IS_F64,  IS_NONE,                                                   \
      halves(f64_result(D(a) - D(b), U64(b), 0, U64(a))))                                        \
    X(mul_f64,   "mul",      IS_F64,  IS_NONE,                                                   \
      halves(f64_result(D(a) * D(b), U64(b), 0, U64(a))))                                        \
    X(fma_f64,   "fma",      IS_F64,  IS_NONE,                                                   \
      halves(f64_result(fma(D(a), D(b), D(c)), U64(b), U64(c), U64(a))))                         \
    X(f64_f32,   "cvt",      IS_F64,  IS_F32,  halves(f64_bits(F(a))))                           \
    X(copy_64,   "cvt",      IS_64,   IS_64,   P(a))                                             \
    X(widen_u32, "cvt",      IS_64,   IS_U32,  pair(U(a), 0))                                    \
    X(widen_s32, "cvt",      IS_64,   IS_S32,  pair(U(a), sign_of(U(a))))                        \
    X(widen_u16, "cvt",      IS_64,   IS_U16,  pair(U16(a), 0))

/* No lane touches another's words, though `d` may be a source. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define LOOP(id, statements)                                                                     \
    static void run_##id(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c,               \
                         const Lanes *e, uint32_t flags)                                         \
    {                                                                                            \
        (void)b, (void)c, (void)e, (void)flags;                                                  \
        INDEPENDENT EACH_LANE (l) { statements }                                                 \
    }
#define AS_WORD_LOOP(id, spelling, types, from, result) LOOP(id, U(d) = (uint32_t)(result);)
#define AS_PAIR_LOOP(id, spelling, types, from, result)                                          \
    LOOP(id, Pair value = result; U(d) = value.low; U(d + 1) = value.high;)
#define AS_ROW(id, spelling, types, from, result) { spelling, types, from, run_##id },

WORD_OPS(AS_WORD_LOOP)
PAIR_OPS(AS_PAIR_LOOP)

FastOps ISA_NAME(fast_ops) = { WORD_OPS(AS_ROW) PAIR_OPS(AS_ROW) { 0 } };
/* clang-format on */
