/* warptutor exec and warptutor nvcc: whole programs, with no GPU. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "grader/lab/profile/profile.h"
#include "grader/program/execution.h"
#include "toolchain/programs/nvcc.h"
#include "toolchain/programs/stand_in.h"
#include "tui/tui.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Where the script that fetches NVIDIA's wheels is: beside this program, or in its source tree. */
static char *find_fetcher(void)
{
    g_autofree char *program = program_path(), *bin = g_path_get_dirname(program ? program : ".");
    g_autofree char *installed = g_build_filename(bin, "warptutor-fetch-cuda", NULL);
    g_autofree char *in_tree = g_build_filename(bin, "../scripts/fetch-cuda", NULL);
    return g_file_test(installed, G_FILE_TEST_EXISTS) ? g_steal_pointer(&installed)
           : g_file_test(in_tree, G_FILE_TEST_EXISTS) ? g_steal_pointer(&in_tree)
                                                      : NULL;
}

/* With no one to ask, or if they decline, the build fails with an error that says what to do. */
static void offer_nvcc(void)
{
    g_autofree char *real = stand_in_find_real(), *fetcher = real ? NULL : find_fetcher();
    if (!fetcher || !isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return;
    fputs(
        "Whole programs are built with NVIDIA's nvcc, which is not installed. It is about 100 MB\n"
        "to download, and needs no GPU and no root. Fetch it now? [y/N] ",
        stderr);
    char answer[16];
    if (read(STDIN_FILENO, answer, sizeof answer) > 0 && g_ascii_tolower(*answer) == 'y')
        g_spawn_sync(NULL, (char *[]){ "sh", fetcher, "nvcc", NULL }, NULL, G_SPAWN_SEARCH_PATH,
                     NULL, NULL, NULL, NULL, NULL, NULL);
}

ExitStatus cmd_nvcc(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[0], "nvcc") && g_str_equal(argv[1], "--help")) {
        static const CliUsage usage = {
            .arguments = "ARGUMENTS...",
            .summary =
                "Run nvcc, so that what it builds needs no GPU. The program's kernels run on\n"
                "the interpreter, and it reports their faults and predicted times as it ends.\n"
                "Every argument is nvcc's; `warptutor nvcc -h` lists them.",
            .details = "Examples:\n"
                       "  warptutor nvcc -O2 saxpy.cu -o saxpy && ./saxpy\n"
                       "  make NVCC='warptutor nvcc'\n"
                       "  CUDACXX=warptutor-nvcc cmake -B build\n\n"
                       "WARPTUTOR_DEVICE chooses the card when the program runs.",
        };
        cli_parse(&usage, argc, argv, &(CliArgs){ 0 }, NULL);
    }
    g_autoptr(GError) error = NULL;
    offer_nvcc();
    g_autofree char *messages = NULL;
    const int status = nvcc_run(argv + 1, &messages, &error);
    fputs(messages ? messages : "", stderr);
    return status < 0 ? cli_fail(error) : (ExitStatus)status;
}

static void on_built(const char *log)
{
    g_autofree char *text = text_printable(log);
    fputs(text, stderr);
}

/* A signal handler can reach nothing but globals. */
static volatile sig_atomic_t running_program;
static gint was_interrupted;

/* Ctrl-C is for the compiler or the program, and we stay to say what came of it. A terminal tells
 * the program itself, but another process may signal only us. */
static void on_interrupt(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    g_atomic_int_set(&was_interrupted, number);
    if (running_program && info->si_code == SI_USER)
        kill(running_program, number);
}

/* Our own options are few, and may stand anywhere among nvcc's. */
static void split_words(char **argv, GPtrArray *own, GPtrArray *build, char ***arguments)
{
    g_ptr_array_add(own, *argv++);
    for (; *argv && !g_str_equal(*argv, "--"); argv++) {
        const gboolean takes_value =
            g_str_equal(*argv, "--device") || g_str_equal(*argv, "--course");
        const gboolean is_own =
            takes_value || g_str_has_prefix(*argv, "--device=") ||
            g_strv_contains((const char *const[]){ "--json", "--help", "-h", "--tui", NULL },
                            *argv);
        g_ptr_array_add(is_own ? own : build, *argv);
        if (takes_value && argv[1])
            g_ptr_array_add(own, *++argv);
    }
    g_ptr_array_add(build, NULL);
    *arguments = *argv ? argv + 1 : argv;
}

static void add_word(GString *command, const char *word)
{
    const gboolean is_plain = *word && !strpbrk(word, " \t\n'\"\\#");
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
}

static ExitStatus play(const GPtrArray *build, char **arguments, const char *card)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) command = g_string_new(NULL);
    for (guint i = 0; build->pdata[i]; i++)
        add_word(command, build->pdata[i]);
    if (*arguments)
        add_word(command, "--");
    for (; *arguments; arguments++)
        add_word(command, *arguments);
    if (!cli_has_terminal())
        input_error(&error, "--tui needs a terminal");
    return !error && tui_play(command->str, card, &error) ? EXIT_DONE : cli_fail(error);
}

static const char details[] =
    "Any other option goes to nvcc. In place of the files, you may name a program that\n"
    "`warptutor nvcc` built. The program's host code really runs, with your own rights.\n\n"
    "Examples:\n"
    "  warptutor exec saxpy.cu\n"
    "  warptutor exec gemm.cu -O2 -lcublas -- 2048\n"
    "  warptutor exec main.cu kernels.cu --device rtx4060 --json\n\n"
    "Exit status: the program's, or 1 if that is 0 and a fault was found. 1 if it does not\n"
    "build, 2 for bad usage, 3 if it uses something that is not supported.";

ExitStatus cmd_exec(G_GNUC_UNUSED int argc, char **argv)
{
    g_autofree char *device = NULL;
    gboolean opens_tui = FALSE;
    const GOptionEntry options[] = {
        { "device", 0, 0, G_OPTION_ARG_FILENAME, &device,
          "The card, or a .json file that describes one (default: " PROFILE_DEVICE ")", "ID" },
        { "tui", 0, 0, G_OPTION_ARG_NONE, &opens_tui,
          "Run it in the playground, to profile or debug its launches", NULL },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "FILE.cu... [-- ARGUMENTS...]",
        .summary =
            "Build a whole CUDA program with nvcc, and run it with no GPU. Its kernels run on\n"
            "the interpreter with every check on. Then list their faults and predicted times.",
        .details = details,
        .options = options,
    };
    g_autoptr(GPtrArray) own = g_ptr_array_new(), build = g_ptr_array_new();
    char **arguments = NULL;
    split_words(argv, own, build, &arguments);
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    if (!cli_parse(&usage, (int)own->len, (char **)own->pdata, &args, &error))
        return cli_fail(error);
    const char *card = device ? device : execution_usual_device();
    if (build->len > 1)
        offer_nvcc();
    if (opens_tui)
        return play(build, arguments, card);
    const Execution execution = { .build = (char *const *)build->pdata,
                                  .arguments = arguments,
                                  .device = card,
                                  .keeps_output = args.json,
                                  .cancel = &was_interrupted,
                                  .running = &running_program,
                                  .on_built = on_built };
    const struct sigaction action = { .sa_sigaction = on_interrupt,
                                      .sa_flags = SA_SIGINFO | SA_RESTART };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    g_autoptr(cJSON) outcome = execution_run(&execution, &error);
    if (!outcome)
        return was_interrupted ? (ExitStatus)(128 + was_interrupted) : cli_fail(error);
    if (args.json) {
        program_outcome_publish(outcome);
        cli_print_json(outcome);
    } else if (!json_member(outcome, "compiler_log")) {
        g_autoptr(Document) document = document_new();
        program_outcome_write(document, outcome);
        fputc('\n', stderr);
        cli_write_document(stderr, document, OUTCOME_COLUMNS);
    }
    return (ExitStatus)json_number(outcome, "exit_status", EXIT_INTERNAL);
}
