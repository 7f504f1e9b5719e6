#include "grader/lab/debug/debug.h"

#include "base/error.h"
#include "grader/lab/build.h"
#include "grader/lab/debug/values.h"

/* Two logbooks exist while one replaces the other, and a lineage may too. */
enum { LOGBOOK_BYTES = 64 << 20 };

static void debuggee_clear(gpointer data)
{
    Debuggee *debuggee = data;
    g_clear_pointer(&debuggee->launches, g_array_unref);
    g_ptr_array_unref(debuggee->findings);
    g_array_unref(debuggee->places);
    why_free(debuggee->why);
    lineage_free(debuggee->lineage);
    g_mutex_clear(&debuggee->lock);
    if (debuggee->subject.free_data)
        debuggee->subject.free_data(debuggee->subject.data);
}

Debuggee *debuggee_ref(Debuggee *debuggee)
{
    return g_atomic_rc_box_acquire(debuggee);
}

void debuggee_unref(Debuggee *debuggee)
{
    if (debuggee)
        g_atomic_rc_box_release_full(debuggee, debuggee_clear);
}

static Runtime *replay(const Debuggee *debuggee, SimtWatcher *watcher, const gint *cancel)
{
    SimtOptions options = debuggee->subject.options;
    options.watcher = watcher;
    options.cancel = cancel;
    return debuggee->subject.replay(&options, debuggee->subject.data);
}

static int finding_rank(const Finding *finding, Verdict verdict)
{
    return finding->severity != SEVERITY_ERROR ? 2 : finding->kind != verdict;
}

static void take_findings(Debuggee *debuggee, const Logbook *survey, const SimtRun *run)
{
    const GPtrArray *findings = simt_run_findings(run);
    const Verdict verdict = findings_verdict(findings);
    for (int rank = 0; rank <= 2; rank++) {
        for (guint i = 0; i < findings->len; i++) {
            const Finding *finding = findings->pdata[i];
            if (finding_rank(finding, verdict) != rank)
                continue;
            Finding *copy = findings_add(debuggee->findings, finding->kind, finding->severity,
                                         finding->line, finding->advice, "%s", finding->message);
            copy->other_line = finding->other_line;
            copy->facts = finding->facts;
            const RunPlace place = logbook_finding_place(survey, run, i);
            g_array_append_val(debuggee->places, place);
        }
    }
}

static gboolean survey(Debuggee *debuggee, const gint *cancel, GError **error)
{
    g_autoptr(Logbook) logbook = logbook_new(&(LogbookRequest){ .launch = NO_LAUNCH });
    g_autoptr(Runtime) runtime = replay(debuggee, &logbook->watcher, cancel);
    take_findings(debuggee, logbook, runtime_device(runtime));
    debuggee->launches = g_array_ref(logbook->launches);
    const Finding *obstacle = findings_winner(debuggee->findings);
    if (was_cancelled(cancel, error))
        return FALSE;
    return debuggee_start_at_launch(debuggee, NULL, 0) ||
           input_error(error, "there is nothing to step through: %s",
                       obstacle ? obstacle->message : "no kernel is launched");
}

bool debuggee_start_at_launch(Debuggee *debuggee, const char *kernel, uint32_t line)
{
    uint64_t most = 0;
    for (guint i = 0; i < debuggee->launches->len; i++) {
        const LogbookLaunch *launch = &g_array_index(debuggee->launches, LogbookLaunch, i);
        if (launch->n_steps <= most ||
            (kernel && g_strcmp0(launch->kernel->source_name, kernel) != 0) ||
            (line && !launch_has_line(launch, line)))
            continue;
        most = launch->n_steps;
        debuggee->start = (RunPlace){ .launch = i, .step = NO_STEP, .line = line };
        debuggee->first_finding = -1;
    }
    return most > 0;
}

void debuggee_start_at_finding(Debuggee *debuggee, guint index)
{
    const RunPlace place = g_array_index(debuggee->places, RunPlace, index);
    debuggee->first_finding = (int)index;
    if (place.line)
        debuggee->start = place;
}

gboolean debuggee_start_at_block(Debuggee *debuggee, uint64_t block, GError **error)
{
    RunPlace *start = &debuggee->start;
    const uint64_t count =
        dim3_volume(g_array_index(debuggee->launches, LogbookLaunch, start->launch).grid);
    if (block >= count)
        return input_error(error, "the blocks are numbered 0 to %" G_GUINT64_FORMAT, count - 1);
    if (block != start->block) {
        *start = (RunPlace){ .block = block, .launch = start->launch, .step = NO_STEP };
        debuggee->first_finding = -1;
    }
    return TRUE;
}

Debuggee *debuggee_new(const DebugSubject *subject, const gint *cancel, GError **error)
{
    g_autoptr(Debuggee) debuggee = g_atomic_rc_box_new0(Debuggee);
    debuggee->subject = *subject;
    debuggee->findings = findings_new();
    debuggee->places = g_array_new(FALSE, FALSE, sizeof(RunPlace));
    g_mutex_init(&debuggee->lock);
    if (!survey(debuggee, cancel, error))
        return NULL;
    uint64_t base, offset;
    if (findings_winner(debuggee->findings)) {
        debuggee_start_at_finding(debuggee, 0);
    } else if (subject->answers && lab_case_first_wrong(subject->answers, &base, &offset)) {
        debuggee->why = debuggee_explain(debuggee, base, offset, cancel, error);
        if (!debuggee->why)
            return NULL;
        const WhyFact *fact = why_main_fact(debuggee->why);
        debuggee->start = fact ? fact->place : debuggee->start;
    }
    return g_steal_pointer(&debuggee);
}

/* A lab knows what its buffers hold, whatever the kernel's pointers to them are declared as. */
static void use_lab_types(Logbook *logbook, const LabCase *answers)
{
    for (guint i = 0; i < logbook->arrays->len; i++) {
        LogbookArray *kept = logbook->arrays->pdata[i];
        const CaseBuffer *buffer = lab_case_buffer_at(answers, kept->array.base);
        if (buffer)
            kept->type = value_type_of_element(buffer->argument->parameter->type);
    }
}

Logbook *debuggee_record(Debuggee *debuggee, uint32_t launch, uint64_t block, const gint *cancel,
                         GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&debuggee->lock);
    g_autoptr(Logbook) logbook =
        logbook_new(&(LogbookRequest){ launch, block, LOGBOOK_BYTES, false });
    runtime_free(replay(debuggee, &logbook->watcher, cancel));
    if (was_cancelled(cancel, error))
        return NULL;
    if (logbook->steps->len == 0) {
        input_error(error, "the run %s block %" G_GUINT64_FORMAT ".",
                    findings_winner(debuggee->findings) ? "stops at a fault before it reaches"
                                                        : "takes no step in",
                    block);
        return NULL;
    }
    if (debuggee->subject.answers)
        use_lab_types(logbook, debuggee->subject.answers);
    return g_steal_pointer(&logbook);
}

Why *debuggee_explain(Debuggee *debuggee, uint64_t base, uint64_t offset, const gint *cancel,
                      GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&debuggee->lock);
    if (!debuggee->lineage) {
        g_autoptr(Lineage) lineage = lineage_new();
        g_autoptr(Runtime) runtime = replay(debuggee, &lineage->watcher, cancel);
        if (was_cancelled(cancel, error))
            return NULL;
        lineage->was_cut_short = !simt_run_finished(runtime_device(runtime));
        debuggee->lineage = g_steal_pointer(&lineage);
    }
    return why_explain(debuggee->lineage, debuggee->subject.answers, base, offset, cancel);
}
