#include "base/document/grid.h"

enum { GUTTER = 2, LEAST_COLUMN = 4 };

typedef struct {
    Rich *text;
    int row, column;
    gboolean align_right;
} GridCell;

struct Grid {
    GArray *cells; /* of GridCell, row by row */
    GArray *marks; /* of Ink, one per row */
    int columns, next_column;
    gboolean has_header;
};

static void clear_cell(gpointer cell)
{
    g_array_unref(((GridCell *)cell)->text);
}

Grid *grid_new(gboolean has_header)
{
    Grid *grid = g_new0(Grid, 1);
    grid->cells = g_array_new(FALSE, FALSE, sizeof(GridCell));
    g_array_set_clear_func(grid->cells, clear_cell);
    grid->marks = g_array_new(FALSE, FALSE, sizeof(Ink));
    grid->has_header = has_header;
    return grid;
}

void grid_free(Grid *grid)
{
    g_array_unref(grid->cells);
    g_array_unref(grid->marks);
    g_free(grid);
}

void grid_row(Grid *grid, Ink marks)
{
    if (grid->has_header && grid->marks->len == 0)
        marks |= INK_BOLD;
    g_array_append_val(grid->marks, marks);
    grid->next_column = 0;
}

Rich *grid_cell(Grid *grid, gboolean align_right)
{
    const GridCell cell = { rich_new(), (int)grid->marks->len - 1, grid->next_column++,
                            align_right };
    grid->columns = MAX(grid->columns, grid->next_column);
    g_array_append_val(grid->cells, cell);
    return cell.text;
}

static int longest_word(const Rich *text)
{
    int longest = 0;
    for (int i = 0, run = 0; i < rich_width(text); i++) {
        run = rich_cells(text)[i].c == ' ' ? 0 : run + 1;
        longest = MAX(longest, run);
    }
    return longest;
}

/* Takes `excess` columns from the widest, none going below its floor. Returns what is left over. */
static int squeeze(int *widths, const int *floors, int count, int excess)
{
    for (; excess > 0; excess--) {
        int widest = -1;
        for (int c = 0; c < count; c++)
            if (widths[c] > (floors ? floors[c] : LEAST_COLUMN) &&
                (widest < 0 || widths[c] > widths[widest]))
                widest = c;
        if (widest < 0)
            break;
        widths[widest]--;
    }
    return excess;
}

static int *column_widths(const Grid *grid, int room)
{
    int *widths = g_new0(int, grid->columns);
    g_autofree int *words = g_new0(int, grid->columns);
    for (guint i = 0; i < grid->cells->len; i++) {
        const GridCell *cell = &g_array_index(grid->cells, GridCell, i);
        widths[cell->column] = MAX(widths[cell->column], MIN(rich_width(cell->text), room));
        words[cell->column] = MAX(words[cell->column], longest_word(cell->text));
    }
    int excess = GUTTER * (grid->columns - 1) - room;
    for (int c = 0; c < grid->columns; c++)
        excess += widths[c];
    excess = squeeze(widths, words, grid->columns, excess);
    squeeze(widths, NULL, grid->columns, excess);
    return widths;
}

static void place_cell(Page *page, int top, int x, int width, const GridCell *cell)
{
    g_autoptr(Page) wrapped = page_new(width);
    page_wrap(wrapped, NULL, cell->text);
    for (int i = 0; i < page_height(wrapped); i++) {
        Rich *line = top + i < page_height(page) ? page_at(page, top + i) : page_line(page);
        const Rich *text = page_at(wrapped, i);
        rich_fit(line, x + (cell->align_right ? width - rich_width(text) : 0));
        rich_append(line, text);
    }
}

void grid_lay_out(const Grid *grid, Page *page)
{
    if (grid->columns == 0)
        return;
    g_autofree int *widths = column_widths(grid, page->width);
    const GridCell *cell = (const GridCell *)(void *)grid->cells->data;
    const GridCell *end = cell + grid->cells->len;
    for (int row = 0; row < (int)grid->marks->len; row++) {
        const int top = page_height(page);
        page_line(page);
        for (int x = 0; cell < end && cell->row == row; x += widths[cell++->column] + GUTTER)
            place_cell(page, top, x, widths[cell->column], cell);
        page_mark(page, top, g_array_index(grid->marks, Ink, row));
        if (row > 0 || !grid->has_header)
            continue;
        Rich *rule = page_line(page);
        for (int c = 0; c < grid->columns; c++) {
            rich_repeat(rule, INK_PLAIN, " ", c ? GUTTER : 0);
            page_rule(page, rule, widths[c]);
        }
    }
}
