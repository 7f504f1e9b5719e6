#include "grader/study/study.h"

static const char section_name[] = "tui";

struct Study {
    Session *session;
    Library *library;
    GHashTable *questions; /* by "<variant>/<item id>" */
    GHashTable *labs;      /* by Item */
    cJSON *unsaved;
    gboolean save_wanted;
};

Study *study_new(Session *session)
{
    Study *study = g_new0(Study, 1);
    study->session = session;
    study->library = library_new(session->course);
    study->questions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)question_free);
    study->labs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lab_free);
    study->unsaved = cJSON_CreateObject();
    return study;
}

void study_free(Study *study)
{
    g_hash_table_unref(study->questions);
    g_hash_table_unref(study->labs);
    cJSON_Delete(study->unsaved);
    library_free(study->library);
    g_free(study);
}

const Session *study_session(const Study *study)
{
    return study->session;
}

Course *study_course(const Study *study)
{
    return study->session->course;
}

Workspace *study_workspace(const Study *study)
{
    return study->session->workspace;
}

Library *study_library(const Study *study)
{
    return study->library;
}

Variant study_variant(const Study *study)
{
    return course_variant(study_course(study), workspace_student(study_workspace(study)));
}

gboolean study_reload(Study *study, GError **error)
{
    return workspace_reload(study_workspace(study), error);
}

const Question *study_question(Study *study, const Item *item, GError **error)
{
    const Variant variant = study_variant(study);
    g_autofree char *key = g_strdup_printf("%u/%s", variant, item->id);
    Question *question = g_hash_table_lookup(study->questions, key);
    if (question)
        return question;
    question = question_draw(item, variant, error);
    if (question)
        g_hash_table_insert(study->questions, g_steal_pointer(&key), question);
    return question;
}

const Lab *study_lab(Study *study, const Item *item, GError **error)
{
    Lab *lab = g_hash_table_lookup(study->labs, item);
    if (lab)
        return lab;
    lab = lab_parse(item->id, item->lab_points, item->lab, item->course->dir, error);
    if (lab)
        g_hash_table_insert(study->labs, (gpointer)item, lab);
    else
        g_prefix_error(error, "%s: ", item->path);
    return lab;
}

const cJSON *study_note(const Study *study, const char *topic, const char *subject)
{
    g_autofree char *key = g_strconcat(topic, "/", subject, NULL);
    const cJSON *note = json_member(study->unsaved, key);
    return note ? note : json_member(workspace_section(study_workspace(study), section_name), key);
}

void study_set_note(Study *study, const char *topic, const char *subject, cJSON *value)
{
    if (cJSON_Compare(study_note(study, topic, subject), value, TRUE)) {
        cJSON_Delete(value);
        return;
    }
    g_autofree char *key = g_strconcat(topic, "/", subject, NULL);
    json_put(study->unsaved, key, value);
    study->save_wanted = TRUE;
}

gboolean study_has_unsaved_notes(const Study *study)
{
    return study->save_wanted;
}

static void copy_notes(cJSON *section, gpointer unsaved)
{
    const cJSON *note = NULL;
    cJSON_ArrayForEach (note, (const cJSON *)unsaved)
        json_put(section, note->string, cJSON_Duplicate(note, TRUE));
}

gboolean study_save_notes(Study *study, GError **error)
{
    if (!study->save_wanted)
        return TRUE;
    study->save_wanted = FALSE;
    if (!workspace_edit_section(study_workspace(study), section_name, copy_notes, study->unsaved,
                                error))
        return FALSE;
    cJSON_Delete(study->unsaved);
    study->unsaved = cJSON_CreateObject();
    return TRUE;
}
