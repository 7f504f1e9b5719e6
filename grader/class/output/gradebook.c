#include "grader/class/output/gradebook.h"

#include "base/list.h"
#include "grader/class/output/results.h"
#include "grader/class/table.h"

#include <math.h>

enum { MOST_LISTED = 20 };

static void add_identity(GString *csv, const Record *record)
{
    csv_text(csv, record->student);
    csv_text(csv, record->name);
}

GString *gradebook_grades(const Results *results)
{
    GString *csv = g_string_new("student,name,status,total,max,");
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items"))
        csv_text(csv, json_string(item, "id"));
    csv_end_row(csv);
    const double maximum = json_number(results->run, "max", 0);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        add_identity(csv, record);
        csv_text(csv, status_name(record->status));
        csv_points(csv, record->total);
        csv_points(csv, maximum);
        for (guint n = 0; n < record->n_items; n++)
            csv_points(csv, record->points[n]);
        csv_end_row(csv);
    }
    return csv;
}

GString *gradebook_notes(const Results *results)
{
    GString *csv = g_string_new("student,name,status,late,excused,source,reason\n");
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        if (!record_is_remarkable(record))
            continue;
        g_autofree char *remarks = record_remarks(record, "; ");
        add_identity(csv, record);
        csv_text(csv, status_name(record->status));
        csv_text(csv, record->late ? "late" : "");
        csv_text(csv, record->excused ? "excused" : "");
        csv_text(csv, record->source);
        csv_text(csv, record->status == STATUS_MISSING ? "nothing was handed in" : remarks);
        csv_end_row(csv);
    }
    return csv;
}

/* Matches what comment_for wrote in an earlier run. Moodle may have stripped or respelt its tags.
 */
static GRegex *own_comment_pattern(const Results *results)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        const char *title = json_string(item, "title");
        g_autofree char *markup = g_markup_escape_text(title, -1);
        g_autofree char *plain = g_regex_escape_string(title, -1),
                        *escaped = g_regex_escape_string(markup, -1);
        g_string_append_printf(titles, "%s%s|%s", titles->len ? "|" : "", plain, escaped);
    }
#define GAP "(?:\\s|<br ?/?>)*"
#define SHARE "\\d+(?:\\.\\d+)? of \\d+(?:\\.\\d+)?"
    g_autofree char *pattern =
        g_strconcat(GAP "Mark: " SHARE "\\.(?: Handed in late\\.)?(?:" GAP "(?:", titles->str,
                    "): " SHARE ")*" GAP, NULL);
    return g_regex_new(pattern, 0, 0, NULL);
}

/* Moodle shows a feedback comment as HTML. What a person wrote there stays, after our lines. */
static char *comment_for(const Results *results, const Record *record, const GRegex *own)
{
    GString *comment = g_string_new(NULL);
    g_string_append_printf(comment, "Mark: %s of %s.%s", points_text(record->total).text,
                           points_text(json_number(results->run, "max", 0)).text,
                           record->late ? " Handed in late." : "");
    guint index = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        const double earned = record->points[index++], points = json_number(item, "points", 0);
        if (!(earned < points_round(points)))
            continue;
        g_autofree char *line =
            g_markup_printf_escaped("<br>%s: %s of %s", json_string(item, "title"),
                                    points_text(earned).text, points_text(points).text);
        g_string_append(comment, line);
    }
    g_autofree char *kept = g_regex_replace_literal(own, record->comment, -1, 0, " ", 0, NULL);
    if (*g_strstrip(kept))
        g_string_append(g_string_append(comment, "<br>"), kept);
    return g_string_free(comment, FALSE);
}

static gboolean is_uploaded(const Record *record)
{
    return record->status == STATUS_GRADED && !record->excused && record->cells->len > 0;
}

/* The total in the gradebook's points. */
static double uploaded_mark(const Results *results, const Record *record)
{
    const cJSON *sheet = json_member(results->run, "sheet");
    const double maximum = json_number(results->run, "max", 0);
    const double points = json_number(sheet, "points", maximum);
    const double scaled = maximum > 0 ? record->total * points / maximum : 0;
    return cJSON_IsTrue(json_member(sheet, "capped")) ? MIN(scaled, points) : scaled;
}

/* Whether the export's cell holds a mark other than `mark`. Blackboard writes one that has a newer
 * attempt as "Needs Grading(9.00)"; Canvas may have a letter, a percentage or "complete". */
static gboolean holds_other_mark(const char *cell, double mark)
{
    const char *open = strchr(cell, '(');
    g_autofree char *inner = open ? g_strndup(open + 1, strcspn(open + 1, ")")) : g_strdup(cell);
    double number = 0;
    if (cell_number(g_strstrip(inner), &number))
        return points_round(number) != points_round(mark);
    return *inner &&
           g_regex_match_simple("\\d|^[A-F][+\u2212-]?$|^(?i:(in)?complete)$", inner, 0, 0);
}

char *gradebook_replaced(const Results *results)
{
    g_autoptr(GPtrArray) changes = list_new();
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        const double mark = uploaded_mark(results, record);
        if (is_uploaded(record) && holds_other_mark(record->standing, mark))
            list_add(changes, "%s: %s becomes %s", record->student, record->standing,
                     points_text(mark).text);
    }
    g_autofree char *listed = list_join(changes, "\n  ", MOST_LISTED);
    return changes->len == 0
               ? NULL
               : g_strconcat("upload.csv changes marks that the gradebook already has. To "
                             "keep one, put it in overrides.csv.\n  ",
                             listed, NULL);
}

static void add_upload_row(GString *csv, const Results *results, const Record *record,
                           const GRegex *own_comment)
{
    const cJSON *sheet = json_member(results->run, "sheet");
    for (guint i = 0; i < record->cells->len; i++)
        csv_text(csv, record->cells->pdata[i]);
    csv_points(csv, uploaded_mark(results, record));
    if (cJSON_IsTrue(json_member(sheet, "feedback"))) {
        g_autofree char *comment = comment_for(results, record, own_comment);
        csv_text(csv, comment);
    }
    csv_end_row(csv);
}

GString *gradebook_upload(const Results *results)
{
    const cJSON *sheet = json_member(results->run, "sheet"), *heading = NULL;
    const cJSON *header = json_member(sheet, "header");
    if (cJSON_GetArraySize(header) < 2 || json_number(results->run, "shards", 1) > 1)
        return NULL;
    GString *csv = g_string_new(NULL);
    cJSON_ArrayForEach (heading, header)
        csv_text(csv, cJSON_GetStringValue(heading));
    csv_end_row(csv);
    /* This row sets the assignment's points, so an existing column must not get it. */
    if (cJSON_IsTrue(json_member(sheet, "new_column"))) {
        for (int i = 0; i < cJSON_GetArraySize(header) - 1; i++)
            csv_text(csv, i == 0 ? "Points Possible" : "");
        csv_points(csv, json_number(results->run, "max", 0));
        csv_end_row(csv);
    }
    g_autoptr(GRegex) own_comment =
        cJSON_IsTrue(json_member(sheet, "feedback")) ? own_comment_pattern(results) : NULL;
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        if (is_uploaded(record))
            add_upload_row(csv, results, record, own_comment);
    }
    return csv;
}

static void add_reason(GString *reasons, gboolean applies, const char *reason)
{
    if (applies)
        g_string_append(g_string_append(reasons, reasons->len ? "; " : ""), reason);
}

static gboolean run_differs(const Results *before, const Results *results, const char *key)
{
    const cJSON *was = json_member(before->run, key), *is = json_member(results->run, key);
    return was && is && !cJSON_Compare(was, is, TRUE);
}

static void add_item_changes(GString *reasons, const Results *results, const Record *old,
                             const Record *record)
{
    guint index = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        const double was = old->points[index], is = record->points[index];
        index++;
        if (was < is || was > is)
            g_string_append_printf(reasons, "; %s went from %s to %s", json_string(item, "id"),
                                   points_text(was).text, points_text(is).text);
    }
}

static char *reasons_for(const Results *before, const Results *results, const Record *old,
                         const Record *record)
{
    if (!old || !record)
        return g_strdup(old ? "no longer in the download or on the roster" : "new in this run");
    GString *reasons = g_string_new(NULL);
    g_autofree char *decided =
        g_strconcat("overrides are now: ", *record->decisions ? record->decisions : "none", NULL);
    add_reason(reasons, !g_str_equal(old->work, record->work), "the submission changed");
    add_reason(reasons, !g_str_equal(old->decisions, record->decisions), decided);
    add_reason(reasons, old->late != record->late, record->late ? "now late" : "no longer late");
    g_autofree char *was = record_lateness(old), *is = record_lateness(record),
                    *now = g_strconcat("now ", is, NULL);
    add_reason(reasons, old->late && record->late && !g_str_equal(was, is), now);
    add_reason(reasons, record->late && run_differs(before, results, "late_penalty"),
               "the late penalty changed");
    add_reason(reasons, run_differs(before, results, "assignment"), "another assignment");
    add_reason(reasons, run_differs(before, results, "course_digest"), "the course changed");
    add_reason(reasons, run_differs(before, results, "program"), "another build of warptutor");
    add_reason(reasons, run_differs(before, results, "compiler"), "another compiler");
    const Record *reviewed = record->reviews->len ? record : old;
    if (reasons->len == 0 && reviewed->reviews->len > 0)
        g_string_append_printf(reasons, "%s: %s", reviewed == old ? "no longer so" : "for review",
                               (char *)reviewed->reviews->pdata[0]);
    add_reason(reasons, reasons->len == 0, "the roster or the other submissions changed");
    if (!run_differs(before, results, "items") && old->n_items == record->n_items)
        add_item_changes(reasons, results, old, record);
    return g_string_free(reasons, FALSE);
}

static void add_mark(GString *csv, const Record *record)
{
    if (record && record->status == STATUS_GRADED)
        csv_points(csv, record->total);
    else
        csv_text(csv, record ? status_name(record->status) : "");
}

static guint add_change(GString *csv, const Results *before, const Results *results,
                        const Record *old, const Record *record)
{
    if (old && record && old->status == record->status &&
        g_str_equal(points_text(old->total).text, points_text(record->total).text))
        return 0;
    g_autofree char *reasons = reasons_for(before, results, old, record);
    add_identity(csv, record ? record : old);
    add_mark(csv, old);
    add_mark(csv, record);
    csv_text(csv, reasons);
    csv_end_row(csv);
    return 1;
}

GString *gradebook_changes(const Results *before, const Results *results, guint *count)
{
    GString *csv = g_string_new("student,name,old,new,reason\n");
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < before->records->len; i++) {
        Record *old = before->records->pdata[i];
        g_hash_table_insert(unseen, old->key, old);
    }
    *count = 0;
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        *count +=
            add_change(csv, before, results, g_hash_table_lookup(unseen, record->key), record);
        g_hash_table_remove(unseen, record->key);
    }
    for (guint i = 0; i < before->records->len; i++) {
        const Record *old = before->records->pdata[i];
        if (g_hash_table_contains(unseen, old->key))
            *count += add_change(csv, before, results, old, NULL);
    }
    return csv;
}
