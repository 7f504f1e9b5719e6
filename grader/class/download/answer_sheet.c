#include "grader/class/download/answer_sheet.h"

#include "base/list.h"
#include "grader/class/table.h"
#include "workspace/answers.h"

#include <string.h>

static const char STUDENT_HEADINGS[] = "student id|student";

/* `item` is NULL for a column that holds no answers. */
typedef struct {
    const Item *item;
    const char *part;
} SheetColumn;

gboolean sheet_is_named(const char *path)
{
    return g_regex_match_simple("\\.(csv|tsv|txt|xlsx?|ods)$", path, G_REGEX_CASELESS | G_REGEX_RAW,
                                0) &&
           !strstr(path, "_attempt_") && !strstr(path, ".json.") && !strstr(path, ".cu.") &&
           !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static gboolean is_header(const Row *row, const Row *next)
{
    (void)next;
    return row->n_cells > 1 && row_find(row, STUDENT_HEADINGS) >= 0;
}

/* The item whose id and a full stop start `heading`; spaces and letter case aside. */
static const char *item_id_of(const Course *course, const char *heading)
{
    g_autofree char *before = g_strndup(heading, strcspn(heading, "."));
    for (guint i = 0; i < course->n_items; i++)
        if (heading_is(before, course->item_ids[i]))
            return course->item_ids[i];
    return NULL;
}

/* "grid_blocks" or "Grid blocks (count)", as tools that allow no full stop write it; or
 * "Q3: grid.blocks", as a form numbers it. */
static gboolean is_respelt(const char *heading, const char *item, const char *part)
{
    g_autofree char *name = g_strconcat(item, ".", part, NULL);
    g_autofree char *start = g_strndup(heading, strcspn(heading, "([:\n"));
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(heading, -1), "-_", 'X');
    return heading_is(start, name) || name_mentions(lower, g_strdelimit(name, "-_", 'X'));
}

/* Takes the heading only if it is the name of exactly one part. */
static gboolean read_respelt(Course *course, const char *heading, SheetColumn *column)
{
    guint found = 0;
    SheetColumn last = { 0 };
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->item_ids[i], NULL);
        for (guint n = 0; item && n < item->n_parts; n++) {
            if (is_respelt(heading, item->id, item->part_ids[n])) {
                last = (SheetColumn){ item, item->part_ids[n] };
                found++;
            }
        }
    }
    if (found == 1)
        *column = last;
    return found == 1;
}

/* A form's heading may go on after the part: "gemm-work.ridge (FLOP/B)". */
static const char *part_id_of(const Item *item, const char *heading)
{
    const char *after = strchr(heading, '.') + 1;
    g_autofree char *part = g_strndup(after, strcspn(after, "([:\n"));
    for (guint i = 0; i < item->n_parts; i++)
        if (heading_is(part, item->part_ids[i]))
            return item->part_ids[i];
    return NULL;
}

static gboolean read_heading(Course *course, const Table *table, const char *heading,
                             SheetColumn *column, GError **error)
{
    const char *id = item_id_of(course, heading);
    if (!id && read_respelt(course, heading, column))
        return TRUE;
    if (!id && !g_regex_match_simple("^[\\w-]{3,}\\.[\\w-]+( *[(\\[:].*)?$", heading, 0, 0))
        return TRUE;
    if (!id)
        return table_error(table, table->header, error, "'%s': the course has no such exercise",
                           heading);
    column->item = course_item(course, id, error);
    if (!column->item)
        return FALSE;
    column->part = strchr(heading, '.') ? part_id_of(column->item, heading) : NULL;
    if (column->part)
        return TRUE;
    g_autofree char *parts = g_strjoinv(", ", (char **)column->item->part_ids);
    return table_error(table, table->header, error,
                       "'%s' names no part; write %s.PART, where the parts are: %s", heading, id,
                       parts);
}

static gboolean read_headings(Course *course, const Table *table, SheetColumn *columns,
                              GError **error)
{
    guint found = 0;
    for (guint i = 0; i < table->header->n_cells; i++) {
        const char *heading = table->header->cells[i];
        if (!read_heading(course, table, heading, &columns[i], error))
            return FALSE;
        for (guint j = 0; columns[i].item && j < i; j++)
            if (columns[j].item == columns[i].item && columns[j].part == columns[i].part)
                return table_error(table, table->header, error, "'%s' heads two columns", heading);
        found += columns[i].item != NULL;
    }
    return found > 0 ||
           table_error(table, table->header, error,
                       "no column is headed exercise.part, as an answer sheet's are; a gradebook's "
                       "export goes after --roster");
}

static void remark_on_ignored(const Table *table, const SheetColumn *columns, int student,
                              GPtrArray *remarks)
{
    g_autoptr(GString) ignored = g_string_new(NULL);
    for (guint i = 0; i < table->header->n_cells; i++)
        if (!columns[i].item && (int)i != student && *table->header->cells[i])
            g_string_append_printf(ignored, "\n  %s", table->header->cells[i]);
    if (ignored->len > 0)
        list_add(remarks, "These columns of %s name no exercise.part, and were not marked:%s",
                 table->path, ignored->str);
}

/* An unquoted "2,048" widens its row, even when it pushes only empty cells past the header. */
static gboolean has_shifted(const Table *table, const Row *row)
{
    gboolean is_wider = FALSE;
    for (guint i = 0; row->width > table->header->width && !is_wider && i < table->rows->len; i++)
        is_wider = ((const Row *)table->rows->pdata[i])->width == table->header->width;
    return is_wider || table_row_overflows(table, row);
}

static void add_row(Node *sheet, Spool *spool, const Table *table, const Row *row,
                    const cJSON *answers)
{
    g_autofree char *name = g_strdup_printf("row %u", row->number);
    g_autofree char *text = json_format(answers);
    Node *node = node_new(sheet, NODE_ANSWERS, name);
    node->is_sheet = TRUE;
    node->blob = spool_put(spool, text, strlen(text));
    if (has_shifted(table, row))
        node_refuse(node, "has more cells than the header, so its answers may have shifted; put "
                          "quotation marks around an answer that holds a comma");
    if (cell_is_rounded_id(json_string(answers, "student")))
        node_refuse(node, "has an id that a spreadsheet rounded; format the column as text");
}

Node *sheet_read(Course *course, Spool *spool, const char *path, GPtrArray *remarks, GError **error)
{
    g_autoptr(Table) table =
        table_read(path, is_header, "a `student` column and `exercise.part` columns", error);
    if (!table)
        return NULL;
    g_autofree SheetColumn *columns = g_new0(SheetColumn, table->header->n_cells);
    if (!read_headings(course, table, columns, error))
        return NULL;
    const int student = row_find(table->header, STUDENT_HEADINGS);
    remark_on_ignored(table, columns, student, remarks);
    g_autofree char *name = g_path_get_basename(path);
    Node *sheet = node_new(NULL, NODE_FOLDER, name);
    sheet->is_sheet = TRUE;
    for (guint i = 0; i < table->rows->len; i++) {
        const Row *row = table->rows->pdata[i];
        if (table_row_is_footer(table, row))
            continue;
        g_autoptr(cJSON) answers = answers_new(course->id, row_cell(row, student));
        for (guint c = 0; c < MIN(row->n_cells, table->header->n_cells); c++)
            if (columns[c].item && *row->cells[c])
                answers_set(answers, columns[c].item->id, columns[c].part, row->cells[c], NULL);
        add_row(sheet, spool, table, row, answers);
    }
    return sheet;
}
