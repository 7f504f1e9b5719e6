#include "grader/class/students/owner.h"

#include "base/error.h"
#include "grader/class/students/overrides.h"
#include "grader/class/table.h"
#include "workspace/answers.h"

#include <string.h>

gboolean upload_is_named_after(const Upload *upload, const char *id)
{
    g_autofree char *path = student_id_fold(upload->source);
    return path && name_mentions(path, id);
}

/* The longest ending of `text`, after one of `separators`, that is someone's id. */
static const Person *by_ending(const Roster *roster, const char *text, const char *separators,
                               gsize least_digits)
{
    for (const char *at = text; (at = strpbrk(at, separators));) {
        const Person *person = roster_by_id(roster, ++at);
        if (person && (at[strspn(at, G_CSET_DIGITS)] || strlen(at) >= least_digits))
            return person;
    }
    return NULL;
}

/* "ada", "Ada Lovelace" or "hw1-ada"; the 12 of "submission_12" is nobody's id. */
static const Person *by_path(const Roster *roster, const Upload *upload)
{
    for (const Node *node = upload->top; node && !node->is_sheet; node = node->parent) {
        g_autofree char *stem = node_stem(node);
        if (!stem || (!node->parent && node != upload->top))
            continue;
        const Person *person = roster_by_id(roster, stem);
        person = person ? person : roster_by_name(roster, stem);
        person = person ? person : by_ending(roster, stem, "-_ ", 6);
        if (person)
            return person;
    }
    return NULL;
}

/* "carol.pdf", "Carol King.docx", "hw1-carol.pdf" or "carol_hw1.pdf". */
static const Person *by_file_name(const Roster *roster, const Node *file)
{
    g_autofree char *stem = student_id_fold(file->name);
    const Person *person = NULL;
    for (gsize end = stem ? strlen(stem) : 0; !person && end-- > 1;) {
        if (!strchr("._- ", stem[end]))
            continue;
        stem[end] = '\0';
        person = stem[strspn(stem, G_CSET_DIGITS)] || end >= 6 ? roster_by_id(roster, stem) : NULL;
        person = person ? person : roster_by_name(roster, stem);
        person = person ? person : by_ending(roster, stem, "-_ ", 6);
    }
    return person;
}

/* The group that the upload is named after. Blackboard has the assignment's name before it. */
static const Team *team_by_name(const Roster *roster, const Upload *upload)
{
    const LmsName *name = upload->lms_name;
    g_autofree char *stem =
        name || upload->top->is_sheet || !roster->has_team_work ? NULL : node_stem(upload->top);
    const Team *team = roster_team(roster, name ? name->person : stem);
    for (const char *at = name && name->attempt ? name->uploader : "";
         !team && (at = strchr(at, '_'));)
        team = roster_team(roster, ++at);
    return team;
}

/* A column of groups on the roster may be about tutorials, so the upload's name must agree. */
static void find_team(Ownership *ownership, const Roster *roster)
{
    const Upload *upload = ownership->upload;
    const Person *person = ownership->person;
    const Lms lms = upload->lms_name ? upload->lms_name->lms : LMS_NONE;
    const Team *named = team_by_name(roster, upload);
    if (named && (!person || lms == LMS_MOODLE)) { /* Moodle's number is then the group's own */
        *ownership = (Ownership){ .upload = ownership->upload, .team = named };
        return;
    }
    if (!person && !ownership->is_unlisted && roster->has_team_work)
        person = roster_by_id(roster, upload_stated_id(upload));
    if (!person || !person->team || upload->top->is_sheet)
        return;
    /* Older releases of Moodle give each member a copy, named "Group A-Ada Lovelace". */
    g_autofree char *copy = g_strconcat(person->team->name, person->name, NULL);
    if (roster->has_team_work ||
        (upload->person &&
         (heading_is(upload->person, person->team->name) || heading_is(upload->person, copy))))
        ownership->team = person->team;
}

/* Whether a Canvas file's name lacks every word of its uploader's name. */
static gboolean is_named_otherwise(const Upload *upload, const Person *person)
{
    g_autofree char *named = heading_key(upload->person ? upload->person : "");
    g_auto(GStrv) words = g_strsplit_set(person->name, " ,-", -1);
    gboolean has_word = FALSE;
    for (char **word = words; *word; word++) {
        g_autofree char *key = heading_key(*word);
        if (strlen(key) > 1 && strstr(named, key))
            return FALSE;
        has_word |= strlen(key) > 1;
    }
    return *named && has_word;
}

static void count_id(GHashTable *counts, const Person *person)
{
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, person));
    g_hash_table_insert(counts, (gpointer)person, GUINT_TO_POINTER(count + 1));
}

static Person *canvas_uploader(const Upload *upload, const Roster *roster)
{
    const gboolean is_canvas = upload->lms_name && upload->lms_name->lms == LMS_CANVAS;
    return is_canvas ? (Person *)roster_by_key(roster, upload->uploader) : NULL;
}

gboolean owners_infer_teams(const GPtrArray *uploads, Roster *roster)
{
    g_autoptr(GHashTable) mentions =
        g_hash_table_new(NULL, NULL); /* Person -> in how many uploads */
    guint known = 0, otherwise = 0;
    for (guint i = 0; roster->lms == LMS_CANVAS && !roster->teams->len && i < uploads->len; i++) {
        const Person *uploader = canvas_uploader(uploads->pdata[i], roster);
        known += uploader != NULL;
        otherwise += uploader && is_named_otherwise(uploads->pdata[i], uploader);
        count_id(mentions, uploader);
        count_id(mentions, roster_by_id(roster, upload_stated_id(uploads->pdata[i])));
    }
    if (2 * otherwise <= known)
        return FALSE;
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = uploads->pdata[i];
        Person *uploader = canvas_uploader(upload, roster);
        Person *author = (Person *)roster_by_id(roster, upload_stated_id(upload));
        if (!uploader || !author || !is_named_otherwise(upload, uploader) ||
            GPOINTER_TO_UINT(g_hash_table_lookup(mentions, author)) > 1)
            continue;
        roster_join_team(roster, uploader, upload->person);
        roster_join_team(roster, author, upload->person);
        /* Canvas copies the uploader's mark to the group, and knows better who is in it. */
        g_clear_pointer(&author->cells, g_strfreev);
    }
    return TRUE;
}

static void find_uploader(Ownership *ownership, const Roster *roster)
{
    const Upload *upload = ownership->upload;
    const Lms lms = upload->lms_name ? upload->lms_name->lms : LMS_NONE;
    if (upload->is_stray) {
        ownership->person = upload->top->children ? NULL : by_file_name(roster, upload->top);
        ownership->person = ownership->person ? ownership->person : by_path(roster, upload);
    } else if (lms == LMS_NONE) {
        ownership->person = by_path(roster, upload);
    } else if (lms == LMS_BLACKBOARD) {
        const Person *person = roster_by_id(roster, upload->uploader);
        g_autofree char *unread = student_id_fold(upload->lms_name->uploader);
        if (!person && g_strcmp0(unread, upload->uploader) == 0) /* it had no receipt */
            person = by_ending(roster, unread, "_", 0);
        ownership->person = person;
    } else if (lms == roster->lms) {
        ownership->person = roster_by_key(roster, upload->uploader);
    } else {
        g_autofree char *name = student_id_fold(upload->person);
        ownership->person = lms == LMS_MOODLE ? roster_by_name(roster, name)
                                              : roster_by_id(roster, upload->uploader);
    }
    ownership->is_unlisted = lms != LMS_NONE && lms == roster->lms && !ownership->person &&
                             !g_str_has_prefix(upload->uploader, "anon_");
}

typedef enum { FIT_NONE, FIT_STATED_ID, FIT_UPLOADER } OwnerFit;

static gboolean path_ends_in(const char *path, const char *ending)
{
    g_autofree char *folded = student_id_fold(path);
    g_autofree char *whole = g_strconcat("/", folded, NULL), *last = g_strconcat("/", ending, NULL);
    return g_str_has_suffix(whole, last);
}

static OwnerFit fit(const Ownership *ownership, const char *student)
{
    const Upload *upload = ownership->upload;
    if (!student || (ownership->person && person_has_id(ownership->person, student)) ||
        team_member(ownership->team, student) || g_strcmp0(upload->uploader, student) == 0 ||
        path_ends_in(upload->source, student))
        return FIT_UPLOADER;
    const char *stated_id = ownership->owner ? ownership->owner : upload_stated_id(upload);
    return !ownership->person && g_strcmp0(stated_id, student) == 0 ? FIT_STATED_ID : FIT_NONE;
}

/* `*,owner,uploader` accepts every upload whose id is merely spelt another way, but none whose id
 * belongs to someone else or is stated by two people. */
static void accept_unborrowed(GArray *owners, const Roster *roster)
{
    g_autoptr(GHashTable) doubled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        char *stated_id = (char *)upload_stated_id(ownership->upload);
        if (!stated_id || ownership->upload->top->is_sheet)
            continue;
        const Ownership *other = g_hash_table_lookup(first, stated_id);
        if (!other)
            g_hash_table_insert(first, stated_id, ownership);
        else if (!other->person || other->person != ownership->person)
            g_hash_table_add(doubled, stated_id);
    }
    for (guint i = 0; i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        const char *stated_id = upload_stated_id(ownership->upload);
        const Person *named = roster ? roster_by_id(roster, stated_id) : NULL;
        ownership->is_accepted |=
            !(stated_id && g_hash_table_contains(doubled, stated_id)) &&
            (!named || named == ownership->person || team_member(ownership->team, stated_id));
    }
}

static gboolean apply_owner(GArray *owners, const Roster *roster, const Override *override,
                            GError **error)
{
    guint count[FIT_UPLOADER + 1] = { 0 };
    for (guint i = 0; i < owners->len; i++)
        count[fit(&g_array_index(owners, Ownership, i), override->student)]++;
    const OwnerFit best = count[FIT_UPLOADER] || !override->student ? FIT_UPLOADER : FIT_STATED_ID;
    if (best == FIT_STATED_ID && count[FIT_STATED_ID] != 1)
        return input_error(error, "%s: '%s' fits %u uploads; name one by its path in notes.csv",
                           override->place, override->student, count[FIT_STATED_ID]);
    const gboolean to_uploader = g_str_equal(override->value, "uploader");
    const Person *person = roster ? roster_by_id(roster, override->value) : NULL;
    if (!to_uploader && (!override->student || (roster && !person)))
        return input_error(error, "%s: the owner must be `uploader`, or one student's id%s",
                           override->place, roster ? " from the roster" : "");
    if (!override->student)
        accept_unborrowed(owners, roster);
    for (guint i = 0; override->student && i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        if (fit(ownership, override->student) != best)
            continue;
        ownership->is_accepted = TRUE;
        if (!to_uploader) {
            ownership->owner = override->value;
            ownership->person = person;
            ownership->team = person && person->team == ownership->team ? ownership->team : NULL;
            ownership->is_unlisted = FALSE;
        }
    }
    return TRUE;
}

/* The sheet that an upload is a row of, or NULL. */
static const Node *sheet_of(const Upload *upload)
{
    return upload->top->is_sheet ? upload->top->parent : NULL;
}

/* Choosing among a student's uploads leaves their rows of a sheet alone, and the other way round.
 */
static void set_aside_others(GArray *owners, const Override *override, const Upload *chosen)
{
    for (guint i = 0; i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        ownership->is_set_aside |= sheet_of(ownership->upload) == sheet_of(chosen) &&
                                   fit(ownership, override->student) != FIT_NONE;
    }
}

/* Adds the files that a `use` override names to `chosen`, and sets the student's other uploads
 * aside. */
static gboolean choose_files(GArray *owners, const Override *override, GHashTable *chosen,
                             GError **error)
{
    gboolean found = FALSE;
    for (guint i = 0; i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        if (fit(ownership, override->student) == FIT_NONE)
            continue;
        const GPtrArray *files = ownership->upload->files;
        gboolean has_chosen = FALSE;
        for (guint f = 0; f < files->len; f++) {
            if (file_is_named_by(files->pdata[f], override)) {
                g_hash_table_add(chosen, files->pdata[f]);
                has_chosen = found = TRUE;
            }
        }
        if (has_chosen && override->student)
            set_aside_others(owners, override, ownership->upload);
    }
    return (found && override->student) ||
           input_error(error,
                       "%s: `use` needs one student, and part of the path of their files; "
                       "none has '%s' in it",
                       override->place, override->value);
}

static void drop_unchosen(Ownership *ownership, GHashTable *chosen)
{
    GPtrArray *files = ownership->upload->files;
    for (guint f = files->len; f-- > 0;)
        if (!g_hash_table_contains(chosen, files->pdata[f]))
            g_ptr_array_remove_index(files, f);
    ownership->is_set_aside = files->len == 0;
}

static void drop_ignored(const Ownership *ownership, const GPtrArray *overrides)
{
    GPtrArray *files = ownership->upload->files;
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (override->kind != OVERRIDE_IGNORE || fit(ownership, override->student) == FIT_NONE)
            continue;
        for (guint f = files->len; f-- > 0;)
            if (file_is_named_by(files->pdata[f], override))
                g_ptr_array_remove_index(files, f);
    }
}

/* A stray file whose owner has been found is an upload like any other. */
static void settle_stray(Ownership *ownership)
{
    Upload *upload = ownership->upload;
    if (upload->files->len > 0 && (ownership->person || ownership->owner || ownership->team))
        upload->is_stray = FALSE;
    ownership->is_set_aside |= upload->is_stray;
}

GArray *owners_settle(const GPtrArray *uploads, const Roster *roster, const GPtrArray *overrides,
                      GError **error)
{
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(Ownership));
    for (guint i = 0; i < uploads->len; i++) {
        Ownership ownership = { .upload = uploads->pdata[i] };
        if (roster)
            find_uploader(&ownership, roster);
        if (roster && roster->teams->len > 0)
            find_team(&ownership, roster);
        g_array_append_val(owners, ownership);
    }
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (override->kind == OVERRIDE_OWNER && !apply_owner(owners, roster, override, error))
            return NULL;
    }
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (override->kind == OVERRIDE_USE && !choose_files(owners, override, chosen, error))
            return NULL;
    }
    for (guint i = 0; i < owners->len; i++)
        if (g_array_index(owners, Ownership, i).is_set_aside)
            drop_unchosen(&g_array_index(owners, Ownership, i), chosen);
    for (guint i = 0; i < owners->len; i++) {
        drop_ignored(&g_array_index(owners, Ownership, i), overrides);
        settle_stray(&g_array_index(owners, Ownership, i));
    }
    return g_steal_pointer(&owners);
}
