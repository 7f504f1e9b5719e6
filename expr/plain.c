#include "expr/plain.h"

#include "base/error.h"

#include <string.h>

enum { MAX_UTF8_BYTES = 4 };

static const struct {
    const char *characters, *plain;
} foldings[] = {
    { "−–—‐‑‒", "-" }, { "×·⋅∗✕✖∙•⨯", "*" }, { "÷∕⁄", "/" },  { "≈∼≃≅", "~" },  { "µμ", "u" },
    { "‘’′ʼ٬", "'" },  { "“”„", "\"" },      { "٫。", "." },  { "、،", "," },   { "٪", "%" },
    { "≥⩾", ">=" },    { "≤⩽", "<=" },       { "→⇒⟶", "->" }, { "√", "sqrt " }, { "⌈", "ceil(" },
    { "⌊", "floor(" }, { "⌉⌋", ")" },        { "ˆ", "^" },
};

/* In order, so a spelling comes before those that it starts with. */
static const struct {
    const char *latex, *plain;
} commands[] = {
    { "\\times", "*" },       { "\\cdot", "*" },    { "\\div", "/" },       { "\\approx", "~" },
    { "\\left", "" },         { "\\right", "" },    { "\\%", "%" },         { "\\,", " " },
    { "\\ ", " " },           { "\\mu ", "u" },     { "\\mu", "u" },        { "\\text", "" },
    { "\\mathrm", "" },       { "\\sqrt", "sqrt" }, { "\\lceil", "ceil(" }, { "\\rceil", ")" },
    { "\\lfloor", "floor(" }, { "\\rfloor", ")" },  { "\\frac", "frac" },   { "\\dfrac", "frac" },
};

typedef struct {
    char *text;
    gsize length;
    gboolean full;
} Output;

static void put(Output *out, const char *text)
{
    for (; *text; text++) {
        out->full |= out->length + 1 == PLAIN_BYTES;
        if (!out->full)
            out->text[out->length++] = *text;
    }
}

static gboolean is_among(gunichar c, const char *characters)
{
    return c && g_utf8_strchr(characters, -1, c);
}

/* Digits, signs, brackets and letters: 10⁻³, 2⁽ⁿ⁺¹⁾. */
static gboolean is_superscript(gunichar c)
{
    return is_among(c, "¹²³ʰʲʳʷʸˡˢˣᶜᶠᶻ") || (c >= 0x2070 && c <= 0x207f) ||
           (c >= 0x1d2c && c <= 0x1d5b);
}

static gboolean put_simple(Output *out, gunichar c)
{
    if (g_unichar_isspace(c) || c == '\v')
        c = ' ';
    else if (g_unichar_isdigit(c))
        c = '0' + g_unichar_digit_value(c);
    if (c < 0x80) {
        put(out, (char[]){ (char)c, '\0' });
        return g_ascii_isprint(c);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(foldings); i++)
        if (g_utf8_strchr(foldings[i].characters, -1, c)) {
            put(out, foldings[i].plain);
            return TRUE;
        }
    return g_unichar_type(c) == G_UNICODE_FORMAT || (c >= 0xfe00 && c <= 0xfe0f);
}

static gboolean put_character(Output *out, gunichar c)
{
    if (put_simple(out, c))
        return TRUE;
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    const gsize count = g_unichar_fully_decompose(c, TRUE, parts, G_N_ELEMENTS(parts));
    for (gsize i = 0; i < count; i++)
        if (!put_simple(out, parts[i]))
            return FALSE;
    return TRUE;
}

/* Each of the put_ functions below returns the rest of the text, or NULL if it cannot be read. */
static const char *put_superscripts(Output *out, const char *at)
{
    put(out, "^(");
    for (; is_superscript(g_utf8_get_char(at)); at = g_utf8_next_char(at))
        if (!put_character(out, g_utf8_get_char(at)))
            return NULL;
    put(out, ")");
    return g_str_has_prefix(at, "⁄") ? NULL : at; /* 2¹⁰⁄4 may be a power or a fraction */
}

/* ---- Fractions: ½, ⁹⁄₁₀, 9⁄10, \frac{9}{10}, and the 9/10 of 19 9/10 ---- */

enum { MAX_FRACTION_DIGITS = 9 };

static const char superscripts[] = "⁰¹²³⁴⁵⁶⁷⁸⁹", subscripts[] = "₀₁₂₃₄₅₆₇₈₉";

typedef struct {
    guint numerator, denominator;
} Fraction;

/* Each of these three takes NULL for `at`, and gives the rest of the text or NULL. `digits` is the
 * ten characters in order. */
static const char *scan_digits(const char *at, const char *digits, guint *value)
{
    guint count = 0;
    for (*value = 0; at && is_among(g_utf8_get_char(at), digits);
         at = g_utf8_next_char(at), count++)
        *value = 10 * *value + (guint)g_utf8_pointer_to_offset(
                                   digits, g_utf8_strchr(digits, -1, g_utf8_get_char(at)));
    return count > 0 && count <= MAX_FRACTION_DIGITS ? at : NULL;
}

static const char *scan_text(const char *at, const char *text)
{
    return at && g_str_has_prefix(at, text) ? at + strlen(text) : NULL;
}

static const char *scan_slash(const char *at, const char *slashes)
{
    return at && is_among(g_utf8_get_char(at), slashes) ? g_utf8_next_char(at) : NULL;
}

/* Where the whole number that ends the output starts, spaces aside; NULL if there is none, or if it
 * is the end of a longer numeral, of a name or of a power. */
static char *last_whole_number(const Output *out)
{
    char *end = out->text + out->length;
    while (end > out->text && end[-1] == ' ')
        end--;
    char *start = end;
    while (start > out->text && g_ascii_isdigit(start[-1]))
        start--;
    const char *before = start;
    while (before > out->text && before[-1] == ' ')
        before--;
    const char last = before > out->text ? before[-1] : ' ';
    const gboolean is_attached = before == start && (g_ascii_isalpha(last) || strchr(".,'_", last));
    return start == end || is_attached || last == '^' || g_ascii_isdigit(last) ? NULL : start;
}

static const char *scan_typed_fraction(const Output *out, const char *at, Fraction *fraction)
{
    const char last = out->length ? out->text[out->length - 1] : ' ';
    if (g_ascii_isalnum(last) || strchr(".,", last))
        return NULL;
    const char *slash = scan_digits(at, G_CSET_DIGITS, &fraction->numerator);
    const char *rest = scan_digits(scan_slash(slash, "/⁄"), G_CSET_DIGITS, &fraction->denominator);
    if (!rest || (*rest && strchr(".,", *rest) && g_ascii_isdigit(rest[1])) || *rest == '^' ||
        is_superscript(g_utf8_get_char(rest)))
        return NULL;
    /* Three digits after a space are thousands: 1 024/2048. */
    const gboolean is_mixed =
        last_whole_number(out) && slash - at != 3 && fraction->numerator < fraction->denominator;
    return is_mixed ? rest : NULL;
}

static const char *scan_fraction(const Output *out, const char *at, Fraction *fraction)
{
    if (g_ascii_isdigit(*at))
        return scan_typed_fraction(out, at, fraction);
    if (*at == '\\') {
        const char *rest = scan_text(at, at[1] == 'd' ? "\\dfrac{" : "\\frac{");
        rest = scan_text(scan_digits(rest, G_CSET_DIGITS, &fraction->numerator), "}{");
        return scan_text(scan_digits(rest, G_CSET_DIGITS, &fraction->denominator), "}");
    }
    const gunichar c = g_utf8_get_char(at);
    if (c < 0x80)
        return NULL;
    if ((c >= 0xbc && c <= 0xbe) || (c >= 0x2150 && c <= 0x215e)) {
        g_autofree char *spelt = g_utf8_normalize(at, g_utf8_next_char(at) - at, G_NORMALIZE_NFKD);
        scan_digits(scan_slash(scan_digits(spelt, G_CSET_DIGITS, &fraction->numerator), "⁄"),
                    G_CSET_DIGITS, &fraction->denominator);
        return g_utf8_next_char(at);
    }
    const char last = out->length ? out->text[out->length - 1] : ' ';
    if (g_ascii_isalpha(last) || last == ')')
        return NULL; /* N³⁄₂ may be a power too */
    fraction->numerator = 1;
    const char *rest = scan_text(at, "⅟");
    rest = rest ? rest : scan_slash(scan_digits(at, superscripts, &fraction->numerator), "/⁄∕");
    return scan_digits(rest, subscripts, &fraction->denominator);
}

/* After a whole number, a proper fraction adds to it. Anywhere else it is put in brackets, after a
 * space that keeps 2.5½ from being read as a product. */
static void put_fraction(Output *out, Fraction fraction)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE + 8];
    char *whole = fraction.numerator < fraction.denominator ? last_whole_number(out) : NULL;
    out->text[out->length] = '\0';
    if (whole) {
        const double value =
            g_ascii_strtod(whole, NULL) + (double)fraction.numerator / fraction.denominator;
        g_snprintf(text, sizeof text, "%.15e", value);
        out->length = (gsize)(whole - out->text);
    } else {
        g_snprintf(text, sizeof text, " (%u/%u)", fraction.numerator, fraction.denominator);
    }
    put(out, text);
}

static const char *put_command(Output *out, const char *at)
{
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_has_prefix(at, commands[i].latex)) {
            put(out, commands[i].plain);
            return at + strlen(commands[i].latex);
        }
    return NULL;
}

static const char *put_next(Output *out, const char *at)
{
    Fraction fraction = { 0 };
    const char *after_fraction = scan_fraction(out, at, &fraction);
    if (after_fraction) {
        put_fraction(out, fraction);
        return after_fraction;
    }
    if (*at == '\\')
        return put_command(out, at);
    if (g_ascii_isprint(*at) && out->length + 1 < PLAIN_BYTES) {
        out->text[out->length++] = *at;
        return at + 1;
    }
    const gunichar c = g_utf8_get_char(at);
    const char *next = g_utf8_next_char(at);
    if (is_superscript(c))
        return put_superscripts(out, at);
    /* A lowered digit may end a name, as in log₂, but 1010₂ is not 10102. */
    if (is_among(c, subscripts) && !(out->length && g_ascii_isalpha(out->text[out->length - 1])))
        return NULL;
    /* A × at the very end says "times as much". */
    return put_character(out, c == 0xd7 && !*plain_skip_spaces(next) ? 'x' : c) ? next : NULL;
}

static gboolean is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`' || c == '$' || c == '*';
}

static char *trimmed(char *start, char *end)
{
    for (;; start++, end--) {
        while (start < end && *start == ' ')
            start++;
        while (start < end && strchr(" .,;!?", end[-1]))
            end--;
        if (end - start < 2 || !is_quote(*start) || end[-1] != *start)
            break;
    }
    *end = '\0';
    return start;
}

static gboolean refuse_length(GError **error)
{
    return input_error(error, "the answer is too long: the limit is %d characters",
                       PLAIN_MAX_LENGTH);
}

static gboolean fold(const char *text, Output *out, GError **error)
{
    const gsize most = PLAIN_MAX_LENGTH * MAX_UTF8_BYTES, bytes = strnlen(text, most + 1);
    if (bytes > most)
        return refuse_length(error);
    if (!g_utf8_validate_len(text, bytes, NULL))
        return input_error(error, "the answer is not valid UTF-8 text");
    if (bytes > PLAIN_MAX_LENGTH && g_utf8_strlen(text, -1) > PLAIN_MAX_LENGTH)
        return refuse_length(error);
    for (const char *next = NULL; *text; text = next) {
        next = put_next(out, text);
        if (next)
            continue;
        if (g_unichar_isgraph(g_utf8_get_char(text)))
            return input_error(error, "cannot read the character '%.*s'",
                               (int)(g_utf8_next_char(text) - text), text);
        return input_error(error, "cannot read the character U+%04X", g_utf8_get_char(text));
    }
    return !out->full || refuse_length(error);
}

char *plain_text(const char *text, char buffer[PLAIN_BYTES], GError **error)
{
    Output out = { .text = buffer };
    if (!fold(text, &out, error))
        return NULL;
    char *plain = trimmed(buffer, buffer + out.length);
    if (*plain)
        return plain;
    input_error(error, "the answer is blank");
    return NULL;
}

gsize plain_word_length(const char *text)
{
    gsize length = 0;
    while (g_ascii_isalpha(text[length]))
        length++;
    return length;
}

static gsize common_length(const char *text, gsize length, const char *word)
{
    gsize i = 0;
    while (i < length && word[i] == (g_ascii_isupper(text[i]) ? text[i] - 'A' + 'a' : text[i]))
        i++;
    return i;
}

gboolean plain_is_word(const char *text, gsize length, const char *word)
{
    return common_length(text, length, word) == length && !word[length];
}

gboolean plain_is_among(const char *text, gsize length, const char *words)
{
    for (const char *word = words; length && word; word = strchr(word, ' ')) {
        word += *word == ' ';
        if (common_length(text, length, word) == length && (!word[length] || word[length] == ' '))
            return TRUE;
    }
    return FALSE;
}

/* ---- Numerals ---- */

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
        return input_error(error,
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
