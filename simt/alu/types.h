/* PTX's scalar and packed types. */
#pragma once

#include "simt/alu/alu.h"

/*    id      spelling  bits class      signed exponent and fraction bits; a packed type's half */
#define TYPES(X)                                       \
    X(PRED, "pred", 1, ALU_PRED, false, 0, 0, PRED)    \
    X(B8, "b8", 8, ALU_INT, false, 0, 0, B8)           \
    X(B16, "b16", 16, ALU_INT, false, 0, 0, B16)       \
    X(B32, "b32", 32, ALU_INT, false, 0, 0, B32)       \
    X(B64, "b64", 64, ALU_INT, false, 0, 0, B64)       \
    X(U8, "u8", 8, ALU_INT, false, 0, 0, U8)           \
    X(U16, "u16", 16, ALU_INT, false, 0, 0, U16)       \
    X(U32, "u32", 32, ALU_INT, false, 0, 0, U32)       \
    X(U64, "u64", 64, ALU_INT, false, 0, 0, U64)       \
    X(S8, "s8", 8, ALU_INT, true, 0, 0, S8)            \
    X(S16, "s16", 16, ALU_INT, true, 0, 0, S16)        \
    X(S32, "s32", 32, ALU_INT, true, 0, 0, S32)        \
    X(S64, "s64", 64, ALU_INT, true, 0, 0, S64)        \
    X(F16, "f16", 16, ALU_FLOAT, false, 5, 10, F16)    \
    X(BF16, "bf16", 16, ALU_FLOAT, false, 8, 7, BF16)  \
    X(TF32, "tf32", 32, ALU_FLOAT, false, 8, 10, TF32) \
    X(F32, "f32", 32, ALU_FLOAT, false, 8, 23, F32)    \
    X(F64, "f64", 64, ALU_FLOAT, false, 11, 52, F64)   \
    X(F16X2, "f16x2", 32, ALU_FLOAT, false, 0, 0, F16) \
    X(BF16X2, "bf16x2", 32, ALU_FLOAT, false, 0, 0, BF16)

#define AS_ENUM(id, ...) TYPE_##id,
typedef enum { TYPE_NONE, TYPES(AS_ENUM) TYPE_COUNT } Type;
#undef AS_ENUM

/* Sets of types, one bit each. */
#define AS_SET(id, ...) IS_##id = 1 << TYPE_##id,
enum {
    IS_NONE = 1 << TYPE_NONE,
    TYPES(AS_SET)

        IS_8 = IS_B8 | IS_U8 | IS_S8,
    IS_16 = IS_B16 | IS_U16 | IS_S16,
    IS_32 = IS_B32 | IS_U32 | IS_S32,
    IS_64 = IS_B64 | IS_U64 | IS_S64,
    IS_INTEGER = IS_16 | IS_32 | IS_64,
    IS_PACKED = IS_F16X2 | IS_BF16X2,
    IS_HALF = IS_F16 | IS_BF16 | IS_PACKED,
    IS_REAL = IS_F32 | IS_F64,
    IS_FLOAT = IS_HALF | IS_REAL,
    IS_SCALAR = IS_8 | IS_INTEGER | IS_F16 | IS_BF16 | IS_REAL,
};
#undef AS_SET

typedef struct {
    const char *name;
    AluType operand;
    uint8_t exponent_bits, fraction_bits;
    Type element; /* itself, unless it is packed */
} TypeInfo;

extern const TypeInfo type_info[TYPE_COUNT];

/* TYPE_NONE if `name` is no type. */
Type type_named(const char *name);

static inline bool type_in(Type type, uint32_t set)
{
    return set >> type & 1;
}

static inline unsigned type_bits(Type type)
{
    return type_info[type].operand.bits;
}

static inline bool type_is_signed(Type type)
{
    return type_info[type].operand.is_signed;
}

static inline uint64_t low_mask(uint64_t bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* The low `bits` of `value` (1 to 64), extended to 64. */
static inline uint64_t extend(uint64_t value, unsigned bits, bool is_signed)
{
    unsigned spare = (64 - bits) & 63;
    return is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
}

/* Wide enough for any integer operand, or the sum of two. */
typedef __int128 Exact;

/* The number that an extended integer operand stands for. */
static inline Exact type_value(Type type, uint64_t bits)
{
    return type_is_signed(type) ? (Exact)(int64_t)bits : (Exact)bits;
}

/* The value of an integer type that is nearest to `value`. */
uint64_t type_saturate(Type type, Exact value);
