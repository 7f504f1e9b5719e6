#include "grader/lab/debug/expression.h"

#include "base/error.h"
#include "expr/syntax.h"

#include <math.h>
#include <string.h>

struct Inquiry {
    Arena arena;
    const char *text;
    const ExprNode *root;
};

Inquiry *inquiry_parse(const char *text, GError **error)
{
    g_autoptr(Inquiry) inquiry = g_new0(Inquiry, 1);
    inquiry->text = g_strstrip(arena_text(&inquiry->arena, text));
    inquiry->root = syntax_parse(inquiry->text, GRAMMAR_KERNEL, &inquiry->arena, error);
    return inquiry->root ? g_steal_pointer(&inquiry) : NULL;
}

void inquiry_free(Inquiry *inquiry)
{
    if (inquiry)
        arena_clear(&inquiry->arena);
    g_free(inquiry);
}

const char *inquiry_text(const Inquiry *inquiry)
{
    return inquiry->text;
}

/* ---- Operands ---- */

/* A value in each lane, or a place: in a variable, with `bits` as offsets; or in memory, with
 * `bits` as addresses. A place in memory that has no size of its own stands for a whole array. */
typedef struct {
    enum { OPERAND_VALUE, OPERAND_IN_VARIABLE, OPERAND_IN_MEMORY, OPERAND_ARRAY } kind;
    LaneValues lanes;
    const LogbookVariable *variable;
} InquiryOperand;

typedef struct {
    const Logbook *logbook;
    uint32_t step, lanes;
    GError **error;
} InquiryContext;

static bool evaluate(const InquiryContext *context, const ExprNode *node, InquiryOperand *result);

static InquiryOperand uniform(const InquiryContext *context, const PtxType *type, uint64_t bits)
{
    InquiryOperand operand = { .lanes = { type, context->lanes } };
    EACH_LANE (l)
        operand.lanes.bits[l] = bits;
    return operand;
}

static LaneValues read_part(const InquiryContext *context, const InquiryOperand *place,
                            const PtxType *type, uint32_t offset)
{
    LaneValues values = { .type = type };
    EACH_ACTIVE_LANE (l, place->lanes.known) {
        const uint64_t at = place->lanes.bits[l] + offset;
        const LogbookArray *kept =
            place->variable ? NULL : logbook_array_near(context->logbook, at);
        const bool is_known =
            place->variable
                ? at <= UINT32_MAX &&
                      logbook_read_variable(context->logbook, context->step, place->variable,
                                            (uint32_t)at, type->size, l, &values.bits[l])
                : kept &&
                      logbook_read_array(kept, at - kept->array.base, type->size, &values.bits[l]);
        values.known |= (uint32_t)is_known << l;
    }
    return values;
}

static bool evaluate_scalar(const InquiryContext *context, const ExprNode *node, LaneValues *values)
{
    InquiryOperand operand;
    if (!evaluate(context, node, &operand))
        return false;
    if (operand.kind == OPERAND_ARRAY || !value_type_is_scalar(operand.lanes.type)) {
        input_error(context->error, "an array or a struct is no number; name one of its parts");
        return false;
    }
    *values = operand.kind == OPERAND_VALUE ? operand.lanes
                                            : read_part(context, &operand, operand.lanes.type, 0);
    return true;
}

/* ---- Names ---- */

static const char *const vector_names[] = { "threadIdx", "blockIdx", "blockDim", "gridDim", NULL };
static const char *const number_names[] = { "warpSize", "lane", "warp", "true", "false", NULL };

static uint32_t coordinate(Dim3 position, char axis)
{
    return axis == 'x' ? position.x : axis == 'y' ? position.y : position.z;
}

static bool evaluate_vector(const InquiryContext *context, const char *name, const char *axis,
                            InquiryOperand *result)
{
    if (!axis[0] || axis[1] || !strchr("xyz", axis[0]))
        return input_error(context->error, "%s needs .x, .y or .z", name);
    const LogbookLaunch *launch = logbook_launch(context->logbook);
    const uint32_t first = logbook_step(context->logbook, context->step)->warp * WARP_SIZE;
    const Dim3 whole = g_str_equal(name, "blockIdx")
                           ? simt_position(launch->grid, context->logbook->request.block)
                       : g_str_equal(name, "blockDim") ? launch->block
                                                       : launch->grid;
    *result = uniform(context, value_type_of_integer(4, false), coordinate(whole, *axis));
    EACH_ACTIVE_LANE (l, g_str_equal(name, "threadIdx") ? context->lanes : 0)
        result->lanes.bits[l] = coordinate(simt_position(launch->block, first + l), *axis);
    return true;
}

/* An array that the source declares keeps its type, with its rows. */
static InquiryOperand array_operand(const InquiryContext *context, const LogbookArray *kept)
{
    const CellGrid grid = grid_of(kept);
    const bool is_declared =
        kept->type && kept->type->size == kept->array.size && kept->array.symbol;
    const bool is_single = kept->array.symbol && grid.element->size == kept->array.size;
    InquiryOperand operand =
        uniform(context, is_declared ? kept->type : grid.element, kept->array.base);
    operand.kind = is_declared || is_single ? OPERAND_IN_MEMORY : OPERAND_ARRAY;
    return operand;
}

static bool evaluate_name(const InquiryContext *context, const char *name, InquiryOperand *result)
{
    const LogbookStep *step = logbook_step(context->logbook, context->step);
    for (guint i = 0; i < step->scope->len; i++) {
        const LogbookVariable *variable = &g_array_index(step->scope, LogbookVariable, i);
        if (g_str_equal(variable->source->name, name)) {
            *result = uniform(context, variable->source->type, 0);
            result->kind = OPERAND_IN_VARIABLE;
            result->variable = variable;
            return true;
        }
    }
    const LogbookArray *kept = grid_find(context->logbook, name);
    if (kept) {
        *result = array_operand(context, kept);
        return true;
    }
    if (g_strv_contains(vector_names, name))
        return evaluate_vector(context, name, "", result);
    if (!g_strv_contains(number_names, name))
        return input_error(context->error, "%s is not in scope on line %u", name, step->line);
    *result = uniform(context, value_type_of_integer(4, true),
                      g_str_equal(name, "warpSize") ? WARP_SIZE
                      : g_str_equal(name, "warp")   ? step->warp
                                                    : g_str_equal(name, "true"));
    EACH_ACTIVE_LANE (l, g_str_equal(name, "lane") ? context->lanes : 0)
        result->lanes.bits[l] = l;
    return true;
}

static bool find_member(const PtxType *type, const char *name, PtxMember *found)
{
    for (uint32_t i = 0; type->kind == PTX_TYPE_STRUCT && i < type->count; i++) {
        const PtxMember *member = &type->members[i];
        if (g_strcmp0(member->name, name) == 0) {
            *found = *member;
            return true;
        }
        if (!member->name && find_member(member->type, name, found)) {
            found->offset += member->offset;
            return true;
        }
    }
    return false;
}

/* A reference, or a pointer, stands for what it leads to. */
static InquiryOperand pointed_at(const InquiryContext *context, const InquiryOperand *pointer)
{
    InquiryOperand target = { OPERAND_IN_MEMORY, pointer->lanes, NULL };
    if (pointer->kind != OPERAND_VALUE)
        target.lanes = read_part(context, pointer, pointer->lanes.type, 0);
    target.lanes.type = pointer->lanes.type->element;
    return target;
}

static bool evaluate_field(const InquiryContext *context, const ExprNode *node,
                           InquiryOperand *result)
{
    if (node->first->kind == NODE_NAME && g_strv_contains(vector_names, node->first->name))
        return evaluate_vector(context, node->first->name, node->name, result);
    if (!evaluate(context, node->first, result))
        return false;
    if (result->lanes.type->kind == PTX_TYPE_POINTER && result->kind != OPERAND_ARRAY)
        *result = pointed_at(context, result);
    PtxMember member;
    if (result->kind == OPERAND_ARRAY || !find_member(result->lanes.type, node->name, &member))
        return input_error(context->error, "%s has no member %s", result->lanes.type->name,
                           node->name);
    result->lanes.type = member.type;
    EACH_LANE (l)
        result->lanes.bits[l] += member.offset;
    return true;
}

static uint64_t as_integer(const PtxType *type, uint64_t bits)
{
    const uint32_t spare = 64 - 8 * type->size;
    if (value_type_is_real(type) || type->kind == PTX_TYPE_BOOL)
        return fabs(ptx_number(type, bits)) < 0x1p63 ? (uint64_t)(int64_t)ptx_number(type, bits)
                                                     : 0;
    return type->kind == PTX_TYPE_SIGNED ? (uint64_t)((int64_t)(bits << spare) >> spare)
                                         : bits << spare >> spare;
}

static bool evaluate_index(const InquiryContext *context, const ExprNode *node,
                           InquiryOperand *result)
{
    LaneValues index;
    if (!evaluate(context, node->first, result) ||
        !evaluate_scalar(context, node->first->next, &index))
        return false;
    const PtxType *type = result->lanes.type;
    if (value_type_is_real(index.type))
        return input_error(context->error, "an index must be a whole number");
    if (result->kind == OPERAND_ARRAY)
        result->kind = OPERAND_IN_MEMORY;
    else if (type->kind == PTX_TYPE_POINTER)
        *result = pointed_at(context, result);
    else if (type->kind == PTX_TYPE_ARRAY)
        result->lanes.type = type->element;
    else
        return input_error(context->error, "%s cannot be indexed", type->name);
    result->lanes.known &= index.known;
    EACH_ACTIVE_LANE (l, result->lanes.known)
        result->lanes.bits[l] += as_integer(index.type, index.bits[l]) * result->lanes.type->size;
    return true;
}

/* ---- Arithmetic ---- */

static const PtxType *promoted(const PtxType *type)
{
    if (value_type_is_real(type))
        return value_type_of_element(type->size == 8 ? ELEMENT_DOUBLE : ELEMENT_FLOAT);
    return value_type_of_integer(MAX(type->size, 4),
                                 type->size < 4 || type->kind == PTX_TYPE_SIGNED);
}

static const PtxType *common_type(const PtxType *a, const PtxType *b)
{
    a = promoted(a);
    b = promoted(b);
    if (value_type_is_real(a) != value_type_is_real(b))
        return value_type_is_real(a) ? a : b;
    if (a->size != b->size)
        return a->size > b->size ? a : b;
    return a->kind == PTX_TYPE_UNSIGNED ? a : b;
}

static uint64_t real_bits(const PtxType *type, double number)
{
    ElementValue value = { 0 };
    element_set(type->size == 8 ? ELEMENT_DOUBLE : ELEMENT_FLOAT, &value, 0, number);
    return value.bits;
}

/* An integer is kept with its sign extended. */
static void convert(LaneValues *values, const PtxType *type)
{
    EACH_ACTIVE_LANE (l, values->known)
        values->bits[l] = value_type_is_real(type)
                              ? real_bits(type, ptx_number(values->type, values->bits[l]))
                              : as_integer(type, as_integer(values->type, values->bits[l]));
    values->type = type;
}

static uint32_t true_lanes(const LaneValues *values)
{
    uint32_t lanes = 0;
    EACH_ACTIVE_LANE (l, values->known)
        lanes |= (uint32_t)(ptx_number(values->type, values->bits[l]) != 0) << l;
    return lanes;
}

static LaneValues truth(uint32_t known, uint32_t lanes)
{
    LaneValues values = { .type = value_type_of_integer(4, true), .known = known };
    EACH_LANE (l)
        values.bits[l] = lanes >> l & 1;
    return values;
}

static bool is_less(const PtxType *type, uint64_t a, uint64_t b)
{
    if (value_type_is_real(type))
        return ptx_number(type, a) < ptx_number(type, b);
    return type->kind == PTX_TYPE_SIGNED ? (int64_t)a < (int64_t)b : a < b;
}

static bool compare(ExprNodeKind kind, const PtxType *type, uint64_t a, uint64_t b)
{
    const bool equal =
        value_type_is_real(type) ? ptx_number(type, a) == ptx_number(type, b) : a == b;
    if (kind == NODE_EQUAL || kind == NODE_UNEQUAL)
        return equal == (kind == NODE_EQUAL);
    if (equal)
        return kind == NODE_AT_MOST || kind == NODE_AT_LEAST;
    return kind == NODE_LESS || kind == NODE_AT_MOST ? is_less(type, a, b) : is_less(type, b, a);
}

static uint64_t calculate_real(ExprNodeKind kind, const PtxType *type, uint64_t left,
                               uint64_t right)
{
    const double a = ptx_number(type, left), b = ptx_number(type, right);
    return real_bits(type, kind == NODE_ADD        ? a + b
                           : kind == NODE_SUBTRACT ? a - b
                           : kind == NODE_MULTIPLY ? a * b
                                                   : a / b);
}

/* False if C leaves the result undefined. */
static bool calculate(ExprNodeKind kind, const PtxType *type, uint64_t *a, uint64_t b)
{
    const bool is_signed = type->kind == PTX_TYPE_SIGNED;
    if (kind == NODE_DIVIDE || kind == NODE_REMAINDER) {
        if (b == 0 || (is_signed && (int64_t)b == -1 && (int64_t)*a == INT64_MIN))
            return false;
        const uint64_t quotient = is_signed ? (uint64_t)((int64_t)*a / (int64_t)b) : *a / b;
        *a = kind == NODE_DIVIDE ? quotient : *a - quotient * b;
    } else if (kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT) {
        if (b >= 8 * type->size)
            return false;
        *a = kind == NODE_SHIFT_LEFT ? *a << b : is_signed ? (uint64_t)((int64_t)*a >> b) : *a >> b;
    } else {
        *a = kind == NODE_ADD        ? *a + b
             : kind == NODE_SUBTRACT ? *a - b
             : kind == NODE_MULTIPLY ? *a * b
             : kind == NODE_BIT_AND  ? *a & b
             : kind == NODE_BIT_OR   ? *a | b
                                     : *a ^ b;
    }
    return true;
}

static bool is_comparison(ExprNodeKind kind)
{
    return kind == NODE_EQUAL || kind == NODE_UNEQUAL ||
           (kind >= NODE_AT_MOST && kind <= NODE_GREATER);
}

static bool apply_binary(const InquiryContext *context, ExprNodeKind kind, LaneValues *a,
                         LaneValues *b)
{
    const bool shifts = kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT;
    const PtxType *type =
        common_type(a->type, shifts && !value_type_is_real(b->type) ? a->type : b->type);
    if (!is_comparison(kind) &&
        (a->type->kind == PTX_TYPE_POINTER || b->type->kind == PTX_TYPE_POINTER))
        return input_error(context->error, "a pointer can only be compared or indexed");
    if (value_type_is_real(type) && !is_comparison(kind) &&
        (kind < NODE_ADD || kind == NODE_REMAINDER))
        return input_error(context->error, "that operator needs whole numbers");
    convert(a, type);
    convert(b, type);
    a->known &= b->known;
    EACH_ACTIVE_LANE (l, a->known) {
        if (is_comparison(kind))
            a->bits[l] = compare(kind, type, a->bits[l], b->bits[l]);
        else if (value_type_is_real(type))
            a->bits[l] = calculate_real(kind, type, a->bits[l], b->bits[l]);
        else if (!calculate(kind, type, &a->bits[l], b->bits[l]))
            a->known &= ~(1U << l);
    }
    a->type = is_comparison(kind) ? value_type_of_integer(4, true) : type;
    return true;
}

/* A lane that the first operand decides needs no value of the second. */
static LaneValues apply_logic(ExprNodeKind kind, const LaneValues *a, const LaneValues *b)
{
    const uint32_t left = true_lanes(a), right = true_lanes(b);
    const uint32_t decided = kind == NODE_OR ? left : a->known & ~left;
    return truth(decided | (a->known & b->known), kind == NODE_OR ? left | right : left & right);
}

static LaneValues choose(uint32_t known, uint32_t first, LaneValues a, LaneValues b)
{
    const PtxType *type = common_type(a.type, b.type);
    convert(&a, type);
    convert(&b, type);
    EACH_ACTIVE_LANE (l, ~first)
        a.bits[l] = b.bits[l];
    a.known = known & ((a.known & first) | (b.known & ~first));
    return a;
}

static bool apply_call(const InquiryContext *context, const ExprNode *node, LaneValues *in)
{
    const bool is_abs = g_str_equal(node->name, "abs"), is_min = g_str_equal(node->name, "min");
    if (syntax_operand_count(node) != (is_abs ? 1U : 2U) ||
        !(is_abs || is_min || g_str_equal(node->name, "max")))
        return input_error(context->error, "the functions are min(a, b), max(a, b) and abs(a)");
    LaneValues test = in[0];
    if (is_abs) {
        in[1] = truth(context->lanes, 0);
        if (!apply_binary(context, NODE_SUBTRACT, &in[1], &test))
            return false;
    }
    LaneValues other = in[1];
    apply_binary(context, is_min ? NODE_LESS : NODE_GREATER, &test, &other);
    in[0] = choose(test.known, true_lanes(&test), in[0], in[1]);
    return true;
}

static const PtxType *integer_type_of(const ExprNode *node)
{
    return value_type_of_integer(node->type >= C_LONG ? 8 : 4, !(node->type & C_UNSIGNED));
}

/* Leaves the result in in[0]. */
static bool apply(const InquiryContext *context, const ExprNode *node, LaneValues *in)
{
    LaneValues minus_one = uniform(context, value_type_of_integer(4, true), UINT64_MAX).lanes;
    switch (node->kind) {
    case NODE_OR:
    case NODE_AND:
        in[0] = apply_logic(node->kind, &in[0], &in[1]);
        return true;
    case NODE_NOT:
        in[0] = truth(in[0].known, ~true_lanes(&in[0]));
        return true;
    case NODE_NEGATE:
    case NODE_COMPLEMENT:
        return apply_binary(context, node->kind == NODE_NEGATE ? NODE_MULTIPLY : NODE_BIT_XOR,
                            &in[0], &minus_one);
    case NODE_CAST:
        convert(&in[0], integer_type_of(node));
        return true;
    case NODE_CHOOSE:
        in[0] = choose(in[0].known, true_lanes(&in[0]), in[1], in[2]);
        return true;
    case NODE_CALL:
        return apply_call(context, node, in);
    default:
        return apply_binary(context, node->kind, &in[0], &in[1]);
    }
}

static InquiryOperand constant_operand(const InquiryContext *context, const ExprNode *node)
{
    if (!node->name)
        return uniform(context, integer_type_of(node), (uint64_t)node->integer);
    const PtxType *type = value_type_of_element(*node->name ? ELEMENT_FLOAT : ELEMENT_DOUBLE);
    return uniform(context, type, real_bits(type, node->value.number));
}

static bool evaluate(const InquiryContext *context, const ExprNode *node, InquiryOperand *result)
{
    *result = uniform(context, value_type_of_integer(4, true), 0);
    if (node->kind == NODE_CONSTANT) {
        *result = constant_operand(context, node);
        return true;
    }
    if (node->kind == NODE_NAME)
        return evaluate_name(context, node->name, result);
    if (node->kind == NODE_FIELD || node->kind == NODE_INDEX)
        return (node->kind == NODE_FIELD ? evaluate_field : evaluate_index)(context, node, result);
    LaneValues in[3] = { result->lanes, result->lanes, result->lanes };
    uint32_t count = 0;
    for (const ExprNode *operand = node->first; operand && count < 3; operand = operand->next)
        if (!evaluate_scalar(context, operand, &in[count++]))
            return false;
    if (!apply(context, node, in))
        return false;
    result->lanes = in[0];
    return true;
}

/* ---- Asking ---- */

GArray *inquiry_evaluate(const Inquiry *inquiry, Logbook *logbook, uint32_t step, uint32_t lanes,
                         GError **error)
{
    const InquiryContext context = { logbook, step, lanes, error };
    InquiryOperand operand;
    logbook_seek(logbook, step);
    if (!evaluate(&context, inquiry->root, &operand))
        return NULL;
    if (operand.kind == OPERAND_ARRAY) {
        input_error(error, "%s is a whole array; name an element, such as %s[0]", inquiry->text,
                    inquiry->text);
        return NULL;
    }
    g_autoptr(GArray) parts = value_parts(operand.lanes.type);
    GArray *results = g_array_sized_new(FALSE, FALSE, sizeof(InquiryResult), parts->len);
    for (guint i = 0; i < parts->len; i++) {
        const ValuePart *part = &g_array_index(parts, ValuePart, i);
        InquiryResult result = { .values = operand.kind == OPERAND_VALUE
                                               ? operand.lanes
                                               : read_part(&context, &operand, part->type,
                                                           part->offset) };
        memcpy(result.path, part->path, sizeof result.path);
        g_array_append_val(results, result);
    }
    return results;
}

uint32_t inquiry_holds(const Inquiry *inquiry, Logbook *logbook, uint32_t step)
{
    const InquiryContext context = { logbook, step, logbook_step(logbook, step)->mask, NULL };
    LaneValues values;
    logbook_seek(logbook, step);
    return evaluate_scalar(&context, inquiry->root, &values) ? true_lanes(&values) : 0;
}

static bool is_declared(const Logbook *logbook, const char *name)
{
    for (guint f = 0; f < logbook->code->frames->len; f++) {
        const PtxFunction *function = g_array_index(logbook->code->frames, CodeFrame, f).function;
        for (uint32_t v = 0; v < function->n_source_variables; v++)
            if (g_str_equal(function->source_variables[v].name, name))
                return true;
    }
    return grid_find(logbook, name) || g_strv_contains(vector_names, name) ||
           g_strv_contains(number_names, name);
}

static gboolean check_names(const ExprNode *node, const Logbook *logbook, GError **error)
{
    if (node->kind == NODE_NAME && !is_declared(logbook, node->name))
        return input_error(error,
                           "%s has no variable or array called %s; macros, and variables that the "
                           "compiler has folded away, are not known",
                           logbook_launch(logbook)->kernel->source_name, node->name);
    for (const ExprNode *operand = node->first; operand; operand = operand->next)
        if (!check_names(operand, logbook, error))
            return FALSE;
    return TRUE;
}

gboolean inquiry_check(const Inquiry *inquiry, const Logbook *logbook, GError **error)
{
    return check_names(inquiry->root, logbook, error);
}
