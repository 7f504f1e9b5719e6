/* warptutor answer: marks one part of an exercise, and stores what was typed. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/printout.h"

#include <stdio.h>

enum { MAX_WRITTEN_BYTES = 16 << 10 };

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
static ExitStatus answer(const Part *part, const char *typed, Workspace *workspace, gboolean json)
{
    const Question *question = part->question;
    g_autoptr(GError) error = NULL;
    g_auto(Mark) mark = mark_in_workspace(part, typed, workspace);
    const gboolean store = workspace && mark.verdict != MARK_INVALID;
    if (store && !workspace_store_answer(workspace, question->item->id, part->id, typed,
                                         question->hash, &error))
        return cli_fail(error);
    if (json)
        print_json(part, &mark, store);
    else
        printout_mark(part, &mark);
    if (!json && !store && mark.verdict == MARK_RECORDED)
        cli_print_styled(INK_WARN, "With --variant it was only read: nothing is stored.\n");
    return mark.verdict == MARK_INVALID ? EXIT_USAGE
           : mark.verdict == MARK_WRONG ? EXIT_WRONG
                                        : EXIT_DONE;
}

/* A document is stored as its absolute path, and is read when the work is packed. A longer written
 * answer can come from standard input. */
static char *answer_text(const Part *part, char **words, GError **error)
{
    g_autofree char *typed = g_strjoinv(" ", words);
    if (part->file && !g_file_test(typed, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "there is no file %s; give the path of your %s", typed, part->file);
        return NULL;
    }
    if (part->file)
        return g_canonicalize_filename(typed, NULL);
    if (part->kind != PART_WRITTEN || !g_str_equal(typed, "-"))
        return g_steal_pointer(&typed);
    g_autofree char *bytes = g_malloc(MAX_WRITTEN_BYTES + 1);
    const gsize length = fread(bytes, 1, MAX_WRITTEN_BYTES + 1, stdin);
    if (length > MAX_WRITTEN_BYTES)
        input_error(error, "a written answer may have at most %d KiB", MAX_WRITTEN_BYTES >> 10);
    return length > MAX_WRITTEN_BYTES ? NULL : g_strchomp(text_decode(bytes, length, NULL));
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
                   "  warptutor answer gemm-work flops '2*4096^3'\n"
                   "  warptutor answer EXERCISE PART - <text    a long written answer\n\n"
                   "Exit status: 0 right or recorded, 1 wrong, 2 not readable.\n",
        .options = options,
        .min_arguments = 3,
        .max_arguments = G_MAXUINT,
    };
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    g_auto(NamedQuestion) asked = { 0 };
    if (!cli_parse(&usage, argc, argv, &args, &error) ||
        !named_question_open(&asked, &args, variant, &error))
        return cli_fail(error);

    g_autofree char *typed = answer_text(asked.part, args.arguments + 2, &error);
    if (!typed)
        return cli_fail(error);
    return answer(asked.part, typed, asked.session ? asked.session->workspace : NULL, args.json);
}
