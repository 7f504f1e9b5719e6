/* The worker's side of a compile. */
#include "toolchain/worker.h"

#include "toolchain/compile.h"
#include "toolchain/headers.h"
#include "toolchain/nvrtc.h"
#include "toolchain/sandbox.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define MAX_OUTPUT_BYTES (64U << 20)

/* NVRTC aborts, or follows a null pointer, when some of its allocations fail. */
static void on_fatal_signal(int number)
{
    _exit(errno == ENOMEM ? WORKER_EXIT_OUT_OF_MEMORY : 128 + number);
}

static void catch_fatal_signals(void)
{
    const struct sigaction action = { .sa_handler = on_fatal_signal };
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
}

static GVariant *receive(int channel)
{
    GByteArray *bytes = g_byte_array_new();
    guint8 block[16384];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(channel, block, sizeof block))) > 0;)
        g_byte_array_append(bytes, block, got);
    g_autoptr(GBytes) whole = g_byte_array_free_to_bytes(bytes);
    if (g_bytes_get_size(whole) == 0)
        return NULL;
    return g_variant_new_from_bytes(G_VARIANT_TYPE(WORKER_REQUEST_TYPE), whole, FALSE);
}

/* One of a program's outputs, NUL-terminated; NULL if there is none or it is too large. */
static char *fetch(NvrtcProgram program, int (*measure)(NvrtcProgram, size_t *),
                   int (*get)(NvrtcProgram, char *), gsize *size)
{
    if (measure(program, size) != NVRTC_SUCCESS || *size == 0 || *size > MAX_OUTPUT_BYTES)
        return NULL;
    char *data = g_malloc0(*size + 1);
    get(program, data);
    return data;
}

static NvrtcProgram create_program(const Nvrtc *nvrtc, const char *text, GHashTable *headers)
{
    guint count = 0;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(headers, &count);
    g_autofree const char **texts = g_new(const char *, count);
    for (guint i = 0; i < count; i++)
        texts[i] = g_hash_table_lookup(headers, names[i]);
    NvrtcProgram program = NULL;
    nvrtc->CreateProgram(&program, text, COMPILE_FILE_NAME, (int)count, texts, names);
    return program;
}

static int run_compiler(const Nvrtc *nvrtc, NvrtcProgram program, const WorkerRequest *request)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    for (const char *const *option = request->options; *option; option++)
        g_ptr_array_add(options, (gpointer)*option);
    if (nvrtc->major * 100 + nvrtc->minor >= 1209) /* else it loads the driver to find a cache */
        g_ptr_array_add(options, "--no-cache");
    if (*request->instantiate)
        nvrtc->AddNameExpression(program, request->instantiate);
    return nvrtc->CompileProgram(program, (int)options->len, (const char *const *)options->pdata);
}

static void compile(const Nvrtc *nvrtc, GHashTable *headers, const WorkerRequest *request,
                    WorkerReply *reply)
{
    NvrtcProgram program = create_program(nvrtc, request->text, headers);
    errno = 0;
    const int status = run_compiler(nvrtc, program, request);
    const gboolean starved = status == NVRTC_OUT_OF_MEMORY || errno == ENOMEM;
    gsize log_size = 0, ptx_size = 0, cubin_size = 0;
    reply->log = fetch(program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, &log_size);
    reply->ptx = fetch(program, nvrtc->GetPTXSize, nvrtc->GetPTX, &ptx_size);
    if (request->wants_cubin) {
        char *cubin = fetch(program, nvrtc->GetCUBINSize, nvrtc->GetCUBIN, &cubin_size);
        reply->cubin = cubin ? g_bytes_new_take(cubin, cubin_size) : NULL;
    }
    const char *lowered = NULL;
    if (*request->instantiate && status == NVRTC_SUCCESS)
        nvrtc->GetLoweredName(program, request->instantiate, &lowered);
    reply->instantiated = g_strdup(lowered);

    if (MAX(log_size, MAX(ptx_size, cubin_size)) > MAX_OUTPUT_BYTES)
        reply->status = WORKER_OUT_OF_MEMORY;
    else if (status == NVRTC_SUCCESS)
        reply->status = WORKER_COMPILED;
    else if (status == NVRTC_INVALID_OPTION)
        reply->status = WORKER_BAD_OPTION;
    else
        reply->status = starved ? WORKER_OUT_OF_MEMORY : WORKER_REJECTED;
}

static gboolean answer(const WorkerRequest *request, WorkerReply *reply, GError **error)
{
    Nvrtc nvrtc;
    g_autoptr(Toolkit) toolkit = toolkit_find(error);
    if (!toolkit || !nvrtc_load(&nvrtc, toolkit, error))
        return FALSE;
    reply->min_arch = nvrtc.min_arch;
    reply->max_arch = nvrtc.max_arch;
    g_autoptr(GHashTable) headers = headers_load(toolkit, request->includes);

    /* NVRTC writes the working directory into its output. */
    if (chdir("/") != 0)
        return FALSE;
    const gsize mebibytes =
        headers_use_libcudacxx(request->includes) ? WORKER_LARGE_MEMORY_MIB : WORKER_MEMORY_MIB;
    fence_limit(mebibytes << 20, request->seconds);
    g_autoptr(GError) problem = NULL;
    if (!fence_raise(&problem)) {
        reply->fence_problem = g_strdup(problem->message);
        if (request->require_fence) {
            g_propagate_prefixed_error(error, g_steal_pointer(&problem),
                                       "other people's code is compiled only in a sandbox, and ");
            return FALSE;
        }
    }
    catch_fatal_signals();
    compile(&nvrtc, headers, request, reply);
    return TRUE;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

gboolean worker_serve(int channel)
{
    g_autoptr(GVariant) message = receive(channel);
    if (!message)
        return FALSE;
    g_autofree char *text = NULL, *instantiate = NULL;
    g_auto(GStrv) options = NULL, includes = NULL;
    WorkerRequest request = { 0 };
    g_variant_get(message, WORKER_REQUEST_FORMAT, &text, &options, &includes, &instantiate,
                  &request.wants_cubin, &request.require_fence, &request.seconds);
    request.text = text;
    request.options = (const char *const *)options;
    request.includes = (const char *const *)includes;
    request.instantiate = instantiate;

    g_auto(WorkerReply) reply = { .status = WORKER_FAILED };
    g_autoptr(GError) error = NULL;
    if (!answer(&request, &reply, &error))
        reply.log = g_strdup(error ? error->message : g_strerror(errno));
    reply.cubin = reply.cubin ? reply.cubin : g_bytes_new(NULL, 0);
    return worker_send(
        channel,
        g_variant_new(WORKER_REPLY_FORMAT, reply.status, or_empty(reply.log), or_empty(reply.ptx),
                      or_empty(reply.instantiated), or_empty(reply.fence_problem),
                      g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, reply.cubin, TRUE),
                      reply.min_arch, reply.max_arch));
}
