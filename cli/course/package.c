/* course new, course students and course gradescope: the actions that write a course out. */
#include "cli/course/actions.h"

#include "grader/author/handout.h"
#include "grader/author/scaffold.h"
#include "grader/class/gradescope.h"

static void print_written(const char *course_id, const char *path, const GPtrArray *notes)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "course", course_id);
    cJSON_AddStringToObject(json, "path", path);
    if (notes)
        cJSON_AddItemToObject(json, "notes", json_from_strings(notes));
    cli_print_json(json);
}

static gboolean start_course(const CliArgs *args, const char *id, gboolean empty, GError **error)
{
    const char *folder = args->arguments[0];
    g_autofree char *from_folder = scaffold_id(folder);
    id = id ? id : from_folder;
    g_autoptr(Course) model = empty ? NULL : course_load(args->course_dir, error);
    if ((!empty && !model) || !scaffold_course(model, id, folder, error))
        return FALSE;
    if (args->json)
        print_written(id, folder, NULL);
    else
        cli_print("Started the course %s in %s.\n"
                  "Edit its course.json and exercises/, and run `warptutor course check` there.\n",
                  id, folder);
    return TRUE;
}

ExitStatus course_action_new(int argc, char **argv)
{
    g_autofree char *id = NULL;
    gboolean empty = FALSE;
    const GOptionEntry entries[] = {
        { "id", 0, 0, G_OPTION_ARG_FILENAME, &id, "The course's id (default: the folder's name)",
          "ID" },
        { "empty", 0, 0, G_OPTION_ARG_NONE, &empty, "Start with one small exercise, not a copy",
          NULL },
        { 0 },
    };
    const CliUsage usage = { "DIR",
                             "Start a course as a copy of the built-in one, or of --course.",
                             "Students' numbers follow the id, so give each year its own.\n",
                             entries,
                             1,
                             1 };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error) || !start_course(&args, id, empty, &error))
        return cli_fail(error);
    return EXIT_DONE;
}

ExitStatus course_action_students(int argc, char **argv)
{
    const CliUsage usage = {
        "DIR",
        "Write the copy of a course that students get.",
        "Assessed labs lose their solutions, and assessed exercises their hints\n"
        "and working. Grade with your own copy.\n",
        NULL,
        1,
        1
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    const char *folder = args.arguments[0];
    g_autoptr(Course) course = course_action_load(&args, &error);
    g_autoptr(GPtrArray) notes = course ? handout_write(course, folder, &error) : NULL;
    if (!notes)
        return cli_fail(error);
    if (args.json) {
        print_written(course->id, folder, notes);
        return EXIT_DONE;
    }
    for (guint i = 0; i < notes->len; i++)
        cli_print("%s.\n", (const char *)notes->pdata[i]);
    cli_print("Wrote the students' copy of %s to %s. Each student runs:\n"
              "  warptutor init --student ID --course FOLDER\n",
              course->id, folder);
    return EXIT_DONE;
}

ExitStatus course_action_gradescope(int argc, char **argv)
{
    g_autofree char *assignment = NULL;
    g_autofree char *out = NULL;
    const GOptionEntry entries[] = {
        { "assignment", 0, 0, G_OPTION_ARG_FILENAME, &assignment, "Grade only this assignment",
          "ID" },
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The zip to write (default: autograder.zip)",
          "FILE" },
        { 0 },
    };
    const CliUsage usage = { NULL, "Build the zip that Gradescope takes as an autograder.",
                             NULL, entries,
                             0,    0 };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    const char *path = out ? out : "autograder.zip";
    g_autoptr(Course) course = course_action_load(&args, &error);
    if (!course || !gradescope_build(course, assignment, path, &error))
        return cli_fail(error);
    if (args.json)
        print_written(course->id, path, NULL);
    else
        cli_print("Wrote %s. Upload it under Configure Autograder.\n", path);
    return EXIT_DONE;
}
