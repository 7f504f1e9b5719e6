/* Starts the GPU worker and waits for its report, which travels as JSON. */
#include "grader/lab/gpu/gpu.h"

#include "base/error.h"
#include "base/worker.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/spec/lab.h"

#include <string.h>
#include <unistd.h>

enum { RUN_SECONDS = 10, OTHER_STEP_FACTOR = 12 };

bool gpu_present(void)
{
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-'))
        return false;
    return access("/dev/nvidiactl", F_OK) == 0 ||
           access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
}

static double run_limit(void)
{
    const char *text = g_getenv("WARPTUTOR_GPU_SECONDS");
    const double seconds = text ? g_ascii_strtod(text, NULL) : 0;
    return seconds > 0 && seconds < 1e6 ? seconds : RUN_SECONDS;
}

/* A kernel that does not finish is a GPU_FAULT. */
static void explain_failure(const WorkerResult *result, GError **error)
{
    const GError *cause = result->error;
    if (result->end == WORKER_CANCELLED)
        gpu_error(error, GPU_ERROR_CANCELLED, "cancelled");
    else if (result->end == WORKER_DIED)
        gpu_error(error, GPU_ERROR_FAILED,
                  "the GPU worker died. Check that `nvidia-smi` works, and that this machine has 1 "
                  "GiB of memory free");
    else if (result->end == WORKER_TIMED_OUT && result->step)
        g_set_error(error, GPU_FAULT, VERDICT_LIMIT_EXCEEDED,
                    "At %s: the kernels had not finished after %g s, and were stopped.",
                    result->step, run_limit());
    else if (result->end == WORKER_TIMED_OUT)
        gpu_error(error, GPU_ERROR_FAILED,
                  "the NVIDIA driver does not answer. Check that `nvidia-smi` works");
    else if (cause->domain == GPU_ERROR || cause->domain == INPUT_ERROR)
        g_propagate_error(error, g_error_copy(cause));
    else
        gpu_error(error, GPU_ERROR_FAILED, "%s", cause->message);
}

/* Without a request, asks for a description of the GPU. */
static cJSON *ask_worker(const GpuRequest *request, GError **error)
{
    const Lab *lab = request ? request->lab : NULL;
    g_autofree char *lab_json = lab ? json_format(lab->json) : NULL;
    const char *const none[] = { NULL };
    GVariant *job = lab ? g_variant_new(GPU_JOB_FORMAT, lab->id, lab_json,
                                        lab->course_dir ? lab->course_dir : "", request->source,
                                        request->shape ? request->shape : "",
                                        request->defines ? request->defines : none)
                        : NULL;
    g_auto(WorkerResult) result = worker_call(&(WorkerCall){
        .command = "gpu-worker",
        .request = g_variant_new_maybe(G_VARIANT_TYPE(GPU_JOB_TYPE), job),
        .reply_type = "ay",
        .seconds = OTHER_STEP_FACTOR * MAX(run_limit(), RUN_SECONDS),
        .step_seconds = run_limit(),
        .cancel = { request ? request->cancel : NULL },
    });
    if (!result.reply) {
        explain_failure(&result, error);
        return NULL;
    }
    const char *text = g_variant_get_bytestring(result.reply);
    return json_parse("the GPU worker's reply", text, strlen(text), error);
}

GpuReport *gpu_measure(const GpuRequest *request, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(cJSON) answer = ask_worker(request, &failure);
    if (answer)
        return gpu_report_from_json(answer);
    if (failure->domain != GPU_FAULT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    GpuReport *report = gpu_report_new("the GPU");
    report->verdict = VERDICT_LIMIT_EXCEEDED;
    findings_add(report->findings, report->verdict, SEVERITY_ERROR, 0,
                 "If the kernel is only slow, give a smaller --shape, or set "
                 "WARPTUTOR_GPU_SECONDS.",
                 "%s", failure->message);
    return report;
}

cJSON *gpu_describe(GError **error)
{
    return ask_worker(NULL, error);
}

#define CARD_NUMBERS(X) X(major) X(minor) X(sms)
#define TIMED_NUMBERS(X) \
    X(copy_seconds)      \
    X(flops) X(bytes) X(flop_rate) X(byte_rate) X(cublas_share) X(peak_flop_rate) X(peak_byte_rate)
#define TIMING_NUMBERS(X) X(median) X(fastest) X(slowest) X(runs)
#define KERNEL_NUMBERS(X) \
    X(launches)           \
    X(blocks)             \
    X(threads) X(registers) X(shared_bytes) X(local_bytes) X(blocks_per_sm) X(occupancy) X(seconds)

#define ADD_NUMBER(name) cJSON_AddNumberToObject(json, #name, (double)from->name);
#define READ_NUMBER(name) to->name = json_number(json, #name, 0);

GpuReport *gpu_report_new(const char *device)
{
    GpuReport *report = g_new0(GpuReport, 1);
    report->device = g_strdup(device);
    report->findings = findings_new();
    report->checked = g_new0(char *, 1);
    return report;
}

const Device *gpu_report_device(const GpuReport *report)
{
    return device_of_card(report->device, report->major * 10 + report->minor, report->sms);
}

void gpu_report_free(GpuReport *report)
{
    if (!report)
        return;
    for (uint32_t i = 0; i < report->n_kernels; i++)
        g_free(report->kernels[i].name);
    g_free(report->kernels);
    g_free(report->peak_name);
    g_free(report->shape);
    g_strfreev(report->checked);
    g_ptr_array_unref(report->findings);
    g_free(report->device);
    g_free(report);
}

static cJSON *timing_json(const GpuTiming *from)
{
    if (!from->runs)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    TIMING_NUMBERS(ADD_NUMBER)
    return json;
}

static cJSON *kernel_json(const GpuKernel *from)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "name", from->name);
    KERNEL_NUMBERS(ADD_NUMBER)
    return json;
}

static void add_timings(cJSON *json, const GpuReport *from)
{
    json_add_text(json, "shape", from->shape);
    cJSON_AddItemToObject(json, "seconds", timing_json(&from->time));
    cJSON_AddItemToObject(json, "cublas_seconds", timing_json(&from->cublas));
    TIMED_NUMBERS(ADD_NUMBER)
    json_add_text(json, "peak_name", from->peak_name);
    cJSON *kernels = cJSON_AddArrayToObject(json, "kernels");
    for (uint32_t i = 0; i < from->n_kernels; i++)
        cJSON_AddItemToArray(kernels, kernel_json(&from->kernels[i]));
}

cJSON *gpu_report_json(const GpuReport *report)
{
    const GpuReport *from = report;
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "device", report->device);
    CARD_NUMBERS(ADD_NUMBER)
    json_add_text(json, "verdict", verdict_name(report->verdict));
    cJSON_AddItemToObject(json, "findings", findings_to_json(report->findings));
    cJSON_AddItemToObject(json, "checked",
                          cJSON_CreateStringArray((const char *const *)report->checked,
                                                  (int)g_strv_length(report->checked)));
    if (report->verdict == VERDICT_PASS)
        add_timings(json, report);
    return json;
}

static void read_timing(GpuTiming *to, const cJSON *json)
{
    TIMING_NUMBERS(READ_NUMBER)
}

static void read_kernel(GpuKernel *to, const cJSON *json)
{
    to->name = g_strdup(json_string(json, "name"));
    KERNEL_NUMBERS(READ_NUMBER)
}

GpuReport *gpu_report_from_json(const cJSON *json)
{
    GpuReport *to = g_new0(GpuReport, 1);
    to->device = g_strdup(json_string(json, "device"));
    to->findings = findings_from_json(json_member(json, "findings"));
    to->verdict = findings_verdict(to->findings);
    to->checked = json_strings(json_member(json, "checked"));
    to->shape = g_strdup(json_string(json, "shape"));
    to->peak_name = g_strdup(json_string(json, "peak_name"));
    CARD_NUMBERS(READ_NUMBER)
    TIMED_NUMBERS(READ_NUMBER)
    read_timing(&to->time, json_member(json, "seconds"));
    read_timing(&to->cublas, json_member(json, "cublas_seconds"));
    const cJSON *kernels = json_member(json, "kernels"), *kernel;
    to->kernels = g_new0(GpuKernel, cJSON_GetArraySize(kernels));
    cJSON_ArrayForEach (kernel, kernels)
        read_kernel(&to->kernels[to->n_kernels++], kernel);
    return to;
}
