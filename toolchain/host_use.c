#include "toolchain/host_use.h"

#include "toolchain/log.h"

enum { MAX_WARNINGS = 10 };

/* Any other word before the name could be a macro for __device__. */
static gboolean is_plain_host_function(const Outline *outline, const OutlineEntry *function)
{
    if (function->is_macro || !function->parameters)
        return FALSE;
    for (guint i = function->first; i + 1 < function->parameters; i++)
        if (!source_token_among(outline_token(outline, function, i),
                                "static inline __host__ const void bool int unsigned long float "
                                "double size_t *"))
            return FALSE;
    return TRUE;
}

/* Each declared name, to whether all its declarations are plain host functions. */
static GHashTable *classify_names(const Outline *outline)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *declaration = &g_array_index(outline->declarations, OutlineEntry, i);
        const gboolean is_host = is_plain_host_function(outline, declaration);
        for (guint n = 0; n < declaration->names->len; n++) {
            g_autofree char *name = source_token_text(declaration->names->pdata[n]);
            if (!is_host || !g_hash_table_contains(names, name))
                g_hash_table_insert(names, g_steal_pointer(&name), GINT_TO_POINTER(is_host));
        }
    }
    return names;
}

static gboolean is_plain_call(const Outline *outline, const OutlineEntry *caller, guint at)
{
    const SourceToken *name = outline_token(outline, caller, at);
    return name->kind == SOURCE_NAME && !source_token_among(name, "min max abs") &&
           source_token_is(outline_token(outline, caller, at + 1), "(") &&
           !source_token_among(outline_token(outline, caller, at - 1), ". > :");
}

void host_use_warn(const Outline *outline, GPtrArray *diagnostics)
{
    g_autoptr(GHashTable) names = classify_names(outline);
    guint warnings = 0;
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *kernel = &g_array_index(outline->declarations, OutlineEntry, i);
        if (!kernel->is_kernel || !kernel->body)
            continue;
        for (guint at = kernel->parameters; at < kernel->end; at++) {
            if (!is_plain_call(outline, kernel, at))
                continue;
            const SourceToken *callee = outline_token(outline, kernel, at);
            g_autofree char *name = source_token_text(callee);
            if (g_hash_table_lookup(names, name) && warnings++ < MAX_WARNINGS)
                diagnostics_add(diagnostics, FALSE, callee->line,
                                "nvcc will refuse this call from a kernel until %s is marked "
                                "__device__",
                                name);
            g_hash_table_remove(names, name);
        }
    }
}
