/* warptutor grade-worker: checks one kernel for `grade`, so that a crash costs only that one. */
#include "cli/commands.h"

#include "grader/class/marking/batch.h"

ExitStatus cmd_grade_worker(int argc, char **argv)
{
    const CliUsage usage = { .arguments = "LAB FILE.cu",
                             .summary = "Checks one kernel for `warptutor grade`.",
                             .min_arguments = 2,
                             .max_arguments = 2 };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    g_autoptr(cJSON) report =
        batch_work(args.course_dir, args.arguments[0], args.arguments[1], &error);
    if (!report)
        return cli_fail(error);
    cli_print_json(report);
    return EXIT_DONE;
}
