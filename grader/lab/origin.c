/* Whether a file is a learner's own work, or was handed out with the lab. */
#include "base/tokens.h"
#include "grader/lab/check.h"

#include <string.h>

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
    g_autoptr(GArray) others = source_tokens(other_text);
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

Origin check_origin(const Lab *lab, const GArray *tokens)
{
    if (same_tokens(tokens, lab->starter, false))
        return ORIGIN_STARTER;
    return same_tokens(tokens, lab->solution, false) ? ORIGIN_SOLUTION : ORIGIN_OWN;
}

bool check_is_renamed_starter(const Lab *lab, const GArray *tokens)
{
    return same_tokens(tokens, lab->starter, true);
}
