#include "libcudart/process.h"

#include "base/document/page.h"
#include "base/text.h"
#include "grader/lab/spec/device.h"
#include "grader/program/execution.h"
#include "libcudart/clocks.h"
#include "libcudart/launches.h"
#include "libcudart/modules.h"
#include "libcudart/places.h"
#include "libcudart/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_PRINTED_BYTES = 256 << 20 };

#define DROPPED_GAP 2e-4 /* seconds; see call_marks_time */

static struct {
    GRecMutex lock;
    uint32_t depth; /* of calls that have begun */
    Runtime *runtime;
    Device *device;
    pid_t owner;
    char *report_path; /* where `exec` wants the outcome; or NULL */
    uint32_t line;
    int saved_errno;
    uint64_t n_calls, marked_call, n_waits;
    double dropped_gap;
    gint cancel;
    bool has_reported;
    Verdict verdict;
} process;

const Device *process_device(void)
{
    return process.device;
}

bool process_is_started(void)
{
    return process.runtime && process.owner == getpid();
}

void process_cancel(void)
{
    g_atomic_int_set(&process.cancel, 1);
}

/* A byte of device memory takes about three here, with its state and its owner. */
static SimtOptions run_options(const Device *device)
{
    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    SimtOptions options = device_run_options(device);
    options.max_instructions = INT64_MAX;
    options.max_memory = memory / 3;
    options.max_history = memory / 8;
    options.max_output = MAX_PRINTED_BYTES;
    options.registers_of = modules_registers;
    options.cancel = &process.cancel;
    return options;
}

static void start(void)
{
    g_autoptr(GError) error = NULL;
    process.owner = getpid();
    process.device = device_load(execution_usual_device(), &error);
    if (process.device) {
        const SimtOptions options = run_options(process.device);
        const NativeHooks hooks = modules_hooks();
        process.runtime = runtime_new_native(process.device, &options, &hooks, &error);
    }
    if (!process.runtime) {
        g_autofree char *message = text_printable(error->message);
        fprintf(stderr, "warptutor: %s: %s\n", OUTCOME_DEVICE_VARIABLE, message);
        _exit(2);
    }
    /* If the process is killed, the empty file tells that there was something to report. */
    if (process.report_path)
        g_file_set_contents_full(process.report_path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    modules_start(process.runtime);
    children_start(process.runtime);
    signals_start(runtime_device(process.runtime));
}

/* ---- The end ---- */

static void warn_of_lost_output(SimtRun *run)
{
    const GPtrArray *ledger = runtime_ledger(process.runtime);
    if (run->output->len > 0 && ledger->len > 0 && findings_verdict(run->findings) == VERDICT_PASS)
        findings_add(run->findings, VERDICT_RACE, SEVERITY_WARNING,
                     ((const LedgerEntry *)ledger->pdata[ledger->len - 1])->line,
                     "Call cudaDeviceSynchronize() after the launch.",
                     "The program ends without waiting for the device, so what its kernels printed "
                     "is lost.");
}

/* The interpreter words a cancelled run as one that has passed a limit. */
static void drop_cancellation(GPtrArray *findings)
{
    if (findings->len > 0 &&
        g_str_equal(((Finding *)findings->pdata[findings->len - 1])->message, SIMT_CANCELLED))
        g_ptr_array_set_size(findings, (gint)findings->len - 1);
}

Verdict process_report(bool was_interrupted)
{
    if (process.has_reported)
        return process.verdict;
    process.has_reported = true;
    signal(SIGPIPE, SIG_IGN);
    SimtRun *run = runtime_device(process.runtime);
    drop_cancellation(run->findings);
    if (was_interrupted)
        fwrite(run->output->str, 1, run->output->len, stdout);
    else
        warn_of_lost_output(run);
    runtime_end_program(process.runtime);
    process.verdict = findings_verdict(run->findings);
    const ProgramFacts facts = { process.runtime, process.device,     places_main_file(),
                                 places_source(), clocks_were_read(), was_interrupted };
    g_autoptr(cJSON) outcome = program_outcome_new(&facts);
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    g_autofree char *json = process.report_path ? json_format(outcome) : NULL;
    if (json && g_file_set_contents_full(process.report_path, json, -1, G_FILE_SET_CONTENTS_NONE,
                                         0600, NULL))
        return process.verdict;
    g_autoptr(Document) document = document_new();
    program_outcome_write(document, outcome);
    g_autofree char *text = document_plain(document, OUTCOME_COLUMNS);
    dprintf(STDERR_FILENO, "\n%s", text);
    return process.verdict;
}

static _Noreturn void stop_program(void)
{
    if (g_atomic_int_get(&process.cancel))
        signals_end_interrupted();
    _exit(process_report(false) == VERDICT_UNSUPPORTED ? 3 : 1);
}

static void at_exit(int status, G_GNUC_UNUSED void *data)
{
    if (!process_is_started())
        return;
    call_begin(NULL, process.line);
    if (process_report(false) != VERDICT_PASS && status == 0) {
        fflush(NULL);
        _exit(1);
    }
    call_leave();
}

/* This skips the functions that exit calls, ours among them. */
__attribute__((visibility("default"))) void _exit(int status)
{
    if (process_is_started() && !process.has_reported)
        at_exit(status, NULL);
    for (;;)
        syscall(SYS_exit_group, status);
}

/* This runs before the program's own constructors, so the report comes after its destructors. */
__attribute__((constructor)) static void on_load(void)
{
    process.report_path = g_strdup(g_getenv(OUTCOME_PATH_VARIABLE));
    g_unsetenv(OUTCOME_PATH_VARIABLE);
    on_exit(at_exit, NULL);
}

/* ---- Calls ---- */

Runtime *call_begin(const void *caller, uint32_t line)
{
    const int saved_errno = errno;
    g_rec_mutex_lock(&process.lock);
    if (process.depth++ > 0)
        return process.runtime;
    process.saved_errno = saved_errno;
    bool was_watched = false;
    const double gap = clocks_pause(&was_watched);
    if (!process.runtime)
        start();
    process.n_calls++;
    process.dropped_gap = was_watched || gap > DROPPED_GAP ? 0 : gap;
    runtime_pass_time(process.runtime, gap - process.dropped_gap);
    process.line = line || !caller ? line : places_line_of_call(caller);
    return runtime_begin_call(process.runtime, process.line);
}

uint32_t call_line(void)
{
    return process.line;
}

void call_marks_time(void)
{
    if (process.marked_call + 1 == process.n_calls)
        runtime_pass_time(process.runtime, process.dropped_gap);
    process.marked_call = process.n_calls;
}

/* What kernels print is kept on the device until the host waits for it. */
static void flush_device_output(GString *output)
{
    if (process.n_waits == runtime_host_waits(process.runtime))
        return;
    process.n_waits = runtime_host_waits(process.runtime);
    fwrite(output->str, 1, output->len, stdout);
    g_string_truncate(output, 0);
}

CudaError call_end(CudaError result)
{
    result = runtime_end_call(process.runtime, result);
    call_leave();
    return result;
}

void call_leave(void)
{
    Runtime *runtime = process.runtime;
    if (process.depth == 1) {
        SimtRun *run = runtime_device(runtime);
        flush_device_output(run->output);
        if (!process.has_reported && (run->is_stopped || g_atomic_int_get(&process.cancel)))
            stop_program();
        runtime_guard_memory(runtime, false);
        clocks_resume(runtime_host_seconds(runtime));
        errno = process.saved_errno;
    }
    process.depth--;
    g_rec_mutex_unlock(&process.lock);
}

/* The work before it on its stream is over, so it may touch what that work did. */
void call_back(void (*function)(const void *data), const void *data)
{
    bool was_watched = false;
    runtime_guard_memory(process.runtime, true);
    clocks_resume(runtime_host_seconds(process.runtime));
    function(data);
    runtime_pass_time(process.runtime, clocks_pause(&was_watched));
}

void call_refuse(const char *what)
{
    SimtRun *run = runtime_device(process.runtime);
    /* A fault that has been found already stays the verdict. */
    const bool has_fault = findings_verdict(run->findings) != VERDICT_PASS;
    run_report(run, VERDICT_UNSUPPORTED, has_fault ? SEVERITY_WARNING : SEVERITY_ERROR,
               process.line, 0, NULL, "warptutor does not provide %s, so the program stops here.",
               what);
    stop_program();
}

CudaError call_null_pointer(Runtime *runtime)
{
    return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_OUT_OF_BOUNDS,
                          "Pass the address of a variable, as in cudaMalloc(&pointer, bytes).",
                          "This call is given a null pointer.");
}

/* Every function that CUDA's headers declare and that this library lacks comes here. */
EXPORT(void, __wt_refuse, const char *name)
{
    CALL_BEGIN();
    call_refuse(name);
}
