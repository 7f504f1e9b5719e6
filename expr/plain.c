#include "expr/plain.h"

#include "answers/error.h"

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

static gboolean is_superscript(gunichar c)
{
    return g_utf8_strchr("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", -1, c) != NULL && c;
}

static gboolean is_fraction(gunichar c)
{
    return (c >= 0xbc && c <= 0xbe) || (c >= 0x2150 && c <= 0x215e);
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

/* Each of the put_ functions below returns where to go on, or NULL. */
static const char *put_superscripts(Output *out, const char *at)
{
    put(out, "^(");
    for (; is_superscript(g_utf8_get_char(at)); at = g_utf8_next_char(at))
        put_character(out, g_utf8_get_char(at));
    put(out, ")");
    return at;
}

/* The space keeps 2½ from being read as a product. */
static const char *put_fraction(Output *out, const char *at)
{
    put(out, " (");
    put_character(out, g_utf8_get_char(at));
    put(out, ")");
    return g_utf8_next_char(at);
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
    if (is_fraction(c))
        return put_fraction(out, at);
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
    return answers_error(error, "the answer is too long: the limit is %d characters",
                         PLAIN_MAX_LENGTH);
}

static gboolean fold(const char *text, Output *out, GError **error)
{
    const gsize most = PLAIN_MAX_LENGTH * MAX_UTF8_BYTES, bytes = strnlen(text, most + 1);
    if (bytes > most)
        return refuse_length(error);
    if (!g_utf8_validate_len(text, bytes, NULL))
        return answers_error(error, "the answer is not valid UTF-8 text");
    if (bytes > PLAIN_MAX_LENGTH && g_utf8_strlen(text, -1) > PLAIN_MAX_LENGTH)
        return refuse_length(error);
    for (const char *next = NULL; *text; text = next) {
        next = put_next(out, text);
        if (next)
            continue;
        if (g_unichar_isgraph(g_utf8_get_char(text)))
            return answers_error(error, "cannot read the character '%.*s'",
                                 (int)(g_utf8_next_char(text) - text), text);
        return answers_error(error, "cannot read the character U+%04X", g_utf8_get_char(text));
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
    answers_error(error, "the answer is blank");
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
