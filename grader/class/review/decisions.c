#include "grader/class/review/decisions.h"

#include "base/files.h"
#include "grader/class/students/overrides.h"
#include "workspace/answers.h"

#include <string.h>

enum { PATIENCE_MS = 2000 };

static void decision_clear(gpointer data)
{
    const Decision *decision = data;
    g_free(decision->student);
    g_free(decision->item);
    g_free(decision->value);
    g_free(decision->note);
}

GArray *decisions_new(void)
{
    GArray *decisions = g_array_new(FALSE, FALSE, sizeof(Decision));
    g_array_set_clear_func(decisions, decision_clear);
    return decisions;
}

void decisions_add(GArray *decisions, const char *student, const char *item, const char *value,
                   const char *note)
{
    char *folded = student_id_fold(student);
    const Decision decision = { folded ? folded : g_strdup(""), g_ascii_strdown(item, -1),
                                g_strdup(value), g_strdup(note) };
    g_array_append_val(decisions, decision);
}

static GArray *decisions_of(const Table *table, const OverrideColumns *columns)
{
    GArray *decisions = decisions_new();
    for (guint i = 0; table && i < table->rows->len; i++) {
        const Row *row = table->rows->pdata[i];
        decisions_add(decisions, row_text(row, columns->student), row_text(row, columns->item),
                      row_text(row, columns->value), row_text(row, columns->note));
    }
    return decisions;
}

/* Leaves `*table` NULL if there is no file. */
static gboolean load(const char *path, Table **table, OverrideColumns *columns, GError **error)
{
    *columns = (OverrideColumns){ 0, 1, 2, 3 };
    return !g_file_test(path, G_FILE_TEST_EXISTS) ||
           (*table = overrides_table(path, columns, error)) != NULL;
}

GArray *decisions_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, OVERRIDES_FILE, NULL);
    g_autoptr(Table) table = NULL;
    OverrideColumns columns;
    return load(path, &table, &columns, error) ? decisions_of(table, &columns) : NULL;
}

static gboolean is_among(const Decision *decision, const GArray *decisions)
{
    for (guint i = 0; i < decisions->len; i++) {
        const Decision *other = &g_array_index(decisions, Decision, i);
        if (g_str_equal(decision->student, other->student) &&
            g_str_equal(decision->item, other->item) &&
            g_str_equal(decision->value, other->value) && g_str_equal(decision->note, other->note))
            return TRUE;
    }
    return FALSE;
}

/* A signed number is no formula, and has to stay a number. */
static void write_cell(GString *csv, const char *cell)
{
    if (cell[strspn(cell, "+-." G_CSET_DIGITS)])
        csv_text(csv, cell);
    else
        g_string_append_c(g_string_append(csv, cell), ',');
}

static void write_row(GString *csv, const Row *row, int width)
{
    for (int i = 0; i < MAX(width, (int)row->n_cells); i++)
        write_cell(csv, row_text(row, i));
    csv_end_row(csv);
}

/* Writes the header, adding a column for notes if there is none. Returns the number of columns. */
static int write_header(GString *csv, const Table *table, OverrideColumns *columns)
{
    if (!table) {
        g_string_append(csv, OVERRIDES_HEADER);
        return columns->note + 1;
    }
    int width = (int)table->header->n_cells;
    write_row(csv, table->header, width);
    if (columns->note < 0) {
        g_string_insert(csv, (gssize)csv->len - 1, ",note");
        columns->note = width++;
    }
    return width;
}

static GString *table_text(const Table *table, OverrideColumns columns, const GArray *removed,
                           const GArray *added)
{
    g_autoptr(GArray) present = decisions_of(table, &columns);
    GString *csv = g_string_new(NULL);
    const int width = write_header(csv, table, &columns);
    for (guint i = 0; table && i < present->len; i++)
        if (!is_among(&g_array_index(present, Decision, i), removed))
            write_row(csv, table->rows->pdata[i], width);
    for (guint i = 0; i < added->len; i++) {
        const Decision *decision = &g_array_index(added, Decision, i);
        for (int column = 0; column < width; column++)
            write_cell(csv, column == columns.student ? decision->student
                            : column == columns.item  ? decision->item
                            : column == columns.value ? decision->value
                            : column == columns.note  ? decision->note
                                                      : "");
        csv_end_row(csv);
    }
    return csv;
}

/* Rewriting drops a title above the header, so such a file is first kept as it was. */
static gboolean keep_original(const char *path, const Table *table, GError **error)
{
    if (!table || table->header->number == 1)
        return TRUE;
    gsize length = 0;
    g_autofree char *bytes = file_read(path, G_MAXINT, &length, error);
    g_autofree char *copy = g_strconcat(path, ".original", NULL);
    return bytes && file_replace(copy, bytes, (gssize)length, error);
}

gboolean decisions_change(const char *folder, const GArray *removed, const GArray *added,
                          GError **error)
{
    g_autofree char *state = g_build_filename(folder, STATE_FOLDER, NULL);
    g_autofree char *link = g_build_filename(folder, OVERRIDES_FILE, NULL),
                    *target = realpath(link, NULL);
    const char *path = target ? target : link;
    g_autoptr(FolderLock) lock = folder_lock(state, PATIENCE_MS, error);
    g_autoptr(Table) table = NULL;
    OverrideColumns columns;
    if (!lock || !load(path, &table, &columns, error) || !keep_original(path, table, error))
        return FALSE;
    g_autoptr(GString) csv = table_text(table, columns, removed, added);
    return file_replace(path, csv->str, (gssize)csv->len, error);
}
