#include "grader/class/output/results.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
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
    RECORD_LISTS(NEW_LIST)
    return record;
}

void record_free(Record *record)
{
    if (!record)
        return;
#define FREE_TEXT(name) g_free(record->name);
#define FREE_LIST(name) g_ptr_array_unref(record->name);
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
    cJSON_AddNumberToObject(json, "total", record->total);
    g_autoptr(GString) points = g_string_new(NULL);
    for (guint i = 0; i < record->n_items; i++)
        g_string_append_c(g_string_append(points, points_text(record->points[i]).text), ',');
    cJSON_AddStringToObject(json, "points", points->str);
#define ADD_TEXT(name) cJSON_AddStringToObject(json, #name, record->name);
#define ADD_LIST(name) cJSON_AddItemToObject(json, #name, json_from_strings(record->name));
    RECORD_TEXTS(ADD_TEXT)
    RECORD_LISTS(ADD_LIST)
    return json;
}

static void read_list(GPtrArray *list, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        if (cJSON_IsString(item))
            g_ptr_array_add(list, g_strdup(item->valuestring));
}

static char *read_text(const cJSON *json, const char *key)
{
    return g_strdup(json_string(json, key) ? json_string(json, key) : "");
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
    record->total = json_number(json, "total", NAN);
    g_autofree char *joined = read_text(json, "points");
    g_auto(GStrv) points = g_strsplit(joined, ",", -1);
    for (guint i = 0; i < n_items && points[i]; i++)
        record->points[i] = *points[i] ? g_ascii_strtod(points[i], NULL) : NAN;
#define READ_TEXT(name) record->name = read_text(json, #name);
#define READ_LIST(name) read_list(record->name, json_member(json, #name));
    RECORD_TEXTS(READ_TEXT)
    RECORD_LISTS(READ_LIST)
    return record;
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
    const char *text = json_string(results->run, key);
    return text ? text : "";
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
