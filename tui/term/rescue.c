#include "tui/term/rescue.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

static const int fatal_signals[] = { SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,
                                     SIGABRT, SIGTRAP, SIGQUIT, SIGXCPU };

/* No mouse reports, plain pastes and keypad, plain text, a cursor. */
static const char plain_modes[] = "\033[?1006;1000l\033[?2004l\033[?1l\033>\033[m\033[?25h";

/* A signal handler takes no argument of ours, so this cannot travel in a struct. */
static struct {
    struct termios shell;
    char farewell[256];
    struct sigaction before[G_N_ELEMENTS(fatal_signals)];
    char stack[64 * 1024]; /* for when the thread's own has overflowed */
} rescue;

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    rescue_disarm();
    tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.shell);
    G_GNUC_UNUSED const ssize_t written =
        write(STDOUT_FILENO, rescue.farewell, strlen(rescue.farewell));
    /* A real fault comes again by itself, and leaves a core that points at it. */
    if (info->si_code <= 0 || number == SIGTRAP || number == SIGXCPU)
        raise(number);
}

void rescue_arm(const struct termios *shell, const char *leave)
{
    rescue.shell = *shell;
    g_snprintf(rescue.farewell, sizeof rescue.farewell,
               "%s%s\nwarptutor was stopped by a fault or a signal. Your answers and kernels are "
               "saved.\n",
               plain_modes, leave);
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){ .ss_sp = rescue.stack, .ss_size = sizeof rescue.stack }, NULL);
    const struct sigaction action = { .sa_sigaction = on_fatal_signal,
                                      .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &rescue.before[i]);
}

void rescue_disarm(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &rescue.before[i], NULL);
}
