#include "simt/alu/fragment.h"

#include <glib.h>

typedef enum { PART_A, PART_B, PART_C } MatrixOperand;

typedef struct {
    const char *name;
    uint8_t m, n, k;
    bool is_wmma;
    uint32_t types;    /* of A and B */
    uint8_t layout[3]; /* by Part */
} MatrixShape;

enum {
    HALVES = IS_F16 | IS_BF16,
    BYTES = IS_S8 | IS_U8,
    ROWS_1 = 0,
    ROWS_2 = LAYOUT_RUN_2,
    ROWS_4 = LAYOUT_RUN_4,
    COLUMNS_1 = LAYOUT_TRANSPOSED,
    COLUMNS_2 = LAYOUT_TRANSPOSED | LAYOUT_RUN_2,
    COLUMNS_4 = LAYOUT_TRANSPOSED | LAYOUT_RUN_4,
};

#define SHAPE(m, n, k) "m" #m "n" #n "k" #k, m, n, k

/* The numbers in the layouts are LAYOUT_ACROSS. */
static const MatrixShape shapes[] = {
    { SHAPE(16, 16, 16), true, HALVES, { ROWS_2 | 1, COLUMNS_2 | 2, ROWS_2 | 1 } },
    { SHAPE(32, 8, 16), true, HALVES, { ROWS_2 | 5, COLUMNS_2, ROWS_2 | 3 } },
    { SHAPE(8, 32, 16), true, HALVES, { ROWS_2, COLUMNS_2 | 5, COLUMNS_2 | 3 } },
    { SHAPE(16, 16, 16), true, BYTES, { ROWS_4 | 1, COLUMNS_4 | 1, ROWS_2 | 1 } },
    { SHAPE(32, 8, 16), true, BYTES, { ROWS_4 | 3, COLUMNS_4, ROWS_2 | 3 } },
    { SHAPE(8, 32, 16), true, BYTES, { ROWS_4, COLUMNS_4 | 3, COLUMNS_2 | 3 } },
    { SHAPE(16, 16, 8), true, IS_TF32, { ROWS_1 | 1, COLUMNS_1 | 2, ROWS_2 | 1 } },
    { SHAPE(8, 8, 4), true, IS_F64, { ROWS_1, COLUMNS_1, ROWS_2 } },
    { SHAPE(16, 8, 8), false, HALVES, { ROWS_2 | 1, COLUMNS_2, ROWS_2 | 1 } },
    { SHAPE(16, 8, 16), false, HALVES, { ROWS_2 | 1, COLUMNS_2, ROWS_2 | 1 } },
    { SHAPE(16, 8, 4), false, IS_TF32, { ROWS_1 | 1, COLUMNS_1, ROWS_2 | 1 } },
    { SHAPE(16, 8, 8), false, IS_TF32, { ROWS_1 | 1, COLUMNS_1, ROWS_2 | 1 } },
    { SHAPE(8, 8, 16), false, BYTES, { ROWS_4, COLUMNS_4, ROWS_2 } },
    { SHAPE(16, 8, 16), false, BYTES, { ROWS_4 | 1, COLUMNS_4, ROWS_2 | 1 } },
    { SHAPE(16, 8, 32), false, BYTES, { ROWS_4 | 1, COLUMNS_4, ROWS_2 | 1 } },
    { SHAPE(8, 8, 4), false, IS_F64, { ROWS_1, COLUMNS_1, ROWS_2 } },
};

/* A mnemonic's words after the opcode. */
typedef struct {
    const char *shape;
    Type types[4];
    unsigned n_types;
    bool column_major, satfinite;
} MatrixModifiers;

static bool read_words(char *const *word, MatrixModifiers *words)
{
    static const char *const ignored[] = {
        "sync", "aligned", "row", "rn", "global", "shared", "shared::cta", NULL,
    };
    for (; *word; word++) {
        Type type = type_named(*word);
        if (type && words->n_types < G_N_ELEMENTS(words->types))
            words->types[words->n_types++] = type;
        else if (**word == 'm' && !words->shape)
            words->shape = *word;
        else if (g_str_equal(*word, "col"))
            words->column_major = true;
        else if (g_str_equal(*word, "satfinite"))
            words->satfinite = true;
        else if (!g_strv_contains(ignored, *word))
            return false;
    }
    return words->shape;
}

static uint32_t types_of(const MatrixShape *shape, MatrixOperand part)
{
    if (part != PART_C || shape->types == IS_F64)
        return shape->types;
    return shape->types == BYTES ? IS_S32 : shape->types == HALVES ? IS_F16 | IS_F32 : IS_F32;
}

static const MatrixShape *find_shape(const MatrixModifiers *words, bool is_wmma, MatrixOperand part,
                                     Type type)
{
    for (const MatrixShape *shape = shapes; shape < shapes + G_N_ELEMENTS(shapes); shape++)
        if (shape->is_wmma == is_wmma && type_in(type, types_of(shape, part)) &&
            g_str_equal(shape->name, words->shape))
            return shape;
    return NULL;
}

static MatrixFragment fragment_of(const MatrixShape *shape, MatrixOperand part, Type type)
{
    MatrixFragment fragment = { .rows = part == PART_B ? shape->k : shape->m,
                                .columns = part == PART_A ? shape->k : shape->n,
                                .element_bytes = type_bits(type) / 8,
                                .layout = shape->layout[part] };
    bool is_repeated = shape->is_wmma && part != PART_C && type == TYPE_F16;
    unsigned bytes = fragment.rows * fragment.columns * fragment.element_bytes;
    fragment.n_words = is_repeated ? 8 : bytes / sizeof(Lanes);
    return fragment;
}

static bool find_move(char *const *word, MatrixKind kind, MatrixOp *op)
{
    MatrixModifiers words = { 0 };
    if (!*word || strlen(*word) != 1 || !strchr(kind == MATRIX_LOAD ? "abc" : "d", **word) ||
        !read_words(word + 1, &words) || words.n_types != 1)
        return false;
    MatrixOperand part = MIN(**word - 'a', PART_C);
    const MatrixShape *shape = find_shape(&words, true, part, words.types[0]);
    if (!shape)
        return false;
    *op = (MatrixOp){ .kind = kind,
                      .moved = fragment_of(shape, part, words.types[0]),
                      .column_major = words.column_major };
    return true;
}

static bool find_multiply(char *const *word, bool is_wmma, MatrixOp *op)
{
    MatrixModifiers words = { 0 };
    if (!read_words(word, &words))
        return false;
    const Type *types = words.types;
    MatrixFlags is = { .d = types[0], .a = types[1], .b = types[2], .c = types[3] };
    if (is_wmma && words.n_types == 2)
        is = (MatrixFlags){ .d = types[0], .a = TYPE_F16, .b = TYPE_F16, .c = types[1] };

    const MatrixShape *shape = find_shape(&words, is_wmma, PART_A, is.a);
    if (!shape || !type_in(is.b, shape->types) || !type_in(is.c, types_of(shape, PART_C)) ||
        !type_in(is.d, types_of(shape, PART_C)))
        return false;
    is.satfinite = words.satfinite;
    is.block = is_wmma && is.a == TYPE_TF32 ? 4 : shape->k;
    is.isa = isa_best();
    *op = (MatrixOp){ .kind = MATRIX_MULTIPLY,
                      .a = fragment_of(shape, PART_A, is.a),
                      .b = fragment_of(shape, PART_B, is.b),
                      .c = fragment_of(shape, PART_C, is.c),
                      .d = fragment_of(shape, PART_C, is.d),
                      .multiply_adds = shape->m * shape->n * shape->k,
                      .flags = is.flags };
    return true;
}

bool matrix_find(const char *mnemonic, MatrixOp *op)
{
    if (!g_str_has_prefix(mnemonic, "mma.") && !g_str_has_prefix(mnemonic, "wmma."))
        return false;
    g_auto(GStrv) words = g_strsplit(mnemonic, ".", -1);
    if (g_str_equal(words[0], "mma"))
        return find_multiply(words + 1, false, op);
    if (g_str_equal(words[1], "mma"))
        return find_multiply(words + 2, true, op);
    if (g_str_equal(words[1], "load"))
        return find_move(words + 2, MATRIX_LOAD, op);
    return g_str_equal(words[1], "store") && find_move(words + 2, MATRIX_STORE, op);
}

void matrix_position(const MatrixFragment *fragment, unsigned lane, unsigned byte, unsigned *row,
                     unsigned *column)
{
    MatrixPlace start = fragment_lane_place(fragment, lane);
    MatrixPlace step = fragment_element_place(fragment, byte / fragment->element_bytes);
    *row = start.row + step.row;
    *column = start.column + step.column;
}

void matrix_multiply(const MatrixOp *op, Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c)
{
    static MatrixProduct *const builds[] = { ISA_EACH(matrix_product) };
    builds[(MatrixFlags){ .flags = op->flags }.isa](op, d, a, b, c);
}

/* One bit per column in each row. */
typedef struct {
    uint32_t row[32];
} CellBits;

static CellBits marked_elements(const MatrixFragment *fragment, const uint32_t *words)
{
    CellBits marks = { 0 };
    for (unsigned byte = 0; byte < fragment->n_words * 4U; byte += MIN(fragment->element_bytes, 4))
        for (uint32_t lanes = words[byte / 4]; lanes; lanes &= lanes - 1) {
            unsigned row, column;
            matrix_position(fragment, (unsigned)__builtin_ctz(lanes), byte, &row, &column);
            marks.row[row] |= 1U << column;
        }
    return marks;
}

void matrix_spread_unwritten(const MatrixOp *op, uint32_t *d, const uint32_t *a, const uint32_t *b,
                             const uint32_t *c)
{
    CellBits in_a = marked_elements(&op->a, a), in_b = marked_elements(&op->b, b);
    CellBits in_c = marked_elements(&op->c, c);
    uint32_t columns = 0, any = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(in_b.row); i++) {
        columns |= in_b.row[i];
        any |= in_a.row[i] | in_b.row[i] | in_c.row[i];
    }
    memset(d, 0, op->d.n_words * sizeof *d);
    for (unsigned byte = 0; any && byte < op->d.n_words * 4U; byte += MIN(op->d.element_bytes, 4)) {
        EACH_LANE (l) {
            unsigned row, column;
            matrix_position(&op->d, l, byte, &row, &column);
            if (in_a.row[row] || (columns | in_c.row[row]) >> column & 1)
                d[byte / 4] |= 1U << l;
        }
    }
}
