/* warptutor review: walks through what waits for a person in a folder of marks. */
#include "cli/commands.h"

#include "grader/lab/report/report_json.h"
#include "tui/tui.h"

static cJSON *case_json(const ReviewQueue *queue, const ReviewCase *reviewed)
{
    cJSON *json = cJSON_Duplicate(reviewed->json, TRUE),
          *students = cJSON_AddArrayToObject(json, "students");
    for (guint i = 0; i < reviewed->records->len; i++)
        cJSON_AddItemToArray(
            students, cJSON_CreateString(((const Record *)reviewed->records->pdata[i])->student));
    const Decision *decision = review_decision(queue, reviewed);
    json_add_text(json, "decision", decision ? decision->value : NULL);
    return json;
}

static void print_json(const ReviewQueue *queue)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "open", review_count_open(queue));
    cJSON *cases = cJSON_AddArrayToObject(json, "cases");
    for (guint i = 0; i < queue->cases->len; i++)
        cJSON_AddItemToArray(cases, case_json(queue, &g_array_index(queue->cases, ReviewCase, i)));
    cli_print_json(json);
}

static void print_open_cases(const ReviewQueue *queue)
{
    for (guint i = 0; i < queue->cases->len; i++) {
        const ReviewCase *reviewed = &g_array_index(queue->cases, ReviewCase, i);
        const char *reason =
            cJSON_GetStringValue(cJSON_GetArrayItem(json_member(reviewed->json, "reasons"), 0));
        g_autofree char *line = g_strdelimit(g_strdup(reason ? reason : ""), "\n", ' ');
        if (!review_decision(queue, reviewed))
            cli_print("%s, %s: %s\n", ((const Record *)reviewed->records->pdata[0])->student,
                      json_text(reviewed->json, "item"), line);
    }
}

static void print_standing(const ReviewQueue *queue)
{
    const guint all = queue->cases->len, open = review_count_open(queue);
    if (all == 0)
        cli_print("Nothing in %s waits for a decision.\n", queue->folder);
    else
        cli_print("Cases decided: %u of %u.\n", all - open, all);
    if (open < all)
        cli_print("The decisions are in %s/overrides.csv. Grade again to put them in the marks.\n",
                  queue->folder);
}

/* The last run's other options are taken over, as in any regrade. */
static ExitStatus regrade(const ReviewQueue *queue)
{
    g_auto(GStrv) paths = json_strings(json_member(queue->results->run, "paths"));
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, "grade");
    g_ptr_array_add(words, "--out");
    g_ptr_array_add(words, queue->folder);
    const char *course = json_string(json_member(queue->results->run, "options"), "course");
    if (course) {
        g_ptr_array_add(words, "--course");
        g_ptr_array_add(words, (char *)course);
    }
    for (char **path = paths; *path; path++)
        g_ptr_array_add(words, *path);
    g_ptr_array_add(words, NULL);
    return cmd_grade((int)words->len - 1, (char **)words->pdata);
}

ExitStatus cmd_review(int argc, char **argv)
{
    const CliUsage usage = {
        .arguments = "DIR",
        .summary = "Walks through everything in a folder of marks that waits for a person.",
        .details =
            "Each case shows the work beside what was found, and one key decides it; ? lists\n"
            "the keys. Decisions go into DIR/overrides.csv, and count once you grade again.\n"
            "Without a terminal, the open cases are listed.\n\n"
            "Example:\n  warptutor review marks\n",
        .min_arguments = 1,
        .max_arguments = 1,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    g_autoptr(ReviewQueue) queue = cli_parse(&usage, argc, argv, &args, &error)
                                       ? review_queue_open(args.arguments[0], &error)
                                       : NULL;
    if (!queue)
        return cli_fail(error);
    if (args.json) {
        print_json(queue);
        return EXIT_DONE;
    }
    /* The kernels of merged shards were checked elsewhere, and would all be checked again here. */
    const cJSON *run = queue->results->run;
    const gboolean may_regrade = json_member(run, "paths") && !json_member(run, "is_merged");
    gboolean regrades = FALSE;
    if (queue->cases->len == 0 || !cli_has_terminal())
        print_open_cases(queue);
    else if (!tui_review(queue, may_regrade, &regrades, &error))
        return cli_fail(error);
    if (regrades)
        return regrade(queue);
    print_standing(queue);
    return EXIT_DONE;
}
