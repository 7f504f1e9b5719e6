#include "grader/class/marking/batch.h"

#include "base/error.h"
#include "base/files.h"
#include "base/worker.h"
#include "grader/lab/check.h"
#include "toolchain/compile.h"

#include <string.h>

#define REQUEST_FORMAT "(^ay^ay^ay^ay)"

/* Verdicts rest on counted instructions. These only end a check that hangs, so they are long
 * enough for a busy machine or half a core. */
enum { RUN_SECONDS = 60, WORKER_SECONDS = 120 };

typedef struct {
    const char *lab_id;
    const KernelFile *kernel;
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
                      .tasks = g_ptr_array_new_with_free_func(task_free),
                      .pending = g_ptr_array_new() };
    return batch;
}

void batch_free(Batch *batch)
{
    if (!batch)
        return;
    g_hash_table_unref(batch->by_key);
    g_ptr_array_unref(batch->pending);
    g_ptr_array_unref(batch->tasks);
    g_free(batch->compiler);
    g_free(batch->folder);
    g_free(batch);
}

void batch_add(Batch *batch, const char *lab_id, const KernelFile *kernel)
{
    if (g_hash_table_contains(batch->by_key, kernel->content_key))
        return;
    KernelTask *task = g_new(KernelTask, 1);
    *task = (KernelTask){ .lab_id = lab_id, .kernel = kernel };
    g_hash_table_insert(batch->by_key, kernel->content_key, task);
    g_ptr_array_add(batch->tasks, task);
}

static char *cache_path(const Batch *batch, const KernelFile *kernel)
{
    return g_strconcat(batch->folder, "/", kernel->content_key, ".json", NULL);
}

static Report *load_report(const Batch *batch, const KernelFile *kernel, GError **error)
{
    g_autofree char *path = cache_path(batch, kernel);
    g_autoptr(cJSON) json = json_load(path, error);
    return json ? report_from_json(json, error) : NULL;
}

static Report *parse_report(const char *text, GError **error)
{
    g_autoptr(cJSON) json = json_parse("the checker's report", text, strlen(text), error);
    return json ? report_from_json(json, error) : NULL;
}

Report *batch_report(const Batch *batch, const KernelFile *kernel, GError **error)
{
    const KernelTask *task = g_hash_table_lookup(batch->by_key, kernel->content_key);
    if (task->uncached)
        return parse_report(task->uncached, error);
    if (!task->failure)
        return load_report(batch, kernel, error);
    internal_error(error, "%s", task->failure);
    return NULL;
}

static gboolean is_cached(const Batch *batch, const KernelFile *kernel)
{
    g_autoptr(Report) report = load_report(batch, kernel, NULL);
    return report != NULL;
}

/* A report that asks for review may be down to this machine: its memory, its load or its toolkit.
 * So it is not cached. A file that is cut short does not parse, and is then checked again. */
static gboolean keep_report(const Batch *batch, KernelTask *task, const char *text, GError **error)
{
    g_autoptr(Report) report = parse_report(text, NULL);
    if (!report || report->needs_review) {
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
                                 task->kernel->content_key),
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
    for (guint i = 0; i < batch->tasks->len; i++) {
        KernelTask *task = batch->tasks->pdata[i];
        if (!is_cached(batch, task->kernel))
            g_ptr_array_add(batch->pending, task);
    }
    *tally = (BatchTally){ batch->tasks->len, batch->pending->len, batch->compiler };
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

GVariant *batch_serve(GVariant *request, GError **error)
{
    g_autofree char *course_dir = NULL, *lab_id = NULL, *source = NULL, *key = NULL;
    g_variant_get(request, REQUEST_FORMAT, &course_dir, &lab_id, &source, &key);
    g_autoptr(Course) course = course_load(course_dir, error);
    const Item *item = course ? course_item(course, lab_id, error) : NULL;
    g_autoptr(Lab) lab = item ? plan_parse_lab(item, error) : NULL;
    if (!lab || !is_as_planned(item, lab, source, key, error))
        return NULL;
    /* One seed for the whole class, so that the same kernel always gets the same mark. */
    const CheckOptions options = { .seed = course_variant(course, lab_id),
                                   .grading = true,
                                   .threads = 1,
                                   .seconds = RUN_SECONDS };
    g_autoptr(Report) report = check_source(lab, source, &options, error);
    if (!report)
        return NULL;
    g_autoptr(cJSON) json = report_to_json(report);
    cJSON_DeleteItemFromObjectCaseSensitive(json, "lines");
    g_autofree char *text = json_format(json);
    return g_variant_new_bytestring(text);
}
