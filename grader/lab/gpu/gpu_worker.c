#include "grader/lab/gpu/gpu_worker.h"

#include "base/worker.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/spec/lab.h"
#include "toolchain/compile.h"

#include <string.h>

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

static cJSON *measure(const Gpu *gpu, GVariant *job, GError **error)
{
    g_autofree char *id = NULL, *lab_text = NULL, *course_dir = NULL, *source = NULL, *shape = NULL;
    g_auto(GStrv) defines = NULL;
    g_variant_get(job, GPU_JOB_FORMAT, &id, &lab_text, &course_dir, &source, &shape, &defines);
    g_autoptr(cJSON) json = json_parse(id, lab_text, strlen(lab_text), error);
    g_autoptr(Lab) lab =
        json ? lab_parse(id, 1, json, *course_dir ? course_dir : NULL, error) : NULL;
    if (!lab)
        return NULL;
    const GpuRequest request = { .lab = lab,
                                 .source = source,
                                 .defines = (const char *const *)defines,
                                 .shape = *shape ? shape : NULL };
    g_autoptr(GpuReport) report = gpu_job_run(gpu, &request, error);
    return report ? gpu_report_json(report) : NULL;
}

GVariant *gpu_worker_serve(GVariant *request, GError **error)
{
    Gpu gpu = { 0 };
    if (!gpu_open(&gpu, error) || !suits_compiler(&gpu, error))
        return NULL;
    g_autoptr(GVariant) job = g_variant_get_maybe(request);
    g_autoptr(cJSON) answer = job ? measure(&gpu, job, error) : describe(&gpu);
    g_autofree char *text = answer ? json_format(answer) : NULL;
    return text ? g_variant_new_bytestring(text) : NULL;
}
