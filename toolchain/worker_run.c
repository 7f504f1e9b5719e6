/* The caller's side of a compile. What a worker sends is not trusted. */
#include "toolchain/worker.h"

#include "base/files.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 10,
    /* The worker limits its own CPU time; this is for one that hangs. Ticks stop while we are
     * suspended, as a clock would not. */
    MAX_IDLE_TICKS = 120 * 1000 / TICK_MS,
    MAX_REPLY_BYTES = 200 << 20,
};

gboolean worker_send(int channel, GVariant *message)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(message);
    const char *data = g_variant_get_data(owned);
    for (gsize left = g_variant_get_size(owned); left > 0;) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(channel, data, left, MSG_NOSIGNAL));
        if (sent < 0)
            return FALSE;
        data += sent;
        left -= sent;
    }
    return shutdown(channel, SHUT_WR) == 0;
}

/* Returns our end of the worker's standard input, or -1. */
static int spawn(GPid *pid, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error_literal(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, g_strerror(errno));
        return -1;
    }
    g_autofree char *program = program_path();
    char *argv[] = { program ? program : "warptutor", "compile-worker", NULL };
    /* The worker closes what it inherits, which lets GLib use posix_spawn and not fork. */
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                              G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    const gboolean started =
        g_spawn_async_with_fds(NULL, argv, NULL, flags, NULL, NULL, pid, ends[1], -1, -1, error);
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started ? ends[0] : -1;
}

/* Reads to the end, and gives WORKER_COMPILED, unless there is a reason to stop. */
static WorkerStatus collect(int channel, const gint *cancel, const gint *abandon, GByteArray *bytes)
{
    for (guint idle = 0; idle < MAX_IDLE_TICKS;) {
        if (g_atomic_int_get(abandon) || (cancel && g_atomic_int_get(cancel)))
            return WORKER_CANCELLED;
        if (poll(&(struct pollfd){ .fd = channel, .events = POLLIN }, 1, TICK_MS) <= 0) {
            idle++;
            continue;
        }
        guint8 block[65536];
        const ssize_t got = TEMP_FAILURE_RETRY(read(channel, block, sizeof block));
        if (got <= 0)
            return WORKER_COMPILED;
        if (g_byte_array_append(bytes, block, got)->len > MAX_REPLY_BYTES)
            return WORKER_OUT_OF_MEMORY;
    }
    return WORKER_OUT_OF_TIME;
}

static void decode(GBytes *bytes, WorkerReply *reply)
{
    g_autoptr(GVariant) message =
        g_variant_new_from_bytes(G_VARIANT_TYPE(WORKER_REPLY_TYPE), bytes, FALSE);
    g_autoptr(GVariant) cubin = NULL;
    guint32 status = 0;
    g_variant_get(message, WORKER_REPLY_FORMAT, &status, &reply->log, &reply->ptx,
                  &reply->instantiated, &reply->fence_problem, &cubin, &reply->min_arch,
                  &reply->max_arch);
    reply->cubin = g_bytes_new(g_variant_get_data(cubin), g_variant_get_size(cubin));
    reply->status = MIN(status, WORKER_FAILED);
}

static void describe_failure(WorkerReply *reply, const char *cause)
{
    g_free(reply->log);
    reply->log = g_strdup_printf("the compile worker failed: %s", cause);
    reply->status = WORKER_FAILED;
}

/* A worker that did not exit with 0 sent nothing to go by. */
static void judge_exit(int exit_status, guint seconds, WorkerReply *reply)
{
    const int code = WIFEXITED(exit_status) ? WEXITSTATUS(exit_status) : 0;
    const int number = WIFSIGNALED(exit_status) ? WTERMSIG(exit_status) : MAX(code - 128, 0);
    if (code == WORKER_EXIT_OUT_OF_MEMORY)
        reply->status = WORKER_OUT_OF_MEMORY;
    else if (number == SIGXCPU || (number == SIGKILL && reply->cpu_seconds >= seconds))
        reply->status = WORKER_OUT_OF_TIME;
    else if (number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGILL)
        reply->status = WORKER_CRASHED;
    else if (number != 0 || code != 0)
        describe_failure(reply, number ? g_strsignal(number) : "it exited without an answer");
}

static int reap(GPid pid, double *cpu_seconds)
{
    int exit_status = 0;
    struct rusage usage = { 0 };
    TEMP_FAILURE_RETRY(wait4(pid, &exit_status, 0, &usage));
    *cpu_seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                   (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    return exit_status;
}

void worker_run(const WorkerRequest *request, const gint *cancel, const gint *abandon,
                WorkerReply *reply)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GPid pid = 0;
    const int channel = spawn(&pid, &error);
    WorkerStatus waited = WORKER_FAILED;
    int exit_status = 0;
    if (channel >= 0) {
        worker_send(channel,
                    g_variant_new(WORKER_REQUEST_FORMAT, request->text, request->options,
                                  request->includes, request->instantiate, request->wants_cubin,
                                  request->require_fence, request->seconds));
        waited = collect(channel, cancel, abandon, bytes);
        if (waited != WORKER_COMPILED)
            kill(pid, SIGKILL);
        close(channel);
        exit_status = reap(pid, &reply->cpu_seconds);
    }
    g_autoptr(GBytes) received = g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    decode(received, reply);
    if (channel < 0)
        describe_failure(reply, error->message);
    else if (waited != WORKER_COMPILED)
        reply->status = waited;
    else if (exit_status != 0)
        judge_exit(exit_status, request->seconds, reply);
    else if (g_bytes_get_size(received) == 0)
        describe_failure(reply, "it sent no answer");
}

void worker_reply_clear(WorkerReply *reply)
{
    g_free(reply->log);
    g_free(reply->ptx);
    g_free(reply->instantiated);
    g_free(reply->fence_problem);
    g_bytes_unref(reply->cubin);
    *reply = (WorkerReply){ 0 };
}
