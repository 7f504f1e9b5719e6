#include "grader/class/marking/score_item.h"

#include "answers/marking/mark.h"
#include "base/document/page.h"
#include "course/question.h"
#include "grader/class/output/results.h"
#include "grader/class/table.h"

#include <math.h>
#include <string.h>

enum { MOST_QUOTED = 200 };
enum { UNWRAPPED = 1 << 20 }; /* a width: whatever shows the feedback file wraps its paragraphs */

typedef struct {
    const Marker *marker;
    const Item *item;
    const Override *override; /* of the whole item, or NULL */
    gboolean has_changed;     /* and that has been said */
    ItemScore score;
} Scoring;

static void add_document(Scoring *scoring, const Document *document)
{
    g_autofree char *text = document_plain(document, UNWRAPPED);
    g_string_append(scoring->score.text, text);
}

static const Override *part_override(const Scoring *scoring, const char *part)
{
    return overrides_find(scoring->marker->submission->overrides, OVERRIDE_POINTS,
                          scoring->item->id, part);
}

/* Holds the item for review, unless an override has decided it. `part` may be NULL. */
static G_GNUC_PRINTF(3, 4) void hold(Scoring *scoring, const char *part, const char *format, ...)
{
    const Marker *marker = scoring->marker;
    const char *id = scoring->item->id;
    if (scoring->override || (part && part_override(scoring, part)))
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    list_add(marker->record->reviews, "%s%s%s: %s", id, part ? "." : "", part ? part : "", reason);
    scoring->score.held = TRUE;
}

/* Records that we could not mark the item. An override must then give points: `accept` would turn
 * our failure into a zero. */
static void fail(Scoring *scoring)
{
    if (scoring->override && scoring->override->amount == AMOUNT_ACCEPT)
        scoring->override = NULL;
    scoring->score.failed = !scoring->override;
}

static char *quoted(const char *typed)
{
    g_autofree char *start = g_strndup(typed, MOST_QUOTED);
    return g_strdelimit(g_utf8_make_valid(start, -1), "\r\n\t", ' ');
}

static void add_decision(GString *text, const char *indent, const Override *override)
{
    if (override)
        g_string_append_printf(text, "%sDecided by your instructor%s%s\n", indent,
                               *override->note ? ": " : ".", override->note);
}

static void explain_part(Scoring *scoring, const Part *part, const Mark *mark, const char *typed,
                         double points)
{
    g_string_append_printf(scoring->score.text, "  %s: %s, %s of %s\n", part->id,
                           mark_words(mark, MARK_IN_FEEDBACK), points_text(points).text,
                           points_text(part->points).text);
    if (!typed)
        return;
    g_autofree char *shown = quoted(typed);
    g_autoptr(Document) document = document_new();
    Document *body = document_indent(document, 4);
    document_markdown(document_text(body, INK_PLAIN, "Question: "), part_prompt(part));
    part_write_options(body, part, 0);
    document_line(body, INK_PLAIN, "You wrote: %s", shown);
    mark_write(body, part, mark, MARK_IN_FEEDBACK);
    if (scoring->marker->reveals)
        part_write_solution(body, part, "Answer: ", "Working: ");
    add_document(scoring, document);
}

/* In many countries a spreadsheet saves 1200 as 1.200. */
static gboolean is_right_as_thousands(const Part *part, const char *typed)
{
    const gsize whole = strspn(typed, G_CSET_DIGITS);
    if (whole < 1 || whole > 3 || *typed == '0' || typed[whole] != '.' ||
        strspn(typed + whole + 1, G_CSET_DIGITS) != 3)
        return FALSE;
    g_autoptr(GString) joined = g_string_erase(g_string_new(typed), (gssize)whole, 1);
    g_auto(Mark) mark = mark_part(part, joined->str, NULL, MARK_REVEAL | MARK_BRIEF);
    return mark.verdict == MARK_CORRECT;
}

/* A spreadsheet makes a date of 7/8, and shows 137438953472 as 1.37E+11. */
static gboolean is_spoilt_by_spreadsheet(const Part *part, const char *typed)
{
    if (part->kind != PART_NUMBER)
        return FALSE;
    if (cell_is_rounded_id(typed))
        return fabs(g_ascii_strtod(typed, NULL) - part->answer) <= 0.05 * fabs(part->answer);
    return strpbrk(typed, "-/") &&
           g_regex_match_simple(
               "^(\\d\\d?[-/]\\d\\d?[-/](20)?[2-9]\\d|20\\d\\d[-/]\\d\\d?[-/]\\d\\d?)$", typed, 0,
               0);
}

static void check_answer(Scoring *scoring, const Part *part, const Mark *mark,
                         const GivenAnswer *answer)
{
    const char *asked = answer->question;
    if (asked && !g_str_equal(asked, part->question->hash)) {
        if (!scoring->has_changed && !part_override(scoring, part->id)) {
            hold(
                scoring, NULL,
                "the question has changed since it was answered, or was answered under another id");
            scoring->has_changed = TRUE;
        }
    } else if (answer->conflicting) {
        g_autofree char *one = node_path(answer->file), *other = node_path(answer->conflicting);
        hold(scoring, part->id, "%s and %s give different answers", one, other);
    } else if (answer->typed && mark->verdict == MARK_WRONG && answer->file->is_sheet &&
               is_right_as_thousands(part, answer->typed)) {
        g_autofree char *path = node_path(answer->file), *shown = quoted(answer->typed);
        hold(scoring, part->id, "'%s' in %s is right only if its point separates thousands", shown,
             path);
    } else if (answer->typed && mark->verdict == MARK_WRONG && answer->file->is_sheet &&
               is_spoilt_by_spreadsheet(part, answer->typed)) {
        g_autofree char *path = node_path(answer->file), *shown = quoted(answer->typed);
        hold(scoring, part->id, "'%s' in %s may be what a spreadsheet made of the answer", shown,
             path);
    } else if (mark->verdict == MARK_INVALID) {
        g_autofree char *path = node_path(answer->file), *shown = quoted(answer->typed);
        hold(scoring, part->id, "'%s' in %s cannot be read. %s", shown, path, mark->feedback);
    }
}

static PartOutcome outcome_of(const Mark *mark)
{
    if (mark->verdict == MARK_UNANSWERED)
        return OUTCOME_BLANK;
    if (mark->verdict == MARK_CORRECT)
        return OUTCOME_RIGHT;
    return mark->credit > 0 ? OUTCOME_PARTLY : OUTCOME_WRONG;
}

static void score_part(Scoring *scoring, const Part *part, const Mark *mark,
                       const GivenAnswer *answer)
{
    const Marker *marker = scoring->marker;
    const Override *override = part_override(scoring, part->id);
    const double points = override_points(override, mark->credit * part->points, part->points);
    scoring->score.points += points;
    check_answer(scoring, part, mark, answer);
    g_string_append_c(marker->outcomes, (char)outcome_of(mark));
    if (mark->mistake && mark->verdict == MARK_WRONG)
        list_add(marker->record->mistakes, "%s.%s %s", scoring->item->id, part->id, mark->mistake);
    if (mark->verdict != MARK_CORRECT || mark->follow_through || override)
        explain_part(scoring, part, mark, answer->typed, points);
    add_decision(scoring->score.text, "    ", override);
}

static gboolean has_part_override(const Scoring *scoring)
{
    const GPtrArray *overrides = scoring->marker->submission->overrides;
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (override->part && g_str_equal(override->item, scoring->item->id))
            return TRUE;
    }
    return FALSE;
}

static void score_parts(Scoring *scoring)
{
    const Item *item = scoring->item;
    const Marker *marker = scoring->marker;
    g_autofree GivenAnswer *answers = g_new0(GivenAnswer, item->n_parts);
    g_autofree const char **typed = g_new0(const char *, item->n_parts);
    const char *unknown = NULL;
    scoring->score.attempted = answer_set_find(marker->given, item, answers, &unknown);
    gboolean complete = TRUE;
    for (guint i = 0; i < item->n_parts; i++) {
        typed[i] = answers[i].typed;
        complete &= typed[i] != NULL;
        scoring->score.has_blank |= !typed[i] && !part_override(scoring, item->part_ids[i]);
    }
    if (unknown && !complete)
        hold(scoring, NULL, "there is an answer to '%s', which is not one of its parts", unknown);

    g_autoptr(GError) error = NULL;
    const gboolean is_needed = scoring->score.attempted || has_part_override(scoring);
    g_autoptr(Question) question = is_needed ? question_draw(item, marker->variant, &error) : NULL;
    if (error) {
        fail(scoring);
        hold(scoring, NULL, "the course is at fault: %s", error->message);
    }
    g_autoptr(Marks) marks =
        question ? mark_parts(question->parts, question->n_parts, typed, MARK_REVEAL | MARK_BRIEF)
                 : NULL;
    for (guint i = 0; i < item->n_parts; i++) {
        if (marks)
            score_part(scoring, &question->parts[i], &marks->parts[i], &answers[i]);
        else
            g_string_append_c(marker->outcomes, OUTCOME_BLANK);
    }
    if (!is_needed && item->n_parts > 0)
        g_string_append(scoring->score.text,
                        item->lab ? "  No prediction was made.\n" : "  Not answered.\n");
}

static void explain_kernel(Scoring *scoring, const KernelFile *kernel, Report *report)
{
    report->score *= scoring->item->lab_points;
    report->max_score = scoring->item->lab_points;
    g_autofree char *name = g_strconcat(scoring->item->id, ".cu", NULL);
    g_autofree char *source = spool_get(scoring->marker->spool, kernel->source);
    g_autoptr(Document) document = document_new();
    report_write(document_indent(document, 2), report,
                 &(ReportView){ .file_name = name, .source = source });
    add_document(scoring, document);
}

static void score_kernel(Scoring *scoring, const KernelFile *kernel)
{
    const Marker *marker = scoring->marker;
    if (kernel && kernel->review)
        hold(scoring, NULL, "%s", kernel->review);
    if (kernel && kernel->note)
        list_add(marker->record->notes, "%s", kernel->note);
    if (!kernel || !kernel->file) {
        g_string_append(scoring->score.text, "  No kernel was handed in.\n");
        return;
    }
    scoring->score.attempted = TRUE;
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = batch_report(marker->batch, kernel, &error);
    if (!report || report->needs_review)
        fail(scoring);
    scoring->score.is_interrupted =
        scoring->score.failed && (!report || report->verdict != VERDICT_UNSUPPORTED);
    if (!report) {
        hold(scoring, NULL, "warptutor failed, not the student: %s", error->message);
        return;
    }
    if (kernel->is_starter) {
        report->origin = ORIGIN_STARTER;
        report->score = 0;
    }
    const char *verdict =
        report->origin == ORIGIN_STARTER ? "unchanged" : verdict_name(report->verdict);
    list_add(marker->record->kernels, "%s %s %" G_GINT64_MODIFIER "x", scoring->item->id, verdict,
             kernel->shape);
    scoring->score.has_own_kernel = report->origin != ORIGIN_STARTER;
    scoring->score.has_full_kernel = !report->needs_review && report->score >= 1;
    if (kernel->is_near_starter && report->verdict == VERDICT_GOAL_MISSED && report->score > 0)
        hold(scoring, NULL,
             "the kernel is the starter with a few additions, and misses a goal as the starter "
             "does");
    if (kernel->lacks_solve && !kernel->is_starter && report->verdict == VERDICT_COMPILE_ERROR) {
        g_autofree char *path = node_path(kernel->file);
        hold(scoring, NULL,
             "%s has no `solve`, so its kernel was not run; it may be a whole program", path);
    } else if (report->needs_review) {
        const Finding *finding = report->findings->len ? report->findings->pdata[0] : NULL;
        hold(scoring, NULL, "warptutor cannot mark it (%s), so give it points: %s", verdict,
             finding ? finding->message : verdict_summary(report->verdict));
    } else {
        scoring->score.points += report->score * scoring->item->lab_points;
    }
    explain_kernel(scoring, kernel, report);
}

ItemScore score_item(const Marker *marker, const Item *item, const KernelFile *kernel)
{
    Scoring scoring = {
        .marker = marker,
        .item = item,
        .override = overrides_find(marker->submission->overrides, OVERRIDE_POINTS, item->id, NULL),
        .score.text = g_string_new(NULL),
    };
    score_parts(&scoring);
    if (item->lab)
        score_kernel(&scoring, kernel);
    scoring.score.points = override_points(scoring.override, scoring.score.points, item->points);
    add_decision(scoring.score.text, "  ", scoring.override);
    return scoring.score;
}
