/* Finds the command and runs it. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/version.h"
#include "base/worker.h"
#include "grader/class/marking/batch.h"
#include "grader/lab/gpu/gpu.h"
#include "toolchain/nvrtc.h"
#include "toolchain/toolkit.h"
#include "tui/tui.h"

#include <locale.h>
#include <stdio.h>

static const char without_terminal[] =
    "the tutor's screens need a terminal. Without one, use the commands:\n"
    "  warptutor list                         the exercises and labs, with your progress\n"
    "  warptutor lesson EXERCISE              its lesson\n"
    "  warptutor show EXERCISE                its question\n"
    "  warptutor answer EXERCISE PART VALUE   answer one part\n"
    "  warptutor drill                        practise on plain standard input\n"
    "  warptutor run FILE.cu                  check and measure a kernel\n"
    "  warptutor submit                       pack your work to hand in\n"
    "`warptutor --help` lists them all.";

ExitStatus cmd_tui(int argc, char **argv)
{
    static const CliUsage usage = {
        .summary = "Opens the tutor where you stopped. Inside, ? lists the keys.",
        .details = "Kernels open in $VISUAL or $EDITOR. NO_COLOR turns colours off.\n",
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    if (!cli_has_terminal()) {
        input_error(&error, "%s", without_terminal);
        return cli_fail(error);
    }
    g_autoptr(Session) session = session_open(args.course_dir, &error);
    return session && tui_run(session, &error) ? EXIT_DONE : cli_fail(error);
}

/* The hidden commands that this program starts for itself; see base/worker.h. */
static ExitStatus serve(const char *request_type, WorkerService service)
{
    g_autoptr(GError) error = NULL;
    worker_serve(request_type, service, &error);
    return cli_fail(error);
}

ExitStatus cmd_compile_worker(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "--find-toolkit")) { /* for `make setup` */
        g_autoptr(Toolkit) toolkit = toolkit_find(NULL);
        return toolkit ? EXIT_DONE : EXIT_WRONG;
    }
    return serve(NVRTC_REQUEST_TYPE, nvrtc_serve);
}

ExitStatus cmd_gpu_worker(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    return serve(GPU_REQUEST_TYPE, gpu_worker_serve);
}

ExitStatus cmd_grade_worker(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    return serve(BATCH_REQUEST_TYPE, batch_serve);
}

typedef struct {
    ExitStatus (*run)(int argc, char **argv);
    const char *name, *summary;
} Command;

#define AS_ROW(id, name, summary) { cmd_##id, name, summary },
static const Command commands[] = { COMMANDS(AS_ROW) };

static ExitStatus print_help(void)
{
    cli_print("Usage: warptutor [COMMAND] [OPTION...]\n\n"
              "A tutor and auto-grader for GPU performance. It needs no GPU.\n"
              "With no command it opens the tutor where you stopped.\n\nCommands:\n");
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            cli_print("  %-8s %s\n", commands[i].name, commands[i].summary);
    cli_print("\n`warptutor COMMAND --help` lists a command's options.\n");
    return EXIT_DONE;
}

/* Where the command's name stands: after any common options. */
static int command_position(int argc, char **argv)
{
    int at = 1;
    while (at < argc && (g_str_has_prefix(argv[at], "--course") || g_str_equal(argv[at], "--json")))
        at += g_str_equal(argv[at], "--course") ? 2 : 1;
    return at;
}

/* Build systems want a compiler whose name is one word, so warptutor-nvcc is a link to us. Given
 * `warptutor nvcc` all the same, CMake leaves the second word out of some of its calls. */
static gboolean is_called_as_nvcc(char **argv)
{
    return g_str_has_suffix(argv[0], "nvcc") ||
           g_strcmp0(argv[1], "-forward-unknown-to-host-compiler") == 0;
}

static ExitStatus dispatch(int argc, char **argv)
{
    const int at = command_position(argc, argv);
    const char *name = at < argc ? argv[at] : "tui";
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help"))
        return print_help();
    if (g_str_equal(name, "--version")) {
        cli_print("warptutor %s\n", WARPTUTOR_VERSION);
        return EXIT_DONE;
    }

    g_autofree char **words = g_new0(char *, argc + 1);
    int count = 0;
    words[count++] = (char *)name;
    for (int i = 1; i < argc; i++)
        if (i != at)
            words[count++] = argv[i];
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return commands[i].run(count, words);

    g_autoptr(GError) error = NULL;
    input_error(&error, "there is no command '%s'; `warptutor --help` lists them", name);
    return cli_fail(error);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    const ExitStatus status = is_called_as_nvcc(argv) ? cmd_nvcc(argc, argv) : dispatch(argc, argv);
    if (fflush(stdout) != 0) {
        perror("warptutor: writing the output");
        return EXIT_INTERNAL;
    }
    return (int)status;
}
