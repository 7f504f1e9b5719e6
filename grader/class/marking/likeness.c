#include "grader/class/marking/likeness.h"

#include "base/tokens.h"

#include <string.h>

enum { RUN_TOKENS = 4, LITTLE_PADDING = 40 };

static const guint64 FNV_START = 0xcbf29ce484222325;

static guint64 mix(guint64 hash, const void *data, gsize length)
{
    for (const guchar *byte = data; length--; byte++)
        hash = (hash ^ *byte) * 0x100000001b3;
    return hash;
}

static guint64 mix_token(guint64 hash, const SourceToken *token)
{
    return mix(mix(hash, token->text, token->length), "", 1);
}

/* The tokens, without what changes when code is moved to a header: #include and #pragma once. */
static GArray *code_tokens(const char *source)
{
    GArray *tokens = source_tokens(source);
    SourceToken *all = (SourceToken *)(void *)tokens->data;
    guint kept = 0;
    gboolean is_dropped = FALSE;
    for (guint i = 0; i < tokens->len; i++) {
        if (all[i].starts_directive)
            is_dropped = source_tokens_match(all + i, all + tokens->len, "# include") ||
                         source_tokens_match(all + i, all + tokens->len, "# pragma once");
        if (!is_dropped || !all[i].in_directive)
            all[kept++] = all[i];
    }
    return g_array_set_size(tokens, kept);
}

/* A name that means something to the compiler, so that changing it changes the program. */
static gboolean is_fixed(const GArray *tokens, guint index, const char *name)
{
    static const char *const fixed[] = {
        "if",       "else",     "for",      "while",     "do",     "return", "break",  "continue",
        "const",    "int",      "unsigned", "float",     "double", "float4", "float2", "half",
        "void",     "extern",   "static",   "dim3",      "size_t", "min",    "max",    "threadIdx",
        "blockIdx", "blockDim", "gridDim",  "atomicAdd", NULL,
    };
    const gboolean is_member =
        index > 0 && source_token_is(&g_array_index(tokens, SourceToken, index - 1), ".");
    return (is_member && !name[1]) || g_str_has_prefix(name, "__") || g_strv_contains(fixed, name);
}

static guint64 mix_visible(guint64 hash, const char *start, const char *end)
{
    for (const char *c = start; c < end; c++)
        hash = mix(hash, c, !g_ascii_isspace(*c));
    return hash;
}

/* What lies between the tokens. */
static guint64 comments_of(const char *source, const GArray *tokens)
{
    guint64 hash = FNV_START;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        hash = mix_visible(hash, source, token->text);
        source = token->text + token->length;
    }
    return mix_visible(hash, source, source + strlen(source)) ^ FNV_START;
}

Likeness likeness_of(const char *source)
{
    g_autoptr(GArray) all = source_tokens(source);
    g_autoptr(GArray) tokens = code_tokens(source);
    Likeness likeness = { .text = mix_visible(FNV_START, source, source + strlen(source)),
                          .comments = comments_of(source, all),
                          .shape = FNV_START };
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (source_token_is(token, ";"))
            continue;
        g_autofree char *name =
            token->kind == SOURCE_NAME ? g_strndup(token->text, token->length) : NULL;
        if (!name || is_fixed(tokens, i, name)) {
            likeness.shape = mix_token(likeness.shape, token);
            continue;
        }
        guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
        if (!number) {
            number = g_hash_table_size(names) + 1;
            g_hash_table_insert(names, g_steal_pointer(&name), GUINT_TO_POINTER(number));
        }
        likeness.shape = mix(likeness.shape, &number, sizeof number);
    }
    return likeness;
}

GArray *likeness_tokens(const char *source)
{
    g_autoptr(GArray) tokens = code_tokens(source);
    GArray *hashes = g_array_sized_new(FALSE, FALSE, sizeof(guint64), tokens->len);
    for (guint i = 0; i < tokens->len; i++) {
        const guint64 hash = mix_token(FNV_START, &g_array_index(tokens, SourceToken, i));
        g_array_append_val(hashes, hash);
    }
    return hashes;
}

gboolean likeness_is_padded(const GArray *tokens, const GArray *original)
{
    if (tokens->len > original->len + MAX(LITTLE_PADDING, original->len / 10))
        return FALSE;
    guint found = 0;
    for (guint i = 0; i < tokens->len && found < original->len; i++)
        found += g_array_index(tokens, guint64, i) == g_array_index(original, guint64, found);
    return found == original->len;
}

/* Adds each run of `source` to `runs`, and counts those that are new. */
static guint add_runs(GHashTable *runs, const char *source)
{
    g_autoptr(GArray) tokens = source_tokens(source);
    guint added = 0;
    for (guint i = 0; i + RUN_TOKENS <= tokens->len; i++) {
        guint64 hash = FNV_START;
        for (guint n = 0; n < RUN_TOKENS; n++)
            hash = mix_token(hash, &g_array_index(tokens, SourceToken, i + n));
        added += (guint)g_hash_table_add(runs, GSIZE_TO_POINTER(hash));
    }
    return added;
}

guint likeness_novelty(const char *source, const char *base)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    add_runs(runs, base);
    return add_runs(runs, source);
}
