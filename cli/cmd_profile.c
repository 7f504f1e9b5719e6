/* warptutor profile: how long a GPU would take, and why. */
#include "cli/commands.h"

#include "cli/kernel_commands.h"
#include "grader/lab/profile/profile.h"
#include "grader/lab/report/report_json.h"

static void print_profile(const Profile *profile, const TargetCommand *command)
{
    if (command->args.json) {
        g_autoptr(cJSON) json = cJSON_CreateObject();
        cJSON_AddNumberToObject(json, "format", 1);
        profile_add_json(json, profile);
        cJSON_AddItemToObject(json, "findings", findings_to_json(profile->findings));
        report_json_name_files(json, command->source);
        cli_print_json(json);
        return;
    }
    const ReportView view = { .file_name = command->args.arguments[0], .source = command->source };
    g_autoptr(Document) document = document_new();
    profile_write_summary(document, profile, &view);
    profile_write_details(document, profile, &view);
    cli_print_document(document);
}

static const char details[] = TARGET_ARGUMENTS_HELP
    "Examples:\n"
    "  warptutor profile gemm-tiled.cu                    its solve, at the lab's GPU shape\n"
    "  warptutor profile mine.cu --shape 8192x8192x1024 --device rtx4060\n"
    "  warptutor profile add.cu --grid 262144 --block 256 \\\n"
    "      --arg 'float[67108864]' --arg 'float[67108864]' --arg 67108864\n\n"
    "Exit status: 0 with a prediction, 1 without, 2 bad usage, 3 unsupported code.";

ExitStatus cmd_profile(int argc, char **argv)
{
    g_autofree char *device_id = NULL;
    const GOptionEntry entries[] = {
        { "device", 0, 0, G_OPTION_ARG_FILENAME, &device_id,
          "The card, or a .json file that describes one (default: " PROFILE_DEVICE ")", "ID" },
        { 0 },
    };
    const CliUsage usage = {
        .summary = "Predict how long a GPU takes over a launch, or over all that a file's solve\n"
                   "does, at full size. Say what limits it, and which change would gain most.",
        .details = details,
        .options = entries,
    };
    g_autoptr(GError) error = NULL;
    g_auto(TargetCommand) command = { 0 };
    if (!target_command_parse(&command, usage, argc, argv, &error))
        return cli_fail(error);
    g_autofree Device *device = device_load(device_id ? device_id : PROFILE_DEVICE, &error);
    g_autoptr(Profile) profile = device ? profile_run(&command.target, device, &error) : NULL;
    if (!profile)
        return cli_fail(error);
    print_profile(profile, &command);
    if (profile->prediction)
        return EXIT_DONE;
    return findings_verdict(profile->findings) == VERDICT_UNSUPPORTED ? EXIT_INTERNAL : EXIT_WRONG;
}
