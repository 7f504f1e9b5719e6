/* warptutor [tui] */
#include "cli/commands.h"

#include "base/error.h"
#include "tui/tui.h"

#include <unistd.h>

static const char without_terminal[] =
    "the tutor's screens need a terminal. Without one, use the commands:\n"
    "  warptutor list                         the exercises and labs, with your progress\n"
    "  warptutor show EXERCISE                a lesson and its question\n"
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
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        input_error(&error, "%s", without_terminal);
        return cli_fail(error);
    }
    g_autoptr(Session) session = session_open(args.course_dir, &error);
    return session && tui_run(session, &error) ? EXIT_DONE : cli_fail(error);
}
