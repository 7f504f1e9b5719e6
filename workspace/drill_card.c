#include "workspace/drill_card.h"

#include <math.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* The stability, in days, at which a skill counts as held. */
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

/* The chance of recall now, scaled down while the memory is young. */
SkillMastery drill_card_mastery(const Course *course, const Workspace *workspace, const char *skill,
                                gint64 now)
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

gboolean drill_card_review(Workspace *workspace, const Item *item, FsrsRating rating, gint64 now,
                           GError **error)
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
