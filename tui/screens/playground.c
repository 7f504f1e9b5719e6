/* The playground: builds and runs any whole program, and opens its launches in the profile and in
 * the debugger. The program's output is kept beside the report, and it gets no input. */
#include "base/document/page.h"
#include "base/error.h"
#include "base/files.h"
#include "grader/program/execution.h"
#include "grader/program/inspect.h"
#include "tui/screens/screens.h"
#include "tui/tui.h"

#include <glib/gstdio.h>

enum { PANE_REPORT, PANE_OUTPUT };
enum { SIDE_BY_SIDE_FROM = 130, REPORT_COLUMNS = 92, MAX_OUTPUT_LINES = 2000, TAG_LAUNCH = 1 };
enum { DO_RUN, DO_EDIT, DO_DEBUG, DO_PROFILE, DO_NEXT, DO_PREVIOUS, DO_COMMAND, DO_SWITCH };

/* One run of the program. Jobs share it with the screen, and the last to let go clears it away. */
typedef struct {
    char **build, **arguments;
    char *device_id;
    Device *device;
    char *snapshots;
    cJSON *outcome;
} ProgramRun;

typedef struct {
    View view;
    char *command; /* files and options, and after --, the program's arguments */
    char *device_id;
    ProgramRun *run; /* the latest to have ended; or NULL */
    int selected;
    gboolean follows; /* scroll to the selection */
} Playground;

static void program_run_clear(gpointer data)
{
    ProgramRun *run = data;
    if (run->snapshots) {
        folder_remove_old(run->snapshots, 0);
        g_rmdir(run->snapshots);
    }
    g_strfreev(run->build);
    g_strfreev(run->arguments);
    g_free(run->device_id);
    g_free(run->device);
    g_free(run->snapshots);
    cJSON_Delete(run->outcome);
}

static void program_run_unref(gpointer run)
{
    g_atomic_rc_box_release_full(run, program_run_clear);
}

/* Splits a command at --. NULL, with an input error, if it cannot be read. */
static ProgramRun *program_run_new(const char *command, const char *device_id, GError **error)
{
    char **words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, NULL)) {
        input_error(error, "name a .cu file, and close any quotation marks");
        return NULL;
    }
    ProgramRun *run = g_atomic_rc_box_new0(ProgramRun);
    char **dashes = words;
    while (*dashes && !g_str_equal(*dashes, "--"))
        dashes++;
    run->arguments = g_strdupv(*dashes ? dashes + 1 : dashes);
    for (guint i = g_strv_length(dashes); i-- > 0;)
        g_clear_pointer(&dashes[i], g_free);
    run->build = words;
    run->device_id = g_strdup(device_id);
    return run;
}

static const char *main_file_of(const ProgramRun *run)
{
    for (char **word = run->build; *word; word++)
        if (g_str_has_suffix(*word, ".cu"))
            return *word;
    return run->build[0] ? run->build[0] : "";
}

static const cJSON *launches_of(const Playground *screen)
{
    return screen->run ? json_member(screen->run->outcome, "launches") : NULL;
}

/* ---- Running it ---- */

static gboolean run_work(Job *job, gpointer task, GError **error)
{
    ProgramRun *run = task;
    if (!(run->device = device_load(run->device_id, error)) ||
        !(run->snapshots = g_dir_make_tmp("warptutor-XXXXXX", error)))
        return FALSE;
    const Execution execution = { run->build,
                                  run->arguments,
                                  run->device_id,
                                  .keeps_output = true,
                                  .is_unattended = true,
                                  .snapshots = run->snapshots,
                                  .cancel = job_cancel_flag(job) };
    run->outcome = execution_run(&execution, error);
    return run->outcome != NULL;
}

/* The selection starts on a launch with a fault, or else on the longest. */
static int most_telling(const cJSON *launches)
{
    int best = 0, index = 0;
    double most = -1;
    const cJSON *launch;
    cJSON_ArrayForEach (launch, launches) {
        const double weight = cJSON_IsTrue(json_member(launch, "fault"))
                                  ? G_MAXDOUBLE
                                  : json_number(launch, "seconds", 0);
        best = weight > most ? index : best;
        most = MAX(most, weight);
        index++;
    }
    return best;
}

static void run_done(View *view, gpointer task, const GError *error)
{
    Playground *screen = (Playground *)view;
    if (error) {
        app_fail(view->app, error);
        return;
    }
    g_clear_pointer(&screen->run, program_run_unref);
    screen->run = g_atomic_rc_box_acquire(task);
    screen->selected = most_telling(launches_of(screen));
    view->panes[PANE_REPORT].top = view->panes[PANE_OUTPUT].top = 0;
}

static gboolean start_run(Playground *screen, const char *command, GError **error)
{
    static const JobOps ops = { run_work, run_done, program_run_unref };
    ProgramRun *run = program_run_new(command, screen->device_id, error);
    if (!run)
        return FALSE;
    g_autofree char *earlier = screen->command;
    screen->command = g_strdup(command);
    view_set_title(&screen->view, "Playground › %s", command);
    job_start(&screen->view, &ops, run, "Building and running");
    return TRUE;
}

/* ---- Looking into a launch ---- */

typedef struct {
    ProgramRun *run;
    guint launch;
    gboolean wants_debugger;
    Profile *profile;
    Debuggee *debuggee;
} LaunchTask;

static gboolean inspect_work(Job *job, gpointer data, GError **error)
{
    LaunchTask *task = data;
    const Inspection inspection = { task->run->outcome, task->run->snapshots, task->launch,
                                    task->run->device, job_cancel_flag(job) };
    if (task->wants_debugger)
        task->debuggee = inspect_debug(&inspection, error);
    else
        task->profile = inspect_profile(&inspection, error);
    return task->debuggee || task->profile;
}

static void inspect_done(View *view, gpointer data, const GError *error)
{
    const LaunchTask *task = data;
    if (error) {
        app_fail(view->app, error);
    } else if (task->debuggee) {
        debugger_open(view->app, task->debuggee);
    } else {
        const ReportView about = program_outcome_view(task->run->outcome, true);
        Document *document = document_new();
        profile_write_summary(document, task->profile, &about);
        profile_write_details(document, task->profile, &about);
        reader_open(view->app, "The launch's profile", document);
    }
}

static void launch_task_free(gpointer data)
{
    LaunchTask *task = data;
    profile_free(task->profile);
    debuggee_unref(task->debuggee);
    program_run_unref(task->run);
    g_free(task);
}

static void inspect(Playground *screen, gboolean wants_debugger)
{
    static const JobOps ops = { inspect_work, inspect_done, launch_task_free };
    const LaunchTask task = { g_atomic_rc_box_acquire(screen->run), (guint)screen->selected,
                              .wants_debugger = wants_debugger };
    job_start(&screen->view, &ops, g_memdup2(&task, sizeof task),
              wants_debugger ? "Opening the debugger" : "Profiling");
}

/* ---- Keys ---- */

static gboolean command_entered(View *owner, const char *typed, GError **error)
{
    return start_run((Playground *)owner, typed, error);
}

static const char asking[] =
    "Name a `.cu` file that has a `main`. You may add more files and nvcc's options, and after "
    "`--`, "
    "the program's arguments.\n\nIts host code really runs, with your own rights.";

/* The editor opens at the first finding. */
static void edit(Playground *screen)
{
    g_autoptr(GError) error = NULL;
    ProgramRun *named = program_run_new(screen->command, screen->device_id, NULL);
    g_autoptr(cJSON) outcome = screen->run ? cJSON_Duplicate(screen->run->outcome, TRUE) : NULL;
    if (outcome)
        program_outcome_publish(outcome);
    const cJSON *finding = cJSON_GetArrayItem(json_member(outcome, "findings"), 0);
    const char *file = json_string(finding, "file");
    job_cancel(&screen->view);
    if (terminal_edit(file ? file : main_file_of(named),
                      file ? (guint)json_number(finding, "line", 0) : 0, &error))
        start_run(screen, screen->command, NULL);
    else
        app_fail(screen->view.app, error);
    program_run_unref(named);
}

static void playground_update(View *view, int action)
{
    Playground *screen = (Playground *)view;
    const int count = cJSON_GetArraySize(launches_of(screen));
    switch (action) {
    case DO_RUN:
        start_run(screen, screen->command, NULL);
        break;
    case DO_EDIT:
        edit(screen);
        break;
    case DO_DEBUG:
    case DO_PROFILE:
        inspect(screen, action == DO_DEBUG);
        break;
    case DO_COMMAND:
        prompt_open(view, "Playground", asking, screen->command, command_entered);
        break;
    case DO_SWITCH:
        view->focus = view->focus == PANE_REPORT ? PANE_OUTPUT : PANE_REPORT;
        break;
    default:
        screen->selected = (screen->selected + count + (action == DO_NEXT ? 1 : -1)) % count;
        screen->follows = TRUE;
    }
}

static gboolean playground_offers(const View *view, int action)
{
    const Playground *screen = (const Playground *)view;
    if (action == DO_DEBUG || action == DO_PROFILE)
        return json_member(cJSON_GetArrayItem(launches_of(screen), screen->selected), "grid") !=
               NULL;
    return (action != DO_NEXT && action != DO_PREVIOUS) ||
           cJSON_GetArraySize(launches_of(screen)) > 1;
}

static void playground_click(View *view, int tag)
{
    Playground *screen = (Playground *)view;
    if (tag >= TAG_LAUNCH && tag - TAG_LAUNCH < cJSON_GetArraySize(launches_of(screen)))
        screen->selected = tag - TAG_LAUNCH;
}

/* ---- Layout ---- */

static void write_text(Document *document, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", MAX_OUTPUT_LINES + 1);
    for (guint i = 0; lines[i]; i++)
        document_line(document, i < MAX_OUTPUT_LINES ? INK_PLAIN : INK_FAINT, "%.500s",
                      i < MAX_OUTPUT_LINES ? lines[i]
                                           : "... and more; `warptutor exec` shows it all");
}

static void write_output(Document *document, const cJSON *outcome)
{
    const char *log = json_string(outcome, "compiler_log"),
               *output = json_string(outcome, "output");
    document_heading(document, "%s",
                     log ? "What the compiler printed" : "What the program printed");
    write_text(document, log ? log : output);
    if (!log)
        document_text(document, INK_FAINT, "It ended with exit status %.0f.",
                      json_number(outcome, "exit_status", 0));
}

static void playground_layout(View *view, int width, int height)
{
    Playground *screen = (Playground *)view;
    const gboolean is_wide = width >= SIDE_BY_SIDE_FROM;
    const int split = is_wide ? REPORT_COLUMNS : height * 2 / 3;
    Page *report =
        pane_begin(&view->panes[PANE_REPORT],
                   is_wide ? (Rect){ 1, 0, split, height } : (Rect){ 1, 0, width - 1, split });
    Page *output = pane_begin(&view->panes[PANE_OUTPUT],
                              is_wide ? (Rect){ split + 2, 0, width - split - 2, height }
                                      : (Rect){ 1, split + 1, width - 1, height - split - 1 });
    if (!screen->run) {
        page_text(report, INK_FAINT, "%s",
                  view->job ? "The program's report will appear here."
                            : "Press c to name a program.");
        return;
    }
    g_autoptr(Document) left = document_new(), right = document_new();
    program_outcome_write_on_screen(left, screen->run->outcome, screen->selected, TAG_LAUNCH);
    write_output(right, screen->run->outcome);
    page_add(report, left);
    page_add(output, right);
    for (int row = 0; screen->follows && row < page_height(report); row++)
        if (rich_end(page_at(report, row)) > 0 &&
            TAG_OF(rich_cells(page_at(report, row))->ink) == TAG_LAUNCH + screen->selected)
            pane_reveal(&view->panes[PANE_REPORT], row, row);
    screen->follows = FALSE;
}

static void playground_clear(View *view)
{
    Playground *screen = (Playground *)view;
    g_clear_pointer(&screen->run, program_run_unref);
    g_free(screen->command);
    g_free(screen->device_id);
}

static const Binding playground_keys[] = {
    { "d", DO_DEBUG, "step through the chosen launch in the debugger", "debug", NULL },
    { "p Enter", DO_PROFILE, "show why the chosen launch takes its time", "profile", NULL },
    { "n ]", DO_NEXT, "choose the next launch", "next launch", NULL },
    { "N [", DO_PREVIOUS, "choose the launch before", NULL, NULL },
    { "e", DO_EDIT, "edit the file in $VISUAL or $EDITOR, and run it again", "edit", NULL },
    { "r", DO_RUN, "build and run it again", "run", NULL },
    { "c", DO_COMMAND, "change the files, the options or the arguments", "command", NULL },
    { "Tab", DO_SWITCH, "scroll the other of the report and the output", "other pane", NULL },
};

static const ViewOps playground_ops = {
    .about =
        "The program runs as under `warptutor exec`, with no input. Nothing here earns a mark.",
    VIEW_KEYS(playground_keys),
    .update = playground_update,
    .offers = playground_offers,
    .click = playground_click,
    .layout = playground_layout,
    .clear = playground_clear,
};

static gboolean open_playground(App *app, const char *command, const char *device_id,
                                GError **error)
{
    Playground *screen = view_open(app, &playground_ops, sizeof *screen, NULL);
    screen->device_id = g_strdup(device_id);
    if (!start_run(screen, command, error))
        view_close(&screen->view);
    return screen->command != NULL;
}

static gboolean first_command_entered(View *owner, const char *typed, GError **error)
{
    ProgramRun *run = program_run_new(typed, "", error);
    const gboolean exists = run && (g_file_test(main_file_of(run), G_FILE_TEST_IS_REGULAR) ||
                                    input_error(error, "there is no file %s", main_file_of(run)));
    g_clear_pointer(&run, program_run_unref);
    return exists && open_playground(owner->app, typed, execution_usual_device(), error);
}

void playground_ask(View *owner)
{
    prompt_open(owner, "Playground", asking, "", first_command_entered);
}

gboolean tui_play(const char *command, const char *device_id, GError **error)
{
    g_autoptr(App) app = app_new(NULL);
    return open_playground(app, command, device_id, error) && app_run(app, error);
}
