/* Shared and global arrays as grids. Each shows the part that the warp is working on, or the
 * selected cell, with what the line is about to read and write. */
#include "tui/debugger/debugger.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_DIGITS = 7, LEAST_ROWS = 1, HEADER_ROWS = 2, DETAIL_ROWS = 3 };
enum { FEW_CELLS = 4 }; /* which are written beside their array's name */

static const Ink INK_READING = INK_ACCENT | INK_REVERSE;
static const Ink INK_WRITING = INK_WARN | INK_REVERSE | INK_UNDERLINE;
static const Ink INK_WRITTEN = INK_WARN | INK_BOLD;
static const Ink INK_WRONG = INK_BAD | INK_BOLD | INK_ITALIC;

/* The part of an array that is shown. */
typedef struct {
    CellGrid grid;
    gboolean is_selected;
    uint64_t anchor;       /* a cell that must be in view */
    uint64_t stride, rows; /* of the whole array, as it is drawn */
    uint64_t top, left;
    uint32_t height, width;
    int label, cell; /* widths */
} GridView;

const LogbookArray *memory_selected(const Debugger *debugger)
{
    const GPtrArray *arrays = debugger->logbook->arrays;
    for (guint i = 0; i < arrays->len; i++)
        if (((const LogbookArray *)arrays->pdata[i])->array.base == debugger->cell.base)
            return arrays->pdata[i];
    return arrays->len ? arrays->pdata[0] : NULL;
}

static guint find_cast(const Debugger *debugger, const LogbookArray *kept)
{
    guint index = 0;
    while (index < debugger->casts->len &&
           g_array_index(debugger->casts, ArrayCast, index).base != kept->array.base)
        index++;
    return index;
}

CellGrid memory_grid(const Debugger *debugger, const LogbookArray *kept)
{
    const guint index = find_cast(debugger, kept);
    CellGrid grid = grid_of(kept);
    if (index == debugger->casts->len)
        return grid;
    const PtxType *type =
        value_type_of_element(g_array_index(debugger->casts, ArrayCast, index).type);
    grid.columns = grid.columns * grid.cell->size / type->size;
    grid.count = kept->array.size / type->size;
    grid.cell = grid.element = type;
    return grid;
}

void memory_cast(Debugger *debugger)
{
    const LogbookArray *kept = memory_selected(debugger);
    const guint index = find_cast(debugger, kept);
    if (index == debugger->casts->len)
        g_array_append_vals(debugger->casts, &(ArrayCast){ kept->array.base, 0 }, 1);
    else if (++g_array_index(debugger->casts, ArrayCast, index).type == ELEMENT_COUNT)
        g_array_remove_index(debugger->casts, index);
}

/* ---- Which part to show ---- */

/* The warp's access in this step, or else its last before. */
static const LogbookAccess *latest_access(const Debugger *debugger, const LogbookArray *kept)
{
    const uint32_t warp = debugger_step(debugger)->warp;
    for (guint i = kept->accesses->len; i-- > 0;) {
        const LogbookAccess *access = &g_array_index(kept->accesses, LogbookAccess, i);
        if (access->step <= debugger->step && access->place.warp == warp)
            return access;
    }
    return NULL;
}

static uint64_t find_anchor(const Debugger *debugger, const GridView *view)
{
    const LogbookAccess *access = latest_access(debugger, view->grid.kept);
    const gboolean is_now = access && access->step == debugger->step;
    const uint32_t size = view->grid.cell->size;
    if (view->is_selected && (debugger->view.focus == DEBUG_MEMORY || !is_now))
        return debugger->cell.offset / size;
    if (!access)
        return 0;
    return access->offsets[access->mask >> debugger->lane & 1 ? debugger->lane
                                                              : first_lane(access->mask)] /
           size;
}

static int digits_of(uint64_t number)
{
    return g_snprintf(NULL, 0, "%" PRIu64, number);
}

/* Of the cells that are in view. */
static int widest_value(const Debugger *debugger, const GridView *view)
{
    const CellGrid *grid = &view->grid;
    int width = 0;
    for (uint64_t i = 0, bits; i < (uint64_t)view->height * view->width; i++) {
        const uint64_t index =
            (view->top + i / view->width) * view->stride + view->left + i % view->width;
        g_autofree char *text = grid_read(grid, index, &bits)
                                    ? value_text(debugger->logbook, grid->cell, bits, MOST_DIGITS)
                                    : NULL;
        width = MAX(width, text ? (int)strlen(text) : 0);
    }
    return width;
}

static GridView view_of(const Debugger *debugger, const LogbookArray *kept)
{
    GridView view = { memory_grid(debugger, kept),
                      .is_selected = kept == memory_selected(debugger) };
    const LogbookLaunch *launch = logbook_launch(debugger->logbook);
    const int owner = MAX(digits_of(dim3_volume(launch->block) - 1),
                          1 + digits_of(dim3_volume(launch->grid) - 1));
    view.anchor = MIN(find_anchor(debugger, &view), MAX(view.grid.count, 1) - 1);
    view.cell = 1 + MAX(debugger->mode == CELLS_VALUES ? 2 : owner,
                        digits_of(MAX(view.grid.columns, 1) - 1));
    view.label = 1 + digits_of(view.grid.count / MAX(view.grid.columns, 1));
    return view;
}

/* An array without rows is cut into rows of a power of two. */
static void fit_columns(GridView *view, int room)
{
    const CellGrid *grid = &view->grid;
    const uint32_t fitting = (uint32_t)MAX((room - view->label - 1) / view->cell, 1);
    view->width = grid->columns && grid->columns <= fitting ? grid->columns : WARP_SIZE;
    while (view->width > fitting)
        view->width /= 2;
    view->stride = grid->columns ? grid->columns : view->width;
    view->rows = (grid->count + view->stride - 1) / view->stride;
    view->width = (uint32_t)MIN(view->width, grid->count);
    view->left = MIN(view->anchor % view->stride / MAX(view->width, 1) * view->width,
                     view->stride - view->width);
    view->height = (uint32_t)MIN(view->rows, LEAST_ROWS);
}

static gboolean is_tiny(const GridView *view)
{
    return view->rows == 1 && view->grid.count <= FEW_CELLS;
}

/* Rows are dealt out in turn, two at a time to the selected array. */
static void fit_rows(GridView *views, guint count, int room)
{
    for (guint i = 0; i < count; i++)
        room -= (is_tiny(&views[i]) ? 0 : HEADER_ROWS) + (int)views[i].height;
    for (int before = -1; room > 0 && room != before;) {
        before = room;
        for (GridView *view = views; view < views + count; view++) {
            const uint32_t more = (uint32_t)MIN(MIN(1 + view->is_selected, room),
                                                (int64_t)(view->rows - view->height));
            view->height += more;
            room -= (int)more;
        }
    }
    for (GridView *view = views; view < views + count; view++) {
        const uint64_t row = view->anchor / view->stride;
        view->top = MIN(row - row % MAX(view->height, 1), view->rows - view->height);
    }
}

/* How wide the cells are decides which are in view, and so they are widened until those fit. */
static void fit_views(const Debugger *debugger, GridView *views, guint count, int width, int height)
{
    for (gboolean has_widened = TRUE; has_widened;) {
        for (guint i = 0; i < count; i++)
            fit_columns(&views[i], width);
        fit_rows(views, count, height);
        has_widened = FALSE;
        for (guint i = 0; debugger->mode == CELLS_VALUES && i < count; i++) {
            const int needed = 1 + widest_value(debugger, &views[i]);
            has_widened |= needed > views[i].cell;
            views[i].cell = MAX(views[i].cell, needed);
        }
    }
}

/* ---- Cells ---- */

static const CaseBuffer *answers_for(const Debugger *debugger, const CellGrid *grid)
{
    const CaseBuffer *buffer =
        lab_case_buffer_at(debugger->debuggee->subject.answers, grid->kept->array.base);
    return buffer && buffer->expected && grid->cell == grid->kept->type ? buffer : NULL;
}

/* Whether the cell already holds the wrong value that it will end with. */
static gboolean is_wrong(const Debugger *debugger, const CellGrid *grid, uint64_t index)
{
    const CaseBuffer *buffer = answers_for(debugger, grid);
    const uint32_t size = grid->cell->size;
    return buffer && buffer->got && buffer->is_wrong[index] &&
           (index + 1) * size <= grid->kept->kept &&
           memcmp((const uint8_t *)buffer->got + index * size,
                  grid->kept->array.data + index * size, size) == 0;
}

static Ink cell_ink(const Debugger *debugger, const CellGrid *grid, uint64_t index,
                    const CellHistory *history)
{
    if (history->writing || history->reading)
        return history->writing ? INK_WRITING : INK_READING;
    if (is_wrong(debugger, grid, index))
        return INK_WRONG;
    const uint32_t previous = debugger_step(debugger)->previous;
    return history->writer.place.line && previous != NO_STEP && history->writer.step == previous
               ? INK_WRITTEN
               : INK_PLAIN;
}

static char *cell_text(const Debugger *debugger, const GridView *view, uint64_t index,
                       const CellHistory *history)
{
    uint64_t bits;
    if (debugger->mode == CELLS_VALUES)
        return grid_read(&view->grid, index, &bits)
                   ? value_text(debugger->logbook, view->grid.cell, bits, MOST_DIGITS)
                   : NULL;
    const RunPlace place =
        debugger->mode == CELLS_WRITERS ? history->writer.place : history->reader.place;
    if (!place.line)
        return NULL;
    return place.block == debugger->logbook->request.block
               ? g_strdup_printf("%u", place.warp * WARP_SIZE + place.lane)
               : g_strdup_printf("b%" PRIu64, place.block);
}

static void add_cell(Rich *line, Debugger *debugger, const GridView *view, uint64_t index,
                     const CellHistory *history)
{
    const CellGrid *grid = &view->grid;
    const CellAddress address = { grid->kept->array.base, index * grid->cell->size };
    const gboolean is_cursor = view->is_selected && address.offset == debugger->cell.offset;
    g_autofree char *text = cell_text(debugger, view, index, history);
    const Ink ink = cell_ink(debugger, grid, index, history);
    const int start = rich_width(line);
    g_autoptr(Rich) value = rich_of(ink || text ? ink : INK_FAINT, text ? text : "·");
    rich_fit(value, MIN(rich_width(value), view->cell - 1));
    rich_repeat(line, INK_PLAIN, " ", view->cell - 1 - rich_width(value));
    rich_add(line, INK_ACCENT | INK_BOLD, is_cursor ? "▸" : " ");
    rich_append(line, value);
    if (DEBUG_TAG_CELL + debugger->shown_cells->len < DEBUG_TAG_LINE) {
        rich_mark(line, start, INK_TAG(DEBUG_TAG_CELL + debugger->shown_cells->len));
        g_array_append_val(debugger->shown_cells, address);
    }
}

static void add_title(Page *page, const GridView *view)
{
    const CellGrid *grid = &view->grid;
    const LogbookArray *kept = grid->kept;
    Rich *line = page_line(page);
    rich_add(line, view->is_selected ? INK_ACCENT | INK_BOLD : INK_BOLD, grid->name);
    if (kept->parameter && !g_str_equal(kept->parameter, grid->name))
        rich_addf(line, INK_PLAIN, " (as %s)", kept->parameter);
    rich_addf(line, INK_FAINT, "  %s %s[%" PRIu64 "]",
              kept->array.space == SPACE_SHARED     ? "shared"
              : kept->array.space == SPACE_CONSTANT ? "constant"
              : kept->array.is_read_only            ? "input"
                                                    : "global",
              grid->cell->name, grid->columns ? view->rows : grid->count);
    if (grid->columns)
        rich_addf(line, INK_FAINT, "[%u]", grid->columns);
    if (view->height < view->rows || view->width < MIN(view->stride, grid->count))
        rich_add(line, INK_FAINT, ", in part");
    if (kept->kept < kept->array.size)
        rich_addf(line, INK_WARN, "; only %" PRIu64 " values are kept",
                  kept->kept / grid->cell->size);
}

static void add_grid(Page *page, Debugger *debugger, const GridView *view)
{
    const CellGrid *grid = &view->grid;
    const uint64_t first = view->top * view->stride + view->left;
    g_autofree CellHistory *history = grid_history(grid, debugger->step, first, view->height,
                                                   view->width, (uint32_t)view->stride);
    add_title(page, view);
    if (is_tiny(view)) {
        Rich *title = page_at(page, page_height(page) - 1);
        rich_add(title, INK_FAINT, " │");
        for (uint32_t x = 0; x < view->width; x++)
            add_cell(title, debugger, view, first + x, &history[x]);
        return;
    }
    Rich *ruler = page_line(page);
    rich_repeat(ruler, INK_PLAIN, " ", view->label + 1);
    for (uint32_t x = 0; x < view->width; x++)
        rich_addf(ruler, INK_FAINT, "%*" PRIu64, view->cell, view->left + x);
    for (uint32_t y = 0; y < view->height; y++) {
        Rich *line = page_line(page);
        const uint64_t start = first + y * view->stride;
        rich_addf(line, INK_FAINT, "%*" PRIu64 "│", view->label,
                  grid->columns ? view->top + y : start);
        for (uint32_t x = 0; x < view->width && start + x < grid->count; x++)
            add_cell(line, debugger, view, start + x, &history[y * view->width + x]);
    }
}

/* ---- The selected cell in words ---- */

static void add_touch(Rich *text, const Debugger *debugger, const char *verb, RunPlace place)
{
    if (!place.line)
        return;
    g_autofree char *who = debugger_name_thread(debugger, place);
    g_autofree char *words = g_strdup_printf(" Last %s by %s on line %u.", verb, who, place.line);
    g_autofree char *named = debugger_name_lines(debugger, words);
    rich_add(text, INK_PLAIN, named);
}

static void add_now(Rich *text, const char *verb, uint32_t lanes)
{
    if (lane_count(lanes) == 1)
        rich_addf(text, INK_PLAIN, " This line %s it in lane %u.", verb, first_lane(lanes));
    else if (lanes)
        rich_addf(text, INK_PLAIN, " This line %s it in %u lanes.", verb, lane_count(lanes));
}

static void add_detail(Page *page, const Debugger *debugger, const CellGrid *grid)
{
    const uint64_t index = debugger->cell.offset / grid->cell->size;
    g_autofree char *name = grid_name_cell(grid, (int64_t)index);
    g_autofree CellHistory *history = grid_history(grid, debugger->step, index, 1, 1, 1);
    uint64_t bits;
    g_autofree char *value =
        grid_read(grid, index, &bits) ? value_text(debugger->logbook, grid->cell, bits, 0) : NULL;
    g_autoptr(Rich) text = rich_of(INK_ACCENT | INK_BOLD, name);
    rich_addf(text, INK_BOLD, " is %s",
              value                                         ? value
              : index * grid->cell->size < grid->kept->kept ? "unwritten"
                                                            : "not kept");
    const CaseBuffer *answers = answers_for(debugger, grid);
    g_autofree char *goal = answers ? lab_case_describe_goal(answers, index) : NULL;
    const gboolean wrong = is_wrong(debugger, grid, index);
    if (wrong && !oracle_is_in_place(answers->argument->parameter))
        rich_add(text, INK_BAD, ", which does not fit a right result");
    else if (goal)
        rich_addf(text, wrong ? INK_BAD : INK_PLAIN, ", and %s", goal);
    rich_add(text, INK_PLAIN, ".");
    const gboolean updates = history->reading == history->writing;
    add_now(text, "reads", updates ? 0 : history->reading);
    add_now(text, updates ? "updates" : "writes", history->writing);
    add_touch(text, debugger, "written", history->writer.place);
    add_touch(text, debugger, "read", history->reader.place);
    const int top = page_height(page);
    page_wrap(page, text);
    while (page_height(page) < top + DETAIL_ROWS - 1)
        page_line(page);
}

static void add_legend(Page *page, const Debugger *debugger)
{
    Rich *line = page_line(page);
    if (debugger->mode != CELLS_VALUES) {
        rich_add(line, INK_FAINT, "A number is a thread of this block, and b2 is block 2.");
        return;
    }
    const struct {
        Ink ink;
        const char *words;
    } keys[] = { { INK_READING, "reads" },
                 { INK_WRITING, "writes" },
                 { INK_WRITTEN, "just written" },
                 { INK_WRONG, "wrong" },
                 { INK_FAINT, "· unwritten" } };
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        rich_add(line, keys[i].ink, keys[i].words);
        rich_add(line, INK_PLAIN, "  ");
    }
}

/* Makes the cursor name a whole cell of an array that is there. */
static void settle_cursor(Debugger *debugger, const LogbookArray *selected)
{
    const CellGrid grid = memory_grid(debugger, selected);
    const uint64_t index =
        selected->array.base == debugger->cell.base ? debugger->cell.offset / grid.cell->size : 0;
    debugger->cell =
        (CellAddress){ selected->array.base, MIN(index, MAX(grid.count, 1) - 1) * grid.cell->size };
}

int memory_lay_out(Debugger *debugger, Page *page, int height)
{
    const GPtrArray *arrays = debugger->logbook->arrays;
    g_array_set_size(debugger->shown_cells, 0);
    if (arrays->len == 0) {
        page_text(page, INK_FAINT, "This kernel has no arrays.");
        return 0;
    }
    settle_cursor(debugger, memory_selected(debugger));
    g_autofree GridView *views = g_new(GridView, arrays->len);
    for (guint i = 0; i < arrays->len; i++)
        views[i] = view_of(debugger, arrays->pdata[i]);
    fit_views(debugger, views, arrays->len, page->width, height - DETAIL_ROWS - 1);
    int selected = 0;
    for (const GridView *view = views; view < views + arrays->len; view++) {
        selected = view->is_selected ? page_height(page) : selected;
        add_grid(page, debugger, view);
        if (view->is_selected && view->grid.count)
            add_detail(page, debugger, &view->grid);
        if (view->is_selected)
            debugger->cells_across = (uint32_t)view->stride;
    }
    add_legend(page, debugger);
    return selected;
}
