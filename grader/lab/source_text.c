/* A learner's file as text, and whose text it is. */
#include "base/files.h"
#include "base/text.h"
#include "grader/lab/check.h"
#include "toolchain/lexer.h"

#include <string.h>

char *check_decode_source(const char *bytes, gsize length)
{
    g_autofree char *converted = text_from_utf16(bytes, &length);
    bytes = converted ? converted : bytes;
    char *text = g_malloc0(length + 1);
    for (gsize i = 0; i < length; i++) {
        const bool ends_line = bytes[i] == '\r' && (i + 1 == length || bytes[i + 1] != '\n');
        text[i] = (char)(ends_line ? '\n' : bytes[i] ? bytes[i] : ' ');
    }
    return text;
}

char *check_read_source(const char *path, GError **error)
{
    gsize length;
    g_autofree char *bytes = file_read(path, CHECK_MAX_SOURCE, &length, error);
    return bytes ? check_decode_source(bytes, length) : NULL;
}

static bool same_text(const SourceToken *a, const SourceToken *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static bool is_new_name(const SourceToken *token, const GArray *others)
{
    for (guint i = 0; i < others->len; i++)
        if (same_text(token, &g_array_index(others, SourceToken, i)))
            return false;
    return token->kind == SOURCE_NAME;
}

static bool same_tokens(const GArray *tokens, const char *other_text, bool may_rename)
{
    if (!other_text)
        return false;
    g_autoptr(GArray) others = source_tokens(text_skip_bom(other_text));
    if (tokens->len != others->len)
        return false;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *a = &g_array_index(tokens, SourceToken, i);
        const SourceToken *b = &g_array_index(others, SourceToken, i);
        if (!same_text(a, b) && !(may_rename && b->kind == SOURCE_NAME && is_new_name(a, others)))
            return false;
    }
    return true;
}

Origin check_origin(const Lab *lab, const char *source)
{
    if (!lab->starter && !lab->solution)
        return ORIGIN_OWN;
    g_autoptr(GArray) tokens = source_tokens(text_skip_bom(source));
    if (same_tokens(tokens, lab->starter, false))
        return ORIGIN_STARTER;
    return same_tokens(tokens, lab->solution, false) ? ORIGIN_SOLUTION : ORIGIN_OWN;
}

bool check_is_renamed_starter(const Lab *lab, const char *source)
{
    g_autoptr(GArray) tokens = source_tokens(text_skip_bom(source));
    return same_tokens(tokens, lab->starter, true);
}
