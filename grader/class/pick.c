#include "grader/class/pick.h"

#include "grader/lab/check.h"
#include "workspace/answers.h"

typedef struct {
    const Plan *plan;
    Spool *spool;
    const Entrant *entrant;
} Picker;

typedef struct {
    const Node *file;
    Likeness likeness;
    gboolean is_starter;
    int rank; /* the highest wins */
} KernelCandidate;

static void pick_clear(gpointer data)
{
    Pick *pick = data;
    g_free(pick->review);
    g_free(pick->note);
    g_free(pick->content_key);
}

static gboolean is_kernel(const Node *file)
{
    return file->kind == NODE_KERNEL && !file->problem;
}

static gboolean is_labs(const PlanLab *lab, guint64 text)
{
    return text == lab->starter.text || text == lab->solution.likeness.text ||
           text == lab->reference.likeness.text;
}

static gboolean is_copy_of(const Provided *provided, const Likeness *likeness)
{
    return (likeness->text == provided->likeness.text && provided->is_signed) ||
           (likeness->shape == provided->likeness.shape && provided->is_telling);
}

/* A copy of the course may lie beside the student's own work, so the course's files rank lowest. */
static KernelCandidate weigh(const Picker *picker, const PlanLab *lab, const Node *file)
{
    g_autofree char *source = spool_get(picker->spool, file->blob);
    const Likeness likeness = likeness_of(source);
    const gboolean is_starter =
        likeness.text == lab->starter.text ||
        check_origin(&(Lab){ .starter = (char *)lab->handed_out }, source) == ORIGIN_STARTER;
    const gboolean is_own = !is_starter && !is_labs(lab, likeness.text);
    return (KernelCandidate){ file, likeness, is_starter, 2 * is_own + !file->meaning.loose };
}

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

static void take(const Picker *picker, const PlanLab *lab, const KernelCandidate *candidate,
                 Pick *pick)
{
    pick->file = candidate->file;
    g_autofree char *source = spool_get(picker->spool, pick->file->blob);
    pick->content_key = plan_content_key(lab->digest, source);
    pick->is_starter = candidate->is_starter;
    gboolean is_common = FALSE;
    const PlanLab *provider = provided_by(picker->plan, lab, &candidate->likeness, &is_common);
    pick->shape = is_common ? 0 : candidate->likeness.shape;
    if (provider && !pick->review && !pick->is_starter)
        pick->review = g_strdup_printf(
            "the kernel is the provided %s of %s%s",
            is_copy_of(&provider->solution, &candidate->likeness) ? "solution" : "reference",
            provider == lab ? "this lab" : provider->lab->id,
            is_labs(provider, candidate->likeness.text) ? "" : ", apart from names and comments");
}

static gboolean is_from_course(const Picker *picker, const Node *file)
{
    g_autofree char *source = spool_get(picker->spool, file->blob);
    const guint64 text = likeness_of(source).text;
    for (const char *const *id = picker->plan->course->item_ids; *id; id++) {
        const PlanLab *lab = g_hash_table_lookup(picker->plan->labs, *id);
        if (lab && is_labs(lab, text))
            return TRUE;
    }
    return FALSE;
}

/* A kernel of the student's that neither its name nor an override gives to any lab, or NULL. */
static const Node *find_unnamed(const Picker *picker)
{
    const Entrant *entrant = picker->entrant;
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        gboolean is_taken = !is_kernel(file) || file->meaning.lab;
        for (guint n = 0; !is_taken && n < entrant->overrides->len; n++) {
            const Override *override = entrant->overrides->pdata[n];
            is_taken = override->kind == OVERRIDE_FILE && file_is_named_by(file, override);
        }
        if (!is_taken && !is_from_course(picker, file))
            return file;
    }
    return NULL;
}

/* A file that may hold this lab's kernel in a form that is not read: gemm-tiled.docx, main.cpp. */
static const Node *find_unread(const Entrant *entrant, const char *lab)
{
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        if (file->meaning.kind == NAME_UNREAD &&
            (!file->meaning.lab || g_str_equal(file->meaning.lab, lab)))
            return file;
    }
    return NULL;
}

static void pick_for(const Picker *picker, const Item *item, Pick *pick)
{
    const PlanLab *lab = g_hash_table_lookup(picker->plan->labs, item->id);
    const Override *chosen =
        overrides_find(picker->entrant->overrides, OVERRIDE_FILE, item->id, NULL);
    KernelCandidate best = { .rank = -1 };
    const Node *rival = NULL;
    for (guint i = 0; i < picker->entrant->files->len; i++) {
        const Node *file = picker->entrant->files->pdata[i];
        if (!is_kernel(file) || (chosen ? !file_is_named_by(file, chosen)
                                        : g_strcmp0(file->meaning.lab, item->id) != 0))
            continue;
        const KernelCandidate candidate = weigh(picker, lab, file);
        if (candidate.rank > best.rank) {
            best = candidate;
            rival = NULL;
        } else if (candidate.rank == best.rank && candidate.likeness.text != best.likeness.text) {
            rival = file;
        }
    }
    if (!chosen && (!best.file || best.is_starter)) {
        const Node *unnamed = find_unnamed(picker);
        pick->unnamed = unnamed ? unnamed : find_unread(picker->entrant, item->id);
    }
    if (chosen && !best.file)
        pick->review = g_strdup_printf("%s names no file that was handed in", chosen->place);
    if (!best.file)
        return;
    g_autofree char *path = node_path(best.file), *other = rival ? node_path(rival) : NULL;
    if (rival)
        pick->review = g_strdup_printf("%s and %s differ, and either could be meant", path, other);
    else if (best.file->meaning.loose && !chosen)
        pick->note = g_strdup_printf("%s was marked as %s.cu", path, item->id);
    take(picker, lab, &best, pick);
}

GArray *picks_make(const Plan *plan, Spool *spool, const Entrant *entrant)
{
    gboolean any = FALSE;
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        any |= is_kernel(file) || file->meaning.kind == NAME_UNREAD;
    }
    if (!any)
        return NULL;
    const Picker picker = { plan, spool, entrant };
    GArray *picks = g_array_new(FALSE, TRUE, sizeof(Pick));
    g_array_set_clear_func(picks, pick_clear);
    g_array_set_size(picks, plan->n_items);
    for (guint i = 0; i < plan->n_items; i++)
        if (plan->items[i]->lab)
            pick_for(&picker, plan->items[i], &g_array_index(picks, Pick, i));
    return picks;
}
