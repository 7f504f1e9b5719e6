#include "workspace/drill.h"

#include "base/error.h"
#include "base/list.h"
#include "workspace/fsrs.h"

#include <math.h>

/* ---- What is stored about each skill, under "drills"."skills" in progress.json:
 *   {"stability": 2.3, "difficulty": 2.1, "last": 1798896000, "due": 1799068800, "reviews": 1,
 *    "lapses": 0, "exercise": "vector-grid"} ---- */

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* The stability, in days, at which a skill counts as mastered. */
static const double mature_days = 21;

static const char section_name[] = "drills";

typedef struct {
    FsrsMemory memory;
    gint64 last, due;
    guint reviews, lapses;
} Card;

static double bounded_number(const cJSON *json, const char *key, double most)
{
    const double value = json_number(json, key, 0);
    return CLAMP(value, 0, most);
}

static Card card_read(const cJSON *json)
{
    return (Card){ .memory = { bounded_number(json, "stability", 1e6),
                               bounded_number(json, "difficulty", 10) },
                   .last = (gint64)bounded_number(json, "last", 1e12),
                   .due = (gint64)bounded_number(json, "due", 1e12),
                   .reviews = (guint)bounded_number(json, "reviews", 1e9),
                   .lapses = (guint)bounded_number(json, "lapses", 1e9) };
}

static void card_write(cJSON *json, const Card *card)
{
    json_put(json, "stability", cJSON_CreateNumber(card->memory.stability));
    json_put(json, "difficulty", cJSON_CreateNumber(card->memory.difficulty));
    json_put(json, "last", cJSON_CreateNumber((double)card->last));
    json_put(json, "due", cJSON_CreateNumber((double)card->due));
    json_put(json, "reviews", cJSON_CreateNumber(card->reviews));
    json_put(json, "lapses", cJSON_CreateNumber(card->lapses));
}

static const cJSON *stored_cards(const Workspace *workspace)
{
    return json_member(workspace_section(workspace, section_name), "skills");
}

static const char *level_of(const Card *card, double mastery)
{
    if (!card->reviews)
        return "new";
    if (card->memory.stability >= mature_days && mastery >= 0.85)
        return "mastered";
    return mastery < 0.3 ? "weak" : mastery < 0.6 ? "learning" : "good";
}

/* Mastery is the chance of recall now, scaled down while the memory is young. */
static SkillMastery drill_card_mastery(const Course *course, const Workspace *workspace,
                                       const char *skill, gint64 now)
{
    const Card card = card_read(json_member(stored_cards(workspace), skill));
    const double maturity = MIN(1, log1p(card.memory.stability) / log1p(mature_days));
    const double mastery = maturity * fsrs_recall(card.memory, (double)(now - card.last) / DAY);
    return (SkillMastery){ .id = skill,
                           .title = course_skill_title(course, skill),
                           .reviews = card.reviews,
                           .mastery = mastery,
                           .level = level_of(&card, mastery),
                           .due = card.due };
}

typedef struct {
    const Item *item;
    FsrsRating rating;
    gint64 now;
} CardReview;

/* A skill that failed is due again at once. */
static void apply_review(cJSON *section, gpointer data)
{
    const CardReview *review = data;
    cJSON *cards = json_put_object(section, "skills");
    for (const char *const *skill = review->item->skills; *skill; skill++) {
        cJSON *json = json_put_object(cards, *skill);
        Card card = card_read(json);
        const gboolean failed = review->rating == FSRS_AGAIN;
        const guint days = (guint)(MAX(review->now - card.last, 0) / DAY);
        card.memory = fsrs_review(card.memory, days, review->rating);
        card.last = review->now;
        card.due = review->now + (failed ? 0 : (gint64)DAY * fsrs_interval(card.memory));
        card.reviews++;
        card.lapses += failed;
        card_write(json, &card);
        json_put(json, "exercise", cJSON_CreateString(review->item->id));
    }
}

/* Stores a review of each of the item's skills. */
static gboolean drill_card_review(Workspace *workspace, const Item *item, FsrsRating rating,
                                  gint64 now, GError **error)
{
    return workspace_edit_section(workspace, section_name, apply_review,
                                  &(CardReview){ item, rating, now }, error);
}

guint drill_due_count(const Course *course, const Workspace *workspace, gint64 now)
{
    const cJSON *cards = stored_cards(workspace), *json = NULL;
    guint count = 0;
    cJSON_ArrayForEach (json, cards) {
        const char *exercise = json_string(json, "exercise");
        count += exercise && course_has_item(course, exercise) && card_read(json).due <= now;
    }
    return count;
}

gint64 drill_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

char *drill_due_text(gint64 due, gint64 now)
{
    const gint64 wait = due - now;
    if (wait < MINUTE)
        return g_strdup("now");
    const gint64 step = wait < HOUR ? MINUTE : wait < DAY - HOUR / 2 ? HOUR : DAY;
    const gint64 count = (wait + step / 2) / step;
    return g_strdup_printf("in %" G_GINT64_FORMAT " %s%s", count,
                           step == MINUTE ? "minute"
                           : step == HOUR ? "hour"
                                          : "day",
                           count == 1 ? "" : "s");
}

/* ---- Choosing the next skill ---- */

typedef struct {
    const char *id;
    GPtrArray *items; /* the exercises that practise it: const Item * */
    guint drawn;      /* in this drill */
} DrillSkill;

/* Each draw counts as this much more mastery, so that a long drill moves between skills. */
static const double repeat_penalty = 0.15;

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

/* Formulas and choices are alike in every variant, so no variant of an assessed exercise is safe to
 * explain. */
gboolean drill_takes(const Item *item)
{
    return !item->assessed && !item->lab && item->n_parts && !item->n_written;
}

/* An array of DrillSkill in course order, for `scope` as in drill_new. It may be empty. The caller
 * owns it. */
static GArray *drill_pool_new(Course *course, const char *scope, GError **error)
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
            if (wanted && drill_takes(item))
                add_item(pool, *skill, item);
        }
    }
    if (known)
        return g_steal_pointer(&pool);
    refuse_scope(course, scope, error);
    return NULL;
}

static void refuse_empty(GError **error)
{
    input_error(error, "there is nothing to drill here: labs and assessed exercises are left out");
}

static void add_exercises(GPtrArray *exercises, const GArray *pool)
{
    for (guint i = 0; i < pool->len; i++) {
        const GPtrArray *items = g_array_index(pool, DrillSkill, i).items;
        for (guint k = 0; k < items->len; k++)
            if (!g_ptr_array_find(exercises, items->pdata[k], NULL))
                g_ptr_array_add(exercises, items->pdata[k]);
    }
}

GPtrArray *drill_exercises(Course *course, const char *const *scopes, GError **error)
{
    g_autoptr(GPtrArray) exercises = g_ptr_array_new();
    do {
        g_autoptr(GArray) pool = drill_pool_new(course, *scopes, error);
        if (!pool)
            return NULL;
        add_exercises(exercises, pool);
    } while (*scopes && *++scopes);
    if (exercises->len)
        return g_steal_pointer(&exercises);
    refuse_empty(error);
    return NULL;
}

/* The learner's own variant of the item, or NULL if it cannot be drawn. */
static Question *drill_own_question(const Item *item, const Workspace *workspace)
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

static DrillPriority priority_of(const DrillSkill *skill, const Workspace *workspace,
                                 const Item *previous, gint64 now)
{
    const Item *first = skill->items->pdata[0];
    const SkillMastery mastery = drill_card_mastery(first->course, workspace, skill->id, now);
    DrillPriority priority = { .rank = !mastery.reviews     ? RANK_NEW
                                       : mastery.due <= now ? RANK_DUE
                                                            : RANK_PRACTICE,
                               .strength = mastery.mastery + repeat_penalty * skill->drawn };
    for (guint i = 0; priority.rank == RANK_NEW && !skill->drawn && i < skill->items->len; i++)
        priority.strength -= wrong_answers(skill->items->pdata[i], workspace);
    priority.order = priority.rank;
    if (previous && g_strv_contains(previous->skills, skill->id))
        priority.order += RANK_COUNT;
    return priority;
}

/* The next skill of a pool that is not empty. `previous`, the exercise just drilled or NULL, has
 * its skills put last. `reason` is as in drill_reason. */
static DrillSkill *drill_pool_choose(GArray *pool, const Workspace *workspace, const Item *previous,
                                     gint64 now, const char **reason)
{
    static const char *const reasons[RANK_COUNT] = { "due", "new", "practice" };
    DrillSkill *chosen = &g_array_index(pool, DrillSkill, 0);
    DrillPriority best = priority_of(chosen, workspace, previous, now);
    for (guint i = 1; i < pool->len; i++) {
        DrillSkill *skill = &g_array_index(pool, DrillSkill, i);
        const DrillPriority priority = priority_of(skill, workspace, previous, now);
        if (priority.order < best.order ||
            (priority.order == best.order && priority.strength < best.strength)) {
            best = priority;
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

/* ---- One drill: drawing questions, following the learner's tries, and rating them ---- */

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
    GHashTable *seen; /* the hashes of this drill's questions */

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
        refuse_empty(error);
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

Question *drill_draw_fresh(const Item *item, const Workspace *workspace, GRand *random,
                           GHashTable *seen, GError **error)
{
    g_autoptr(Question) own = drill_own_question(item, workspace);
    for (guint tries = 1;; tries++) {
        Question *question = question_draw(item, g_rand_int(random) | 1, error);
        if (!question || tries == TRIES_FOR_FRESH_NUMBERS)
            return question;
        if (!(own && g_str_equal(own->hash, question->hash)) &&
            (!seen || g_hash_table_add(seen, g_strconcat(item->id, question->hash, NULL))))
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
    Question *question = drill_draw_fresh(skill->items->pdata[choice], drill->workspace,
                                          drill->random, drill->seen, error);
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
