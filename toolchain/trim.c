#include "toolchain/trim.h"

#include <string.h>

typedef enum { UNREACHED, KEPT, DROPPED } Fate;

struct Trim {
    const Outline *outline;
    guint8 *fates;         /* a Fate for each declaration */
    GHashTable *declarers; /* a name's token to the GArray of the declarations' indexes */
    GHashTable *reached;   /* those GArrays whose declarations have been kept */
    guint kernels_left;
};

static const OutlineEntry *declaration_at(const Trim *trim, guint index)
{
    return &g_array_index(trim->outline->declarations, OutlineEntry, index);
}

static const GArray *declarers_of(const Trim *trim, const char *name)
{
    return g_hash_table_lookup(trim->declarers,
                               &(SourceToken){ .text = name, .length = strlen(name) });
}

static gboolean is_solve(const OutlineEntry *declaration)
{
    return declaration->function && source_token_is(declaration->function, "solve");
}

static void reach(Trim *trim, const GArray *declarers, GArray *pending)
{
    if (declarers && g_hash_table_add(trim->reached, (gpointer)declarers))
        g_array_append_vals(pending, declarers->data, declarers->len);
}

/* Keeps the pending declarations and all that they mention, in a #pragma too. */
static void keep_pending(Trim *trim, GArray *pending)
{
    for (guint next = 0; next < pending->len; next++) {
        const guint index = g_array_index(pending, guint, next);
        if (trim->fates[index] != UNREACHED)
            continue;
        trim->fates[index] = KEPT;
        const OutlineEntry *declaration = declaration_at(trim, index);
        const SourceToken *last = outline_token(trim->outline, declaration->end - 1);
        for (const SourceToken *token = outline_token(trim->outline, declaration->first);
             token <= last; token++)
            reach(trim, g_hash_table_lookup(trim->declarers, token), pending);
    }
}

static void index_names(Trim *trim, guint index)
{
    const GPtrArray *names = declaration_at(trim, index)->names;
    for (guint i = 0; i < names->len; i++) {
        GArray *declarers = g_hash_table_lookup(trim->declarers, names->pdata[i]);
        if (!declarers) {
            declarers = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(trim->declarers, names->pdata[i], declarers);
        }
        g_array_append_val(declarers, index);
    }
}

/* Device functions are kept even if nothing calls them, since nvcc would report their mistakes. */
static gboolean is_root(const Trim *trim, const OutlineEntry *declaration)
{
    return is_solve(declaration) || declaration->is_unfinished || declaration->names->len == 0 ||
           (declaration->marks == SIDE_DEVICE && declaration->body) ||
           outline_holds(trim->outline, declaration->first, declaration->end, "__global__");
}

Trim *trim_new(const Outline *outline)
{
    Trim *trim = g_new(Trim, 1);
    *trim = (Trim){
        .outline = outline,
        .fates = g_new0(guint8, outline->declarations->len),
        .declarers = g_hash_table_new_full(source_token_hash, source_token_equal, NULL,
                                           (GDestroyNotify)g_array_unref),
        .reached = g_hash_table_new(NULL, NULL),
        .kernels_left = outline->kernels->len,
    };
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < outline->declarations->len; i++) {
        index_names(trim, i);
        if (is_root(trim, declaration_at(trim, i)))
            g_array_append_val(roots, i);
    }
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
    const GArray *declarers = declarers_of(trim, name);
    for (guint i = 0; declarers && i < declarers->len; i++)
        if (trim->fates[g_array_index(declarers, guint, i)] == fate)
            return TRUE;
    return FALSE;
}

gboolean trim_restore(Trim *trim, const char *name)
{
    if (!any_declarer_is(trim, name, UNREACHED))
        return FALSE;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint));
    reach(trim, declarers_of(trim, name), pending);
    keep_pending(trim, pending);
    return TRUE;
}

gboolean trim_dropped(const Trim *trim, const char *name)
{
    return any_declarer_is(trim, name, DROPPED);
}

/* An overload, a prototype or a built-in function could otherwise take its place unnoticed. */
static gboolean would_be_missed(const Trim *trim, const OutlineEntry *declaration)
{
    for (guint i = 0; i < declaration->names->len; i++) {
        const SourceToken *name = declaration->names->pdata[i];
        if (((const GArray *)g_hash_table_lookup(trim->declarers, name))->len > 1 ||
            source_token_among(name, "min max abs pow ceil round"))
            return FALSE;
    }
    return declaration->names->len > 0 && !outline_is_qualified(declaration);
}

gboolean trim_drop(Trim *trim, guint line, gboolean is_unsupported)
{
    const OutlineEntry *found = outline_declaration_on(trim->outline, line);
    guint8 *fate = found ? &trim->fates[found - declaration_at(trim, 0)] : NULL;
    if (!found || *fate != KEPT || found->is_unfinished || is_solve(found) ||
        (found->is_kernel && trim->kernels_left < 2 && !declarers_of(trim, "solve")) ||
        (!is_unsupported && ((found->marks & SIDE_DEVICE) || !would_be_missed(trim, found))))
        return FALSE;
    trim->kernels_left -= found->is_kernel && found->body && trim->kernels_left;
    *fate = DROPPED;
    return TRUE;
}

/* Of the directives among the code from `first` to before `end`, only a #pragma goes with it. */
static void leave_out(const Outline *outline, guint first, guint end, bool *is_kept)
{
    const SourceToken *last = first < end ? outline_token(outline, end - 1) : NULL;
    gboolean in_pragma = FALSE;
    for (guint i = last ? outline_position(outline, first) : 0; last; i++) {
        const SourceToken *token = &g_array_index(outline->tokens, SourceToken, i);
        in_pragma = token->starts_directive ? source_token_is(token + 1, "pragma") : in_pragma;
        is_kept[i] = token->in_directive && !in_pragma;
        if (token == last)
            break;
    }
}

bool *trim_choose(const Trim *trim, gboolean with_kernel_bodies)
{
    const Outline *outline = trim->outline;
    bool *is_kept = memset(g_new(bool, outline->tokens->len + 1), true, outline->tokens->len);
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *declaration = declaration_at(trim, i);
        if (trim->fates[i] != KEPT)
            leave_out(outline, declaration->first, declaration->end, is_kept);
        else if (!with_kernel_bodies && declaration->is_kernel && declaration->body)
            leave_out(outline, declaration->body + 1, declaration->end - 1, is_kept);
    }
    return is_kept;
}
