#include "workspace/workspace.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#include <string.h>

/* A file is never grown past what json_load reads back. */
enum { PATIENCE_MS = 10000, MAX_STORED_BYTES = 4 << 20 };

struct Workspace {
    char *folder, *course_id;
    char *answers_path, *progress_path;
    char *student;
    cJSON *answers, *progress;
};

/* Takes `absent`, which stands for a file that does not exist yet. */
static cJSON *load_stored(const char *path, cJSON *absent, GError **error)
{
    g_autoptr(GError) failure = NULL;
    cJSON *file = json_load(path, &failure);
    if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return absent;
    cJSON_Delete(absent);
    if (!file)
        input_error(error,
                    "%s. The file was left as it is: repair it, or move it away to start "
                    "afresh",
                    failure->message);
    return file;
}

static cJSON *load_answers(const Workspace *workspace, GError **error)
{
    const char *path = workspace->answers_path;
    g_autoptr(cJSON) answers = load_stored(path, answers_new(workspace->course_id, NULL), error);
    if (!answers || !answers_check(answers, path, workspace->course_id, error))
        return NULL;
    return g_steal_pointer(&answers);
}

static cJSON *load_progress(const Workspace *workspace, GError **error)
{
    cJSON *empty = cJSON_CreateObject();
    cJSON_AddNumberToObject(empty, "format", STORED_FORMAT);
    g_autoptr(cJSON) progress = load_stored(workspace->progress_path, empty, error);
    if (!progress || !stored_format_check(progress, workspace->progress_path, error))
        return NULL;
    return g_steal_pointer(&progress);
}

static gboolean save_stored(const cJSON *file, const char *path, GError **error)
{
    g_autofree char *text = json_format(file);
    if (strlen(text) > MAX_STORED_BYTES)
        return input_error(error, "not saved: %s would pass its limit of 4 MiB", path);
    if (file_replace(path, text, -1, error))
        return TRUE;
    g_prefix_error(error, "not saved, and %s is as it was: ", path);
    return FALSE;
}

static void adopt_answers(Workspace *workspace, cJSON *answers)
{
    cJSON_Delete(workspace->answers);
    workspace->answers = answers;
    g_free(workspace->student);
    workspace->student = student_id_fold(json_string(answers, "student"));
}

static void adopt_progress(Workspace *workspace, cJSON *progress)
{
    cJSON_Delete(workspace->progress);
    workspace->progress = progress;
}

Workspace *workspace_open(const char *folder, const char *course_id, GError **error)
{
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->folder = g_canonicalize_filename(folder, NULL);
    workspace->course_id = g_strdup(course_id);
    workspace->answers_path = g_build_filename(workspace->folder, "answers.json", NULL);
    workspace->progress_path = g_build_filename(workspace->folder, "progress.json", NULL);
    static const char *const written[] = { ".", "labs", "labs/backups" };
    for (gsize i = 0; i < G_N_ELEMENTS(written); i++) {
        g_autofree char *path = g_build_filename(workspace->folder, written[i], NULL);
        folder_clear_abandoned(path);
    }
    return workspace_reload(workspace, error) ? g_steal_pointer(&workspace) : NULL;
}

void workspace_free(Workspace *workspace)
{
    if (!workspace)
        return;
    cJSON_Delete(workspace->answers);
    cJSON_Delete(workspace->progress);
    g_free(workspace->folder);
    g_free(workspace->course_id);
    g_free(workspace->answers_path);
    g_free(workspace->progress_path);
    g_free(workspace->student);
    g_free(workspace);
}

gboolean workspace_reload(Workspace *workspace, GError **error)
{
    g_autoptr(cJSON) answers = load_answers(workspace, error);
    cJSON *progress = answers ? load_progress(workspace, error) : NULL;
    if (!progress)
        return FALSE;
    adopt_answers(workspace, g_steal_pointer(&answers));
    adopt_progress(workspace, progress);
    return TRUE;
}

const char *workspace_folder(const Workspace *workspace)
{
    return workspace->folder;
}

const char *workspace_student(const Workspace *workspace)
{
    return workspace->student;
}

const cJSON *workspace_answers(const Workspace *workspace)
{
    return workspace->answers;
}

StoredAnswer workspace_answer(const Workspace *workspace, const char *exercise, const char *part,
                              const char *question)
{
    return answers_get(workspace->answers, exercise, part, question);
}

/* Takes `answers`. */
static gboolean commit_answers(Workspace *workspace, cJSON *answers, GError **error)
{
    json_put(answers, "course", cJSON_CreateString(workspace->course_id));
    if (!save_stored(answers, workspace->answers_path, error)) {
        cJSON_Delete(answers);
        return FALSE;
    }
    adopt_answers(workspace, answers);
    return TRUE;
}

static gboolean check_student_id(const char *typed, const char *folded, GError **error)
{
    if (!folded)
        return input_error(error, "the student id is blank");
    if (strlen(folded) > MAX_STUDENT_ID_BYTES)
        return input_error(error, "a student id has at most %d bytes", MAX_STUDENT_ID_BYTES);
    g_autofree char *printable = text_printable(folded);
    if (!g_utf8_validate(typed, -1, NULL) || !g_str_equal(printable, folded) ||
        strpbrk(folded, "\t\n"))
        return input_error(error, "a student id is one line of UTF-8 text");
    return TRUE;
}

gboolean workspace_set_student(Workspace *workspace, const char *id, GError **error)
{
    g_autofree char *student = student_id_fold(id);
    if (!check_student_id(id, student, error))
        return FALSE;
    g_autoptr(FolderLock) lock = folder_lock(workspace->folder, PATIENCE_MS, error);
    cJSON *answers = lock ? load_answers(workspace, error) : NULL;
    if (!answers)
        return FALSE;
    answers_switch_student(answers, student);
    return commit_answers(workspace, answers, error);
}

gboolean workspace_store_answer(Workspace *workspace, const char *exercise, const char *part,
                                const char *typed, const char *question, GError **error)
{
    g_autoptr(FolderLock) lock = folder_lock(workspace->folder, PATIENCE_MS, error);
    g_autoptr(cJSON) answers = lock ? load_answers(workspace, error) : NULL;
    if (!answers)
        return FALSE;
    g_autofree char *student = student_id_fold(json_string(answers, "student"));
    if (g_strcmp0(student, workspace->student) != 0)
        return input_error(error, "not saved: the student id was changed in another window, and "
                                  "the questions with it; start warptutor again");
    g_autofree char *text = g_utf8_make_valid(typed, -1);
    answers_set(answers, exercise, part, text, question);
    return commit_answers(workspace, g_steal_pointer(&answers), error);
}

const cJSON *workspace_section(const Workspace *workspace, const char *name)
{
    const cJSON *section = json_member(workspace->progress, name);
    return cJSON_IsObject(section) ? section : NULL;
}

gboolean workspace_edit_section(Workspace *workspace, const char *name, SectionEdit edit,
                                gpointer data, GError **error)
{
    g_autoptr(FolderLock) lock = folder_lock(workspace->folder, PATIENCE_MS, error);
    g_autoptr(cJSON) progress = lock ? load_progress(workspace, error) : NULL;
    if (!progress)
        return FALSE;
    edit(json_put_object(progress, name), data);
    if (!save_stored(progress, workspace->progress_path, error))
        return FALSE;
    adopt_progress(workspace, g_steal_pointer(&progress));
    return TRUE;
}
