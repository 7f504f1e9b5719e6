#include "expr/numeral.h"

#include "answers/error.h"
#include "expr/plain.h"

#include <string.h>

enum { MAX_GROUPS = 12 };

/* Runs of digits, with marks[i] between runs i and i + 1. */
typedef struct {
    const char *text;
    gsize digits[MAX_GROUPS];
    char marks[MAX_GROUPS];
    guint n_marks;
    gsize length;
} Groups;

static gsize digit_count(const char *text)
{
    gsize count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

gboolean numeral_starts(const char *text)
{
    return g_ascii_isdigit(text[*text == '.']);
}

/* A space joins only what looks like thousands, as in 1 024. */
static gboolean joins(const Groups *groups, char mark, gsize digits, gboolean commas)
{
    if (mark == ' ')
        return digits == 3 && groups->digits[0] <= 3 &&
               (!groups->n_marks || groups->marks[groups->n_marks - 1] == ' ');
    return digits && (mark == '.' || mark == '\'' || mark == '_' || (mark == ',' && commas));
}

static Groups split(const char *text, gboolean commas)
{
    Groups groups = { .text = text, .digits = { digit_count(text) } };
    groups.length = groups.digits[0];
    while (text[groups.length] && groups.n_marks + 1 < MAX_GROUPS) {
        const char mark = text[groups.length];
        const gsize digits = digit_count(text + groups.length + 1);
        if (!joins(&groups, mark, digits, commas))
            break;
        groups.marks[groups.n_marks++] = mark;
        groups.digits[groups.n_marks] = digits;
        groups.length += 1 + digits;
    }
    return groups;
}

/* Whether the first `n_marks` marks group thousands: 1,024,000, or 10,24,000 as in India. */
static gboolean groups_thousands(const Groups *groups, guint n_marks)
{
    if (groups->digits[0] < 1 || groups->digits[0] > 3 || groups->text[0] == '0')
        return FALSE;
    for (guint i = 1; i < n_marks; i++)
        if (groups->marks[i] != groups->marks[0] || groups->digits[i] != groups->digits[1] ||
            groups->digits[i] < 2 || groups->digits[i] > 3)
            return FALSE;
    return groups->digits[n_marks] == 3;
}

/* The value with the last mark as the decimal point, or without one. */
static double value_of(const Groups *groups, gboolean decimal, const char *exponent, gsize length)
{
    char text[PLAIN_BYTES], *out = text;
    const gsize point = groups->length - groups->digits[groups->n_marks] - 1;
    for (gsize i = 0; i < groups->length; i++)
        if (g_ascii_isdigit(groups->text[i]))
            *out++ = groups->text[i];
        else if (decimal && i == point)
            *out++ = '.';
    for (gsize i = 0; i < length; i++)
        if (exponent[i] != ' ' && exponent[i] != '.')
            *out++ = exponent[i];
    *out = '\0';
    return g_ascii_strtod(text, NULL);
}

/* exponent := '.'? (' '* [eE] [+-]? digits)? */
static gsize exponent_length(const char *text)
{
    const gsize dot = *text == '.' && !g_ascii_isdigit(text[1]);
    const char *at = plain_skip_spaces(text + dot);
    if (*at != 'e' && *at != 'E')
        return dot;
    at += 1 + (at[1] == '+' || at[1] == '-');
    return digit_count(at) ? (gsize)(at - text) + digit_count(at) : dot;
}

static gboolean scan_hexadecimal(const char *text, Numeral *numeral)
{
    if (text[0] != '0' || text[1] != 'x' || !g_ascii_isxdigit(text[2]))
        return FALSE;
    *numeral = (Numeral){ .length = 2 };
    for (; g_ascii_isxdigit(text[numeral->length]); numeral->length++)
        numeral->value = 16 * numeral->value + g_ascii_xdigit_value(text[numeral->length]);
    numeral->if_decimal = numeral->value;
    return TRUE;
}

gboolean numeral_scan(const char *text, gboolean commas, Numeral *numeral, GError **error)
{
    if (scan_hexadecimal(text, numeral))
        return TRUE;
    const Groups groups = split(text, commas);
    const guint n = groups.n_marks;
    const char last = n ? groups.marks[n - 1] : '\0';
    const gboolean decimal = (last == '.' || last == ',') && (n == 1 || last != groups.marks[0]);
    if (n > (guint)decimal && !groups_thousands(&groups, n - decimal))
        return answers_error(error,
                             "cannot tell which number %.*s is; write one number, with a dot for "
                             "decimals and no other marks",
                             (int)MIN(groups.length, 40), text);

    const char *exponent = text + groups.length;
    const gsize extra = exponent_length(exponent);
    const gboolean either = n == 1 && decimal && groups_thousands(&groups, 1);
    *numeral = (Numeral){ .length = groups.length + extra,
                          .if_decimal = value_of(&groups, decimal, exponent, extra),
                          .dotted = either && last == '.' && !extra };
    numeral->value =
        either && last == ',' ? value_of(&groups, FALSE, exponent, extra) : numeral->if_decimal;
    /* C's suffix, as in 0.25f. */
    if (last == '.' && text[numeral->length] == 'f' && !text[numeral->length + 1])
        numeral->length++;
    return TRUE;
}
