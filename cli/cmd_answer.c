/* warptutor answer: marks one part of an exercise, and stores what was typed. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/printout.h"
#include "workspace/session.h"

typedef struct {
    const char *exercise, *part, *typed;
    gboolean json;
} AnswerRequest;

static const Part *find_part(const Question *question, const char *id, GError **error)
{
    const Part *part = question_part(question, id);
    if (part)
        return part;
    g_autoptr(GString) ids = g_string_new(question->n_parts ? "its parts are" : "it has no parts");
    for (guint i = 0; i < question->n_parts; i++)
        g_string_append_printf(ids, "%s %s", i ? "," : "", question->parts[i].id);
    input_error(error, "%s has no part '%.60s'; %s", question->item->id, id, ids->str);
    return NULL;
}

/* An answer to a question that has changed since counts as none. */
static Mark mark_in_workspace(const Part *part, const char *typed, const Workspace *workspace)
{
    const Question *question = part->question;
    g_autofree const char **earlier = g_new0(const char *, question->n_parts);
    for (guint i = 0; workspace && i < part->index; i++) {
        const StoredAnswer stored =
            workspace_answer(workspace, question->item->id, question->parts[i].id, question->hash);
        earlier[i] = stored.changed ? NULL : stored.typed;
    }
    return mark_part(part, typed, earlier, MARK_AS_LEARNER);
}

static void print_json(const Part *part, const Mark *mark, gboolean stored)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "exercise", part->question->item->id);
    cJSON_AddStringToObject(json, "part", part->id);
    cJSON_AddStringToObject(json, "verdict", mark_verdict_name(mark->verdict));
    cJSON_AddStringToObject(json, "read_as", mark->read_as);
    cJSON_AddStringToObject(json, "feedback", mark->feedback);
    cJSON_AddBoolToObject(json, "stored", stored);
    if (mark->verdict == MARK_CORRECT || mark->verdict == MARK_WRONG) {
        cJSON_AddNumberToObject(json, "score", mark->credit * part->points);
        cJSON_AddNumberToObject(json, "max_score", part->points);
        cJSON_AddBoolToObject(json, "follow_through", mark->follow_through);
    }
    if (mark->mistake)
        cJSON_AddStringToObject(json, "mistake", mark->mistake);
    cli_print_json(json);
}

/* With a NULL workspace nothing is stored. */
static ExitStatus answer(const AnswerRequest *request, Course *course, Variant variant,
                         Workspace *workspace)
{
    g_autoptr(GError) error = NULL;
    const Item *item = course_item(course, request->exercise, &error);
    g_autoptr(Question) question = item ? question_draw(item, variant, &error) : NULL;
    const Part *part = question ? find_part(question, request->part, &error) : NULL;
    if (!part)
        return cli_fail(error);

    g_auto(Mark) mark = mark_in_workspace(part, request->typed, workspace);
    const gboolean store = workspace && mark.verdict != MARK_INVALID;
    if (store && !workspace_store_answer(workspace, item->id, part->id, request->typed,
                                         question->hash, &error))
        return cli_fail(error);
    if (request->json)
        print_json(part, &mark, store);
    else
        printout_mark(part, &mark);
    if (!request->json && !store && mark.verdict == MARK_RECORDED)
        cli_print_styled(INK_WARN, "With --variant it was only read: nothing is stored.\n");
    return mark.verdict == MARK_INVALID ? EXIT_USAGE
           : mark.verdict == MARK_WRONG ? EXIT_WRONG
                                        : EXIT_DONE;
}

static ExitStatus answer_variant(const AnswerRequest *request, const char *course_dir,
                                 const char *variant)
{
    g_autoptr(GError) error = NULL;
    Variant number = 0;
    if (!printout_parse_variant(variant, &number, &error))
        return cli_fail(error);
    g_autoptr(Course) course = session_load_course(course_dir, &error);
    return course ? answer(request, course, number, NULL) : cli_fail(error);
}

ExitStatus cmd_answer(int argc, char **argv)
{
    g_autofree char *variant = NULL;
    const GOptionEntry options[] = {
        { "variant", 0, 0, G_OPTION_ARG_FILENAME, &variant, "Answer variant N, and store nothing",
          "N" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "EXERCISE PART VALUE",
        .summary = "Marks your answer to one part of an exercise, and stores it.",
        .details = "Examples:\n"
                   "  warptutor answer gemm-work ridge 20 FLOP/B\n"
                   "  warptutor answer gemm-work flops '2*4096^3'\n\n"
                   "Exit status: 0 right or recorded, 1 wrong, 2 not readable.\n",
        .options = options,
        .min_arguments = 3,
        .max_arguments = G_MAXUINT,
    };
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);

    g_autofree char *typed = g_strjoinv(" ", args.arguments + 2);
    const AnswerRequest request = { args.arguments[0], args.arguments[1], typed, args.json };
    if (variant)
        return answer_variant(&request, args.course_dir, variant);
    g_autoptr(Session) session = session_open(args.course_dir, &error);
    if (!session)
        return cli_fail(error);
    return answer(&request, session->course,
                  course_variant(session->course, workspace_student(session->workspace)),
                  session->workspace);
}
