/* warptutor trace: a kernel's warps, lanes and loop iterations, line by line. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/kernel_commands.h"
#include "grader/lab/trace/trace.h"

static ExitStatus print_trace(const Trace *trace, const CliArgs *args, const char *source)
{
    if (trace->blocks && trace->shown_block >= trace->blocks) {
        g_autoptr(GError) error = NULL;
        input_error(&error, "--in-block: the blocks are numbered 0 to %" G_GUINT64_FORMAT,
                    trace->blocks - 1);
        return cli_fail(error);
    }
    if (args->json) {
        g_autoptr(cJSON) json = trace_to_json(trace);
        report_json_name_files(json, source);
        cli_print_json(json);
    } else {
        const ReportView view = { .file_name = args->arguments[0], .source = source };
        g_autoptr(Document) document = document_new();
        trace_write(document, trace, &view);
        cli_print_document(document);
    }
    return run_status(findings_verdict(trace->findings));
}

static const char details[] = TARGET_ARGUMENTS_HELP
    "Examples:\n"
    "  warptutor trace add.cu --kernel add --grid 4 --block 512 \\\n"
    "      --arg 'float[2000]' --arg 'float[2000]' --arg 2000\n"
    "  warptutor trace gemm-tiled.cu --shape 40x40x40     what its solve launches\n"
    "  warptutor trace dot-product.cu --shape 8 --show half:22 --dump result";

ExitStatus cmd_trace(int argc, char **argv)
{
    gint64 shown_block = -1;
    g_auto(GStrv) shows = NULL, dumps = NULL;
    const GOptionEntry entries[] = {
        { "in-block", 0, 0, G_OPTION_ARG_INT64, &shown_block,
          "Show this block's lanes (default: the first that diverges)", "N" },
        { "show", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shows,
          "Print a variable's 32 lanes each time a warp starts a line", "NAME:LINE" },
        { "dump", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dumps,
          "Print an array as the launch leaves it", "ARGUMENT" },
        { 0 },
    };
    const CliUsage usage = {
        .summary = "Run one launch of a kernel, unoptimised and with every check on, and show for\n"
                   "each line its active and divergent warps, lanes, loop iterations and accesses.",
        .details = details,
        .options = entries,
    };
    g_autoptr(GError) error = NULL;
    g_auto(TargetCommand) command = { 0 };
    if (!target_command_parse(&command, usage, argc, argv, &error))
        return cli_fail(error);
    const TraceRequest request = { .target = command.target,
                                   .shown_block = (uint64_t)MAX(shown_block, 0),
                                   .seek_divergence = shown_block < 0,
                                   .shows = (const char *const *)shows,
                                   .dumps = (const char *const *)dumps };
    g_autoptr(Trace) trace = trace_run(&request, &error);
    return trace ? print_trace(trace, &command.args, command.source) : cli_fail(error);
}
