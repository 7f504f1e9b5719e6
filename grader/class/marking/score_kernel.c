/* A lab's kernel: its checked report becomes points, feedback, and an entry of the record. */
#include "grader/class/marking/scoring.h"
#include "grader/class/output/listing.h"
#include "grader/lab/profile/profile.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/report/report_text.h"

#include <math.h>

enum { MOST_NOTES = 20 };

typedef struct {
    Scoring *scoring;
    const KernelFile *file;
    const Lab *lab;
    Report *report;     /* its score is in the item's points */
    const cJSON *speed; /* as batch.h describes it, or NULL */
    cJSON *entry;       /* in the record's `labs` */
    gboolean has_mark;  /* there are computed points to accept */
} KernelMarking;

static void add_finding(cJSON *entry, const Finding *finding, const ReportView *view)
{
    const char *label =
        finding->severity == SEVERITY_ERROR ? verdict_name(finding->kind) : "warning";
    g_autofree char *message = report_name_lines(view, finding->message);
    g_autofree char *other = g_strdup_printf("See the finding on line %u.", finding->line),
                    *pointer = report_name_lines(view, other);
    listing_add_note(entry, finding->line, label, message);
    if (finding->other_line && finding->other_line != finding->line)
        listing_add_note(entry, finding->other_line, label, pointer);
}

/* `report` is NULL if we failed. */
static cJSON *add_entry(const Scoring *scoring, const KernelFile *file, const Report *report)
{
    const Marker *marker = scoring->marker;
    g_autofree char *source = spool_get(marker->spool, file->source);
    cJSON *entry = json_append_object(marker->record->labs);
    json_add_text(entry, "lab", scoring->item->id);
    json_add_text(entry, "source", source);
    if (report)
        json_add_text(entry, "verdict",
                      report->origin == ORIGIN_STARTER ? "unchanged"
                                                       : verdict_name(report->verdict));
    for (guint i = 0;
         report && report->origin != ORIGIN_STARTER && i < MIN(report->findings->len, MOST_NOTES);
         i++)
        add_finding(entry, report->findings->pdata[i], &(ReportView){ .source = source });
    const GPtrArray *overrides = marker->submission->overrides;
    for (guint i = 0; i < overrides->len; i++) {
        const Override *comment = overrides->pdata[i];
        if (comment->line && g_str_equal(comment->item, scoring->item->id))
            listing_add_note(entry, comment->line, "comment", comment->note);
    }
    return entry;
}

/* Holds the kernel because we could not mark it, whatever an `accept` says. Takes `reason`. */
static void hold_unmarked(KernelMarking *marking, char *reason)
{
    Scoring *scoring = marking->scoring;
    const Override *own = scoring_override(scoring, KERNEL_PART);
    marking->has_mark = FALSE;
    if (!own || own->amount == AMOUNT_ACCEPT)
        scoring_fail(scoring);
    if (scoring->score.failed)
        scoring_open_case(scoring, KERNEL_PART, CASE_ITEM, reason);
    scoring->score.is_interrupted =
        scoring->score.failed &&
        (!marking->report || marking->report->verdict != VERDICT_UNSUPPORTED);
    g_free(reason);
}

/* The starter earns nothing, so a few additions that leave it no better must not earn partial
 * credit unseen. */
static gboolean is_no_better_than_starter(const KernelMarking *marking)
{
    const Report *report = marking->report;
    const gboolean may_earn =
        report->score > 0 || (marking->speed && marking->lab->credit.n_tiers > 0);
    if (!marking->file->is_near_starter || report->verdict == VERDICT_PASS || !may_earn)
        return FALSE;
    if (marking->lab->starter_verdict == VERDICT_GOAL_MISSED)
        return TRUE;
    const Marker *marker = marking->scoring->marker;
    const KernelFile *file = known_starter(marker->known, marking->lab->id);
    g_autoptr(cJSON) starter = file ? batch_result(marker->batch, file, NULL) : NULL;
    return g_str_equal(json_text(starter, "verdict"), verdict_name(report->verdict)) &&
           (int)g_strv_length(report->shapes) <= cJSON_GetArraySize(json_member(starter, "shapes"));
}

static void check_doubts(KernelMarking *marking)
{
    Scoring *scoring = marking->scoring;
    const Report *report = marking->report;
    const KernelFile *file = marking->file;
    if (is_no_better_than_starter(marking))
        scoring_hold(scoring, KERNEL_PART, "the kernel is the starter with a few additions, and %s",
                     report->verdict == VERDICT_GOAL_MISSED ? "misses a goal as the starter does"
                                                            : "does no better than the starter");
    if (report->doubt && report->origin != ORIGIN_STARTER)
        scoring_hold(scoring, KERNEL_PART, "its partial credit is in doubt. %s", report->doubt);
    if (file->lacks_solve && !file->is_starter && report->verdict == VERDICT_COMPILE_ERROR) {
        g_autofree char *path = node_path(file->file);
        scoring_hold(scoring, KERNEL_PART,
                     "%s has no `solve`, so its kernel was not run; it may be a whole program",
                     path);
    } else if (report->needs_review) {
        const Finding *finding = report->findings->len ? report->findings->pdata[0] : NULL;
        hold_unmarked(marking, g_strdup_printf(
                                   "warptutor cannot mark it (%s), so give it points: %s",
                                   verdict_name(report->verdict),
                                   finding ? finding->message : verdict_summary(report->verdict)));
    }
}

/* ---- Predicted speed ---- */

static void offer_tiers(const KernelMarking *marking, cJSON *opened)
{
    const Credit *credit = &marking->lab->credit;
    for (uint32_t i = 0; opened && i <= credit->n_tiers; i++) {
        const SpeedTier *tier = i < credit->n_tiers ? &credit->tiers[i] : NULL;
        g_autofree char *text = tier ? g_strdup_printf("at most %g ms", 1000 * tier->seconds)
                                     : g_strdup("no tier of speed");
        case_add_choice(opened, text,
                        points_text(marking->report->score + (tier ? tier->points : 0)).text);
    }
}

/* Returns the points of the tier that the prediction reaches. */
static double judge_tier(KernelMarking *marking, double seconds, const char *time)
{
    Scoring *scoring = marking->scoring;
    const Credit *credit = &marking->lab->credit;
    const char *doubt = json_string(marking->speed, "doubt");
    const SpeedTier *near = credit_near_tier(credit, seconds), *tier = credit_tier(credit, seconds);
    cJSON *opened = NULL;
    if (isnan(seconds))
        opened = scoring_hold(scoring, KERNEL_PART, "its speed cannot be predicted. %s", doubt);
    else if (doubt)
        opened = scoring_hold(scoring, KERNEL_PART, "the prediction of %s is not confident. %s",
                              time, doubt);
    else if (near)
        opened = scoring_hold(scoring, KERNEL_PART,
                              "the prediction of %s is within %g%% of the tier at %g ms", time,
                              100 * credit->margin, 1000 * near->seconds);
    offer_tiers(marking, opened);
    return tier ? tier->points : 0;
}

static void judge_speed(KernelMarking *marking)
{
    Report *report = marking->report;
    if (!marking->speed || (report->origin == ORIGIN_STARTER && report->score == 0))
        return;
    const Credit *credit = &marking->lab->credit;
    const double seconds = json_number(marking->speed, "seconds", NAN);
    g_autofree char *time = isnan(seconds) ? g_strdup("unknown") : profile_seconds_text(seconds);
    if (!isnan(seconds) && !marking->file->review) {
        json_add_number(marking->entry, "seconds", seconds);
        cJSON_AddBoolToObject(marking->entry, "confident", !json_member(marking->speed, "doubt"));
    }
    GString *text = g_string_new(report->credit);
    g_string_append_printf(text, "%sIts predicted time on the %s is %s", text->len ? " " : "",
                           device_find(PROFILE_DEVICE, NULL)->name, time);
    if (credit->n_tiers > 0) {
        const double points = judge_tier(marking, seconds, time);
        report->score += points;
        g_string_append_printf(text, ", which earns %g of %g points for speed", points,
                               credit_speed_points(credit));
    }
    g_free(report->credit);
    report->credit = g_string_free(g_string_append_c(text, '.'), FALSE);
}

/* ---- The whole ---- */

static void explain_kernel(const KernelMarking *marking)
{
    Scoring *scoring = marking->scoring;
    g_autofree char *name = g_strconcat(scoring->item->id, ".cu", NULL);
    g_autoptr(Document) document = document_new();
    if (marking->report)
        report_write(
            document_indent(document, 2), marking->report,
            &(ReportView){ .file_name = name, .source = json_text(marking->entry, "source") });
    scoring_add_document(scoring, document);
}

static void mark_report(KernelMarking *marking, const cJSON *result)
{
    Scoring *scoring = marking->scoring;
    Report *report = marking->report;
    const double points = scoring->item->lab_points;
    report->score *= report->max_score > 0 ? points / report->max_score : 0;
    report->max_score = points;
    if (marking->file->is_starter) {
        report->origin = ORIGIN_STARTER;
        report->score = 0;
        g_clear_pointer(&report->credit, g_free);
    }
    marking->entry = add_entry(scoring, marking->file, report);
    marking->speed = json_member(result, "speed");
    if (report->origin != ORIGIN_STARTER)
        json_add_text(marking->entry, "fingerprint", json_string(result, "fingerprint"));
    check_doubts(marking);
    judge_speed(marking);
    scoring->score.has_own_kernel = report->origin != ORIGIN_STARTER;
    scoring->score.has_full_kernel = !report->needs_review && report->verdict == VERDICT_PASS &&
                                     !marking->file->is_starter && report->score >= points - 1e-9;
}

/* The computed points, or NaN if there are none. */
static double mark_file(Scoring *scoring, const KernelFile *file)
{
    const PlanLab *lab = g_hash_table_lookup(scoring->marker->plan->labs, scoring->item->id);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = batch_result(scoring->marker->batch, file, &error);
    g_autoptr(Report) report = result ? report_from_json(result, &error) : NULL;
    KernelMarking marking = { scoring, file, lab->lab, report, .has_mark = TRUE };
    scoring->score.attempted = TRUE;
    if (report) {
        mark_report(&marking, result);
    } else {
        marking.entry = add_entry(scoring, file, NULL);
        hold_unmarked(&marking,
                      g_strconcat("warptutor failed, not the student: ", error->message, NULL));
    }
    explain_kernel(&marking);
    return report && marking.has_mark ? report->score : NAN;
}

void scoring_kernel(Scoring *scoring, const KernelFile *kernel)
{
    if (kernel && kernel->review)
        scoring_hold(scoring, KERNEL_PART, "%s", kernel->review);
    if (kernel && kernel->note)
        list_add(scoring->marker->record->notes, "%s", kernel->note);
    const gboolean has_file = kernel && kernel->file;
    if (!has_file)
        g_string_append(scoring->score.text, "  No kernel was handed in.\n");
    const double computed = has_file ? mark_file(scoring, kernel) : 0,
                 most = scoring->item->lab_points;
    scoring_price_case(scoring, KERNEL_PART, computed, most);
    scoring->score.points += override_points(scoring_override(scoring, KERNEL_PART),
                                             isnan(computed) ? 0 : computed, most);
    scoring_add_remarks(scoring, "  ", KERNEL_PART);
}
