#include "grader/class/table.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "base/text.h"
#include "course/term.h"
#include "grader/class/output/results.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { MAX_TABLE_BYTES = 64 << 20, HEADER_SEARCH_BYTES = 256 << 10, HEADER_SEARCH_ROWS = 50 };

typedef struct {
    GPtrArray *rows, *cells;
    guint number;
} Parsing;

static void row_free(gpointer data)
{
    Row *row = data;
    if (row)
        g_strfreev(row->cells);
    g_free(row);
}

/* Without padding, the ="..." or apostrophe that keeps a cell as text, or the .0 that an id gains
 * by being taken for a number. */
static char *clean_cell(const char *start, gsize length)
{
    const char *end = start + length;
    while (start < end && g_unichar_isspace(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while (end > start && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    if (end - start >= 3 && start[0] == '=' && start[1] == '"' && end[-1] == '"')
        return g_strndup(start + 2, (gsize)(end - start - 3));
    if (end - start >= 2 && start[0] == '\'' &&
        (g_ascii_isdigit(start[1]) || strchr("=+-@", start[1])))
        start++;
    const char *after_digits = start + strspn(start, G_CSET_DIGITS);
    if (after_digits > start && after_digits + 2 == end && g_str_has_prefix(after_digits, ".0"))
        end = after_digits;
    return g_strndup(start, (gsize)(end - start));
}

static void on_cell(void *text, size_t length, void *data)
{
    Parsing *parsing = data;
    g_ptr_array_add(parsing->cells, length ? clean_cell(text, length) : g_strdup(""));
}

static void on_row(int end, void *data)
{
    (void)end;
    Parsing *parsing = data;
    GPtrArray *cells = parsing->cells;
    parsing->number++;
    const guint width = cells->len;
    while (cells->len > 0 && !*(char *)cells->pdata[cells->len - 1])
        g_ptr_array_set_size(cells, (gint)cells->len - 1);
    if (cells->len == 0)
        return;
    Row *row = g_new(Row, 1);
    row->number = parsing->number;
    row->n_cells = cells->len;
    row->width = width;
    g_ptr_array_add(cells, NULL);
    row->cells = (char **)g_ptr_array_steal(cells, NULL);
    g_ptr_array_add(parsing->rows, row);
}

static int is_space(unsigned char c)
{
    return c == ' ';
}

/* `*unclosed` gets the row whose quotation mark is never closed, or 0. */
static GPtrArray *parse_rows(const char *text, gsize length, char separator, guint *unclosed)
{
    g_autoptr(GPtrArray) cells = list_new();
    Parsing parsing = { .rows = g_ptr_array_new_with_free_func(row_free), .cells = cells };
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, 1 << 16);
    csv_parse(&parser, text, length, on_cell, on_row, &parsing);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    *unclosed = csv_fini(&parser, on_cell, on_row, &parsing) == 0 ? 0 : parsing.number + 1;
    csv_free(&parser);
    return parsing.rows;
}

static int header_index(const GPtrArray *rows, HeaderTest is_header)
{
    for (guint i = 0; i < MIN(rows->len, HEADER_SEARCH_ROWS); i++)
        if (is_header(rows->pdata[i], i + 1 < rows->len ? rows->pdata[i + 1] : NULL))
            return (int)i;
    return -1;
}

/* The separator under which the header has the most columns, or 0. */
static char find_separator(const char *text, HeaderTest is_header)
{
    const gsize length = strlen(text);
    const char *end = length <= HEADER_SEARCH_BYTES ? text + length
                                                    : g_utf8_prev_char(text + HEADER_SEARCH_BYTES);
    char best = 0;
    guint most = 0, unclosed = 0;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_autoptr(GPtrArray) rows = parse_rows(text, (gsize)(end - text), *separator, &unclosed);
        const int index = header_index(rows, is_header);
        const Row *header = index < 0 ? NULL : rows->pdata[index];
        if (header && header->n_cells > most) {
            most = header->n_cells;
            best = *separator;
        }
    }
    return best;
}

static char *read_text(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *bytes = file_read(path, MAX_TABLE_BYTES, &length, error);
    if (!bytes)
        return NULL;
    gboolean had_nul = FALSE;
    g_autofree char *text = text_decode(bytes, length, &had_nul);
    if (!had_nul && g_utf8_validate(text, -1, NULL))
        return g_steal_pointer(&text);
    input_error(error, "%s: not UTF-8 text. In the spreadsheet, save it as \"CSV UTF-8\"", path);
    return NULL;
}

static gboolean repeats(const Row *row, const Row *header)
{
    return g_strv_equal((const char *const *)row->cells, (const char *const *)header->cells);
}

static Table *table_new(const char *path, GPtrArray *rows, guint header)
{
    Table *table = g_new0(Table, 1);
    table->path = g_strdup(path);
    table->header = g_steal_pointer(&rows->pdata[header]);
    table->rows = g_ptr_array_new_with_free_func(row_free);
    for (guint i = header + 1; i < rows->len; i++)
        if (!repeats(rows->pdata[i], table->header))
            g_ptr_array_add(table->rows, g_steal_pointer(&rows->pdata[i]));
    return table;
}

Table *table_read(const char *path, HeaderTest is_header, const char *wanted, GError **error)
{
    g_autofree char *text = read_text(path, error);
    if (!text)
        return NULL;
    const char separator = find_separator(text, is_header);
    guint unclosed = 0;
    g_autoptr(GPtrArray) rows =
        parse_rows(text, strlen(text), separator ? separator : ',', &unclosed);
    const int header = header_index(rows, is_header);
    if (unclosed)
        input_error(error, "%s: row %u: a quotation mark is never closed", path, unclosed);
    else if (header < 0)
        input_error(error, "%s: found no header row with %s", path, wanted);
    else
        return table_new(path, rows, (guint)header);
    return NULL;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_ptr_array_unref(table->rows);
    row_free(table->header);
    g_free(table->path);
    g_free(table);
}

const char *row_cell(const Row *row, int column)
{
    return column >= 0 && (guint)column < row->n_cells ? row->cells[column] : "";
}

const char *row_text(const Row *row, int column)
{
    const char *cell = row_cell(row, column);
    return cell + (cell[0] == '\'' && cell[1] && strchr("=+-@", cell[1]));
}

char *heading_key(const char *heading)
{
    GString *key = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(heading, -1);
    g_autofree char *composed =
        g_str_is_ascii(valid) ? NULL : g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    for (const char *p = composed ? composed : valid; *p; p = g_utf8_next_char(p))
        if (g_unichar_isalnum(g_utf8_get_char(p)))
            g_string_append_unichar(key, g_unichar_tolower(g_utf8_get_char(p)));
    return g_string_free(key, FALSE);
}

gboolean heading_is(const char *heading, const char *name)
{
    g_autofree char *a = heading_key(heading), *b = heading_key(name);
    return *a && g_str_equal(a, b);
}

int row_find(const Row *header, const char *names)
{
    g_auto(GStrv) choices = g_strsplit(names, "|", -1);
    for (char **name = choices; *name; name++)
        for (guint i = 0; i < header->n_cells; i++)
            if (heading_is(header->cells[i], *name))
                return (int)i;
    return -1;
}

gboolean table_row_overflows(const Table *table, const Row *row)
{
    return row->n_cells > table->header->n_cells;
}

gboolean table_error(const Table *table, const Row *row, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    return input_error(error, "%s: row %u: %s", table->path, row->number, message);
}

gboolean cell_number(const char *cell, double *number)
{
    g_autoptr(GString) text = g_string_new(cell);
    g_string_replace(text, "\u2212", "-", 0);
    const char *comma = strrchr(text->str, ','), *point = strrchr(text->str, '.');
    if (comma && !point && strlen(comma) == 4 && !g_str_has_prefix(text->str, "0,"))
        return FALSE;
    if (comma && point)
        g_string_replace(text, comma < point ? "," : ".", "", 0);
    g_strdelimit(text->str, ",", '.');
    char *end = NULL;
    *number = g_ascii_strtod(text->str, &end);
    return end != text->str && !*end && !strpbrk(text->str, "xX") && fabs(*number) < 1e9;
}

gboolean table_row_is_footer(const Table *table, const Row *row)
{
    return row->number + 3 > ((const Row *)table->rows->pdata[table->rows->len - 1])->number &&
           row_find(&(Row){ .n_cells = 1, .cells = row->cells }, "total|totals|average|mean") == 0;
}

gboolean cell_is_rounded_id(const char *cell)
{
    return g_ascii_isdigit(*cell) && (strstr(cell, "E+") || strstr(cell, "e+"));
}

void csv_text(GString *csv, const char *text)
{
    g_autofree char *safe = text_printable(text ? text : "");
    g_strstrip(safe);
    const gboolean formula = *safe && strchr("=+-@", *safe) && !g_str_equal(safe, "-");
    g_autofree char *cell = g_strconcat(formula ? "'" : "", safe, NULL);
    if (strpbrk(cell, ",;\"\t\n")) {
        const gsize start = csv->len, size = csv_write(NULL, 0, cell, strlen(cell));
        g_string_set_size(csv, start + size);
        csv_write(csv->str + start, size, cell, strlen(cell));
    } else {
        g_string_append(csv, cell);
    }
    g_string_append_c(csv, ',');
}

void csv_points(GString *csv, double points)
{
    g_string_append(csv, points_text(points).text);
    g_string_append_c(csv, ',');
}

void csv_end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

gboolean table_check_time(const Table *table, const Row *row, const char *cell, GError **error)
{
    g_autoptr(GDateTime) time = term_time(cell, NULL, FALSE);
    return time || table_error(table, row, error,
                               "'%s' is not a time such as 2027-03-05 23:59. Put the year first, "
                               "and have a spreadsheet keep the column as text",
                               cell);
}
