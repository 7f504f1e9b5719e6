/* Arithmetic, list and text functions. */
#include "expr/function.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

gboolean call_return(const ExprCall *call, ExprValue value)
{
    *call->result = value;
    return TRUE;
}

gboolean call_return_text(const ExprCall *call, const char *text)
{
    const gsize size = strlen(text) + 1;
    if (size > EXPR_MAX_TEXT)
        return input_error(call->error, "the text is longer than %d bytes", EXPR_MAX_TEXT);
    return call_return(call, expr_text(memcpy(arena_alloc(call->arena, size), text, size)));
}

ExprValue *call_return_list(const ExprCall *call, guint count)
{
    ExprValue *items = arena_alloc(call->arena, count * sizeof *items);
    call_return(call, expr_list(items, count));
    return items;
}

/* The whole number that `x` is but for rounding error, or else `x`: ceil(0.1 * 30) is 3. */
static double snapped(double x)
{
    return fabs(x - rint(x)) <= 1e-14 * fabs(x) ? rint(x) : x;
}

static double ceiling(double x)
{
    return ceil(snapped(x));
}

static double flooring(double x)
{
    return floor(snapped(x));
}

static double is_whole(double x)
{
    return snapped(x) == rint(x);
}

static double ceil_div(double a, double b)
{
    return ceiling(a / b);
}

static double round_up(double a, double unit)
{
    return ceiling(a / unit) * unit;
}

static double round_down(double a, double unit)
{
    return flooring(a / unit) * unit;
}

static double gcd(double a, double b)
{
    return b == 0 ? a : gcd(b, fmod(a, b));
}

static double lcm(double a, double b)
{
    return a / gcd(a, b) * b;
}

static double significant(double x, double figures)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, "%.*g", (int)CLAMP(figures, 1, 17), x);
    return g_ascii_strtod(text, NULL);
}

static gboolean run_near(const ExprCall *call)
{
    const double a = call->arguments[0].number, b = call->arguments[1].number;
    const double share = call->count > 2 ? call->arguments[2].number : 0.01;
    return call_return(call, expr_number(fabs(a - b) <= share * MAX(fabs(a), fabs(b))));
}

/* The arguments, or the items of the only one if that is a list. */
static ExprValue spread(const ExprCall *call)
{
    const gboolean one_list = call->count == 1 && call->arguments[0].kind == EXPR_LIST;
    return one_list ? call->arguments[0] : expr_list(call->arguments, call->count);
}

static gboolean all_numbers(const ExprCall *call, ExprValue list)
{
    for (guint i = 0; i < list.count; i++)
        if (list.items[i].kind != EXPR_NUMBER)
            return input_error(call->error, "item %u is not a number", i + 1);
    return TRUE;
}

static gboolean fold(const ExprCall *call, double (*step)(double, double), double start)
{
    const ExprValue list = spread(call);
    if (!all_numbers(call, list))
        return FALSE;
    for (guint i = 0; i < list.count; i++)
        start = step(start, list.items[i].number);
    return call_return(call, expr_number(start));
}

static double add(double a, double b)
{
    return a + b;
}

static gboolean run_min(const ExprCall *call)
{
    return fold(call, fmin, INFINITY);
}

static gboolean run_max(const ExprCall *call)
{
    return fold(call, fmax, -INFINITY);
}

static gboolean run_sum(const ExprCall *call)
{
    return fold(call, add, 0);
}

static gboolean run_mean(const ExprCall *call)
{
    return run_sum(call) &&
           call_return(call, expr_number(call->result->number / spread(call).count));
}

static gboolean run_len(const ExprCall *call)
{
    return call_return(call, expr_number(call->arguments[0].count));
}

static gboolean run_range(const ExprCall *call)
{
    if (call->arguments[0].number > EXPR_MAX_ITEMS)
        return input_error(call->error, "a list may have at most %d items", EXPR_MAX_ITEMS);
    const guint count = (guint)call->arguments[0].number;
    ExprValue *items = call_return_list(call, count);
    for (guint i = 0; i < count; i++)
        items[i] = expr_number(i);
    return TRUE;
}

static int compare_numbers(const void *a, const void *b)
{
    const double x = ((const ExprValue *)a)->number, y = ((const ExprValue *)b)->number;
    return (x > y) - (x < y);
}

static gboolean run_sort(const ExprCall *call)
{
    const ExprValue list = call->arguments[0];
    if (!all_numbers(call, list))
        return FALSE;
    ExprValue *items = call_return_list(call, list.count);
    for (guint i = 0; i < list.count; i++)
        items[i] = list.items[i];
    qsort(items, list.count, sizeof *items, compare_numbers);
    return TRUE;
}

/* The first position from `start` on that holds `value`, or -1. */
static int position(ExprValue list, ExprValue value, guint start)
{
    for (guint i = start; i < list.count; i++)
        if (expr_value_equal(list.items[i], value))
            return (int)i;
    return -1;
}

static gboolean run_index_of(const ExprCall *call)
{
    return call_return(call, expr_number(position(call->arguments[0], call->arguments[1], 0)));
}

static gboolean run_contains(const ExprCall *call)
{
    return call_return(call, expr_number(position(call->arguments[0], call->arguments[1], 0) >= 0));
}

static gboolean run_count(const ExprCall *call)
{
    guint count = 0;
    for (guint i = 0; i < call->arguments[0].count; i++)
        count += expr_value_equal(call->arguments[0].items[i], call->arguments[1]);
    return call_return(call, expr_number(count));
}

static gboolean run_distinct(const ExprCall *call)
{
    const ExprValue list = spread(call);
    guint i = 0;
    while (i < list.count && position(list, list.items[i], i + 1) < 0)
        i++;
    return call_return(call, expr_number(i == list.count));
}

static gboolean run_join(const ExprCall *call)
{
    const ExprValue list = call->arguments[0];
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < list.count && text->len <= EXPR_MAX_TEXT; i++) {
        g_autofree char *item = expr_value_format(list.items[i]);
        g_string_append(text, i ? call->arguments[1].text : "");
        g_string_append(text, item);
    }
    return call_return_text(call, text->str);
}

static gboolean run_text(const ExprCall *call)
{
    g_autofree char *text = expr_value_format(call->arguments[0]);
    return call_return_text(call, text);
}

const Function basic_functions[] = {
    { "ceil", "x", "n", 1, 1, .unary = ceiling },
    { "floor", "x", "n", 1, 1, .unary = flooring },
    { "round", "x", "n", 1, 1, .unary = round },
    { "abs", "x", "n", 1, 1, .unary = fabs },
    { "sqrt", "x", "n", 1, 1, .unary = sqrt },
    { "log2", "x", "n", 1, 1, .unary = log2 },
    { "is_whole", "x", "n", 1, 1, .unary = is_whole },
    { "pow", "x, y", "n", 2, 2, .binary = pow },
    { "gcd", "a, b", "w", 2, 2, .binary = gcd },
    { "lcm", "a, b", "w", 2, 2, .binary = lcm },
    { "ceil_div", "a, b", "n", 2, 2, .binary = ceil_div },
    { "round_up", "a, unit", "n", 2, 2, .binary = round_up },
    { "round_down", "a, unit", "n", 2, 2, .binary = round_down },
    { "sig", "x, figures", "nw", 2, 2, .binary = significant },
    { "near", "a, b[, share]", "n", 2, 3, .run = run_near },
    { "min", "numbers or a list", "?", 1, ANY_COUNT, .run = run_min },
    { "max", "numbers or a list", "?", 1, ANY_COUNT, .run = run_max },
    { "sum", "numbers or a list", "?", 1, ANY_COUNT, .run = run_sum },
    { "mean", "numbers or a list", "?", 1, ANY_COUNT, .run = run_mean },
    { "distinct", "values or a list", "?", 1, ANY_COUNT, .run = run_distinct },
    { "len", "list", "l", 1, 1, .run = run_len },
    { "range", "count", "w", 1, 1, .run = run_range },
    { "sort", "list", "l", 1, 1, .run = run_sort },
    { "index_of", "list, value", "l?", 2, 2, .run = run_index_of },
    { "contains", "list, value", "l?", 2, 2, .run = run_contains },
    { "count", "list, value", "l?", 2, 2, .run = run_count },
    { "join", "list, separator", "lt", 2, 2, .run = run_join },
    { "text", "value", "?", 1, 1, .run = run_text },
    { 0 },
};
