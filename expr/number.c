#include "expr/number.h"

#include <math.h>
#include <string.h>

/* Puts commas into the digits before the point. */
static char *grouped(const char *plain)
{
    const char *digits = plain + (*plain == '-');
    const gsize whole = strspn(digits, "0123456789");
    char *result = g_malloc(strlen(plain) + whole / 3 + 1), *out = result;
    if (digits != plain)
        *out++ = '-';
    for (gsize i = 0; i < whole; i++) {
        if (i && (whole - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    g_stpcpy(out, digits + whole);
    return result;
}

char *number_format(double value, int digits)
{
    char plain[G_ASCII_DTOSTR_BUF_SIZE];
    const double size = fabs(value);
    if (size < 1e15 && value == rint(value))
        g_snprintf(plain, sizeof plain, "%" G_GINT64_FORMAT, (gint64)value);
    else if (size < 1e15 && size >= pow(10, digits) - 0.5)
        g_snprintf(plain, sizeof plain, "%.0f", value);
    else
        g_snprintf(plain, sizeof plain, "%.*g", CLAMP(digits, 1, 17), value);
    return grouped(plain);
}

char *number_format_si(double value, const char *unit)
{
    static const char *const prefixes[] = { "p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E" };
    const int none = 4, lowest = g_str_equal(unit, "s") ? 0 : none;
    int at = none;
    for (; fabs(value) >= 999.95 && at + 1 < (int)G_N_ELEMENTS(prefixes); at++)
        value /= 1000;
    for (; value != 0 && fabs(value) < 0.99995 && at > lowest; at--)
        value *= 1000;
    return g_strdup_printf("%.4g %s%s", value, prefixes[at], unit);
}
