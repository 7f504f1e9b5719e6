/* The process in which NVRTC runs; see toolchain/worker.h. */
#include "cli/commands.h"

#include "base/error.h"
#include "toolchain/toolkit.h"
#include "toolchain/worker.h"

#include <sys/stat.h>
#include <unistd.h>

ExitStatus cmd_compile_worker(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "--find-toolkit")) { /* for `make setup` */
        g_autoptr(Toolkit) toolkit = toolkit_find(NULL);
        return toolkit ? EXIT_DONE : EXIT_WRONG;
    }
    struct stat input;
    if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
        g_autoptr(GError) error = NULL;
        input_error(&error, "compile-worker is for warptutor's own use; try `warptutor run`");
        return cli_fail(error);
    }
    closefrom(STDERR_FILENO + 1);
    /* Exit handlers, a leak checker's among them, cannot work behind the fence. */
    _exit(worker_serve(STDIN_FILENO) ? EXIT_DONE : EXIT_INTERNAL);
}
