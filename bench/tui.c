/* Times the TUI on a pseudo-terminal, in the workspace that the environment names.
 *
 *   tui LABEL COLUMNS ROWS KEYS...
 *
 * $TUI_COMMAND may give a command line that opens the debugger, in place of the tutor's screens.
 * Prints one row: the time to the first screen, the time from each key to its first byte of
 * answer, the CPU that each took, that used in a second of idling, and the peak memory. */
#include "base/files.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    STARTS = 15,
    DEBUGGER_STARTS = 3,
    KEY_ROUNDS = 20,
    QUIET_MS = 15,
    PATIENCE_MS = 10000,
    SETTLE_MS = 1000
};

typedef struct {
    pid_t pid;
    int terminal;
} Tutor;

static double now_ms(void)
{
    return (double)g_get_monotonic_time() / 1000;
}

/* Appends what comes within `ms` to `output`; FALSE if nothing does. */
static gboolean receive(const Tutor *tutor, int ms, GString *output)
{
    char bytes[65536];
    struct pollfd waiting = { tutor->terminal, POLLIN, 0 };
    const ssize_t count =
        poll(&waiting, 1, ms) > 0 ? read(tutor->terminal, bytes, sizeof bytes) : 0;
    if (count > 0)
        g_string_append_len(output, bytes, count);
    return count > 0;
}

static void drain(const Tutor *tutor, int quiet_ms)
{
    g_autoptr(GString) output = g_string_new(NULL);
    while (receive(tutor, quiet_ms, output))
        continue;
}

/* Returns the time until the footer, which is drawn last, has arrived. */
static double start(Tutor *tutor, const struct winsize *size)
{
    g_autofree char *program = program_path();
    g_autoptr(GString) output = g_string_new(NULL);
    const char *command = g_getenv("TUI_COMMAND");
    g_autofree char *line = g_strjoin(" ", "warptutor", command, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    const double began = now_ms();
    tutor->pid = forkpty(&tutor->terminal, NULL, NULL, size);
    if (tutor->pid == 0) {
        execv(program, words);
        _exit(EXIT_FAILURE);
    }
    while (command ? !strstr(output->str, "Source")
                   : !strstr(output->str, " hel") && !strstr(output->str, " bac"))
        if (tutor->pid < 0 || !receive(tutor, PATIENCE_MS, output))
            g_error("the tutor did not start");
    return now_ms() - began;
}

static void stop(const Tutor *tutor)
{
    kill(tutor->pid, SIGKILL);
    waitpid(tutor->pid, NULL, 0);
    close(tutor->terminal);
}

static double press(const Tutor *tutor, const char *key)
{
    g_autoptr(GString) output = g_string_new(NULL);
    const double began = now_ms();
    if (write(tutor->terminal, key, strlen(key)) < 0 || !receive(tutor, PATIENCE_MS, output))
        g_error("the key '%s' changed nothing", key);
    const double taken = now_ms() - began;
    drain(tutor, QUIET_MS);
    return taken;
}

static double cpu_ms(const Tutor *tutor)
{
    clockid_t clock = 0;
    struct timespec used = { 0 };
    if (clock_getcpuclockid(tutor->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        g_error("cannot read the tutor's CPU time");
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

static double peak_mib(const Tutor *tutor)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", tutor->pid), *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "VmHWM:") : NULL;
    return line ? g_ascii_strtod(line + strlen("VmHWM:"), NULL) / 1024 : 0;
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(GArray *times, double share)
{
    g_array_sort(times, compare_times);
    return g_array_index(times, double, (guint)(share * (times->len - 1)));
}

int main(int argc, char **argv)
{
    if (argc < 5)
        g_error("usage: tui LABEL COLUMNS ROWS KEYS...");
    const struct winsize size = { .ws_col = (unsigned short)g_ascii_strtoull(argv[2], NULL, 10),
                                  .ws_row = (unsigned short)g_ascii_strtoull(argv[3], NULL, 10) };
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(double));
    Tutor tutor;
    const int n_starts = g_getenv("TUI_COMMAND") ? DEBUGGER_STARTS : STARTS;
    for (int i = 0; i < n_starts; i++) {
        const double taken = start(&tutor, &size);
        g_array_append_val(starts, taken);
        if (i + 1 < n_starts)
            stop(&tutor);
    }
    const double start_cpu = cpu_ms(&tutor);
    drain(&tutor, QUIET_MS);
    const double before_keys = cpu_ms(&tutor);
    for (int i = 0; i < KEY_ROUNDS * (argc - 4); i++) {
        g_autofree char *key = g_strcompress(argv[4 + i % (argc - 4)]);
        const double taken = press(&tutor, key);
        g_array_append_val(keys, taken);
    }
    drain(&tutor, SETTLE_MS);
    const double before = cpu_ms(&tutor);
    drain(&tutor, 1000);
    printf("%-34s %3sx%-3s %8.1f %7.1f %7.2f %7.2f %7.2f %7.2f %8.2f %6.1f\n", argv[1], argv[2],
           argv[3], quantile(starts, 0.5), start_cpu, quantile(keys, 0.5), quantile(keys, 0.95),
           quantile(keys, 1), (before - before_keys) / keys->len, cpu_ms(&tutor) - before,
           peak_mib(&tutor));
    stop(&tutor);
    return 0;
}
