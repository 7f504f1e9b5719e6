#include "grader/author/kernels.h"

#include "base/error.h"
#include "course/question.h"
#include "grader/lab/check.h"
#include "grader/lab/trace/probe.h"

#include <math.h>

static Lab *parse_lab(Review *review)
{
    const Item *item = review->item;
    g_autoptr(GError) error = NULL;
    Lab *lab = lab_parse(item->id, item->lab_points, item->lab, item->course->dir, &error);
    if (!lab)
        g_ptr_array_add(review->problems, g_strdup_printf("%s: %s", item->path, error->message));
    return lab;
}

void review_kernel_definitions(Review *review)
{
    g_autoptr(Lab) lab = review->item->lab ? parse_lab(review) : NULL;
    g_autoptr(Question) question = question_draw(review->item, 0, NULL);
    for (guint i = 0; question && i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
        g_autoptr(GError) error = NULL;
        if (part->has_probe && !probe_validate(part_probe(part), review->item->course->dir, &error))
            review_problem(review, part->id, "probe", "%s", error->message);
    }
}

static gboolean run_probe(Review *review, const Part *part, GError **error)
{
    const Variant variant = part->question->variant;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Probe) probe = probe_run(part_probe(part), review->item->course->dir, NULL, &failure);
    if (!probe && failure->domain == INTERNAL_ERROR) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    review->probes++;
    if (!probe)
        review_problem(review, part->id, "probe", "in variant %u, %s", variant, failure->message);
    else if (!(fabs(probe->value - part->answer) <= (part->tolerance + 1e-9) * fabs(part->answer)))
        review_problem(review, part->id, "probe",
                       "in variant %u it measures %g, but the answer is %g", variant, probe->value,
                       part->answer);
    return TRUE;
}

static gboolean run_lab(Review *review, GError **error)
{
    g_autoptr(Lab) lab = parse_lab(review);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    if (lab && !check_lab(lab, problems, error))
        return FALSE;
    for (guint i = 0; i < problems->len; i++)
        g_ptr_array_add(review->problems, g_strdup_printf("%s: %s", review->item->path,
                                                          (const char *)problems->pdata[i]));
    return TRUE;
}

gboolean review_kernel_runs(Review *review, guint variants, GError **error)
{
    for (Variant variant = 0; variant < variants; variant++) {
        g_autoptr(Question) question = question_draw(review->item, variant, error);
        if (!question)
            return FALSE;
        for (guint i = 0; i < question->n_parts; i++)
            if (question->parts[i].has_probe && !run_probe(review, &question->parts[i], error))
                return FALSE;
    }
    return !review->item->lab || run_lab(review, error);
}
