/* warptutor merge: joins the shards of a grading run. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/finished.h"
#include "grader/class/grade.h"

ExitStatus cmd_merge(int argc, char **argv)
{
    g_autofree char *out = NULL;
    const GOptionEntry options[] = {
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the marks in DIR", "DIR" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "DIR... --out DIR",
        .summary = "Joins the folders that `grade --shard` wrote into what one run would have.",
        .details = "Example:\n  warptutor merge shards/* --out marks\n",
        .options = options,
        .min_arguments = 1,
        .max_arguments = G_MAXUINT,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    if (!out || !*out) {
        input_error(&error, "say where the marks go with --out DIR");
        return cli_fail(error);
    }
    g_autoptr(Finished) finished = merge_shards((const char *const *)args.arguments, out, &error);
    if (!finished)
        return cli_fail(error);
    finished_print(finished, args.json);
    return EXIT_DONE;
}
