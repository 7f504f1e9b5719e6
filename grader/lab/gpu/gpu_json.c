/* A GpuReport's life, and its JSON in both directions. */
#include "grader/lab/gpu/gpu_worker.h"

#include "grader/lab/report/report_json.h"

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
