/* Starts the GPU worker, and waits for it within its time limits. */
#include "grader/lab/gpu/gpu_worker.h"

#include "base/error.h"
#include "base/worker.h"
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
                 "Look for a loop that waits for another block, which may not have started. If the "
                 "kernel is only slow, give a smaller --shape, or set WARPTUTOR_GPU_SECONDS.",
                 "%s", failure->message);
    return report;
}

cJSON *gpu_describe(GError **error)
{
    return ask_worker(NULL, error);
}
