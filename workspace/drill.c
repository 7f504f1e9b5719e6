/* One sitting: draws questions, follows the learner's tries, and rates them. */
#include "workspace/drill.h"

#include "base/error.h"
#include "base/list.h"
#include "workspace/drill_card.h"
#include "workspace/drill_pool.h"

enum { TRIES_FOR_FRESH_NUMBERS = 24 };

static const double credit_after_hint = 0.75, credit_to_pass = 0.7;

typedef struct {
    gboolean settled, hinted;
    double credit;
} DrillAttempt;

struct Drill {
    Course *course;
    Workspace *workspace;
    GArray *pool;
    GRand *random;
    GHashTable *seen; /* the hashes of this sitting's questions */

    Question *question;
    const char *skill, *reason;
    DrillAttempt *attempts; /* by part */
    GPtrArray *typed;       /* by part, for follow-through */
    gboolean rated;
};

Drill *drill_new(Course *course, Workspace *workspace, const char *unit, guint32 seed,
                 GError **error)
{
    g_autoptr(GArray) pool = drill_pool_new(course, unit, error);
    if (!pool)
        return NULL;
    if (!pool->len) {
        input_error(error,
                    "there is nothing to drill here: labs and assessed exercises are left out");
        return NULL;
    }
    Drill *drill = g_new(Drill, 1);
    *drill = (Drill){ .course = course,
                      .workspace = workspace,
                      .pool = g_steal_pointer(&pool),
                      .random = g_rand_new_with_seed(seed),
                      .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .typed = list_new() };
    return drill;
}

void drill_free(Drill *drill)
{
    if (!drill)
        return;
    g_array_unref(drill->pool);
    g_rand_free(drill->random);
    g_hash_table_unref(drill->seen);
    g_clear_pointer(&drill->question, question_free);
    g_free(drill->attempts);
    g_ptr_array_unref(drill->typed);
    g_free(drill);
}

/* Numbers that are neither the learner's own nor met before, while there are any such. */
static Question *draw_fresh(Drill *drill, const Item *item, GError **error)
{
    g_autoptr(Question) own = drill_own_question(item, drill->workspace);
    if (own)
        g_hash_table_add(drill->seen, g_strconcat(item->id, own->hash, NULL));
    for (guint tries = 1;; tries++) {
        Question *question = question_draw(item, g_rand_int(drill->random) | 1, error);
        if (!question ||
            g_hash_table_add(drill->seen, g_strconcat(item->id, question->hash, NULL)) ||
            tries == TRIES_FOR_FRESH_NUMBERS)
            return question;
        question_free(question);
    }
}

const Question *drill_next(Drill *drill, gint64 now, GError **error)
{
    const Item *previous = drill->question ? drill->question->item : NULL;
    DrillSkill *skill =
        drill_pool_choose(drill->pool, drill->workspace, previous, now, &drill->reason);
    const gint32 choice = g_rand_int_range(drill->random, 0, (gint32)skill->items->len);
    Question *question = draw_fresh(drill, skill->items->pdata[choice], error);
    if (!question)
        return NULL;

    skill->drawn++;
    drill->skill = skill->id;
    g_clear_pointer(&drill->question, question_free);
    drill->question = question;
    g_free(drill->attempts);
    drill->attempts = g_new0(DrillAttempt, question->n_parts);
    g_ptr_array_set_size(drill->typed, 0);
    g_ptr_array_set_size(drill->typed, (gint)question->n_parts);
    drill->rated = FALSE;
    return question;
}

const char *drill_reason(const Drill *drill)
{
    return drill->reason;
}

static DrillAttempt *attempt_at(const Drill *drill, guint part)
{
    g_assert(drill->question && part < drill->question->n_parts);
    return &drill->attempts[part];
}

Mark drill_answer(Drill *drill, guint part, const char *typed)
{
    DrillAttempt *attempt = attempt_at(drill, part);
    const Mark mark = mark_part(&drill->question->parts[part], typed,
                                (const char *const *)drill->typed->pdata, MARK_AS_LEARNER);
    if (mark.verdict != MARK_CORRECT && mark.verdict != MARK_WRONG)
        return mark;
    g_free(drill->typed->pdata[part]);
    drill->typed->pdata[part] = g_strdup(typed);
    if (!attempt->settled)
        attempt->credit = mark.credit;
    attempt->settled = TRUE;
    return mark;
}

void drill_note_hint(Drill *drill, guint part)
{
    DrillAttempt *attempt = attempt_at(drill, part);
    attempt->hinted |= !attempt->settled;
}

void drill_note_solution(Drill *drill, guint part)
{
    attempt_at(drill, part)->settled = TRUE;
}

gboolean drill_finish(Drill *drill, gint64 now, DrillResult *result, GError **error)
{
    g_assert(drill->question);
    *result = (DrillResult){ 0 };
    double credit = 0;
    for (guint i = 0; i < drill->question->n_parts; i++) {
        const DrillAttempt *attempt = &drill->attempts[i];
        result->tried += attempt->settled;
        result->right += attempt->credit == 1;
        credit += attempt->credit * (attempt->hinted ? credit_after_hint : 1);
    }
    const FsrsRating rating = credit == drill->question->n_parts         ? FSRS_GOOD
                              : credit >= credit_to_pass * result->tried ? FSRS_HARD
                                                                         : FSRS_AGAIN;
    if (result->tried && !drill->rated) {
        if (!drill_card_review(drill->workspace, drill->question->item, rating, now, error))
            return FALSE;
        drill->rated = TRUE;
    }
    result->skill = drill_card_mastery(drill->course, drill->workspace, drill->skill, now);
    return TRUE;
}
