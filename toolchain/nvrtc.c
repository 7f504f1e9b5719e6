#include "toolchain/nvrtc.h"

#include "base/error.h"
#include "toolchain/headers.h"
#include "toolchain/sandbox.h"
#include "toolchain/source.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define REQUEST_FORMAT "(^ay^aay^aay^aybbu)"
#define REPLY_TYPE "(uayayayayayuu)"
#define REPLY_FORMAT "(u^ay^ay^ay^ay@ayuu)"
#define MAX_OUTPUT_BYTES (64U << 20)

/* The worker limits its own CPU time, so this only ends one that hangs. */
enum { SILENT_SECONDS = 120 };

/* The caller's side. */

/* FALSE if the way in which the worker ended says nothing about the file. */
static gboolean explain_end(const WorkerResult *result, guint seconds, NvrtcStatus *status)
{
    const int signal = result->signal ? result->signal : result->exit_code - 128;
    if (result->end == WORKER_CANCELLED)
        *status = NVRTC_CANCELLED;
    else if (result->exit_code == NVRTC_EXIT_OUT_OF_MEMORY)
        *status = NVRTC_OUT_OF_MEMORY;
    else if (result->end == WORKER_TIMED_OUT || signal == SIGXCPU ||
             (signal == SIGKILL && result->cpu_seconds >= seconds))
        *status = NVRTC_OUT_OF_TIME;
    else if (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL)
        *status = NVRTC_CRASHED;
    else
        return FALSE;
    return TRUE;
}

gboolean nvrtc_run(const NvrtcRequest *request, NvrtcReply *reply, GError **error)
{
    /* A confined worker can load no further headers. */
    g_autofree char *includes = g_strjoinv(" ", (char **)request->includes);
    g_auto(WorkerResult) result = worker_call(&(WorkerCall){
        .command = "compile-worker",
        .request = g_variant_new(REQUEST_FORMAT, request->text, request->options, request->includes,
                                 request->instantiate, request->wants_cubin,
                                 request->require_sandbox, request->seconds),
        .reply_type = REPLY_TYPE,
        .seconds = SILENT_SECONDS,
        .cancel = { request->cancel[0], request->cancel[1] },
        .shared = request->require_sandbox ? request->shared : NULL,
        .group = includes,
    });
    /* A GVariant made from no bytes has every member empty. */
    g_autoptr(GVariant) nothing =
        g_variant_new_from_data(G_VARIANT_TYPE(REPLY_TYPE), NULL, 0, FALSE, NULL, NULL);
    g_autoptr(GVariant) cubin = NULL;
    guint32 status = 0;
    g_variant_get(result.reply ? result.reply : nothing, REPLY_FORMAT, &status, &reply->log,
                  &reply->ptx, &reply->instantiated, &reply->sandbox_problem, &cubin,
                  &reply->min_arch, &reply->max_arch);
    reply->cubin = g_bytes_new(g_variant_get_data(cubin), g_variant_get_size(cubin));
    reply->status = MIN(status, NVRTC_CRASHED);
    reply->cpu_seconds = result.cpu_seconds;
    return result.reply || explain_end(&result, request->seconds, &reply->status) ||
           internal_error(error, "%s", result.error->message);
}

void nvrtc_reply_clear(NvrtcReply *reply)
{
    g_free(reply->log);
    g_free(reply->ptx);
    g_free(reply->instantiated);
    g_free(reply->sandbox_problem);
    g_bytes_unref(reply->cubin);
    *reply = (NvrtcReply){ 0 };
}

/* The worker's side. */

typedef struct NvrtcProgram *NvrtcProgram;

/* Values of nvrtcResult. */
enum { RESULT_SUCCESS = 0, RESULT_OUT_OF_MEMORY = 1, RESULT_INVALID_OPTION = 5 };

#define NVRTC_FUNCTIONS(X)                                                                 \
    X(Version, int *, int *)                                                               \
    X(GetNumSupportedArchs, int *)                                                         \
    X(GetSupportedArchs, int *)                                                            \
    X(CreateProgram, NvrtcProgram *, const char *, const char *, int, const char *const *, \
      const char *const *)                                                                 \
    X(AddNameExpression, NvrtcProgram, const char *)                                       \
    X(CompileProgram, NvrtcProgram, int, const char *const *)                              \
    X(GetLoweredName, NvrtcProgram, const char *, const char **)                           \
    X(GetProgramLogSize, NvrtcProgram, size_t *)                                           \
    X(GetProgramLog, NvrtcProgram, char *)                                                 \
    X(GetPTXSize, NvrtcProgram, size_t *)                                                  \
    X(GetPTX, NvrtcProgram, char *)                                                        \
    X(GetCUBINSize, NvrtcProgram, size_t *)                                                \
    X(GetCUBIN, NvrtcProgram, char *)

#define AS_POINTER(name, ...) int (*name)(__VA_ARGS__);
typedef struct {
    NVRTC_FUNCTIONS(AS_POINTER)
    int major, minor;
} Nvrtc;

static gboolean load_failed(GError **error)
{
    internal_error(error, "NVIDIA's compiler could not be loaded: %s", dlerror());
    return FALSE;
}

/* Also loads the library that NVRTC would open during a compile, when the sandbox forbids it. */
static gboolean load(Nvrtc *nvrtc, const Toolkit *toolkit, GError **error)
{
    void *library = dlopen(toolkit->nvrtc, RTLD_LAZY);
    if (!library)
        return load_failed(error);
#define AS_LOOK_UP(name, ...)                                      \
    if (!(*(void **)&nvrtc->name = dlsym(library, "nvrtc" #name))) \
        return load_failed(error);
    NVRTC_FUNCTIONS(AS_LOOK_UP)
    nvrtc->Version(&nvrtc->major, &nvrtc->minor);
    g_autofree char *builtins = g_strdup_printf("%s/libnvrtc-builtins.so.%d.%d", toolkit->lib_dir,
                                                nvrtc->major, nvrtc->minor);
    return dlopen(builtins, RTLD_LAZY) || load_failed(error);
}

static void read_architectures(const Nvrtc *nvrtc, NvrtcReply *reply)
{
    int count = 0;
    nvrtc->GetNumSupportedArchs(&count);
    g_autofree int *rising = g_new0(int, MAX(count, 1));
    nvrtc->GetSupportedArchs(rising);
    reply->min_arch = rising[0];
    reply->max_arch = rising[MAX(count, 1) - 1];
}

/* NVRTC aborts, or follows a null pointer, when some of its allocations fail. */
static void on_fatal_signal(int number)
{
    _exit(errno == ENOMEM ? NVRTC_EXIT_OUT_OF_MEMORY : 128 + number);
}

static gboolean confine(const NvrtcRequest *request, char **sandbox_problem, GError **error)
{
    /* NVRTC writes the working directory into its output. */
    if (chdir("/") != 0)
        return internal_error(error, "cannot change to the root folder: %s", g_strerror(errno));
    const struct sigaction action = { .sa_handler = on_fatal_signal };
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    const gsize mebibytes =
        headers_use_libcudacxx(request->includes) ? NVRTC_LARGE_MEMORY_MIB : NVRTC_MEMORY_MIB;
    sandbox_limit(mebibytes << 20, request->seconds);
    g_autoptr(GError) problem = NULL;
    *sandbox_problem = g_strdup(sandbox_enter(&problem) ? "" : problem->message);
    return !problem || !request->require_sandbox ||
           internal_error(error, "other people's code is compiled only in a sandbox, and %s",
                          problem->message);
}

/* One of a program's outputs, NUL-terminated; empty if there is none or it is too large. */
static char *fetch(NvrtcProgram program, int (*measure)(NvrtcProgram, size_t *),
                   int (*get)(NvrtcProgram, char *), gsize *size)
{
    if (measure(program, size) != RESULT_SUCCESS || *size == 0 || *size > MAX_OUTPUT_BYTES)
        return g_strdup("");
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

static int run_compiler(const Nvrtc *nvrtc, NvrtcProgram program, const NvrtcRequest *request)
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

static void compile(const Nvrtc *nvrtc, GHashTable *headers, const NvrtcRequest *request,
                    NvrtcReply *reply)
{
    NvrtcProgram program = create_program(nvrtc, request->text, headers);
    errno = 0;
    const int status = run_compiler(nvrtc, program, request);
    const gboolean starved = status == RESULT_OUT_OF_MEMORY || errno == ENOMEM;
    gsize log_size = 0, ptx_size = 0, cubin_size = 0;
    reply->log = fetch(program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, &log_size);
    reply->ptx = fetch(program, nvrtc->GetPTXSize, nvrtc->GetPTX, &ptx_size);
    char *cubin = request->wants_cubin
                      ? fetch(program, nvrtc->GetCUBINSize, nvrtc->GetCUBIN, &cubin_size)
                      : NULL;
    reply->cubin = g_bytes_new_take(cubin, cubin_size > MAX_OUTPUT_BYTES ? 0 : cubin_size);
    const char *lowered = "";
    if (*request->instantiate && status == RESULT_SUCCESS)
        nvrtc->GetLoweredName(program, request->instantiate, &lowered);
    reply->instantiated = g_strdup(lowered ? lowered : "");

    if (MAX(log_size, MAX(ptx_size, cubin_size)) > MAX_OUTPUT_BYTES)
        reply->status = NVRTC_OUT_OF_MEMORY;
    else if (status == RESULT_SUCCESS)
        reply->status = NVRTC_COMPILED;
    else if (status == RESULT_INVALID_OPTION)
        reply->status = NVRTC_BAD_OPTION;
    else
        reply->status = starved ? NVRTC_OUT_OF_MEMORY : NVRTC_REJECTED;
}

/* All that has to be done while files can still be opened. */
typedef struct {
    Nvrtc nvrtc;
    GHashTable *headers;
    char *sandbox_problem;
} Compiler;

static gboolean prepare(Compiler *compiler, const NvrtcRequest *request, GError **error)
{
    closefrom(STDERR_FILENO + 1); /* the sandbox does not stop the use of an inherited descriptor */
    g_autoptr(Toolkit) toolkit = toolkit_find(error);
    if (!toolkit || !load(&compiler->nvrtc, toolkit, error))
        return FALSE;
    g_autoptr(GHashTable) headers = headers_load(toolkit, request->includes);
    if (!confine(request, &compiler->sandbox_problem, error))
        return FALSE;
    compiler->headers = g_steal_pointer(&headers);
    return TRUE;
}

GVariant *nvrtc_serve(GVariant *message, GError **error)
{
    g_autofree char *text = NULL, *instantiate = NULL;
    g_auto(GStrv) options = NULL, includes = NULL;
    NvrtcRequest request = { 0 };
    g_variant_get(message, REQUEST_FORMAT, &text, &options, &includes, &instantiate,
                  &request.wants_cubin, &request.require_sandbox, &request.seconds);
    request.text = text;
    request.options = (const char *const *)options;
    request.includes = (const char *const *)includes;
    request.instantiate = instantiate;

    static Compiler compiler; /* a shared worker's later requests find it ready */
    if (!compiler.headers && !prepare(&compiler, &request, error))
        return NULL;
    g_auto(NvrtcReply) reply = { .sandbox_problem = g_strdup(compiler.sandbox_problem) };
    read_architectures(&compiler.nvrtc, &reply);
    compile(&compiler.nvrtc, compiler.headers, &request, &reply);
    return g_variant_new(REPLY_FORMAT, reply.status, reply.log, reply.ptx, reply.instantiated,
                         reply.sandbox_problem,
                         g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, reply.cubin, TRUE),
                         reply.min_arch, reply.max_arch);
}
