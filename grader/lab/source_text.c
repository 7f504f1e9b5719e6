/* A learner's file as text, and whose text it is. */
#include "grader/cuda/lexer.h"
#include "grader/lab/check.h"
#include "grader/support/error.h"
#include "grader/support/files.h"
#include "grader/support/text.h"

#include <string.h>

char *check_decode_source(const char *bytes, gsize length)
{
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        char *converted = g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, NULL, NULL);
        if (converted)
            return converted;
    }
    char *text = g_malloc0(length + 1);
    for (gsize i = 0; i < length; i++)
        text[i] = bytes[i] ? bytes[i] : ' ';
    return text;
}

char *check_read_source(const char *path, GError **error)
{
    gsize length;
    g_autofree char *bytes = file_read(path, CHECK_MAX_SOURCE, &length, error);
    return bytes ? check_decode_source(bytes, length) : NULL;
}

/* Whether the name at `at` is being defined; if so, the tokens of that definition. */
static bool find_definition(const SourceToken *tokens, guint count, guint at, guint *first,
                            guint *last)
{
    *first = *last = at;
    if (at >= 2 && tokens[at - 2].starts_directive && source_token_is(&tokens[at - 1], "define")) {
        *first = at - 2;
        while (*last + 1 < count && tokens[*last + 1].in_directive &&
               !tokens[*last + 1].starts_directive)
            ++*last;
        return true;
    }
    bool is_constant = false;
    while (*first && tokens[*first - 1].kind == SOURCE_NAME && !tokens[*first - 1].in_directive) {
        --*first;
        is_constant |= source_token_is(&tokens[*first], "const") ||
                       source_token_is(&tokens[*first], "constexpr");
    }
    if (!is_constant || at + 1 == count || !source_token_is(&tokens[at + 1], "="))
        return false;
    while (*last + 1 < count && !strchr(";,>{", *tokens[*last].text))
        ++*last;
    return source_token_is(&tokens[*last], ";");
}

/* Returns whether the name occurs at all. `copy` has the layout of the text that was lexed. */
static bool blank_definitions(const GArray *lexed, const char *source, char *copy, const char *name)
{
    const SourceToken *tokens = (const SourceToken *)(const void *)lexed->data;
    bool occurs = false;
    for (guint at = 0, first, last; at < lexed->len; at++) {
        if (!source_token_is(&tokens[at], name))
            continue;
        occurs = true;
        if (!find_definition(tokens, lexed->len, at, &first, &last))
            continue;
        for (const char *c = tokens[first].text; c < tokens[last].text + tokens[last].length; c++)
            copy[c - source] = *c == '\n' ? '\n' : ' ';
        at = last;
    }
    return occurs;
}

char *check_yield_to_defines(const char *source, const char *const *defines, GError **error)
{
    g_autofree char *copy = g_strdup(source);
    g_autoptr(GArray) tokens = source_tokens(defines ? text_skip_bom(source) : "");
    for (; defines && *defines; defines++) {
        g_autofree char *name = g_strndup(*defines, strcspn(*defines, "="));
        if (!blank_definitions(tokens, source, copy, name) && !g_str_equal(name, "NDEBUG")) {
            input_error(error, "the file does not use a macro called '%s'", name);
            return NULL;
        }
    }
    return g_steal_pointer(&copy);
}

static bool same_tokens(const GArray *tokens, const char *other_text)
{
    if (!other_text)
        return false;
    g_autoptr(GArray) others = source_tokens(text_skip_bom(other_text));
    if (tokens->len != others->len)
        return false;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *a = &g_array_index(tokens, SourceToken, i);
        const SourceToken *b = &g_array_index(others, SourceToken, i);
        if (a->length != b->length || memcmp(a->text, b->text, a->length) != 0)
            return false;
    }
    return true;
}

Origin check_origin(const Lab *lab, const char *source)
{
    if (!lab->starter && !lab->solution)
        return ORIGIN_OWN;
    g_autoptr(GArray) tokens = source_tokens(text_skip_bom(source));
    if (same_tokens(tokens, lab->starter))
        return ORIGIN_STARTER;
    return same_tokens(tokens, lab->solution) ? ORIGIN_SOLUTION : ORIGIN_OWN;
}
