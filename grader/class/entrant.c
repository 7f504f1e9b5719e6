#include "grader/class/entrant.h"

#include "base/error.h"
#include "grader/class/identity.h"

#include <string.h>

enum { MAX_STEM_CHARACTERS = 50 };

typedef struct {
    const Roster *roster;
    GPtrArray *entrants;
    GHashTable *by_person; /* Person -> Entrant */
    GHashTable *by_id;     /* id -> the first Entrant with it, for those who are no Person */
} Making;

void list_add(GPtrArray *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(list, g_strdup_vprintf(format, args));
    va_end(args);
}

const char *entrant_packed_for(const Entrant *entrant)
{
    const char *assignment = NULL;
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        if (file->kind != NODE_ANSWERS || file->is_sheet)
            continue;
        if (!file->assignment || (assignment && !g_str_equal(assignment, file->assignment)))
            return NULL;
        assignment = file->assignment;
    }
    return assignment;
}

static void entrant_free(gpointer data)
{
    Entrant *entrant = data;
    g_ptr_array_unref(entrant->uploads);
    g_ptr_array_unref(entrant->files);
    g_ptr_array_unref(entrant->overrides);
    g_ptr_array_unref(entrant->reviews);
    g_ptr_array_unref(entrant->notes);
    g_free(entrant->student);
    g_free(entrant->key);
    g_free(entrant->file_stem);
    g_free(entrant);
}

static Entrant *entrant_new(Making *making, const char *student, const char *name)
{
    Entrant *entrant = g_new0(Entrant, 1);
    entrant->student = g_strdup(student);
    entrant->name = name ? name : "";
    entrant->uploads = g_ptr_array_new();
    entrant->files = g_ptr_array_new();
    entrant->overrides = g_ptr_array_new();
    entrant->reviews = g_ptr_array_new_with_free_func(g_free);
    entrant->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(making->entrants, entrant);
    return entrant;
}

/* Work that comes with only a claim to the same id is joined only across answer sheets: a paper
 * quiz beside the labs, or a second quiz. Anything else might be another student's. */
static gboolean may_join(const Entrant *entrant, const Upload *upload)
{
    for (guint i = 0; i < entrant->uploads->len; i++) {
        const Node *other = ((const Upload *)entrant->uploads->pdata[i])->top, *top = upload->top;
        if (top->is_sheet == other->is_sheet && (!top->is_sheet || top->parent == other->parent))
            return FALSE;
    }
    return TRUE;
}

static Entrant *entrant_for(Making *making, const Ownership *ownership)
{
    const Upload *upload = ownership->upload;
    if (ownership->person)
        return g_hash_table_lookup(making->by_person, ownership->person);
    const char *id = ownership->owner ? ownership->owner : upload_claim(upload);
    const Person *claimed = making->roster ? roster_by_id(making->roster, id) : NULL;
    Entrant *entrant = claimed ? g_hash_table_lookup(making->by_person, claimed)
                       : id    ? g_hash_table_lookup(making->by_id, id)
                               : NULL;
    if (entrant && !ownership->is_stranger &&
        (may_join(entrant, upload) || (ownership->owner && entrant->is_accepted)))
        return entrant;

    g_autofree char *stem = upload->top->is_sheet ? NULL : node_stem(upload->top);
    const char *known_as = upload->uploader ? upload->uploader : stem ? stem : upload->source;
    Entrant *added =
        entrant_new(making, id && !ownership->is_stranger ? id : known_as, upload->person);
    if (id && !entrant)
        g_hash_table_insert(making->by_id, (gpointer)id, added);
    return added;
}

static void add_upload(Making *making, const Ownership *ownership, guint attempts)
{
    Entrant *entrant = entrant_for(making, ownership);
    Upload *upload = ownership->upload;
    g_ptr_array_add(entrant->uploads, upload);
    g_ptr_array_extend(entrant->files, upload->files, NULL, NULL);
    entrant->is_verified |= ownership->person || ownership->owner;
    entrant->is_accepted |= ownership->is_accepted;
    if (!*entrant->name && upload->person)
        entrant->name = upload->person;
    if (attempts > 1)
        list_add(entrant->notes, "made %u attempts; the last, of %s, was marked", attempts,
                 upload->stamp->attempt);
}

/* Sets aside all but each student's last Blackboard attempt, and counts them by uploader. */
static GHashTable *last_attempts(GArray *owners)
{
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        const Stamp *stamp = ownership->upload->stamp;
        if (!stamp || !stamp->attempt || ownership->is_set_aside)
            continue;
        Ownership *other = g_hash_table_lookup(last, stamp->uploader);
        const gboolean later = !other || strcmp(stamp->attempt, other->upload->stamp->attempt) > 0;
        if (other)
            (later ? other : ownership)->is_set_aside = TRUE;
        if (later)
            g_hash_table_insert(last, stamp->uploader, ownership);
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stamp->uploader));
        g_hash_table_insert(counts, stamp->uploader, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

/* Known uploaders go first, so that a mere claim never takes their row. */
static void add_uploads(Making *making, GArray *owners)
{
    g_autoptr(GHashTable) attempts = last_attempts(owners);
    for (int known = 1; known >= 0; known--) {
        for (guint i = 0; i < owners->len; i++) {
            const Ownership *ownership = &g_array_index(owners, Ownership, i);
            const Stamp *stamp = ownership->upload->stamp;
            if (!ownership->is_set_aside && (ownership->person || ownership->owner) == known)
                add_upload(making, ownership,
                           stamp ? GPOINTER_TO_UINT(g_hash_table_lookup(attempts, stamp->uploader))
                                 : 0);
        }
    }
}

static const char *first_source(const Entrant *entrant)
{
    return entrant->uploads->len ? ((const Upload *)entrant->uploads->pdata[0])->source : "";
}

static int compare_entrants(gconstpointer first, gconstpointer second)
{
    const Entrant *a = *(Entrant *const *)first, *b = *(Entrant *const *)second;
    const int by_id = strcmp(a->student, b->student), by_roster = !a->person - !b->person;
    return by_id ? by_id : by_roster ? by_roster : strcmp(first_source(a), first_source(b));
}

/* Letters and digits of any script, and a few signs; never hidden, never an option. */
static char *safe_stem(const char *student)
{
    GString *stem = g_string_new(NULL);
    const char *p = student;
    for (guint n = 0; *p && n < MAX_STEM_CHARACTERS; n++, p = g_utf8_next_char(p)) {
        const gunichar c = g_utf8_get_char(p);
        const gboolean is_sign = n > 0 && c < 128 && strchr("@.+-", (int)c);
        g_string_append_unichar(stem,
                                g_unichar_isalnum(c) || g_unichar_ismark(c) || is_sign ? c : '_');
    }
    return g_string_free(stem, FALSE);
}

/* `base`, or `base~2` and so on when that is taken. */
static char *unique(GHashTable *taken, const char *base)
{
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(taken, base)) + 1;
    g_hash_table_insert(taken, g_strdup(base), GUINT_TO_POINTER(count));
    return count == 1 ? g_strdup(base) : g_strdup_printf("%s~%u", base, count);
}

static void name_entrants(GPtrArray *entrants)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(entrants, compare_entrants);
    for (guint i = 0; i < entrants->len; i++) {
        Entrant *entrant = entrants->pdata[i];
        g_autofree char *stem = safe_stem(entrant->student);
        entrant->key =
            unique(keys, entrant->person ? entrant->person->ids->pdata[0] : entrant->student);
        entrant->file_stem = unique(stems, stem);
    }
}

/* Every id that an override may call an entrant by; NULL for one that several share. */
static GHashTable *index_entrants(const GPtrArray *entrants)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entrants->len; i++) {
        Entrant *entrant = entrants->pdata[i];
        g_autoptr(GPtrArray) ids = g_ptr_array_new();
        g_ptr_array_add(ids, entrant->student);
        if (entrant->person)
            g_ptr_array_extend(ids, entrant->person->ids, NULL, NULL);
        for (guint n = 0; n < ids->len; n++) {
            gpointer other = NULL;
            const gboolean shared =
                g_hash_table_lookup_extended(index, ids->pdata[n], NULL, &other) &&
                other != entrant;
            g_hash_table_insert(index, ids->pdata[n], shared ? NULL : entrant);
        }
    }
    return index;
}

static gboolean add_override(Entrant *entrant, Override *override, GError **error)
{
    const Override *earlier =
        overrides_find(entrant->overrides, override->kind, override->item, override->part);
    if (earlier && override->kind != OVERRIDE_ADJUST && !earlier->student == !override->student &&
        !g_str_equal(earlier->value, override->value))
        return input_error(error, "%s contradicts %s", override->place, earlier->place);
    g_ptr_array_add(entrant->overrides, override);
    return TRUE;
}

static gboolean hand_out_overrides(const GPtrArray *entrants, const GPtrArray *overrides,
                                   GError **error)
{
    g_autoptr(GHashTable) index = index_entrants(entrants);
    for (int personal = 0; personal <= 1; personal++) {
        for (guint i = 0; i < overrides->len; i++) {
            Override *override = overrides->pdata[i];
            if (override->kind == OVERRIDE_OWNER || override->kind == OVERRIDE_USE ||
                (override->student != NULL) != personal)
                continue;
            for (guint n = 0; !personal && n < entrants->len; n++)
                if (!add_override(entrants->pdata[n], override, error))
                    return FALSE;
            Entrant *entrant = personal ? g_hash_table_lookup(index, override->student) : NULL;
            if (personal && !entrant)
                return input_error(error, "%s: %s '%s'", override->place,
                                   g_hash_table_contains(index, override->student)
                                       ? "settle with `owner` or `use` which upload is that of"
                                       : "nobody on the roster or in the download has the id",
                                   override->student);
            if (personal && !add_override(entrant, override, error))
                return FALSE;
        }
    }
    return TRUE;
}

GPtrArray *entrants_make(const GPtrArray *uploads, const Roster *roster, const GPtrArray *overrides,
                         GError **error)
{
    g_autoptr(GArray) owners = owners_settle(uploads, roster, overrides, error);
    if (!owners)
        return NULL;
    g_autoptr(GPtrArray) entrants = g_ptr_array_new_with_free_func(entrant_free);
    g_autoptr(GHashTable) by_person = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    Making making = { roster, entrants, by_person, by_id };
    for (guint i = 0; roster && i < roster->people->len; i++) {
        Person *person = roster->people->pdata[i];
        Entrant *entrant = entrant_new(&making, person->ids->pdata[0], person->name);
        entrant->person = person;
        g_hash_table_insert(by_person, person, entrant);
    }
    add_uploads(&making, owners);
    identity_check(entrants, roster);
    name_entrants(entrants);
    return hand_out_overrides(entrants, overrides, error) ? g_steal_pointer(&entrants) : NULL;
}
