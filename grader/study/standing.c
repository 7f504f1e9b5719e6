#include "grader/study/standing.h"

#include "grader/lab/check.h"
#include "grader/study/attempt.h"
#include "grader/study/runs.h"
#include "toolchain/gather.h"
#include "workspace/labfiles.h"

static void count_answers(Study *study, Standing *standing)
{
    const Item *item = standing->item;
    gboolean any = FALSE;
    for (guint i = 0; i < item->n_parts && !any; i++)
        any = workspace_answer(study_workspace(study), item->id, item->part_ids[i], NULL).typed !=
              NULL;
    const Question *question = any ? study_question(study, item, NULL) : NULL;
    if (!question)
        return;
    g_autoptr(Attempt) attempt = attempt_new(study, question, NULL);
    standing->settled = attempt_count_settled(attempt);
    for (guint i = 0; i < question->n_parts; i++) {
        standing->answered += attempt->parts[i].typed != NULL;
        standing->changed += attempt->parts[i].earlier != NULL;
    }
}

static KernelState kernel_state(const Study *study, const Item *item)
{
    g_autofree char *path = labfile_path(study_workspace(study), item->id, NULL);
    g_autofree char *source = gather_read(path, NULL);
    if (!source)
        return KERNEL_NONE;
    const cJSON *run = runs_last(study, item->id, source);
    if (!run)
        return KERNEL_NOT_RUN;
    if (run_passed(run))
        return KERNEL_PASSES;
    return run_is_right(run) ? KERNEL_RIGHT : KERNEL_FAILS;
}

Standing standing_of(Study *study, const char *item_id)
{
    Standing standing = { .item = course_item(study_course(study), item_id, NULL) };
    const Item *item = standing.item;
    if (!item)
        return standing;
    count_answers(study, &standing);
    standing.kernel = item->lab ? kernel_state(study, item) : KERNEL_NONE;
    standing.medal = item->lab ? runs_medal(study, item->id) : NULL;
    standing.started = standing.answered || standing.changed || standing.kernel != KERNEL_NONE;
    standing.done =
        standing.settled == item->n_parts && (!item->lab || standing.kernel == KERNEL_PASSES);
    return standing;
}

const Item *standing_next(Study *study, const Item *item)
{
    const Course *course = study_course(study);
    const guint at = map_index(course, item->id);
    for (guint step = 1; step < course->n_items; step++) {
        const Standing standing = standing_of(study, course->map[(at + step) % course->n_items].id);
        if (standing.item && !standing.done)
            return standing.item;
    }
    return NULL;
}

const Assignment *standing_next_due(const Course *course)
{
    const gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    gint64 nearest = G_MAXINT64;
    const Assignment *next = NULL;
    for (guint i = 0; i < course->n_assignments; i++) {
        const Assignment *assignment = &course->assignments[i];
        g_autoptr(GDateTime) due =
            assignment->due ? g_date_time_new_from_iso8601(assignment->due, NULL) : NULL;
        if (due && g_date_time_to_unix(due) >= now && g_date_time_to_unix(due) < nearest) {
            nearest = g_date_time_to_unix(due);
            next = assignment;
        }
    }
    return next;
}
