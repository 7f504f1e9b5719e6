#include "grader/program/execution.h"

#include "base/error.h"
#include "base/files.h"
#include "grader/lab/build.h"
#include "grader/lab/profile/profile.h"
#include "grader/lab/report/report_json.h"
#include "toolchain/programs/nvcc.h"
#include "toolchain/programs/recipe.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 64 << 20, MAX_OUTCOME_BYTES = 256 << 20, POLL_MS = 50 };

const char *execution_usual_device(void)
{
    const char *chosen = g_getenv(OUTCOME_DEVICE_VARIABLE);
    return chosen && *chosen ? chosen : PROFILE_DEVICE;
}

static bool is_built_program(const char *path)
{
    char magic[4] = { 0 };
    FILE *file = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? fopen(path, "rbe") : NULL;
    const bool is = file && fread(magic, 1, sizeof magic, file) == sizeof magic &&
                    memcmp(magic, "\177ELF", sizeof magic) == 0;
    if (file)
        fclose(file);
    return is;
}

/* The program is told by the terminal itself of Ctrl-C, and by the system if we die. */
static void set_up_child(gpointer is_unattended)
{
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (is_unattended)
        setsid();
}

/* Reads to the end. What is past the limit is dropped, so that the program is never held up. */
static void collect_output(int from, GPid program, const gint *cancel, GString *output)
{
    char buffer[1 << 16];
    for (int n_signals = 0;;) {
        const int ready = poll(&(struct pollfd){ from, POLLIN, 0 }, 1, POLL_MS);
        if (cancel && g_atomic_int_get(cancel) && n_signals++ % 40 == 0)
            kill(-program, n_signals == 1 ? SIGINT : SIGKILL);
        const ssize_t count = ready > 0 ? read(from, buffer, sizeof buffer) : -1;
        if (count == 0)
            return;
        if (count > 0 && output->len < MAX_OUTPUT_BYTES)
            g_string_append_len(output, buffer, count);
    }
}

static char **make_environment(const Execution *execution, const char *program,
                               const char *outcome_path)
{
    char **environment =
        g_environ_setenv(g_get_environ(), OUTCOME_PATH_VARIABLE, outcome_path, TRUE);
    environment = g_environ_setenv(environment, OUTCOME_DEVICE_VARIABLE, execution->device, TRUE);
    environment = g_environ_setenv(environment, RECIPE_PROGRAM_VARIABLE, program, TRUE);
    return execution->snapshots ? g_environ_setenv(environment, OUTCOME_SNAPSHOTS_VARIABLE,
                                                   execution->snapshots, TRUE)
                                : environment;
}

/* A program that prints its usage should name itself as if it had been built beside its source. */
static char *name_of_program(char *const *build)
{
    for (char *const *word = build; *word; word++)
        if (g_str_has_suffix(*word, ".cu"))
            return g_strndup(*word, strlen(*word) - strlen(".cu"));
    return g_strdup(build[0]);
}

/* Gives the status as waitpid does. */
static gboolean run_program(const Execution *execution, const char *program,
                            const char *outcome_path, GString *output, int *status, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *name = name_of_program(execution->build);
    g_strv_builder_add(command, program);
    g_strv_builder_add(command, name);
    for (char *const *word = execution->arguments; word && *word; word++)
        g_strv_builder_add(command, *word);
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(GStrv) environment = make_environment(execution, program, outcome_path);
    int ends[2] = { -1, -1 };
    if (execution->keeps_output && !g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return FALSE;
    const bool is_unattended = execution->is_unattended;
    GPid child = 0;
    const gboolean started = g_spawn_async_with_fds(
        NULL, words, environment,
        G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
            (is_unattended ? 0 : G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN),
        set_up_child, GINT_TO_POINTER(is_unattended), &child, -1, ends[1],
        is_unattended ? ends[1] : -1, error);
    if (started && execution->running)
        *execution->running = child;
    if (execution->keeps_output) {
        close(ends[1]);
        if (started)
            collect_output(ends[0], child, is_unattended ? execution->cancel : NULL, output);
        close(ends[0]);
    }
    while (started && waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    if (execution->running)
        *execution->running = 0;
    return started;
}

/* The program has changed a status of 0 to 1 already, if it found a fault. */
static void add_ending(cJSON *outcome, int status, GString *output)
{
    const int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    json_add_number(outcome, "exit_status",
                    signal_number ? 128 + signal_number : WEXITSTATUS(status));
    json_add_text(outcome, "signal", signal_number ? g_strsignal(signal_number) : NULL);
    g_autofree char *text = g_utf8_make_valid(output->str, (gssize)output->len);
    cJSON_AddStringToObject(outcome, "output", text);
}

static cJSON *run_built(const Execution *execution, const Device *device, const char *program,
                        GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("warptutor-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "outcome.json", NULL);
    g_autoptr(GString) output = g_string_new(NULL);
    int status = 0;
    const gboolean ran = run_program(execution, program, path, output, &status, error);
    g_autofree char *text = file_read(path, MAX_OUTCOME_BYTES, NULL, NULL);
    g_unlink(path);
    g_rmdir(folder);
    if (!ran)
        return NULL;
    cJSON *outcome = text ? cJSON_Parse(text) : NULL;
    if (text && !outcome)
        outcome = program_outcome_of_lost_run(device);
    else if (!outcome)
        outcome = program_outcome_new(&(ProgramFacts){ .device = device });
    add_ending(outcome, status, output);
    return outcome;
}

cJSON *execution_run(const Execution *execution, GError **error)
{
    g_autofree Device *device = device_load(execution->device, error);
    g_autoptr(Timing) model = device ? timing_new(device, error) : NULL;
    if (!model)
        return NULL;
    if (execution->build[0] && !execution->build[1] && is_built_program(execution->build[0]))
        return run_built(execution, device, execution->build[0], error);
    g_auto(ProgramBuild) build = { 0 };
    if (!nvcc_build(execution->build, &build, error))
        return NULL;
    if (was_cancelled(execution->cancel, error))
        return NULL;
    if (execution->on_built)
        execution->on_built(build.log);
    if (build.program)
        return run_built(execution, device, build.program, error);
    cJSON *outcome = program_outcome_of_failed_build(device, build.log);
    g_autoptr(GString) nothing = g_string_new(NULL);
    add_ending(outcome, W_EXITCODE(1, 0), nothing);
    return outcome;
}
