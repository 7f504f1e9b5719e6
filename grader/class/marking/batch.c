#include "grader/class/marking/batch.h"

#include "base/error.h"
#include "base/files.h"
#include "grader/lab/check.h"
#include "toolchain/compile.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Verdicts rest on counted instructions. These only end a check that hangs, so they are long
 * enough for a busy machine or half a core. */
enum { RUN_SECONDS = 60, WORKER_SECONDS = 120 };

typedef struct {
    const char *lab_id;
    const KernelFile *kernel;
    char *failure;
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
    *task = (KernelTask){ lab_id, kernel, NULL };
    g_hash_table_insert(batch->by_key, kernel->content_key, task);
    g_ptr_array_add(batch->tasks, task);
}

static char *cache_path(const Batch *batch, const KernelFile *kernel, const char *extension)
{
    return g_strconcat(batch->folder, "/", kernel->content_key, extension, NULL);
}

static Report *load_report(const Batch *batch, const KernelFile *kernel, GError **error)
{
    g_autofree char *path = cache_path(batch, kernel, ".json");
    g_autoptr(cJSON) json = json_load(path, error);
    return json ? report_from_json(json, error) : NULL;
}

Report *batch_report(const Batch *batch, const KernelFile *kernel, GError **error)
{
    const KernelTask *task = g_hash_table_lookup(batch->by_key, kernel->content_key);
    if (!task->failure)
        return load_report(batch, kernel, error);
    internal_error(error, "%s", task->failure);
    return NULL;
}

/* A limit in seconds may be the machine's fault, so it is tried again. */
static gboolean is_cached(const Batch *batch, const KernelFile *kernel)
{
    g_autoptr(Report) report = load_report(batch, kernel, NULL);
    return report && !(report->needs_review && report->verdict == VERDICT_LIMIT_EXCEEDED);
}

static char *describe_failure(int status, char *complaint)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return g_strdup_printf("the check took more than %d seconds", WORKER_SECONDS);
    if (WIFSIGNALED(status))
        return g_strdup_printf("the checker was stopped (%s)", g_strsignal(WTERMSIG(status)));
    return g_strndup(g_strstrip(complaint), 500);
}

static gboolean check_pending(guint index, guint thread, gpointer data, GError **error)
{
    (void)thread;
    const Batch *batch = data;
    KernelTask *task = batch->pending->pdata[index];
    g_autofree char *source = spool_get(batch->spool, task->kernel->file->blob);
    g_autofree char *path = cache_path(batch, task->kernel, ".cu");
    if (!spool_check(batch->spool, error) ||
        !g_file_set_contents_full(path, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return FALSE;

    g_autofree char *program = program_path(), *output = NULL, *complaint = NULL;
    const char *argv[] = { program,      "grade-worker", "--course", batch->plan->course->dir,
                           task->lab_id, path,           NULL };
    int status = 0;
    const gboolean ran = g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                      NULL, NULL, &output, &complaint, &status, error);
    g_unlink(path);
    if (ran && status != 0)
        task->failure = describe_failure(status, complaint);
    g_autofree char *result = cache_path(batch, task->kernel, ".json");
    return ran &&
           (task->failure || g_file_set_contents_full(result, output, -1,
                                                      G_FILE_SET_CONTENTS_CONSISTENT, 0666, error));
}

static gboolean find_compiler(Batch *batch, GError **error)
{
    g_autoptr(CompilerInfo) info = compiler_info(error);
    if (!info)
        return FALSE;
    if (info->sandbox_problem)
        return internal_error(error,
                              "will not compile other people's code here: the fence that keeps "
                              "the compiler from reading your files cannot be raised (%s). Grade "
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

/* The file is named after the key that its report will be cached under. */
static gboolean is_as_planned(const Item *item, const Lab *lab, const char *source,
                              const char *path, GError **error)
{
    g_autofree char *digest = plan_lab_digest(item, lab), *key = plan_content_key(digest, source);
    return strstr(path, key) ||
           input_error(error, "the lab was edited during the run; grade again");
}

cJSON *batch_work(const char *course_dir, const char *lab_id, const char *path, GError **error)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(WORKER_SECONDS);
    g_autoptr(Course) course = course_load(course_dir, error);
    const Item *item = course ? course_item(course, lab_id, error) : NULL;
    g_autoptr(Lab) lab = item ? plan_parse_lab(item, error) : NULL;
    g_autofree char *source = lab ? file_read(path, 2 * CHECK_MAX_SOURCE, NULL, error) : NULL;
    if (!source || !is_as_planned(item, lab, source, path, error))
        return NULL;
    /* One seed for the whole class, so that the same kernel always gets the same mark. */
    const CheckOptions options = { .seed = course_variant(course, lab_id),
                                   .grading = true,
                                   .threads = 1,
                                   .seconds = RUN_SECONDS };
    g_autoptr(Report) report = check_source(lab, source, &options, error);
    if (!report)
        return NULL;
    cJSON *json = report_to_json(report);
    cJSON_DeleteItemFromObjectCaseSensitive(json, "lines");
    return json;
}
