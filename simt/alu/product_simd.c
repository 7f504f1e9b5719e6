/* The product on matrix cores. Floating products are exact. Within a block, they and the
 * accumulator are each cut off 25 binary places below the largest exponent among them, and then
 * added exactly. That sum is truncated to f32, or rounded to the nearest f16. */
#include "simt/alu/bits.h"
#include "simt/alu/fragment.h"

#include <glib.h>
#include <math.h>

enum {
    MAX_ELEMENTS = 512,
    UPPER = 64,
    WIDTH = 16,
    PLACES = 25,
    LOWEST_TOP = -133,
    NO_EXPONENT = -1000
};

/* A matrix out of its fragment; an f64 has its upper word UPPER further on. */
typedef struct {
    _Alignas(64) uint32_t at[MAX_ELEMENTS];
} Matrix;

/* We work on x * y + sum: `sum` has `rows` rows of `columns`, and x and y share
 * `depth`. To make the rows long enough for vectors, x and y may be B and A transposed. */
typedef struct {
    unsigned rows, columns, depth;
    Type x_type, y_type;
    Matrix x, y, sum;
} ProductOperands;

static unsigned index_of(const MatrixFragment *fragment, bool transposed, MatrixPlace place)
{
    return transposed ? place.column * fragment->rows + place.row
                      : place.row * fragment->columns + place.column;
}

static Lanes lane_indices(const MatrixFragment *fragment, bool transposed)
{
    Lanes indices;
    EACH_LANE (l)
        indices.lane[l] = index_of(fragment, transposed, fragment_lane_place(fragment, l));
    return indices;
}

/* A narrow element lands in the low bits of its word, under its neighbours. */
static void unpack(Matrix *matrix, const MatrixFragment *fragment, bool transposed,
                   const Lanes *words)
{
    Lanes indices = lane_indices(fragment, transposed);
    unsigned size = fragment->element_bytes;
    unsigned bytes = fragment->rows * fragment->columns * size / WARP_SIZE;
    for (unsigned byte = 0; byte < bytes; byte += MIN(size, 4)) {
        uint32_t *to =
            matrix->at + byte % size / 4 * UPPER +
            index_of(fragment, transposed, fragment_element_place(fragment, byte / size));
        EACH_LANE (l)
            to[indices.lane[l]] = words[byte / 4].lane[l] >> byte % 4 * 8;
    }
}

static void pack(Lanes *words, const MatrixFragment *fragment, bool transposed,
                 const Matrix *matrix)
{
    Lanes indices = lane_indices(fragment, transposed);
    unsigned size = fragment->element_bytes;
    memset(words, 0, fragment->n_words * sizeof *words);
    for (unsigned byte = 0; byte < fragment->n_words * 4U; byte += MIN(size, 4)) {
        const uint32_t *from =
            matrix->at + byte % size / 4 * UPPER +
            index_of(fragment, transposed, fragment_element_place(fragment, byte / size));
        EACH_LANE (l)
            words[byte / 4].lane[l] |= from[indices.lane[l]] << byte % 4 * 8;
    }
}

static uint64_t element_f64(const Matrix *matrix, unsigned index)
{
    return (uint64_t)matrix->at[UPPER + index] << 32 | matrix->at[index];
}

static void multiply_f64(ProductOperands *p)
{
    for (unsigned i = 0; i < p->rows * p->columns; i++) {
        uint64_t bits = element_f64(&p->sum, i);
        for (unsigned k = 0; k < p->depth; k++) {
            uint64_t x = element_f64(&p->x, i / p->columns * p->depth + k);
            uint64_t y = element_f64(&p->y, k * p->columns + i % p->columns);
            bits = f64_result(fma(f64_of(x), f64_of(y), f64_of(bits)), y, bits, x);
        }
        p->sum.at[i] = (uint32_t)bits;
        p->sum.at[UPPER + i] = (uint32_t)(bits >> 32);
    }
}

static void extend_bytes(Matrix *matrix, unsigned count, Type type)
{
    uint32_t sign = type == TYPE_S8 ? 0x80 : 0;
    for (unsigned i = 0; i < count; i++)
        matrix->at[i] = ((matrix->at[i] & 0xff) ^ sign) - sign;
}

static void multiply_bytes(ProductOperands *p, bool saturates)
{
    extend_bytes(&p->x, p->rows * p->depth, p->x_type);
    extend_bytes(&p->y, p->depth * p->columns, p->y_type);
    for (size_t i = 0; i < p->rows * p->columns; i += 8) {
        const uint32_t *x = p->x.at + i / p->columns * p->depth, *y = p->y.at + i % p->columns;
        uint32_t dot[8] = { 0 };
        for (size_t k = 0; k < p->depth; k++)
            for (size_t j = 0; j < 8; j++)
                dot[j] += x[k] * y[k * p->columns + j];
        for (size_t j = 0; j < 8; j++) {
            int64_t sum = (int64_t)(int32_t)p->sum.at[i + j] + (int32_t)dot[j];
            p->sum.at[i + j] = (uint32_t)(saturates ? CLAMP(sum, INT32_MIN, INT32_MAX) : sum);
        }
    }
}

/* Makes the elements f32. Returns whether all are finite. */
static bool widen(Matrix *matrix, unsigned count, Type type)
{
    uint32_t special = 0, *at = matrix->at;
    unsigned shift = type == TYPE_BF16 ? 16 : 0;
    uint32_t kept = type == TYPE_TF32 ? ~0x1fffU : UINT32_MAX;
    for (size_t i = 0; type == TYPE_F16 && i < count; i++)
        at[i] = f32_bits(f16_of(at[i]));
    for (size_t i = 0; i < count; i++) {
        at[i] = at[i] << shift & kept;
        special |= (at[i] & INFINITY_32) == INFINITY_32;
    }
    return !special;
}

/* Each element as digits * 2^exponent. The digits are under 2, and under 1 if subnormal. */
typedef struct {
    _Alignas(64) float digits[MAX_ELEMENTS];
    int32_t exponent[MAX_ELEMENTS];
} Split;

/* 0 below the normal range. */
static inline float power_of_two(int32_t exponent)
{
    return f32_of((uint32_t)MAX(exponent + 127, 0) << 23);
}

static void split(Split *parts, const Matrix *matrix, unsigned count, Type type)
{
    int32_t lowest = type == TYPE_F16 ? -14 : -126;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = (matrix->at[i] & INFINITY_32) == INFINITY_32 ? 0 : matrix->at[i];
        int32_t exponent = MAX((int32_t)(bits >> 23 & 0xff) - 127, lowest);
        parts->digits[i] = f32_of(bits) * power_of_two(1 - exponent) * 0.5F;
        parts->exponent[i] = bits << 1 ? exponent : NO_EXPONENT;
    }
}

/* Gives the bits of an f32. For f16, marks an inexact result by making it odd, so that it can be
 * rounded again. */
static inline uint32_t truncated(double exact, uint32_t inexact_mark)
{
    float near = (float)exact;
    uint32_t bits = f32_bits(near) - ((fabsf(near) > fabs(exact)) & (fabs(exact) < 0x1p128));
    return bits | (near != exact ? inexact_mark : 0);
}

typedef struct {
    Split x, y, sum;
    unsigned first, block; /* the part of the depth to add */
    uint32_t inexact_mark;
} ProductTerms;

/* Sums one block for the WIDTH results from index `at` on. */
static void add_block(ProductOperands *p, const ProductTerms *t, size_t at)
{
    size_t x = at / p->columns * p->depth + t->first, y = t->first * p->columns + at % p->columns;
    int32_t top[WIDTH], total[WIDTH] = { 0 };
    for (size_t j = 0; j < WIDTH; j++) /* NOLINTNEXTLINE(clang-analyzer-core.*): set by split */
        top[j] = MAX(t->sum.exponent[at + j], LOWEST_TOP);
    for (size_t k = 0; k < t->block; k++) {
#pragma GCC unroll 1
        for (size_t j = 0; j < WIDTH; j++)
            top[j] = MAX(top[j], t->x.exponent[x + k] + t->y.exponent[y + k * p->columns + j]);
    }
    for (size_t k = 0; k < t->block; k++) {
#pragma GCC unroll 1
        for (size_t j = 0; j < WIDTH; j++) {
            size_t from = y + k * p->columns + j;
            int32_t exponent = t->x.exponent[x + k] + t->y.exponent[from] + PLACES - top[j];
            total[j] += (int32_t)(t->x.digits[x + k] * t->y.digits[from] * power_of_two(exponent));
        }
    }
    for (size_t j = 0; j < WIDTH; j++) {
        int32_t old = (int32_t)(t->sum.digits[at + j] *
                                power_of_two(t->sum.exponent[at + j] + PLACES - top[j]));
        double unit = f64_of((uint64_t)(top[j] - PLACES + 1023) << 52);
        uint32_t sum = truncated(((double)total[j] + old) * unit, t->inexact_mark);
        uint32_t before = p->sum.at[at + j];
        p->sum.at[at + j] = (before & INFINITY_32) == INFINITY_32 ? before : sum;
    }
}

/* Settles the results that an infinity or a NaN in x or y reaches. */
static void add_special_values(ProductOperands *p)
{
    for (unsigned i = 0; i < p->rows * p->columns; i++) {
        double sum = f32_of(p->sum.at[i]);
        for (unsigned k = 0; k < p->depth; k++)
            sum += (double)f32_of(p->x.at[i / p->columns * p->depth + k]) *
                   f32_of(p->y.at[k * p->columns + i % p->columns]);
        if (!isfinite(sum))
            p->sum.at[i] = f32_result((float)sum);
    }
}

static void multiply_floats(ProductOperands *p, MatrixFlags is)
{
    unsigned n_x = p->rows * p->depth, n_y = p->depth * p->columns, count = p->rows * p->columns;
    bool x_is_finite = widen(&p->x, n_x, p->x_type), y_is_finite = widen(&p->y, n_y, p->y_type);
    widen(&p->sum, count, is.c);
    if (!x_is_finite || !y_is_finite)
        add_special_values(p);

    ProductTerms terms;
    terms.block = is.block;
    terms.inexact_mark = is.c == TYPE_F16 && is.d == TYPE_F16;
    split(&terms.x, &p->x, n_x, p->x_type);
    split(&terms.y, &p->y, n_y, p->y_type);
    for (terms.first = 0; terms.first < p->depth; terms.first += terms.block) {
        split(&terms.sum, &p->sum, count, terms.inexact_mark ? TYPE_F16 : TYPE_F32);
        for (size_t at = 0; at < count; at += WIDTH)
            add_block(p, &terms, at);
    }
    uint32_t *sum = p->sum.at;
    for (size_t i = 0; i < count; i++) {
        /* The cores give no negative zero, though a conversion after them may. */
        float value = sum[i] == SIGN_32 ? 0 : f32_of(sum[i]);
        uint32_t half = f16_result(value);
        half = half == 0x8000 && is.c == TYPE_F16 ? 0 : half;
        sum[i] = is.d == TYPE_F16 ? half : f32_result(value);
    }
}

void ISA_NAME(matrix_product)(const MatrixOp *op, Lanes *d, const Lanes *a, const Lanes *b,
                              const Lanes *c)
{
    MatrixFlags is = { .flags = op->flags };
    bool transposed = op->d.rows > op->d.columns;
    ProductOperands p = { .rows = MIN(op->d.rows, op->d.columns),
                          .columns = MAX(op->d.rows, op->d.columns),
                          .depth = op->a.columns,
                          .x_type = transposed ? is.b : is.a,
                          .y_type = transposed ? is.a : is.b };
    unpack(transposed ? &p.y : &p.x, &op->a, transposed, a);
    unpack(transposed ? &p.x : &p.y, &op->b, transposed, b);
    unpack(&p.sum, &op->c, transposed, c);

    if (is.d == TYPE_F64)
        multiply_f64(&p);
    else if (is.d == TYPE_S32)
        multiply_bytes(&p, is.satfinite);
    else
        multiply_floats(&p, is);
    pack(d, &op->d, transposed, &p.sum);
}
