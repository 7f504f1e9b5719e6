#include "toolchain/nvrtc.h"

#include "base/error.h"

#include <dlfcn.h>

static gboolean load_failed(GError **error)
{
    return internal_error(error, "NVIDIA's compiler could not be loaded: %s", dlerror());
}

static void read_architectures(Nvrtc *nvrtc)
{
    int count = 0;
    nvrtc->GetNumSupportedArchs(&count);
    g_autofree int *rising = g_new0(int, MAX(count, 1));
    nvrtc->GetSupportedArchs(rising);
    nvrtc->min_arch = rising[0];
    nvrtc->max_arch = rising[MAX(count, 1) - 1];
}

gboolean nvrtc_load(Nvrtc *nvrtc, const Toolkit *toolkit, GError **error)
{
    void *library = dlopen(toolkit->nvrtc, RTLD_LAZY);
    if (!library)
        return load_failed(error);
#define AS_LOOK_UP(name, ...)                                      \
    if (!(*(void **)&nvrtc->name = dlsym(library, "nvrtc" #name))) \
        return load_failed(error);
    NVRTC_FUNCTIONS(AS_LOOK_UP)
    nvrtc->Version(&nvrtc->major, &nvrtc->minor);
    read_architectures(nvrtc);
    g_autofree char *builtins = g_strdup_printf("%s/libnvrtc-builtins.so.%d.%d", toolkit->lib_dir,
                                                nvrtc->major, nvrtc->minor);
    return dlopen(builtins, RTLD_LAZY) || load_failed(error);
}
