/* Compiles an author's expression: parses it and resolves its names. */
#include "expr/expr.h"

#include "answers/error.h"
#include "expr/eval.h"
#include "expr/function.h"

#include <string.h>

struct Expr {
    Arena arena;
    char *source;
    ExprNode *root;
    guint8 *uses; /* by slot */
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
    return answers_error(error, "'%.40s' is not a name known here", node->name);
}

static const Function *find_in(const Function *table, const char *name)
{
    for (; table->name; table++)
        if (g_str_equal(table->name, name))
            return table;
    return NULL;
}

static gboolean bind_call(ExprNode *node, GError **error)
{
    const Function *function = find_in(basic_functions, node->name);
    if (!function)
        function = find_in(solver_functions, node->name);
    if (!function)
        return answers_error(error, "there is no function '%.40s'", node->name);
    const guint count = syntax_operand_count(node);
    if (count < function->least || count > function->most)
        return answers_error(error, "%s(%s) cannot take %u argument%s", function->name,
                             function->parameters, count, count == 1 ? "" : "s");
    node->function = function;
    return TRUE;
}

static gboolean bind(Expr *expr, ExprNode *node, const char *const *names, GError **error)
{
    if (node->kind == NODE_NAME)
        return bind_name(expr, node, names, error);
    if (node->kind == NODE_CALL && !bind_call(node, error))
        return FALSE;
    for (ExprNode *operand = node->first; operand; operand = operand->next)
        if (!bind(expr, operand, names, error))
            return FALSE;
    return TRUE;
}

Expr *expr_compile(const char *text, const char *const *names, guint n_names, GError **error)
{
    g_autoptr(Expr) expr = g_new0(Expr, 1);
    expr->root = syntax_parse(text, GRAMMAR_AUTHOR, &expr->arena, error);
    if (!expr->root)
        return NULL;
    expr->source = arena_alloc(&expr->arena, strlen(text) + 1);
    g_stpcpy(expr->source, text);
    expr->n_names = n_names;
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
