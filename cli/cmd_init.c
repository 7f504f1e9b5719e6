/* warptutor init: the student id, and which course later commands use. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/files.h"
#include "course/course.h"
#include "workspace/session.h"

static void print_json(const Session *session)
{
    const char *student = workspace_student(session->workspace);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_put(json, "student", student ? cJSON_CreateString(student) : cJSON_CreateNull());
    cJSON_AddNumberToObject(json, "variant", course_variant(session->course, student));
    cJSON_AddStringToObject(json, "course", session->course->id);
    cJSON_AddStringToObject(json, "course_dir", session->course->dir);
    cJSON_AddStringToObject(json, "workspace", workspace_folder(session->workspace));
    cli_print_json(json);
}

static void print_text(const Session *session, const char *old_id, gboolean had_answers)
{
    const char *student = workspace_student(session->workspace);
    cli_print("Course:    %s (%s)\n", session->course->title, session->course->dir);
    cli_print("Student:   %s\n", student ? student : "none; set one with --student ID");
    cli_print("Workspace: %s\n", workspace_folder(session->workspace));
    if (had_answers && g_strcmp0(old_id, student) != 0) {
        cli_print("\nThe questions have new numbers under this id, so they will be asked again.\n");
        if (old_id)
            cli_print("Your earlier answers are kept: `--student %s` brings them back.\n", old_id);
        else
            cli_print(
                "Your earlier answers are kept in answers.json. Your labs stay as they are.\n");
    }
    cli_print("\nRun `warptutor` to start.\n");
}

static gboolean initialise(const CliArgs *args, const char *student, gboolean built_in,
                           GError **error)
{
    if (built_in && args->course_dir)
        return input_error(error, "give --course or --built-in, not both");
    g_autofree char *folder = built_in ? program_data_dir(error) : g_strdup(args->course_dir);
    g_autoptr(Session) session = folder || !built_in ? session_open(folder, error) : NULL;
    if (!session)
        return FALSE;
    Workspace *workspace = session->workspace;
    g_autofree char *old_id = g_strdup(workspace_student(workspace));
    const gboolean had_answers =
        cJSON_GetArraySize(json_member(workspace_answers(workspace), "answers")) > 0;
    if (student && !workspace_set_student(workspace, student, error))
        return FALSE;
    if (folder && !session_remember_course(args->course_dir, error))
        return FALSE;
    if (args->json)
        print_json(session);
    else
        print_text(session, old_id, had_answers);
    return TRUE;
}

ExitStatus cmd_init(int argc, char **argv)
{
    g_autofree char *student = NULL;
    gboolean built_in = FALSE;
    const GOptionEntry options[] = {
        { "student", 0, 0, G_OPTION_ARG_FILENAME, &student,
          "The id that your instructor knows you by", "ID" },
        { "built-in", 0, 0, G_OPTION_ARG_NONE, &built_in, "Go back to the built-in course", NULL },
        { 0 },
    };
    const CliUsage usage = {
        .summary = "Sets your student id, which gives you your own numbers in every question.\n"
                   "A course named with --course is remembered for later commands.\n"
                   "With no option, says what is set.",
        .details = "Example:\n  warptutor init --student ada --course ~/gpu-course\n",
        .options = options,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error) ||
        !initialise(&args, student, built_in, &error))
        return cli_fail(error);
    return EXIT_DONE;
}
