#include "workspace/session.h"

#include "base/error.h"
#include "base/files.h"
#include "course/course.h"

static const char *chosen_home(void)
{
    const char *home = g_getenv("WARPTUTOR_HOME");
    return home && *home ? home : NULL;
}

static char *work_path(const char *name)
{
    return g_build_filename(g_get_home_dir(), "warptutor-work", name, NULL);
}

/* $WARPTUTOR_HOME holds its own settings, so that it is all a run reads and writes. */
static char *settings_path(void)
{
    return chosen_home() ? g_build_filename(chosen_home(), "settings.json", NULL)
                         : work_path("settings.json");
}

static cJSON *load_settings(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        cJSON *settings = cJSON_CreateObject();
        cJSON_AddNumberToObject(settings, "format", STORED_FORMAT);
        return settings;
    }
    g_autoptr(cJSON) settings = json_load(path, error);
    return settings && stored_format_check(settings, path, error) ? g_steal_pointer(&settings)
                                                                  : NULL;
}

/* The folder that session_load_course would load. The caller owns it. */
static char *session_course_dir(const char *course_dir, GError **error)
{
    if (course_dir)
        return g_canonicalize_filename(course_dir, NULL);
    g_autofree char *path = settings_path();
    g_autoptr(cJSON) settings = load_settings(path, error);
    if (!settings)
        return NULL;
    const char *remembered = json_string(settings, "course");
    if (!remembered)
        return program_data_dir(error);
    if (g_file_test(remembered, G_FILE_TEST_IS_DIR))
        return g_strdup(remembered);
    input_error(error,
                "your course is no longer in %s. Say where it is with `warptutor init --course "
                "DIR`, or go back to the built-in one with `warptutor init --built-in`",
                remembered);
    return NULL;
}

gboolean session_remember_course(const char *course_dir, GError **error)
{
    g_autofree char *path = settings_path();
    g_autoptr(cJSON) settings = load_settings(path, error);
    if (!settings)
        return FALSE;
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "course");
    if (course_dir) {
        g_autofree char *absolute = g_canonicalize_filename(course_dir, NULL);
        cJSON_AddStringToObject(settings, "course", absolute);
    }
    return json_save(settings, path, error);
}

Course *session_load_course(const char *course_dir, GError **error)
{
    g_autofree char *folder = session_course_dir(course_dir, error);
    return folder ? course_load(folder, error) : NULL;
}

Session *session_open(const char *course_dir, GError **error)
{
    g_autoptr(Session) session = g_new0(Session, 1);
    session->course = session_load_course(course_dir, error);
    if (!session->course)
        return NULL;
    const char *id = session->course->id;
    g_autofree char *folder = chosen_home() ? g_strdup(chosen_home()) : work_path(id);
    session->workspace = workspace_open(folder, id, error);
    return session->workspace ? g_steal_pointer(&session) : NULL;
}

void session_free(Session *session)
{
    if (!session)
        return;
    g_clear_pointer(&session->workspace, workspace_free);
    g_clear_pointer(&session->course, course_free);
    g_free(session);
}
