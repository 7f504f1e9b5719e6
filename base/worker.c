/* Each message is its length, in 4 bytes, and then a GVariant of MESSAGE_TYPE: a MessageKind and a
 * value. */
#include "base/worker.h"

#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MESSAGE_TYPE "(yv)"
#define ERROR_TYPE "(siay)" /* domain, code, message */

typedef enum { MESSAGE_VALUE, MESSAGE_ERROR, MESSAGE_STEP } MessageKind;

enum { TICK_MS = 10, SHARED_SECONDS = 1, MAX_MESSAGE_BYTES = 200 << 20 };

static gboolean send_all(int socket, const char *data, gsize size)
{
    for (ssize_t sent; size > 0; data += sent, size -= sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, data, size, MSG_NOSIGNAL))) < 0)
            return FALSE;
    return TRUE;
}

static gboolean send_message(int socket, MessageKind kind, GVariant *value)
{
    g_autoptr(GVariant) message = g_variant_ref_sink(g_variant_new(MESSAGE_TYPE, kind, value));
    const guint32 size = g_variant_get_size(message);
    return send_all(socket, (const char *)&size, sizeof size) &&
           send_all(socket, g_variant_get_data(message), size);
}

/* One end of the socket. The worker's end has no call, and waits for as long as it takes. */
typedef struct {
    int socket;
    const WorkerCall *call;
    WorkerResult *result;
} Channel;

static gboolean is_set(const gint *flag)
{
    return flag && g_atomic_int_get(flag);
}

/* Time is counted in ticks because those stop while we are suspended, as a clock would not. */
static gboolean wait_for_input(const Channel *channel)
{
    const WorkerCall *call = channel->call;
    const double seconds = channel->result->step ? call->step_seconds : call->seconds;
    for (gint64 ticks = 0; (double)ticks * TICK_MS < seconds * 1000; ticks++) {
        if (is_set(call->cancel[0]) || is_set(call->cancel[1])) {
            channel->result->end = WORKER_CANCELLED;
            return FALSE;
        }
        if (poll(&(struct pollfd){ .fd = channel->socket, .events = POLLIN }, 1, TICK_MS) > 0)
            return TRUE;
    }
    channel->result->end = WORKER_TIMED_OUT;
    return FALSE;
}

static gboolean receive_all(const Channel *channel, char *data, gsize size)
{
    for (ssize_t got; size > 0; data += got, size -= got)
        if ((channel->call && !wait_for_input(channel)) ||
            (got = TEMP_FAILURE_RETRY(read(channel->socket, data, size))) <= 0)
            return FALSE;
    return TRUE;
}

/* The next message's value, or NULL. */
static GVariant *receive_message(const Channel *channel, guint8 *kind)
{
    guint32 size = 0;
    if (!receive_all(channel, (char *)&size, sizeof size) || size > MAX_MESSAGE_BYTES)
        return NULL;
    g_autofree char *data = g_try_malloc(size);
    if (!data || !receive_all(channel, data, size))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    g_autoptr(GVariant) message =
        g_variant_new_from_bytes(G_VARIANT_TYPE(MESSAGE_TYPE), bytes, FALSE);
    GVariant *value = NULL;
    g_variant_get(message, MESSAGE_TYPE, kind, &value);
    return value;
}

static gboolean has_type(GVariant *value, const char *type)
{
    return value && g_str_equal(g_variant_get_type_string(value), type);
}

/* Returns our end of the worker's standard input, or -1. */
static int spawn(const char *command, GPid *pid, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        internal_error(error, "%s", g_strerror(errno));
        return -1;
    }
    g_autofree char *program = program_path();
    char *argv[] = { program ? program : "warptutor", (char *)command, NULL };
    /* A worker's life is short, and a tenth of it would go on faulting in small pages. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", FALSE);
    /* Leaving descriptors open lets GLib use posix_spawn, which is much cheaper than fork. */
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                              G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_async_with_fds(NULL, argv, environment, flags, NULL, NULL, pid, ends[1], -1, -1,
                                &failure)) {
        internal_error(error, "%s", failure->message);
        close(ends[0]);
        ends[0] = -1;
    }
    close(ends[1]);
    return ends[0];
}

/* Follows the worker's steps until it answers, or there is no more to hear. */
static void await_answer(const Channel *channel)
{
    WorkerResult *result = channel->result;
    for (;;) {
        guint8 kind = 0;
        g_autoptr(GVariant) value = receive_message(channel, &kind);
        if (kind == MESSAGE_STEP && has_type(value, "ms")) {
            g_free(result->step);
            g_variant_get(value, "ms", &result->step);
            continue;
        }
        if (kind == MESSAGE_VALUE && has_type(value, channel->call->reply_type)) {
            result->reply = g_steal_pointer(&value);
        } else if (kind == MESSAGE_ERROR && has_type(value, ERROR_TYPE)) {
            const char *domain, *message;
            int code;
            g_variant_get(value, "(&si^&ay)", &domain, &code, &message);
            result->error = g_error_new_literal(g_quark_from_string(domain), code, message);
        }
        result->end = result->reply || result->error ? WORKER_ANSWERED : result->end;
        return;
    }
}

/* A worker that closed its socket by dying keeps the status that it died with. */
static void reap(GPid pid, WorkerResult *result)
{
    int status = 0;
    struct rusage usage = { 0 };
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(wait4(pid, &status, 0, &usage));
    result->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                          (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    if (result->end == WORKER_DIED) {
        result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
}

static void explain_silence(const WorkerCall *call, WorkerResult *result)
{
    if (result->end == WORKER_CANCELLED)
        internal_error(&result->error, "it was cancelled");
    else if (result->end == WORKER_TIMED_OUT)
        internal_error(&result->error, "it took more than %g seconds",
                       result->step ? call->step_seconds : call->seconds);
    else if (result->signal)
        internal_error(&result->error, "it was stopped (%s)", g_strsignal(result->signal));
    else
        internal_error(&result->error, "it gave no answer");
}

struct SharedWorker {
    GMutex lock;
    int socket; /* -1 once it has ended */
    GPid pid;
    char *group; /* NULL until its first call */
    double busy_seconds;
};

SharedWorker *shared_worker_new(const char *command)
{
    SharedWorker *shared = g_new0(SharedWorker, 1);
    g_mutex_init(&shared->lock);
    shared->socket = spawn(command, &shared->pid, NULL);
    return shared;
}

static void retire(SharedWorker *shared, WorkerResult *result)
{
    if (shared->socket < 0)
        return;
    reap(shared->pid, result);
    close(shared->socket);
    shared->socket = -1;
}

void shared_worker_free(SharedWorker *shared)
{
    if (!shared)
        return;
    retire(shared, &(WorkerResult){ 0 });
    g_mutex_clear(&shared->lock);
    g_free(shared->group);
    g_free(shared);
}

/* FALSE if the call is still to be made. One that kills a worker which has served before is made
 * again, since the earlier calls may have used up part of the worker's limits. */
static gboolean call_shared(const WorkerCall *call, GVariant *request, WorkerResult *result)
{
    SharedWorker *shared = call->shared;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    const gboolean is_first = !shared->group;
    if (shared->socket < 0 || (!is_first && !g_str_equal(shared->group, call->group)))
        return FALSE;
    shared->group = is_first ? g_strdup(call->group) : shared->group;
    const gint64 began = g_get_monotonic_time();
    send_message(shared->socket, MESSAGE_VALUE, request);
    await_answer(&(Channel){ shared->socket, call, result });
    result->cpu_seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    shared->busy_seconds += result->cpu_seconds;
    if (!result->reply || shared->busy_seconds > SHARED_SECONDS)
        retire(shared, result);
    if (is_first || result->end != WORKER_DIED)
        return TRUE;
    worker_result_clear(result);
    *result = (WorkerResult){ .end = WORKER_DIED };
    return FALSE;
}

static void call_alone(const WorkerCall *call, GVariant *request, WorkerResult *result)
{
    GPid pid = 0;
    const Channel channel = { spawn(call->command, &pid, &result->error), call, result };
    if (channel.socket < 0)
        return;
    send_message(channel.socket, MESSAGE_VALUE, request);
    await_answer(&channel);
    reap(pid, result);
    close(channel.socket);
}

WorkerResult worker_call(const WorkerCall *call)
{
    g_autoptr(GVariant) request = g_variant_ref_sink(call->request);
    WorkerResult result = { .end = WORKER_DIED };
    if (!call->shared || !call_shared(call, request, &result))
        call_alone(call, request, &result);
    if (!result.reply && !result.error)
        explain_silence(call, &result);
    if (result.end != WORKER_ANSWERED)
        g_prefix_error(&result.error, "the %s failed: ", call->command);
    return result;
}

void worker_result_clear(WorkerResult *result)
{
    g_clear_pointer(&result->reply, g_variant_unref);
    g_clear_error(&result->error);
    g_clear_pointer(&result->step, g_free);
}

/* FALSE if no request of that type came. */
static gboolean serve_one(const char *request_type, WorkerService service)
{
    guint8 kind = 0;
    g_autoptr(GVariant) request = receive_message(&(Channel){ .socket = STDIN_FILENO }, &kind);
    if (!has_type(request, request_type))
        return FALSE;
    g_autoptr(GError) failure = NULL;
    GVariant *reply = service(request, &failure);
    if (reply)
        send_message(STDIN_FILENO, MESSAGE_VALUE, reply);
    else
        send_message(STDIN_FILENO, MESSAGE_ERROR,
                     g_variant_new("(si^ay)", g_quark_to_string(failure->domain), failure->code,
                                   failure->message));
    return TRUE;
}

void worker_serve(const char *request_type, WorkerService service, GError **error)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (isfdtype(STDIN_FILENO, S_IFSOCK) != 1 || !serve_one(request_type, service)) {
        input_error(error, "this command is for warptutor's own use; try `warptutor --help`");
        return;
    }
    while (serve_one(request_type, service))
        continue;
    _exit(0); /* exit handlers cannot work in a sandbox */
}

void worker_announce(const char *step)
{
    send_message(STDIN_FILENO, MESSAGE_STEP, g_variant_new("ms", step));
}
