#include "expr/eval.h"

#include "answers/error.h"
#include "expr/function.h"

#include <math.h>
#include <string.h>

enum { ARGUMENTS_ON_STACK = 6 };

static const char *const kind_names[] = { "a number", "text", "a list", "a record" };

static gboolean expect(ExprValue value, ExprKind kind, const Evaluation *eval)
{
    return value.kind == kind || answers_error(eval->error, "expected %s, not %s", kind_names[kind],
                                               kind_names[value.kind]);
}

gboolean eval_number(const ExprNode *node, const Evaluation *eval, double *result)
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
    return isfinite(number) || answers_error(eval->error, "the result is not a finite number");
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

static gboolean pick_item(ExprValue list, ExprValue index, const Evaluation *eval,
                          ExprValue *result)
{
    if (!expect(list, EXPR_LIST, eval) || !expect(index, EXPR_NUMBER, eval))
        return FALSE;
    if (index.number < 0 || index.number >= list.count || index.number != rint(index.number))
        return answers_error(eval->error, "a list of %u has no item [%g]", list.count,
                             index.number);
    *result = list.items[(guint)index.number];
    return TRUE;
}

static gboolean eval_binary(const ExprNode *node, const Evaluation *eval, ExprValue *result)
{
    ExprValue a = { 0 }, b = { 0 };
    if (!eval_node(node->first, eval, &a) || !eval_node(node->first->next, eval, &b))
        return FALSE;
    if (node->kind == NODE_INDEX)
        return pick_item(a, b, eval, result);
    if (node->kind == NODE_EQUAL || node->kind == NODE_UNEQUAL)
        return expect(b, a.kind, eval) &&
               finite_result(expr_value_equal(a, b) == (node->kind == NODE_EQUAL), eval, result);
    if (node->kind == NODE_ADD && (a.kind == EXPR_TEXT || b.kind == EXPR_TEXT))
        return concatenate(a, b, eval, result);
    if (!expect(a, EXPR_NUMBER, eval) || !expect(b, EXPR_NUMBER, eval))
        return FALSE;
    if (b.number == 0 && (node->kind == NODE_DIVIDE || node->kind == NODE_REMAINDER))
        return answers_error(eval->error, "division by zero");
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
    return answers_error(eval->error, "there is no .%.40s, only%s", node->name, fields->str);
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
           answers_error(eval->error, "a list may have at most %d items", EXPR_MAX_ITEMS);
}

static gboolean check_argument(ExprValue value, char type, const Evaluation *eval)
{
    if (type == '?')
        return TRUE;
    if (!expect(value, type == 't' ? EXPR_TEXT : type == 'l' ? EXPR_LIST : EXPR_NUMBER, eval))
        return FALSE;
    if (type == 'w' &&
        (value.number < 0 || value.number > 0x1p53 || value.number != rint(value.number)))
        return answers_error(eval->error, "expected a whole number, not %g", value.number);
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

gboolean eval_node(const ExprNode *node, const Evaluation *eval, ExprValue *result)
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
