#include "grader/class/marking/kernel_file.h"

#include "base/tokens.h"
#include "grader/lab/check.h"
#include "toolchain/gather.h"

#include <string.h>

/* Files for one lab, of which any further one is left to unread.h; and #includes tried for each. */
enum { MAX_CANDIDATES = 30, MAX_INCLUDES = 200 };

typedef struct {
    const Plan *plan;
    Spool *spool;
    const Submission *submission;
    const GPtrArray *files; /* where an #include is looked for */
} KernelSearch;

typedef struct {
    const KernelSearch *search;
    const Node *file;
    char *source;          /* with the files that it includes */
    char *flat;            /* the same with those files first, as one file would have them */
    GPtrArray *read;       /* as in KernelFile */
    const Node *ambiguous; /* an included file whose name another, different file has too */
    Likeness likeness;
    gboolean is_starter, has_solve;
    guint includes_tried;
    int rank; /* the highest wins */
} KernelCandidate;

static void candidate_free(gpointer data)
{
    KernelCandidate *candidate = data;
    g_ptr_array_unref(candidate->read);
    g_free(candidate->source);
    g_free(candidate->flat);
    g_free(candidate);
}

static void kernel_file_clear(gpointer data)
{
    KernelFile *kernel = data;
    g_clear_pointer(&kernel->read, g_ptr_array_unref);
    g_free(kernel->review);
    g_free(kernel->note);
    g_free(kernel->content_key);
}

static gboolean is_kernel(const Node *file)
{
    return file->kind == NODE_KERNEL && !file->problem;
}

static gboolean is_copy_of(const ProvidedKernel *provided, const Likeness *likeness,
                           const GArray *tokens)
{
    const gboolean has_its_comments =
        provided->has_own_comments && likeness->comments == provided->likeness.comments;
    return (provided->is_distinctive || has_its_comments) &&
           (likeness->shape == provided->likeness.shape ||
            likeness_is_padded(tokens, provided->tokens));
}

/* ---- The files that a kernel includes ---- */

/* Whether `path` leads from `folder` to `file`. */
static gboolean leads_to(const Node *folder, const char *path, const Node *file)
{
    for (; folder && g_str_has_prefix(path, "../"); path += strlen("../"))
        folder = folder->parent;
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    const Node *node = file;
    for (guint i = g_strv_length(parts); i-- > 0; node = node->parent)
        if (!node || !g_str_equal(node->name, parts[i]))
            return FALSE;
    return node == folder;
}

/* Uploading loses folders and changes names, so a file with just the right name comes second, and
 * one with a copy's name third. */
static int include_rank(const Node *includer, const char *path, const Node *file)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!file->has_text || file == includer ||
        (file->kind != NODE_KERNEL && file->kind != NODE_OTHER))
        return 0;
    if (leads_to(includer->parent, path, file))
        return 3;
    return g_str_equal(node_own_name(file), name) ? 2 : name_is_copy_of(node_own_name(file), name);
}

/* A SourceReader that sees nothing but the student's own submission. */
static char *read_included(const char *path, gpointer data)
{
    KernelCandidate *candidate = data;
    const GPtrArray *files = candidate->search->files;
    const Node *best = NULL;
    gboolean is_ambiguous = FALSE;
    int best_rank = 0;
    if (++candidate->includes_tried > MAX_INCLUDES)
        return NULL;
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        const int rank = include_rank(candidate->file, path, file);
        if (rank > best_rank) {
            best = file;
            best_rank = rank;
            is_ambiguous = FALSE;
        } else if (best && rank == best_rank) {
            is_ambiguous |= file->blob.hash != best->blob.hash;
        }
    }
    if (!best)
        return NULL;
    g_ptr_array_add(candidate->read, (gpointer)best);
    candidate->ambiguous = is_ambiguous ? best : candidate->ambiguous;
    return spool_get(candidate->search->spool, best->blob);
}

char *kernel_file_gather(Spool *spool, const GPtrArray *files, const Node *file)
{
    const KernelSearch search = { .spool = spool, .files = files };
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    KernelCandidate candidate = { .search = &search, .file = file, .read = read };
    g_autofree char *text = spool_get(spool, file->blob);
    return gather_source(text, read_included, &candidate);
}

static char *flattened(const char *source)
{
    g_autoptr(GArray) files = gather_files(source);
    GString *flat = g_string_new(NULL);
    for (guint i = 1; i <= files->len; i++) {
        const GatheredFile *file = &g_array_index(files, GatheredFile, i % files->len);
        g_string_append_c(
            g_string_append_len(flat, source + file->start, (gssize)(file->end - file->start)),
            '\n');
    }
    return g_string_free(flat, FALSE);
}

/* ---- Choosing ---- */

/* A copy of the course may lie beside the student's own work, so the course's files rank lowest. */
static KernelCandidate *candidate_new(const KernelSearch *search, const PlanLab *lab,
                                      const Node *file)
{
    KernelCandidate *candidate = g_new(KernelCandidate, 1);
    *candidate = (KernelCandidate){ .search = search, .file = file, .read = g_ptr_array_new() };
    g_ptr_array_add(candidate->read, (gpointer)file);
    g_autofree char *text = spool_get(search->spool, file->blob);
    candidate->source = gather_source(text, read_included, candidate);
    candidate->flat = flattened(candidate->source);
    candidate->likeness = likeness_of(candidate->flat);
    g_autoptr(GArray) tokens = source_tokens(candidate->flat);
    candidate->has_solve = source_tokens_hold(tokens, "solve");
    candidate->is_starter =
        candidate->likeness.text == lab->starter.text ||
        check_origin(&(Lab){ .starter = (char *)lab->handed_out }, tokens) == ORIGIN_STARTER;
    const gboolean is_own =
        !candidate->is_starter && !plan_lab_provides(lab, candidate->likeness.text);
    candidate->rank = 2 * is_own + !file->meaning.loose;
    return candidate;
}

/* The lab whose solution or reference this kernel copies, or NULL. */
static const PlanLab *provided_by(const Plan *plan, const PlanLab *own, const Likeness *likeness,
                                  const GArray *tokens)
{
    const PlanLab *found = NULL;
    for (const char *const *id = plan->course->item_ids; *id; id++) {
        const PlanLab *lab = g_hash_table_lookup(plan->labs, *id);
        if (!lab)
            continue;
        if (is_copy_of(&lab->solution, likeness, tokens) ||
            is_copy_of(&lab->reference, likeness, tokens))
            found = !found || lab == own ? lab : found;
    }
    return likeness->shape == own->starter.shape ? NULL : found;
}

static void take(const KernelSearch *search, const PlanLab *lab, const KernelCandidate *candidate,
                 KernelFile *kernel)
{
    kernel->file = candidate->file;
    kernel->read = g_ptr_array_ref(candidate->read);
    kernel->source = spool_put(search->spool, candidate->source, strlen(candidate->source));
    kernel->content_key = plan_content_key(lab->digest, candidate->source);
    kernel->is_starter = candidate->is_starter;
    kernel->lacks_solve = !candidate->has_solve;
    g_autoptr(GArray) tokens = likeness_tokens(candidate->flat);
    kernel->is_near_starter =
        lab->starter_tokens && (candidate->likeness.shape == lab->starter.shape ||
                                likeness_is_padded(tokens, lab->starter_tokens));
    const PlanLab *provider = provided_by(search->plan, lab, &candidate->likeness, tokens);
    if (provider && !kernel->review && !kernel->is_starter)
        kernel->review = g_strdup_printf(
            "the kernel is the provided %s of %s%s",
            is_copy_of(&provider->solution, &candidate->likeness, tokens) ? "solution"
                                                                          : "reference",
            provider == lab ? "this lab" : provider->lab->id,
            plan_lab_provides(provider, candidate->likeness.text) ? ""
                                                                  : ", apart from small changes");
}

static gboolean is_included(const GPtrArray *candidates, const KernelCandidate *candidate)
{
    for (guint i = 0; i < candidates->len; i++) {
        const KernelCandidate *other = candidates->pdata[i];
        if (g_ptr_array_find(other->read, candidate->file, NULL) &&
            !g_ptr_array_find(candidate->read, other->file, NULL))
            return TRUE;
    }
    return FALSE;
}

/* Why the instructor must choose, or NULL. */
static char *doubt_about(const KernelCandidate *best, const KernelCandidate *conflicting)
{
    g_autofree char *path = node_path(best->file);
    if (conflicting) {
        g_autofree char *other = node_path(conflicting->file);
        return g_strdup_printf("%s and %s differ, and either could be meant", path, other);
    }
    if (best->ambiguous)
        return g_strdup_printf("%s includes %s, and several different files could be that one",
                               path, node_own_name(best->ambiguous));
    if (strlen(best->source) > CUDA_SOURCE_MAX_BYTES)
        return g_strdup_printf("%s and the files that it includes pass the limit of 1 MiB", path);
    return NULL;
}

/* Someone who uploads one bare file for the only lab has said what it is for, whatever its name. */
static gboolean is_the_only_choice(const KernelSearch *search)
{
    if (!search->submission->is_bare)
        return FALSE;
    guint labs = 0, kernels = 0;
    for (guint i = 0; i < search->plan->n_items; i++)
        labs += search->plan->items[i]->lab != NULL;
    for (guint i = 0; i < search->files->len; i++)
        kernels += (guint)is_kernel(search->files->pdata[i]);
    return labs == 1 && kernels == 1;
}

static gboolean is_meant_for(const KernelSearch *search, const Node *file, const Item *item)
{
    return file->meaning.lab ? g_str_equal(file->meaning.lab, item->id)
                             : is_the_only_choice(search);
}

static void choose_for(const KernelSearch *search, const Item *item, KernelFile *kernel)
{
    const PlanLab *lab = g_hash_table_lookup(search->plan->labs, item->id);
    const Override *chosen =
        overrides_find(search->submission->overrides, OVERRIDE_FILE, item->id, NULL);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    for (guint i = 0; i < search->submission->files->len && candidates->len < MAX_CANDIDATES; i++) {
        const Node *file = search->submission->files->pdata[i];
        if (is_kernel(file) &&
            (chosen ? file_is_named_by(file, chosen) : is_meant_for(search, file, item)))
            g_ptr_array_add(candidates, candidate_new(search, lab, file));
    }
    const KernelCandidate *best = NULL, *conflicting = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const KernelCandidate *candidate = candidates->pdata[i];
        if (candidate->file->meaning.loose && is_included(candidates, candidate))
            continue;
        if (!best || candidate->rank > best->rank) {
            best = candidate;
            conflicting = NULL;
        } else if (candidate->rank == best->rank &&
                   candidate->likeness.text != best->likeness.text) {
            conflicting = candidate;
        }
    }
    if (chosen && !best)
        kernel->review = g_strdup_printf("%s names no file that was handed in", chosen->place);
    if (!best)
        return;
    g_autofree char *path = node_path(best->file);
    kernel->review = doubt_about(best, conflicting);
    if (!kernel->review && (best->file->meaning.loose || !best->file->meaning.lab) && !chosen)
        kernel->note = g_strdup_printf("%s was marked as %s.cu", path, item->id);
    take(search, lab, best, kernel);
}

GArray *kernel_files_choose(const Plan *plan, Spool *spool, const Submission *submission)
{
    gboolean any = FALSE;
    for (guint i = 0; i < submission->files->len; i++)
        any |= is_kernel(submission->files->pdata[i]);
    if (!any)
        return NULL;
    const KernelSearch search = { plan, spool, submission, submission->files };
    GArray *kernels = g_array_new(FALSE, TRUE, sizeof(KernelFile));
    g_array_set_clear_func(kernels, kernel_file_clear);
    g_array_set_size(kernels, plan->n_items);
    for (guint i = 0; i < plan->n_items; i++)
        if (plan->items[i]->lab)
            choose_for(&search, plan->items[i], &g_array_index(kernels, KernelFile, i));
    return kernels;
}
