/* warptutor debug: steps through a kernel on a terminal; without one, says where it would open. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/kernel_commands.h"
#include "grader/lab/debug/open.h"
#include "grader/lab/debug/summary.h"
#include "tui/tui.h"

static const char details[] = TARGET_ARGUMENTS_HELP
    "Without a terminal, or with --json, it prints what is wrong and where it would open.\n\n"
    "Examples:\n"
    "  warptutor debug dot-product.cu                the smallest failing shape, at the fault\n"
    "  warptutor debug gemm-tiled.cu --shape 5x7x3\n"
    "  warptutor debug add.cu --block 64 --arg 'float[50]=index' --arg 50";

static void print_summary(const Debuggee *debuggee, const TargetCommand *command)
{
    if (command->args.json) {
        g_autoptr(cJSON) json = debug_summary_json(debuggee);
        report_json_name_files(json, command->source);
        cli_print_json(json);
        return;
    }
    const ReportView view = { .file_name = command->args.arguments[0], .source = command->source };
    g_autoptr(Document) document = document_new();
    debug_summary_write(document, debuggee, &view);
    cli_print_document(document);
}

ExitStatus cmd_debug(int argc, char **argv)
{
    gint64 block = -1;
    const GOptionEntry entries[] = {
        { "in-block", 0, 0, G_OPTION_ARG_INT64, &block,
          "Start in this block (default: where the fault is)", "N" },
        { 0 },
    };
    const CliUsage usage = {
        .summary =
            "Step through a kernel, forwards and backwards, with every lane's variables and\n"
            "the arrays in view, and ask why an element is wrong. Inside, ? lists the keys.",
        .details = details,
        .options = entries,
    };
    g_autoptr(GError) error = NULL;
    g_auto(TargetCommand) command = { 0 };
    if (!target_command_parse(&command, usage, argc, argv, &error))
        return cli_fail(error);
    g_autoptr(Debuggee) debuggee = debug_open(&command.target, NULL, &error);
    if (!debuggee)
        return cli_fail(error);
    if (block >= 0 && !debuggee_start_at_block(debuggee, (uint64_t)block, &error)) {
        g_prefix_error(&error, "--in-block: ");
        return cli_fail(error);
    }
    if (!command.args.json && cli_has_terminal())
        return tui_debug(debuggee, &error) ? EXIT_DONE : cli_fail(error);
    print_summary(debuggee, &command);
    return run_status(debug_summary_verdict(debuggee));
}
