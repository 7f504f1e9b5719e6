#include "expr/expr.h"

#include "base/error.h"
#include "expr/expr.h"
#include "expr/function.h"
#include "expr/syntax.h"

#include <math.h>
#include <string.h>

gboolean expr_value_equal(ExprValue a, ExprValue b)
{
    if (a.kind != b.kind)
        return FALSE;
    if (a.kind == EXPR_TEXT)
        return g_str_equal(a.text, b.text);
    if (a.kind == EXPR_NUMBER)
        return fabs(a.number - b.number) <= 1e-12 * MAX(fabs(a.number), fabs(b.number));
    for (guint i = 0; i < MIN(a.count, b.count); i++)
        if (!expr_value_equal(a.items[i], b.items[i]))
            return FALSE;
    return a.count == b.count;
}

static void append_value(GString *out, ExprValue value)
{
    if (value.kind == EXPR_TEXT)
        g_string_append(out, value.text);
    else if (value.kind != EXPR_NUMBER)
        for (guint i = 0; i < value.count; i++) {
            g_string_append(out, i ? ", " : "");
            append_value(out, value.items[i]);
        }
    else if (fabs(value.number) < 1e18 && value.number == rint(value.number))
        g_string_append_printf(out, "%" G_GINT64_FORMAT, (gint64)value.number);
    else
        g_string_append_printf(out, "%.12g", value.number);
}

char *expr_value_format(ExprValue value)
{
    GString *out = g_string_new(NULL);
    append_value(out, value);
    return g_string_free(out, FALSE);
}

/* ---- Evaluating ---- */

enum { ARGUMENTS_ON_STACK = 6 };

typedef struct {
    const ExprValue *values; /* by slot */
    Arena *arena;
    GError **error;
} Evaluation;

static gboolean eval_node(const ExprNode *node, const Evaluation *eval, ExprValue *result);

static const char *const kind_names[] = { "a number", "text", "a list", "a record" };

static gboolean expect(ExprValue value, ExprKind kind, const Evaluation *eval)
{
    return value.kind == kind || input_error(eval->error, "expected %s, not %s", kind_names[kind],
                                             kind_names[value.kind]);
}

static gboolean eval_number(const ExprNode *node, const Evaluation *eval, double *result)
{
    ExprValue value = { 0 };
    if (!eval_node(node, eval, &value) || !expect(value, EXPR_NUMBER, eval))
        return FALSE;
    *result = value.number;
    return TRUE;
}

static gboolean finite_result(double number, const Evaluation *eval, ExprValue *result)
{
    *result = expr_number(number);
    return isfinite(number) || input_error(eval->error, "the result is not a finite number");
}

static gboolean concatenate(ExprValue a, ExprValue b, const Evaluation *eval, ExprValue *result)
{
    g_autofree char *left = a.kind == EXPR_TEXT ? NULL : expr_value_format(a);
    g_autofree char *right = b.kind == EXPR_TEXT ? NULL : expr_value_format(b);
    g_autofree char *text = g_strconcat(left ? left : a.text, right ? right : b.text, NULL);
    return call_return_text(&(ExprCall){ .arena = eval->arena, result, eval->error }, text);
}

/* Comparisons forgive rounding error as equality does: 0.1 * 3 <= 0.3. */
static gboolean below(double a, double b)
{
    return a < b && !expr_value_equal(expr_number(a), expr_number(b));
}

static double arithmetic(ExprNodeKind kind, double a, double b)
{
    switch (kind) {
    case NODE_AT_MOST:
        return !below(b, a);
    case NODE_AT_LEAST:
        return !below(a, b);
    case NODE_LESS:
        return below(a, b);
    case NODE_GREATER:
        return below(b, a);
    case NODE_ADD:
        return a + b;
    case NODE_SUBTRACT:
        return a - b;
    case NODE_MULTIPLY:
        return a * b;
    case NODE_DIVIDE:
        return a / b;
    case NODE_REMAINDER:
        return fmod(a, b);
    default:
        return pow(a, b);
    }
}

static gboolean list_item(ExprValue list, ExprValue index, const Evaluation *eval,
                          ExprValue *result)
{
    if (!expect(list, EXPR_LIST, eval) || !expect(index, EXPR_NUMBER, eval))
        return FALSE;
    if (index.number < 0 || index.number >= list.count || index.number != rint(index.number))
        return input_error(eval->error, "a list of %u has no item [%g]", list.count, index.number);
    *result = list.items[(guint)index.number];
    return TRUE;
}

static gboolean eval_binary(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    ExprValue a = { 0 }, b = { 0 };
    if (!eval_node(node->first, eval, &a) || !eval_node(node->first->next, eval, &b))
        return FALSE;
    if (node->kind == NODE_INDEX)
        return list_item(a, b, eval, result);
    if (node->kind == NODE_EQUAL || node->kind == NODE_UNEQUAL)
        return expect(b, a.kind, eval) &&
               finite_result(expr_value_equal(a, b) == (node->kind == NODE_EQUAL), eval, result);
    if (node->kind == NODE_ADD && (a.kind == EXPR_TEXT || b.kind == EXPR_TEXT))
        return concatenate(a, b, eval, result);
    if (!expect(a, EXPR_NUMBER, eval) || !expect(b, EXPR_NUMBER, eval))
        return FALSE;
    if (b.number == 0 && (node->kind == NODE_DIVIDE || node->kind == NODE_REMAINDER))
        return input_error(eval->error, "division by zero");
    return finite_result(arithmetic(node->kind, a.number, b.number), eval, result);
}

/* The operators whose first operand is a number, and decides what else is evaluated. */
static gboolean eval_logic(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    const ExprNode *second = node->first->next;
    double value = 0;
    if (!eval_number(node->first, eval, &value))
        return FALSE;
    if (node->kind == NODE_CHOOSE)
        return eval_node(value != 0 ? second : second->next, eval, result);
    if (!second)
        return finite_result(node->kind == NODE_NOT ? value == 0 : -value, eval, result);
    if ((value != 0) == (node->kind == NODE_AND) && !eval_number(second, eval, &value))
        return FALSE;
    return finite_result(value != 0, eval, result);
}

static gboolean eval_field(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    ExprValue record = { 0 };
    if (!eval_node(node->first, eval, &record) || !expect(record, EXPR_RECORD, eval))
        return FALSE;
    for (guint i = 0; i < record.count; i++)
        if (strcmp(record.fields[i], node->name) == 0) {
            *result = record.items[i];
            return TRUE;
        }
    g_autoptr(GString) fields = g_string_new(NULL);
    for (guint i = 0; i < record.count; i++)
        g_string_append_printf(fields, " .%s", record.fields[i]);
    return input_error(eval->error, "there is no .%.40s, only%s", node->name, fields->str);
}

static gboolean eval_operands(const ExprNode *node, const Evaluation *eval, ExprValue *values)
{
    for (const ExprNode *operand = node->first; operand; operand = operand->next)
        if (!eval_node(operand, eval, values++))
            return FALSE;
    return TRUE;
}

/* What a value would take to write out, so that lists of lists cannot grow without bound. */
static gsize weight(ExprValue value)
{
    if (value.kind == EXPR_TEXT)
        return 1 + strlen(value.text) / 16;
    gsize total = 1;
    for (guint i = 0; value.kind != EXPR_NUMBER && i < value.count && total <= EXPR_MAX_ITEMS; i++)
        total += weight(value.items[i]);
    return total;
}

static gboolean eval_list(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    const ExprCall call = { .arena = eval->arena, .result = result };
    if (!eval_operands(node, eval, call_return_list(&call, syntax_operand_count(node))))
        return FALSE;
    return weight(*result) <= EXPR_MAX_ITEMS ||
           input_error(eval->error, "a list may have at most %d items", EXPR_MAX_ITEMS);
}

static gboolean check_argument(ExprValue value, char type, const Evaluation *eval)
{
    if (type == '?')
        return TRUE;
    if (!expect(value, type == 't' ? EXPR_TEXT : type == 'l' ? EXPR_LIST : EXPR_NUMBER, eval))
        return FALSE;
    if (type == 'w' &&
        (value.number < 0 || value.number > 0x1p53 || value.number != rint(value.number)))
        return input_error(eval->error, "expected a whole number, not %g", value.number);
    return TRUE;
}

static gboolean apply(const Function *function, const ExprCall *call, const Evaluation *eval)
{
    const char *type = function->types;
    for (guint i = 0; i < call->count; i++, type += type[1] != '\0')
        if (!check_argument(call->arguments[i], *type, eval))
            return FALSE;
    const ExprValue *a = call->arguments;
    if (function->unary)
        return finite_result(function->unary(a[0].number), eval, call->result);
    if (function->binary)
        return finite_result(function->binary(a[0].number, a[1].number), eval, call->result);
    return function->run(call) && (call->result->kind != EXPR_NUMBER ||
                                   finite_result(call->result->number, eval, call->result));
}

static gboolean eval_call(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    const guint count = syntax_operand_count(node);
    ExprValue few[ARGUMENTS_ON_STACK] = { 0 };
    ExprValue *arguments =
        count <= ARGUMENTS_ON_STACK ? few : arena_alloc(eval->arena, count * sizeof *few);
    if (!eval_operands(node, eval, arguments))
        return FALSE;
    if (apply(node->function, &(ExprCall){ arguments, count, eval->arena, result, eval->error },
              eval))
        return TRUE;
    g_prefix_error(eval->error, "%s(%s): ", node->function->name, node->function->parameters);
    return FALSE;
}

static gboolean eval_node(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        *result = node->value;
        return TRUE;
    case NODE_NAME:
        *result = eval->values[node->slot];
        return TRUE;
    case NODE_AND:
    case NODE_OR:
    case NODE_NOT:
    case NODE_NEGATE:
    case NODE_CHOOSE:
        return eval_logic(node, eval, result);
    case NODE_FIELD:
        return eval_field(node, eval, result);
    case NODE_LIST:
        return eval_list(node, eval, result);
    case NODE_CALL:
        return eval_call(node, eval, result);
    default:
        return eval_binary(node, eval, result);
    }
}

/* ---- Compiling: parsing, then resolving names ---- */

struct Expr {
    Arena arena;
    char *source;
    ExprNode *root;
    const Function *functions; /* the caller's */
    guint8 *uses;              /* by slot */
    guint n_names;
};

static const struct {
    const char *name;
    double value;
} constants[] = {
    { "true", 1 },  { "false", 0 },    { "KB", 1e3 },     { "MB", 1e6 },     { "GB", 1e9 },
    { "TB", 1e12 }, { "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 },
};

static gboolean bind_name(Expr *expr, ExprNode *node, const char *const *names, GError **error)
{
    for (guint slot = expr->n_names; slot-- > 0;)
        if (names[slot] && g_str_equal(names[slot], node->name)) {
            node->slot = slot;
            expr->uses[slot] = TRUE;
            return TRUE;
        }
    for (gsize i = 0; i < G_N_ELEMENTS(constants); i++)
        if (g_str_equal(constants[i].name, node->name)) {
            node->kind = NODE_CONSTANT;
            node->value = expr_number(constants[i].value);
            return TRUE;
        }
    return input_error(error, "'%.40s' is not a name known here", node->name);
}

static const Function *find_in(const Function *table, const char *name)
{
    for (; table && table->name; table++)
        if (g_str_equal(table->name, name))
            return table;
    return NULL;
}

static gboolean bind_call(const Expr *expr, ExprNode *node, GError **error)
{
    const Function *function = find_in(basic_functions, node->name);
    if (!function)
        function = find_in(expr->functions, node->name);
    if (!function)
        return input_error(error, "there is no function '%.40s'", node->name);
    const guint count = syntax_operand_count(node);
    if (count < function->least || count > function->most)
        return input_error(error, "%s(%s) cannot take %u argument%s", function->name,
                           function->parameters, count, count == 1 ? "" : "s");
    node->function = function;
    return TRUE;
}

static gboolean bind(Expr *expr, ExprNode *node, const char *const *names, GError **error)
{
    if (node->kind == NODE_NAME)
        return bind_name(expr, node, names, error);
    if (node->kind == NODE_CALL && !bind_call(expr, node, error))
        return FALSE;
    for (ExprNode *operand = node->first; operand; operand = operand->next)
        if (!bind(expr, operand, names, error))
            return FALSE;
    return TRUE;
}

Expr *expr_compile(const char *text, const char *const *names, guint n_names,
                   const Function *functions, GError **error)
{
    g_autoptr(Expr) expr = g_new0(Expr, 1);
    expr->root = syntax_parse(text, GRAMMAR_AUTHOR, &expr->arena, error);
    if (!expr->root)
        return NULL;
    expr->source = arena_alloc(&expr->arena, strlen(text) + 1);
    g_stpcpy(expr->source, text);
    expr->n_names = n_names;
    expr->functions = functions;
    expr->uses = memset(arena_alloc(&expr->arena, n_names), 0, n_names);
    return bind(expr, expr->root, names, error) ? g_steal_pointer(&expr) : NULL;
}

void expr_free(Expr *expr)
{
    if (expr)
        arena_clear(&expr->arena);
    g_free(expr);
}

const char *expr_source(const Expr *expr)
{
    return expr->source;
}

gboolean expr_uses(const Expr *expr, guint slot)
{
    return slot < expr->n_names && expr->uses[slot];
}

gboolean expr_eval(const Expr *expr, const ExprValue *values, Arena *arena, ExprValue *result,
                   GError **error)
{
    ExprValue value = { 0 }; /* `result` may be one of `values` */
    if (!eval_node(expr->root, &(Evaluation){ values, arena, error }, &value))
        return FALSE;
    *result = value;
    return TRUE;
}

gboolean expr_eval_number(const Expr *expr, const ExprValue *values, double *result, GError **error)
{
    g_auto(Arena) arena = { 0 };
    return eval_number(expr->root, &(Evaluation){ values, &arena, error }, result);
}
