/* Sets a small case's inputs, expected values and actual values side by side, as lines of ASCII. */
#include "grader/lab/debug/contrast.h"

#include "base/list.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 8, MOST_WIDTH = 74, GAP = 3, TERM_COLUMNS = 5 };

/* Cells that are filled row by row. The first `n_left` columns are set to the left. */
typedef struct {
    GPtrArray *cells;
    guint columns, n_left;
} TextGrid;

/* Appends the grid's rows to `lines`, to the right of what they hold. */
static void append_grid(GPtrArray *lines, guint first_line, const TextGrid *grid, int indent)
{
    g_autofree int *widths = g_new0(int, grid->columns);
    for (guint i = 0; i < grid->cells->len; i++)
        widths[i % grid->columns] =
            MAX(widths[i % grid->columns], (int)strlen(grid->cells->pdata[i]));
    for (guint i = 0; i < grid->cells->len; i++) {
        const guint row = first_line + i / grid->columns, column = i % grid->columns;
        while (row >= lines->len)
            g_ptr_array_add(lines, g_string_new(NULL));
        GString *line = lines->pdata[row];
        const int space = column ? 1 + (grid->n_left > 0) : indent - (int)line->len;
        const bool is_left = column < grid->n_left || (grid->n_left && column == grid->columns - 1);
        g_string_append_printf(line, "%*s%*s", space, "",
                               is_left ? -widths[column] : widths[column],
                               (char *)grid->cells->pdata[i]);
    }
}

static void line_free(gpointer line)
{
    g_string_free(line, TRUE);
}

static int width_of(const GPtrArray *lines)
{
    int width = 0;
    for (guint i = 0; i < lines->len; i++)
        width = MAX(width, (int)((GString *)lines->pdata[i])->len);
    return width;
}

static void append_lines(GString *text, const GPtrArray *lines)
{
    if (text->len)
        g_string_append_c(text, '\n');
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", g_strchomp(((GString *)lines->pdata[i])->str));
}

static void add_number(GPtrArray *cells, double value, int figures, const char *mark)
{
    if (isnan(value))
        list_add(cells, "-%s", mark);
    else
        list_add(cells, "%.*g%s", value == floor(value) ? 15 : figures, value, mark);
}

/* What an output holds; NaN where nothing was stored. */
static double actual(const Contrast *contrast, const CaseBuffer *buffer, uint64_t index)
{
    const ElementType type = buffer->argument->parameter->type;
    const bool is_stored =
        contrast->lineage->has_gaps ||
        lineage_result(contrast->lineage, buffer->base, index * element_size(type));
    return is_stored || buffer->argument->contents ? element_get(type, buffer->got, index) : NAN;
}

/* ---- Whole arrays ---- */

typedef enum { SHOW_INPUT, SHOW_EXPECTED, SHOW_ACTUAL } ShownAs;

/* A vector is drawn as a column. False if the array is too large. */
static bool append_array(GPtrArray *lines, const Contrast *contrast, const CaseBuffer *buffer,
                         ShownAs shown)
{
    static const char *const titles[] = { "", "expected ", "actual " };
    const ProblemArgument *argument = buffer->argument;
    const uint64_t n_ignored = shown == SHOW_INPUT ? 0 : buffer->expected->n_ignored;
    const uint64_t count = argument->rows * argument->columns - n_ignored;
    const uint64_t columns =
        argument->parameter->rows ? argument->columns : argument->parameter->width;
    if (count / columns > MOST_ROWS || columns > MOST_WIDTH / 2)
        return false;
    g_autoptr(GPtrArray) title = list_new(), cells = list_new();
    const bool is_one_of_many = shown == SHOW_EXPECTED && !oracle_is_in_place(argument->parameter);
    list_add(title, "%s%s", is_one_of_many ? "one right " : titles[shown],
             argument->parameter->name);
    for (uint64_t i = 0; i < count; i++) {
        if (shown == SHOW_ACTUAL)
            add_number(cells, actual(contrast, buffer, i), 4, buffer->is_wrong[i] ? "*" : " ");
        else
            add_number(cells,
                       shown == SHOW_EXPECTED
                           ? buffer->expected->want[i]
                           : element_get(argument->parameter->type, argument->contents, i),
                       4, "");
    }
    const int indent = lines->len ? width_of(lines) + GAP : 0;
    append_grid(lines, 0, &(TextGrid){ title, 1, 0 }, indent);
    append_grid(lines, 1, &(TextGrid){ cells, (guint)columns, 0 }, indent);
    return width_of(lines) <= MOST_WIDTH;
}

static void write_arrays(GString *text, const Contrast *contrast)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_free);
    for (uint32_t i = 0; i < contrast->answers->request.lab->n_parameters; i++) {
        const CaseBuffer *buffer = &contrast->answers->buffers[i];
        if (buffer->argument->contents && !append_array(lines, contrast, buffer, SHOW_INPUT))
            return;
    }
    if (append_array(lines, contrast, contrast->output, SHOW_EXPECTED) &&
        append_array(lines, contrast, contrast->output, SHOW_ACTUAL))
        append_lines(text, lines);
}

/* ---- One element's terms ---- */

static const char *remark_on(const ContrastRow *row)
{
    if (!contrast_row_differs(row))
        return "";
    return row->got == 0 ? "missing" : row->want == 0 ? "extra" : "miscounted";
}

static void add_term(GPtrArray *cells, const Contrast *contrast, const ContrastRow *row)
{
    g_autoptr(GPtrArray) factors = list_new();
    for (uint32_t i = 0; i < term_degree(&row->term); i++)
        add_number(factors, contrast_input(contrast, row->term.factors[i]), 4, "");
    g_ptr_array_add(cells, contrast_name_term(contrast, &row->term));
    g_ptr_array_add(cells, list_join(factors, " * ", TERM_MAX_FACTORS));
    const double weights[] = { row->want, row->got };
    for (gsize i = 0; i < G_N_ELEMENTS(weights); i++) {
        if (contrast->is_exact)
            add_number(cells,
                       weights[i] ? weights[i] * contrast_product(contrast, &row->term) : NAN, 4,
                       "");
        else
            list_add(cells, "%s", weights[i] ? "used" : "-");
    }
    list_add(cells, "%s", remark_on(row));
}

/* Of many terms, those that differ come first, with a few that do not for comparison. */
static guint add_terms(GPtrArray *cells, const Contrast *contrast)
{
    const ContrastRow *rows = (const ContrastRow *)(void *)contrast->rows->data;
    guint missing = 0, other = 0;
    for (guint i = 0; i < contrast->rows->len; i++) {
        missing += contrast_row_differs(&rows[i]) && rows[i].got == 0;
        other += contrast_row_differs(&rows[i]) && rows[i].got != 0;
    }
    const guint alike = contrast->rows->len - missing - other;
    const guint room = MOST_ROWS - MIN(alike, 2);
    guint left[3] = { 0, MIN(missing, room - MIN(other, room / 2)) };
    left[2] = MIN(other, room - left[1]);
    left[0] = MIN(alike, MOST_ROWS - left[1] - left[2]);
    const guint shown = left[0] + left[1] + left[2];
    for (guint i = 0; i < contrast->rows->len; i++) {
        guint *quota = &left[contrast_row_differs(&rows[i]) ? 1 + (rows[i].got != 0) : 0];
        if (*quota > 0) {
            --*quota;
            add_term(cells, contrast, &rows[i]);
        }
    }
    return contrast->rows->len - shown;
}

static void write_terms(GString *text, const Contrast *contrast)
{
    const CaseBuffer *output = contrast->output;
    const char *const titles[TERM_COLUMNS] = { contrast->is_exact ? "term" : "input", "value",
                                               "expected", "actual", "" };
    g_autoptr(GPtrArray) cells = list_new();
    for (guint i = 0; i < TERM_COLUMNS; i++)
        list_add(cells, "%s", titles[i]);
    const guint hidden = add_terms(cells, contrast);
    if (hidden)
        list_add(cells, "(%u more)", hidden);
    while (cells->len % TERM_COLUMNS)
        g_ptr_array_add(cells, g_strdup(""));
    const uint32_t size = element_size(output->argument->parameter->type);
    g_ptr_array_add(cells, contrast_name_element(contrast, output->base + contrast->index * size));
    g_ptr_array_add(cells, g_strdup(""));
    add_number(cells, output->expected->want[contrast->index], 7, "");
    add_number(cells, actual(contrast, output, contrast->index), 7, "");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_free);
    append_grid(lines, 0, &(TextGrid){ cells, TERM_COLUMNS, 2 }, 0);
    append_lines(text, lines);
}

char *contrast_table(const Contrast *contrast)
{
    if (!contrast->output || !contrast->output->got)
        return NULL;
    GString *text = g_string_new(NULL);
    const ProblemArgument *output = contrast->output->argument;
    const bool has_terms = contrast->rows && contrast->rows->len > 0;
    if (has_terms)
        write_terms(text, contrast);
    if (!has_terms || output->rows * output->columns > 1)
        write_arrays(text, contrast);
    return g_string_free(text, text->len == 0);
}
