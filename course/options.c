/* Draws the options of a choice, an ordering or a match. */
#include "course/drawing.h"

#include <math.h>

/* An option or a target that may be shown. Sorting by rank shuffles. */
typedef struct {
    guint place;
    gboolean correct;
    Seed rank;
} OptionCandidate;

typedef struct {
    OptionCandidate items[MAX_POOL];
    guint count;
} Pool;

/* An insertion sort: pools are small, and ties must fall the same way everywhere. */
static void sort_by_rank(Pool *pool)
{
    for (guint i = 1; i < pool->count; i++) {
        const OptionCandidate moved = pool->items[i];
        guint at = i;
        for (; at > 0 && pool->items[at - 1].rank > moved.rank; at--)
            pool->items[at] = pool->items[at - 1];
        pool->items[at] = moved;
    }
}

static void arrange(Pool *pool, gboolean shuffle, Seed seed)
{
    for (OptionCandidate *item = pool->items; item < pool->items + pool->count; item++)
        item->rank = shuffle ? seed_mix(item->rank, seed) : item->place;
    sort_by_rank(pool);
}

static void gather_options(const Part *part, Seed seed, Pool *pool)
{
    pool->count = 0;
    for (guint i = 0; i < part->spec->n_options; i++) {
        const OptionSpec *option = &part->spec->options[i];
        if (!drawing_holds(part->question->drawing, option->when, TRUE))
            continue;
        const gboolean correct =
            option->correct && fabs(part_evaluate(part, option->correct, NULL, NULL)) > 0;
        pool->items[pool->count++] = (OptionCandidate){ i, correct, seed_mix(seed, option->seed) };
    }
}

/* Keeps `show` of the pool, with at most `most_right` correct and `most_wrong` others. */
static void thin(Pool *pool, guint show, guint most_right, guint most_wrong)
{
    sort_by_rank(pool);
    guint room[] = { most_wrong, most_right };
    guint kept = 0;
    for (guint i = 0; i < pool->count && kept < show; i++) {
        if (!room[pool->items[i].correct])
            continue;
        room[pool->items[i].correct]--;
        pool->items[kept++] = pool->items[i];
    }
    pool->count = kept;
}

static guint shown_at(const Pool *options, guint place)
{
    guint at = 0;
    while (at < options->count && options->items[at].place != place)
        at++;
    return at;
}

/* The options are never shown already in order. */
static void draw_order(Part *part, Pool *options, guint *sequence)
{
    Pool right = *options;
    arrange(&right, FALSE, 0);
    guint same = 0;
    while (same < options->count && options->items[same].place == right.items[same].place)
        same++;
    for (guint i = 0; same == options->count && i < options->count; i++)
        options->items[i] = right.items[(i + 1) % right.count];
    for (guint i = 0; i < right.count; i++)
        sequence[part->n_sequence++] = shown_at(options, right.items[i].place);
}

static void draw_targets(Part *part, const Pool *options, Seed seed, guint *sequence)
{
    const PartSpec *spec = part->spec;
    Pool targets = { .count = spec->n_targets };
    for (guint i = 0; i < targets.count; i++)
        targets.items[i] = (OptionCandidate){ i, FALSE, seed_mix(seed, i) };
    if (spec->show)
        thin(&targets, spec->show, 0, spec->show);
    arrange(&targets, spec->shuffle, seed);
    for (guint i = 0; i < targets.count; i++) {
        const guint place = targets.items[i].place;
        part->question->drawing->picks[part->index].targets[i] = place;
        sequence[part->n_sequence++] = shown_at(options, spec->targets[place].option);
    }
}

static void check_answerable(const Part *part)
{
    gboolean answerable = part->kind >= PART_ORDER;
    for (guint i = 0; i < part->n_options; i++)
        answerable |= part->options[i].correct;
    if (answerable && part->n_options >= 2)
        return;
    g_autofree char *where = g_strdup_printf("parts[%s].options", part->id);
    drawing_fail(part->question->drawing, where, "%s",
                 answerable ? "fewer than two are shown" : "none is correct");
}

Seed options_draw(Part *part, Seed seed)
{
    const PartSpec *spec = part->spec;
    Drawing *drawing = part->question->drawing;
    OptionOrder *picks = &drawing->picks[part->index];
    Pool pool;
    gather_options(part, seed, &pool);
    if (spec->show && part->kind != PART_MATCH)
        thin(&pool, spec->show, part->kind == PART_CHOICE ? 1 : spec->show - 1,
             part->kind == PART_ORDER ? spec->show : spec->show - 1);
    arrange(&pool, spec->shuffle, seed);

    guint *sequence = NULL;
    if (part->kind >= PART_ORDER)
        part->sequence = sequence = ARENA_NEW(&drawing->memory, guint, MAX_OPTIONS);
    if (part->kind == PART_ORDER)
        draw_order(part, &pool, sequence);
    if (part->kind == PART_MATCH)
        draw_targets(part, &pool, seed, sequence);

    Seed hash = spec->seed;
    Option *options = ARENA_NEW(&drawing->memory, Option, pool.count);
    for (guint i = 0; i < pool.count; i++) {
        const OptionSpec *option = &spec->options[pool.items[i].place];
        options[i] = (Option){ option->key, pool.items[i].correct };
        picks->options[i] = pool.items[i].place;
        hash = seed_mix(hash, option->seed);
    }
    for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++)
        hash = seed_mix(hash, picks->targets[i]);
    part->options = options;
    part->n_options = pool.count;
    check_answerable(part);
    return hash;
}
