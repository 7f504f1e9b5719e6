#include "toolchain/programs/stand_in.h"

#include "base/error.h"
#include "base/files.h"
#include "toolchain/toolkit.h"

#include <errno.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_HEADER_BYTES = 16 << 20 };

#define OWN "toolchain/programs/"
#define OWN_HEADERS(X)                             \
    X(program, OWN "include/", "wt_program.cuh")   \
    X(textures, OWN "include/", "wt_textures.cuh") \
    X(nvtx, OWN "include/", "nvToolsExt.h")        \
    X(texture, OWN, "texture.h")

#define AS_TEXT(id, folder, name) FILE_EMBED(program_header_##id, folder name)
OWN_HEADERS(AS_TEXT)

#define AS_ROW(id, folder, name) { name, program_header_##id },
static const struct {
    const char *name, *text;
} own_headers[] = { OWN_HEADERS(AS_ROW) };

/* The libraries that can be asked for, and the headers that declare their functions. */
static const char libraries[] =
    "cudart cuda cublas cublasLt curand cufft cufftw cusparse cusolver cudnn nvrtc nvJitLink nccl "
    "nvToolsExt nvtx3interop nvidia-ml culibos nppc nppi npps nvjpeg cupti";
static const char declaring_headers[] =
    "cuda_runtime_api.h cuda_profiler_api.h cuda_gl_interop.h cuda.h cudaProfiler.h cublas_api.h "
    "cublas.h cublasLt.h cublasXt.h curand.h cufft.h cufftXt.h cusparse.h cusolverDn.h "
    "cusolverSp.h "
    "cudnn.h cudnn_graph.h cudnn_ops.h cudnn_cnn.h cudnn_adv.h nvrtc.h nvJitLink.h nccl.h nvml.h "
    "nvjpeg.h";

#if defined(__aarch64__)
#define STUB_BODY "adr x0, 1f\n b " STAND_IN_REFUSE
#else
#define STUB_BODY "lea 1f(%rip), %rdi\n jmp " STAND_IN_REFUSE "@PLT"
#endif

static const char stub_macro[] = ".section .note.GNU-stack, \"\", %progbits\n.text\n"
                                 ".macro stub name\n.globl \\name\n.type \\name, %function\n"
                                 ".balign 4\n\\name: " STUB_BODY "\n1: .asciz \"\\name\"\n.endm\n";

/* ---- Finding the real toolkit ---- */

static gboolean exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The first of these paths, which spaces separate, that is in a folder; or NULL. */
static char *first_in(const char *folder, const char *choices)
{
    g_auto(GStrv) names = g_strsplit(choices, " ", -1);
    for (char **name = names; *name; name++)
        if (exists(folder, *name))
            return g_build_filename(folder, *name, NULL);
    return NULL;
}

static char *headers_of(const char *real)
{
    g_autofree char *header =
        first_in(real, "include/cuda_runtime_api.h targets/x86_64-linux/include/cuda_runtime_api.h "
                       "targets/sbsa-linux/include/cuda_runtime_api.h");
    return header ? g_path_get_dirname(header) : NULL;
}

guint stand_in_version(const char *folder)
{
    static const char marker[] = "#define CUDART_VERSION";
    g_autofree char *headers = headers_of(folder);
    g_autofree char *path = headers ? g_build_filename(headers, "cuda_runtime_api.h", NULL) : NULL;
    g_autofree char *text = path ? file_read(path, MAX_HEADER_BYTES, NULL, NULL) : NULL;
    const char *found = text ? strstr(text, marker) : NULL;
    return found ? (guint)g_ascii_strtoull(found + strlen(marker), NULL, 10) : 0;
}

char *stand_in_find_real(void)
{
    static const char *const layouts[] = { ".", "nvcc/nvidia/cu13", "nvidia/cu13" };
    g_auto(GStrv) roots = toolkit_roots();
    for (char **root = roots; *root; root++) {
        for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++) {
            g_autofree char *real = g_canonicalize_filename(layouts[i], *root);
            if (exists(real, "bin/nvcc") && exists(real, "nvvm/bin/cicc") &&
                stand_in_version(real) >= 12000)
                return g_steal_pointer(&real);
        }
    }
    return NULL;
}

/* ---- Making the folder ---- */

typedef struct {
    const char *real, *library;
    const char *folder; /* where it will be */
    const char *draft;  /* where it is made, so that it appears whole or not at all */
    GError *error;
} ToolkitMaker;

static char *draft_path(const ToolkitMaker *maker, const char *name)
{
    char *path = g_build_filename(maker->draft, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    return path;
}

static void put_file(ToolkitMaker *maker, const char *name, const char *text)
{
    g_autofree char *path = draft_path(maker, name);
    if (!maker->error)
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0644, &maker->error);
}

static void put_link(ToolkitMaker *maker, const char *name, const char *target)
{
    g_autofree char *path = draft_path(maker, name);
    if (!maker->error && target && symlink(target, path) != 0)
        internal_error(&maker->error, "cannot make %s: %s", path, g_strerror(errno));
}

/* nvcc reads its profile from the folder that it was started in, and follows no link to find it. */
static void put_compiler(ToolkitMaker *maker)
{
    static const char *const programs[] = {
        "bin/nvcc",  "bin/ptxas", "bin/cudafe++", "bin/fatbinary",          "bin/nvlink",
        "bin/bin2c", "bin/crt",   "nvvm",         "bin/__nvcc_device_query"
    };
    for (gsize i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *target = first_in(maker->real, programs[i]);
        put_link(maker, programs[i], target);
    }
    g_autofree char *headers = headers_of(maker->real);
    put_link(maker, "include", headers);
    put_link(maker, STAND_IN_REAL, maker->real);
    put_file(maker, "bin/nvcc.profile",
             "TOP = $(_HERE_)/..\n"
             "CICC_PATH = $(TOP)/nvvm/bin\n"
             "NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\n"
             "PATH += $(CICC_PATH):$(_HERE_):\n"
             "INCLUDES += \"-I$(TOP)/include\" \"-I$(TOP)/" STAND_IN_HEADERS "\" $(_SPACE_)\n"
             "SYSTEM_INCLUDES += \"-isystem\" \"$(TOP)/include/cccl\" $(_SPACE_)\n"
             "LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/lib64\"\n");
    for (gsize i = 0; i < G_N_ELEMENTS(own_headers); i++) {
        g_autofree char *name = g_build_filename(STAND_IN_HEADERS, own_headers[i].name, NULL);
        put_file(maker, name, own_headers[i].text);
    }
    g_free(draft_path(maker, STAND_IN_ANSWERS "/."));
}

/* Adds a stub for each word that is spelt as NVIDIA's functions are, such as cufftPlan1d. Those
 * that name a type or a constant do no harm. */
static void add_stubs(GString *assembly, GHashTable *seen, const char *text)
{
    static const char word_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
    for (const char *word = text; *(word += strcspn(word, word_characters));) {
        const gsize length = strspn(word, word_characters);
        const gsize lead = strspn(word, G_CSET_a_2_z);
        const gboolean is_theirs = g_str_has_prefix(word, "cu") || g_str_has_prefix(word, "nv") ||
                                   g_str_has_prefix(word, "nccl");
        if (is_theirs && g_ascii_isupper(word[lead]) &&
            g_hash_table_add(seen, g_strndup(word, length)))
            g_string_append_printf(assembly, "stub %.*s\n", (int)length, word);
        word += length;
    }
}

static void put_refusals(ToolkitMaker *maker)
{
    g_autoptr(GString) assembly = g_string_new(stub_macro);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) names = g_strsplit(declaring_headers, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(maker->draft, "include", *name, NULL);
        g_autofree char *text = file_read(path, MAX_HEADER_BYTES, NULL, NULL);
        add_stubs(assembly, seen, text ? text : "");
    }
    put_file(maker, "lib64/refusals.s", assembly->str);
    const char *const words[] = { "g++",
                                  "-shared",
                                  "-nostdlib",
                                  "-o",
                                  "lib64/refusals.so",
                                  "lib64/refusals.s",
                                  "-Wl,--no-as-needed",
                                  maker->library,
                                  NULL };
    g_autofree char *log = NULL;
    int status = 0;
    if (!maker->error &&
        g_spawn_sync(maker->draft, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                     &log, &status, &maker->error) &&
        status != 0)
        internal_error(&maker->error, "g++ cannot link a library: %s", log);
}

/* Neither library has a soname, so a program finds each again by the path that is given here. */
static void put_libraries(ToolkitMaker *maker)
{
    g_autofree char *script = g_strdup_printf("INPUT(\"%s\" AS_NEEDED(\"%s/lib64/refusals.so\"))\n",
                                              maker->library, maker->folder);
    g_auto(GStrv) names = g_strsplit(libraries, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *shared = g_strdup_printf("lib64/lib%s.so", *name);
        g_autofree char *archive = g_strdup_printf("lib64/lib%s_static.a", *name);
        put_file(maker, shared, script);
        put_file(maker, archive, script);
    }
    g_autofree char *device_runtime =
        first_in(maker->real,
                 "lib64/libcudadevrt.a lib/libcudadevrt.a targets/x86_64-linux/lib/libcudadevrt.a");
    put_link(maker, "lib64/libcudadevrt.a", device_runtime);
    g_autofree char *both =
        g_strdup_printf("%s:%s/lib64/refusals.so", maker->library, maker->folder);
    g_autofree char *escaped = g_strescape(both, NULL);
    g_autofree char *header = g_strdup_printf("#define __WT_LIBRARIES \"%s\"\n", escaped);
    put_file(maker, STAND_IN_HEADERS "/wt_libraries.h", header);
    put_refusals(maker);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static gboolean make_folder(const char *folder, const char *real, const char *library,
                            GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *draft = g_strconcat(folder, ".XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0700) != 0 || !g_mkdtemp(draft))
        return internal_error(error, "cannot write in %s: %s. XDG_CACHE_HOME chooses another place",
                              parent, g_strerror(errno));
    ToolkitMaker maker = { real, library, folder, draft, NULL };
    put_compiler(&maker);
    put_libraries(&maker);
    /* The renaming fails if another build has made the same folder meanwhile. */
    if (maker.error || g_rename(draft, folder) != 0)
        nftw(draft, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (!maker.error)
        return TRUE;
    internal_error(error, "%s", maker.error->message);
    g_error_free(maker.error);
    return FALSE;
}

static char *find_library(GError **error)
{
    g_autofree char *program = program_path();
    g_autofree char *bin = g_path_get_dirname(program ? program : ".");
    g_autofree char *library =
        first_in(bin, STAND_IN_LIBRARY " ../lib/warptutor/" STAND_IN_LIBRARY);
    if (!library)
        internal_error(error, "%s is not in %s/../lib/warptutor; install warptutor again",
                       STAND_IN_LIBRARY, bin);
    return library ? g_canonicalize_filename(library, NULL) : NULL;
}

/* The folder is named after all that goes into it. */
static char *name_folder(const char *real, const char *library)
{
    g_autofree char *nvcc = stand_in_program(real, "nvcc");
    g_autofree char *headers = headers_of(real);
    GStatBuf compiler = { 0 }, listing = { 0 };
    g_stat(nvcc, &compiler);
    g_stat(headers, &listing);
    g_autoptr(GString) parts = g_string_new(stub_macro);
    g_string_append_printf(parts, "%s %s %ld %ld %s %s", real, library, (long)compiler.st_mtime,
                           (long)listing.st_mtime, libraries, declaring_headers);
    for (gsize i = 0; i < G_N_ELEMENTS(own_headers); i++)
        g_string_append(parts, own_headers[i].text);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, parts->str, -1);
    return g_strdup_printf("%s/warptutor/toolkit-%.12s", g_get_user_cache_dir(), sum);
}

char *stand_in_prepare(GError **error)
{
    g_autofree char *real = stand_in_find_real();
    g_autofree char *host_compiler = g_find_program_in_path("g++");
    if (!real || !host_compiler) {
        internal_error(
            error, "whole programs are built with nvcc 12 or 13, and g++.%s%s",
            real ? ""
                 : "\nFetch nvcc with `warptutor-fetch-cuda nvcc`, or `scripts/fetch-cuda "
                   "nvcc` in the source tree. It is about 100 MB, and needs no GPU and no root.",
            host_compiler ? ""
                          : "\nInstall g++: the package is g++ on Debian and Ubuntu, and "
                            "gcc-c++ on Fedora and RHEL.");
        return NULL;
    }
    g_autofree char *library = find_library(error);
    g_autofree char *folder = library ? name_folder(real, library) : NULL;
    if (!folder || (!exists(folder, "bin") && !make_folder(folder, real, library, error)))
        return NULL;
    return g_steal_pointer(&folder);
}

char *stand_in_program(const char *folder, const char *name)
{
    return g_build_filename(folder, "bin", name, NULL);
}
