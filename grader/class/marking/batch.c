#include "grader/class/marking/batch.h"

#include "base/error.h"
#include "base/files.h"
#include "base/worker.h"
#include "grader/class/similar/fingerprint.h"
#include "grader/lab/check.h"
#include "grader/lab/profile/profile.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/report/report_text.h"
#include "toolchain/compile.h"

#include <string.h>

#define REQUEST_FORMAT "(^ay^ay^ay^ayb)"

/* Verdicts rest on counted instructions. These only end a check that hangs, so they are long
 * enough for a busy machine or half a core. */
enum { RUN_SECONDS = 60, WORKER_SECONDS = 120 };

typedef struct {
    const char *lab_id;
    const KernelFile *kernel;
    TaskKind kind;
    char *failure;
    char *uncached; /* the report, if it is one that must not outlast this run */
} KernelTask;

struct Batch {
    const Plan *plan;
    Spool *spool;
    const char *cache_folder, *program;
    char *compiler;
    char *folder;       /* of this program's and this compiler's results */
    GHashTable *by_key; /* content key -> Task */
    GHashTable *labs;   /* the ids of those that the class has kernels for */
    GPtrArray *tasks;   /* Task */
    GPtrArray *pending; /* those that are not cached */
};

static void task_free(gpointer data)
{
    KernelTask *task = data;
    g_free(task->failure);
    g_free(task->uncached);
    g_free(task);
}

Batch *batch_new(const Plan *plan, Spool *spool, const char *cache_folder, const char *program)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){ .plan = plan,
                      .spool = spool,
                      .cache_folder = cache_folder,
                      .program = program,
                      .by_key = g_hash_table_new(g_str_hash, g_str_equal),
                      .labs = g_hash_table_new(g_str_hash, g_str_equal),
                      .tasks = g_ptr_array_new_with_free_func(task_free),
                      .pending = g_ptr_array_new() };
    return batch;
}

void batch_free(Batch *batch)
{
    if (!batch)
        return;
    g_hash_table_unref(batch->by_key);
    g_hash_table_unref(batch->labs);
    g_ptr_array_unref(batch->pending);
    g_ptr_array_unref(batch->tasks);
    g_free(batch->compiler);
    g_free(batch->folder);
    g_free(batch);
}

void batch_expect(Batch *batch, const char *lab_id)
{
    g_hash_table_add(batch->labs, (gpointer)lab_id);
}

gboolean batch_expects(const Batch *batch, const char *lab_id)
{
    return g_hash_table_contains(batch->labs, lab_id);
}

void batch_add(Batch *batch, const char *lab_id, const KernelFile *kernel, TaskKind kind)
{
    batch_expect(batch, lab_id);
    if (g_hash_table_contains(batch->by_key, kernel->content_key))
        return;
    KernelTask *task = g_new(KernelTask, 1);
    *task = (KernelTask){ .lab_id = lab_id, .kernel = kernel, .kind = kind };
    g_hash_table_insert(batch->by_key, kernel->content_key, task);
    g_ptr_array_add(batch->tasks, task);
}

static char *cache_path(const Batch *batch, const KernelFile *kernel)
{
    return g_strconcat(batch->folder, "/", kernel->content_key, ".json", NULL);
}

static cJSON *load_result(const Batch *batch, const KernelFile *kernel, GError **error)
{
    g_autofree char *path = cache_path(batch, kernel);
    return json_load(path, error);
}

static cJSON *parse_result(const char *text, GError **error)
{
    return json_parse("the checker's report", text, strlen(text), error);
}

cJSON *batch_result(const Batch *batch, const KernelFile *kernel, GError **error)
{
    const KernelTask *task = g_hash_table_lookup(batch->by_key, kernel->content_key);
    if (task->uncached)
        return parse_result(task->uncached, error);
    if (!task->failure)
        return load_result(batch, kernel, error);
    internal_error(error, "%s", task->failure);
    return NULL;
}

static gboolean is_cached(const Batch *batch, const KernelFile *kernel)
{
    g_autoptr(cJSON) result = load_result(batch, kernel, NULL);
    return json_member(result, "fingerprint") != NULL;
}

/* A report that asks for review may be down to this machine: its memory, its load or its toolkit.
 * So it is not cached. A file that is cut short does not parse, and is then checked again. */
static gboolean keep_report(const Batch *batch, KernelTask *task, const char *text, GError **error)
{
    g_autoptr(cJSON) result = parse_result(text, NULL);
    const cJSON *speed = json_member(result, "speed");
    if (!result || cJSON_IsTrue(json_member(result, "needs_review")) ||
        (speed && !json_member(speed, "seconds"))) {
        task->uncached = g_strdup(text);
        return TRUE;
    }
    g_autofree char *path = cache_path(batch, task->kernel);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static gboolean check_pending(guint index, guint thread, gpointer data, GError **error)
{
    (void)thread;
    const Batch *batch = data;
    KernelTask *task = batch->pending->pdata[index];
    g_autofree char *source = spool_get(batch->spool, task->kernel->source);
    if (!spool_check(batch->spool, error))
        return FALSE;
    g_auto(WorkerResult) result = worker_call(&(WorkerCall){
        .command = "grade-worker",
        .request = g_variant_new(REQUEST_FORMAT, batch->plan->course->dir, task->lab_id, source,
                                 task->kernel->content_key, task->kind == TASK_FINGERPRINT),
        .reply_type = "ay",
        .seconds = WORKER_SECONDS,
    });
    if (!result.reply) {
        task->failure = g_strdup(result.error->message);
        return TRUE;
    }
    return keep_report(batch, task, g_variant_get_bytestring(result.reply), error);
}

static gboolean find_compiler(Batch *batch, GError **error)
{
    g_autoptr(CompilerInfo) info = compiler_info(error);
    if (!info)
        return FALSE;
    if (info->sandbox_problem)
        return internal_error(error,
                              "will not compile other people's code here: the sandbox that keeps "
                              "the compiler from reading your files cannot be set up (%s). Grade "
                              "on a Linux machine that allows seccomp filters",
                              info->sandbox_problem);
    batch->compiler = g_strdup(info->compiler);
    g_autofree char *name = g_strconcat(batch->program, " ", batch->compiler, NULL);
    batch->folder = g_build_filename(batch->cache_folder, g_strdelimit(name, " /", '-'), NULL);
    return g_mkdir_with_parents(batch->folder, 0777) == 0 ||
           input_error(error, "cannot create %s", batch->folder);
}

gboolean batch_run(Batch *batch, guint jobs, ProgressReport progress, BatchTally *tally,
                   GError **error)
{
    if (batch->tasks->len > 0 && !find_compiler(batch, error))
        return FALSE;
    *tally = (BatchTally){ .compiler = batch->compiler };
    for (guint i = 0; i < batch->tasks->len; i++) {
        KernelTask *task = batch->tasks->pdata[i];
        const gboolean is_pending = !is_cached(batch, task->kernel);
        if (is_pending)
            g_ptr_array_add(batch->pending, task);
        tally->kernels += task->kind == TASK_STUDENT;
        tally->checked += task->kind == TASK_STUDENT && is_pending;
    }
    return parallel_for_reporting(batch->pending->len, jobs, check_pending, batch,
                                  "Checking kernels", progress, error);
}

/* The report will be cached under `key`, which must still describe the lab. */
static gboolean is_as_planned(const Item *item, const Lab *lab, const char *source, const char *key,
                              GError **error)
{
    g_autofree char *digest = plan_lab_digest(item, lab), *now = plan_content_key(digest, source);
    return g_str_equal(now, key) ||
           input_error(error, "the lab was edited during the run; grade again");
}

/* A failure to predict must not cost the kernel its mark, so it too becomes a doubt. */
static cJSON *predict(const Lab *lab, const char *source, const CheckOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile =
        profile_for_mark(lab, source, options->optimised, options->compiler, &error);
    const Prediction *prediction = profile ? profile->prediction : NULL;
    cJSON *speed = cJSON_CreateObject();
    if (prediction)
        json_add_number(speed, "seconds", prediction->seconds);
    if (!prediction)
        json_add_text(speed, "doubt", profile ? profile->why_not : error->message);
    else if (!prediction->confident)
        json_add_text(speed, "doubt", prediction->doubts->len ? prediction->doubts->pdata[0] : "");
    return speed;
}

static void add_fingerprint(cJSON *result, const Build *optimised)
{
    g_autofree char *print = fingerprint_text(optimised);
    cJSON_AddStringToObject(result, "fingerprint", print);
}

static cJSON *check_kernel(const Item *item, const Lab *lab, const char *source, GError **error)
{
    g_autoptr(SharedWorker) compiler = shared_worker_new("compile-worker");
    g_auto(Build) optimised = { 0 };
    /* One seed for the whole class, so that the same kernel always gets the same mark. */
    const CheckOptions options = { .seed = course_variant(item->course, item->id),
                                   .grading = true,
                                   .threads = 1,
                                   .seconds = RUN_SECONDS,
                                   .compiler = compiler,
                                   .optimised = &optimised };
    g_autoptr(Report) report = check_source(lab, source, &options, error);
    if (!report)
        return NULL;
    cJSON *result = report_to_json(report);
    cJSON_DeleteItemFromObjectCaseSensitive(result, "lines");
    add_fingerprint(result, &optimised);
    if (plan_lab_is_timed(item, lab) && report_is_right(report) &&
        (report->origin != ORIGIN_STARTER || report->verdict == VERDICT_PASS))
        json_put(result, "speed", predict(lab, source, &options));
    return result;
}

static cJSON *compile_for_fingerprint(const char *source, GError **error)
{
    g_autoptr(CudaSource) cuda = cuda_source_new(source, strlen(source));
    g_auto(Build) optimised = { 0 };
    build_start(&optimised, cuda, &(CompileOptions){ COMPILE_OPTIMISED, .require_sandbox = TRUE });
    if (!build_finish(&optimised, error))
        return NULL;
    cJSON *result = cJSON_CreateObject();
    add_fingerprint(result, &optimised);
    return result;
}

static cJSON *check_as_planned(const char *course_dir, const char *lab_id, const char *source,
                               const char *key, GError **error)
{
    g_autoptr(Course) course = course_load(course_dir, error);
    const Item *item = course ? course_item(course, lab_id, error) : NULL;
    g_autoptr(Lab) lab = item ? plan_parse_lab(item, error) : NULL;
    return lab && is_as_planned(item, lab, source, key, error)
               ? check_kernel(item, lab, source, error)
               : NULL;
}

GVariant *batch_serve(GVariant *request, GError **error)
{
    g_autofree char *course_dir = NULL, *lab_id = NULL, *source = NULL, *key = NULL;
    gboolean only_fingerprint = FALSE;
    g_variant_get(request, REQUEST_FORMAT, &course_dir, &lab_id, &source, &key, &only_fingerprint);
    g_autoptr(cJSON) result = only_fingerprint
                                  ? compile_for_fingerprint(source, error)
                                  : check_as_planned(course_dir, lab_id, source, key, error);
    g_autofree char *text = result ? json_format(result) : NULL;
    return text ? g_variant_new_bytestring(text) : NULL;
}
