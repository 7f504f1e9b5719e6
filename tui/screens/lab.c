/* The lab screen: reading the learner's file, running it, and what each key does. */
#include "tui/screens/lab.h"

#include "grader/lab/check.h"
#include "grader/lab/spec/shape.h"
#include "grader/study/runs.h"
#include "toolchain/gather.h"
#include "tui/app/app.h"
#include "tui/pictures/pictures.h"
#include "tui/screens/screens.h"
#include "workspace/labfiles.h"

#include <math.h>

/* ---- Running the file, and what it is compared with ---- */

static void lab_run_the_rest(LabScreen *screen);

static void drop_results(LabScreen *screen)
{
    job_cancel(&screen->view);
    g_clear_pointer(&screen->report, report_free);
    g_clear_pointer(&screen->profile, profile_free);
    g_clear_pointer(&screen->gpu, document_free);
    g_clear_pointer(&screen->scene, scene_free);
    screen->is_drawn = FALSE;
    screen->finding = -1;
    screen->has_debugged = FALSE;
    lab_drop_listing(screen);
}

/* Reads the file again. TRUE if its text has changed, which drops the results. */
static gboolean lab_reread(LabScreen *screen)
{
    if (!screen->path)
        return FALSE;
    const gboolean was_unreadable = screen->unreadable != NULL;
    g_clear_error(&screen->unreadable);
    g_autofree char *source = gather_read(screen->path, &screen->unreadable);
    if (!source)
        source = g_strdup("");
    if (g_str_equal(source, screen->source) && was_unreadable == (screen->unreadable != NULL))
        return FALSE;
    g_free(screen->source);
    screen->source = g_steal_pointer(&source);
    drop_results(screen);
    return TRUE;
}

gboolean lab_shows_provided(const LabScreen *screen)
{
    return screen->lab->solution && !screen->item->assessed;
}

gboolean lab_is_unchanged(const LabScreen *screen)
{
    return g_str_equal(screen->source, screen->lab->starter ? screen->lab->starter : "");
}

static void on_checked(View *view, Report *report)
{
    LabScreen *screen = (LabScreen *)view;
    screen->report = report;
    lab_drop_listing(screen);
    g_autofree char *provided = runs_provided_id(screen->item->id);
    if (screen->path)
        runs_offer_as_best(view->app->study, screen->item->id, screen->file_id);
    if (g_strcmp0(screen->source, screen->lab->solution) == 0)
        runs_record(view->app->study, provided, screen->source, report);
    lab_take_stock(screen);
    const Finding *first = report->findings->len ? report->findings->pdata[0] : NULL;
    if (first && first->line && first->severity == SEVERITY_ERROR &&
        !(screen->lab->is_puzzle && first->kind == VERDICT_WRONG_RESULT)) {
        screen->line = (int)first->line;
        screen->follow = TRUE;
    }
    lab_run_the_rest(screen);
}

static void lab_run(LabScreen *screen)
{
    drop_results(screen);
    screen->view.panes[LAB_RESULT].top = 0;
    if (screen->path && !(screen->lab->is_puzzle && lab_is_unchanged(screen)))
        screen->tab = LAB_RESULT;
    if (!screen->unreadable)
        task_check(&screen->view, screen->lab, screen->file_id, screen->source, "Checking",
                   on_checked);
}

static void on_gpu(View *view, const GpuReport *report, const GError *error)
{
    LabScreen *screen = (LabScreen *)view;
    document_free(screen->gpu);
    screen->gpu = document_new();
    document_heading(screen->gpu, "On the GPU");
    Document *body = document_indent(screen->gpu, 2);
    if (report)
        gpu_report_write(body, report, &(ReportView){ .on_screen = true });
    else
        document_text(body, INK_WARN, "%s", error->message);
    if (!report || report->verdict != VERDICT_PASS)
        return;
    runs_add_gpu(view->app->study, screen->file_id, report);
    const Device *card = gpu_report_device(report);
    if (card && screen->profile && g_str_equal(card->id, screen->profile->device.id))
        screen->profile->measured = report->time.median;
    const gboolean narrow = report->peak_name && g_str_has_prefix(report->peak_name, "bf16");
    cJSON_Delete(screen->gpu_roof);
    screen->gpu_roof = cJSON_CreateObject();
    cJSON_AddStringToObject(screen->gpu_roof, "name", "your GPU, as measured");
    cJSON_AddNumberToObject(screen->gpu_roof, "peak_flops", report->peak_flop_rate);
    cJSON_AddNumberToObject(screen->gpu_roof, "bandwidth", report->peak_byte_rate);
    cJSON_AddNumberToObject(screen->gpu_roof, "bytes", narrow ? 2 : 4);
}

static void lab_run_on_gpu(LabScreen *screen)
{
    task_gpu(&screen->view, screen->lab, screen->file_name, screen->source, on_gpu);
}

static void on_provided(View *view, Report *report)
{
    report_free(report);
    lab_run_the_rest((LabScreen *)view);
}

static void on_profiled(View *view, Profile *profile, const Scoreboard *board)
{
    LabScreen *screen = (LabScreen *)view;
    screen->profile = profile;
    screen->board = *board;
    lab_drop_listing(screen);
    lab_run_the_rest(screen);
}

static void on_drawn(View *view, Scene *scene)
{
    LabScreen *screen = (LabScreen *)view;
    screen->is_drawn = TRUE;
    screen->scene = scene;
    if (scene)
        screen->focus = focus_start(scene);
    lab_run_the_rest(screen);
}

static void on_measured(View *view, guint part, const Probe *probe)
{
    attempt_set_measured(((LabScreen *)view)->predictions, part, probe);
    lab_run_the_rest((LabScreen *)view);
}

/* NULL if every prediction that was made has been measured. */
static const Part *unmeasured_prediction(const LabScreen *screen)
{
    const Attempt *predictions = screen->predictions;
    for (guint i = 0; i < predictions->question->n_parts && !screen->item->assessed; i++)
        if (predictions->question->parts[i].has_probe && predictions->parts[i].typed &&
            isnan(predictions->parts[i].measured) && !predictions->parts[i].times)
            return &predictions->question->parts[i];
    return NULL;
}

/* After a right result, starts the next thing to show beside it: its predicted time, the provided
 * kernel, a measurement of the learner's prediction, or the GPU. Each of those calls this again
 * when it ends. A puzzle has its picture instead, whatever the result. */
static void lab_run_the_rest(LabScreen *screen)
{
    View *view = &screen->view;
    if (!screen->report || view->job)
        return;
    const gboolean right = report_is_right(screen->report);
    if (screen->lab->is_puzzle) {
        if (!screen->is_drawn && screen->report->verdict != VERDICT_COMPILE_ERROR)
            task_scene(view, screen->lab, screen->source, screen->report, on_drawn);
        else if (right && unmeasured_prediction(screen))
            task_measure(view, unmeasured_prediction(screen), on_measured);
        return;
    }
    g_autofree char *provided = runs_provided_id(screen->item->id);
    if (right && !screen->profile)
        task_profile(view, screen->item, screen->file_id, screen->source, on_profiled);
    else if (right && lab_shows_provided(screen) &&
             !runs_last(view->app->study, provided, screen->lab->solution))
        task_check(view, screen->lab, provided, screen->lab->solution,
                   "Running the provided kernel", on_provided);
    else if (right && unmeasured_prediction(screen))
        task_measure(view, unmeasured_prediction(screen), on_measured);
    else if (!screen->gpu && report_allows_gpu(screen->report) && gpu_present())
        lab_run_on_gpu(screen);
}

/* ---- Keys ---- */

static void open_file(App *app, const Item *item, const char *variant, gboolean provided);

static void edit(LabScreen *screen)
{
    g_autoptr(GError) error = NULL;
    App *app = screen->view.app;
    job_cancel(&screen->view);
    study_save_notes(app->study, NULL);
    g_autoptr(GArray) files = gather_files(screen->source);
    guint line = (guint)MAX(screen->line, 1);
    const char *header = gather_place(files, &line)->name;
    g_autofree char *folder = g_path_get_dirname(screen->path);
    g_autofree char *path =
        *header ? g_build_filename(folder, header, NULL) : g_strdup(screen->path);
    const gboolean edited = terminal_edit(path, line > 1 ? line : 0, &error);
    if (lab_reread(screen) || (edited && !screen->report))
        lab_run(screen);
    if (!edited)
        app_fail(app, error);
}

static void jump_to_finding(LabScreen *screen, int index)
{
    screen->finding = index;
    screen->line = (int)((const Finding *)screen->report->findings->pdata[index])->line;
    screen->tab = LAB_SOURCE;
    screen->follow = TRUE;
}

/* The next finding that has a line, going round; -1 if none has. */
static int find_finding(const LabScreen *screen, int direction)
{
    const int count =
        screen->report ? (int)MIN(screen->report->findings->len, REPORT_FINDINGS_ON_SCREEN) : 0;
    for (int step = 1; step <= count; step++) {
        const int index =
            (MAX(screen->finding, -(direction > 0)) + direction * step + count) % count;
        if (((const Finding *)screen->report->findings->pdata[index])->line)
            return index;
    }
    return -1;
}

static void show_hint(LabScreen *screen)
{
    screen->hints = MIN(screen->hints + 1, question_hint_count(screen->predictions->question));
    study_set_note(screen->view.app->study, "hints", screen->item->id,
                   cJSON_CreateNumber(screen->hints));
    screen->tab = LAB_TASK;
    screen->follow_hint = TRUE;
}

/* A faulty kernel is traced at the shape that fails, if that is small and lets it start. */
static void trace(LabScreen *screen, RecordingReady ready)
{
    Subject subject = { .lab = screen->lab, .source = screen->source };
    const DebugAim aim = debug_aim(screen->lab, screen->report, 0);
    if (aim.shape.n_sizes && aim.kind != VERDICT_BAD_LAUNCH &&
        shape_compare(&aim.shape, &screen->lab->goal_shape) <= 0)
        subject.shape = aim.shape;
    recording_start(&screen->view, &subject, SUBJECT_OWN_BLOCK, (guint)screen->line, ready);
}

static void on_debuggable(View *view, Debuggee *debuggee)
{
    LabScreen *screen = (LabScreen *)view;
    if (debuggee->first_finding < 0 && !debuggee->why)
        debuggee_start_at_launch(debuggee, NULL, (uint32_t)screen->line);
    debugger_open(view->app, debuggee);
}

/* The finding to debug is the one that was jumped to, or else one on the cursor's line, or else the
 * verdict's own. */
static guint finding_to_debug(const LabScreen *screen)
{
    const GPtrArray *findings = screen->report->findings;
    if (screen->finding >= 0 &&
        (int)((Finding *)findings->pdata[screen->finding])->line == screen->line)
        return (guint)screen->finding;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if ((int)finding->line == screen->line && finding->kind != VERDICT_COMPILE_ERROR)
            return i;
    }
    return report_is_right(screen->report) ? findings->len : 0;
}

static void debug(LabScreen *screen)
{
    const DebugAim aim = screen->report
                             ? debug_aim(screen->lab, screen->report, finding_to_debug(screen))
                             : (DebugAim){ 0 };
    screen->has_debugged = TRUE;
    task_debug(&screen->view, screen->lab, screen->source, screen->report ? &aim : NULL,
               screen->scene &&
                       (screen->scene->verdict != VERDICT_PASS || report_is_right(screen->report))
                   ? &screen->scene->shape
                   : NULL,
               on_debuggable);
}

static void open_occupancy(const LabScreen *screen)
{
    g_autoptr(cJSON) settings = cJSON_CreateObject();
    const Resources *used = screen->report ? &screen->report->resources : NULL;
    cJSON_AddStringToObject(settings, "device", screen->lab->device);
    if (used && used->device) {
        cJSON_AddNumberToObject(settings, "threads", used->block_threads);
        cJSON_AddNumberToObject(settings, "regs", used->registers);
        cJSON_AddNumberToObject(settings, "smem", used->shared_bytes);
    }
    occupancy_open(screen->view.app, settings);
}

static void open_roofline(const LabScreen *screen)
{
    g_autoptr(cJSON) predicted = cJSON_CreateObject();
    cJSON_AddStringToObject(predicted, "device", PROFILE_DEVICE);
    roofline_open(screen->view.app, screen->gpu_roof ? screen->gpu_roof : predicted);
}

static void open_profile(const LabScreen *screen)
{
    g_autofree char *title = g_strconcat(screen->file_name, " › Profile", NULL);
    Document *document = document_new();
    lab_write_profile(document, screen, (ReportView){ .on_screen = true, .lab = screen->lab },
                      TRUE);
    reader_open(screen->view.app, title, document);
}

static void picture_chosen(View *view, guint choice)
{
    static const RecordingReady traced[] = { warps_open, accesses_open, phases_open };
    LabScreen *screen = (LabScreen *)view;
    if (choice < G_N_ELEMENTS(traced))
        trace(screen, traced[choice]);
    else if (choice == G_N_ELEMENTS(traced))
        open_occupancy(screen);
    else if (choice == G_N_ELEMENTS(traced) + 1)
        open_roofline(screen);
    else
        picture_open(view, screen->predictions->question, NULL);
}

static void offer_pictures(LabScreen *screen)
{
    const char *const choices[] = {
        "Warps       step through it, lane by lane",
        "Memory      its lanes onto sectors and banks",
        "Barriers    how long its warps wait",
        "Occupancy   with its threads, registers and shared memory",
        "Roofline    where it lies among your kernels",
        picture_exists(screen->predictions->question) ? "The lesson's picture" : NULL,
        NULL,
    };
    menu_open(&screen->view, "Pictures of this kernel", NULL, choices, picture_chosen);
}

static void reset_chosen(View *view, guint choice)
{
    LabScreen *screen = (LabScreen *)view;
    g_autoptr(GError) error = NULL;
    g_autofree char *backup = NULL;
    if (choice == 0)
        return;
    if (!labfile_reset(study_workspace(view->app->study), screen->item->id, screen->lab->starter,
                       &backup, &error))
        app_fail(view->app, error);
    else if (backup)
        app_notice(view->app, INK_GOOD, "Back to the starter. Your file is kept as %s", backup);
}

static void provided_chosen(View *view, guint choice)
{
    if (choice == 1)
        open_file(view->app, ((LabScreen *)view)->item, NULL, TRUE);
}

static gboolean has_passed(const LabScreen *screen)
{
    return screen->report && screen->report->verdict == VERDICT_PASS;
}

static void offer_provided(LabScreen *screen)
{
    static const char *const choices[] = { "Keep trying", "Show it", NULL };
    if (has_passed(screen))
        provided_chosen(&screen->view, 1);
    else
        menu_open(&screen->view, "The provided kernel",
                  "It solves this lab. The hints (h) give less away.", choices, provided_chosen);
}

static void move_around(LabScreen *screen, int action)
{
    const int screenful = MAX(screen->view.panes[LAB_SOURCE].area.height - 2, 1);
    const int steps[] = { 1, -1, screenful, -screenful, -G_MAXINT / 2, G_MAXINT / 2 };
    if (action <= LAB_LAST) {
        const int last = screen->line_rows ? (int)screen->line_rows->len - 1 : screen->line;
        screen->line = CLAMP(screen->line + steps[action], 1, last);
        screen->follow = TRUE;
    } else if (action <= LAB_SHOW_RESULT) {
        screen->tab = (LabTab)(action - LAB_SHOW_TASK);
    } else {
        screen->tab = (screen->tab + (action == LAB_NEXT_TAB ? 1 : LAB_TABS - 1)) % LAB_TABS;
    }
    screen->view.focus = (int)screen->tab;
}

static void open_another_screen(LabScreen *screen, int action)
{
    static const char *const reset_choices[] = { "Keep my file", "Reset it", NULL };
    App *app = screen->view.app;
    if (action == LAB_PREDICT)
        question_screen_open(app, screen->item);
    else if (action == LAB_DEBUG)
        debug(screen);
    else if (action == LAB_PROFILE)
        open_profile(screen);
    else if (action == LAB_PICTURES)
        offer_pictures(screen);
    else if (action == LAB_WARPS || action == LAB_MEMORY)
        trace(screen, action == LAB_WARPS ? warps_open : accesses_open);
    else if (action == LAB_VARIANTS)
        variants_open(app, screen->item);
    else if (action == LAB_PROVIDED)
        offer_provided(screen);
    else if (action == LAB_RESET)
        menu_open(&screen->view, "Reset", "Go back to the starter? Your file is kept as a backup.",
                  reset_choices, reset_chosen);
    else if (action == LAB_LESSON)
        lesson_open(app, screen->item);
    else
        route_next(app, screen->item);
}

void lab_update(View *view, int action)
{
    LabScreen *screen = (LabScreen *)view;
    if (action < LAB_EDIT) {
        move_around(screen, action);
    } else if (action == LAB_EDIT) {
        edit(screen);
    } else if (action == LAB_RUN) {
        lab_reread(screen);
        lab_run(screen);
    } else if (action == LAB_GPU) {
        screen->tab = LAB_RESULT;
        lab_run_on_gpu(screen);
    } else if (action == LAB_NEXT_FINDING || action == LAB_PREVIOUS_FINDING) {
        jump_to_finding(screen, find_finding(screen, action == LAB_NEXT_FINDING ? 1 : -1));
    } else if (action == LAB_HINT) {
        show_hint(screen);
    } else if (action == LAB_COUNTERS) {
        screen->bare = !screen->bare;
        screen->follow = TRUE;
        lab_drop_listing(screen);
    } else {
        open_another_screen(screen, action);
    }
}

gboolean lab_offers(const View *view, int action)
{
    const LabScreen *screen = (const LabScreen *)view;
    switch (action) {
    case LAB_EDIT:
        return screen->path != NULL;
    case LAB_DEBUG:
        return !screen->unreadable &&
               (!screen->report || screen->report->verdict != VERDICT_COMPILE_ERROR);
    case LAB_PROFILE:
        return lab_prediction(screen) != NULL;
    case LAB_GPU:
        return report_allows_gpu(screen->report);
    case LAB_NEXT_FINDING:
    case LAB_PREVIOUS_FINDING:
        return find_finding(screen, 1) >= 0;
    case LAB_HINT:
        return screen->is_own && !screen->item->assessed &&
               question_hint_count(screen->predictions->question) > 0;
    case LAB_PREDICT:
        return screen->is_own && screen->item->n_parts > 0;
    case LAB_PROVIDED:
        return screen->is_own && lab_shows_provided(screen);
    case LAB_RESET:
        return screen->is_own && screen->lab->starter;
    case LAB_VARIANTS:
        return screen->is_own;
    case LAB_GO_ON:
        return screen->is_own && has_passed(screen);
    default:
        return action > LAB_LAST || screen->tab == LAB_SOURCE;
    }
}

const char *lab_caption(const View *view, int action)
{
    const LabScreen *screen = (const LabScreen *)view;
    if (action == LAB_HINT)
        return has_passed(screen) ? NULL : "hint";
    if (action == LAB_PREDICT && attempt_count_settled(screen->predictions) < screen->item->n_parts)
        return "predict";
    return NULL;
}

void lab_click(View *view, int tag)
{
    LabScreen *screen = (LabScreen *)view;
    if (tag >= LAB_TAG_LINE) {
        screen->line = tag - LAB_TAG_LINE;
        screen->tab = LAB_SOURCE;
    } else if (tag < LAB_TAG_TAB + LAB_TABS) {
        screen->tab = (LabTab)(tag - LAB_TAG_TAB);
    } else if (screen->report && (guint)(tag - LAB_TAG_FINDING) < screen->report->findings->len) {
        jump_to_finding(screen, tag - LAB_TAG_FINDING);
    }
}

void lab_refresh(View *view)
{
    LabScreen *screen = (LabScreen *)view;
    attempt_reload(screen->predictions);
    if (screen->is_own)
        route_remember(view->app, PLACE_LAB, screen->item->id);
    if (lab_reread(screen))
        lab_run(screen);
    lab_take_stock(screen);
    if (screen->has_debugged && !screen->profile)
        lab_run_the_rest(screen); /* which opening the debugger may have interrupted */
}

void lab_clear(View *view)
{
    LabScreen *screen = (LabScreen *)view;
    lab_drop_listing(screen);
    attempt_free(screen->predictions);
    g_clear_pointer(&screen->report, report_free);
    profile_free(screen->profile);
    scene_free(screen->scene);
    g_free(screen->lesson);
    g_free(screen->file_id);
    g_free(screen->file_name);
    g_free(screen->path);
    g_free(screen->source);
    g_clear_error(&screen->unreadable);
    document_free(screen->gpu);
    cJSON_Delete(screen->gpu_roof);
}

static const Binding lab_keys[] = {
    { "Enter ^N", LAB_GO_ON, "go on with the course", "go on", NULL },
    { "e", LAB_EDIT, "edit the file in $VISUAL or $EDITOR, at the cursor's line", "edit", NULL },
    { "r ^R F5", LAB_RUN, "compile, check and measure it", "run", NULL },
    { "d", LAB_DEBUG, "debug it: at the finding, or else from the cursor's line", "debug", NULL },
    { "n", LAB_NEXT_FINDING, "jump to the next finding", "finding", NULL },
    { "N", LAB_PREVIOUS_FINDING, "the finding before", NULL, NULL },
    { "h ^T", LAB_HINT, "a hint, then a stronger one", NULL, NULL },
    { "a", LAB_PREDICT, "answer the predictions", NULL, NULL },
    { "t", LAB_PROFILE, "where its time goes: the whole profile", "time", NULL },
    { "p ^P", LAB_PICTURES, "pictures of this kernel", "pictures", NULL },
    { "v", LAB_VARIANTS, "named variants: copy a kernel, change it, compare", "variants", NULL },
    { "Tab Right", LAB_NEXT_TAB, "task, source, result", "switch", NULL },
    { "Shift-Tab Left", LAB_PREVIOUS_TAB, "the other way round", NULL, NULL },
    { "w", LAB_WARPS, "step through its warps, from the cursor's line", "warps", NULL },
    { "m", LAB_MEMORY, "that line's lanes onto sectors and banks", "memory", NULL },
    { "s ^O", LAB_PROVIDED, "the provided kernel", "solution", NULL },
    { "R", LAB_RESET, "go back to the starter, keeping a backup", "reset", NULL },
    { "L ^L", LAB_LESSON, "the lesson", "lesson", NULL },
    { "u", LAB_GPU, "run it on the GPU; automatic if there is one", NULL, NULL },
    { "c", LAB_COUNTERS, "hide or show the counters in the margin", NULL, NULL },
    { "1", LAB_SHOW_TASK, "the task", NULL, NULL },
    { "2", LAB_SHOW_SOURCE, "the source", NULL, NULL },
    { "3", LAB_SHOW_RESULT, "the result", NULL, NULL },
    { "Down j", LAB_DOWN, "the next line", NULL, NULL },
    { "Up k", LAB_UP, "the line above", NULL, NULL },
    { "PgDn Space ^F ^D", LAB_PAGE_DOWN, "a page down", NULL, NULL },
    { "PgUp ^B ^U", LAB_PAGE_UP, "a page up", NULL, NULL },
    { "Home g", LAB_FIRST, "the first line", NULL, NULL },
    { "End G", LAB_LAST, "the last line", NULL, NULL },
};

static const ViewOps lab_ops = {
    .about = "In the source's margin, `time` is the line's share of the predicted time, `instr` "
             "its share of all instructions, `lanes` how "
             "many of 32 are active, `sect` the sectors per global request, and `ways` the passes "
             "that shared memory takes for each that it needs. ! marks a poor figure.",
    VIEW_KEYS(lab_keys),
    .update = lab_update,
    .offers = lab_offers,
    .caption = lab_caption,
    .click = lab_click,
    .refresh = lab_refresh,
    .layout = lab_layout,
    .draw = lab_draw,
    .clear = lab_clear,
};

static char *find_file(Study *study, const Lab *lab, const char *variant, GError **error)
{
    if (variant)
        return labfile_path(study_workspace(study), lab->id, variant);
    return labfile_ensure(study_workspace(study), lab->id, lab->starter ? lab->starter : "", error);
}

/* A puzzle's starter marks the place with a comment on a line of its own, inside the kernel. */
static int line_to_fill_in(const char *source)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    for (int i = 0; lines[i]; i++)
        if (g_ascii_isspace(*lines[i]) && g_str_has_prefix(g_strchug(lines[i]), "//"))
            return i + 1;
    return 1;
}

static void open_file(App *app, const Item *item, const char *variant, gboolean provided)
{
    g_autoptr(GError) error = NULL;
    const Lab *lab = study_lab(app->study, item, &error);
    const Question *question = lab ? study_question(app->study, item, &error) : NULL;
    char *path = question && !provided ? find_file(app->study, lab, variant, &error) : NULL;
    if (!question || (!provided && !path)) {
        app_fail(app, error);
        return;
    }
    LabScreen *screen =
        view_open(app, lab->is_puzzle ? &puzzle_ops : &lab_ops, sizeof *screen, NULL);
    screen->item = item;
    screen->lab = lab;
    screen->hidden = report_hidden_figures(item->course, lab);
    screen->predictions = attempt_new(app->study, question, NULL);
    screen->path = path;
    screen->is_own = !variant && !provided;
    screen->file_id = provided ? runs_provided_id(item->id) : runs_file_id(item->id, variant);
    screen->file_name = g_path_get_basename(provided ? lab->solution_path : path);
    screen->source = g_strdup(provided ? lab->solution : "");
    screen->tab = provided ? LAB_SOURCE : LAB_TASK;
    screen->line = 1;
    const cJSON *hints = item->assessed ? NULL : study_note(app->study, "hints", item->id);
    screen->hints =
        hints ? (guint)CLAMP(hints->valueint, 0, (int)question_hint_count(question)) : 0;
    view_set_title(&screen->view, "%s › %s", item->title,
                   provided ? "the provided kernel" : screen->file_name);

    lab_reread(screen);
    if (lab->is_puzzle) {
        screen->lesson = item_lesson(item, NULL);
        screen->line = line_to_fill_in(screen->source);
    }
    if (!screen->is_own || screen->unreadable || lab->is_puzzle || !lab_is_unchanged(screen))
        lab_run(screen);
}

void lab_screen_open(App *app, const Item *item, const char *variant)
{
    open_file(app, item, variant, FALSE);
}
