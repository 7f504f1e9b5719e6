/* warptutor drill: fresh questions on plain stdin, and the mastery of each skill. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/printout.h"
#include "workspace/drill.h"
#include "workspace/session.h"

enum { BAR_CELLS = 10 };

static void print_skill(const SkillMastery *skill, gint64 now)
{
    char bar[BAR_CELLS + 1] = { 0 };
    for (guint i = 0; i < BAR_CELLS; i++)
        bar[i] = i + 0.5 < skill->mastery * BAR_CELLS ? '#' : '.';
    g_autofree char *due = skill->reviews ? drill_due_text(skill->due, now) : g_strdup("-");
    cli_print("%s %3.0f%%  %-8s  %-13s  %s\n", bar, 100 * skill->mastery, skill->level, due,
              skill->title);
}

static void print_skills_json(const GArray *skills, gint64 now)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "skills");
    guint due = 0;
    for (guint i = 0; i < skills->len; i++) {
        const SkillMastery *skill = &g_array_index(skills, SkillMastery, i);
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "id", skill->id);
        cJSON_AddStringToObject(entry, "title", skill->title);
        cJSON_AddNumberToObject(entry, "mastery", skill->mastery);
        cJSON_AddStringToObject(entry, "level", skill->level);
        cJSON_AddNumberToObject(entry, "reviews", skill->reviews);
        cJSON_AddItemToObject(entry, "due",
                              skill->reviews ? cJSON_CreateNumber((double)skill->due)
                                             : cJSON_CreateNull());
        cJSON_AddItemToArray(list, entry);
        due += skill->reviews && skill->due <= now;
    }
    cJSON_AddNumberToObject(json, "due", due);
    cli_print_json(json);
}

static ExitStatus print_mastery(const Session *session, const char *unit, gboolean json)
{
    g_autoptr(GError) error = NULL;
    const gint64 now = drill_now();
    g_autoptr(GArray) skills =
        drill_mastery(session->course, session->workspace, unit, now, &error);
    if (!skills)
        return cli_fail(error);
    if (json) {
        print_skills_json(skills, now);
        return EXIT_DONE;
    }
    cli_print_styled(INK_BOLD, "%-15s  %-8s  %-13s  %s\n", "Mastery", "Level", "Due", "Skill");
    for (guint i = 0; i < skills->len; i++)
        print_skill(&g_array_index(skills, SkillMastery, i), now);
    return EXIT_DONE;
}

static void print_hint(Drill *drill, const Part *part, guint *shown)
{
    const guint count = part_hint_count(part);
    if (*shown == count) {
        cli_print("There are no more hints; ! shows the solution.\n");
        return;
    }
    drill_note_hint(drill, part->index);
    g_autoptr(Document) hint = document_new();
    document_markdown(document_item(hint, INK_PLAIN, "Hint %u of %u: ", *shown + 1, count),
                      part_hint(part, *shown));
    cli_print_document(hint);
    ++*shown;
}

static void print_solution(Drill *drill, const Part *part)
{
    drill_note_solution(drill, part->index);
    g_autoptr(Document) solution = document_new();
    document_line(solution, INK_PLAIN, "The answer is %s.", part_answer_text(part));
    document_markdown(document_add(solution, BLOCK_TEXT), part_solution(part));
    cli_print_document(solution);
}

/* Returns FALSE when the learner stops. A choice gets one try, and anything else two. */
static gboolean ask_part(Drill *drill, const Part *part)
{
    g_autoptr(Document) asked = document_new();
    printout_write_part(asked, part);
    cli_print("\n");
    cli_print_document(asked);
    char line[CLI_LINE_BYTES];
    for (guint tries = part->kind == PART_CHOICE ? 1 : 2, hints = 0; tries > 0;) {
        cli_print("> ");
        if (!cli_read_line(line) || cli_line_quits(line))
            return FALSE;
        if (g_str_equal(line, "!"))
            break;
        if (g_str_equal(line, "?")) {
            print_hint(drill, part, &hints);
            continue;
        }
        g_auto(Mark) mark = drill_answer(drill, part->index, line);
        printout_mark(part, &mark);
        if (mark.verdict == MARK_CORRECT)
            return TRUE;
        if (mark.verdict == MARK_WRONG && --tries > 0)
            cli_print("Try once more.\n");
    }
    print_solution(drill, part);
    return TRUE;
}

/* Clears `going` when the learner stops. */
static gboolean ask_question(Drill *drill, guint number, gboolean *going, GError **error)
{
    const Question *question = drill_next(drill, drill_now(), error);
    if (!question)
        return FALSE;
    cli_print_styled(INK_BOLD, "\nDrill %u (%s): %s [%s, variant %u]\n\n", number,
                     drill_reason(drill), question->item->title, question->item->id,
                     question->variant);
    g_autoptr(Document) prompt = document_new();
    question_write(prompt, question);
    cli_print_document(prompt);
    for (guint i = 0; *going && i < question->n_parts; i++)
        *going = ask_part(drill, &question->parts[i]);

    DrillResult result;
    const gint64 now = drill_now();
    if (!drill_finish(drill, now, &result, error))
        return FALSE;
    if (result.tried) {
        cli_print("\n%u of %u right at the first try.\n", result.right, result.tried);
        print_skill(&result.skill, now);
    }
    return TRUE;
}

static ExitStatus run_drills(const Session *session, const char *unit, guint count, guint32 seed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Drill) drill = drill_new(session->course, session->workspace, unit, seed, &error);
    if (!drill)
        return cli_fail(error);
    cli_print("Type an answer, ? for a hint, ! for the solution, or q to stop.\n");
    gboolean going = TRUE;
    for (guint number = 1; going && (!count || number <= count); number++)
        if (!ask_question(drill, number, &going, &error))
            return cli_fail(error);
    cli_print("\n");
    return print_mastery(session, unit, FALSE);
}

ExitStatus cmd_drill(int argc, char **argv)
{
    gboolean status = FALSE;
    gint count = 0;
    gint64 seed = g_random_int();
    const GOptionEntry options[] = {
        { "status", 0, 0, G_OPTION_ARG_NONE, &status, "Only show the mastery of each skill", NULL },
        { "count", 0, 0, G_OPTION_ARG_INT, &count, "Stop after N questions", "N" },
        { "seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Draw the same numbers as before", "N" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "[UNIT]",
        .summary = "Asks questions with fresh numbers, due and weak skills first.",
        .details = "UNIT may also be an exercise or a skill. Drills never change your answers.\n"
                   "--json asks nothing, and prints what --status shows.\n",
        .options = options,
        .max_arguments = 1,
    };
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    if (!cli_parse(&usage, argc, argv, &args, &error) ||
        (count < 0 && !input_error(&error, "--count cannot be negative")))
        return cli_fail(error);
    g_autoptr(Session) session = session_open(args.course_dir, &error);
    if (!session)
        return cli_fail(error);
    if (status || args.json)
        return print_mastery(session, args.arguments[0], args.json);
    return run_drills(session, args.arguments[0], (guint)count, (guint32)seed);
}
