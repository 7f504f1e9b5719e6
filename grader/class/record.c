#include "grader/class/record.h"

#include "grader/class/points.h"

#include <math.h>
#include <string.h>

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
#define NEW_LIST(name) record->name = g_ptr_array_new_with_free_func(g_free);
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
    g_ptr_array_add(all, NULL);
    return g_strjoinv(separator, (char **)all->pdata);
}
