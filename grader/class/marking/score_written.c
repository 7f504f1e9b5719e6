/* A written answer or an uploaded document. It waits for a person, and then earns what their row of
 * the overrides says: points, or the lines of the rubric that apply. */
#include "course/question.h"
#include "grader/class/marking/scoring.h"
#include "grader/lab/report/report_json.h"

#include <math.h>
#include <string.h>

/* How well the file suits the part. One that suits another part better is left for that. */
static int suitability(const Marker *marker, const Node *file, const Part *part)
{
    const int own = file->has_document ? name_suits_document(node_own_name(file), part->file) : 0;
    for (gpointer *other = marker->plan->documents->pdata; own > 0 && *other; other++)
        if (name_suits_document(node_own_name(file), *other) > own)
            return 0;
    return own;
}

/* Keeps a copy for the person who marks it, and gives its path in the folder of marks. */
static const char *keep_document(const Scoring *scoring, const Part *part, const Node *file,
                                 guint earlier)
{
    const Marker *marker = scoring->marker;
    g_autofree char *extension = g_ascii_strdown(strrchr(node_own_name(file), '.'), -1);
    g_autofree char *number = earlier ? g_strdup_printf("-%u", earlier + 1) : g_strdup("");
    const HandedDocument document = {
        file, g_strconcat(DOCUMENTS_FOLDER "/", marker->submission->file_stem, "/",
                          scoring->item->id, ".", part->id, number, extension, NULL)
    };
    g_ptr_array_add(marker->record->files, document.name);
    g_array_append_val(marker->documents, document);
    return document.name;
}

/* The paths of the files that suit the part best. There may be several, or none. */
static GPtrArray *take_documents(const Scoring *scoring, const Part *part)
{
    const GPtrArray *files = scoring->marker->submission->files;
    GPtrArray *kept = g_ptr_array_new();
    int best = 0;
    for (guint i = 0; part->file && i < files->len; i++)
        best = MAX(best, suitability(scoring->marker, files->pdata[i], part));
    for (guint i = 0; best > 0 && i < files->len; i++)
        if (suitability(scoring->marker, files->pdata[i], part) == best)
            g_ptr_array_add(kept,
                            (gpointer)keep_document(scoring, part, files->pdata[i], kept->len));
    return kept;
}

static void await_person(Scoring *scoring, const Part *part, const char *typed,
                         const GPtrArray *documents)
{
    cJSON *opened =
        scoring_open_case(scoring, part->id, CASE_WRITTEN, "waits to be marked by hand");
    scoring->score.awaits_hand = TRUE;
    json_put(opened, "kind", cJSON_CreateString(CASE_WRITTEN));
    json_add_text(opened, "prompt", part_prompt(part));
    json_add_text(opened, "solution", part_solution(part));
    json_add_text(opened, "answer", typed);
    json_put(opened, "files", json_from_strings(documents));
    cJSON *rubric = cJSON_AddArrayToObject(opened, "rubric");
    for (guint i = 0; i < part->n_criteria; i++) {
        cJSON *line = json_append_object(rubric);
        json_add_text(line, "id", part->rubric[i].id);
        json_add_text(line, "text", part->rubric[i].text);
        json_add_number(line, "points", part->rubric[i].share * part->points);
    }
    scoring_price_case(scoring, part->id, NAN, part->points);
}

static void explain_mark(Scoring *scoring, const Part *part, const Override *override,
                         double points)
{
    GString *text = scoring->score.text;
    g_string_append_printf(text, "  %s: marked by hand, %s of %s\n", part->id,
                           points_text(points).text, points_text(part->points).text);
    for (guint i = 0; override->is_by_rubric && i < part->n_criteria; i++) {
        const gboolean applies = (override->criteria >> i & 1) != 0;
        if (applies || part->rubric[i].share > 0)
            g_string_append_printf(text, "    [%c] %s (%s)\n", applies ? 'x' : ' ',
                                   part->rubric[i].text,
                                   points_text(part->rubric[i].share * part->points).text);
    }
}

static PartOutcome outcome_by_hand(double points, double maximum)
{
    if (points_round(points) >= points_round(maximum))
        return OUTCOME_RIGHT;
    return points > 0 ? OUTCOME_PARTLY : OUTCOME_WRONG;
}

void scoring_written(Scoring *scoring, const Part *part, const char *typed)
{
    g_autoptr(GPtrArray) documents = take_documents(scoring, part);
    const Override *override = scoring_override(scoring, part->id);
    const gboolean is_answered = typed || documents->len > 0;
    const gboolean is_item_set = scoring->override && scoring->override->amount != AMOUNT_ACCEPT;
    const double points = override_points(override, 0, part->points);
    scoring->score.attempted |= is_answered;
    scoring->score.has_blank |= !is_answered && !override;
    scoring->score.points += points;
    g_string_append_c(scoring->marker->outcomes,
                      (char)(override      ? outcome_by_hand(points, part->points)
                             : is_answered ? OUTCOME_WAITING
                                           : OUTCOME_BLANK));
    if (override)
        explain_mark(scoring, part, override, points);
    else if (!is_answered)
        g_string_append_printf(
            scoring->score.text, "  %s: %s%s, 0 of %s\n", part->id, part->file ? part->file : "",
            part->file ? " was not handed in" : "not answered", points_text(part->points).text);
    else if (!is_item_set)
        g_string_append_printf(scoring->score.text, "  %s: to be marked by hand, out of %s\n",
                               part->id, points_text(part->points).text);
    if (is_answered && !override && !is_item_set)
        await_person(scoring, part, typed, documents);
    scoring_add_remarks(scoring, "    ", part->id);
}
