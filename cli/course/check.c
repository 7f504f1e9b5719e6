/* course check: tries a course as its students will meet it. */
#include "cli/course/actions.h"

#include "base/error.h"
#include "grader/author/review.h"

#include <stdio.h>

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
    g_autoptr(GPtrArray) unlisted = items ? review_unlisted(course, error) : NULL;
    if (!unlisted)
        return FALSE;
    if (!tally->json)
        cli_print("Checking %s in %s\n", course->id, course->dir);
    report_lines(tally->json, "advice", unlisted);
    tally->advice += unlisted->len;
    for (const char *const *id = items->item_ids; *id; id++)
        if (!check_item(course, *id, settings, tally, error))
            return FALSE;
    return TRUE;
}

ExitStatus course_action_check(int argc, char **argv)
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
