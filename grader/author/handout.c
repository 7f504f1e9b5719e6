/* The copy is made of the listed items and the files that they name. Whatever else lies in the
 * course's folder may be a draft, a backup or next week's work, and stays behind. */
#include "grader/author/handout.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/list.h"
#include "base/text.h"
#include "base/tokens.h"
#include "grader/author/draft.h"

#include <stdbool.h>
#include <string.h>

/* A lab whose solution students must not see: it is assessed, or no unit lists it. */
typedef struct {
    const char *id;
    const cJSON *lab;
} SecretLab;

typedef struct {
    Course *course;
    Draft *draft;
    GPtrArray *paths; /* of the draft's files, sorted */
    Arena memory;
    GHashTable *secrets;   /* the code of a secret solution, to its SecretLab */
    GHashTable *listed;    /* the paths that listed items name */
    GHashTable *held_back; /* the paths that unlisted items name */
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
    static const char *const keys[] = { "starter", "solution", "reference", "file", NULL };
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
    g_autoptr(GRegex) member = g_regex_new(
        "\"(starter|solution|reference)\"\\s*:\\s*\"([^\"]*\\.cu)\"", G_REGEX_RAW, 0, NULL);
    cJSON *json = cJSON_CreateObject(), *lab = cJSON_AddObjectToObject(json, "lab");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(member, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1), *file = g_match_info_fetch(match, 2);
        json_put(lab, key, cJSON_CreateString(file));
    }
    return json;
}

static void survey_file(Handout *handout, const char *path)
{
    g_autofree char *unlisted = course_unlisted_id(handout->course, path);
    if (unlisted)
        g_hash_table_add(handout->held_back, (char *)path);
    if (!unlisted || !g_str_has_suffix(path, ".json"))
        return;
    cJSON *json = draft_json(handout->draft, path, NULL);
    json = arena_own(&handout->memory, json ? json : files_of_draft(handout, path),
                     (GDestroyNotify)cJSON_Delete);
    add_named(handout, json, handout->held_back);
    add_secret(handout, unlisted, json_member(json, "lab"));
}

static gboolean survey(Handout *handout, GError **error)
{
    for (const char *const *id = handout->course->item_ids; *id; id++) {
        const Item *item = course_item(handout->course, *id, error);
        if (!item)
            return FALSE;
        if (item->lab)
            add_named(handout, item->lab, handout->listed);
        if (item->lab && item->assessed)
            add_secret(handout, item->id, item->lab);
    }
    for (guint i = 0; i < handout->paths->len; i++)
        survey_file(handout, handout->paths->pdata[i]);
    return TRUE;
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
    static const char *const maps[] = { "params", "let",    "symbols",    "at",
                                        "skills", "points", "tolerances", NULL };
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

/* For an exercise, and for each of its parts, groups of parts and options. */
static void censor_text(const Handout *handout, const Item *item, cJSON *json)
{
    static const char *const telling[] = { "hints", "solution", "mistakes", "why" };
    for (gsize i = 0; item->assessed && i < G_N_ELEMENTS(telling); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, telling[i]);
    if (item->assessed || probes_a_secret(handout, json_member(json, "probe")))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "probe");
    cJSON *child = NULL;
    cJSON_ArrayForEach (child, json_member(json, "parts"))
        censor_text(handout, item, child);
    cJSON_ArrayForEach (child, json_member(json, "options"))
        censor_text(handout, item, child);
    remove_unused_values(json);
}

static gboolean censor_item(Handout *handout, const Item *item, GError **error)
{
    g_autofree char *path = g_strconcat("exercises/", item->id, ".json", NULL);
    g_autoptr(cJSON) json = draft_json(handout->draft, path, error);
    if (!json || (item->lab && !censor_lab(handout, item, json_member(json, "lab"), error)))
        return FALSE;
    remove_comments(json);
    censor_text(handout, item, json);
    add_named(handout, json, handout->kept);
    draft_put_json(handout->draft, path, json);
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
        const SecretLab *solved = solved_by(handout, path);
        list_add(handout->notes, "%s is left out, as %s%s", path,
                 solved                                            ? "it solves "
                 : g_hash_table_contains(handout->held_back, path) ? "no unit lists it"
                                                                   : "nothing in the copy names it",
                 solved ? solved->id : "");
        g_hash_table_remove(handout->draft, path);
    }
}

static gboolean censor_course(Handout *handout, GError **error)
{
    g_autoptr(cJSON) settings = draft_json(handout->draft, "course.json", error);
    if (!settings || !survey(handout, error))
        return FALSE;
    for (const char *const *id = handout->course->item_ids; *id; id++)
        if (!censor_item(handout, course_item(handout->course, *id, NULL), error))
            return FALSE;
    remove_comments(settings);
    json_put(settings, "students_copy", cJSON_CreateTrue());
    draft_put_json(handout->draft, "course.json", settings);
    remove_files(handout);
    return TRUE;
}

GPtrArray *handout_write(Course *course, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    g_autoptr(Draft) draft = paths ? draft_of_course(course, error) : NULL;
    g_autoptr(GHashTable) secrets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) held_back = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) notes = list_new();
    Handout handout = { course, draft, paths, { 0 }, secrets, listed, held_back, kept, notes };
    const gboolean is_written =
        draft && censor_course(&handout, error) && draft_write(draft, folder, error);
    arena_clear(&handout.memory);
    return is_written ? g_steal_pointer(&notes) : NULL;
}
