/* Finds the command and runs it. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/version.h"

#include <locale.h>
#include <stdio.h>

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
    const ExitStatus status = dispatch(argc, argv);
    if (fflush(stdout) != 0) {
        perror("warptutor: writing the output");
        return EXIT_INTERNAL;
    }
    return (int)status;
}
