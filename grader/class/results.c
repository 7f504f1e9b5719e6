#include "grader/class/results.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/answers.h"

#include <math.h>
#include <string.h>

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
