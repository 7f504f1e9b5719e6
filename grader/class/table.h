/* Tables as spreadsheets save them, and CSV that spreadsheets read as text. */
#pragma once

#include <glib.h>

typedef struct {
    guint number; /* as a spreadsheet counts rows, from 1 */
    guint n_cells;
    guint width;  /* before the empty cells at the end were dropped */
    char **cells; /* trimmed; empty ones at the end are dropped */
} Row;

typedef struct {
    char *path;
    Row *header;
    GPtrArray *rows; /* Row: those below the header that are not empty and do not repeat it */
} Table;

/* Whether `row` is the header. `next` is the row below it, or NULL. */
typedef gboolean (*HeaderTest)(const Row *row, const Row *next);

/* Reads UTF-8, or UTF-16 with its byte-order mark, of at most 64 MiB. The separator (comma,
 * semicolon, tab or bar) is the one that yields a header. `wanted` describes the header, for the
 * error when there is none. */
Table *table_read(const char *path, HeaderTest is_header, const char *wanted, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* "" when the row has no such column, or `column` is negative. */
const char *row_cell(const Row *row, int column);

/* The same without the apostrophe that csv_text puts before what looks like a formula. */
const char *row_text(const Row *row, int column);

/* The text in lower case, without spaces or punctuation. The caller owns the result. */
char *heading_key(const char *heading);

/* Whether two headings are the same but for letter case, spaces and punctuation. */
gboolean heading_is(const char *heading, const char *name);

/* The first column headed by the first of `names` ("student|student id") that occurs, or -1. */
int row_find(const Row *header, const char *names);

/* Whether the row has more cells than the header, as after an unquoted "2,048". */
gboolean table_row_overflows(const Table *table, const Row *row);

/* Whether it is a Total or Average row at the foot of the table. */
gboolean table_row_is_footer(const Table *table, const Row *row);

/* Sets an INPUT_ERROR naming the file and the row, and returns FALSE. */
gboolean table_error(const Table *table, const Row *row, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Fails, as table_error does, unless the cell is a date or a time that course/term.h reads. */
gboolean table_check_time(const Table *table, const Row *row, const char *cell, GError **error);

/* Reads 7.5, 7,5 and 1,000.50. Refuses 1,000, which has two readings. */
gboolean cell_number(const char *cell, double *number);

/* Whether a spreadsheet has rounded a long id to 1.23E+08. */
gboolean cell_is_rounded_id(const char *cell);

/* Append one cell and its comma; csv_end_row turns the last comma into a newline. Text that a
 * spreadsheet would run as a formula gains an apostrophe. NULL and NaN give empty cells. */
void csv_text(GString *csv, const char *text);
void csv_points(GString *csv, double points);
void csv_end_row(GString *csv);
