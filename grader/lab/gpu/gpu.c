/* Starts the GPU worker, and waits for it within its time limits. */
#include "grader/lab/gpu/gpu_worker.h"

#include "base/error.h"
#include "base/files.h"
#include "grader/lab/spec/lab.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUN_SECONDS = 10, OTHER_STEP_FACTOR = 12, CANCEL_POLL_MS = 50 };

bool gpu_present(void)
{
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-'))
        return false;
    return access("/dev/nvidiactl", F_OK) == 0 ||
           access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
}

typedef struct {
    GPid pid;
    int replies;
    const gint *cancel;
    double run_seconds; /* the limit on one call of the launcher */
    gint64 deadline;
    GString *unread;
    char *running; /* the shape, while the learner's code runs */
    cJSON *last;   /* the line that ends the exchange */
} Worker;

static void worker_clear(Worker *worker)
{
    if (worker->pid) {
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
        close(worker->replies);
    }
    g_string_free(worker->unread, TRUE);
    g_free(worker->running);
    cJSON_Delete(worker->last);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static double run_limit(void)
{
    const char *text = g_getenv("WARPTUTOR_GPU_SECONDS");
    const double seconds = text ? g_ascii_strtod(text, NULL) : 0;
    return seconds > 0 && seconds < 1e6 ? seconds : RUN_SECONDS;
}

static void restart_clock(Worker *worker)
{
    const double seconds = worker->running
                               ? worker->run_seconds
                               : OTHER_STEP_FACTOR * MAX(worker->run_seconds, RUN_SECONDS);
    worker->deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

/* The request goes in a file, so that writing it can neither block nor break a pipe. */
static gboolean worker_start(Worker *worker, const cJSON *request, GError **error)
{
    g_autofree char *text = json_format(request);
    g_autofree char *program = program_path();
    const char *const argv[] = { program, "gpu-worker", NULL };
    const int input = memfd_create("gpu-request", MFD_CLOEXEC), target = GPU_WORKER_FD;
    int ends[2] = { -1, -1 };
    const gboolean started =
        pwrite(input, text, strlen(text), 0) >= 0 && pipe2(ends, O_CLOEXEC) == 0 &&
        g_spawn_async_with_pipes_and_fds(
            NULL, argv, NULL,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
            NULL, NULL, input, -1, -1, &ends[1], &target, 1, &worker->pid, NULL, NULL, NULL, NULL);
    close(input);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return internal_error(error, "could not start %s as the GPU worker", program);
    }
    worker->replies = ends[0];
    worker->run_seconds = run_limit();
    restart_clock(worker);
    return TRUE;
}

static void take_lines(Worker *worker)
{
    const char *end;
    while (!worker->last && (end = strchr(worker->unread->str, '\n'))) {
        const gssize length = end - worker->unread->str;
        g_autofree char *text = g_strndup(worker->unread->str, length);
        g_autoptr(cJSON) line = json_parse("the GPU worker", text, length, NULL);
        g_string_erase(worker->unread, 0, length + 1);
        g_free(worker->running);
        worker->running = g_strdup(json_string(line, "running"));
        restart_clock(worker);
        if (json_member(line, "result") || json_member(line, "error"))
            worker->last = g_steal_pointer(&line);
    }
}

static gboolean fail_in_time(const Worker *worker, GError **error)
{
    if (!worker->running)
        return gpu_error(error, GPU_ERROR_FAILED,
                         "the NVIDIA driver does not answer. Check that `nvidia-smi` works");
    g_set_error(error, GPU_FAULT, VERDICT_LIMIT_EXCEEDED,
                "At %s: the kernels had not finished after %g s, and were stopped.",
                worker->running, worker->run_seconds);
    return FALSE;
}

static gboolean worker_wait(Worker *worker, GError **error)
{
    while (!worker->last) {
        if (worker->cancel && g_atomic_int_get(worker->cancel))
            return gpu_error(error, GPU_ERROR_CANCELLED, "cancelled");
        struct pollfd ready = { .fd = worker->replies, .events = POLLIN };
        if (poll(&ready, 1, CANCEL_POLL_MS) <= 0) {
            if (g_get_monotonic_time() > worker->deadline)
                return fail_in_time(worker, error);
            continue;
        }
        char bytes[4096];
        const ssize_t count = read(worker->replies, bytes, sizeof bytes);
        if (count <= 0)
            return gpu_error(error, GPU_ERROR_FAILED,
                             "the GPU worker died. Check that `nvidia-smi` works, and that this "
                             "machine has 1 GiB of memory free");
        g_string_append_len(worker->unread, bytes, count);
        take_lines(worker);
    }
    return TRUE;
}

/* A hang is a GPU_FAULT. */
static cJSON *ask_worker(const cJSON *request, const gint *cancel, GError **error)
{
    g_auto(Worker) worker = { .cancel = cancel, .unread = g_string_new(NULL) };
    if (!worker_start(&worker, request, error) || !worker_wait(&worker, error))
        return NULL;
    const char *message = json_string(worker.last, "error");
    if (message)
        g_set_error_literal(error, json_member(worker.last, "code") ? GPU_ERROR : INPUT_ERROR,
                            (int)json_number(worker.last, "code", 0), message);
    return cJSON_DetachItemFromObjectCaseSensitive(worker.last, "result");
}

/* The source goes as base64, since it need not be UTF-8. */
static cJSON *request_json(const GpuRequest *request)
{
    const Lab *lab = request->lab;
    g_autofree char *source =
        g_base64_encode((const guchar *)request->source, strlen(request->source));
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", lab->id);
    cJSON_AddItemToObject(json, "lab", cJSON_Duplicate(lab->json, TRUE));
    cJSON_AddStringToObject(json, "source", source);
    if (lab->course_dir)
        cJSON_AddStringToObject(json, "course_dir", lab->course_dir);
    if (request->shape)
        cJSON_AddStringToObject(json, "shape", request->shape);
    cJSON *defines = cJSON_AddArrayToObject(json, "defines");
    for (const char *const *define = request->defines; define && *define; define++)
        cJSON_AddItemToArray(defines, cJSON_CreateString(*define));
    return json;
}

GpuReport *gpu_measure(const GpuRequest *request, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(cJSON) question = request_json(request);
    g_autoptr(cJSON) answer = ask_worker(question, request->cancel, &failure);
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
    g_autoptr(cJSON) question = cJSON_CreateObject();
    return ask_worker(question, NULL, error);
}
