#include "answers/marking/mark.h"
#include "base/document/page.h"
#include "course/question.h"
#include "grader/class/marking/scoring.h"
#include "grader/class/table.h"

#include <math.h>
#include <string.h>

enum { MOST_QUOTED = 200 };
enum { UNWRAPPED = 1 << 20 }; /* a width: whatever shows the feedback file wraps its paragraphs */

void scoring_add_document(Scoring *scoring, const Document *document)
{
    g_autofree char *text = document_plain(document, UNWRAPPED);
    g_string_append(scoring->score.text, text);
}

const Override *scoring_override(const Scoring *scoring, const char *part)
{
    return overrides_find(scoring->marker->submission->overrides, OVERRIDE_POINTS,
                          scoring->item->id, part);
}

cJSON *scoring_open_case(Scoring *scoring, const char *part, const char *kind, const char *reason)
{
    Record *record = scoring->marker->record;
    const char *id = scoring->item->id;
    const gboolean is_kernel = g_strcmp0(part, KERNEL_PART) == 0;
    g_autofree char *target =
        g_strjoin(".", id, is_kernel && !scoring->item->n_parts ? NULL : part, NULL);
    list_add(record->reviews, "%s: %s", is_kernel ? id : target, reason);
    scoring->score.may_rise =
        g_str_equal(kind, CASE_WRITTEN) && (scoring->score.may_rise || !scoring->score.held);
    scoring->score.held = TRUE;
    return record_open_case(record, target, kind, reason);
}

cJSON *scoring_hold(Scoring *scoring, const char *part, const char *format, ...)
{
    if (scoring->override || (part && scoring_override(scoring, part)))
        return NULL;
    va_list args;
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    return scoring_open_case(scoring, part, CASE_ITEM, reason);
}

void scoring_price_case(const Scoring *scoring, const char *part, double points, double maximum)
{
    g_autofree char *target = g_strjoin(".", scoring->item->id, part, NULL);
    cJSON *found = json_find(scoring->marker->record->cases, "item", target);
    if (!found)
        return;
    json_put(found, "points", cJSON_CreateNumber(points_round(points)));
    json_put(found, "max", cJSON_CreateNumber(maximum));
}

void scoring_fail(Scoring *scoring)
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

void scoring_add_remarks(Scoring *scoring, const char *indent, const char *part)
{
    const Override *override = part ? scoring_override(scoring, part) : scoring->override;
    GString *text = scoring->score.text;
    if (override)
        g_string_append_printf(text, "%sDecided by your instructor%s%s\n", indent,
                               *override->note ? ": " : ".", override->note);
    overrides_append_comments(text, indent, scoring->marker->submission->overrides,
                              scoring->item->id, part);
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
    scoring_add_document(scoring, document);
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
        if (!scoring->has_changed && !scoring_override(scoring, part->id)) {
            scoring_hold(
                scoring, NULL,
                "the question has changed since it was answered, or was answered under another id");
            scoring->has_changed = TRUE;
        }
    } else if (answer->conflicting) {
        g_autofree char *one = node_path(answer->file), *other = node_path(answer->conflicting);
        scoring_hold(scoring, part->id, "%s and %s give different answers", one, other);
    } else if (answer->typed && mark->verdict == MARK_WRONG && answer->file->is_sheet &&
               is_right_as_thousands(part, answer->typed)) {
        g_autofree char *path = node_path(answer->file), *shown = quoted(answer->typed);
        scoring_hold(scoring, part->id, "'%s' in %s is right only if its point separates thousands",
                     shown, path);
    } else if (answer->typed && mark->verdict == MARK_WRONG && answer->file->is_sheet &&
               is_spoilt_by_spreadsheet(part, answer->typed)) {
        g_autofree char *path = node_path(answer->file), *shown = quoted(answer->typed);
        scoring_hold(scoring, part->id, "'%s' in %s may be what a spreadsheet made of the answer",
                     shown, path);
    } else if (mark->verdict == MARK_INVALID) {
        g_autofree char *path = node_path(answer->file), *shown = quoted(answer->typed);
        scoring_hold(scoring, part->id, "'%s' in %s cannot be read. %s", shown, path,
                     mark->feedback);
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

static gboolean has_comment(const Scoring *scoring, const Part *part)
{
    return overrides_find(scoring->marker->submission->overrides, OVERRIDE_COMMENT,
                          scoring->item->id, part->id) != NULL;
}

static void score_part(Scoring *scoring, const Part *part, const Mark *mark,
                       const GivenAnswer *answer)
{
    if (part->kind == PART_WRITTEN) {
        if (mark->verdict != MARK_INVALID)
            check_answer(scoring, part, mark, answer);
        scoring_written(scoring, part, mark->verdict == MARK_RECORDED ? answer->typed : NULL);
        return;
    }
    const Marker *marker = scoring->marker;
    const Override *override = scoring_override(scoring, part->id);
    scoring->score.has_blank |= !answer->typed && !override;
    const double points = override_points(override, mark->credit * part->points, part->points);
    scoring->score.points += points;
    check_answer(scoring, part, mark, answer);
    g_string_append_c(marker->outcomes, (char)outcome_of(mark));
    if (mark->mistake && mark->verdict == MARK_WRONG)
        list_add(marker->record->mistakes, "%s.%s %s", scoring->item->id, part->id, mark->mistake);
    if (mark->verdict != MARK_CORRECT || mark->follow_through || override ||
        has_comment(scoring, part))
        explain_part(scoring, part, mark, answer->typed, points);
    scoring_add_remarks(scoring, "    ", part->id);
    scoring_price_case(scoring, part->id, points, part->points);
}

static gboolean has_part_override(const Scoring *scoring)
{
    const GPtrArray *overrides = scoring->marker->submission->overrides;
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (override->part && g_str_equal(override->item, scoring->item->id) &&
            g_strv_contains(scoring->item->part_ids, override->part))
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
    }
    if (unknown && !complete)
        scoring_hold(scoring, NULL, "there is an answer to '%s', which is not one of its parts",
                     unknown);

    g_autoptr(GError) error = NULL;
    const gboolean is_needed =
        scoring->score.attempted || item->n_written > 0 || has_part_override(scoring);
    g_autoptr(Question) question = is_needed ? question_draw(item, marker->variant, &error) : NULL;
    if (error) {
        scoring_fail(scoring);
        scoring_hold(scoring, NULL, "the course is at fault: %s", error->message);
    }
    g_autoptr(Marks) marks =
        question ? mark_parts(question->parts, question->n_parts, typed, MARK_REVEAL | MARK_BRIEF)
                 : NULL;
    for (guint i = 0; i < item->n_parts; i++) {
        if (marks) {
            score_part(scoring, &question->parts[i], &marks->parts[i], &answers[i]);
            continue;
        }
        scoring->score.has_blank |= !typed[i];
        g_string_append_c(marker->outcomes, OUTCOME_BLANK);
    }
    if (!is_needed && item->n_parts > 0)
        g_string_append(scoring->score.text,
                        item->lab ? "  No prediction was made.\n" : "  Not answered.\n");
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
        scoring_kernel(&scoring, kernel);
    scoring.score.points = override_points(scoring.override, scoring.score.points, item->points);
    scoring_add_remarks(&scoring, "  ", NULL);
    return scoring.score;
}
