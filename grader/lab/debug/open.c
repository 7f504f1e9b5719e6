#include "grader/lab/debug/open.h"

#include "base/error.h"
#include "grader/lab/check.h"
#include "grader/lab/spec/device.h"
#include "grader/lab/spec/shape.h"
#include "toolchain/defines.h"

#include <string.h>

/* In warp instructions under -G. An endless loop needs no more than enough to be seen. */
enum { DEBUG_BUDGET = 60000000, ENDLESS_BUDGET = 4000000 };

/* All that a subject points at. */
typedef struct {
    LaunchTarget target; /* without `cancel` */
    char *source, *about, *note;
    GStrv arguments;
    Build build, reference;
    const SimtFunction *kernel; /* of a launch that is given by hand */
    LabCase *lab_case;          /* otherwise */
} OpenedFile;

static void opened_free(gpointer data)
{
    OpenedFile *opened = data;
    lab_case_free(opened->lab_case);
    build_clear(&opened->build);
    build_clear(&opened->reference);
    g_strfreev(opened->arguments);
    g_free(opened->source);
    g_free(opened->about);
    g_free(opened->note);
    g_free(opened);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenedFile, opened_free)

static Runtime *replay(const SimtOptions *options, gpointer data)
{
    const OpenedFile *opened = data;
    if (opened->lab_case)
        return lab_case_replay(opened->lab_case, options);
    return target_run_kernel(&opened->target, opened->build.program, opened->kernel, options, NULL);
}

static gboolean refuse(const GPtrArray *findings, GError **error)
{
    const Finding *first = findings_winner(findings);
    if (first->line)
        return input_error(error, "the file cannot be run: line %u: %s", first->line,
                           first->message);
    return input_error(error, "the file cannot be run: %s", first->message);
}

static gboolean finish_build(Build *build, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    if (!build_finish(build, error))
        return FALSE;
    build_add_errors(build, findings);
    return build->program || refuse(findings, error);
}

/* ---- Which run shows the fault ---- */

static bool is_aimed_at(const Finding *finding, const DebugAim *aim)
{
    const Finding wanted = { .line = aim->line, .other_line = aim->other_line };
    return finding->kind == aim->kind && findings_share_lines(finding, &wanted);
}

/* How well a run shows what is aimed at. */
typedef enum { SHOWS_NOTHING, SHOWS_A_FAULT, SHOWS_THE_KIND, SHOWS_IT } FaultShowing;

static FaultShowing showing_of(const SimtRun *run, bool is_wrong, bool is_usual,
                               const DebugAim *aim)
{
    const GPtrArray *findings = simt_run_findings(run);
    const Verdict verdict = findings_verdict(findings);
    for (guint i = 0; i < findings->len; i++)
        if (is_aimed_at(findings->pdata[i], aim))
            return SHOWS_IT;
    /* Threads that contend under another schedule may use up the budget without being wrong. */
    if (verdict == VERDICT_PASS
            ? !is_wrong
            : !is_usual && verdict == VERDICT_LIMIT_EXCEEDED && !run->is_deadlocked)
        return SHOWS_NOTHING;
    if (aim->kind == VERDICT_PASS || !is_usual ||
        (verdict == VERDICT_PASS && aim->kind == VERDICT_WRONG_RESULT))
        return SHOWS_IT;
    return verdict == aim->kind ? SHOWS_THE_KIND : SHOWS_A_FAULT;
}

typedef struct {
    CaseRequest request;
    const DebugAim *aim;
    LabCase *best;
    FaultShowing showing;
    GError *failure; /* why the latest case could not be made */
} CaseSearch;

/* Returns whether another schedule might give another result. */
static bool try_case(CaseSearch *search)
{
    g_clear_error(&search->failure);
    g_autoptr(LabCase) tried = lab_case_new(&search->request, &search->failure);
    if (!tried)
        return false;
    g_autoptr(Runtime) runtime = lab_case_try(tried, NULL);
    const SimtRun *run = runtime_device(runtime);
    const bool is_wrong = lab_case_first_wrong(tried, &(uint64_t){ 0 }, &(uint64_t){ 0 });
    const FaultShowing showing = showing_of(
        run, is_wrong, search->request.options.schedule == SCHEDULE_IN_ORDER, search->aim);
    if (!search->best || showing > search->showing) {
        lab_case_free(search->best);
        search->best = g_steal_pointer(&tried);
        search->showing = showing;
    }
    return showing == SHOWS_NOTHING && simt_run_may_vary(run);
}

static void try_shape(CaseSearch *search, const Shape *shape)
{
    SimtSchedule *schedule = &search->request.options.schedule;
    search->request.shape = *shape;
    for (int is_whole = 1; is_whole >= 0 && search->showing < SHOWS_IT; is_whole--) {
        search->request.is_whole = is_whole;
        for (*schedule = SCHEDULE_IN_ORDER; try_case(search) && *schedule + 1 < SCHEDULE_COUNT;)
            ++*schedule;
    }
}

/* The report names the smallest shape with the verdict's fault. Any other finding is looked for on
 * the lab's small shapes. */
static void search_shapes(CaseSearch *search, const Shape *chosen)
{
    const Lab *lab = search->request.lab;
    const DebugAim *aim = search->aim;
    if (chosen || aim->shape.n_sizes)
        try_shape(search, chosen ? chosen : &aim->shape);
    if (chosen)
        return;
    for (guint i = 0; aim->kind != VERDICT_PASS && i < lab->small_shapes->len; i++)
        try_shape(search, &g_array_index(lab->small_shapes, Shape, i));
    if (search->showing == SHOWS_NOTHING) {
        g_clear_pointer(&search->best, lab_case_free);
        try_shape(search, target_usual_shape(lab));
    }
}

static char *note_on(const CaseSearch *search)
{
    if (search->best->request.options.schedule != SCHEDULE_IN_ORDER)
        return g_strdup("The warps and blocks run in another order here, as they may on a GPU, "
                        "because the fault shows only then.");
    if (search->showing > SHOWS_NOTHING || !search->aim->shape.n_sizes)
        return NULL;
    g_autofree char *words = lab_shape_words(search->request.lab, &search->aim->shape);
    return g_strdup_printf("The fault at %s does not show in a run that is small enough to step "
                           "through.",
                           words);
}

static gboolean build_reference(OpenedFile *opened, const LaunchTarget *target, GError **error)
{
    const LaunchTarget reference = { .source = target->lab->reference_source,
                                     .lab = target->lab,
                                     .cancel = target->cancel };
    g_autoptr(GPtrArray) findings = findings_new();
    if (!target_start_build(&reference, (CompileOptions){ .kind = COMPILE_DEBUG },
                            &opened->reference, error) ||
        !finish_build(&opened->reference, error))
        return FALSE;
    return target_find_solve(&reference, &opened->reference, findings, NULL) ||
           refuse(findings, error);
}

static gboolean open_lab(OpenedFile *opened, const LaunchTarget *target, const DebugAim *aim,
                         SimtOptions *options, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    if (!target_find_solve(target, &opened->build, findings, error))
        return findings_winner(findings)->line && refuse(findings, error);
    if (target->lab->reference_source && !build_reference(opened, target, error))
        return FALSE;
    CaseSearch search = { .request = { .lab = target->lab,
                                       .program = opened->build.program,
                                       .reference = opened->reference.program,
                                       .options = *options },
                          .aim = aim };
    search_shapes(&search, target->shape);
    opened->lab_case = search.best;
    if (!search.best) {
        g_propagate_error(error, search.failure);
        return FALSE;
    }
    g_clear_error(&search.failure);
    search.best->request.options.cancel = NULL;
    options->schedule = search.best->request.options.schedule;
    opened->about = lab_shape_words(target->lab, &search.best->request.shape);
    opened->note = note_on(&search);
    return TRUE;
}

static gboolean open_launch(OpenedFile *opened, const LaunchTarget *target, const DebugAim *aim,
                            SimtOptions *options, GError **error)
{
    opened->kernel = target_find_kernel(target, &opened->build, error);
    if (!opened->kernel)
        return FALSE;
    for (SimtOptions tried = *options; tried.schedule < SCHEDULE_COUNT; tried.schedule++) {
        g_autoptr(Runtime) runtime =
            target_run_kernel(target, opened->build.program, opened->kernel, &tried, error);
        if (!runtime)
            return FALSE;
        const SimtRun *run = runtime_device(runtime);
        const bool shows = showing_of(run, false, tried.schedule == SCHEDULE_IN_ORDER, aim);
        options->schedule = shows ? tried.schedule : options->schedule;
        if (shows || !simt_run_may_vary(run))
            break;
    }
    return TRUE;
}

/* ---- Opening ---- */

DebugAim debug_aim(const Lab *lab, const Report *report, guint finding)
{
    DebugAim aim = { 0 };
    const Finding *found =
        report && finding < report->findings->len ? report->findings->pdata[finding] : NULL;
    if (!found || found->kind == VERDICT_COMPILE_ERROR || found->kind == VERDICT_GOAL_MISSED)
        return aim;
    aim = (DebugAim){ .kind = found->kind, .line = found->line, .other_line = found->other_line };
    if (found->severity != SEVERITY_ERROR || found->kind != report->verdict ||
        !report->failing_shape || !lab_parse_shape(lab, report->failing_shape, &aim.shape, NULL))
        aim.shape.n_sizes = 0;
    return aim;
}

static gboolean find_aim(const LaunchTarget *target, DebugAim *aim, GError **error)
{
    g_auto(GStrv) defines = NULL;
    g_autofree char *text = defines_apply(target->source, target->defines, &defines, error);
    const CheckOptions options = { .defines = (const char *const *)defines,
                                   .cancel = target->cancel };
    g_autoptr(Report) report = text ? check_source(target->lab, text, &options, error) : NULL;
    if (report && report->verdict != VERDICT_PASS)
        *aim = debug_aim(target->lab, report, 0);
    return report != NULL;
}

static gboolean choose_start(Debuggee *debuggee, const LaunchTarget *target, const DebugAim *aim,
                             GError **error)
{
    for (guint i = debuggee->findings->len; i-- > 0;)
        if (is_aimed_at(debuggee->findings->pdata[i], aim))
            debuggee_start_at_finding(debuggee, i);
    const LogbookLaunch *launch =
        &g_array_index(debuggee->launches, LogbookLaunch, debuggee->start.launch);
    if (!target->lab || !target->kernel ||
        g_strcmp0(launch->kernel->source_name, target->kernel) == 0)
        return TRUE;
    return debuggee_start_at_launch(debuggee, target->kernel, 0) ||
           input_error(error, "solve launches no kernel called %s", target->kernel);
}

Debuggee *debug_open(const LaunchTarget *target, const DebugAim *aim, GError **error)
{
    g_autoptr(OpenedFile) opened = g_new0(OpenedFile, 1);
    opened->source = target_complete_source(target, target->source);
    opened->arguments = g_strdupv((char **)target->arguments);
    opened->target = (LaunchTarget){ .grid = target->grid,
                                     .block = target->block,
                                     .dynamic_shared = target->dynamic_shared,
                                     .arguments = (const char *const *)opened->arguments };
    DebugAim found = aim ? *aim : (DebugAim){ 0 };
    const Device *device = device_find(target->lab ? target->lab->device : "a100", error);
    if (!device ||
        !target_start_build(target, (CompileOptions){ .kind = COMPILE_DEBUG }, &opened->build,
                            error) ||
        !finish_build(&opened->build, error) ||
        (!aim && target->lab && !target->shape && !find_aim(target, &found, error)))
        return NULL;
    SimtOptions options = device_run_options(device);
    options.max_instructions = found.kind == VERDICT_LIMIT_EXCEEDED ? ENDLESS_BUDGET : DEBUG_BUDGET;
    options.cancel = target->cancel;
    if (!(target->lab ? open_lab : open_launch)(opened, target, &found, &options, error))
        return NULL;
    const DebugSubject subject = { opened->source,        opened->about, opened->note,
                                   opened->build.program, options,       replay,
                                   opened->lab_case,      opened,        opened_free };
    opened = NULL;
    g_autoptr(Debuggee) debuggee = debuggee_new(&subject, target->cancel, error);
    return debuggee && choose_start(debuggee, target, &found, error) ? g_steal_pointer(&debuggee)
                                                                     : NULL;
}
