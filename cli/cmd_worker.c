/* The hidden commands that this program starts for itself; see base/worker.h. */
#include "cli/commands.h"

#include "base/worker.h"
#include "grader/class/marking/batch.h"
#include "grader/lab/gpu/gpu.h"
#include "toolchain/nvrtc.h"
#include "toolchain/toolkit.h"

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
