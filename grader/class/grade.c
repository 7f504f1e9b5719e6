#include "grader/class/grade.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "base/version.h"
#include "course/question.h"
#include "grader/class/gradescope.h"
#include "grader/class/marking/score.h"
#include "grader/class/output/speeds.h"
#include "workspace/answers.h"

#include <math.h>
#include <string.h>

enum { FEW_KERNELS = 3, MOST_LISTED = 10 };

typedef struct {
    GradeOptions *options;
    Course *last_course; /* the last run's, if it was loaded in place of the caller's */
    Plan *plan;
    Roster *roster;
    OutDir *out;
    GPtrArray *overrides, *remarks;
    char *overrides_path; /* to read again in a regrade, or NULL */
    char *program;
    GDateTime *due;
    GPtrArray *term; /* AssignmentMarks, of the other assignments */
    LateBank *bank;
    gboolean is_penalty_given;
    Download *download;
    GPtrArray *submissions;
    GPtrArray *kernels; /* for each submission of this shard, a GArray of KernelFile or NULL */
    Batch *batch;
    KnownKernels *known;
    MarkingRules rules;
    GPtrArray *courses; /* one for each thread */
    gint *attempted;    /* for each item, whether anyone did */
    GPtrArray *letters; /* by submission: feedback that waits for the tables of speeds; or NULL */
    Results *results;
} Grading;

static void free_kernels(gpointer kernels)
{
    if (kernels)
        g_array_unref(kernels);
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
    known_kernels_free(grading->known);
    late_bank_free(grading->bank);
    g_ptr_array_unref(grading->term);
    g_clear_pointer(&grading->letters, g_ptr_array_unref);
    g_ptr_array_unref(grading->courses);
    g_ptr_array_unref(grading->kernels);
    g_clear_pointer(&grading->submissions, g_ptr_array_unref);
    download_free(grading->download);
    g_ptr_array_unref(grading->overrides);
    g_ptr_array_unref(grading->remarks);
    outdir_free(grading->out);
    roster_free(grading->roster);
    plan_free(grading->plan);
    free_course(grading->last_course);
    g_free(grading->overrides_path);
    g_free(grading->attempted);
    g_clear_pointer(&grading->due, g_date_time_unref);
    g_free(grading->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grading, grading_clear)

/* A --due without a zone is on the same clock as the assignment's own deadline. */
static gboolean read_due(Grading *grading, GError **error)
{
    const char *own = grading->plan->assignment->due, *named = grading->options->due;
    grading->due = own ? g_date_time_new_from_iso8601(own, NULL) : NULL;
    if (!named)
        return TRUE;
    g_autoptr(GDateTime) replaced = grading->due;
    grading->due = term_time(named, replaced, TRUE);
    return grading->due ||
           input_error(error, "'%s' is not a deadline such as 2027-01-31T17:00", named);
}

/* The other assignments' marks are looked for beside this one's, unless --term says where. */
static gboolean read_bank(Grading *grading, GError **error)
{
    const GradeOptions *options = grading->options;
    const Plan *plan = grading->plan;
    if (!plan->assignment->late.uses_bank)
        return TRUE;
    g_autofree char *out = g_canonicalize_filename(options->out, NULL),
                    *parent = g_path_get_dirname(out);
    const gboolean has_term = options->term || g_file_test(parent, G_FILE_TEST_IS_DIR);
    if (!options->gradescope && has_term &&
        !marks_list_add(grading->term, options->term ? options->term : parent, out, error)) {
        g_prefix_error(error, "the bank of late days needs the other assignments' marks: ");
        return FALSE;
    }
    grading->bank = late_bank_new(plan->course, plan->assignment, grading->term);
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
    const char *earlier = out->before && !grading->options->forgets
                              ? json_string(out->before->run, "overrides")
                              : NULL;
    g_autofree char *beside = g_build_filename(out->path, OVERRIDES_FILE, NULL);
    g_autofree char *resolved = realpath(beside, NULL);
    const char *path = named ? named : earlier;
    grading->overrides_path = path ? realpath(path, NULL) : NULL;
    const gboolean is_inherited =
        resolved || (earlier && g_strcmp0(earlier, grading->overrides_path) == 0);
    if (is_inherited && !check_same_assignment(grading, error))
        return FALSE;
    if (path && !overrides_read(grading->overrides, path, grading->plan, error)) {
        if (!named)
            g_prefix_error(error, "the last run's overrides are read again unless --overrides "
                                  "names others or you add --forget: ");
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

/* The version and a hash of this very build: "0.1.0+1a2b3c4d". Cached reports are kept under it. */
static char *program_id(GError **error)
{
    g_autofree char *path = program_path(), *hash = path ? file_checksum(path) : NULL;
    if (!hash)
        internal_error(error, "cannot read warptutor's own executable; is memory short?");
    return hash ? g_strdup_printf("%s+%.8s", WARPTUTOR_VERSION, hash) : NULL;
}

/*    name          field       is a path */
#define LASTING_OPTIONS(X)             \
    X("course", course_dir, TRUE)      \
    X("assignment", assignment, FALSE) \
    X("roster", roster, TRUE)          \
    X("column", column, FALSE)         \
    X("groups", groups, TRUE)          \
    X("term", term, TRUE)              \
    X("due", due, FALSE)

static void add_option(cJSON *stored, const char *name, const char *value, gboolean is_path)
{
    g_autofree char *absolute = value && is_path ? g_canonicalize_filename(value, NULL) : NULL;
    if (value)
        cJSON_AddStringToObject(stored, name, absolute ? absolute : value);
}

static void add_options(cJSON *run, const GradeOptions *options)
{
    cJSON *stored = cJSON_AddObjectToObject(run, "options");
#define AS_STORE(name, field, is_path) add_option(stored, name, options->field, is_path);
    LASTING_OPTIONS(AS_STORE)
}

static void take_option(const cJSON *stored, const char *name, const char **value, GPtrArray *taken)
{
    if (*value || !json_string(stored, name))
        return;
    *value = json_string(stored, name);
    list_add(taken, "--%s %s", name, *value);
}

/* Whether this run grades what the last one did. */
static gboolean is_regrade(const Grading *grading, const Course *course)
{
    const GradeOptions *options = grading->options;
    const Results *before = grading->out ? grading->out->before : NULL;
    if (!before || options->forgets || options->gradescope)
        return FALSE;
    const gboolean keeps_course =
        !options->course_dir && json_string(json_member(before->run, "options"), "course");
    return (keeps_course || g_str_equal(course->id, results_text(before, "course"))) &&
           (!options->assignment ||
            g_str_equal(options->assignment, results_text(before, "assignment")));
}

/* An option that is left out of a regrade by mistake must not change the marks. Gives the options
 * that were taken over, as they would be typed. */
static char *take_last_options(Grading *grading, const Course *course)
{
    GradeOptions *options = grading->options;
    g_autoptr(GPtrArray) taken = list_new();
    const cJSON *run = is_regrade(grading, course) ? grading->out->before->run : NULL;
#define AS_TAKE(name, field, is_path) \
    take_option(json_member(run, "options"), name, &options->field, taken);
    LASTING_OPTIONS(AS_TAKE)
    /* Release 0.1.0 stored no options, but it did store the assignment. */
    if (g_strcmp0(json_string(run, "assignment"), course_assignment(course, NULL, NULL)->id) != 0)
        take_option(run, "assignment", &options->assignment, taken);
    if (isnan(options->late_penalty)) {
        options->late_penalty = json_number(run, "late_penalty", 0);
        if (options->late_penalty > 0)
            list_add(taken, "--late-penalty %g", options->late_penalty);
    }
    return list_join(taken, " ", G_MAXUINT);
}

static gboolean read_roster(Grading *grading, GError **error)
{
    const GradeOptions *options = grading->options;
    if (!options->roster && (options->column || options->groups))
        return input_error(error, "--%s needs a --roster", options->column ? "column" : "groups");
    if (!options->gradescope && !options->roster)
        return TRUE;
    g_autofree char *due = NULL;
    grading->roster = options->gradescope ? gradescope_roster(options->gradescope, &due, error)
                                          : roster_read(options->roster, options->column,
                                                        grading->plan->assignment, error);
    if (!grading->roster ||
        (options->groups && !roster_read_teams(grading->roster, options->groups, error)))
        return FALSE;
    if (due && !grading->due)
        grading->due = term_time(due, NULL, TRUE);
    g_ptr_array_extend_and_steal(grading->remarks, g_ptr_array_ref(grading->roster->remarks));
    if (grading->roster->people->len == 0)
        g_clear_pointer(&grading->roster, roster_free);
    return TRUE;
}

static gboolean read_plan(Grading *grading, Course *course, gboolean was_course_named,
                          GError **error)
{
    const GradeOptions *options = grading->options;
    if (options->course_dir && !was_course_named)
        course = grading->last_course = course_load(options->course_dir, error);
    grading->plan = course ? plan_new(course, options->assignment, error) : NULL;
    return grading->plan && read_due(grading, error) && read_roster(grading, error) &&
           read_bank(grading, error);
}

/* A new folder of marks is not created until the options are known to be good. */
static gboolean read_settings(Grading *grading, Course *course, GError **error)
{
    const GradeOptions *options = grading->options;
    const gboolean exists = g_file_test(options->out, G_FILE_TEST_IS_DIR),
                   was_course_named = options->course_dir != NULL;
    if (!check_paths(options, error) ||
        (exists && !(grading->out = outdir_open(options->out, error))))
        return FALSE;
    g_autofree char *taken = take_last_options(grading, course);
    if (*taken)
        list_add(grading->remarks,
                 "These options of the last run still hold: %s\nGive one again to change it, or "
                 "add --forget to drop them all.",
                 taken);
    if (!read_plan(grading, course, was_course_named, error)) {
        if (*taken)
            g_prefix_error(error, "with the last run's %s (--forget drops that): ", taken);
        return FALSE;
    }
    grading->program = program_id(error);
    if (grading->program && !exists)
        grading->out = outdir_open(options->out, error);
    return grading->program && grading->out && read_overrides(grading, error);
}

/* Marking one assignment's work out of the whole course would send wrong marks to the gradebook. */
static gboolean check_assignment(const Grading *grading, GError **error)
{
    const char *packed_for = NULL;
    guint uploaded = 0, packed = 0;
    for (guint i = 0; i < grading->submissions->len; i++) {
        const Submission *submission = grading->submissions->pdata[i];
        const char *name = submission_packed_for(submission);
        const Assignment *assignment =
            name ? course_assignment(grading->plan->course, name, NULL) : NULL;
        uploaded += submission->uploads->len > 0;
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

static gboolean has_work(const GPtrArray *uploads)
{
    for (guint i = 0; i < uploads->len; i++)
        if (!((const Upload *)uploads->pdata[i])->is_stray)
            return TRUE;
    return FALSE;
}

static gboolean read_class(Grading *grading, GError **error)
{
    const GradeOptions *options = grading->options;
    Roster *roster = grading->roster;
    grading->download =
        download_read(grading->plan->course, options->paths, roster ? roster->by_key : NULL,
                      (const char *const *)grading->plan->documents->pdata, options->jobs, error);
    if (!grading->download)
        return FALSE;
    if (options->gradescope) {
        gradescope_take_upload(grading->download, roster);
        gradescope_keep_own_overrides(grading->overrides, roster);
    }
    const GPtrArray *uploads = grading->download->uploads;
    if (!has_work(uploads)) {
        input_error(error, "found no submissions in %s", options->paths[0]);
        return FALSE;
    }
    if (roster && owners_infer_teams(uploads, roster))
        list_add(
            grading->remarks,
            "The files are named after groups. upload.csv has one member of each, and Canvas gives "
            "the others the same mark, unless the assignment grades each student individually.\n"
            "Its export does not say who they are, so they are listed as missing. To list them as "
            "graded, add --groups with the group set's export.");
    grading->submissions = submissions_gather(uploads, roster, grading->overrides, error);
    return grading->submissions &&
           (options->assignment || !options->roster || check_assignment(grading, error));
}

/* The place in the whole class of this shard's `index`th submission. */
static guint order_of(const Grading *grading, guint index)
{
    return index * grading->options->shards + grading->options->shard;
}

static gboolean choose_kernels(guint index, guint thread, gpointer data, GError **error)
{
    (void)thread, (void)error;
    const Grading *grading = data;
    grading->kernels->pdata[index] =
        kernel_files_choose(grading->plan, grading->download->spool,
                            grading->submissions->pdata[order_of(grading, index)]);
    return TRUE;
}

/* The first shard gathers what the whole class's kernels are compared with, so it has to know of
 * the labs that only other shards have kernels for. */
static void add_known_kernels(Grading *grading)
{
    const GradeOptions *options = grading->options;
    const gboolean compares = options->shard == 0 && !options->gradescope;
    gboolean has_kernels = FALSE;
    for (guint i = 0; compares && options->shards > 1 && i < grading->submissions->len; i++) {
        const GPtrArray *files = ((const Submission *)grading->submissions->pdata[i])->files;
        for (guint n = 0; n < files->len; n++)
            has_kernels |= ((const Node *)files->pdata[n])->kind == NODE_KERNEL;
    }
    for (guint i = 0; has_kernels && i < grading->plan->n_items; i++)
        if (grading->plan->items[i]->lab)
            batch_expect(grading->batch, grading->plan->items[i]->id);
    grading->known = known_kernels_add(grading->plan, grading->download->spool, grading->batch,
                                       compares, grading->remarks);
}

static gboolean check_kernels(Grading *grading, BatchTally *tally, GError **error)
{
    const GradeOptions *options = grading->options;
    const Plan *plan = grading->plan;
    const guint count =
        (grading->submissions->len + options->shards - 1 - options->shard) / options->shards;
    g_ptr_array_set_size(grading->kernels, (gint)count);
    parallel_for(count, options->jobs, choose_kernels, grading, NULL);
    grading->batch =
        batch_new(plan, grading->download->spool, grading->out->cache, grading->program);
    for (guint i = 0; i < count; i++) {
        const GArray *kernels = grading->kernels->pdata[i];
        for (guint n = 0; kernels && n < plan->n_items; n++)
            if (g_array_index(kernels, KernelFile, n).file)
                batch_add(grading->batch, plan->items[n]->id,
                          &g_array_index(kernels, KernelFile, n), TASK_STUDENT);
    }
    add_known_kernels(grading);
    return batch_run(grading->batch, options->jobs, options->progress, tally, error);
}

static gboolean write_files(const Grading *grading, const Score *score, guint index, GError **error)
{
    for (guint i = 0; i < score->documents->len; i++) {
        const HandedDocument *document = &g_array_index(score->documents, HandedDocument, i);
        const Blob blob = document->file->document;
        g_autofree char *data = spool_get(grading->download->spool, blob);
        if (!spool_check(grading->download->spool, error) ||
            !outdir_write_document(grading->out, document->name, data, blob.length, error))
            return FALSE;
    }
    const char *name = score->record->feedback;
    g_autofree char *feedback = *name ? score_feedback(score, grading->plan) : NULL;
    if (grading->letters)
        grading->letters->pdata[index] = g_steal_pointer(&feedback);
    return !feedback || outdir_write_feedback(grading->out, name, feedback, error);
}

static gboolean write_letters(const Grading *grading, GError **error)
{
    g_autoptr(SpeedTables) speeds = grading->letters ? speed_tables_new(grading->results) : NULL;
    for (guint i = 0; grading->letters && i < grading->letters->len; i++) {
        const Record *record = grading->results->records->pdata[i];
        const char *own = grading->letters->pdata[i];
        g_autofree char *text = own ? speed_tables_append(speeds, record, own) : NULL;
        if (text && !outdir_write_feedback(grading->out, record->feedback, text, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean mark_submission(guint index, guint thread, gpointer data, GError **error)
{
    const Grading *grading = data;
    gpointer *course = &grading->courses->pdata[thread];
    if (!*course)
        *course = course_load(grading->plan->course->dir, error);
    const guint order = order_of(grading, index);
    g_autoptr(Score) score =
        *course ? score_submission(&grading->rules, *course, grading->submissions->pdata[order],
                                   grading->kernels->pdata[index], error)
                : NULL;
    if (!score || !write_files(grading, score, index, error))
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

static gboolean is_timed(const Plan *plan, const Item *item)
{
    const PlanLab *lab = g_hash_table_lookup(plan->labs, item->id);
    return lab && plan_lab_is_timed(item, lab->lab);
}

static void add_items(cJSON *run, const Plan *plan)
{
    cJSON *items = cJSON_AddArrayToObject(run, "items");
    for (guint i = 0; i < plan->n_items; i++) {
        const Item *item = plan->items[i];
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "id", item->id);
        cJSON_AddStringToObject(json, "title", item->title);
        cJSON_AddNumberToObject(json, "points", item->points);
        cJSON_AddItemToObject(json, "parts",
                              cJSON_CreateStringArray(item->part_ids, (int)item->n_parts));
        if (is_timed(plan, item))
            cJSON_AddTrueToObject(json, "speed_table");
        cJSON_AddItemToArray(items, json);
    }
}

static void add_wording(cJSON *wording, const Part *part, const char *mistake, const char *text)
{
    g_autofree char *key =
        g_strconcat(part->question->item->id, ".", part->id, mistake ? " " : NULL, mistake, NULL);
    json_put(wording, key, cJSON_CreateString(text));
}

/* What each part asks and what each mistake means, with the numbers of variant 0. */
static void add_wordings(cJSON *run, const Plan *plan)
{
    cJSON *wording = cJSON_AddObjectToObject(run, "wording");
    for (guint i = 0; i < plan->n_items; i++) {
        g_autoptr(Question) question = question_draw(plan->items[i], 0, NULL);
        for (guint n = 0; question && n < question->n_parts; n++) {
            const Part *part = &question->parts[n];
            add_wording(wording, part, NULL, part_prompt(part));
            for (guint m = 0; m < part->n_mistakes; m++)
                add_wording(wording, part, part_mistake_id(part, m),
                            part_mistake_feedback(part, m));
            for (guint m = 0; m < part->n_options; m++)
                add_wording(wording, part, part->options[m].key, part_option_text(part, m));
        }
    }
}

static void add_sheet(cJSON *run, const Roster *roster)
{
    cJSON *sheet = cJSON_AddObjectToObject(run, "sheet");
    cJSON_AddItemToObject(sheet, "header", json_from_strings(roster->header));
    if (roster->points > 0)
        cJSON_AddNumberToObject(sheet, "points", roster->points);
    cJSON_AddBoolToObject(sheet, "feedback", roster->has_feedback);
    cJSON_AddBoolToObject(sheet, "new_column", roster->is_new_column);
    cJSON_AddBoolToObject(sheet, "capped",
                          roster->lms == LMS_MOODLE); /* Moodle skips a higher mark */
}

static void hash_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* A hash of the whole class's work, roster and overrides. Shards merge only if it is the same. */
static char *inputs_hash(const Grading *grading)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *due = grading->due ? g_date_time_format_iso8601(grading->due) : g_strdup("");
    hash_text(checksum, due);
    for (guint i = 0; i < grading->submissions->len; i++) {
        g_autoptr(Record) record =
            score_begin_record(&grading->rules, grading->submissions->pdata[i]);
        g_autoptr(cJSON) json = record_to_json(record);
        g_autofree char *text = json_format(json);
        hash_text(checksum, text);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

/* What Results.run holds. `compiler` is NULL if no kernel was handed in. */
static cJSON *describe_run(const Grading *grading, const char *compiler, GError **error)
{
    const GradeOptions *options = grading->options;
    const Plan *plan = grading->plan;
    g_autofree char *digest = course_digest(plan->course, error);
    if (!digest)
        return NULL;
    g_autofree char *decided =
        grading->overrides_path ? file_checksum(grading->overrides_path) : NULL;
    g_autofree char *inputs = options->shards > 1 ? inputs_hash(grading) : NULL;
    const char *const texts[][2] = {
        { "title", plan->title },
        { "course", plan->course->id },
        { "assignment", plan->assignment->id },
        { "course_digest", digest },
        { "program", grading->program },
        { "compiler", compiler },
        { "overrides", grading->overrides_path },
        { "overrides_hash", decided },
        { "inputs", inputs },
    };
    cJSON *run = cJSON_CreateObject();
    cJSON_AddNumberToObject(run, "format", STORED_FORMAT);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i][1])
            cJSON_AddStringToObject(run, texts[i][0], texts[i][1]);
    cJSON_AddNumberToObject(run, "max", plan->maximum);
    cJSON_AddNumberToObject(run, "late_penalty", options->late_penalty);
    cJSON_AddNumberToObject(run, "students", grading->submissions->len);
    cJSON_AddNumberToObject(run, "shard", options->shard);
    cJSON_AddNumberToObject(run, "shards", options->shards);
    add_options(run, options);
    cJSON *paths = cJSON_AddArrayToObject(run, "paths");
    for (const char *const *path = options->paths; *path; path++) {
        g_autofree char *absolute = g_canonicalize_filename(*path, NULL);
        cJSON_AddItemToArray(paths, cJSON_CreateString(absolute));
    }
    json_put(run, "known", known_kernels_json(grading->known));
    if (options->shards > 1) {
        cJSON_AddBoolToObject(run, "forgets", options->forgets);
        cJSON_AddBoolToObject(run, "penalty_given", grading->is_penalty_given);
    }
    add_items(run, plan);
    add_wordings(run, plan);
    if (grading->roster && !options->gradescope)
        add_sheet(run, grading->roster);
    return run;
}

static gboolean mark_submissions(Grading *grading, const char *compiler, GError **error)
{
    const GradeOptions *options = grading->options;
    grading->rules = (MarkingRules){ .plan = grading->plan,
                                     .download = grading->download,
                                     .batch = grading->batch,
                                     .known = grading->known,
                                     .late = { grading->plan->assignment->late, grading->due,
                                               options->late_penalty, grading->bank },
                                     .reveals = !options->gradescope };
    cJSON *run = describe_run(grading, compiler, error);
    if (!run)
        return FALSE;
    grading->results = results_new(run);
    grading->attempted = g_new0(gint, grading->plan->n_items);
    g_ptr_array_set_size(grading->results->records, (gint)grading->kernels->len);
    for (guint i = 0; i < grading->plan->n_items && !grading->letters; i++)
        if (is_timed(grading->plan, grading->plan->items[i])) {
            grading->letters = list_new();
            g_ptr_array_set_size(grading->letters, (gint)grading->kernels->len);
        }
    g_ptr_array_set_size(grading->courses, (gint)options->jobs);
    return parallel_for_reporting(grading->kernels->len, options->jobs, mark_submission, grading,
                                  "Marking", options->progress, error) &&
           spool_check(grading->download->spool, error) && write_letters(grading, error);
}

static void remark_on_coverage(const Grading *grading)
{
    const Plan *plan = grading->plan;
    g_autoptr(GPtrArray) untouched = g_ptr_array_new();
    for (guint i = 0; i < plan->n_items; i++)
        if (!grading->attempted[i])
            g_ptr_array_add(untouched, (gpointer)plan->items[i]->id);
    if (untouched->len == 0 || grading->options->shards > 1)
        return;
    g_autofree char *ids = list_join(untouched, ", ", G_MAXUINT);
    if (grading->options->assignment)
        list_add(grading->remarks, "Nobody attempted these, yet they count: %s.", ids);
    else
        list_add(grading->remarks,
                 "Nobody attempted %u of the course's %u exercises and labs, yet they count.\n"
                 "To mark only part of the course, add --assignment.",
                 untouched->len, plan->n_items);
}

/* When no kernel passes, the fault is more likely in the lab than in the whole class. */
static void remark_on_failed_lab(const Grading *grading, const char *lab)
{
    guint handed_in = 0;
    for (guint i = 0; i < grading->results->records->len; i++) {
        const char *verdict =
            json_string(record_kernel(grading->results->records->pdata[i], lab), "verdict");
        if (g_strcmp0(verdict, "pass") == 0)
            return;
        handed_in += verdict && !g_str_equal(verdict, "unchanged");
    }
    if (handed_in >= FEW_KERNELS)
        list_add(grading->remarks,
                 "None of the %u kernels for %s passes. Before you upload, run "
                 "`warptutor course check %s`.",
                 handed_in, lab, lab);
}

static gboolean is_named(const Plan *plan)
{
    for (guint i = 0; i < plan->course->n_assignments; i++)
        if (plan->assignment == &plan->course->assignments[i])
            return TRUE;
    return FALSE;
}

static void remark_on_deadline(const Grading *grading)
{
    const GPtrArray *uploads = grading->download->uploads;
    gboolean has_times = FALSE, shows_lateness = grading->roster && grading->roster->has_status;
    for (guint i = 0; i < uploads->len; i++) {
        const LmsName *lms_name = ((const Upload *)uploads->pdata[i])->lms_name;
        has_times |= lms_name && lms_name->attempt;
        shows_lateness |= lms_name && lms_name->lms != LMS_MOODLE;
    }
    for (guint i = 0; i < grading->submissions->len; i++) {
        const Submission *submission = grading->submissions->pdata[i];
        has_times |= (submission->person && submission->person->submitted) ||
                     overrides_find(submission->overrides, OVERRIDE_SUBMITTED, NULL, NULL);
    }
    const LateRules *rules = &grading->rules.late;
    const gboolean costs = late_rules_have_a_cost(rules);
    if (grading->options->due && !has_times)
        list_add(grading->remarks, "--due had no effect: only Blackboard's downloads carry times.");
    if (!shows_lateness && costs)
        list_add(grading->remarks,
                 "Lateness cannot be read from this download or roster, so the penalty applies "
                 "only to rows such as `ada,late,2 days` in overrides.csv.");
    if (has_times && !grading->due && costs)
        list_add(grading->remarks, "No attempt is late, as there is no deadline. Add --due.");
    if (rules->flat_percent > 0 && rules->policy.percent_per_day > 0)
        list_add(grading->remarks, "--late-penalty takes the place of the course's rate per day. "
                                   "--late-penalty 0 brings that back.");
    if (grading->plan->course->term.bank_days > 0 && !is_named(grading->plan))
        list_add(grading->remarks, "No late days were taken from the bank, which covers only the "
                                   "assignments that course.json names.");
}

/* carol.pdf, among the others' zips, may be all that Carol handed in. */
static void remark_on_strays(const Grading *grading)
{
    const GPtrArray *uploads = grading->download->uploads;
    g_autoptr(GPtrArray) paths = list_new();
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = uploads->pdata[i];
        for (guint n = 0; upload->is_stray && n < upload->files->len; n++)
            g_ptr_array_add(paths, g_strdelimit(node_path(upload->files->pdata[n]), "\n", ' '));
    }
    g_autofree char *listed = list_join(paths, "\n  ", MOST_LISTED);
    if (paths->len > 0)
        list_add(grading->remarks,
                 "These files are in no submission, and were not marked (give an answer sheet as a "
                 "PATH of its own):\n  %s",
                 listed);
}

static void remark_on_anonymity(const Grading *grading)
{
    const GPtrArray *uploads = grading->download->uploads;
    gboolean is_anonymous = grading->roster->is_closed;
    for (guint i = 0; i < uploads->len; i++) {
        const char *uploader = ((const Upload *)uploads->pdata[i])->uploader;
        is_anonymous |= uploader && g_str_has_prefix(uploader, "anon_");
    }
    if (is_anonymous && grading->roster->lms == LMS_CANVAS)
        list_add(grading->remarks,
                 "Canvas's importer applies no marks to an anonymous assignment while its grades "
                 "are unposted, and the export then has N/A.\nPost the assignment's grades in "
                 "Canvas before you import upload.csv.");
}

static void remark_on_translation(const Grading *grading)
{
    g_autoptr(GPtrArray) late = g_ptr_array_new();
    for (guint i = 0; i < grading->submissions->len; i++) {
        const Submission *submission = grading->submissions->pdata[i];
        if (submission->person && submission->person->late && submission->uploads->len > 0)
            g_ptr_array_add(late, submission->student);
    }
    g_autofree char *listed = list_join(late, ", ", MOST_LISTED);
    if (grading->roster->is_translated &&
        (late->len > 0 || late_rules_have_a_cost(&grading->rules.late)))
        list_add(
            grading->remarks,
            "Lateness cannot be read from the words of this worksheet, as it is not in English. A "
            "status that gives a length of time was taken to mean late: %s.\nCheck that against "
            "Moodle, and correct it with rows such as `ada,late,no` in overrides.csv.",
            late->len ? listed : "nobody's does");
}

Finished *grade_class(Course *course, const GradeOptions *options, GError **error)
{
    GradeOptions completed = *options;
    g_auto(Grading) grading = { .options = &completed,
                                .is_penalty_given = !isnan(options->late_penalty),
                                .overrides = overrides_new(),
                                .term = marks_list_new(),
                                .remarks = list_new(),
                                .kernels = g_ptr_array_new_with_free_func(free_kernels),
                                .courses = g_ptr_array_new_with_free_func(free_course) };
    BatchTally tally = { 0 };
    if (!read_settings(&grading, course, error) || !read_class(&grading, error) ||
        !check_kernels(&grading, &tally, error) ||
        !mark_submissions(&grading, tally.compiler, error))
        return NULL;
    remark_on_deadline(&grading);
    remark_on_strays(&grading);
    if (grading.roster) {
        remark_on_anonymity(&grading);
        remark_on_translation(&grading);
    }
    g_ptr_array_extend_and_steal(grading.remarks, g_ptr_array_ref(grading.download->remarks));
    if (options->shards > 1) /* these concern the whole class, so `merge` repeats them */
        json_put(grading.results->run, "remarks", json_from_strings(grading.remarks));
    remark_on_coverage(&grading);
    for (guint i = 0; i < grading.plan->n_items; i++)
        if (grading.plan->items[i]->lab)
            remark_on_failed_lab(&grading, grading.plan->items[i]->id);
    Finished *finished = outdir_finish(grading.out, g_steal_pointer(&grading.results), error);
    if (finished) {
        finished->kernels = tally.kernels;
        finished->checked = tally.checked;
        g_ptr_array_extend_and_steal(finished->remarks, g_ptr_array_ref(grading.remarks));
    }
    return finished;
}
