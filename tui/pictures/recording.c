#include "tui/pictures/pictures.h"

#include "base/document/page.h"
#include "base/error.h"
#include "grader/lab/trace/probe.h"
#include "tui/app/app.h"
#include "tui/pictures/explorer.h"
#include "workspace/answers.h"

typedef struct {
    Recording *recording;
    guint64 block;
    guint line;
    RecordingReady ready;
} RecordingTask;

Subject subject_copy(const Subject *subject)
{
    if (!subject)
        return (Subject){ 0 };
    return (Subject){ cJSON_Duplicate(subject->probe, TRUE), subject->course_dir, subject->lab,
                      g_strdup(subject->source), subject->shape };
}

void subject_clear(Subject *subject)
{
    cJSON_Delete(subject->probe);
    g_free(subject->source);
}

Recording *recording_ref(Recording *recording)
{
    return g_rc_box_acquire(recording);
}

static void recording_clear(gpointer data)
{
    Recording *recording = data;
    subject_clear(&recording->subject);
    g_clear_pointer(&recording->trace, trace_free);
    page_free(recording->source);
}

void recording_unref(Recording *recording)
{
    g_rc_box_release_full(recording, recording_clear);
}

/* A probe may count just one warp or trip; the pictures give totals over them all. */
static void widen_probe(cJSON *probe, guint64 block)
{
    static const char *const filters[] = { "in_block", "warp", "visit", "phase" };
    const double shown = block == SUBJECT_OWN_BLOCK
                             ? setting_number(probe, "in_block", 0, 0, G_MAXINT)
                             : (double)block;
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(probe, filters[i]);
    json_put(probe, "shown_block", cJSON_CreateNumber(shown));
    json_put(probe, "measure", cJSON_CreateString("warps"));
}

static gboolean trace_probe(Job *job, RecordingTask *task, GError **error)
{
    Recording *recording = task->recording;
    Subject *subject = &recording->subject;
    widen_probe(subject->probe, task->block);
    g_autoptr(Probe) probe =
        probe_run(subject->probe, subject->course_dir, job_cancel_flag(job), error);
    if (!probe)
        return FALSE;
    recording->trace = g_steal_pointer(&probe->trace);
    recording->source = page_of_cuda(probe->source);
    task->line = task->line ? task->line : probe->line;
    return TRUE;
}

static gboolean trace_lab(Job *job, const RecordingTask *task, GError **error)
{
    Recording *recording = task->recording;
    const TraceRequest request = {
        .target = { .source = recording->subject.source,
                    .lab = recording->subject.lab,
                    .shape = recording->subject.shape.n_sizes ? &recording->subject.shape : NULL,
                    .cancel = job_cancel_flag(job) },
        .shown_block = task->block == SUBJECT_OWN_BLOCK ? 0 : task->block,
    };
    recording->trace = trace_run(&request, error);
    recording->source = page_of_cuda(request.target.source);
    return recording->trace != NULL;
}

static gboolean trace_work(Job *job, gpointer data, GError **error)
{
    RecordingTask *task = data;
    if (!(task->recording->subject.probe ? trace_probe(job, task, error)
                                         : trace_lab(job, task, error)))
        return FALSE;
    const Trace *trace = task->recording->trace;
    for (guint i = 0; trace->steps && i < trace->steps->len; i++)
        if (recording_step(task->recording, i)->kind == SIMT_EVENT_LINE)
            return TRUE;
    const Finding *finding = trace->findings->len ? trace->findings->pdata[0] : NULL;
    return input_error(error, "There is nothing to step through: %s",
                       finding ? finding->message : "the kernel ran no line");
}

static void trace_done(View *view, gpointer data, const GError *error)
{
    const RecordingTask *task = data;
    if (error)
        app_fail(view->app, error);
    else if (app_top(view->app) == view)
        task->ready(view, task->recording, task->line);
}

static void task_free(gpointer data)
{
    recording_unref(((RecordingTask *)data)->recording);
    g_free(data);
}

void recording_start(View *owner, const Subject *subject, guint64 block, guint line,
                     RecordingReady ready)
{
    static const JobOps ops = { trace_work, trace_done, task_free };
    RecordingTask *task = g_new(RecordingTask, 1);
    *task = (RecordingTask){ g_rc_box_new0(Recording), block, line, ready };
    task->recording->subject = subject_copy(subject);
    job_start(owner, &ops, task, "Tracing the kernel");
}

void recording_add_line(const Recording *recording, Page *page, guint line, gboolean current)
{
    Rich *row = page_line(page);
    rich_addf(row, current ? INK_ACCENT | INK_BOLD | INK_REVERSE : INK_FAINT, "%s%3u",
              current ? "▸" : " ", line);
    rich_add(row, INK_PLAIN, " ");
    const int start = rich_width(row);
    if (line >= 1 && (int)line <= page_height(recording->source))
        rich_append(row, page_at(recording->source, (int)line - 1));
    rich_fit(row, page->width);
    rich_mark(row, start, current ? INK_BOLD : 0);
}

void recording_title(const Recording *recording, View *view, const char *picture)
{
    const Trace *trace = recording->trace;
    view_set_title(view, "%s › %s%s%s", picture, trace->kernel, trace->shape ? " at " : "",
                   trace->shape ? trace->shape : "");
}

typedef struct {
    GPtrArray *lines; /* its TraceSteps that start a line */
    guint next;
} WarpMoments;

static const TraceStep *line_at(const WarpMoments *warp, guint index)
{
    return warp->lines->pdata[index];
}

static gboolean jumps_back(const WarpMoments *warp, guint index)
{
    return index > 0 && line_at(warp, index)->line <= line_at(warp, index - 1)->line;
}

/* Maps the first line of each loop to its last: the furthest line that jumps back to it. */
static GHashTable *find_loop_ends(const WarpMoments *warps)
{
    GHashTable *ends = g_hash_table_new(NULL, NULL);
    for (const WarpMoments *warp = warps; warp < warps + MAX_WARPS; warp++)
        for (guint i = 1; i < warp->lines->len; i++) {
            gpointer head = GUINT_TO_POINTER(line_at(warp, i)->line);
            const guint from = line_at(warp, i - 1)->line;
            if (jumps_back(warp, i) && from > GPOINTER_TO_UINT(g_hash_table_lookup(ends, head)))
                g_hash_table_insert(ends, head, GUINT_TO_POINTER(from));
        }
    return ends;
}

/* The warp with the smallest turn is shown next. Turns are ordered by the barriers passed, and then
 * by source line. A warp about to go round a loop again counts as just past the loop's end, and so
 * waits for the others to finish the trip. */
static guint64 turn_of(const WarpMoments *warp, GHashTable *loop_ends)
{
    if (warp->next == warp->lines->len)
        return G_MAXUINT64;
    const TraceStep *step = line_at(warp, warp->next);
    const guint64 end =
        GPOINTER_TO_UINT(g_hash_table_lookup(loop_ends, GUINT_TO_POINTER(step->line)));
    const guint64 place = jumps_back(warp, warp->next) ? 2 * end + 1 : 2 * (guint64)step->line;
    return (guint64)step->phase << 44 | place << 22 | (~step->line & 0x3fffff);
}

static gboolean take_moment(WarpMoments *warps, GHashTable *loop_ends, Moment *moment)
{
    guint64 turns[MAX_WARPS], first = G_MAXUINT64;
    for (int w = 0; w < MAX_WARPS; w++) {
        turns[w] = turn_of(&warps[w], loop_ends);
        first = MIN(first, turns[w]);
    }
    *moment = (Moment){ 0 };
    for (int w = 0; w < MAX_WARPS && first != G_MAXUINT64; w++)
        if (turns[w] == first) {
            const TraceStep *step = line_at(&warps[w], warps[w].next++);
            moment->line = step->line;
            moment->visit = MAX(moment->visit, step->visit);
            moment->masks[w] = step->mask;
        }
    return first != G_MAXUINT64;
}

GArray *moments_from_steps(const GArray *steps)
{
    WarpMoments warps[MAX_WARPS];
    for (int w = 0; w < MAX_WARPS; w++)
        warps[w] = (WarpMoments){ g_ptr_array_new(), 0 };
    for (guint i = 0; i < steps->len; i++) {
        TraceStep *step = &g_array_index(steps, TraceStep, i);
        if (step->kind == SIMT_EVENT_LINE && step->warp < MAX_WARPS)
            g_ptr_array_add(warps[step->warp].lines, step);
    }
    g_autoptr(GHashTable) loop_ends = find_loop_ends(warps);
    GArray *moments = g_array_new(FALSE, FALSE, sizeof(Moment));
    for (Moment moment; take_moment(warps, loop_ends, &moment);)
        g_array_append_val(moments, moment);
    for (int w = 0; w < MAX_WARPS; w++)
        g_ptr_array_unref(warps[w].lines);
    return moments;
}
