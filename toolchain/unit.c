#include "toolchain/unit.h"

#include "toolchain/preprocess.h"

#include <string.h>

/* ---- Joining the two passes ---- */

/* What the passes say of one name. */
typedef struct {
    guint64 difference; /* the hashes of its declarations for the device, less those for the host */
    Side declared;
    gboolean is_single; /* both sides must mean the same thing by it, as by a kernel or a class */
} NameFacts;

typedef struct {
    Outline device, host;
    GHashTable *facts; /* a name's token to its NameFacts */
    Unit *unit;
} Passes;

static void note_names(Passes *passes, const Outline *outline, Side side)
{
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *entry = &g_array_index(outline->declarations, OutlineEntry, i);
        guint64 hash = 0;
        for (guint at = entry->first; at < entry->end; at++)
            hash = hash * 1000003 + source_token_hash(outline_token(outline, at));
        for (guint n = 0; n < entry->names->len; n++) {
            NameFacts *facts = g_hash_table_lookup(passes->facts, entry->names->pdata[n]);
            if (!facts)
                g_hash_table_insert(passes->facts, entry->names->pdata[n],
                                    facts = g_new0(NameFacts, 1));
            facts->difference += side == SIDE_DEVICE ? hash : -hash;
            facts->declared |= side;
            facts->is_single |=
                side == SIDE_HOST &&
                (entry->is_class || entry->marks == SIDE_DEVICE || outline_is_qualified(entry));
        }
    }
}

/* Whether the host needs a version of its own. */
static gboolean is_split(const Passes *passes, const SourceToken *name)
{
    const NameFacts *facts = g_hash_table_lookup(passes->facts, name);
    return facts && facts->difference && !(facts->is_single && facts->declared == SIDE_BOTH);
}

static gboolean declares_split(const Passes *passes, const OutlineEntry *entry)
{
    for (guint n = 0; n < entry->names->len; n++)
        if (is_split(passes, entry->names->pdata[n]))
            return TRUE;
    return FALSE;
}

/* Whatever uses a split name is split too. Returns whether that found more. */
static gboolean split_users(Passes *passes)
{
    gboolean found = FALSE;
    for (guint i = 0; i < passes->host.declarations->len; i++) {
        const OutlineEntry *entry = &g_array_index(passes->host.declarations, OutlineEntry, i);
        gboolean uses = FALSE;
        for (guint at = entry->first; at < entry->end && !uses; at++)
            uses = is_split(passes, outline_token(&passes->host, at));
        for (guint n = 0; uses && n < entry->names->len; n++) {
            NameFacts *facts = g_hash_table_lookup(passes->facts, entry->names->pdata[n]);
            found |= !facts->difference;
            facts->difference = 1;
        }
    }
    return found;
}

static gboolean is_renamed(const Passes *passes, const SourceToken *token, guint position)
{
    const NameFacts *facts = g_hash_table_lookup(passes->facts, token);
    const gboolean is_member = (position >= 1 && source_tokens_match(token - 1, token, ".")) ||
                               (position >= 2 && source_tokens_match(token - 2, token, "- >")) ||
                               (position >= 3 && source_tokens_match(token - 3, token, "std : :"));
    return is_split(passes, token) && (facts->declared & SIDE_DEVICE) && !is_member &&
           !token->in_directive && !source_token_is(token, "solve");
}

static void append_tokens(Passes *passes, const Outline *outline, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        const SourceToken *original = &g_array_index(outline->tokens, SourceToken, i);
        SourceToken token = *original;
        if (outline == &passes->host && is_renamed(passes, original, i)) {
            g_autofree char *name =
                g_strdup_printf("%.*s" UNIT_HOST_SUFFIX, (int)token.length, token.text);
            token.text = g_string_chunk_insert(passes->unit->strings, name);
            token.length = strlen(name);
        }
        g_array_append_val(passes->unit->tokens, token);
    }
}

static gboolean is_wanted(const Passes *passes, const Outline *outline, const OutlineEntry *entry)
{
    const gboolean is_solve = entry->function && source_token_is(entry->function, "solve");
    if (outline == &passes->device)
        return !is_solve || !declares_split(passes, entry);
    return declares_split(passes, entry) ||
           (!entry->names->len && source_token_is(outline_token(outline, entry->first), "using"));
}

/* All but the unwanted declarations, so namespaces and the directives between them stay. */
static void append_pass(Passes *passes, const Outline *outline)
{
    guint copied = 0;
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *entry = &g_array_index(outline->declarations, OutlineEntry, i);
        if (is_wanted(passes, outline, entry))
            continue;
        append_tokens(passes, outline, copied, outline_position(outline, entry->first));
        copied = outline_position(outline, entry->end - 1) + 1;
    }
    append_tokens(passes, outline, copied, outline->tokens->len);
}

static void join_passes(Unit *unit, const Preprocessed *device, const Preprocessed *host)
{
    enum { MAX_ROUNDS = 16 };
    g_autoptr(GHashTable) facts =
        g_hash_table_new_full(source_token_hash, source_token_equal, NULL, g_free);
    Passes passes = { .facts = facts, .unit = unit };
    outline_init(&passes.device, device->tokens);
    outline_init(&passes.host, host->tokens);
    note_names(&passes, &passes.device, SIDE_DEVICE);
    note_names(&passes, &passes.host, SIDE_HOST);
    for (int round = 0; round < MAX_ROUNDS && split_users(&passes); round++)
        continue;
    append_pass(&passes, &passes.device);
    append_pass(&passes, &passes.host);
    for (guint i = 0; i < host->includes->len; i++)
        g_ptr_array_add(unit->includes, g_strdup(host->includes->pdata[i]));
    outline_clear(&passes.device);
    outline_clear(&passes.host);
}

/* ---- The side of each function ---- */

/* A function that is unmarked is the host's. */
static Side side_by_marks(const OutlineEntry *entry)
{
    return entry->marks ? entry->marks : SIDE_HOST;
}

/* Adds the marks of each function that is declared without a body. */
static void note_prototypes(const GArray *entries, GHashTable *marks)
{
    for (guint i = 0; i < entries->len; i++) {
        const OutlineEntry *entry = &g_array_index(entries, OutlineEntry, i);
        const guint earlier =
            entry->function ? GPOINTER_TO_UINT(g_hash_table_lookup(marks, entry->function)) : 0;
        if (entry->function && !entry->body)
            g_hash_table_insert(marks, (gpointer)entry->function,
                                GUINT_TO_POINTER(earlier | side_by_marks(entry)));
    }
}

/* A definition also has the marks of its prototype, and a specialisation those of its template.
 * Operators cannot be told apart by name, so one outside its class may have any marks. */
static Side side_of_function(const Outline *outline, const OutlineEntry *entry,
                             GHashTable *prototypes)
{
    const SourceToken *first = outline_token(outline, entry->first);
    if (entry->is_kernel)
        return SIDE_DEVICE;
    if (!entry->function)
        return outline_holds(outline, entry->first, entry->parameters, ":") && !entry->marks &&
                       !entry->owner
                   ? SIDE_BOTH
                   : side_by_marks(entry);
    if (!entry->marks && source_tokens_match(first, entry->function, "template < >"))
        return SIDE_BOTH;
    return side_by_marks(entry) |
           GPOINTER_TO_UINT(g_hash_table_lookup(prototypes, entry->function));
}

static void set_sides(Unit *unit, guint first, guint end, Side side)
{
    for (guint at = first; at < MIN(end, unit->outline.code->len); at++)
        unit->sides[outline_position(&unit->outline, at)] = side;
}

static void mark_functions(Unit *unit, const GArray *entries, GHashTable *prototypes)
{
    const Outline *outline = &unit->outline;
    for (guint i = 0; i < entries->len; i++) {
        const OutlineEntry *entry = &g_array_index(entries, OutlineEntry, i);
        if (!entry->body)
            continue;
        const Side side = side_of_function(outline, entry, prototypes);
        set_sides(unit, outline_skip_brackets(outline, entry->parameters), entry->end, side);
        for (guint at = entry->first; at < entry->parameters; at++)
            if (source_token_is(outline_token(outline, at), "constexpr"))
                set_sides(unit, at, at + 1, side);
    }
}

static void find_sides(Unit *unit)
{
    g_autoptr(GHashTable) prototypes = g_hash_table_new(source_token_hash, source_token_equal);
    g_autoptr(GHashTable) none = g_hash_table_new(source_token_hash, source_token_equal);
    unit->sides = g_malloc0(unit->tokens->len + 1);
    note_prototypes(unit->outline.declarations, prototypes);
    note_prototypes(unit->outline.members, prototypes);
    mark_functions(unit, unit->outline.declarations, prototypes);
    mark_functions(unit, unit->outline.members, none);
}

Unit *unit_new(const CudaSource *source, guint arch, const char *const *defines)
{
    Unit *unit = g_new0(Unit, 1);
    unit->source = cuda_source_share(source);
    unit->strings = g_string_chunk_new(4096);
    unit->tokens = source_tokens_new();
    unit->has_two_passes = source_tokens_hold(source->tokens, "__CUDA_ARCH__");
    g_auto(Preprocessed) device = preprocess(source, arch, defines, unit->strings);
    g_auto(Preprocessed) host =
        unit->has_two_passes ? preprocess(source, 0, defines, unit->strings) : (Preprocessed){ 0 };
    unit->includes = g_ptr_array_ref(device.includes);
    unit->is_too_large = source->is_too_large || device.is_too_large || host.is_too_large;
    if (!unit->is_too_large && unit->has_two_passes)
        join_passes(unit, &device, &host);
    else if (!unit->is_too_large)
        g_array_append_vals(unit->tokens, device.tokens->data, device.tokens->len);
    outline_init(&unit->outline, unit->tokens);
    find_sides(unit);
    return unit;
}

void unit_free(Unit *unit)
{
    if (!unit)
        return;
    outline_clear(&unit->outline);
    g_free(unit->sides);
    g_ptr_array_unref(unit->includes);
    g_array_unref(unit->tokens);
    g_string_chunk_free(unit->strings);
    cuda_source_free(unit->source);
    g_free(unit);
}
