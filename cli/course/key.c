/* course key: students' own questions, with or without the answers. */
#include "cli/course/actions.h"

#include "base/error.h"
#include "cli/printout.h"

#include <stdio.h>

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

ExitStatus course_action_key(int argc, char **argv)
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
