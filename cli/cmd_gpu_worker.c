/* The process that `run --gpu`, the TUI and `doctor` start to use the GPU. */
#include "cli/commands.h"

#include "grader/lab/gpu/gpu_worker.h"

ExitStatus cmd_gpu_worker(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    g_autoptr(GError) error = NULL;
    return gpu_worker_serve(&error) ? EXIT_DONE : cli_fail(error);
}
