/* warptutor show: prints an exercise or a lab. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/printout.h"
#include "expr/number.h"
#include "grader/lab/trace/probe.h"
#include "workspace/labfiles.h"

typedef struct {
    char *variant;
    gboolean lesson, hints, solution, run, start;
} ShowOptions;

typedef struct {
    const ShowOptions *options;
    const Workspace *workspace; /* NULL under --variant */
    const Question *question;
    cJSON *printout;
} Showing;

static gboolean add_measurement(cJSON *json, const Part *part, GError **error)
{
    const Course *course = part->question->item->course;
    g_autoptr(Probe) probe = probe_run(part_probe(part), course->dir, NULL, error);
    if (!probe)
        return FALSE;
    if (probe->times) {
        cJSON_AddStringToObject(json, "times", probe->times);
        return TRUE;
    }
    const bool is_predicted = probe_is_predicted(part_probe(part));
    if (is_predicted)
        cJSON_AddTrueToObject(json, "predicted");
    g_autofree char *number = number_format(probe->value, is_predicted ? 3 : 6);
    g_autofree char *text =
        g_strconcat(number, g_str_equal(part->unit, "%") ? "" : " ", part->unit, NULL);
    cJSON_AddNumberToObject(json, "measured", probe->value);
    cJSON_AddStringToObject(json, "measured_text", g_strchomp(text));
    return TRUE;
}

static gboolean add_to_parts(const Showing *showing, GError **error)
{
    const Question *question = showing->question;
    guint probes = 0;
    cJSON *json = NULL;
    cJSON_ArrayForEach (json, json_member(showing->printout, "parts")) {
        const Part *part = question_part(question, json_string(json, "id"));
        StoredAnswer stored = { 0 };
        if (showing->workspace)
            stored =
                workspace_answer(showing->workspace, question->item->id, part->id, question->hash);
        if (stored.typed && !stored.changed)
            cJSON_AddStringToObject(json, "typed", stored.typed);
        probes += part->has_probe;
        if (showing->options->run && part->has_probe && !add_measurement(json, part, error))
            return FALSE;
    }
    if (showing->options->run && !probes)
        return input_error(error, "no kernel measures this; leave out --run");
    return TRUE;
}

static gboolean add_lab(const Showing *showing, GError **error)
{
    const Item *item = showing->question->item;
    g_autoptr(Lab) lab = lab_parse(item->id, item->lab_points, item->lab, item->course->dir, error);
    if (!lab) {
        g_prefix_error(error, "%s: ", item->path);
        return FALSE;
    }
    g_autofree char *signature = lab_signature(lab);
    cJSON_AddStringToObject(showing->printout, "signature", signature);
    if (*lab->supplied)
        cJSON_AddStringToObject(showing->printout, "supplied", lab->supplied + 1);
    cJSON *goals = cJSON_AddArrayToObject(showing->printout, "goals");
    for (guint i = 0; i < lab->n_goals; i++)
        cJSON_AddItemToArray(goals, cJSON_CreateString(lab->goals[i].text));
    if (showing->options->solution && lab->solution_path)
        cJSON_AddStringToObject(showing->printout, "solution_file", lab->solution_path);
    if (!showing->options->start)
        return TRUE;
    g_autofree char *path =
        labfile_ensure(showing->workspace, item->id, lab->starter ? lab->starter : "", error);
    return path && cJSON_AddStringToObject(showing->printout, "file", path);
}

static gboolean add_lesson(const Showing *showing, GError **error)
{
    g_autofree char *lesson = item_lesson(showing->question->item, error);
    return lesson && cJSON_AddStringToObject(showing->printout, "lesson", lesson);
}

static void write_next_steps(Document *document, const Showing *showing, const char *course_dir)
{
    const Item *item = showing->question->item;
    const char *variant = showing->options->variant;
    const char *file = json_string(showing->printout, "file");
    const char *solution = json_string(showing->printout, "solution_file");
    g_autofree char *quoted = course_dir ? g_shell_quote(course_dir) : NULL;
    g_autofree char *course = g_strconcat(quoted ? " --course " : "", quoted, NULL);
    document_gap(document);
    if (solution)
        document_line(document, INK_PLAIN, "A solution:  %s", solution);
    if (!showing->options->lesson)
        document_line(document, INK_FAINT, "The lesson:  warptutor show %s --lesson%s", item->id,
                      course);
    if (item->n_parts)
        document_line(document, INK_FAINT, "To answer:   warptutor answer %s PART VALUE%s%s%s",
                      item->id, variant ? " --variant " : "", variant ? variant : "", course);
    if (file) {
        document_line(document, INK_PLAIN, "Your file:   %s", file);
        document_line(document, INK_PLAIN, "To check it: warptutor run FILE%s", course);
    } else if (item->lab) {
        document_line(document, INK_FAINT, "Your file:   warptutor show %s --start%s", item->id,
                      course);
    }
}

static gboolean check_options(const ShowOptions *options, const Item *item, GError **error)
{
    if (item->assessed && (options->hints || options->solution || options->run))
        return input_error(error,
                           "%s is assessed, so its hints, solution and measurements stay "
                           "hidden until it is graded",
                           item->id);
    if (options->start && !item->lab)
        return input_error(error, "%s is no lab, so it has no file to start", item->id);
    if (options->start && options->variant)
        return input_error(error, "--variant stores nothing, so it cannot go with --start");
    return TRUE;
}

static gboolean show(const CliArgs *args, const ShowOptions *options, GError **error)
{
    g_auto(NamedQuestion) asked = { 0 };
    if (!named_question_open(&asked, args, options->variant, error))
        return FALSE;
    const Item *item = asked.question->item;
    const PrintoutFlags flags =
        (options->hints ? PRINTOUT_HINTS : 0) | (options->solution ? PRINTOUT_ANSWERS : 0);
    g_autoptr(cJSON) printout = printout_of(asked.question, asked.part, flags);
    const Showing *showing = &(Showing){ options, asked.session ? asked.session->workspace : NULL,
                                         asked.question, printout };
    if (!check_options(options, item, error) || !add_to_parts(showing, error) ||
        (item->lab && !add_lab(showing, error)) || (options->lesson && !add_lesson(showing, error)))
        return FALSE;
    if (args->json) {
        cli_print_json(printout);
        return TRUE;
    }
    g_autoptr(Document) document = document_new();
    printout_write(document, showing->question, printout);
    write_next_steps(document, showing, args->course_dir);
    cli_print_document(document);
    return TRUE;
}

ExitStatus cmd_show(int argc, char **argv)
{
    ShowOptions options = { 0 };
    const GOptionEntry entries[] = {
        { "lesson", 0, 0, G_OPTION_ARG_NONE, &options.lesson, "Print the lesson first", NULL },
        { "hints", 0, 0, G_OPTION_ARG_NONE, &options.hints, "Add the hints", NULL },
        { "solution", 0, 0, G_OPTION_ARG_NONE, &options.solution, "Add the answers and working",
          NULL },
        { "run", 0, 0, G_OPTION_ARG_NONE, &options.run, "Run the kernel, and add what it measures",
          NULL },
        { "start", 0, 0, G_OPTION_ARG_NONE, &options.start,
          "Put a lab's starter in your workspace, unless you have a file", NULL },
        { "variant", 0, 0, G_OPTION_ARG_FILENAME, &options.variant, "Use variant N, not your own",
          "N" },
        { 0 },
    };
    const CliUsage usage = { "EXERCISE [PART]",
                             "Print an exercise or a lab, with your numbers.",
                             "Examples:\n"
                             "  warptutor show vector-grid --lesson\n"
                             "  warptutor show vector-grid blocks --hints\n"
                             "  warptutor show warp-divergence --run\n",
                             entries,
                             1,
                             2 };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    const gboolean done =
        cli_parse(&usage, argc, argv, &args, &error) && show(&args, &options, &error);
    g_free(options.variant);
    return done ? EXIT_DONE : cli_fail(error);
}
