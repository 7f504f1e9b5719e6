#include "grader/class/marking/score.h"

#include "base/document/page.h"
#include "base/text.h"
#include "grader/class/marking/unread.h"
#include "grader/class/output/listing.h"
#include "grader/lab/report/report_json.h"

#include <math.h>
#include <string.h>

enum { LISTING_WIDTH = 100 };

void score_free(Score *score)
{
    if (!score)
        return;
    for (guint i = 0; i < score->n_items; i++)
        g_string_free(score->items[i].text, TRUE);
    g_string_free(score->workings, TRUE);
    g_string_free(score->comments, TRUE);
    g_array_unref(score->documents);
    lateness_clear(&score->lateness);
    record_free(score->record);
    g_free(score->items);
    g_free(score);
}

static char *work_hash(const Submission *submission)
{
    guint64 hash = 0;
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        hash = hash * 31 + (file->has_document ? file->document : file->blob).hash;
    }
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", hash);
}

static void copy_list(GPtrArray *to, const GPtrArray *from)
{
    for (guint i = 0; i < from->len; i++)
        g_ptr_array_add(to, g_strdup(from->pdata[i]));
}

static gboolean decided(const Submission *submission, OverrideKind kind, gboolean otherwise)
{
    const Override *override = overrides_find(submission->overrides, kind, NULL, NULL);
    return override ? override->number != 0 : otherwise;
}

/* Someone who is excused spends no late days. */
static void note_lateness(Record *record, const LateRules *rules, const Submission *submission,
                          const Lateness *lateness)
{
    const Override *bank = overrides_find(submission->overrides, OVERRIDE_BANK, NULL, NULL);
    record->late = lateness->is_late;
    record->days_late = lateness->days;
    record->bank_spent = lateness->is_late ? NAN : 0;
    if (!rules->policy.uses_bank)
        return;
    record->bank_before = lateness->bank_before;
    record->bank_set = bank ? bank->number : NAN;
    record->bank_spent = record->excused ? 0 : lateness->bank_spent;
}

static Record *begin_record(const MarkingRules *rules, const Submission *submission,
                            const Lateness *lateness)
{
    Record *record = record_new(rules->plan->n_items);
    record->key = g_strdup(submission->key);
    record->student = g_strdup(submission->student);
    record->name = g_strdup(submission->name);
    record->standing =
        g_strdup(submission->person && submission->person->mark ? submission->person->mark : "");
    record->comment = g_strdup(
        submission->person && submission->person->comment ? submission->person->comment : "");
    record->work = work_hash(submission);
    record->team = g_strdup(submission->team ? submission->team->name : "");
    record->excused =
        decided(submission, OVERRIDE_EXCUSED, submission->person && submission->person->excused);
    note_lateness(record, &rules->late, submission, lateness);
    GString *source = g_string_new(NULL), *decisions = g_string_new(NULL);
    for (guint i = 0; i < submission->uploads->len; i++)
        g_string_append(g_string_append(source, i ? " + " : ""),
                        ((const Upload *)submission->uploads->pdata[i])->source);
    for (guint i = 0; i < submission->overrides->len; i++)
        g_string_append(g_string_append(decisions, i ? "; " : ""),
                        ((const Override *)submission->overrides->pdata[i])->text);
    if (submission->is_accepted)
        g_string_append(decisions, decisions->len ? "; owner" : "owner");
    record->source = g_string_free(source, FALSE);
    record->decisions = g_string_free(decisions, FALSE);
    for (char **cell = submission->person ? submission->person->cells : NULL; cell && *cell; cell++)
        g_ptr_array_add(record->cells, g_strdup(*cell));
    g_autoptr(GPtrArray) ids = submission_ids(submission);
    copy_list(record->ids, ids);
    for (guint i = 0; i < submission->reviews->len; i++)
        record_hold(record, "%s", (const char *)submission->reviews->pdata[i]);
    copy_list(record->notes, submission->notes);
    return record;
}

Record *score_begin_record(const MarkingRules *rules, const Submission *submission)
{
    Lateness lateness = lateness_of(&rules->late, submission);
    Record *record = begin_record(rules, submission, &lateness);
    lateness_clear(&lateness);
    return record;
}

/* A reason to review the whole submission, or else just a note on it. Takes `text`. */
static void hold_or_note(Record *record, gboolean holds, char *text)
{
    if (holds)
        record_hold(record, "%s", text);
    else
        list_add(record->notes, "%s", text);
    g_free(text);
}

/* Work handed in on paper, say, is marked by overrides alone. */
static gboolean has_own_marks(const Submission *submission)
{
    for (guint i = 0; i < submission->overrides->len; i++) {
        const Override *override = submission->overrides->pdata[i];
        if (override->student && override->amount != AMOUNT_ACCEPT &&
            (override->kind == OVERRIDE_POINTS || override->kind == OVERRIDE_TOTAL))
            return TRUE;
    }
    return FALSE;
}

/* Work that answers nothing in this assignment may be meant for another, or for an older version of
 * the course. That goes to review rather than earning zero. */
static void check_coverage(Score *score, const Plan *plan, const Submission *submission,
                           const AnswerSet *given, gboolean has_kernels, const char *outcomes)
{
    guint attempted = 0;
    for (guint i = 0; i < score->n_items; i++)
        attempted += (guint)(score->items[i].attempted || score->items[i].held);
    Record *record = score->record;
    const char *unknown = answer_set_unknown_exercise(given, plan->course);
    if (score->is_withheld || has_own_marks(submission))
        return;
    if (unknown)
        hold_or_note(
            record, attempted < score->n_items,
            g_strdup_printf("there are answers to '%s', which the course does not have", unknown));
    else if (attempted == 0 && (answer_set_has_any(given) || has_kernels))
        record_hold(record, "all of the work in %s is for another assignment", record->source);
    else if (attempted == 0)
        list_add(record->notes, "nothing is answered in %s", record->source);
    else if (submission->is_bare && strchr(outcomes, OUTCOME_BLANK))
        list_add(record->notes, "%s has no answers.json, so its questions count as unanswered",
                 record->source);
}

/* `submit` leaves out whatever is not in the assignment that it is given. */
static void check_packing(Score *score, const Plan *plan, const Course *course,
                          const Submission *submission)
{
    const char *name = submission_packed_for(submission);
    const Assignment *packed = name ? course_assignment(course, name, NULL) : NULL;
    for (guint i = 0;
         packed && i < score->n_items && !json_find(score->record->cases, "item", "total"); i++) {
        const char *id = plan->items[i]->id;
        if (score->items[i].attempted || score->items[i].held ||
            g_strv_contains(packed->item_ids, id) ||
            overrides_find(submission->overrides, OVERRIDE_POINTS, id, NULL))
            continue;
        hold_or_note(
            score->record, plan->n_items < course->n_items,
            g_strdup_printf("it was packed with --assignment %s, which leaves out %s", name, id));
        return;
    }
}

static gboolean score_items(Score *score, const MarkingRules *rules, Course *course,
                            const Submission *submission, const GArray *kernels, GString *outcomes,
                            GError **error)
{
    const Plan *plan = rules->plan;
    g_autoptr(AnswerSet) given =
        answer_set_read(rules->download->spool, submission->files, submission->stated_id);
    const Marker marker = { .submission = submission,
                            .given = given,
                            .variant = course_variant(course, submission->stated_id),
                            .plan = plan,
                            .batch = rules->batch,
                            .known = rules->known,
                            .documents = score->documents,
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
            score_item(&marker, item, kernels ? &g_array_index(kernels, KernelFile, i) : NULL);
    }
    unread_files_check(plan, &marker, kernels, score->items);
    check_coverage(score, plan, submission, given, kernels != NULL, outcomes->str);
    check_packing(score, plan, course, submission);
    return TRUE;
}

static void add_working(Score *score, const char *what, double points, const char *note)
{
    g_string_append_printf(score->workings, "%s: %s%s%s%s\n", what, points_text(points).text,
                           *note ? " (" : "", note, *note ? ")" : "");
}

static double adjust(Score *score, const Submission *submission, double total)
{
    for (guint i = 0; i < submission->overrides->len; i++) {
        const Override *override = submission->overrides->pdata[i];
        if (override->kind != OVERRIDE_ADJUST)
            continue;
        add_working(score, "Adjusted by your instructor", override->number, override->note);
        total += override->number;
    }
    return MAX(total, 0);
}

static double add_up(Score *score, const MarkingRules *rules)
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
    const double percent = score->lateness.percent;
    if (percent > 0) {
        g_autofree char *rate = g_strdup_printf("%g%%", percent);
        add_working(score, "Late penalty", -total * percent / 100, rate);
        total *= 1 - percent / 100;
    }
    return total;
}

/* The override of the total, if it applies. `accept` needs a computed mark, so it does not apply
 * where we failed or a person has yet to mark; nor, when it is for everyone, where no work was
 * read. */
static const Override *total_decision(const Score *score, const Submission *submission)
{
    const Override *decision = overrides_find(submission->overrides, OVERRIDE_TOTAL, NULL, NULL);
    if (!decision || decision->amount != AMOUNT_ACCEPT)
        return decision;
    gboolean failed = score->lateness.doubt && !score->record->excused, attempted = FALSE;
    for (guint i = 0; i < score->n_items; i++) {
        failed |= score->items[i].failed || score->items[i].awaits_hand;
        attempted |= score->items[i].attempted;
    }
    return failed || (!decision->student && !attempted) ? NULL : decision;
}

/* Gives the cases about an item what a person needs to decide them. */
static void describe_cases(const Score *score, const Plan *plan)
{
    cJSON *opened = NULL;
    cJSON_ArrayForEach (opened, score->record->cases) {
        const char *target = json_text(opened, "item");
        g_autofree char *id = g_strndup(target, strcspn(target, "."));
        for (guint i = 0; i < score->n_items; i++) {
            const Item *item = plan->items[i];
            const ItemScore *scored = &score->items[i];
            if (!g_str_equal(item->id, id))
                continue;
            json_add_text(opened, "title", item->title);
            json_add_text(opened, "text", scored->text->str);
            if (item->lab)
                json_add_text(opened, "lab", id);
            if (!g_str_equal(target, id))
                continue;
            json_put(opened, "points",
                     cJSON_CreateNumber(scored->failed ? NAN : points_round(scored->points)));
            json_put(opened, "max", cJSON_CreateNumber(item->points));
        }
    }
}

static void hold_for_lateness(const Score *score)
{
    const char *doubt = score->lateness.doubt;
    if (!doubt || score->record->excused)
        return;
    list_add(score->record->reviews, "%s", doubt);
    if (isnan(score->lateness.bank_before))
        record_open_case(score->record, "bank", CASE_LATE, doubt);
    if (isnan(score->lateness.days))
        record_open_case(score->record, "late", CASE_LATE, doubt);
}

static void settle(Score *score, const MarkingRules *rules, const Submission *submission)
{
    Record *record = score->record;
    hold_for_lateness(score);
    describe_cases(score, rules->plan);
    const Override *decision = total_decision(score, submission);
    double total = override_points(decision, add_up(score, rules), rules->plan->maximum);
    if (decision) {
        add_working(score, "Total decided by your instructor", total, decision->note);
        for (guint i = 0; i < record->reviews->len; i++)
            list_add(record->notes, "overridden: %s", (char *)record->reviews->pdata[i]);
        g_ptr_array_set_size(record->reviews, 0);
        while (record->cases->child)
            cJSON_DeleteItemFromArray(record->cases, 0);
    }
    /* A total that was set by hand bears no penalty, and so uses no late days. */
    record->is_total_set = decision && decision->amount != AMOUNT_ACCEPT;
    if (record->is_total_set) {
        score->lateness.percent = score->lateness.bank_spent = 0;
        record->bank_spent = 0;
    }
    cJSON *whole = json_find(record->cases, "item", "total");
    if (whole) {
        json_add_number(whole, "points", points_round(total));
        json_add_number(whole, "max", rules->plan->maximum);
    }
    total = adjust(score, submission, total);
    const gboolean accepted = decision && decision->amount == AMOUNT_ACCEPT;
    score->is_withheld &= !accepted;
    for (guint i = 0; i < score->n_items; i++) {
        score->items[i].held &= !accepted;
        if (!score->is_withheld && !score->items[i].held)
            record->points[i] = points_round(score->items[i].points);
    }
    record->status = record->reviews->len > 0 ? STATUS_REVIEW : STATUS_GRADED;
    if (record->status == STATUS_GRADED)
        record->total = total;
    else if (total > 0)
        list_add(record->notes, "as it stands it would earn %s", points_text(total).text);
}

Score *score_submission(const MarkingRules *rules, Course *course, const Submission *submission,
                        const GArray *kernels, GError **error)
{
    g_autoptr(Score) score = g_new0(Score, 1);
    score->lateness = lateness_of(&rules->late, submission);
    score->record = begin_record(rules, submission, &score->lateness);
    score->documents = g_array_new(FALSE, FALSE, sizeof(HandedDocument));
    score->comments = g_string_new(NULL);
    overrides_append_comments(score->comments, "", submission->overrides, NULL, NULL);
    score->workings = g_string_new(NULL);
    score->is_withheld = submission->reviews->len > 0;
    g_autoptr(GString) outcomes = g_string_new(NULL);
    const gboolean has_work = submission->uploads->len > 0 || has_own_marks(submission);
    if (has_work && !score_items(score, rules, course, submission, kernels, outcomes, error))
        return NULL;
    if (has_work)
        settle(score, rules, submission);
    score->record->outcomes = g_strdup(score->is_withheld ? "" : outcomes->str);
    score->record->feedback =
        has_work ? g_strconcat(submission->file_stem, ".txt", NULL) : g_strdup("");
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
    g_autofree char *lateness = lateness_text(&score->lateness);
    g_string_append(g_string_append(text, lateness), score->comments->str);
}

char *score_item_text(const Score *score, const Plan *plan, guint index)
{
    const cJSON *kernel = record_kernel(score->record, plan->items[index]->id);
    if (!json_member(kernel, "notes"))
        return g_strdup(score->items[index].text->str);
    g_autoptr(Document) document = document_new();
    Document *body = document_indent(document, 2);
    document_heading(body, "Your source, with the findings in place");
    listing_write(body, kernel, (ListingStyle){ .has_notes = TRUE });
    g_autofree char *listing = document_plain(document, LISTING_WIDTH);
    return g_strconcat(score->items[index].text->str, "\n", listing, NULL);
}

/* The reasons for a review stay out of it: they may name another student. */
char *score_feedback(const Score *score, const Plan *plan)
{
    g_autoptr(GString) text = g_string_new(NULL);
    add_heading(text, score, plan);
    for (guint i = 0; i < score->n_items && !score->is_withheld; i++) {
        const Item *item = plan->items[i];
        const ItemScore *scored = &score->items[i];
        g_string_append_printf(text, "\n%s (%s): %s of %s\n", item->title, item->id,
                               scored->held ? "held for review, out"
                                            : points_text(scored->points).text,
                               points_text(item->points).text);
        g_autofree char *details = scored->held ? NULL : score_item_text(score, plan, i);
        g_string_append(text, details ? details : "");
    }
    return text_printable(text->str);
}
