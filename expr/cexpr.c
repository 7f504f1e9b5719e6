#include "expr/cexpr.h"

#include "base/error.h"
#include "expr/syntax.h"

#include <string.h>

enum { MAX_BLOCK_THREADS = 1024, MAX_GRID_YZ = 65535 };

/* Counts stay exact as doubles, and so in JSON. */
static const double max_threads = 0x1p53;

double extent_volume(Extent extent)
{
    return (double)extent.x * extent.y * extent.z;
}

gboolean launch_shape_check(const LaunchShape *shape, GError **error)
{
    const double block = extent_volume(shape->block), grid = extent_volume(shape->grid);
    if (shape->warp_size != 32 && shape->warp_size != MAX_WARP_SIZE)
        return input_error(error, "a warp has 32 or 64 lanes, not %u", shape->warp_size);
    if (block == 0 || grid == 0)
        return input_error(error, "every size of a grid or a block must be at least 1");
    if (block > MAX_BLOCK_THREADS)
        return input_error(error, "a block may have 1,024 threads, and this one has %.0f", block);
    if (shape->grid.x > G_MAXINT32 || shape->grid.y > MAX_GRID_YZ || shape->grid.z > MAX_GRID_YZ)
        return input_error(error, "a grid may have 2,147,483,647 blocks in x, and 65,535 in y "
                                  "and in z");
    if (grid * block > max_threads)
        return input_error(error, "the launch has more than 2^53 threads");
    return TRUE;
}

guint launch_warps_per_block(const LaunchShape *shape)
{
    return ((guint)extent_volume(shape->block) + shape->warp_size - 1) / shape->warp_size;
}

guint64 launch_warps(const LaunchShape *shape)
{
    return (guint64)extent_volume(shape->grid) * launch_warps_per_block(shape);
}

guint launch_warp_lanes(const LaunchShape *shape, guint64 warp)
{
    const guint before = (guint)(warp % launch_warps_per_block(shape)) * shape->warp_size;
    return MIN(shape->warp_size, (guint)extent_volume(shape->block) - before);
}

struct CExpr {
    Arena arena;
    ExprNode *root;
    guint operations;
    gboolean depends_on_block;
};

/* The first four are vectors, with a slot for each of x, y and z. */
typedef enum {
    THREAD_IDX = 0,
    BLOCK_IDX = 3,
    BLOCK_DIM = 6,
    GRID_DIM = 9,
    WARP_SIZE = 12,
    TID,
    LANE,
    WARP,
    COLUMN,
    ROW,
} Variable;

static const struct {
    const char *name;
    Variable variable;
} variables[] = {
    { "threadIdx", THREAD_IDX },
    { "blockIdx", BLOCK_IDX },
    { "blockDim", BLOCK_DIM },
    { "gridDim", GRID_DIM },
    { "warpSize", WARP_SIZE },
    { "tid", TID },
    { "lane", LANE },
    { "warp", WARP },
    { "i", COLUMN },
    { "col", COLUMN },
    { "row", ROW },
};

typedef enum { CALL_MIN, CALL_MAX, CALL_ABS, CALL_COUNT } CCall;

/* Resolves `name` or `name.axis`, leaving a NODE_NAME. */
static gboolean bind_variable(CExpr *expr, ExprNode *node, GError **error)
{
    const char *axis = node->first ? node->name : NULL;
    g_assert(node->name);
    if (axis && node->first->kind != NODE_NAME)
        return input_error(error, "'.%.40s' must follow a name such as threadIdx", axis);
    const char *name = axis ? node->first->name : node->name;
    gsize i = 0;
    while (i < G_N_ELEMENTS(variables) && !g_str_equal(name, variables[i].name))
        i++;
    if (i == G_N_ELEMENTS(variables))
        return input_error(error,
                           "'%.40s' is not known; use threadIdx, blockIdx, blockDim and gridDim "
                           "(with .x, .y or .z), warpSize, tid, lane, warp, i, row and col",
                           name);
    const Variable variable = variables[i].variable;
    const gboolean vector = variable < WARP_SIZE;
    if (vector ? !axis || axis[1] || *axis < 'x' : axis != NULL)
        return input_error(error, vector ? "%s needs .x, .y or .z" : "%s has no members", name);
    expr->depends_on_block |= variable == BLOCK_IDX || variable >= COLUMN;
    node->kind = NODE_NAME;
    node->first = NULL;
    node->slot = variable + (axis ? *axis - 'x' : 0);
    node->type = vector ? C_UNSIGNED : C_INT;
    return TRUE;
}

static gboolean bind_call(ExprNode *node, GError **error)
{
    static const char *const names[CALL_COUNT] = { "min", "max", "abs" };
    while (node->slot < CALL_COUNT && !g_str_equal(node->name, names[node->slot]))
        node->slot++;
    if (node->slot == CALL_COUNT ||
        syntax_operand_count(node) != (node->slot == CALL_ABS ? 1U : 2U))
        return input_error(error, "the functions are min(a, b), max(a, b) and abs(a)");
    return TRUE;
}

static CType common_type(const ExprNode *first)
{
    return first->next ? MAX(first->type, first->next->type) : first->type;
}

static CType result_type(const ExprNode *node)
{
    if (!node->first || node->kind == NODE_CAST)
        return node->type;
    switch (node->kind) {
    case NODE_OR:
    case NODE_AND:
    case NODE_NOT:
    case NODE_EQUAL:
    case NODE_UNEQUAL:
    case NODE_AT_MOST:
    case NODE_AT_LEAST:
    case NODE_LESS:
    case NODE_GREATER:
        return C_INT;
    case NODE_SHIFT_LEFT:
    case NODE_SHIFT_RIGHT:
        return node->first->type;
    case NODE_CHOOSE:
        g_assert(node->first->next);
        return common_type(node->first->next);
    default:
        return common_type(node->first);
    }
}

static gboolean bind(CExpr *expr, ExprNode *node, GError **error)
{
    expr->operations++;
    if (node->kind == NODE_NAME &&
        (g_str_equal(node->name, "true") || g_str_equal(node->name, "false"))) {
        node->kind = NODE_CONSTANT;
        node->integer = node->name[0] == 't';
    }
    if (node->kind == NODE_NAME || node->kind == NODE_FIELD)
        return bind_variable(expr, node, error);
    if (node->kind == NODE_CALL && !bind_call(node, error))
        return FALSE;
    for (ExprNode *operand = node->first; operand; operand = operand->next)
        if (!bind(expr, operand, error))
            return FALSE;
    node->type = result_type(node);
    return TRUE;
}

CExpr *cexpr_compile(const char *text, GError **error)
{
    g_autoptr(CExpr) expr = g_new0(CExpr, 1);
    expr->root = syntax_parse(text, GRAMMAR_C, &expr->arena, error);
    return expr->root && bind(expr, expr->root, error) ? g_steal_pointer(&expr) : NULL;
}

void cexpr_free(CExpr *expr)
{
    if (expr)
        arena_clear(&expr->arena);
    g_free(expr);
}

guint cexpr_operations(const CExpr *expr)
{
    return expr->operations;
}

gboolean cexpr_depends_on_block(const CExpr *expr)
{
    return expr->depends_on_block;
}

/* A lane's value is kept in 64 bits: sign-extended for int, zero-extended for unsigned. */
typedef struct {
    guint lanes;
    guint first_thread;
    guint32 uniform[WARP_SIZE + 1];   /* by Variable, from BLOCK_IDX on */
    guint32 thread[3][MAX_WARP_SIZE]; /* threadIdx */
    GError **error;
} WarpThreads;

#define EACH_LANE(lane, warp) for (guint lane = 0; lane < (warp)->lanes; lane++)

static gboolean eval(const ExprNode *node, const WarpThreads *warp, guint64 mask, gint64 *out);

static void convert(const WarpThreads *warp, CType type, gint64 *values)
{
    if (type == C_INT)
        EACH_LANE (lane, warp)
            values[lane] = (gint32)values[lane];
    else if (type == C_UNSIGNED)
        EACH_LANE (lane, warp)
            values[lane] = (guint32)values[lane];
}

static gboolean eval_as(const ExprNode *node, CType type, const WarpThreads *warp, guint64 mask,
                        gint64 *out)
{
    if (!eval(node, warp, mask, out))
        return FALSE;
    if (type != node->type)
        convert(warp, type, out);
    return TRUE;
}

static void load_variable(guint slot, const WarpThreads *warp, gint64 *out)
{
    const guint32 *uniform = warp->uniform;
    if (slot < BLOCK_IDX || slot >= COLUMN) {
        const guint axis = slot < BLOCK_IDX ? slot : slot - COLUMN;
        const guint32 base =
            slot < BLOCK_IDX ? 0 : uniform[BLOCK_IDX + axis] * uniform[BLOCK_DIM + axis];
        EACH_LANE (lane, warp)
            out[lane] = base + warp->thread[axis][lane];
    } else if (slot == TID || slot == LANE) {
        EACH_LANE (lane, warp)
            out[lane] = lane + (slot == TID ? warp->first_thread : 0);
    } else {
        const guint32 value =
            slot == WARP ? warp->first_thread / uniform[WARP_SIZE] : uniform[slot];
        EACH_LANE (lane, warp)
            out[lane] = value;
    }
}

/* &&, || and ?: evaluate an operand only in the lanes that reach it. */
static gboolean eval_lazy(const ExprNode *node, const WarpThreads *warp, guint64 mask, gint64 *out)
{
    const ExprNode *second = node->first->next;
    gint64 other[MAX_WARP_SIZE];
    guint64 taken = 0;
    if (!eval(node->first, warp, mask, out))
        return FALSE;
    EACH_LANE (lane, warp)
        taken |= (guint64)(out[lane] != 0) << lane;
    if (!eval(second, warp, mask & (node->kind == NODE_OR ? ~taken : taken), other))
        return FALSE;
    if (node->kind != NODE_CHOOSE) {
        EACH_LANE (lane, warp)
            out[lane] = node->kind == NODE_OR ? out[lane] || other[lane] : out[lane] && other[lane];
        return TRUE;
    }
    if (!eval(second->next, warp, mask & ~taken, out))
        return FALSE;
    EACH_LANE (lane, warp)
        out[lane] = taken >> lane & 1 ? other[lane] : out[lane];
    return TRUE;
}

static gboolean fault(const WarpThreads *warp, guint lane, const char *what)
{
    return input_error(warp->error, "thread %u of block (%u, %u, %u) %s", warp->first_thread + lane,
                       warp->uniform[BLOCK_IDX], warp->uniform[BLOCK_IDX + 1],
                       warp->uniform[BLOCK_IDX + 2], what);
}

static gint64 quotient(gint64 a, gint64 b, CType type)
{
    if ((guint64)(a | b) <= G_MAXUINT32)
        return (guint32)a / (guint32)b;
    if (type == C_UNSIGNED_LONG)
        return (gint64)((guint64)a / (guint64)b);
    return b == -1 ? (gint64)(0 - (guint64)a) : a / b;
}

static gboolean divide(const ExprNode *node, const WarpThreads *warp, guint64 mask, gint64 *a,
                       const gint64 *b)
{
    EACH_LANE (lane, warp) {
        if (b[lane] == 0 && mask >> lane & 1)
            return fault(warp, lane, "divides by zero");
        const gint64 whole = b[lane] ? quotient(a[lane], b[lane], node->type) : 0;
        a[lane] = node->kind == NODE_DIVIDE ? whole : (gint64)(a[lane] - (guint64)whole * b[lane]);
    }
    return TRUE;
}

static gboolean shift(const ExprNode *node, const WarpThreads *warp, guint64 mask, gint64 *a,
                      const gint64 *b)
{
    const guint width = node->type < C_LONG ? 32 : 64;
    EACH_LANE (lane, warp) {
        if ((guint64)b[lane] >= width && mask >> lane & 1)
            return fault(warp, lane, "shifts by a negative count, or by the whole width or more");
        const guint count = b[lane] & 63;
        if (node->kind == NODE_SHIFT_LEFT)
            a[lane] = (gint64)((guint64)a[lane] << count);
        else
            a[lane] = node->type == C_UNSIGNED_LONG ? (gint64)((guint64)a[lane] >> count)
                                                    : a[lane] >> count;
    }
    return TRUE;
}

/* In each formula `a` and `b` are the bits of the operands, which LESS compares by their type. */
#define LANE_OPERATIONS(X)                                         \
    X(NODE_BIT_OR, a | b)                                          \
    X(NODE_BIT_XOR, a ^ b)                                         \
    X(NODE_BIT_AND, (a & b))                                       \
    X(NODE_EQUAL, a == b)                                          \
    X(NODE_UNEQUAL, a != b)                                        \
    X(NODE_AT_MOST, !LESS(b, a))                                   \
    X(NODE_AT_LEAST, !LESS(a, b))                                  \
    X(NODE_LESS, LESS(a, b))                                       \
    X(NODE_GREATER, LESS(b, a))                                    \
    X(NODE_ADD, a + b)                                             \
    X(NODE_SUBTRACT, a - b)                                        \
    X(NODE_MULTIPLY, (a * b))                                      \
    X(NODE_NEGATE, 0 - b)                                          \
    X(NODE_NOT, !b)                                                \
    X(NODE_COMPLEMENT, ~b)                                         \
    X(NODE_CALL, node->slot == CALL_ABS ? (LESS(a, 0) ? 0 - a : a) \
                                        : (LESS(a, b) == (node->slot == CALL_MIN) ? a : b))

#define LESS(x, y) (((x) ^ sign) < ((y) ^ sign))

#define AS_CASE(kind, formula)                          \
    case kind:                                          \
        EACH_LANE (lane, warp) {                        \
            G_GNUC_UNUSED const guint64 a = left[lane]; \
            const guint64 b = right[lane];              \
            left[lane] = (gint64)(formula);             \
        }                                               \
        break;

/* For one operand, `right` is `left`. */
static void combine(const ExprNode *node, const WarpThreads *warp, gint64 *left,
                    const gint64 *right)
{
    const guint64 sign = common_type(node->first) == C_UNSIGNED_LONG ? 0 : (guint64)1 << 63;
    switch (node->kind) {
        LANE_OPERATIONS(AS_CASE)
    default: /* a cast only converts */
        break;
    }
}

static gboolean eval_strict(const ExprNode *node, const WarpThreads *warp, guint64 mask,
                            gint64 *out)
{
    const ExprNode *first = node->first, *second = first->next;
    gint64 right[MAX_WARP_SIZE];
    if (node->kind == NODE_SHIFT_LEFT || node->kind == NODE_SHIFT_RIGHT)
        return eval(first, warp, mask, out) && eval(second, warp, mask, right) &&
               shift(node, warp, mask, out, right);

    const CType type = common_type(first);
    if (!eval_as(first, type, warp, mask, out) ||
        (second && !eval_as(second, type, warp, mask, right)))
        return FALSE;
    const gint64 *other = second ? right : out;
    if (node->kind == NODE_DIVIDE || node->kind == NODE_REMAINDER)
        return divide(node, warp, mask, out, other);
    combine(node, warp, out, other);
    return TRUE;
}

/* Fills every lane, but only those in `mask` can fail. */
static gboolean eval(const ExprNode *node, const WarpThreads *warp, guint64 mask, gint64 *out)
{
    if (node->kind == NODE_CONSTANT) {
        EACH_LANE (lane, warp)
            out[lane] = node->integer;
        return TRUE;
    }
    const gboolean lazy =
        node->kind == NODE_AND || node->kind == NODE_OR || node->kind == NODE_CHOOSE;
    if (node->kind == NODE_NAME)
        load_variable(node->slot, warp, out);
    else if (!(lazy ? eval_lazy : eval_strict)(node, warp, mask, out))
        return FALSE;
    convert(warp, node->type, out);
    return TRUE;
}

static void store_extent(guint32 *out, Extent extent)
{
    out[0] = extent.x;
    out[1] = extent.y;
    out[2] = extent.z;
}

static Extent position_in(Extent extent, guint64 number)
{
    const guint64 row = number / extent.x;
    return (Extent){ number % extent.x, row % extent.y, row / extent.y };
}

static void place_warp(WarpThreads *warp, const LaunchShape *shape, guint64 number)
{
    const guint per_block = launch_warps_per_block(shape);
    warp->lanes = launch_warp_lanes(shape, number);
    warp->first_thread = (guint)(number % per_block) * shape->warp_size;
    store_extent(warp->uniform + BLOCK_IDX, position_in(shape->grid, number / per_block));
    store_extent(warp->uniform + BLOCK_DIM, shape->block);
    store_extent(warp->uniform + GRID_DIM, shape->grid);
    warp->uniform[WARP_SIZE] = shape->warp_size;

    Extent at = position_in(shape->block, warp->first_thread);
    EACH_LANE (lane, warp) {
        warp->thread[0][lane] = at.x;
        warp->thread[1][lane] = at.y;
        warp->thread[2][lane] = at.z;
        if (++at.x == shape->block.x)
            at = at.y + 1 < shape->block.y ? (Extent){ 0, at.y + 1, at.z }
                                           : (Extent){ 0, 0, at.z + 1 };
    }
}

gboolean cexpr_eval_warp(const CExpr *expr, const LaunchShape *shape, guint64 warp,
                         gint64 values[MAX_WARP_SIZE], GError **error)
{
    if (warp >= launch_warps(shape))
        return input_error(error, "the launch has no warp %" G_GUINT64_FORMAT, warp);
    WarpThreads state;
    state.error = error;
    place_warp(&state, shape, warp);
    return eval(expr->root, &state, G_MAXUINT64, values);
}
