#include "libcudart/signals.h"

#include "base/text.h"
#include "libcudart/clocks.h"
#include "libcudart/places.h"
#include "libcudart/process.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <ucontext.h>
#include <unistd.h>

enum { TICK_MS = 250, SIGNAL_STACK_BYTES = 1 << 20 };

/* Seconds: before a launch first shows its progress, and between lines where there is no terminal.
 */
#define QUIET_SECONDS 2.0
#define LOG_SECONDS 10.0

static struct {
    SimtRun *run;
    int wake; /* an eventfd */
    volatile sig_atomic_t interruption;

    GMutex lock; /* of the rest */
    const char *kernel;
    uint64_t n_blocks, n_started;
    double launch_start, pass_start, last_shown;
    bool is_line_open;
} watch;

/* ---- Progress ---- */

static void show_progress(void)
{
    const double now = clocks_real_seconds();
    const uint64_t started = watch.run->n_blocks_started;
    const bool is_terminal = isatty(STDERR_FILENO);
    if (started < watch.n_started) /* the launch is being run again, more carefully */
        watch.pass_start = now;
    watch.n_started = started;
    if (now - watch.launch_start < QUIET_SECONDS ||
        (!is_terminal && now - MAX(watch.last_shown, watch.launch_start) < LOG_SECONDS))
        return;
    const double done = (double)(MAX(started, 1) - 1) / (double)watch.n_blocks;
    const double left = done > 0 ? (now - watch.pass_start) * (1 - done) / done : 0;
    g_autofree char *name = text_printable(watch.kernel);
    g_autofree char *rest = done == 0    ? g_strdup("still in its first block")
                            : left < 120 ? g_strdup_printf("about %.0f s left", MAX(left, 1))
                                         : g_strdup_printf("about %.0f minutes left", left / 60);
    dprintf(STDERR_FILENO, "%swarptutor: running %.24s, %.0f%% done, %s%s", is_terminal ? "\r" : "",
            name, 100 * done, rest, is_terminal ? "\033[K" : "\n");
    watch.is_line_open = is_terminal;
    watch.last_shown = now;
}

void signals_watch_launch(const SimtLaunch *launch)
{
    g_mutex_lock(&watch.lock);
    if (watch.is_line_open)
        dprintf(STDERR_FILENO, "\r\033[K");
    watch.is_line_open = false;
    watch.kernel = launch ? launch->kernel->source_name : NULL;
    if (launch) {
        watch.n_blocks = dim3_volume(launch->grid);
        watch.run->n_blocks_started = watch.n_started = 0;
        watch.launch_start = watch.pass_start = clocks_real_seconds();
    }
    g_mutex_unlock(&watch.lock);
}

/* ---- Ctrl-C ---- */

static _Noreturn void die_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    _exit(128 + number);
}

void signals_end_interrupted(void)
{
    process_report(true);
    die_of(watch.interruption);
}

/* A launch that is running stops, and its call reports. Otherwise the watching thread does. */
static void on_interrupt(int number)
{
    if (!process_is_started())
        die_of(number);
    watch.interruption = number;
    process_cancel();
    eventfd_write(watch.wake, 1);
}

static gpointer keep_watch(G_GNUC_UNUSED gpointer data)
{
    while (!watch.interruption) {
        poll(&(struct pollfd){ watch.wake, POLLIN, 0 }, 1, TICK_MS);
        g_mutex_lock(&watch.lock);
        if (watch.kernel)
            show_progress();
        g_mutex_unlock(&watch.lock);
    }
    call_begin(NULL, 0);
    signals_end_interrupted();
}

/* ---- Crashes ---- */

typedef struct {
    const uint8_t *place; /* the instruction */
    const uint64_t *registers;
    size_t n_registers;
    bool writes; /* false if that is not known */
} Crash;

static Crash crash_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    const greg_t *registers = context->uc_mcontext.gregs;
    return (Crash){ pointer_to((uint64_t)registers[REG_RIP]), (const uint64_t *)registers, REG_RIP,
                    (registers[REG_ERR] & 2) != 0 };
#else
    return (Crash){ pointer_to(context->uc_mcontext.pc),
                    (const uint64_t *)context->uc_mcontext.regs,
                    G_N_ELEMENTS(context->uc_mcontext.regs), false };
#endif
}

static const Array *cuda_array_at(uint64_t address)
{
    const Array *array = run_array_at(watch.run, address);
    return array && array->space != SPACE_HOST && !array->is_adopted ? array : NULL;
}

/* A processor may give no address for one that lies outside all that a process can have, as the
 * device's do. One of the registers then holds it. If several do, it is not known which. */
static const Array *array_blamed(const siginfo_t *info, const Crash *crash, bool *is_sure)
{
    const Array *blamed = cuda_array_at(address_of(info->si_addr));
    *is_sure = true;
    for (size_t i = 0; !info->si_addr && info->si_code == SI_KERNEL && i < crash->n_registers;
         i++) {
        const Array *array = cuda_array_at(crash->registers[i]);
        if (array && array->space != SPACE_MANAGED) {
            *is_sure &= !blamed || blamed == array;
            blamed = array;
        }
    }
    return blamed;
}

static void explain_crash(const siginfo_t *info, const Crash *crash)
{
    bool is_sure = false;
    const Array *array = array_blamed(info, crash, &is_sure);
    const uint32_t line = call_line();
    if (!array)
        run_stop(watch.run, VERDICT_OUT_OF_BOUNDS, line,
                 "Check the pointers and sizes on this line. A large array that is declared inside "
                 "a function overflows the stack; allocate it with malloc or new.",
                 "The host touches memory that is not the program's, and crashes.");
    else if (array->space != SPACE_MANAGED)
        run_stop(watch.run, VERDICT_OUT_OF_BOUNDS, line,
                 "Copy it to the host with cudaMemcpy, or allocate it with cudaMallocManaged. Free "
                 "it with cudaFree.",
                 "The host touches %s%sdevice memory, and crashes. Only kernels and CUDA's calls "
                 "can follow a pointer from cudaMalloc.",
                 is_sure ? array->source.name : "", is_sure ? ", which is " : "");
    else if (array->is_freed)
        run_stop(watch.run, VERDICT_OUT_OF_BOUNDS, line, "Free it after its last use.",
                 "The host touches %s after it was freed, and crashes.", array->source.name);
    else
        run_stop(watch.run, VERDICT_OUT_OF_BOUNDS, line,
                 "Check the index, and free such memory with cudaFree or cudaFreeHost.",
                 "The host touches byte %" G_GINT64_FORMAT " of %s, which has %" G_GUINT64_FORMAT
                 " bytes, and crashes.",
                 (gint64)(address_of(info->si_addr) - array->base), array->source.name,
                 array->size);
}

/* These signals come of the thread's own instruction, so it is safe to make a call here. */
static void on_crash(int number, siginfo_t *info, void *context)
{
    if (!process_is_started())
        die_of(number);
    const Crash crash = crash_of(context);
    Runtime *runtime = call_begin(crash.place + 1, 0);
    if (number == SIGSEGV && runtime_host_fault(runtime, address_of(info->si_addr), crash.writes)) {
        call_leave();
        return;
    }
    signal(number, SIG_DFL);
    if (number == SIGSEGV || number == SIGBUS)
        explain_crash(info, &crash);
    process_report(false);
    die_of(number);
}

static void handle(int number, const struct sigaction *action)
{
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, action, NULL);
}

void signals_start(SimtRun *run)
{
    watch.run = run;
    watch.wake = eventfd(0, EFD_CLOEXEC);
    /* A stack of their own lets the handlers run when the program's has overflowed. */
    sigaltstack(&(stack_t){ .ss_sp = g_malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES },
                NULL);
    const struct sigaction crash = { .sa_sigaction = on_crash,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK };
    const struct sigaction interrupt = { .sa_handler = on_interrupt, .sa_flags = SA_RESTART };
    handle(SIGSEGV, &crash);
    handle(SIGBUS, &crash);
    handle(SIGFPE, &crash);
    handle(SIGABRT, &crash);
    handle(SIGPIPE, &crash);
    handle(SIGINT, &interrupt);
    handle(SIGTERM, &interrupt);
    g_thread_unref(g_thread_new("warptutor", keep_watch, NULL));
}
