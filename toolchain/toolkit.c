#include "toolchain/toolkit.h"

#include "base/error.h"
#include "base/files.h"

#include <glob.h>
#include <string.h>

#define MAX_HEADER_BYTES (16U << 20)

/* Below a root: where the library is, and the folders of headers, the first holding cuda_fp16.h. */
static const struct {
    const char *lib, *includes;
} layouts[] = {
    { "lib64", "include include/cccl" },
    { "lib", "include include/cccl" },
    { "lib", "targets/x86_64-linux/include targets/x86_64-linux/include/cccl" },
    { "lib/x86_64-linux-gnu", "include include/cccl" },
    { "lib/aarch64-linux-gnu", "include include/cccl" },
    { "nvidia/cu13/lib", "nvidia/cu13/include nvidia/cu13/include/cccl" },
    { "nvidia/cuda_nvrtc/lib",
      "nvidia/cuda_runtime/include nvidia/cuda_nvcc/include nvidia/cuda_cccl/include" },
};

static Toolkit *try_layout(const char *root, gsize layout, guint major)
{
    g_autoptr(Toolkit) toolkit = g_new0(Toolkit, 1);
    toolkit->major = major;
    toolkit->lib_dir = g_canonicalize_filename(layouts[layout].lib, root);
    toolkit->nvrtc = g_strdup_printf("%s/libnvrtc.so.%u", toolkit->lib_dir, major);
    toolkit->include_dirs = g_strsplit(layouts[layout].includes, " ", -1);
    for (char **dir = toolkit->include_dirs; *dir; dir++) {
        g_autofree char *relative = *dir;
        *dir = g_canonicalize_filename(relative, root);
    }
    g_autofree char *header = g_build_filename(toolkit->include_dirs[0], "cuda_fp16.h", NULL);
    const gboolean found = g_file_test(toolkit->nvrtc, G_FILE_TEST_IS_REGULAR) &&
                           g_file_test(header, G_FILE_TEST_IS_REGULAR);
    return found ? g_steal_pointer(&toolkit) : NULL;
}

static Toolkit *try_root(const char *root)
{
    Toolkit *toolkit = NULL;
    for (guint major = 13; major >= 12; major--)
        for (gsize layout = 0; !toolkit && layout < G_N_ELEMENTS(layouts); layout++)
            toolkit = try_layout(root, layout, major);
    return toolkit;
}

static void add_root(GStrvBuilder *roots, const char *root)
{
    g_autofree char *absolute = root && *root ? g_canonicalize_filename(root, NULL) : NULL;
    if (absolute)
        g_strv_builder_add(roots, absolute);
}

char **toolkit_roots(void)
{
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    const char *chosen = g_getenv("WARPTUTOR_CUDA");
    if (chosen && *chosen) {
        add_root(roots, chosen);
        return g_strv_builder_end(roots);
    }
    g_autofree char *nvcc = g_find_program_in_path("nvcc");
    g_autofree char *beside_nvcc = nvcc ? g_canonicalize_filename("../..", nvcc) : NULL;
    const char *const usual[] = {
        g_getenv("CUDA_HOME"), g_getenv("CUDA_PATH"), beside_nvcc,
        "/usr/local/cuda",     "/opt/cuda",           "/usr",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(usual); i++)
        add_root(roots, usual[i]);
    glob_t versioned = { 0 };
    glob("/usr/local/cuda-1[23]*", 0, NULL, &versioned);
    for (gsize i = versioned.gl_pathc; i > 0; i--)
        add_root(roots, versioned.gl_pathv[i - 1]);
    globfree(&versioned);
    g_autofree char *wheels = g_build_filename(g_get_user_data_dir(), "warptutor", "cuda", NULL);
    add_root(roots, wheels);
    return g_strv_builder_end(roots);
}

Toolkit *toolkit_find(GError **error)
{
    const char *chosen = g_getenv("WARPTUTOR_CUDA");
    const gboolean is_chosen = chosen && *chosen;
    g_auto(GStrv) roots = toolkit_roots();
    Toolkit *toolkit = NULL;
    for (char **root = roots; *root && !toolkit; root++)
        toolkit = try_root(*root);
    if (!toolkit)
        internal_error(error,
                       "NVIDIA's compiler (NVRTC 12 or 13) was not found%s%s. Fetch it with "
                       "`warptutor-fetch-cuda`, or `make setup` in the source tree; it needs no "
                       "GPU and no root",
                       is_chosen ? " in WARPTUTOR_CUDA=" : "", is_chosen ? chosen : "");
    return toolkit;
}

void toolkit_free(Toolkit *toolkit)
{
    if (!toolkit)
        return;
    g_free(toolkit->nvrtc);
    g_free(toolkit->lib_dir);
    g_strfreev(toolkit->include_dirs);
    g_free(toolkit);
}

char *toolkit_read_header(const Toolkit *toolkit, const char *name)
{
    if (name[0] == '/' || strstr(name, ".."))
        return NULL;
    char *text = NULL;
    for (char **dir = toolkit->include_dirs; !text && *dir; dir++) {
        g_autofree char *path = g_build_filename(*dir, name, NULL);
        text = file_read(path, MAX_HEADER_BYTES, NULL, NULL);
    }
    return text;
}
