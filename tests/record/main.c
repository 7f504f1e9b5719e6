/* Runs every generated case on a GPU and writes the recording. Given a folder, also leaves each
 * case's code, input and output there, for finding out what differs. */
#include "base/files.h"
#include "runtime/card/card.h"
#include "tests/unit/recorded/recording.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const GpuCase *gpu_case;
    char *ptx;
    GError *error;
    GpuModule module;
} Loaded;

/* Compiling takes far longer than running, so a pool of threads does it. */
static void load(void *data, void *shared)
{
    Loaded *loaded = data;
    const Gpu *gpu = shared;
    void *context = NULL;
    loaded->ptx = gpu_case_ptx(loaded->gpu_case, &loaded->error);
    int device = 0;
    if (loaded->ptx && gpu_check(gpu, gpu->cuDeviceGet(&device, 0), &loaded->error) &&
        gpu_check(gpu, gpu->cuDevicePrimaryCtxRetain(&context, device), &loaded->error) &&
        gpu_check(gpu, gpu->cuCtxSetCurrent(context), &loaded->error))
        gpu_check(gpu, gpu->cuModuleLoadData(&loaded->module, loaded->ptx), &loaded->error);
}

static gboolean run(const Gpu *gpu, const Loaded *loaded, guint8 *output, GError **error)
{
    const GpuCase *gpu_case = loaded->gpu_case;
    const GByteArray *input = gpu_case->input;
    GpuAddress in = gpu_allocate(gpu, input->len, error);
    GpuAddress out = in ? gpu_allocate(gpu, gpu_case->output_size, error) : 0;
    const GpuAddress parameters[] = { in, out };
    GpuLaunch launch = { .grid = { gpu_case->blocks, 1, 1 },
                         .block = { gpu_case->threads, 1, 1 },
                         .parameters = parameters,
                         .parameter_bytes = sizeof parameters };
    gboolean ran =
        out &&
        gpu_check(gpu, gpu->cuModuleGetFunction(&launch.function, loaded->module, "check"),
                  error) &&
        gpu_check(gpu, gpu->cuMemcpyHtoD_v2(in, input->data, input->len), error) &&
        gpu_fill(gpu, out, 0, gpu_case->output_size, error) && gpu_launch(gpu, &launch, error) &&
        gpu_check(gpu, gpu->cuMemcpyDtoH_v2(output, out, gpu_case->output_size), error);
    gpu_release(gpu, in);
    gpu_release(gpu, out);
    return ran;
}

static gboolean keep(const char *folder, const GpuCase *gpu_case, const char *suffix,
                     const void *bytes, gsize size, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, gpu_case->name, suffix);
    return g_file_set_contents_full(
        path, bytes, (gssize)size,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0644, error);
}

static gboolean record(const Gpu *gpu, Loaded *loaded, GString *recording, const char *folder)
{
    const GpuCase *it = loaded->gpu_case;
    GError **error = &loaded->error;
    g_autofree guint8 *output = g_malloc(it->output_size);
    if (*error || !run(gpu, loaded, output, error))
        return FALSE;
    recording_append(recording, it, output);
    return !folder || (keep(folder, it, "code", it->code, strlen(it->code), error) &&
                       keep(folder, it, "in", it->input->data, it->input->len, error) &&
                       keep(folder, it, "out", output, it->output_size, error));
}

static GPtrArray *all_cases(void)
{
    GPtrArray *cases = gpu_cases_new();
    for (guint part = 0; part < instruction_parts(); part++)
        instruction_cases(cases, part);
    matrix_cases(cases);
    library_cases(cases);
    for (guint part = 0; part < PROGRAM_PARTS; part++)
        program_cases(cases, part);
    return cases;
}

static gboolean record_all(Gpu *gpu, GString *recording, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) cases = all_cases();
    g_autofree Loaded *loaded = g_new0(Loaded, cases->len);
    GThreadPool *pool = g_thread_pool_new(load, gpu, (int)g_get_num_processors(), FALSE, NULL);
    for (guint i = 0; i < cases->len; i++) {
        loaded[i].gpu_case = cases->pdata[i];
        g_thread_pool_push(pool, &loaded[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);

    g_string_printf(recording, "# Written by `make record-gpu` on an %s, CUDA %d.%d.", gpu->name,
                    gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
    gboolean recorded = TRUE;
    for (guint i = 0; i < cases->len; i++) {
        if (recorded && !record(gpu, &loaded[i], recording, folder)) {
            g_propagate_prefixed_error(error, g_steal_pointer(&loaded[i].error),
                                       "%s: ", loaded[i].gpu_case->name);
            recorded = FALSE;
        }
        g_clear_error(&loaded[i].error);
        g_free(loaded[i].ptx);
    }
    return recorded;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) recording = g_string_new(NULL);
    Gpu gpu;
    if (gpu_open(&gpu, &error) && record_all(&gpu, recording, argc > 1 ? argv[1] : NULL, &error) &&
        file_replace(RECORDING_PATH, g_string_append_c(recording, '\n')->str, -1, &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error->message);
    return EXIT_FAILURE;
}
