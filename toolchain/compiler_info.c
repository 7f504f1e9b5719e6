#include "toolchain/compile.h"

#include "base/error.h"
#include "toolchain/log.h"
#include "toolchain/toolkit.h"
#include "toolchain/worker.h"

#include <string.h>

CompilerInfo *compiler_info(GError **error)
{
    g_autoptr(Toolkit) toolkit = toolkit_find(error);
    if (!toolkit)
        return NULL;
    const WorkerRequest nothing = {
        .text = "",
        .options = (const char *const[]){ NULL },
        .includes = (const char *const[]){ NULL },
        .instantiate = "",
        .seconds = WORKER_SECONDS,
    };
    g_auto(WorkerReply) reply = { 0 };
    worker_run(&nothing, NULL, &(gint){ FALSE }, &reply);
    char *compiler = log_compiler_name(reply.ptx);
    if (!compiler) {
        internal_error(error, "%s does not work: %s", toolkit->nvrtc, reply.log);
        return NULL;
    }
    const char *dot = strchr(compiler, '.');
    CompilerInfo *info = g_new(CompilerInfo, 1);
    *info = (CompilerInfo){
        .compiler = compiler,
        .major = toolkit->major,
        .minor = dot ? g_ascii_strtoull(dot + 1, NULL, 10) : 0,
        .min_arch = reply.min_arch,
        .max_arch = reply.max_arch,
        .library = g_steal_pointer(&toolkit->nvrtc),
        .include_dir = g_strdup(toolkit->include_dirs[0]),
        .from_wheels = toolkit->from_wheels,
        .fence_problem = *reply.fence_problem ? g_steal_pointer(&reply.fence_problem) : NULL,
    };
    return info;
}

void compiler_info_free(CompilerInfo *info)
{
    if (!info)
        return;
    g_free(info->compiler);
    g_free(info->library);
    g_free(info->include_dir);
    g_free(info->fence_problem);
    g_free(info);
}
