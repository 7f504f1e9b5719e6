/* Moves the debugger to another moment. Within the block on screen that is a look-up. Any other
 * block is run first, as the view's job. */
#include "tui/debugger/debugger.h"

#include "base/error.h"

typedef struct {
    enum { TO_PLACE, TO_FINDING, TO_POINT, TO_BREAKPOINT } kind;
    RunPlace place; /* all kinds have its launch and its block */
    ProgramPoint point;
    int direction;
    GArray *breakpoints;

    Debuggee *debuggee;
    Logbook *logbook;
    uint32_t step, lanes; /* where a breakpoint has stopped, and for which lanes */
} Errand;

void travel_to_step(Debugger *debugger, uint32_t step)
{
    const LogbookStep *now = logbook_step(debugger->logbook, step);
    debugger->step = step;
    debugger->line = (int)now->line;
    debugger->follows = TRUE;
    if (!(now->live >> debugger->lane & 1))
        debugger->lane = first_lane(now->mask);
}

static gboolean has_block(const Debugger *debugger, RunPlace place)
{
    const Logbook *logbook = debugger->logbook;
    return logbook && logbook->request.launch == place.launch &&
           logbook->request.block == place.block;
}

gboolean travel_is_at(const Debugger *debugger, RunPlace place)
{
    return place.line && has_block(debugger, place) &&
           debugger_step(debugger)->warp == place.warp &&
           debugger_step(debugger)->number == place.step;
}

static void arrive_at_place(Debugger *debugger, RunPlace place)
{
    const uint32_t step = steps_find_place(debugger->logbook, place);
    debugger->lane = place.lane;
    travel_to_step(debugger, step);
    if (place.step != NO_STEP && place.line && !travel_is_at(debugger, place) &&
        debugger->logbook->is_cut)
        app_notice(
            debugger->view.app, INK_WARN,
            "The block runs too long to be kept whole. This is the nearest step that is kept.");
}

static void arrive(Debugger *debugger, const Errand *errand)
{
    if (errand->kind == TO_BREAKPOINT) {
        if (!(errand->lanes >> debugger->lane & 1))
            debugger->lane = first_lane(errand->lanes);
        travel_to_step(debugger, errand->step);
    } else if (errand->kind == TO_POINT) {
        const uint32_t step =
            steps_find_point(debugger->logbook, errand->place.warp, errand->point);
        if (step == NO_STEP)
            app_notice(debugger->view.app, INK_WARN,
                       "Warp %u has no step that is kept: the run %s.", errand->place.warp,
                       debugger->logbook->is_cut ? "is too long" : "stops before it starts");
        travel_to_step(debugger, step == NO_STEP
                                     ? MIN(debugger->step, debugger->logbook->steps->len - 1)
                                     : step);
    } else {
        arrive_at_place(debugger, errand->place);
    }
    if (errand->kind == TO_FINDING)
        debugger->rival =
            steps_to_rival(debugger->logbook, debugger_finding(debugger), debugger->step);
}

static gboolean record(Errand *errand, const gint *cancel, GError **error)
{
    g_clear_pointer(&errand->logbook, logbook_free);
    errand->logbook =
        debuggee_record(errand->debuggee, errand->place.launch, errand->place.block, cancel, error);
    return errand->logbook != NULL;
}

static gboolean report_no_stop(const Errand *errand, GError **error)
{
    return input_error(error, "Nothing stops it %s in this launch.",
                       errand->direction > 0 ? "later" : "earlier");
}

static gboolean errand_work(Job *job, gpointer data, GError **error)
{
    Errand *errand = data;
    if (errand->kind != TO_BREAKPOINT)
        return record(errand, job_cancel_flag(job), error);
    const uint64_t count = dim3_volume(
        g_array_index(errand->debuggee->launches, LogbookLaunch, errand->place.launch).grid);
    while ((errand->place.block += (uint64_t)(int64_t)errand->direction) < count) {
        g_autofree char *step = g_strdup_printf("block %" G_GUINT64_FORMAT, errand->place.block);
        job_progress(step, 0, 0, job);
        if (!record(errand, job_cancel_flag(job), NULL))
            break;
        errand->step = steps_to_breakpoint(errand->logbook, NO_STEP, errand->direction,
                                           errand->breakpoints, &errand->lanes);
        if (errand->step != NO_STEP)
            return TRUE;
    }
    return report_no_stop(errand, error);
}

static void errand_done(View *view, gpointer data, const GError *error)
{
    Debugger *debugger = (Debugger *)view;
    Errand *errand = data;
    if (error) {
        app_notice(view->app, INK_WARN, "%c%s", g_ascii_toupper(*error->message),
                   error->message + 1);
        return;
    }
    logbook_free(debugger->logbook);
    debugger->logbook = g_steal_pointer(&errand->logbook);
    arrive(debugger, errand);
}

static void errand_free(gpointer data)
{
    Errand *errand = data;
    logbook_free(errand->logbook);
    g_clear_pointer(&errand->breakpoints, g_array_unref);
    debuggee_unref(errand->debuggee);
    g_free(errand);
}

static void set_out(Debugger *debugger, Errand errand)
{
    static const JobOps ops = { errand_work, errand_done, errand_free };
    errand.debuggee = debuggee_ref(debugger->debuggee);
    job_start(&debugger->view, &ops, g_memdup2(&errand, sizeof errand),
              errand.kind == TO_BREAKPOINT ? "Searching" : "Running the block");
}

static void travel(Debugger *debugger, const Errand *errand)
{
    job_cancel(&debugger->view);
    if (has_block(debugger, errand->place))
        arrive(debugger, errand);
    else
        set_out(debugger, *errand);
}

void travel_to_place(Debugger *debugger, RunPlace place)
{
    travel(debugger, &(Errand){ TO_PLACE, .place = place });
}

void travel_to_finding(Debugger *debugger, guint index)
{
    const Finding *finding = debugger->debuggee->findings->pdata[index];
    RunPlace place = g_array_index(debugger->debuggee->places, RunPlace, index);
    if (!place.line) {
        place = debugger->debuggee->start;
        place.step = NO_STEP;
        place.line = finding->line;
    }
    debugger->finding = (int)index;
    debugger->rival = (RunPlace){ 0 };
    g_clear_pointer(&debugger->why, why_free);
    if (finding->facts.address)
        debugger->cell =
            (CellAddress){ finding->facts.address, (uint64_t)MAX(finding->facts.offset, 0) };
    travel(debugger, &(Errand){ TO_FINDING, .place = place });
}

void travel_sideways(Debugger *debugger, uint32_t launch, uint64_t block, uint32_t warp)
{
    travel(debugger, &(Errand){ TO_POINT,
                                { .launch = launch, .block = block, .warp = (uint8_t)warp },
                                .point = steps_point(debugger->logbook, debugger->step) });
}

void travel_to_breakpoint(Debugger *debugger, const GArray *breakpoints, int direction)
{
    const LogbookRequest *request = &debugger->logbook->request;
    Errand errand = { TO_BREAKPOINT,
                      { .launch = request->launch, .block = request->block },
                      .direction = direction };
    errand.step = steps_to_breakpoint(debugger->logbook, debugger->step, direction, breakpoints,
                                      &errand.lanes);
    if (errand.step != NO_STEP) {
        travel(debugger, &errand);
        return;
    }
    errand.breakpoints = breakpoints_copy(breakpoints);
    set_out(debugger, errand);
}
