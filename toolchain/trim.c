#include "toolchain/trim.h"

#include <string.h>

typedef enum { UNREACHED, KEPT, DROPPED } Fate;

struct Trim {
    const char *text;
    const Outline *outline;
    guint8 *fates;         /* a Fate for each declaration */
    GHashTable *declarers; /* a name to the GArray of the declarations' indexes */
    GHashTable *reached;   /* names */
};

static const OutlineEntry *declaration_at(const Trim *trim, guint index)
{
    return &g_array_index(trim->outline->declarations, OutlineEntry, index);
}

static gboolean declares(const OutlineEntry *declaration, const char *name)
{
    for (guint i = 0; i < declaration->names->len; i++)
        if (source_token_is(declaration->names->pdata[i], name))
            return TRUE;
    return FALSE;
}

/* Takes `name`. */
static void reach_name(Trim *trim, char *name, GArray *pending)
{
    const GArray *declarers = g_hash_table_lookup(trim->declarers, name);
    if (declarers && !g_hash_table_contains(trim->reached, name)) {
        g_array_append_vals(pending, declarers->data, declarers->len);
        g_hash_table_add(trim->reached, name);
    } else {
        g_free(name);
    }
}

/* Keeps the pending declarations and all that they mention. */
static void keep_pending(Trim *trim, GArray *pending)
{
    for (guint next = 0; next < pending->len; next++) {
        const guint index = g_array_index(pending, guint, next);
        if (trim->fates[index] != UNREACHED)
            continue;
        trim->fates[index] = KEPT;
        const OutlineEntry *declaration = declaration_at(trim, index);
        for (guint i = declaration->first; i < declaration->end; i++) {
            const SourceToken *token = outline_token(trim->outline, declaration, i);
            if (token->kind == SOURCE_NAME)
                reach_name(trim, source_token_text(token), pending);
        }
    }
}

static gboolean mentions_any(const Trim *trim, const OutlineEntry *declaration, GHashTable *names)
{
    for (guint i = declaration->first; i < declaration->end; i++) {
        g_autofree char *word = source_token_text(outline_token(trim->outline, declaration, i));
        if (g_hash_table_contains(names, word))
            return TRUE;
    }
    return FALSE;
}

/* A kernel may be marked through a macro: #define KERNEL __global__ void. */
static void find_roots(const Trim *trim, GArray *roots)
{
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(marks, g_strdup("__global__"));
    for (guint i = 0; i < trim->outline->declarations->len; i++) {
        const OutlineEntry *declaration = declaration_at(trim, i);
        const gboolean marked = mentions_any(trim, declaration, marks);
        if (declaration->is_macro) {
            if (marked)
                g_hash_table_add(marks, source_token_text(declaration->names->pdata[0]));
        } else if (marked || declaration->is_unclear || declaration->names->len == 0 ||
                   declares(declaration, "solve")) {
            g_array_append_val(roots, i);
        }
    }
}

static void index_names(Trim *trim, guint index)
{
    const GPtrArray *names = declaration_at(trim, index)->names;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = source_token_text(names->pdata[i]);
        GArray *declarers = g_hash_table_lookup(trim->declarers, name);
        if (!declarers) {
            declarers = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(trim->declarers, g_steal_pointer(&name), declarers);
        }
        g_array_append_val(declarers, index);
    }
}

Trim *trim_new(const char *text, const Outline *outline)
{
    Trim *trim = g_new(Trim, 1);
    *trim = (Trim){
        .text = text,
        .outline = outline,
        .fates = g_new0(guint8, outline->declarations->len),
        .declarers =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (guint i = 0; i < outline->declarations->len; i++)
        index_names(trim, i);
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(guint));
    find_roots(trim, roots);
    keep_pending(trim, roots);
    return trim;
}

void trim_free(Trim *trim)
{
    if (!trim)
        return;
    g_free(trim->fates);
    g_hash_table_unref(trim->declarers);
    g_hash_table_unref(trim->reached);
    g_free(trim);
}

static gboolean any_declarer_is(const Trim *trim, const char *name, Fate fate)
{
    const GArray *declarers = g_hash_table_lookup(trim->declarers, name);
    for (guint i = 0; declarers && i < declarers->len; i++) {
        const guint index = g_array_index(declarers, guint, i);
        if (trim->fates[index] == fate && !declaration_at(trim, index)->is_macro)
            return TRUE;
    }
    return FALSE;
}

gboolean trim_restore(Trim *trim, const char *name)
{
    if (!any_declarer_is(trim, name, UNREACHED))
        return FALSE;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint));
    reach_name(trim, g_strdup(name), pending);
    keep_pending(trim, pending);
    return TRUE;
}

gboolean trim_dropped(const Trim *trim, const char *name)
{
    return any_declarer_is(trim, name, DROPPED);
}

gboolean trim_drop(Trim *trim, guint line)
{
    const OutlineEntry *found = outline_declaration_on(trim->outline, line);
    if (!found || found->is_unclear || declares(found, "solve") ||
        (found->is_kernel && !g_hash_table_contains(trim->declarers, "solve")))
        return FALSE;
    guint8 *fate = &trim->fates[found - declaration_at(trim, 0)];
    if (*fate != KEPT)
        return FALSE;
    *fate = DROPPED;
    return TRUE;
}

static void blank(const Trim *trim, char *copy, const SourceToken *token)
{
    char *at = copy + (token->text - trim->text);
    for (guint i = 0; i < token->length; i++)
        at[i] = at[i] == '\n' ? '\n' : ' ';
}

/* Findings go by the lines of the file as it is, so #line is dropped too. */
static void blank_unwanted(const Trim *trim, char *copy)
{
    const Outline *outline = trim->outline;
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *declaration = declaration_at(trim, i);
        if (!declaration->is_macro && trim->fates[i] != KEPT)
            for (guint at = declaration->first; at < declaration->end; at++)
                blank(trim, copy, outline_token(outline, declaration, at));
    }
    for (guint i = 0; i < outline->line_marks->len; i++) {
        const guint first = g_array_index(outline->line_marks, guint, i);
        const guint end = outline_directive_end(outline, first);
        for (guint at = first + 1; at < end; at++)
            blank(trim, copy, &g_array_index(outline->tokens, SourceToken, at));
    }
}

Trimmed trim_apply(const Trim *trim)
{
    const Trimmed trimmed = { g_strdup(trim->text),
                              g_array_new(FALSE, FALSE, sizeof(SourceToken)) };
    blank_unwanted(trim, trimmed.text);
    for (guint i = 0; i < trim->outline->tokens->len; i++) {
        SourceToken token = g_array_index(trim->outline->tokens, SourceToken, i);
        token.text = trimmed.text + (token.text - trim->text);
        if (*token.text != ' ')
            g_array_append_val(trimmed.tokens, token);
    }
    return trimmed;
}

void trimmed_clear(Trimmed *trimmed)
{
    g_clear_pointer(&trimmed->text, g_free);
    g_clear_pointer(&trimmed->tokens, g_array_unref);
}
