#include "grader/class/grade.h"

#include "base/error.h"
#include "grader/class/gradescope_results.h"
#include "grader/class/run.h"
#include "grader/class/score.h"

#include <string.h>

enum { FEW_KERNELS = 3 };

typedef struct {
    const GradeOptions *options;
    Plan *plan;
    Roster *roster;
    OutDir *out;
    GPtrArray *overrides, *remarks;
    char *overrides_path; /* to read again in a regrade, or NULL */
    char *due, *program;
    Download *download;
    GPtrArray *entrants;
    GPtrArray *picks; /* for each entrant of this shard, a GArray of Pick or NULL */
    Batch *batch;
    Rules rules;
    GPtrArray *courses; /* one for each thread */
    gint *attempted;    /* for each item, whether anyone did */
    Results *results;
} Grading;

static void free_picks(gpointer picks)
{
    if (picks)
        g_array_unref(picks);
}

static void free_course(gpointer course)
{
    if (course)
        course_free(course);
}

static void grading_clear(Grading *grading)
{
    results_free(grading->results);
    batch_free(grading->batch);
    g_ptr_array_unref(grading->courses);
    g_ptr_array_unref(grading->picks);
    g_clear_pointer(&grading->entrants, g_ptr_array_unref);
    download_free(grading->download);
    g_ptr_array_unref(grading->overrides);
    g_ptr_array_unref(grading->remarks);
    outdir_free(grading->out);
    roster_free(grading->roster);
    plan_free(grading->plan);
    g_free(grading->overrides_path);
    g_free(grading->attempted);
    g_free(grading->due);
    g_free(grading->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grading, grading_clear)

/* Blackboard's times have no zone, so the deadline is taken as the clock showed it. */
static gboolean read_due(Grading *grading, GError **error)
{
    const char *due =
        grading->options->due ? grading->options->due : grading->plan->assignment->due;
    if (!due)
        return TRUE;
    const char *rest = strlen(due) == strlen("2027-01-31")         ? "T23:59:59"
                       : strlen(due) == strlen("2027-01-31T17:00") ? ":59"
                                                                   : "";
    g_autofree char *text = g_strconcat(due, rest, NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
    if (!time)
        return input_error(error, "'%s' is not a deadline such as 2027-01-31T17:00", due);
    grading->due = g_date_time_format(time, "%Y-%m-%d-%H-%M-%S");
    return TRUE;
}

/* A total or an extension that was decided for one assignment must not pass to the next. */
static gboolean check_same_assignment(const Grading *grading, GError **error)
{
    const Results *before = grading->out->before;
    if (!before || (g_str_equal(results_text(before, "course"), grading->plan->course->id) &&
                    g_str_equal(results_text(before, "assignment"), grading->plan->assignment->id)))
        return TRUE;
    return input_error(error,
                       "%s holds the marks and overrides of the assignment '%s', not '%s'. Choose "
                       "another --out, and add --overrides FILE if the same decisions apply",
                       grading->out->path, results_text(before, "assignment"),
                       grading->plan->assignment->id);
}

/* The file named now or in the last run, and the one in the folder of marks. */
static gboolean read_overrides(Grading *grading, GError **error)
{
    const OutDir *out = grading->out;
    const char *named = grading->options->overrides;
    const char *earlier = out->before ? json_string(out->before->run, "overrides") : NULL;
    g_autofree char *beside = g_build_filename(out->path, "overrides.csv", NULL);
    g_autofree char *resolved = realpath(beside, NULL);
    const char *path = named ? named : earlier;
    grading->overrides_path = path ? realpath(path, NULL) : NULL;
    const gboolean is_inherited =
        resolved || (earlier && g_strcmp0(earlier, grading->overrides_path) == 0);
    if (is_inherited && !check_same_assignment(grading, error))
        return FALSE;
    if (path && !overrides_read(grading->overrides, path, grading->plan, error)) {
        if (!named)
            g_prefix_error(
                error, "the last run's overrides are read again unless --overrides names others: ");
        return FALSE;
    }
    if (!named && earlier)
        list_add(grading->remarks, "The last run's overrides were read again, from %s.", earlier);
    return !resolved || g_strcmp0(resolved, grading->overrides_path) == 0 ||
           overrides_read(grading->overrides, beside, grading->plan, error);
}

static gboolean check_paths(const GradeOptions *options, GError **error)
{
    g_autofree char *out = realpath(options->out, NULL);
    for (const char *const *path = options->paths; *path; path++) {
        g_autofree char *resolved = realpath(*path, NULL);
        if (!resolved)
            return input_error(error, "%s: no such file or folder", *path);
        if (g_strcmp0(resolved, out) == 0)
            return input_error(error, "%s cannot be both graded and --out", *path);
    }
    return TRUE;
}

static gboolean read_settings(Grading *grading, Course *course, GError **error)
{
    const GradeOptions *options = grading->options;
    grading->plan = plan_new(course, options->assignment, error);
    if (!grading->plan || !read_due(grading, error) || !check_paths(options, error))
        return FALSE;
    if (options->gradescope || options->roster) {
        grading->roster = options->gradescope ? gradescope_roster(options->gradescope, error)
                                              : roster_read(options->roster, options->column,
                                                            grading->plan->assignment, error);
        if (!grading->roster)
            return FALSE;
        if (grading->roster->people->len == 0)
            g_clear_pointer(&grading->roster, roster_free);
        else if (grading->roster->system == SYSTEM_CANVAS && grading->roster->points == 0 &&
                 !grading->roster->is_new_column)
            list_add(grading->remarks, "The export has no Points Possible row, so upload.csv is "
                                       "not scaled to Canvas's points.");
    }
    grading->program = run_program_id();
    grading->out = outdir_open(options->out, error);
    return grading->out && read_overrides(grading, error);
}

/* Marking one assignment's work out of the whole course would send wrong marks to the gradebook. */
static gboolean check_assignment(const Grading *grading, GError **error)
{
    const char *packed_for = NULL;
    guint uploaded = 0, packed = 0;
    for (guint i = 0; i < grading->entrants->len; i++) {
        const Entrant *entrant = grading->entrants->pdata[i];
        const char *name = entrant_packed_for(entrant);
        const Assignment *assignment =
            name ? course_assignment(grading->plan->course, name, NULL) : NULL;
        uploaded += entrant->uploads->len > 0;
        if (assignment && assignment->n_items < grading->plan->n_items) {
            packed_for = name;
            packed++;
        }
    }
    return 2 * packed <= uploaded ||
           input_error(error,
                       "most of this work was packed for part of the course. Add --assignment %s, "
                       "or --assignment all to mark it out of the whole course",
                       packed_for);
}

static gboolean read_class(Grading *grading, GError **error)
{
    const GradeOptions *options = grading->options;
    grading->download = download_read(grading->plan->course, options->paths, options->jobs, error);
    if (!grading->download)
        return FALSE;
    if (options->gradescope)
        gradescope_take_upload(grading->download, grading->roster);
    if (grading->download->uploads->len == 0) {
        input_error(error, "found no submissions in %s", options->paths[0]);
        return FALSE;
    }
    grading->entrants =
        entrants_make(grading->download->uploads, grading->roster, grading->overrides, error);
    return grading->entrants &&
           (options->assignment || !options->roster || check_assignment(grading, error));
}

/* The place in the whole class of this shard's `index`th entrant. */
static guint order_of(const Grading *grading, guint index)
{
    return index * grading->options->shards + grading->options->shard;
}

static gboolean pick_kernels(guint index, guint thread, gpointer data, GError **error)
{
    (void)thread, (void)error;
    const Grading *grading = data;
    grading->picks->pdata[index] = picks_make(grading->plan, grading->download->spool,
                                              grading->entrants->pdata[order_of(grading, index)]);
    return TRUE;
}

static gboolean check_kernels(Grading *grading, BatchTally *tally, GError **error)
{
    const GradeOptions *options = grading->options;
    const Plan *plan = grading->plan;
    const guint count =
        (grading->entrants->len + options->shards - 1 - options->shard) / options->shards;
    g_ptr_array_set_size(grading->picks, (gint)count);
    parallel_for(count, options->jobs, pick_kernels, grading, NULL);
    grading->batch =
        batch_new(plan, grading->download->spool, grading->out->cache, grading->program);
    for (guint i = 0; i < count; i++) {
        const GArray *picks = grading->picks->pdata[i];
        for (guint n = 0; picks && n < plan->n_items; n++)
            if (g_array_index(picks, Pick, n).file)
                batch_add(grading->batch, plan->items[n]->id, &g_array_index(picks, Pick, n));
    }
    return batch_run(grading->batch, options->jobs, options->progress, tally, error);
}

static gboolean mark_entrant(guint index, guint thread, gpointer data, GError **error)
{
    const Grading *grading = data;
    gpointer *course = &grading->courses->pdata[thread];
    if (!*course)
        *course = course_load(grading->plan->course->dir, error);
    const guint order = order_of(grading, index);
    g_autoptr(Score) score =
        *course ? score_entrant(&grading->rules, *course, grading->entrants->pdata[order],
                                grading->picks->pdata[index], error)
                : NULL;
    if (!score)
        return FALSE;
    const char *name = score->record->feedback;
    g_autofree char *feedback = *name ? score_feedback(score, grading->plan) : NULL;
    if (feedback && !outdir_write_feedback(grading->out, name, feedback, error))
        return FALSE;
    if (grading->options->gradescope &&
        !gradescope_write_results(score, grading->plan, grading->out->path, error))
        return FALSE;
    for (guint i = 0; i < score->n_items; i++)
        if (score->items[i].attempted)
            g_atomic_int_set(&grading->attempted[i], TRUE);
    score->record->order = order;
    grading->results->records->pdata[index] = g_steal_pointer(&score->record);
    return TRUE;
}

static gboolean mark_entrants(Grading *grading, const char *compiler, GError **error)
{
    const GradeOptions *options = grading->options;
    grading->rules = (Rules){ .plan = grading->plan,
                              .download = grading->download,
                              .batch = grading->batch,
                              .due = grading->due,
                              .late_penalty = options->late_penalty,
                              .reveals = !options->gradescope };
    const RunFacts facts = { .rules = &grading->rules,
                             .roster = options->gradescope ? NULL : grading->roster,
                             .entrants = grading->entrants,
                             .program = grading->program,
                             .compiler = compiler,
                             .overrides_path = grading->overrides_path,
                             .shard = options->shard,
                             .shards = options->shards };
    cJSON *run = run_describe(&facts, error);
    if (!run)
        return FALSE;
    grading->results = results_new(run);
    grading->attempted = g_new0(gint, grading->plan->n_items);
    g_ptr_array_set_size(grading->results->records, (gint)grading->picks->len);
    g_ptr_array_set_size(grading->courses, (gint)options->jobs);
    return parallel_for_reporting(grading->picks->len, options->jobs, mark_entrant, grading,
                                  "Marking", options->progress, error) &&
           spool_check(grading->download->spool, error);
}

static void remark_on_coverage(const Grading *grading)
{
    const Plan *plan = grading->plan;
    g_autoptr(GString) ids = g_string_new(NULL);
    guint untouched = 0;
    for (guint i = 0; i < plan->n_items; i++)
        if (!grading->attempted[i])
            g_string_append_printf(ids, "%s%s", untouched++ ? ", " : "", plan->items[i]->id);
    if (untouched == 0 || grading->options->shards > 1)
        return;
    if (grading->options->assignment)
        list_add(grading->remarks, "Nobody attempted these, yet they count: %s.", ids->str);
    else
        list_add(grading->remarks,
                 "Nobody attempted %u of the course's %u exercises and labs, yet they count.\n"
                 "To mark only part of the course, add --assignment.",
                 untouched, plan->n_items);
}

/* A whole class seldom fails a lab by itself. */
static void remark_on_failed_lab(const Grading *grading, const char *lab)
{
    guint handed_in = 0;
    for (guint i = 0; i < grading->results->records->len; i++) {
        const GPtrArray *kernels = ((const Record *)grading->results->records->pdata[i])->kernels;
        for (guint n = 0; n < kernels->len; n++) {
            g_auto(GStrv) words = g_strsplit(kernels->pdata[n], " ", 3);
            if (!g_str_equal(words[0], lab) || g_str_equal(words[1], "unchanged"))
                continue;
            if (g_str_equal(words[1], "pass"))
                return;
            handed_in++;
        }
    }
    if (handed_in >= FEW_KERNELS)
        list_add(grading->remarks,
                 "None of the %u kernels for %s passes. Before you upload, run "
                 "`warptutor course check %s`.",
                 handed_in, lab, lab);
}

static void remark_on_deadline(const Grading *grading)
{
    const GPtrArray *uploads = grading->download->uploads;
    gboolean has_times = FALSE;
    for (guint i = 0; i < uploads->len; i++) {
        const Stamp *stamp = ((const Upload *)uploads->pdata[i])->stamp;
        has_times |= stamp && stamp->attempt;
    }
    if (grading->options->due && !has_times)
        list_add(grading->remarks, "--due had no effect: only Blackboard's downloads carry times.");
    if (has_times && !grading->due && grading->options->late_penalty > 0)
        list_add(grading->remarks, "No attempt is late, as there is no deadline. Add --due.");
}

Finished *grade_class(Course *course, const GradeOptions *options, GError **error)
{
    g_auto(Grading) grading = { .options = options,
                                .overrides = overrides_new(),
                                .remarks = g_ptr_array_new_with_free_func(g_free),
                                .picks = g_ptr_array_new_with_free_func(free_picks),
                                .courses = g_ptr_array_new_with_free_func(free_course) };
    BatchTally tally = { 0 };
    if (!read_settings(&grading, course, error) || !read_class(&grading, error) ||
        !check_kernels(&grading, &tally, error) || !mark_entrants(&grading, tally.compiler, error))
        return NULL;
    remark_on_coverage(&grading);
    for (guint i = 0; i < grading.plan->n_items; i++)
        if (grading.plan->items[i]->lab)
            remark_on_failed_lab(&grading, grading.plan->items[i]->id);
    remark_on_deadline(&grading);
    g_ptr_array_extend_and_steal(grading.remarks, g_ptr_array_ref(grading.download->remarks));
    Finished *finished = outdir_finish(grading.out, g_steal_pointer(&grading.results), error);
    if (finished) {
        finished->kernels = tally.kernels;
        finished->checked = tally.checked;
        g_ptr_array_extend_and_steal(finished->remarks, g_ptr_array_ref(grading.remarks));
    }
    return finished;
}
