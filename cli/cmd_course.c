/* warptutor course: finds the action and runs it. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/course/actions.h"
#include "workspace/session.h"

#define AS_ROW(name, summary) { course_action_##name, #name, summary },
static const struct {
    ExitStatus (*run)(int argc, char **argv);
    const char *name, *summary;
} actions[] = { COURSE_ACTIONS(AS_ROW) };

Course *course_action_load(const CliArgs *args, GError **error)
{
    if (!args->course_dir && g_file_test("course.json", G_FILE_TEST_EXISTS))
        return course_load(".", error);
    return session_load_course(args->course_dir, error);
}

static ExitStatus print_actions(void)
{
    cli_print("Usage: warptutor course ACTION [OPTION...]\n\nActions:\n");
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        cli_print("  %-11s %s\n", actions[i].name, actions[i].summary);
    cli_print("\n`warptutor course ACTION --help` lists an action's options.\n");
    return EXIT_DONE;
}

ExitStatus cmd_course(int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += g_str_equal(argv[at], "--course") ? 2 : 1;
    for (gsize i = 0; at < argc && i < G_N_ELEMENTS(actions); i++) {
        if (!g_str_equal(argv[at], actions[i].name))
            continue;
        g_autofree char *name = g_strconcat("course ", actions[i].name, NULL);
        g_autofree char **words = g_new0(char *, argc);
        words[0] = name;
        for (int from = 1, to = 1; from < argc; from++)
            if (from != at)
                words[to++] = argv[from];
        return actions[i].run(argc - 1, words);
    }
    const char *const *words = (const char *const *)argv;
    if (g_strv_contains(words, "--help") || g_strv_contains(words, "-h"))
        return print_actions();
    g_autoptr(GError) error = NULL;
    input_error(&error, "usage: warptutor course new|check|key|students|gradescope (see "
                        "`warptutor course --help`)");
    return cli_fail(error);
}
