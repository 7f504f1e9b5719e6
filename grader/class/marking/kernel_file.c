#include "grader/class/marking/kernel_file.h"

#include "base/tokens.h"
#include "grader/lab/check.h"
#include "workspace/answers.h"

typedef struct {
    const Plan *plan;
    Spool *spool;
    const Submission *submission;
} KernelSearch;

typedef struct {
    const Node *file;
    Likeness likeness;
    gboolean is_starter;
    int rank; /* the highest wins */
} KernelCandidate;

static void kernel_file_clear(gpointer data)
{
    KernelFile *kernel = data;
    g_free(kernel->review);
    g_free(kernel->note);
    g_free(kernel->content_key);
}

static gboolean is_kernel(const Node *file)
{
    return file->kind == NODE_KERNEL && !file->problem;
}

static gboolean is_one_of_lab(const PlanLab *lab, guint64 text)
{
    return text == lab->starter.text || text == lab->solution.likeness.text ||
           text == lab->reference.likeness.text;
}

static gboolean is_copy_of(const ProvidedKernel *provided, const Likeness *likeness)
{
    return (likeness->text == provided->likeness.text && provided->has_own_comments) ||
           (likeness->shape == provided->likeness.shape && provided->is_distinctive);
}

/* A copy of the course may lie beside the student's own work, so the course's files rank lowest. */
static KernelCandidate rank_candidate(const KernelSearch *search, const PlanLab *lab,
                                      const Node *file)
{
    g_autofree char *source = spool_get(search->spool, file->blob);
    const Likeness likeness = likeness_of(source);
    g_autoptr(GArray) tokens = source_tokens(source);
    const gboolean is_starter =
        likeness.text == lab->starter.text ||
        check_origin(&(Lab){ .starter = (char *)lab->handed_out }, tokens) == ORIGIN_STARTER;
    const gboolean is_own = !is_starter && !is_one_of_lab(lab, likeness.text);
    return (KernelCandidate){ file, likeness, is_starter, 2 * is_own + !file->meaning.loose };
}

/* The lab whose solution or reference this kernel copies, or NULL. `*is_common` is set if it is
 * any of the course's kernels, starters included, apart from names and comments. */
static const PlanLab *provided_by(const Plan *plan, const PlanLab *own, const Likeness *likeness,
                                  gboolean *is_common)
{
    const PlanLab *found = NULL;
    for (const char *const *id = plan->course->item_ids; *id; id++) {
        const PlanLab *lab = g_hash_table_lookup(plan->labs, *id);
        if (!lab)
            continue;
        *is_common |= likeness->shape == lab->starter.shape ||
                      likeness->shape == lab->solution.likeness.shape ||
                      likeness->shape == lab->reference.likeness.shape;
        if (is_copy_of(&lab->solution, likeness) || is_copy_of(&lab->reference, likeness))
            found = !found || lab == own ? lab : found;
    }
    return likeness->shape == own->starter.shape ? NULL : found;
}

static void take(const KernelSearch *search, const PlanLab *lab, const KernelCandidate *candidate,
                 KernelFile *kernel)
{
    kernel->file = candidate->file;
    g_autofree char *source = spool_get(search->spool, kernel->file->blob);
    kernel->content_key = plan_content_key(lab->digest, source);
    kernel->is_starter = candidate->is_starter;
    gboolean is_common = FALSE;
    const PlanLab *provider = provided_by(search->plan, lab, &candidate->likeness, &is_common);
    kernel->shape = is_common ? 0 : candidate->likeness.shape;
    if (provider && !kernel->review && !kernel->is_starter)
        kernel->review = g_strdup_printf(
            "the kernel is the provided %s of %s%s",
            is_copy_of(&provider->solution, &candidate->likeness) ? "solution" : "reference",
            provider == lab ? "this lab" : provider->lab->id,
            is_one_of_lab(provider, candidate->likeness.text) ? ""
                                                              : ", apart from names and comments");
}

static gboolean is_from_course(const KernelSearch *search, const Node *file)
{
    g_autofree char *source = spool_get(search->spool, file->blob);
    const guint64 text = likeness_of(source).text;
    for (const char *const *id = search->plan->course->item_ids; *id; id++) {
        const PlanLab *lab = g_hash_table_lookup(search->plan->labs, *id);
        if (lab && is_one_of_lab(lab, text))
            return TRUE;
    }
    return FALSE;
}

/* A kernel of the student's that neither its name nor an override gives to any lab, or NULL. */
static const Node *find_unnamed(const KernelSearch *search)
{
    const Submission *submission = search->submission;
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        gboolean is_taken = !is_kernel(file) || file->meaning.lab;
        for (guint n = 0; !is_taken && n < submission->overrides->len; n++) {
            const Override *override = submission->overrides->pdata[n];
            is_taken = override->kind == OVERRIDE_FILE && file_is_named_by(file, override);
        }
        if (!is_taken && !is_from_course(search, file))
            return file;
    }
    return NULL;
}

/* A file that may hold this lab's kernel in a form that is not read: gemm-tiled.docx, main.cpp. */
static const Node *find_unread(const Submission *submission, const char *lab)
{
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        if (file->meaning.kind == NAME_UNREAD &&
            (!file->meaning.lab || g_str_equal(file->meaning.lab, lab)))
            return file;
    }
    return NULL;
}

static void choose_for(const KernelSearch *search, const Item *item, KernelFile *kernel)
{
    const PlanLab *lab = g_hash_table_lookup(search->plan->labs, item->id);
    const Override *chosen =
        overrides_find(search->submission->overrides, OVERRIDE_FILE, item->id, NULL);
    KernelCandidate best = { .rank = -1 };
    const Node *conflicting = NULL;
    for (guint i = 0; i < search->submission->files->len; i++) {
        const Node *file = search->submission->files->pdata[i];
        if (!is_kernel(file) || (chosen ? !file_is_named_by(file, chosen)
                                        : g_strcmp0(file->meaning.lab, item->id) != 0))
            continue;
        const KernelCandidate candidate = rank_candidate(search, lab, file);
        if (candidate.rank > best.rank) {
            best = candidate;
            conflicting = NULL;
        } else if (candidate.rank == best.rank && candidate.likeness.text != best.likeness.text) {
            conflicting = file;
        }
    }
    if (!chosen && (!best.file || best.is_starter)) {
        const Node *unnamed = find_unnamed(search);
        kernel->unnamed = unnamed ? unnamed : find_unread(search->submission, item->id);
    }
    if (chosen && !best.file)
        kernel->review = g_strdup_printf("%s names no file that was handed in", chosen->place);
    if (!best.file)
        return;
    g_autofree char *path = node_path(best.file),
                    *other = conflicting ? node_path(conflicting) : NULL;
    if (conflicting)
        kernel->review =
            g_strdup_printf("%s and %s differ, and either could be meant", path, other);
    else if (best.file->meaning.loose && !chosen)
        kernel->note = g_strdup_printf("%s was marked as %s.cu", path, item->id);
    take(search, lab, &best, kernel);
}

GArray *kernel_files_choose(const Plan *plan, Spool *spool, const Submission *submission)
{
    gboolean any = FALSE;
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        any |= is_kernel(file) || file->meaning.kind == NAME_UNREAD;
    }
    if (!any)
        return NULL;
    const KernelSearch search = { plan, spool, submission };
    GArray *kernels = g_array_new(FALSE, TRUE, sizeof(KernelFile));
    g_array_set_clear_func(kernels, kernel_file_clear);
    g_array_set_size(kernels, plan->n_items);
    for (guint i = 0; i < plan->n_items; i++)
        if (plan->items[i]->lab)
            choose_for(&search, plan->items[i], &g_array_index(kernels, KernelFile, i));
    return kernels;
}
