#include "grader/class/output/speeds.h"

#include "base/document/page.h"
#include "grader/lab/profile/profile.h"

#include <math.h>

enum { FIRST_PLACES = 10, FEEDBACK_WIDTH = 79 };

typedef struct {
    double seconds;
    gboolean is_confident;
} Timed;

typedef struct {
    const cJSON *item;
    GArray *times; /* Timed, the fastest first */
} SpeedTable;

struct SpeedTables {
    GArray *tables; /* SpeedTable */
};

static void table_clear(gpointer table)
{
    g_array_unref(((SpeedTable *)table)->times);
}

static int faster_first(gconstpointer first, gconstpointer second)
{
    const double a = ((const Timed *)first)->seconds, b = ((const Timed *)second)->seconds;
    return (a > b) - (a < b);
}

/* A group's upload counts once. */
static GArray *times_of(const Results *results, const char *lab)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(Timed));
    g_autoptr(GHashTable) uploads = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        const cJSON *kernel = record_kernel(record, lab);
        const Timed timed = { json_number(kernel, "seconds", 0),
                              cJSON_IsTrue(json_member(kernel, "confident")) };
        if (timed.seconds > 0 && g_hash_table_add(uploads, record->source))
            g_array_append_val(times, timed);
    }
    g_array_sort(times, faster_first);
    return times;
}

SpeedTables *speed_tables_new(const Results *results)
{
    g_autoptr(SpeedTables) tables = g_new(SpeedTables, 1);
    tables->tables = g_array_new(FALSE, FALSE, sizeof(SpeedTable));
    g_array_set_clear_func(tables->tables, table_clear);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        if (!cJSON_IsTrue(json_member(item, "speed_table")))
            continue;
        const SpeedTable table = { item, times_of(results, json_text(item, "id")) };
        g_array_append_val(tables->tables, table);
    }
    const gboolean is_whole = json_number(results->run, "shards", 1) == 1;
    return is_whole && tables->tables->len > 0 ? g_steal_pointer(&tables) : NULL;
}

void speed_tables_free(SpeedTables *tables)
{
    if (tables)
        g_array_unref(tables->tables);
    g_free(tables);
}

/* Of a long table only the first places, the quartiles and the last are shown. */
static const char *landmark(guint index, guint count)
{
    if (count <= FIRST_PLACES)
        return "";
    if (index == (count - 1) / 2 || index == count - 1)
        return index == count - 1 ? "slowest" : "median";
    if (index == (count - 1) / 4 || index == 3 * (count - 1) / 4)
        return index == (count - 1) / 4 ? "a quarter are this fast"
                                        : "three quarters are this fast";
    return index < FIRST_PLACES ? "" : NULL;
}

static void write_table(Document *document, const SpeedTable *speeds, double own)
{
    const Timed *times = (const Timed *)(void *)speeds->times->data;
    document_heading(document, "Predicted speeds: %s (%s)", json_text(speeds->item, "title"),
                     json_text(speeds->item, "id"));
    document_text(document, INK_PLAIN,
                  "The right kernels of the class, %u in all, with their times on the %s at the "
                  "lab's full size. These are predictions, not measurements.",
                  speeds->times->len, device_find(PROFILE_DEVICE, NULL)->name);
    document_gap(document);
    Document *table = document_table(document_element(document, "div class=speeds"),
                                     "#Place|#Predicted time|#Times the fastest|");
    for (guint i = 0, place = 1; i < speeds->times->len; i++) {
        place = i > 0 && times[i].seconds > times[i - 1].seconds ? i + 1 : place;
        const gboolean is_own = times[i].seconds == own && place == i + 1;
        const char *words = is_own ? "yours" : landmark(i, speeds->times->len);
        if (!words)
            continue;
        g_autofree char *time = profile_seconds_text(times[i].seconds);
        Document *row = document_add(table, BLOCK_ROW);
        document_cell(row, INK_PLAIN, "%u", place)->align_right = TRUE;
        document_cell(row, INK_PLAIN, "%s", time)->align_right = TRUE;
        document_cell(row, INK_PLAIN, "%.2f", times[i].seconds / times[0].seconds)->align_right =
            TRUE;
        document_cell(row, INK_PLAIN, "%s%s%s", words, *words && !times[i].is_confident ? ", " : "",
                      times[i].is_confident ? "" : "not confident");
    }
}

void speed_tables_write(Document *document, const SpeedTables *tables, const Record *own)
{
    for (guint i = 0; tables && i < tables->tables->len; i++) {
        const SpeedTable *table = &g_array_index(tables->tables, SpeedTable, i);
        const cJSON *kernel = own ? record_kernel(own, json_text(table->item, "id")) : NULL;
        if (table->times->len > 0)
            write_table(document, table, json_number(kernel, "seconds", NAN));
    }
}

char *speed_tables_append(const SpeedTables *tables, const Record *own, const char *feedback)
{
    g_autoptr(Document) document = document_new();
    speed_tables_write(document, tables, own);
    g_autofree char *text = document->blocks ? document_plain(document, FEEDBACK_WIDTH) : NULL;
    return g_strconcat(feedback, text ? "\n" : NULL, text, NULL);
}
