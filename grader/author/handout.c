#include "grader/author/handout.h"

#include "base/error.h"
#include "grader/author/draft.h"

#include <string.h>

/* A solution is known by its bytes, so that a second copy under another name goes too. */
typedef struct {
    Course *course;
    Draft *draft;
    GHashTable *secrets; /* the GBytes of an assessed lab's solution, to its Item */
    GPtrArray *notes;
} Handout;

static GBytes *file_named(const Handout *handout, const char *path)
{
    if (!path)
        return NULL;
    g_autofree char *tidy = g_canonicalize_filename(path, "/");
    return g_hash_table_lookup(handout->draft, tidy + 1);
}

/* The assessed lab that this file solves, or NULL. */
static const Item *solved_by(const Handout *handout, const char *path)
{
    GBytes *bytes = file_named(handout, path);
    return bytes ? g_hash_table_lookup(handout->secrets, bytes) : NULL;
}

static gboolean find_secrets(Handout *handout, GError **error)
{
    for (const char *const *id = handout->course->item_ids; *id; id++) {
        const Item *item = course_item(handout->course, *id, error);
        if (!item)
            return FALSE;
        GBytes *solution = file_named(handout, json_string(item->lab, "solution"));
        if (item->assessed && solution)
            g_hash_table_insert(handout->secrets, g_bytes_ref(solution), (gpointer)item);
    }
    return TRUE;
}

/* A lab may start from the solution of an assessed one. It then gets that lab's starter instead,
 * or an earlier one if that is secret too. */
static void replace_starter(Handout *handout, const Item *item, cJSON *lab)
{
    const Item *first = solved_by(handout, json_string(lab, "starter"));
    if (!first)
        return;
    const char *starter = NULL;
    const Item *solved = first;
    for (guint step = 0; solved && step < handout->course->n_items; step++) {
        starter = json_string(solved->lab, "starter");
        solved = solved_by(handout, starter);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(lab, "starter");
    cJSON_DeleteItemFromObjectCaseSensitive(lab, "starter_verdict");
    if (starter && !solved)
        cJSON_AddStringToObject(lab, "starter", starter);
    g_ptr_array_add(handout->notes,
                    g_strdup_printf("%s starts from %s, as its own starter solves %s", item->id,
                                    starter && !solved ? starter : "an empty file", first->id));
}

static gboolean censor_lab(Handout *handout, const Item *item, cJSON *lab, GError **error)
{
    const Item *solved = solved_by(handout, json_string(lab, "reference"));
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

/* For an exercise, and for each of its parts, groups of parts and options. */
static void censor_text(const Handout *handout, const Item *item, cJSON *json)
{
    static const char *const telling[] = { "hints", "solution", "mistakes", "why", "comment" };
    for (gsize i = 0; item->assessed && i < G_N_ELEMENTS(telling); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, telling[i]);
    if (item->assessed || solved_by(handout, json_string(json_member(json, "probe"), "file")))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "probe");
    cJSON *child = NULL;
    cJSON_ArrayForEach (child, json_member(json, "parts"))
        censor_text(handout, item, child);
    cJSON_ArrayForEach (child, json_member(json, "options"))
        censor_text(handout, item, child);
}

static gboolean censor_item(Handout *handout, const Item *item, GError **error)
{
    g_autofree char *path = g_strconcat("exercises/", item->id, ".json", NULL);
    g_autoptr(cJSON) json = draft_json(handout->draft, path, error);
    if (!json || (item->lab && !censor_lab(handout, item, json_member(json, "lab"), error)))
        return FALSE;
    censor_text(handout, item, json);
    draft_put_json(handout->draft, path, json);
    if (item->assessed)
        g_ptr_array_add(handout->notes,
                        g_strdup_printf("%s is assessed, and has no hints or working", item->id));
    return TRUE;
}

static void remove_files(Handout *handout)
{
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(handout->draft), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        const Item *solved = solved_by(handout, path->data);
        /* An exercise or lesson that no unit lists may be next week's quiz. */
        g_autofree char *unlisted = course_unlisted_id(handout->course, path->data);
        if (!solved && !unlisted)
            continue;
        g_ptr_array_add(handout->notes,
                        g_strdup_printf("%s is left out, as %s%s", (const char *)path->data,
                                        solved ? "it solves " : "no unit lists it",
                                        solved ? solved->id : ""));
        g_hash_table_remove(handout->draft, path->data);
    }
}

static gboolean censor_course(Handout *handout, GError **error)
{
    g_autoptr(cJSON) settings = draft_json(handout->draft, "course.json", error);
    if (!settings || !find_secrets(handout, error))
        return FALSE;
    for (const char *const *id = handout->course->item_ids; *id; id++)
        if (!censor_item(handout, course_item(handout->course, *id, NULL), error))
            return FALSE;
    remove_files(handout);
    json_put(settings, "students_copy", cJSON_CreateTrue());
    draft_put_json(handout->draft, "course.json", settings);
    return TRUE;
}

GPtrArray *handout_write(Course *course, const char *folder, GError **error)
{
    g_autoptr(Draft) draft = draft_of_course(course, error);
    g_autoptr(GHashTable) secrets =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Handout handout = { course, draft, secrets, notes };
    if (!draft || !censor_course(&handout, error) || !draft_write(draft, folder, error))
        return NULL;
    return g_steal_pointer(&notes);
}
