#include "grader/class/similar/known.h"

#include "base/error.h"
#include "grader/class/download/download.h"
#include "grader/class/similar/pairs.h"
#include "grader/class/term/marks.h"
#include "grader/lab/report/report_json.h"

#include <string.h>

typedef struct {
    const char *lab, *kind;
    char *name;
    gboolean is_checked; /* in full, and not only for its fingerprint */
    KernelFile file;     /* has only `source` and `content_key` */
} KnownKernel;

struct KnownKernels {
    const Plan *plan;
    Spool *spool;
    Batch *batch;
    GPtrArray *labs; /* the ids of those that the class has kernels for */
    GPtrArray *all;  /* KnownKernel */
};

static void known_kernel_free(gpointer data)
{
    KnownKernel *kernel = data;
    g_free(kernel->name);
    g_free(kernel->file.content_key);
    g_free(kernel);
}

void known_kernels_free(KnownKernels *known)
{
    if (!known)
        return;
    g_ptr_array_unref(known->labs);
    g_ptr_array_unref(known->all);
    g_free(known);
}

static void add(KnownKernels *known, const char *lab_id, const char *kind, const char *name,
                const char *source)
{
    if (!source)
        return;
    const PlanLab *lab = g_hash_table_lookup(known->plan->labs, lab_id);
    const gboolean is_checked = lab->lab->credit.is_given && source == lab->handed_out;
    KnownKernel *kernel = g_new(KnownKernel, 1);
    *kernel =
        (KnownKernel){ lab_id,
                       kind,
                       g_strdup(name),
                       is_checked,
                       { .source = spool_put(known->spool, source, strlen(source)),
                         .content_key = plan_content_key(is_checked ? lab->digest : "", source) } };
    g_ptr_array_add(known->all, kernel);
    batch_add(known->batch, lab_id, &kernel->file, is_checked ? TASK_PROVIDED : TASK_FINGERPRINT);
}

static void add_provided(KnownKernels *known, const char *id, gboolean for_comparing)
{
    const PlanLab *lab = g_hash_table_lookup(known->plan->labs, id);
    if (for_comparing || lab->lab->credit.is_given)
        add(known, id, KNOWN_STARTER, "the starter", lab->handed_out);
    if (!for_comparing)
        return;
    add(known, id, KNOWN_PROVIDED, "the provided solution", lab->lab->solution);
    add(known, id, KNOWN_PROVIDED, "the lab's reference", lab->lab->reference_source);
    if (lab->lab->starter != lab->handed_out)
        add(known, id, KNOWN_PROVIDED, "the solution of an earlier lab", lab->lab->starter);
}

static void add_earlier(KnownKernels *known, const char *lab, const char *folder,
                        const char *student, const char *source)
{
    g_autofree char *term = g_path_get_basename(folder);
    g_autofree char *name = g_strdup_printf("%s in %s", student, term);
    add(known, lab, KNOWN_EARLIER, name, source);
}

static void add_marked(KnownKernels *known, const char *folder, const Results *results)
{
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        for (guint n = 0; n < known->labs->len; n++) {
            const cJSON *kernel = record_kernel(record, known->labs->pdata[n]);
            if (json_member(kernel, "fingerprint"))
                add_earlier(known, known->labs->pdata[n], folder, record->student,
                            json_string(kernel, "source"));
        }
    }
}

/* Every file that bears a lab's name is taken, since whose it is does not matter here. */
static void add_uploaded(KnownKernels *known, const char *folder, const Download *download)
{
    for (guint i = 0; i < download->uploads->len; i++) {
        const Upload *upload = download->uploads->pdata[i];
        for (guint f = 0; f < upload->files->len; f++) {
            const Node *file = upload->files->pdata[f];
            guint lab = 0;
            if (file->kind != NODE_KERNEL || file->problem || !file->meaning.lab ||
                !g_ptr_array_find_with_equal_func(known->labs, file->meaning.lab, g_str_equal,
                                                  &lab))
                continue;
            g_autofree char *source = kernel_file_gather(download->spool, upload->files, file);
            g_autofree char *path = node_path(file);
            const char *inside = strchr(path, '/');
            add_earlier(known, known->labs->pdata[lab], folder, inside ? inside + 1 : path, source);
        }
    }
}

/* The folder holds that term's marks, which have its kernels in them, or else its downloads. */
static gboolean add_term(KnownKernels *known, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) marks = marks_list_new();
    if (g_file_test(folder, G_FILE_TEST_IS_DIR) && !marks_list_add(marks, folder, NULL, error))
        return FALSE;
    const guint before = known->all->len;
    for (guint i = 0; i < marks->len; i++)
        add_marked(known, folder, ((const AssignmentMarks *)marks->pdata[i])->results);
    if (known->all->len > before)
        return TRUE;
    const char *const paths[] = { folder, NULL };
    g_autoptr(Download) download =
        download_read(known->plan->course, paths, NULL, paths + 1, 1, error);
    if (download)
        add_uploaded(known, folder, download);
    return download &&
           (known->all->len > before || input_error(error, "it holds no kernel for these labs"));
}

KnownKernels *known_kernels_add(const Plan *plan, Spool *spool, Batch *batch,
                                gboolean for_comparing, GPtrArray *remarks)
{
    KnownKernels *known = g_new(KnownKernels, 1);
    *known = (KnownKernels){ plan, spool, batch, g_ptr_array_new(),
                             g_ptr_array_new_with_free_func(known_kernel_free) };
    for (guint i = 0; i < plan->n_items; i++)
        if (batch_expects(batch, plan->items[i]->id))
            g_ptr_array_add(known->labs, (gpointer)plan->items[i]->id);
    for (guint i = 0; i < known->labs->len; i++)
        add_provided(known, known->labs->pdata[i], for_comparing);
    for (const char *const *folder = plan->course->term.earlier_folders;
         for_comparing && known->labs->len > 0 && *folder; folder++) {
        g_autoptr(GError) error = NULL;
        if (!add_term(known, *folder, &error))
            list_add(remarks, "Nothing was compared with the earlier term in %s: %s.", *folder,
                     error->message);
    }
    return known;
}

const KernelFile *known_starter(const KnownKernels *known, const char *lab)
{
    for (guint i = 0; i < known->all->len; i++) {
        const KnownKernel *kernel = known->all->pdata[i];
        if (kernel->is_checked && g_str_equal(kernel->lab, lab))
            return &kernel->file;
    }
    return NULL;
}

cJSON *known_kernels_json(const KnownKernels *known)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < known->all->len; i++) {
        const KnownKernel *kernel = known->all->pdata[i];
        g_autoptr(cJSON) checked = batch_result(known->batch, &kernel->file, NULL);
        g_autofree char *source = spool_get(known->spool, kernel->file.source);
        cJSON *json = json_append_object(list);
        json_add_text(json, "lab", kernel->lab);
        json_add_text(json, "kind", kernel->kind);
        json_add_text(json, "name", kernel->name);
        json_add_text(json, "source", source);
        json_add_text(json, "fingerprint", json_string(checked, "fingerprint"));
    }
    return list;
}
