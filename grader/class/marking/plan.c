#include "grader/class/marking/plan.h"

#include "base/list.h"
#include "course/question.h"

#include <string.h>

/* Runs of tokens that a solution must add to its starter before a match is more than chance. */
enum { DISTINCTIVE_NOVELTY = 100 };

static void plan_lab_free(gpointer data)
{
    PlanLab *lab = data;
    lab_free(lab->lab);
    g_clear_pointer(&lab->solution.tokens, g_array_unref);
    g_clear_pointer(&lab->reference.tokens, g_array_unref);
    g_clear_pointer(&lab->starter_tokens, g_array_unref);
    g_free(lab->digest);
    g_free(lab);
}

gboolean plan_lab_provides(const PlanLab *lab, guint64 text)
{
    return text == lab->starter.text || text == lab->solution.likeness.text ||
           text == lab->reference.likeness.text;
}

Lab *plan_parse_lab(const Item *item, GError **error)
{
    const double points = json_member(item->lab, "credit") ? item->lab_points : 1;
    g_autoptr(Lab) lab = lab_parse(item->id, points, item->lab, item->course->dir, error);
    if (lab && credit_check(lab, error))
        return g_steal_pointer(&lab);
    g_prefix_error(error, "%s: ", item->path);
    return NULL;
}

gboolean plan_lab_is_timed(const Item *item, const Lab *lab)
{
    return item->has_speed_table || lab->credit.n_tiers > 0;
}

char *plan_lab_digest(const Item *item, const Lab *lab)
{
    g_autofree char *json = json_format(item->lab);
    g_autofree char *terms = g_strdup_printf("%a %d", lab->points, plan_lab_is_timed(item, lab));
    g_autofree char *all =
        g_strjoin("\f", item->course->id, item->id, json, terms, lab->starter ? lab->starter : "",
                  lab->solution ? lab->solution : "", lab->reference_source, NULL);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)all, -1);
    g_checksum_update(sum, (const guchar *)lab->supplied, -1);
    for (const ListedCase *listed = lab->cases; listed < lab->cases + lab->n_cases; listed++)
        for (uint32_t i = 0; i < lab->n_parameters; i++)
            if (listed->inputs[i])
                g_checksum_update(sum, (const guchar *)listed->inputs[i]->data,
                                  (gssize)(listed->inputs[i]->len * sizeof(double)));
    return g_strdup(g_checksum_get_string(sum));
}

char *plan_content_key(const char *digest, const char *source)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)digest, strlen(digest),
                                     source, -1);
}

static ProvidedKernel provided(const PlanLab *entry, const char *source)
{
    if (!source)
        return (ProvidedKernel){ 0 };
    const Likeness likeness = likeness_of(source);
    const char *starter = entry->lab->starter ? entry->lab->starter : "";
    return (ProvidedKernel){ likeness, likeness_tokens(source),
                             likeness.comments && likeness.comments != entry->starter.comments,
                             likeness_novelty(source, starter) >= DISTINCTIVE_NOVELTY };
}

static gboolean add_lab(Plan *plan, const Item *item, GError **error)
{
    Lab *lab = plan_parse_lab(item, error);
    if (!lab)
        return FALSE;
    PlanLab *entry = g_new0(PlanLab, 1);
    entry->lab = lab;
    entry->digest = plan_lab_digest(item, lab);
    if (lab->starter)
        entry->starter = likeness_of(lab->starter);
    entry->solution = provided(entry, lab->solution);
    entry->reference = provided(entry, lab->reference_source);
    /* However short, a reference is not what a student who edits the starter would arrive at. */
    const guint64 reference = entry->reference.likeness.shape;
    entry->reference.is_distinctive |= reference && reference != entry->solution.likeness.shape &&
                                       reference != entry->starter.shape;
    g_hash_table_insert(plan->labs, (gpointer)item->id, entry);
    return TRUE;
}

/* One lab's starter may be an assessed lab's solution. The students' copy of the course then has
 * that lab's starter in its place. */
static const char *handed_out(const Plan *plan, const char *starter)
{
    for (guint i = plan->course->n_items; starter && i-- > 0;) {
        const Item *item = course_item(plan->course, plan->course->item_ids[i], NULL);
        const PlanLab *lab = g_hash_table_lookup(plan->labs, item->id);
        if (lab && item->assessed && g_strcmp0(lab->lab->solution, starter) == 0)
            starter = lab->lab->starter;
    }
    return starter;
}

static void add_documents(Plan *plan, const Item *item)
{
    g_autoptr(Question) question = item->n_written ? question_draw(item, 0, NULL) : NULL;
    for (guint i = 0; question && i < question->n_parts; i++)
        if (question->parts[i].file)
            list_add(plan->documents, "%s", question->parts[i].file);
}

Plan *plan_new(Course *course, const char *assignment, GError **error)
{
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->course = course;
    plan->documents = list_new();
    plan->labs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, plan_lab_free);
    plan->assignment = course_assignment(course, assignment, error);
    if (!plan->assignment)
        return NULL;
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->item_ids[i], error);
        if (!item || (item->lab && !add_lab(plan, item, error)))
            return NULL;
    }
    for (guint i = 0; i < course->n_items; i++) {
        PlanLab *lab = g_hash_table_lookup(plan->labs, course->item_ids[i]);
        if (!lab)
            continue;
        lab->handed_out = handed_out(plan, lab->lab->starter);
        lab->starter_tokens = lab->handed_out ? likeness_tokens(lab->handed_out) : NULL;
    }
    const char *part = plan->assignment->title;
    plan->title =
        g_strjoin(": ", course->title, g_str_equal(part, course->title) ? NULL : part, NULL);
    plan->n_items = plan->assignment->n_items;
    plan->items = g_new0(const Item *, plan->n_items);
    for (guint i = 0; i < plan->n_items; i++) {
        plan->items[i] = course_item(course, plan->assignment->item_ids[i], NULL);
        plan->points += plan->items[i]->points;
        add_documents(plan, plan->items[i]);
    }
    g_ptr_array_add(plan->documents, NULL);
    plan->maximum = plan->assignment->points > 0 ? plan->assignment->points : plan->points;
    return g_steal_pointer(&plan);
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_hash_table_unref(plan->labs);
    g_ptr_array_unref(plan->documents);
    g_free(plan->items);
    g_free(plan->title);
    g_free(plan);
}
