#include "grader/class/score.h"

#include "base/text.h"
#include "grader/class/points.h"

#include <math.h>
#include <string.h>

void score_free(Score *score)
{
    if (!score)
        return;
    for (guint i = 0; i < score->n_items; i++)
        g_string_free(score->items[i].text, TRUE);
    g_string_free(score->workings, TRUE);
    record_free(score->record);
    g_free(score->items);
    g_free(score);
}

static char *work_hash(const Entrant *entrant)
{
    guint64 hash = 0;
    for (guint i = 0; i < entrant->files->len; i++)
        hash = hash * 31 + ((const Node *)entrant->files->pdata[i])->blob.hash;
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", hash);
}

static void copy_list(GPtrArray *to, const GPtrArray *from)
{
    for (guint i = 0; i < from->len; i++)
        g_ptr_array_add(to, g_strdup(from->pdata[i]));
}

static gboolean decided(const Entrant *entrant, OverrideKind kind, gboolean otherwise)
{
    const Override *override = overrides_find(entrant->overrides, kind, NULL, NULL);
    return override ? override->number != 0 : otherwise;
}

static gboolean is_late(const Rules *rules, const Entrant *entrant)
{
    gboolean late = entrant->person && entrant->person->late && entrant->uploads->len > 0;
    for (guint i = 0; i < entrant->uploads->len; i++) {
        const Stamp *stamp = ((const Upload *)entrant->uploads->pdata[i])->stamp;
        late |= stamp && (stamp->late ||
                          (stamp->attempt && rules->due && strcmp(stamp->attempt, rules->due) > 0));
    }
    return decided(entrant, OVERRIDE_LATE, late);
}

Record *score_begin_record(const Rules *rules, const Entrant *entrant)
{
    Record *record = record_new(rules->plan->n_items);
    record->key = g_strdup(entrant->key);
    record->student = g_strdup(entrant->student);
    record->name = g_strdup(entrant->name);
    record->standing =
        g_strdup(entrant->person && entrant->person->mark ? entrant->person->mark : "");
    record->work = work_hash(entrant);
    record->late = is_late(rules, entrant);
    record->excused =
        decided(entrant, OVERRIDE_EXCUSED, entrant->person && entrant->person->excused);
    GString *source = g_string_new(NULL), *decisions = g_string_new(NULL);
    for (guint i = 0; i < entrant->uploads->len; i++)
        g_string_append(g_string_append(source, i ? " + " : ""),
                        ((const Upload *)entrant->uploads->pdata[i])->source);
    for (guint i = 0; i < entrant->overrides->len; i++)
        g_string_append(g_string_append(decisions, i ? "; " : ""),
                        ((const Override *)entrant->overrides->pdata[i])->text);
    if (entrant->is_accepted)
        g_string_append(decisions, decisions->len ? "; owner" : "owner");
    record->source = g_string_free(source, FALSE);
    record->decisions = g_string_free(decisions, FALSE);
    for (char **cell = entrant->person ? entrant->person->cells : NULL; cell && *cell; cell++)
        g_ptr_array_add(record->cells, g_strdup(*cell));
    copy_list(record->reviews, entrant->reviews);
    copy_list(record->notes, entrant->notes);
    return record;
}

/* Work handed in on paper, say, is marked by overrides alone. */
static gboolean has_own_marks(const Entrant *entrant)
{
    for (guint i = 0; i < entrant->overrides->len; i++) {
        const Override *override = entrant->overrides->pdata[i];
        if (override->student && override->amount != AMOUNT_ACCEPT &&
            (override->kind == OVERRIDE_POINTS || override->kind == OVERRIDE_TOTAL))
            return TRUE;
    }
    return FALSE;
}

/* A zero for lack of work must not be a zero for work that we looked for in the wrong place. */
static void check_coverage(Score *score, const Plan *plan, const Entrant *entrant,
                           const Script *script, gboolean has_kernels)
{
    guint attempted = 0;
    for (guint i = 0; i < score->n_items; i++)
        attempted += (guint)(score->items[i].attempted || score->items[i].held);
    Record *record = score->record;
    const char *stray = script_stray_exercise(script, plan->course);
    if (score->is_doubted || has_own_marks(entrant))
        return;
    if (stray)
        list_add(attempted < score->n_items ? record->reviews : record->notes,
                 "there are answers to '%s', which the course does not have", stray);
    else if (attempted == 0 && (script_has_answers(script) || has_kernels))
        list_add(record->reviews, "all of the work in %s is for another assignment",
                 record->source);
    else if (attempted == 0)
        list_add(record->notes, "nothing is answered in %s", record->source);
}

/* `submit` leaves out whatever is not in the assignment that it is given. */
static void check_packing(Score *score, const Plan *plan, const Course *course,
                          const Entrant *entrant)
{
    const char *name = entrant_packed_for(entrant);
    const Assignment *packed = name ? course_assignment(course, name, NULL) : NULL;
    for (guint i = 0; packed && i < score->n_items && score->record->reviews->len == 0; i++) {
        const char *id = plan->items[i]->id;
        if (score->items[i].attempted || g_strv_contains(packed->item_ids, id) ||
            overrides_find(entrant->overrides, OVERRIDE_POINTS, id, NULL))
            continue;
        list_add(plan->n_items < course->n_items ? score->record->reviews : score->record->notes,
                 "it was packed with --assignment %s, which leaves out %s", name, id);
        return;
    }
}

/* One reason, however many labs the file could have been meant for. */
static void check_unnamed(Score *score, const Plan *plan, const Entrant *entrant,
                          const GArray *picks)
{
    const Node *unnamed = NULL;
    guint labs = 0;
    const char *lab = NULL;
    for (guint i = 0; picks && i < picks->len; i++) {
        const Pick *pick = &g_array_index(picks, Pick, i);
        if (!pick->unnamed ||
            overrides_find(entrant->overrides, OVERRIDE_POINTS, plan->items[i]->id, NULL))
            continue;
        score->items[i].held = TRUE;
        unnamed = pick->unnamed;
        lab = labs++ ? "one of the labs that were not handed in" : plan->items[i]->id;
    }
    g_autofree char *path = unnamed ? node_path(unnamed) : NULL;
    if (unnamed)
        list_add(score->record->reviews, "%s is %s, and may be meant for %s", path,
                 unnamed->kind == NODE_KERNEL ? "named after no lab" : "not a .cu file", lab);
}

/* Beside a lab without a kernel, any file that was not read may be one. */
static void check_unread(Score *score, const Plan *plan, const Entrant *entrant,
                         const GArray *picks)
{
    const Node *unread = NULL;
    for (guint i = 0; !unread && i < entrant->files->len; i++)
        if (((const Node *)entrant->files->pdata[i])->kind == NODE_OTHER)
            unread = entrant->files->pdata[i];
    for (guint i = 0; unread && !score->is_doubted && i < plan->n_items; i++) {
        if (!plan->items[i]->lab || score->items[i].held ||
            (picks && g_array_index(picks, Pick, i).file))
            continue;
        g_autofree char *path = node_path(unread);
        list_add(score->record->notes, "no kernel was found for %s; files such as %s are not read",
                 plan->items[i]->id, path);
        return;
    }
}

static gboolean score_items(Score *score, const Rules *rules, Course *course,
                            const Entrant *entrant, const GArray *picks, GString *outcomes,
                            GError **error)
{
    const Plan *plan = rules->plan;
    g_autoptr(Script) script = script_read(rules->download->spool, entrant);
    const Marker marker = { .entrant = entrant,
                            .script = script,
                            .variant = course_variant(course, entrant->claim),
                            .batch = rules->batch,
                            .spool = rules->download->spool,
                            .reveals = rules->reveals,
                            .record = score->record,
                            .outcomes = outcomes };
    score->items = g_new0(ItemScore, plan->n_items);
    for (guint i = 0; i < plan->n_items; i++) {
        const Item *item = course_item(course, plan->items[i]->id, error);
        if (!item)
            return FALSE;
        score->items[score->n_items++] =
            score_item(&marker, item, picks ? &g_array_index(picks, Pick, i) : NULL);
    }
    check_unnamed(score, plan, entrant, picks);
    check_unread(score, plan, entrant, picks);
    check_coverage(score, plan, entrant, script, picks != NULL);
    check_packing(score, plan, course, entrant);
    return TRUE;
}

static void add_working(Score *score, const char *what, double points, const char *note)
{
    g_string_append_printf(score->workings, "%s: %s%s%s%s\n", what, points_text(points).text,
                           *note ? " (" : "", note, *note ? ")" : "");
}

static double adjust(Score *score, const Entrant *entrant, double total)
{
    for (guint i = 0; i < entrant->overrides->len; i++) {
        const Override *override = entrant->overrides->pdata[i];
        if (override->kind != OVERRIDE_ADJUST)
            continue;
        add_working(score, "Adjusted by your instructor", override->number, override->note);
        total += override->number;
    }
    return MAX(total, 0);
}

static double add_up(Score *score, const Rules *rules)
{
    const Plan *plan = rules->plan;
    double total = 0;
    for (guint i = 0; i < score->n_items; i++)
        total += score->items[i].points;
    if (plan->maximum != plan->points && plan->points > 0) {
        g_string_append_printf(score->workings, "The items give %s of %s, scaled to %s.\n",
                               points_text(total).text, points_text(plan->points).text,
                               points_text(plan->maximum).text);
        total *= plan->maximum / plan->points;
    }
    if (score->record->late && rules->late_penalty > 0) {
        g_autofree char *rate = g_strdup_printf("%g%%", rules->late_penalty);
        add_working(score, "Late penalty", -total * rules->late_penalty / 100, rate);
        total *= 1 - rules->late_penalty / 100;
    }
    return total;
}

/* `accept` needs a computed mark: none where we failed, nor, for everyone, where nothing was read.
 */
static const Override *total_decision(const Score *score, const Entrant *entrant)
{
    const Override *decision = overrides_find(entrant->overrides, OVERRIDE_TOTAL, NULL, NULL);
    if (!decision || decision->amount != AMOUNT_ACCEPT)
        return decision;
    gboolean failed = FALSE, attempted = FALSE;
    for (guint i = 0; i < score->n_items; i++) {
        failed |= score->items[i].failed;
        attempted |= score->items[i].attempted;
    }
    return failed || (!decision->student && !attempted) ? NULL : decision;
}

static void settle(Score *score, const Rules *rules, const Entrant *entrant)
{
    Record *record = score->record;
    const Override *decision = total_decision(score, entrant);
    double total = override_points(decision, add_up(score, rules), rules->plan->maximum);
    if (decision) {
        add_working(score, "Total decided by your instructor", total, decision->note);
        for (guint i = 0; i < record->reviews->len; i++)
            list_add(record->notes, "overridden: %s", (char *)record->reviews->pdata[i]);
        g_ptr_array_set_size(record->reviews, 0);
    }
    total = adjust(score, entrant, total);
    const gboolean accepted = decision && decision->amount == AMOUNT_ACCEPT;
    score->is_doubted &= !accepted;
    for (guint i = 0; i < score->n_items; i++) {
        score->items[i].held &= !accepted;
        if (!score->is_doubted && !score->items[i].held)
            record->points[i] = points_round(score->items[i].points);
    }
    record->status = record->reviews->len > 0 ? STATUS_REVIEW : STATUS_GRADED;
    if (record->status == STATUS_GRADED)
        record->total = total;
    else if (total > 0)
        list_add(record->notes, "as it stands it would earn %s", points_text(total).text);
}

Score *score_entrant(const Rules *rules, Course *course, const Entrant *entrant,
                     const GArray *picks, GError **error)
{
    g_autoptr(Score) score = g_new0(Score, 1);
    score->record = score_begin_record(rules, entrant);
    score->workings = g_string_new(NULL);
    score->is_doubted = entrant->reviews->len > 0;
    g_autoptr(GString) outcomes = g_string_new(NULL);
    const gboolean has_work = entrant->uploads->len > 0 || has_own_marks(entrant);
    if (has_work && !score_items(score, rules, course, entrant, picks, outcomes, error))
        return NULL;
    if (has_work)
        settle(score, rules, entrant);
    score->record->outcomes = g_strdup(score->is_doubted ? "" : outcomes->str);
    score->record->feedback =
        has_work ? g_strconcat(entrant->file_stem, ".txt", NULL) : g_strdup("");
    return g_steal_pointer(&score);
}

static void add_heading(GString *text, const Score *score, const Plan *plan)
{
    const Record *record = score->record;
    g_string_append_printf(text, "%s\nStudent: %s", plan->title, record->student);
    if (*record->name)
        g_string_append_printf(text, " (%s)", record->name);
    if (record->status == STATUS_GRADED)
        g_string_append_printf(text, "\nMark: %s of %s\n%s", points_text(record->total).text,
                               points_text(plan->maximum).text, score->workings->str);
    else
        g_string_append(text, "\nMark: none yet; your instructor has to look at this submission\n");
    if (record->late)
        g_string_append(text, "It was handed in late.\n");
}

/* The reasons for a review stay out of it: they may name another student. */
char *score_feedback(const Score *score, const Plan *plan)
{
    g_autoptr(GString) text = g_string_new(NULL);
    add_heading(text, score, plan);
    for (guint i = 0; i < score->n_items && !score->is_doubted; i++) {
        const Item *item = plan->items[i];
        const ItemScore *scored = &score->items[i];
        g_string_append_printf(text, "\n%s (%s): %s of %s\n", item->title, item->id,
                               scored->held ? "held for review, out"
                                            : points_text(scored->points).text,
                               points_text(item->points).text);
        if (!scored->held)
            g_string_append(text, scored->text->str);
    }
    return text_printable(text->str);
}
