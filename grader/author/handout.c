/* The copy is made of the listed items and the files that they name. Whatever else lies in the
 * course's folder may be a draft, a backup or next week's work, and stays behind. */
#include "grader/author/handout.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "base/text.h"
#include "base/tokens.h"
#include "grader/author/release.h"

#include <stdbool.h>
#include <string.h>

enum { MOST_LISTED = 12 };

static const char MANIFEST[] = ".students-copy.json";

/* A lab whose solution students must not see: it is assessed, not out yet, or in no unit. */
typedef struct {
    const char *id;
    const cJSON *lab;
} SecretLab;

typedef struct {
    Course *course;
    FileSet *draft;
    GPtrArray *paths; /* of the draft's files, sorted */
    Arena memory;
    GHashTable *out;       /* the ids of the items that have been released */
    GHashTable *secrets;   /* the code of a secret solution, to its SecretLab */
    GHashTable *listed;    /* the paths that those items name */
    GHashTable *held_back; /* the paths that all other items name */
    GHashTable *kept;      /* the paths that go into the copy */
    GPtrArray *notes;
} Handout;

static char *tidy_path(const char *folder, const char *path)
{
    g_autofree char *root = g_build_filename("/", folder, NULL);
    g_autofree char *full = g_canonicalize_filename(path, root);
    return g_strdup(full + 1);
}

/* NULL if there is no such file. */
static char *text_of(const Handout *handout, const char *path)
{
    g_autofree char *tidy = path ? tidy_path("", path) : NULL;
    GBytes *bytes = tidy ? g_hash_table_lookup(handout->draft, tidy) : NULL;
    gsize length = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &length) : NULL;
    return bytes ? text_decode(data ? data : "", length, NULL) : NULL;
}

/* A file without its comments and spacing, by which a copy under another name is known. */
static char *code_of(const Handout *handout, const char *path)
{
    g_autofree char *text = text_of(handout, path);
    if (!text)
        return NULL;
    g_autoptr(GArray) tokens = source_tokens(text);
    GString *code = g_string_new(NULL);
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        g_string_append_c(g_string_append_len(code, token->text, token->length), ' ');
    }
    return g_string_free(code, FALSE);
}

/* The secret lab that this file solves, or NULL. */
static const SecretLab *solved_by(const Handout *handout, const char *path)
{
    g_autofree char *code = code_of(handout, path);
    return code ? g_hash_table_lookup(handout->secrets, code) : NULL;
}

static bool holds_path(GHashTable *paths, const char *path)
{
    g_autofree char *tidy = tidy_path("", path);
    return g_hash_table_contains(paths, tidy);
}

/* Adds the files that a lab or a probe names. A probe's path may be a template, and then it names
 * every file that it could stand for. */
static void add_named(const Handout *handout, const cJSON *json, GHashTable *paths)
{
    static const char *const keys[] = {
        "starter", "solution", "reference", "launcher", "file", NULL
    };
    const bool names_files =
        g_strcmp0(json->string, "lab") == 0 || g_strcmp0(json->string, "probe") == 0;
    for (const char *const *key = keys; names_files && *key; key++) {
        if (!json_string(json, *key))
            continue;
        g_autoptr(GRegex) blanks = g_regex_new("\\{\\{.*?\\}\\}|\\$[A-Z]+", 0, 0, NULL);
        g_autofree char *tidy = tidy_path("", json_string(json, *key));
        g_autofree char *valid = g_utf8_make_valid(tidy, -1);
        g_autofree char *pattern = g_regex_replace_literal(blanks, valid, -1, 0, "*", 0, NULL);
        for (guint i = 0; i < handout->paths->len; i++)
            if (g_pattern_match_simple(pattern, handout->paths->pdata[i]))
                g_hash_table_add(paths, handout->paths->pdata[i]);
    }
    for (const cJSON *child = json->child; child; child = child->next)
        add_named(handout, child, paths);
}

/* ---- What is secret ---- */

static void add_secret(Handout *handout, const char *id, const cJSON *lab)
{
    char *code = code_of(handout, json_string(lab, "solution"));
    SecretLab *secret = ARENA_NEW(&handout->memory, SecretLab, 1);
    *secret = (SecretLab){ arena_text(&handout->memory, id), lab };
    if (code)
        g_hash_table_insert(handout->secrets, code, secret);
}

/* An unlisted lab may be a draft that does not parse yet, so its files are found in its text. */
static cJSON *files_of_draft(const Handout *handout, const char *path)
{
    g_autofree char *text = text_of(handout, path);
    g_autoptr(GRegex) member =
        g_regex_new("\"(starter|solution|reference|launcher)\"\\s*:\\s*\"([^\"]*\\.cu)\"",
                    G_REGEX_RAW, 0, NULL);
    cJSON *json = cJSON_CreateObject(), *lab = cJSON_AddObjectToObject(json, "lab");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(member, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1), *file = g_match_info_fetch(match, 2);
        json_put(lab, key, cJSON_CreateString(file));
    }
    return json;
}

/* The id of the exercise or lesson at this path if it stays behind, and otherwise NULL. */
static char *withheld_id(const Handout *handout, const char *path)
{
    char *id = course_file_id(handout->course, path);
    if (id && g_hash_table_contains(handout->out, id))
        g_clear_pointer(&id, g_free);
    return id;
}

static void survey_file(Handout *handout, const char *path)
{
    g_autofree char *unlisted = withheld_id(handout, path);
    if (unlisted)
        g_hash_table_add(handout->held_back, (char *)path);
    if (!unlisted || !g_str_has_suffix(path, ".json"))
        return;
    cJSON *json = file_set_json(handout->draft, path, NULL);
    json = arena_own(&handout->memory, json ? json : files_of_draft(handout, path),
                     (GDestroyNotify)cJSON_Delete);
    add_named(handout, json, handout->held_back);
    add_secret(handout, unlisted, json_member(json, "lab"));
}

static gboolean survey(Handout *handout, gint64 time, GError **error)
{
    for (const char *const *id = handout->course->item_ids; *id; id++) {
        const Item *item = course_item(handout->course, *id, error);
        if (!item)
            return FALSE;
        if (item->release > time)
            continue;
        g_hash_table_add(handout->out, (char *)item->id);
        if (item->lab)
            add_named(handout, item->lab, handout->listed);
        if (item->lab && item->assessed)
            add_secret(handout, item->id, item->lab);
    }
    for (guint i = 0; i < handout->paths->len; i++)
        survey_file(handout, handout->paths->pdata[i]);
    return g_hash_table_size(handout->out) > 0 ||
           input_error(error, "nothing in the course is out yet; choose a later --week or --on");
}

/* ---- Taking it out of the items ---- */

/* A lab may start from the solution of a secret one. It then gets that lab's starter instead, or an
 * earlier one if that is secret too, provided that some listed lab names the file. */
static void replace_starter(Handout *handout, const Item *item, cJSON *lab)
{
    const SecretLab *first = solved_by(handout, json_string(lab, "starter"));
    if (!first)
        return;
    const char *starter = NULL;
    const SecretLab *solved = first;
    for (guint step = 0; solved && step < g_hash_table_size(handout->secrets); step++) {
        starter = json_string(solved->lab, "starter");
        solved = solved_by(handout, starter);
    }
    if (solved || (starter && !holds_path(handout->listed, starter)))
        starter = NULL;
    cJSON_DeleteItemFromObjectCaseSensitive(lab, "starter");
    cJSON_DeleteItemFromObjectCaseSensitive(lab, "starter_verdict");
    if (starter)
        cJSON_AddStringToObject(lab, "starter", starter);
    list_add(handout->notes, "%s starts from %s, as its own starter solves %s", item->id,
             starter ? starter : "an empty file", first->id);
}

static gboolean censor_lab(Handout *handout, const Item *item, cJSON *lab, GError **error)
{
    const SecretLab *solved = solved_by(handout, json_string(lab, "reference"));
    if (solved)
        return input_error(error,
                           "%s: lab.reference: students need this file, and it is the "
                           "solution of %s; write a separate, plain reference",
                           item->path, solved->id);
    if (item->assessed || solved_by(handout, json_string(lab, "solution")))
        cJSON_DeleteItemFromObjectCaseSensitive(lab, "solution");
    replace_starter(handout, item, lab);
    return TRUE;
}

/* Comments are the author's own notes. Among parameters and the like, "comment" is only a name. */
static void remove_comments(cJSON *json)
{
    static const char *const maps[] = { "params", "let",        "symbols", "at",      "skills",
                                        "points", "tolerances", "after",   "teaches", NULL };
    if (json->string && g_strv_contains(maps, json->string))
        return;
    if (cJSON_IsObject(json))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "comment");
    for (cJSON *child = json->child; child; child = child->next)
        remove_comments(child);
}

/* The rows of a repeated part may hold the text of the hints that have just been removed. */
static void remove_unused_values(cJSON *part)
{
    g_autofree char *text = json_member(part, "each") ? json_format(part) : NULL;
    if (!text)
        return;
    cJSON *row = NULL;
    cJSON_ArrayForEach (row, json_member(part, "each"))
        for (cJSON *value = row->child, *next = NULL; value; value = next) {
            next = value->next;
            g_autofree char *use = g_strconcat("$", value->string, NULL);
            if (!strstr(text, use))
                cJSON_Delete(cJSON_DetachItemViaPointer(row, value));
        }
}

static bool probes_a_secret(const Handout *handout, const cJSON *probe)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    if (probe)
        add_named(handout, probe, paths);
    for (guint i = 0; i < handout->paths->len; i++)
        if (g_hash_table_contains(paths, handout->paths->pdata[i]) &&
            solved_by(handout, handout->paths->pdata[i]))
            return true;
    return false;
}

/* A rubric and a model answer say what a written part is looking for. Only the points stay. */
static void censor_written(cJSON *part)
{
    double points = 0;
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, json_member(part, "rubric"))
        points += MAX(json_number(line, "points", 0), 0);
    if (json_member(part, "rubric") && !json_member(part, "points"))
        cJSON_AddNumberToObject(part, "points", points);
    cJSON_DeleteItemFromObjectCaseSensitive(part, "rubric");
    cJSON_DeleteItemFromObjectCaseSensitive(part, "solution");
}

/* For an exercise, and for each of its parts, groups of parts and options. */
static void censor_text(const Handout *handout, const Item *item, cJSON *json)
{
    static const char *const telling[] = { "hints", "solution", "mistakes", "why" };
    for (gsize i = 0; item->assessed && i < G_N_ELEMENTS(telling); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, telling[i]);
    if (g_str_equal(json_text(json, "kind"), "written"))
        censor_written(json);
    if (item->assessed || probes_a_secret(handout, json_member(json, "probe")))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "probe");
    cJSON *child = NULL;
    cJSON_ArrayForEach (child, json_member(json, "parts"))
        censor_text(handout, item, child);
    cJSON_ArrayForEach (child, json_member(json, "options"))
        censor_text(handout, item, child);
    remove_unused_values(json);
}

static gboolean censor_item(Handout *handout, const Item *item, const cJSON *settings,
                            GError **error)
{
    g_autofree char *path = g_strconcat("exercises/", item->id, ".json", NULL);
    g_autoptr(cJSON) json = file_set_json(handout->draft, path, error);
    if (!json || (item->lab && !censor_lab(handout, item, json_member(json, "lab"), error)))
        return FALSE;
    remove_comments(json);
    censor_text(handout, item, json);
    cJSON *part = NULL;
    cJSON_ArrayForEach (part, json_member(json_member(settings, "by_hand"), item->id)) {
        censor_written(part);
        censor_text(handout, item, part);
    }
    add_named(handout, json, handout->kept);
    file_set_put_json(handout->draft, path, json);
    if (item->assessed)
        list_add(handout->notes, "%s is assessed, and has no hints or working", item->id);
    return TRUE;
}

/* ---- Choosing the files ---- */

/* Whether a text gives the file's path: from the course's folder, or, as in an #include or a link,
 * from the folder of the file that the text is in. */
static bool mentions(const char *text, const char *from, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(from), *name = g_path_get_basename(path);
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const char *start = at, *end = at + strlen(name);
        while (start > text && (g_ascii_isalnum(start[-1]) || strchr("/._-", start[-1])))
            start--;
        g_autofree char *given = g_strndup(start, end - start);
        g_autofree char *beside = tidy_path(folder, given);
        if (!g_ascii_isalnum(*end) && (g_str_equal(given, path) || g_str_equal(beside, path)))
            return true;
    }
    return false;
}

/* Keeps a file, and those that it mentions, unless they are secret or an unlisted item's. */
static void keep(Handout *handout, const char *path)
{
    g_hash_table_add(handout->kept, (char *)path);
    g_autofree char *text = text_of(handout, path);
    for (guint i = 0; i < handout->paths->len; i++) {
        const char *other = handout->paths->pdata[i];
        if (!g_hash_table_contains(handout->kept, other) &&
            !g_hash_table_contains(handout->held_back, other) && mentions(text, path, other) &&
            !solved_by(handout, other))
            keep(handout, other);
    }
}

static bool is_listed_item(const Handout *handout, const char *path)
{
    return g_str_has_prefix(path, "exercises/") &&
           (g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".md")) &&
           !g_hash_table_contains(handout->held_back, path);
}

/* The files of work that is not out yet would be most of the list, and are no surprise. */
static void explain_absence(Handout *handout, const char *path)
{
    const SecretLab *solved = solved_by(handout, path);
    const bool is_held_back = g_hash_table_contains(handout->held_back, path);
    if (is_held_back && g_hash_table_size(handout->out) < handout->course->n_items)
        return;
    list_add(handout->notes, "%s is left out, as %s%s", path,
             solved         ? "it solves "
             : is_held_back ? "no unit lists it"
                            : "nothing in the copy names it",
             solved ? solved->id : "");
}

static void remove_files(Handout *handout)
{
    for (guint i = 0; i < handout->paths->len; i++) {
        const char *path = handout->paths->pdata[i];
        if (g_str_equal(path, "course.json") || is_listed_item(handout, path) ||
            g_hash_table_contains(handout->kept, path))
            keep(handout, path);
    }
    for (guint i = 0; i < handout->paths->len; i++) {
        const char *path = handout->paths->pdata[i];
        if (g_hash_table_contains(handout->kept, path))
            continue;
        explain_absence(handout, path);
        g_hash_table_remove(handout->draft, path);
    }
}

static gboolean censor_course(Handout *handout, gint64 time, GError **error)
{
    g_autoptr(cJSON) settings = file_set_json(handout->draft, "course.json", error);
    if (!settings || !survey(handout, time, error))
        return FALSE;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (const char *const *id = handout->course->item_ids; *id; id++) {
        if (!g_hash_table_contains(handout->out, *id))
            g_ptr_array_add(waiting, (char *)*id);
        else if (!censor_item(handout, course_item(handout->course, *id, NULL), settings, error))
            return FALSE;
    }
    g_autofree char *listed = list_join(waiting, ", ", MOST_LISTED);
    if (waiting->len > 0)
        list_add(handout->notes, "Not out yet: %s", listed);
    release_prune_settings(handout->course, settings, handout->out);
    remove_comments(settings);
    json_put(settings, "students_copy", cJSON_CreateTrue());
    file_set_put_json(handout->draft, "course.json", settings);
    remove_files(handout);
    return TRUE;
}

/* Release 0.1.0 wrote no list of the copy's files. With an empty one, each file of such a
 * copy that the update changes is kept beside the new one. */
static gboolean adopt_old_copy(const Course *course, const char *folder, GError **error)
{
    g_autofree char *manifest = g_build_filename(folder, MANIFEST, NULL);
    g_autoptr(Course) present = course_load(folder, NULL);
    if (present && !(present->students_copy && g_str_equal(present->id, course->id)))
        return input_error(error, "%s is not empty, nor a students' copy of %s; name a new folder",
                           folder, course->id);
    return !present || g_file_test(manifest, G_FILE_TEST_EXISTS) ||
           file_replace(manifest, "{}\n", -1, error);
}

GPtrArray *handout_write(Course *course, gint64 time, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    g_autoptr(FileSet) draft =
        paths ? file_set_read(course->dir, paths, MAX_COURSE_FILE_BYTES, error) : NULL;
    g_autoptr(GHashTable) secrets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) held_back = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) notes = list_new();
    g_autoptr(GHashTable) out = g_hash_table_new(g_str_hash, g_str_equal);
    Handout handout = { course, draft, paths, { 0 }, out, secrets, listed, held_back, kept, notes };
    const gboolean is_ready =
        draft && censor_course(&handout, time, error) && adopt_old_copy(course, folder, error);
    arena_clear(&handout.memory);
    GPtrArray *edited = is_ready ? file_set_update(draft, folder, MANIFEST, error) : NULL;
    if (edited)
        g_ptr_array_extend_and_steal(notes, edited);
    return edited ? g_steal_pointer(&notes) : NULL;
}
