#include "expr/sides.h"

#include "answers/error.h"
#include "expr/remark.h"

#include <string.h>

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

gboolean sides_split(const char *text, const Unit *wanted, Sides *sides, GError **error)
{
    /* The spare first byte lets skip_preamble look behind a word. */
    sides->buffer[0] = '\0';
    char *at = plain_text(text, sides->buffer + 1, error);
    if (!at)
        return FALSE;
    if (strstr(at, "!="))
        return answers_error(error, "give the value itself, not what it differs from");
    remark_cut(at, wanted);
    for (sides->count = 0;;) {
        const char *start = at;
        while (*at && !separator_length(at))
            at++;
        const gsize separator = separator_length(at);
        *at = '\0';
        start = skip_preamble(start);
        if (!separator && !*start)
            return answers_error(error, "the answer stops short: its value is missing");
        if (*start && sides->count == MAX_SIDES)
            return answers_error(error, "give only the final value, without the working");
        if (*start)
            sides->sides[sides->count++] = start;
        if (!separator)
            return TRUE;
        at += separator;
    }
}
