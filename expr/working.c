#include "expr/working.h"

#include "base/error.h"
#include "expr/plain.h"

#include <string.h>

/* Where `text` ends, without the spaces and commas before `at`. */
static gsize length_before(const char *text, const char *at)
{
    while (at > text && strchr(" ,;", at[-1]))
        at--;
    return at - text;
}

const char *remark_reason(const char *text)
{
    for (const char *at = strchr(text, ' '); at; at = strchr(at + 1, ' '))
        if (plain_is_among(at + 1, plain_word_length(at + 1), "because since"))
            return text + length_before(text, at);
    return text + strlen(text);
}

/* The unit whose last word ends at `end`, as in "4 blocks" and "87.5%". */
static gboolean unit_before(const char *text, const char *end, MeasureUnit *unit)
{
    const char *word = end;
    while (word > text && (g_ascii_isalpha(word[-1]) || word[-1] == '%'))
        word--;
    g_autofree char *alone = g_strndup(word, end - word);
    return word > text && unit_scan(alone, NULL, unit);
}

/* When the number counts something else, the answer may be in the remark: "6 SMs (768 cores)". */
static gboolean counts_what_is_wanted(const MeasureUnit *given, const MeasureUnit *wanted)
{
    return given->noun && g_strcmp0(given->noun, wanted->noun) == 0;
}

static gboolean is_measure(const MeasureUnit *unit)
{
    return unit->percent || !dimension_is_none(unit->dimension);
}

/* Whether the word could scale a number or give it a unit: "thousands", "GiB", "twice". */
static gboolean bears_on_value(const char *word)
{
    MeasureUnit unit;
    const gsize length = plain_word_length(word);
    return plain_is_among(word, length,
                          "x times twice half plus minus squared cubed thousands hundred hundreds "
                          "millions billions") ||
           unit_scan_magnitude(word, &unit) || (unit_scan(word, NULL, &unit) && is_measure(&unit));
}

/* Whether the bracket holds only words: no unit, number or operator. */
static gboolean is_prose(const char *at)
{
    MeasureUnit unit;
    if (at[unit_scan(at, NULL, &unit)] == ')')
        return FALSE;
    gsize longest = 0;
    while (*at != ')') {
        const gsize length = plain_word_length(at);
        if (length ? bears_on_value(at) : !strchr(" ,.'", *at))
            return FALSE;
        longest = MAX(longest, length);
        at += MAX(length, 1);
    }
    return longest > 3;
}

static void cut_bracket(char *text, const MeasureUnit *wanted)
{
    const char *open = strrchr(text, '('), *close = open ? strchr(open, ')') : NULL;
    if (!close || close[1] || open == text || open[-1] != ' ')
        return;
    const gsize length = length_before(text, open);
    const char *remark = plain_skip_spaces(open + 1);
    const gboolean explains =
        numeral_starts(remark) || (g_ascii_isalpha(*remark) && !bears_on_value(remark));
    MeasureUnit unit;
    const gboolean complete = unit_before(text, text + length, &unit) &&
                              (is_measure(&unit) || counts_what_is_wanted(&unit, wanted));
    if ((explains && complete) || is_prose(remark))
        text[length] = '\0';
}

/* Cuts the "of 512" from "4 blocks of 512", but leaves "4 blocks of 512 = 2048" whole. */
static void cut_size(char *text, const MeasureUnit *wanted)
{
    char *of = strstr(text, " of ");
    MeasureUnit unit;
    if (!of || !g_ascii_isdigit(of[4]) || !unit_before(text, of, &unit) ||
        !counts_what_is_wanted(&unit, wanted))
        return;
    const char *rest = of + 4 + strspn(of + 4, "0123456789,");
    if (!rest[unit_scan(rest, NULL, &unit)])
        *of = '\0';
}

/* Ends the text before a reason, or before a last remark that cannot change its value: "4 (rounded
 * up)", "550 GB (512 GiB)", "4 blocks of 512". */
static void remark_cut(char *text, const MeasureUnit *wanted)
{
    const char *reason = remark_reason(text);
    if (reason > text)
        text[reason - text] = '\0';
    if (!wanted)
        return;
    cut_bracket(text, wanted);
    cut_size(text, wanted);
}

static const char preamble[] = "about approx approximately roughly around circa ca exactly only "
                               "just at least most the answer it is s so there are think i";

static const char *skip_preamble(const char *text)
{
    for (;;) {
        text = plain_skip_spaces(text);
        const gsize length = plain_word_length(text);
        const char after = text[length];
        /* A lone letter may be a symbol, but for the s of "it's" and the I of "I think". */
        const gboolean word = length > 1 || (length == 1 && after == ' ' && text[-1] == '\'') ||
                              (length == 1 && g_str_has_prefix(text + 1, " think "));
        if (!word || !after || !strchr(" .'", after) || !plain_is_among(text, length, preamble))
            return text;
        text += length + !g_ascii_isdigit(text[length + 1]);
    }
}

/* The length of one of `phrases`, each followed by a space, with the comma or space before it. */
static gsize phrase_length(const char *at, const char *const *phrases)
{
    const char *start = plain_skip_spaces(at + (*at == ',' || *at == ';'));
    for (; start > at && *phrases; phrases++)
        if (g_ascii_strncasecmp(start, *phrases, strlen(*phrases)) == 0)
            return start - at + strlen(*phrases);
    return 0;
}

/* separator := '=' | '~' | ':' | '->' | '=>' | '>=' | '<=' | "so" and the like */
static gsize separator_length(const char *at)
{
    static const char *const steps[] = { "so ",
                                         "hence ",
                                         "thus ",
                                         "therefore ",
                                         "which is ",
                                         "rounded up to ",
                                         "rounded down to ",
                                         "rounds up to ",
                                         "rounds down to ",
                                         NULL };
    if (((at[0] == '-' || at[0] == '=') && at[1] == '>') ||
        ((at[0] == '<' || at[0] == '>') && at[1] == '='))
        return 2;
    return *at == '=' || *at == '~' || *at == ':' ? 1 : phrase_length(at, steps);
}

gboolean sides_split(const char *text, const MeasureUnit *wanted, Sides *sides, GError **error)
{
    /* The spare first byte lets skip_preamble look behind a word. */
    sides->buffer[0] = '\0';
    char *at = plain_text(text, sides->buffer + 1, error);
    if (!at)
        return FALSE;
    if (strstr(at, "!="))
        return input_error(error, "give the value itself, not what it differs from");
    remark_cut(at, wanted);
    for (sides->count = 0;;) {
        const char *start = at;
        while (*at && !separator_length(at))
            at++;
        const gsize separator = separator_length(at);
        *at = '\0';
        start = skip_preamble(start);
        if (!separator && !*start)
            return input_error(error, "the answer stops short: its value is missing");
        if (*start && sides->count == MAX_SIDES)
            return input_error(error, "give only the final value, without the working");
        if (*start)
            sides->sides[sides->count++] = start;
        if (!separator)
            return TRUE;
        at += separator;
    }
}
