/* warptutor course: the actions for authors. Each gets its own arguments, as a command does. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/list.h"
#include "cli/printout.h"
#include "course/course.h"
#include "course/glossary.h"
#include "grader/author/handout.h"
#include "grader/author/review.h"
#include "grader/author/scaffold.h"
#include "grader/class/gradescope.h"
#include "workspace/session.h"

#include <stdio.h>

/* The course that an author means: --course, else the one in the current folder, else the one that
 * other commands would use. */
static Course *course_action_load(const CliArgs *args, GError **error)
{
    if (!args->course_dir && g_file_test("course.json", G_FILE_TEST_EXISTS))
        return course_load(".", error);
    return session_load_course(args->course_dir, error);
}

/* ---- check: tries a course as its students will meet it ---- */

typedef struct {
    int variants, probe_variants;
    gboolean no_kernels, strict;
} CheckSettings;

typedef struct {
    cJSON *json; /* NULL when printing text */
    guint problems, advice;
} CheckTotals;

static void report_lines(cJSON *json, const char *key, const GPtrArray *lines)
{
    const gboolean advice = g_str_equal(key, "advice");
    cJSON *list = json ? cJSON_AddArrayToObject(json, key) : NULL;
    for (guint i = 0; i < lines->len; i++) {
        if (list) {
            cJSON_AddItemToArray(list, cJSON_CreateString(lines->pdata[i]));
            continue;
        }
        cli_print_styled(advice ? INK_WARN : INK_BAD, "  %s: ", advice ? "advice" : "problem");
        cli_print("%s\n", (const char *)lines->pdata[i]);
    }
}

static void report_item(CheckTotals *tally, const char *id, const Review *review, gboolean ran)
{
    cJSON *json = tally->json ? cJSON_CreateObject() : NULL;
    if (json) {
        cJSON_AddItemToArray(json_member(tally->json, "items"), json);
        cJSON_AddStringToObject(json, "id", id);
        cJSON_AddNumberToObject(json, "variants", review->variants);
        cJSON_AddNumberToObject(json, "distinct", review->distinct);
        cJSON_AddNumberToObject(json, "probes", review->probes);
    } else {
        cli_print_styled(review->problems->len ? INK_BAD : INK_GOOD, "%-4s ",
                         review->problems->len ? "FAIL" : "ok");
        cli_print("%-24s %u variants tried, %u distinct seen", id, review->variants,
                  review->distinct);
        if (review->probes)
            cli_print(", %u probes run", review->probes);
        cli_print("%s\n", ran && review->item->lab ? ", lab run" : "");
    }
    report_lines(json, "problems", review->problems);
    report_lines(json, "advice", review->advice);
    tally->problems += review->problems->len;
    tally->advice += review->advice->len;
    fflush(stdout);
}

static gboolean check_item(Course *course, const char *id, const CheckSettings *settings,
                           CheckTotals *tally, GError **error)
{
    g_autoptr(Review) review = review_variants(course, id, (guint)settings->variants);
    if (review->item)
        review_kernel_definitions(review);
    const gboolean run = !settings->no_kernels && !review->problems->len;
    if (run && !review_kernel_runs(review, (guint)settings->probe_variants, error))
        return FALSE;
    report_item(tally, id, review, run);
    return TRUE;
}

static gboolean check_course(const CliArgs *args, const CheckSettings *settings, CheckTotals *tally,
                             GError **error)
{
    if (settings->variants < 1 || settings->probe_variants < 0)
        return input_error(error, "--variants takes 1 or more, and --probes 0 or more");
    g_autoptr(Course) course = course_action_load(args, error);
    g_autofree char *chosen = args->n_arguments ? g_strjoinv(",", args->arguments) : NULL;
    const Assignment *items = course ? course_assignment(course, chosen, error) : NULL;
    g_autoptr(GPtrArray) advice = items ? review_unlisted(course, error) : NULL;
    if (!advice)
        return FALSE;
    g_autoptr(GPtrArray) problems = list_new();
    if (!chosen)
        glossary_check(course, problems, advice);
    if (!tally->json)
        cli_print("Checking %s in %s\n", course->id, course->dir);
    report_lines(tally->json, "problems", problems);
    report_lines(tally->json, "advice", advice);
    tally->problems += problems->len;
    tally->advice += advice->len;
    for (const char *const *id = items->item_ids; *id; id++)
        if (!check_item(course, *id, settings, tally, error))
            return FALSE;
    return TRUE;
}

static ExitStatus course_action_check(int argc, char **argv)
{
    CheckSettings settings = { .variants = 300, .probe_variants = 2 };
    const GOptionEntry entries[] = {
        { "variants", 0, 0, G_OPTION_ARG_INT, &settings.variants,
          "Try N variants of each exercise in full (default 300)", "N" },
        { "probes", 0, 0, G_OPTION_ARG_INT, &settings.probe_variants,
          "Run the probes of N variants (default 2)", "N" },
        { "no-kernels", 0, 0, G_OPTION_ARG_NONE, &settings.no_kernels, "Compile and run nothing",
          NULL },
        { "strict", 0, 0, G_OPTION_ARG_NONE, &settings.strict, "Fail on advice too", NULL },
        { 0 },
    };
    const CliUsage usage = {
        "[EXERCISE | UNIT]...",
        "Check the course in --course or the current folder. Exits 1 on a problem.",
        NULL,
        entries,
        0,
        G_MAXUINT
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddArrayToObject(json, "items");
    CheckTotals tally = { .json = args.json ? json : NULL };
    if (!check_course(&args, &settings, &tally, &error))
        return cli_fail(error);

    const gboolean passed = !tally.problems && !(settings.strict && tally.advice);
    cJSON_AddBoolToObject(json, "ok", passed);
    cJSON_AddBoolToObject(json, "kernels_run", !settings.no_kernels);
    if (args.json)
        cli_print_json(json);
    else
        cli_print("%u problem%s, %u piece%s of advice.%s\n", tally.problems,
                  tally.problems == 1 ? "" : "s", tally.advice, tally.advice == 1 ? "" : "s",
                  settings.no_kernels ? " No kernel was run." : "");
    return passed ? EXIT_DONE : EXIT_WRONG;
}

/* ---- key: students' own questions, with or without the answers ---- */

typedef struct {
    char **students;
    char *variant, *assignment;
    gboolean no_answers;
} KeyOptions;

typedef struct {
    Course *course;
    const Assignment *assignment;
    PrintoutFlags flags;
    cJSON *papers;
    GPtrArray *documents; /* one for each paper */
} AnswerKey;

static gboolean add_paper(AnswerKey *key, const char *student, Variant variant, GError **error)
{
    cJSON *paper = cJSON_CreateObject();
    cJSON_AddItemToArray(key->papers, paper);
    cJSON_AddItemToObject(paper, "student",
                          student ? cJSON_CreateString(student) : cJSON_CreateNull());
    cJSON_AddNumberToObject(paper, "variant", variant);
    cJSON *printouts = cJSON_AddArrayToObject(paper, "exercises");
    Document *document = document_new();
    g_ptr_array_add(key->documents, document);
    document_line(document, INK_BOLD, "%s%s%s%s", key->assignment->title, student ? ", for " : "",
                  student ? student : "", key->flags & PRINTOUT_ANSWERS ? ", with answers" : "");
    for (const char *const *id = key->assignment->item_ids; *id; id++) {
        const Item *item = course_item(key->course, *id, error);
        g_autoptr(Question) question = item ? question_draw(item, variant, error) : NULL;
        if (!question)
            return FALSE;
        if (item->assessed && key->course->students_copy && key->flags & PRINTOUT_ANSWERS)
            return input_error(error, "%s is assessed, and this is the students' copy", *id);
        if (!question->n_parts)
            continue;
        cJSON *printout = printout_of(question, NULL, key->flags);
        cJSON_AddItemToArray(printouts, printout);
        document_gap(document);
        document_line(document, INK_PLAIN, "%s", "");
        printout_write(document, question, printout);
    }
    return TRUE;
}

static gboolean add_students(AnswerKey *key, char **students, GError **error)
{
    for (; students && *students; students++) {
        g_autofree char *student = course_student_key(*students);
        if (!*student)
            return input_error(error, "a student's id cannot be blank");
        if (!add_paper(key, student, course_variant(key->course, student), error))
            return FALSE;
    }
    return TRUE;
}

/* Each paper after the first starts a new page. */
static void print_papers(const GPtrArray *documents)
{
    for (guint i = 0; i < documents->len; i++) {
        fputs(i ? "\f\n" : "", stdout);
        cli_print_document(documents->pdata[i]);
    }
}

static gboolean make_key(const CliArgs *args, const KeyOptions *options, GError **error)
{
    Variant variant = 0;
    if (options->variant && !printout_parse_variant(options->variant, &variant, error))
        return FALSE;
    g_autoptr(Course) course = course_action_load(args, error);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    AnswerKey key = { course, course ? course_assignment(course, options->assignment, error) : NULL,
                      options->no_answers ? 0 : PRINTOUT_ANSWERS,
                      cJSON_AddArrayToObject(json, "papers"), documents };
    if (!key.assignment || !add_students(&key, options->students, error) ||
        !add_students(&key, args->arguments, error))
        return FALSE;
    if ((options->variant || !key.papers->child) && !add_paper(&key, NULL, variant, error))
        return FALSE;
    if (args->json)
        cli_print_json(json);
    else
        print_papers(documents);
    return TRUE;
}

static ExitStatus course_action_key(int argc, char **argv)
{
    KeyOptions options = { 0 };
    const GOptionEntry entries[] = {
        { "student", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.students, "The same as STUDENT",
          "ID" },
        { "variant", 0, 0, G_OPTION_ARG_FILENAME, &options.variant, "Print variant N", "N" },
        { "assignment", 0, 0, G_OPTION_ARG_FILENAME, &options.assignment,
          "Only this assignment, unit or exercise", "ID" },
        { "no-answers", 0, 0, G_OPTION_ARG_NONE, &options.no_answers,
          "Print the questions alone, to hand out", NULL },
        { 0 },
    };
    const CliUsage usage = { "[STUDENT...]",
                             "Print each student's questions, answers and working.",
                             "Example:\n  warptutor course key ada grace --assignment occupancy\n",
                             entries,
                             0,
                             G_MAXUINT };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    const gboolean done =
        cli_parse(&usage, argc, argv, &args, &error) && make_key(&args, &options, &error);
    g_strfreev(options.students);
    g_free(options.variant);
    g_free(options.assignment);
    return done ? EXIT_DONE : cli_fail(error);
}

/* ---- new, students and gradescope: the actions that write a course out ---- */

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

static ExitStatus course_action_new(int argc, char **argv)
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

/* The moment that --week or --on names, or else the present. */
static gboolean read_moment(const Course *course, const char *week, const char *on, gint64 *moment,
                            GError **error)
{
    guint64 number = 0;
    if (week && (on || !g_ascii_string_to_unsigned(week, 10, 1, G_MAXINT - 1, &number, NULL)))
        return input_error(error,
                           "--week takes a week's number, from 1, and does not go with --on");
    g_autoptr(GDateTime) time = week ? term_week(&course->term, (guint)number + 1)
                                : on ? term_time(on, NULL, TRUE)
                                     : g_date_time_new_now_utc();
    if (!time)
        return input_error(error, "%s",
                           week ? "--week needs the course's \"start\" in course.json"
                                : "--on takes a date such as 2027-02-01");
    *moment = g_date_time_to_unix(time) - (week != NULL);
    return TRUE;
}

static ExitStatus course_action_students(int argc, char **argv)
{
    g_autofree char *week = NULL, *on = NULL;
    const GOptionEntry entries[] = {
        { "week", 0, 0, G_OPTION_ARG_FILENAME, &week, "Hold what is out by the end of week N",
          "N" },
        { "on", 0, 0, G_OPTION_ARG_FILENAME, &on, "Hold what is out by then (default: now)",
          "DATE" },
        { 0 },
    };
    const CliUsage usage = {
        "DIR",
        "Write the copy of a course that students get, or bring it up to date.",
        "It holds only the work that \"release\" in course.json has let out. Assessed labs\n"
        "lose their solutions, and assessed exercises their hints and working. Grade with\n"
        "your own copy.\n",
        entries,
        1,
        1
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    const char *folder = args.arguments[0];
    g_autoptr(Course) course = course_action_load(&args, &error);
    gint64 moment = 0;
    g_autoptr(GPtrArray) notes = course && read_moment(course, week, on, &moment, &error)
                                     ? handout_write(course, moment, folder, &error)
                                     : NULL;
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

static ExitStatus course_action_gradescope(int argc, char **argv)
{
    g_autofree char *assignment = NULL;
    g_autofree char *out = NULL;
    g_auto(GStrv) overrides = NULL;
    const GOptionEntry entries[] = {
        { "assignment", 0, 0, G_OPTION_ARG_FILENAME, &assignment, "Grade only this assignment",
          "ID" },
        { "overrides", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &overrides,
          "Pack these decisions too; may be repeated", "FILE" },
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
    const char *const none[] = { NULL }, *const *decisions =
                                             overrides ? (const char *const *)overrides : none;
    if (!course || !gradescope_build(course, assignment, decisions, path, &error))
        return cli_fail(error);
    if (args.json)
        print_written(course->id, path, NULL);
    else
        cli_print("Wrote %s. Upload it under Configure Autograder.\n", path);
    return EXIT_DONE;
}

/* ---- Finding the action ---- */

static const struct {
    ExitStatus (*run)(int argc, char **argv);
    const char *name, *summary;
} actions[] = {
    { course_action_new, "new", "start a course of your own" },
    { course_action_check, "check", "try every exercise's variants, and run its kernels" },
    { course_action_key, "key", "print students' questions and answers, for a paper quiz" },
    { course_action_students, "students",
      "make or update the students' copy, with only what is out" },
    { course_action_gradescope, "gradescope", "build a Gradescope autograder" },
};

static ExitStatus print_actions(void)
{
    cli_print("Usage: warptutor course ACTION [OPTION...]\n\nActions:\n");
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        cli_print("  %-11s %s\n", actions[i].name, actions[i].summary);
    cli_print("\n`warptutor course ACTION --help` lists an action's options.\n");
    return EXIT_DONE;
}

ExitStatus cmd_course(int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += g_str_equal(argv[at], "--course") ? 2 : 1;
    for (gsize i = 0; at < argc && i < G_N_ELEMENTS(actions); i++) {
        if (!g_str_equal(argv[at], actions[i].name))
            continue;
        g_autofree char *name = g_strconcat("course ", actions[i].name, NULL);
        g_autofree char **words = g_new0(char *, argc);
        words[0] = name;
        for (int from = 1, to = 1; from < argc; from++)
            if (from != at)
                words[to++] = argv[from];
        return actions[i].run(argc - 1, words);
    }
    const char *const *words = (const char *const *)argv;
    if (g_strv_contains(words, "--help") || g_strv_contains(words, "-h"))
        return print_actions();
    g_autoptr(GError) error = NULL;
    input_error(&error, "usage: warptutor course new|check|key|students|gradescope (see "
                        "`warptutor course --help`)");
    return cli_fail(error);
}
