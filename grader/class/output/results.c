#include "grader/class/output/results.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "grader/lab/report/report_json.h"
#include "workspace/answers.h"

#include <glib.h>
#include <math.h>
#include <string.h>

double points_round(double points)
{
    /* The 1e-7 rounds a half up even when binary arithmetic has left it a hair below. */
    return floor(points * 100 + 0.5 + 1e-7) / 100;
}

PointsText points_text(double points)
{
    PointsText result = { "" };
    if (points == floor(points) && fabs(points) < 1e9) /* the usual case, and much the faster */
        g_snprintf(result.text, sizeof result.text, "%d", (int)points);
    else if (!isnan(points))
        g_snprintf(result.text, sizeof result.text, "%.12g", points_round(points));
    return result;
}

static const char *const status_names[STATUS_COUNT] = { "graded", "missing", "review" };

const char *status_name(Status status)
{
    return status_names[status];
}

Record *record_new(guint n_items)
{
    Record *record = g_new0(Record, 1);
    record->status = STATUS_MISSING;
    record->total = NAN;
    record->n_items = n_items;
    record->points = g_new(double, n_items);
    for (guint i = 0; i < n_items; i++)
        record->points[i] = NAN;
#define NEW_LIST(name) record->name = list_new();
#define NEW_DAYS(name) record->name = NAN;
#define NEW_ARRAY(name) record->name = cJSON_CreateArray();
    RECORD_LISTS(NEW_LIST)
    RECORD_DAYS(NEW_DAYS)
    RECORD_ARRAYS(NEW_ARRAY)
    return record;
}

void record_free(Record *record)
{
    if (!record)
        return;
#define FREE_TEXT(name) g_free(record->name);
#define FREE_LIST(name) g_ptr_array_unref(record->name);
#define FREE_ARRAY(name) cJSON_Delete(record->name);
    RECORD_ARRAYS(FREE_ARRAY)
    RECORD_TEXTS(FREE_TEXT)
    RECORD_LISTS(FREE_LIST)
    g_free(record->points);
    g_free(record);
}

cJSON *record_to_json(const Record *record)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "order", record->order);
    cJSON_AddStringToObject(json, "status", status_name(record->status));
    cJSON_AddBoolToObject(json, "late", record->late);
    cJSON_AddBoolToObject(json, "excused", record->excused);
    cJSON_AddBoolToObject(json, "total_set", record->is_total_set);
    cJSON_AddNumberToObject(json, "total", record->total);
    g_autoptr(GString) points = g_string_new(NULL);
    for (guint i = 0; i < record->n_items; i++)
        g_string_append_c(g_string_append(points, points_text(record->points[i]).text), ',');
    cJSON_AddStringToObject(json, "points", points->str);
#define ADD_TEXT(name) cJSON_AddStringToObject(json, #name, record->name);
#define ADD_LIST(name) cJSON_AddItemToObject(json, #name, json_from_strings(record->name));
#define ADD_DAYS(name)        \
    if (!isnan(record->name)) \
        cJSON_AddNumberToObject(json, #name, record->name);
#define ADD_ARRAY(name) cJSON_AddItemReferenceToObject(json, #name, record->name);
    RECORD_TEXTS(ADD_TEXT)
    RECORD_LISTS(ADD_LIST)
    RECORD_DAYS(ADD_DAYS)
    RECORD_ARRAYS(ADD_ARRAY)
    return json;
}

static void read_list(GPtrArray *list, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        if (cJSON_IsString(item))
            g_ptr_array_add(list, g_strdup(item->valuestring));
}

static void read_objects(cJSON *to, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        if (cJSON_IsObject(item))
            cJSON_AddItemToArray(to, cJSON_Duplicate(item, TRUE));
}

Record *record_from_json(const cJSON *json, guint n_items)
{
    Record *record = record_new(n_items);
    record->order = (guint)CLAMP(json_number(json, "order", 0), 0, G_MAXINT);
    for (Status status = STATUS_GRADED; status < STATUS_COUNT; status++)
        if (g_strcmp0(json_string(json, "status"), status_name(status)) == 0)
            record->status = status;
    record->late = cJSON_IsTrue(json_member(json, "late"));
    record->excused = cJSON_IsTrue(json_member(json, "excused"));
    record->is_total_set = cJSON_IsTrue(json_member(json, "total_set"));
    record->total = json_number(json, "total", NAN);
    g_auto(GStrv) points = g_strsplit(json_text(json, "points"), ",", -1);
    for (guint i = 0; i < n_items && points[i]; i++)
        record->points[i] = *points[i] ? g_ascii_strtod(points[i], NULL) : NAN;
#define READ_TEXT(name) record->name = g_strdup(json_text(json, #name));
#define READ_LIST(name) read_list(record->name, json_member(json, #name));
#define READ_DAYS(name) record->name = json_number(json, #name, NAN);
#define READ_ARRAY(name) read_objects(record->name, json_member(json, #name));
    RECORD_TEXTS(READ_TEXT)
    RECORD_LISTS(READ_LIST)
    RECORD_DAYS(READ_DAYS)
    RECORD_ARRAYS(READ_ARRAY)
    /* Release 0.1.0 stored neither ids nor late days. */
    if (record->ids->len == 0 && !g_str_equal(record->key, record->student))
        list_add(record->ids, "%s", record->key);
    if (!json_member(json, "ids"))
        list_add(record->ids, "%s", record->student);
    if (!record->late)
        record->bank_spent = 0;
    return record;
}

const cJSON *record_kernel(const Record *record, const char *lab)
{
    return json_find(record->labs, "lab", lab);
}

cJSON *record_open_case(Record *record, const char *item, const char *kind, const char *reason)
{
    cJSON *found = json_find(record->cases, "item", item);
    if (!found) {
        found = json_append_object(record->cases);
        cJSON_AddStringToObject(found, "item", item);
        cJSON_AddStringToObject(found, "kind", kind);
        cJSON_AddArrayToObject(found, "reasons");
    }
    cJSON_AddItemToArray(json_member(found, "reasons"), cJSON_CreateString(reason));
    return found;
}

cJSON *case_add_choice(cJSON *opened, const char *text, const char *value)
{
    cJSON *choices = json_member(opened, "choices");
    cJSON *choice =
        json_append_object(choices ? choices : cJSON_AddArrayToObject(opened, "choices"));
    json_add_text(choice, "text", text);
    json_add_text(choice, "value", value);
    return choice;
}

void record_hold(Record *record, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(record->reviews, reason);
    record_open_case(record, "total", CASE_UPLOAD, reason);
}

char *record_lateness(const Record *record)
{
    GString *text = g_string_new("handed in ");
    if (record->days_late > 0)
        g_string_append_printf(text, "%g day%s ", record->days_late,
                               record->days_late == 1 ? "" : "s");
    g_string_append(text, "late");
    if (record->bank_spent > 0)
        g_string_append_printf(text, ", using %g from the bank", record->bank_spent);
    return g_string_free(text, FALSE);
}

gboolean record_is_remarkable(const Record *record)
{
    return record->status != STATUS_GRADED || record->late || record->excused ||
           record->notes->len > 0;
}

char *record_remarks(const Record *record, const char *separator)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, record->reviews, NULL, NULL);
    g_ptr_array_extend(all, record->notes, NULL, NULL);
    return list_join(all, separator, G_MAXUINT);
}

Results *results_new(cJSON *run)
{
    Results *results = g_new(Results, 1);
    results->run = run;
    results->records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    return results;
}

void results_free(Results *results)
{
    if (!results)
        return;
    cJSON_Delete(results->run);
    g_ptr_array_unref(results->records);
    g_free(results);
}

static cJSON *next_line(const char *path, const char **text, GError **error)
{
    const char *line = *text;
    const gsize length = strcspn(line, "\n");
    *text += length + (line[length] != '\0');
    return json_parse(path, line, length, error);
}

Results *results_load(const char *path, GError **error)
{
    g_autofree char *whole = file_read(path, G_MAXINT, NULL, error);
    const char *text = whole;
    g_autoptr(cJSON) run = whole ? next_line(path, &text, error) : NULL;
    if (!run || !stored_format_check(run, path, error))
        return NULL;
    const guint n_items = (guint)cJSON_GetArraySize(json_member(run, "items"));
    g_autoptr(Results) results = results_new(g_steal_pointer(&run));
    while (*text) {
        g_autoptr(cJSON) json = next_line(path, &text, error);
        if (!json)
            return NULL;
        g_ptr_array_add(results->records, record_from_json(json, n_items));
    }
    return g_steal_pointer(&results);
}

static void append_line(GString *text, const cJSON *json)
{
    char *line = cJSON_PrintBuffered(json, 4096, FALSE);
    g_string_append_c(g_string_append(text, line), '\n');
    cJSON_free(line);
}

gboolean results_save(const Results *results, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_line(text, results->run);
    for (guint i = 0; i < results->records->len; i++) {
        g_autoptr(cJSON) json = record_to_json(results->records->pdata[i]);
        append_line(text, json);
    }
    return file_replace(path, text->str, (gssize)text->len, error);
}

const char *results_text(const Results *results, const char *key)
{
    return json_text(results->run, key);
}

static int compare_numbers(gconstpointer first, gconstpointer second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

Summary results_summary(const Results *results)
{
    Summary summary = { .mean = NAN, .median = NAN };
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(double));
    double sum = 0;
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        summary.count[record->status]++;
        summary.late += (guint)record->late;
        if (record->status != STATUS_GRADED)
            continue;
        summary.noted += record->notes->len > 0;
        sum += record->total;
        g_array_append_val(totals, record->total);
    }
    if (totals->len > 0) {
        g_array_sort(totals, compare_numbers);
        summary.mean = sum / totals->len;
        summary.median = (g_array_index(totals, double, (totals->len - 1) / 2) +
                          g_array_index(totals, double, totals->len / 2)) /
                         2;
    }
    return summary;
}

GHashTable *results_index(const Results *results)
{
    GHashTable *by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->records->len; i++) {
        Record *record = results->records->pdata[i];
        for (guint n = 0; n < record->ids->len; n++) {
            char *id = record->ids->pdata[n];
            g_hash_table_insert(by_id, id, g_hash_table_contains(by_id, id) ? NULL : record);
        }
    }
    return by_id;
}
