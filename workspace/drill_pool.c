#include "workspace/drill_pool.h"

#include "base/error.h"
#include "workspace/drill_card.h"

/* Each draw puts a skill this much further back, so that a long sitting moves around. */
static const double weariness = 0.15;

static void skill_clear(gpointer skill)
{
    g_ptr_array_unref(((DrillSkill *)skill)->items);
}

static void add_item(GArray *pool, const char *skill, const Item *item)
{
    guint i = 0;
    while (i < pool->len && !g_str_equal(g_array_index(pool, DrillSkill, i).id, skill))
        i++;
    if (i == pool->len)
        g_array_append_vals(pool, &(DrillSkill){ .id = skill, .items = g_ptr_array_new() }, 1);
    g_ptr_array_add(g_array_index(pool, DrillSkill, i).items, (gpointer)item);
}

static void refuse_scope(const Course *course, const char *scope, GError **error)
{
    g_autoptr(GString) units = g_string_new(NULL);
    for (guint i = 0; i < course->n_units; i++)
        g_string_append_printf(units, "%s%s", i ? ", " : "", course->units[i].id);
    input_error(error, "there is no unit, exercise or skill '%.60s'; the units are %s", scope,
                units->str);
}

GArray *drill_pool_new(Course *course, const char *scope, GError **error)
{
    const CourseUnit *unit = scope ? course_unit(course, scope) : NULL;
    const char *const only[] = { scope, NULL };
    const gboolean one_item = scope && !unit && course_has_item(course, scope);
    const char *only_skill = unit || one_item ? NULL : scope;
    gboolean known = !only_skill;

    g_autoptr(GArray) pool = g_array_new(FALSE, FALSE, sizeof(DrillSkill));
    g_array_set_clear_func(pool, skill_clear);
    for (const char *const *id = one_item ? only
                                 : unit   ? unit->item_ids
                                          : course->item_ids;
         *id; id++) {
        const Item *item = course_item(course, *id, error);
        if (!item)
            return NULL;
        for (const char *const *skill = item->skills; *skill; skill++) {
            const gboolean wanted = !only_skill || g_str_equal(*skill, only_skill);
            known |= wanted;
            /* Formulas and choices are alike in every variant, so no variant of an assessed
             * exercise is safe to explain. */
            if (wanted && !item->assessed && !item->lab && item->n_parts)
                add_item(pool, *skill, item);
        }
    }
    if (known)
        return g_steal_pointer(&pool);
    refuse_scope(course, scope, error);
    return NULL;
}

Question *drill_own_question(const Item *item, const Workspace *workspace)
{
    return question_draw(item, course_variant(item->course, workspace_student(workspace)), NULL);
}

/* How many of the learner's answers to the exercise itself are wrong. */
static guint wrong_answers(const Item *item, const Workspace *workspace)
{
    if (!json_member(json_member(workspace_answers(workspace), "answers"), item->id))
        return 0;
    g_autoptr(Question) question = drill_own_question(item, workspace);
    guint wrong = 0;
    for (guint i = 0; question && i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
        const StoredAnswer stored = workspace_answer(workspace, item->id, part->id, question->hash);
        g_auto(Mark) mark = mark_part(part, stored.changed ? NULL : stored.typed, NULL, MARK_BRIEF);
        wrong += mark.verdict == MARK_WRONG;
    }
    return wrong;
}

typedef enum { RANK_DUE, RANK_NEW, RANK_PRACTICE, RANK_COUNT } Rank;

typedef struct {
    Rank rank;
    guint order;     /* the rank, put back for a skill just drilled */
    double strength; /* lower comes first */
} DrillPriority;

static DrillPriority standing_of(const DrillSkill *skill, const Workspace *workspace,
                                 const Item *previous, gint64 now)
{
    const Item *first = skill->items->pdata[0];
    const SkillMastery held = drill_card_mastery(first->course, workspace, skill->id, now);
    DrillPriority standing = { .rank = !held.reviews     ? RANK_NEW
                                       : held.due <= now ? RANK_DUE
                                                         : RANK_PRACTICE,
                               .strength = held.mastery + weariness * skill->drawn };
    for (guint i = 0; standing.rank == RANK_NEW && !skill->drawn && i < skill->items->len; i++)
        standing.strength -= wrong_answers(skill->items->pdata[i], workspace);
    standing.order = standing.rank;
    if (previous && g_strv_contains(previous->skills, skill->id))
        standing.order += RANK_COUNT;
    return standing;
}

DrillSkill *drill_pool_choose(GArray *pool, const Workspace *workspace, const Item *previous,
                              gint64 now, const char **reason)
{
    static const char *const reasons[RANK_COUNT] = { "due", "new", "practice" };
    DrillSkill *chosen = &g_array_index(pool, DrillSkill, 0);
    DrillPriority best = standing_of(chosen, workspace, previous, now);
    for (guint i = 1; i < pool->len; i++) {
        DrillSkill *skill = &g_array_index(pool, DrillSkill, i);
        const DrillPriority standing = standing_of(skill, workspace, previous, now);
        if (standing.order < best.order ||
            (standing.order == best.order && standing.strength < best.strength)) {
            best = standing;
            chosen = skill;
        }
    }
    *reason = reasons[best.rank];
    return chosen;
}

GArray *drill_mastery(Course *course, const Workspace *workspace, const char *unit, gint64 now,
                      GError **error)
{
    g_autoptr(GArray) pool = drill_pool_new(course, unit, error);
    if (!pool)
        return NULL;
    GArray *skills = g_array_sized_new(FALSE, FALSE, sizeof(SkillMastery), pool->len);
    for (guint i = 0; i < pool->len; i++) {
        const SkillMastery skill =
            drill_card_mastery(course, workspace, g_array_index(pool, DrillSkill, i).id, now);
        g_array_append_val(skills, skill);
    }
    return skills;
}
