#include "grader/class/review/queue.h"

#include "base/error.h"
#include "course/term.h"
#include "grader/class/output/outdir.h"
#include "grader/class/table.h"
#include "workspace/answers.h"

#include <math.h>
#include <string.h>

static const Record *first_record(const ReviewCase *reviewed)
{
    return reviewed->records->pdata[0];
}

gboolean review_case_is(const ReviewCase *reviewed, const char *kind)
{
    return g_str_equal(json_text(reviewed->json, "kind"), kind);
}

/* ---- Listing the cases ---- */

static void case_clear(gpointer reviewed)
{
    g_ptr_array_unref(((ReviewCase *)reviewed)->records);
}

static int rank_of(const ReviewCase *reviewed)
{
    static const char *const order[] = { CASE_UPLOAD, CASE_LATE, CASE_ITEM };
    int rank = 0;
    while (rank < (int)G_N_ELEMENTS(order) && !review_case_is(reviewed, order[rank]))
        rank++;
    return rank;
}

static int compare_cases(gconstpointer first, gconstpointer second)
{
    const ReviewCase *a = first, *b = second;
    const int by_kind = rank_of(a) - rank_of(b);
    return by_kind ? by_kind : strcmp(json_text(a->json, "item"), json_text(b->json, "item"));
}

/* A group's work is decided once for all of its members. Each has a bank of their own. */
static gboolean join_group(ReviewQueue *queue, Record *record, const cJSON *json)
{
    for (guint i = 0; *record->team && i < queue->cases->len; i++) {
        const ReviewCase *other = &g_array_index(queue->cases, ReviewCase, i);
        if (g_str_equal(first_record(other)->source, record->source) &&
            !g_str_equal(json_text(json, "item"), "bank") &&
            cJSON_Compare(other->json, json, TRUE)) {
            g_ptr_array_add(other->records, record);
            return TRUE;
        }
    }
    return FALSE;
}

static void add_cases(ReviewQueue *queue, Record *record, gboolean is_doubled)
{
    /* Release 0.1.0 stored the reasons alone. */
    const gboolean lacks_cases = !record->cases->child;
    for (guint i = 0; lacks_cases && i < record->reviews->len; i++)
        record_open_case(record, "total", CASE_UPLOAD, record->reviews->pdata[i]);
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, record->cases) {
        ReviewCase reviewed = { json, NULL, is_doubled };
        if ((is_doubled && !review_case_is(&reviewed, CASE_UPLOAD)) ||
            join_group(queue, record, json))
            continue;
        reviewed.records = g_ptr_array_new();
        g_ptr_array_add(reviewed.records, record);
        g_array_append_val(queue->cases, reviewed);
    }
}

static void list_cases(ReviewQueue *queue)
{
    const GPtrArray *records = queue->results->records;
    g_autoptr(GHashTable) by_id = results_index(queue->results);
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        if (record->status == STATUS_REVIEW && !record->excused)
            add_cases(queue, record, !g_hash_table_lookup(by_id, record->student));
    }
    g_array_sort(queue->cases, compare_cases);
}

ReviewQueue *review_queue_open(const char *folder, GError **error)
{
    g_autoptr(ReviewQueue) queue = g_new0(ReviewQueue, 1);
    queue->folder = g_strdup(folder);
    queue->cases = g_array_new(FALSE, FALSE, sizeof(ReviewCase));
    g_array_set_clear_func(queue->cases, case_clear);
    if (!outdir_has_results(folder))
        input_error(error, "%s holds no marks; name the --out of `warptutor grade`", folder);
    else if ((queue->results = outdir_load(folder, error)) &&
             json_number(queue->results->run, "shards", 1) > 1)
        input_error(error, "%s is one shard; review the folder that `warptutor merge` writes",
                    folder);
    else if (queue->results)
        queue->decisions = decisions_read(folder, error);
    if (!queue->decisions)
        return NULL;
    list_cases(queue);
    return g_steal_pointer(&queue);
}

void review_queue_free(ReviewQueue *queue)
{
    if (!queue)
        return;
    g_array_unref(queue->cases);
    g_clear_pointer(&queue->decisions, g_array_unref);
    results_free(queue->results);
    g_free(queue->folder);
    g_free(queue);
}

/* ---- Which rows are about a case ---- */

/* The path of the record's first upload. */
static char *upload_path(const Record *record)
{
    const char *second = strstr(record->source, " + ");
    return second ? g_strndup(record->source, (gsize)(second - record->source))
                  : g_strdup(record->source);
}

static gboolean is_upload_path(const Record *record, const char *text)
{
    g_autofree char *path = upload_path(record), *own = student_id_fold(path),
                    *other = student_id_fold(text);
    return g_strcmp0(own, other) == 0;
}

static gboolean is_theirs(const ReviewCase *reviewed, const Decision *row)
{
    for (guint i = 0; i < reviewed->records->len; i++) {
        const Record *record = reviewed->records->pdata[i];
        if (g_ptr_array_find_with_equal_func(record->ids, row->student, g_str_equal, NULL))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_comment(const Decision *row)
{
    return g_ascii_strcasecmp(row->value, "comment") == 0;
}

static gboolean is_about(const ReviewCase *reviewed, const Decision *row)
{
    const char *item = json_text(reviewed->json, "item");
    if (review_case_is(reviewed, CASE_UPLOAD) && g_str_equal(row->item, "owner"))
        return is_upload_path(first_record(reviewed), row->student) || is_theirs(reviewed, row);
    if (!is_theirs(reviewed, row) || is_comment(row))
        return FALSE;
    return g_str_equal(row->item, item) ||
           (g_str_equal(item, "late") && g_str_equal(row->item, "submitted")) ||
           (reviewed->is_doubled && g_str_equal(row->item, "use"));
}

/* A row that the last run already read has evidently not settled the case. */
static gboolean was_graded_with(const Record *record, const Decision *row)
{
    g_autofree char *value = student_id_fold(row->value);
    g_autofree char *text = g_str_equal(row->item, "owner")
                                ? g_strdup("; owner;")
                                : g_strdup_printf("; %s = %s;", row->item, value ? value : "");
    g_autofree char *lower = g_ascii_strdown(record->decisions, -1),
                    *all = g_strconcat("; ", lower, ";", NULL);
    return strstr(all, text) != NULL;
}

const Decision *review_decision(const ReviewQueue *queue, const ReviewCase *reviewed)
{
    for (guint i = queue->decisions->len; i-- > 0;) {
        const Decision *row = &g_array_index(queue->decisions, Decision, i);
        if (is_about(reviewed, row) && !was_graded_with(first_record(reviewed), row))
            return row;
    }
    return NULL;
}

guint review_count_open(const ReviewQueue *queue)
{
    guint count = 0;
    for (guint i = 0; i < queue->cases->len; i++)
        count += !review_decision(queue, &g_array_index(queue->cases, ReviewCase, i));
    return count;
}

GPtrArray *review_comments(const ReviewQueue *queue, const ReviewCase *reviewed)
{
    GPtrArray *comments = g_ptr_array_new();
    g_autofree char *on_line = g_strconcat(json_text(reviewed->json, "lab"), ":", NULL);
    const char *item =
        review_case_is(reviewed, CASE_LATE) ? "total" : json_text(reviewed->json, "item");
    for (guint i = 0; i < queue->decisions->len; i++) {
        Decision *row = &g_array_index(queue->decisions, Decision, i);
        if (is_comment(row) && g_str_equal(row->student, first_record(reviewed)->student) &&
            (g_str_equal(row->item, item) || g_str_has_prefix(row->item, on_line)))
            g_ptr_array_add(comments, row);
    }
    return comments;
}

/* ---- Deciding ---- */

static gboolean reload(ReviewQueue *queue, GError **error)
{
    GArray *decisions = decisions_read(queue->folder, error);
    if (!decisions)
        return FALSE;
    g_array_unref(queue->decisions);
    queue->decisions = decisions;
    return TRUE;
}

/* Puts `added` in the place of the rows that it would contradict, and of the case's own decision.
 */
static gboolean replace(ReviewQueue *queue, const ReviewCase *reviewed, const GArray *added,
                        GError **error)
{
    if (!reload(queue, error))
        return FALSE;
    g_autoptr(GArray) removed = decisions_new();
    const char *item = added->len ? g_array_index(added, Decision, 0).item : "";
    for (guint i = 0; i < queue->decisions->len; i++) {
        const Decision *row = &g_array_index(queue->decisions, Decision, i);
        const gboolean is_needed = was_graded_with(first_record(reviewed), row) &&
                                   (!g_str_equal(row->item, item) || strstr(row->value, ".cu"));
        if (is_about(reviewed, row) && !is_needed)
            decisions_add(removed, row->student, row->item, row->value, row->note);
    }
    return decisions_change(queue->folder, removed, added, error) && reload(queue, error);
}

static GArray *rows_for_each(const ReviewCase *reviewed, const char *item, const char *value,
                             const char *note)
{
    GArray *rows = decisions_new();
    for (guint i = 0; i < reviewed->records->len; i++)
        decisions_add(rows, ((const Record *)reviewed->records->pdata[i])->student, item, value,
                      note);
    return rows;
}

gboolean review_decide(ReviewQueue *queue, const ReviewCase *reviewed, const char *value,
                       GError **error)
{
    g_autoptr(GArray) rows = rows_for_each(reviewed, json_text(reviewed->json, "item"), value, "");
    return replace(queue, reviewed, rows, error);
}

static gboolean decide_lateness(ReviewQueue *queue, const ReviewCase *reviewed, const char *typed,
                                GError **error)
{
    guint64 days = 0;
    g_autofree char *value = g_strstrip(g_strdup(typed));
    if (g_ascii_string_to_unsigned(value, 10, 0, 999, &days, NULL))
        return review_decide(queue, reviewed, value, error);
    g_autoptr(GDateTime) time = term_time(value, NULL, FALSE);
    if (!time || !g_str_equal(json_text(reviewed->json, "item"), "late"))
        return input_error(error, "type a whole number of days%s",
                           time ? "" : ", or a time such as 2027-03-06 14:30");
    g_autoptr(GArray) rows = rows_for_each(reviewed, "submitted", value, "");
    return replace(queue, reviewed, rows, error);
}

gboolean review_decide_typed(ReviewQueue *queue, const ReviewCase *reviewed, const char *typed,
                             GError **error)
{
    if (review_case_is(reviewed, CASE_LATE))
        return decide_lateness(queue, reviewed, typed, error);
    const double most =
        json_number(reviewed->json, "max", json_number(queue->results->run, "max", 0));
    g_autofree char *value = g_strstrip(g_strdup(typed));
    double points = 0;
    if (!cell_number(value, &points) || points < 0 || points > most + 0.005)
        return input_error(error, "type a number from 0 to %s", points_text(most).text);
    return review_decide(queue, reviewed, points_text(points).text, error);
}

gboolean review_give_upload(ReviewQueue *queue, const ReviewCase *reviewed, const char *owner,
                            GError **error)
{
    g_autofree char *path = upload_path(first_record(reviewed)), *id = student_id_fold(owner);
    if (!id)
        return input_error(error, "type a student's id");
    g_autoptr(GHashTable) by_id = results_index(queue->results);
    if (json_member(queue->results->run, "sheet") && !g_str_equal(id, "uploader") &&
        !g_hash_table_contains(by_id, id))
        return input_error(error, "nobody on the roster has the id '%s'", id);
    g_autoptr(GArray) rows = decisions_new();
    decisions_add(rows, path, "owner", id, "");
    return replace(queue, reviewed, rows, error);
}

gboolean review_use_upload(ReviewQueue *queue, const ReviewCase *reviewed, GError **error)
{
    g_autofree char *path = upload_path(first_record(reviewed));
    g_autoptr(GArray) rows = rows_for_each(reviewed, "use", path, "");
    return replace(queue, reviewed, rows, error);
}

gboolean review_undo(ReviewQueue *queue, const ReviewCase *reviewed, GError **error)
{
    g_autoptr(GArray) none = decisions_new();
    return replace(queue, reviewed, none, error);
}

gboolean review_comment(ReviewQueue *queue, const ReviewCase *reviewed, const char *text,
                        GError **error)
{
    const char *lab = json_string(reviewed->json, "lab");
    const gsize digits = strspn(text, G_CSET_DIGITS);
    const gboolean is_on_line =
        lab && digits > 0 && digits < 8 && *text != '0' && text[digits] == ':';
    g_autofree char *item = is_on_line ? g_strdup_printf("%s:%.*s", lab, (int)digits, text)
                                       : g_strdup(review_case_is(reviewed, CASE_LATE)
                                                      ? "total"
                                                      : json_text(reviewed->json, "item"));
    g_autofree char *words = g_strstrip(g_strdup(is_on_line ? text + digits + 1 : text));
    if (!*words)
        return input_error(error, "type the comment, or press Esc");
    g_autoptr(GArray) rows = rows_for_each(reviewed, item, "comment", words),
                      none = decisions_new();
    return decisions_change(queue->folder, none, rows, error) && reload(queue, error);
}
