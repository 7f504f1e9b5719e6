/* warptutor gradebook: joins the marks of a term's assignments. */
#include "cli/commands.h"

#include "base/error.h"
#include "grader/class/term/standings.h"
#include "grader/lab/report/report_json.h"
#include "workspace/session.h"

#include <math.h>

static void add_student(cJSON *list, const Standings *standings, const TermStudent *student)
{
    cJSON *json = json_append_object(list);
    json_add_text(json, "student", student->student);
    json_add_text(json, "name", student->name);
    json_add_text(json, "status", standings_status(standings, student));
    json_add_number(json, "total", points_round(student->total));
    json_add_number(json, "late_days_left", student->bank_left);
    cJSON *marks = cJSON_AddObjectToObject(json, "assignments"),
          *dropped = cJSON_AddArrayToObject(json, "dropped");
    for (guint i = 0; i < standings->assignments->len; i++) {
        const char *id = standings_assignment_id(standings, i);
        json_add_number(marks, id, points_round(student->cells[i].percent));
        if (student->cells[i].is_dropped)
            cJSON_AddItemToArray(dropped, cJSON_CreateString(id));
    }
    cJSON *skills = cJSON_AddObjectToObject(json, "skills");
    for (guint i = 0; i < standings->skills->len; i++)
        json_add_number(skills, standings->skills->pdata[i], points_round(student->skills[i]));
}

static void print_json(const Standings *standings, const char *out)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_text(json, "out", out);
    json_put(json, "remarks", json_from_strings(standings->remarks));
    cJSON *students = cJSON_AddArrayToObject(json, "students");
    for (guint i = 0; i < standings->students->len; i++)
        add_student(students, standings, standings->students->pdata[i]);
    cli_print_json(json);
}

static void print_text(const Standings *standings, const char *out)
{
    guint marked = 0;
    double sum = 0;
    for (guint i = 0; i < standings->students->len; i++) {
        const double total = ((const TermStudent *)standings->students->pdata[i])->total;
        marked += !isnan(total);
        sum += isnan(total) ? 0 : total;
    }
    cli_print_styled(INK_BOLD, "%s\n", standings->course->title);
    cli_print("Assignments: %u. Students with a mark: %u of %u.\n", standings->assignments->len,
              marked, standings->students->len);
    if (marked > 0)
        cli_print("The mean is %s%%.\n", points_text(sum / marked).text);
    cli_print_styled(INK_BOLD, "\nIn %s\n", out);
    cli_print("  gradebook.csv  everyone's marks, in percent\n"
              "  skills.csv     everyone's standing in each skill\n"
              "  report.html    both, to read\n"
              "  feedback/      a file for each student\n");
    if (standings->course->term.bank_days > 0)
        cli_print("  bank.csv       the late days left, as overrides for Gradescope\n");
    for (guint i = 0; i < standings->remarks->len; i++)
        cli_print_styled(INK_WARN, "\n%s\n", (const char *)standings->remarks->pdata[i]);
}

static GPtrArray *read_marks(const CliArgs *args, GError **error)
{
    g_autoptr(GPtrArray) marks = marks_list_new();
    for (guint i = 0; i < args->n_arguments; i++)
        if (!marks_list_add(marks, args->arguments[i], NULL, error))
            return NULL;
    if (marks->len == 0)
        input_error(error, "%s holds no marks; name the folders that `warptutor grade` wrote",
                    args->arguments[0]);
    return marks->len > 0 ? g_steal_pointer(&marks) : NULL;
}

/* Without --course, the course is the one that the marks were made with. */
static Course *load_course(const CliArgs *args, const GPtrArray *marks, GError **error)
{
    const cJSON *run = ((const AssignmentMarks *)marks->pdata[0])->results->run;
    return session_load_course(
        args->course_dir ? args->course_dir : json_string(json_member(run, "options"), "course"),
        error);
}

static gboolean make_gradebook(const CliArgs *args, const char *out, GError **error)
{
    if (!out || !*out)
        return input_error(error, "say where the gradebook goes with --out DIR");
    g_autoptr(GPtrArray) marks = read_marks(args, error);
    g_autoptr(Course) course = marks ? load_course(args, marks, error) : NULL;
    g_autoptr(Standings) standings = course ? standings_new(course, marks, error) : NULL;
    g_autoptr(GPtrArray) edited = standings ? standings_write(standings, out, error) : NULL;
    if (!edited)
        return FALSE;
    g_ptr_array_extend_and_steal(standings->remarks, g_steal_pointer(&edited));
    (args->json ? print_json : print_text)(standings, out);
    return TRUE;
}

ExitStatus cmd_gradebook(int argc, char **argv)
{
    g_autofree char *out = NULL;
    const GOptionEntry options[] = {
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the gradebook in DIR", "DIR" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "DIR... --out DIR",
        .summary =
            "Joins the marks of a term's assignments, and gives each student's standing by skill.",
        .details =
            "Each DIR is a folder that `grade` wrote, or a folder of those. The weights and the\n"
            "dropped marks are under \"gradebook\" in course.json; without it, points add up.\n\n"
            "Example:\n  warptutor gradebook marks --out term\n",
        .options = options,
        .min_arguments = 1,
        .max_arguments = G_MAXUINT,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    const gboolean is_done =
        cli_parse(&usage, argc, argv, &args, &error) && make_gradebook(&args, out, &error);
    return is_done ? EXIT_DONE : cli_fail(error);
}
