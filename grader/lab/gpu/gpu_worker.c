#include "grader/lab/gpu/gpu_worker.h"

#include "base/error.h"
#include "base/files.h"
#include "grader/lab/gpu/gpu_job.h"
#include "grader/lab/report/report_json.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

static void send_line(const cJSON *line)
{
    char *text = cJSON_PrintUnformatted(line);
    dprintf(GPU_WORKER_FD, "%s\n", text);
    cJSON_free(text);
}

static void announce(const char *shape)
{
    g_autoptr(cJSON) line = cJSON_CreateObject();
    if (shape)
        cJSON_AddStringToObject(line, "running", shape);
    send_line(line);
}

/* Machine code runs on any driver of its compiler's major version, or a later one. */
static gboolean suits_compiler(const Gpu *gpu, GError **error)
{
    g_autoptr(CompilerInfo) info = compiler_info(error);
    if (!info)
        return FALSE;
    const guint architecture = gpu_architecture(gpu);
    if (architecture < info->min_arch || architecture > info->max_arch)
        return gpu_error(error, GPU_ERROR_OLD_DEVICE,
                         "%s cannot compile for the %s (compute capability %u.%u). Set CUDA_HOME "
                         "to %s",
                         info->compiler, gpu->name, gpu->limits.major, gpu->limits.minor,
                         architecture < info->min_arch ? "a CUDA Toolkit 12" : "a newer toolkit");
    if ((guint)gpu->driver_version / 1000 < info->major)
        return gpu_error(error, GPU_ERROR_OLD_DRIVER,
                         "the NVIDIA driver runs CUDA up to %d.%d, which is too old for %s. Update "
                         "it (CUDA 13 needs driver 580, and CUDA 12 driver 525), or set CUDA_HOME "
                         "to a toolkit that it can run",
                         gpu->driver_version / 1000, gpu->driver_version % 1000 / 10,
                         info->compiler);
    return TRUE;
}

static cJSON *describe(const Gpu *gpu)
{
    size_t free_bytes = 0, total_bytes = 0;
    gpu->cuMemGetInfo_v2(&free_bytes, &total_bytes);
    g_autoptr(GpuBlas) blas = gpu_blas_open(gpu);
    const int version = blas ? gpu_blas_version(blas) : 0;
    g_autofree char *cublas = g_strdup_printf("%d.%d", version / 10000, version / 100 % 100);
    g_autofree char *capability = g_strdup_printf("%u.%u", gpu->limits.major, gpu->limits.minor);
    g_autofree char *cuda =
        g_strdup_printf("%d.%d", gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "name", gpu->name);
    json_add_text(json, "compute_capability", capability);
    cJSON_AddNumberToObject(json, "sms", gpu->limits.sms);
    cJSON_AddNumberToObject(json, "memory_bytes", (double)total_bytes);
    cJSON_AddNumberToObject(json, "free_bytes", (double)free_bytes);
    json_add_text(json, "driver_cuda", cuda);
    json_add_text(json, "cublas", blas ? cublas : NULL);
    cJSON_AddBoolToObject(json, "nvtx", gpu->range_push != NULL);
    return json;
}

static cJSON *measure(const Gpu *gpu, const cJSON *json, GError **error)
{
    g_autoptr(Lab) lab = lab_parse(json_string(json, "id"), 1, json_member(json, "lab"),
                                   json_string(json, "course_dir"), error);
    if (!lab)
        return NULL;
    gsize length = 0;
    g_autofree char *bytes = (char *)g_base64_decode(json_string(json, "source"), &length);
    g_autofree char *source = g_strndup(bytes, length);
    g_auto(GStrv) defines = json_strings(json_member(json, "defines"));
    const GpuRequest request = { .lab = lab,
                                 .source = source,
                                 .defines = (const char *const *)defines,
                                 .shape = json_string(json, "shape") };
    g_autoptr(GpuReport) report = gpu_job_run(gpu, &request, announce, error);
    return report ? gpu_report_json(report) : NULL;
}

static cJSON *answer(const cJSON *request, GError **error)
{
    Gpu gpu = { 0 };
    if (!gpu_open(&gpu, error) || !suits_compiler(&gpu, error))
        return NULL;
    return json_string(request, "source") ? measure(&gpu, request, error) : describe(&gpu);
}

gboolean gpu_worker_serve(GError **error)
{
    /* A kernel that never ends must not outlive the program that asked for it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (fcntl(GPU_WORKER_FD, F_SETFD, FD_CLOEXEC) != 0)
        return input_error(error, "gpu-worker is for warptutor's own use; try `run --gpu`");
    g_autoptr(cJSON) request = json_load("/proc/self/fd/0", error);
    if (!request)
        return FALSE;

    g_autoptr(GError) failure = NULL;
    g_autoptr(cJSON) line = cJSON_CreateObject();
    cJSON *result = answer(request, &failure);
    if (result) {
        cJSON_AddItemToObject(line, "result", result);
    } else {
        json_add_text(line, "error", failure->message);
        if (failure->domain != INPUT_ERROR)
            cJSON_AddNumberToObject(
                line, "code", failure->domain == GPU_ERROR ? failure->code : GPU_ERROR_FAILED);
    }
    send_line(line);
    return TRUE;
}
