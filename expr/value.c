#include "expr/expr.h"

#include <math.h>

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
