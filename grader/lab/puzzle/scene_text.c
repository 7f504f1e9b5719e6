/* Puts a scene on a page. The layers of vectors are rows, one under another, so that a column is
 * one index of them all. The layers of a matrix are grids, side by side. */
#include "grader/lab/puzzle/layers.h"

#include <inttypes.h>

enum { PANEL_GAP = 3, MOST_NAME_WIDTH = 12 };

/* ---- Laying the layers out ---- */

static int digits_of(int64_t number)
{
    return g_snprintf(NULL, 0, "%" PRId64, number);
}

static int widest_mark(const SceneLayer *layer)
{
    int width = 0;
    for (int64_t i = 0; i < layer->high - layer->low; i++)
        width = MAX(width, layer->marks[i].text ? text_width(layer->marks[i].text) : 0);
    return width;
}

/* A cell is `width` columns, the first of which is for the cursor or for an array's end. */
static void add_cell(Rich *line, const ScenePainter *painter, const SceneLayer *layer, int64_t cell,
                     int width)
{
    const CellMark *mark = layer_mark(layer, cell);
    const char *text = mark && mark->text ? mark->text : "";
    const bool is_inside = scene_is_inside(layer->array, cell);
    const bool is_cursor = layer->has_cursor && painter->focus->array == (int)layer->index &&
                           cell == painter->focus->cell;
    const bool is_edge =
        mark && !layer->array->columns &&
        (cell == (int64_t)layer->array->grid.count || (cell == 0 && layer->low < 0));
    const int start = rich_width(line);
    if (is_edge && !is_cursor)
        rich_add(line, INK_BAD, "│");
    rich_repeat(line, INK_PLAIN, " ",
                start + width - is_cursor - text_width(text) - rich_width(line));
    if (is_cursor)
        rich_add(line, INK_ACCENT | INK_BOLD, "▸");
    rich_add(line, mark ? mark->ink : INK_PLAIN, text);
    if (is_inside)
        rich_mark(line, start, INK_TAG(scene_cell_tag(layer->index, (guint)cell)));
}

/* Each block has its own shared arrays, so their names say which is shown. */
static const char *array_title(ScenePainter *painter, const SceneArray *array)
{
    const ScenePlace place = scene_place(painter->scene, painter->focus->thread);
    const char *name = painter_text(painter, "%.*s%s", MOST_NAME_WIDTH, array->grid.name,
                                    array->stride > 1 ? "[i][0]" : "");
    if (array->role != SCENE_SHARED || dim3_volume(place.sizes->grid) == 1)
        return name;
    painter->uses[KEY_BLOCK] = true;
    return painter_text(painter, "%s in b%s", name,
                        painter_position_label(painter, place.sizes->grid, place.block));
}

static int64_t places_in_row(const SceneLayer *layer)
{
    return (layer->high + layer->array->stride - 1) / layer->array->stride;
}

/* The sizes that the rows of some vectors share. */
typedef struct {
    int gutter,
        cell; /* widths; the gutter has an array's name at its left, and a label at its right */
    int64_t low, high;
    int64_t end; /* of the longest vector, short of its overruns */
} RowSizes;

static RowSizes measure_rows(ScenePainter *painter, const SceneLayer *layers, guint count)
{
    RowSizes sizes = { .gutter = text_width("  written by") };
    for (const SceneLayer *layer = layers; layer < layers + count; layer++) {
        if (layer->is_first)
            sizes.gutter = MAX(sizes.gutter, text_width(array_title(painter, layer->array)) + 1 +
                                                 text_width(layer->label));
        sizes.low = MIN(sizes.low, layer->low);
        sizes.high = MAX(sizes.high, places_in_row(layer));
        sizes.end = MAX(sizes.end, layer->array->end / layer->array->stride);
        sizes.cell = MAX(sizes.cell, 1 + widest_mark(layer));
    }
    /* Where there is room, cells are wide enough for any thread, so that choosing one moves none.
     */
    const int room = painter->page->width - sizes.gutter;
    const int usual = dim3_volume(scene_place(painter->scene, 0).sizes->grid) > 1 ? 5 : 4;
    sizes.cell = MAX(sizes.cell, 1 + MAX(digits_of(sizes.low), digits_of(sizes.high - 1)));
    sizes.cell = MAX(sizes.cell, MIN(usual, room / (int)(sizes.high - sizes.low)));
    return sizes;
}

static void draw_band(ScenePainter *painter, const SceneLayer *layers, guint count,
                      const RowSizes *sizes, int64_t low, int64_t high)
{
    Rich *ruler = page_line(painter->page);
    rich_addf(ruler, INK_FAINT, "%*s", sizes->gutter, "index");
    for (int64_t cell = low; cell < high; cell++)
        rich_addf(ruler, INK_FAINT, "%*" PRId64, sizes->cell, cell);
    for (const SceneLayer *layer = layers; layer < layers + count; layer++) {
        if (places_in_row(layer) <= low || layer->low >= high)
            continue;
        Rich *line = page_line(painter->page);
        rich_add(line, INK_BOLD, layer->is_first ? array_title(painter, layer->array) : "");
        rich_addf(line, layer->has_cursor ? INK_PLAIN : INK_FAINT, "%*s",
                  sizes->gutter - rich_width(line), layer->label);
        for (int64_t place = low; place < MIN(high, places_in_row(layer)); place++)
            add_cell(line, painter, layer, place * layer->array->stride, sizes->cell);
    }
}

/* Vectors that are too long for a line are cut into bands, of a multiple of 4 cells if they can. */
static void draw_vectors(ScenePainter *painter, const SceneLayer *layers, guint count)
{
    RowSizes sizes = measure_rows(painter, layers, count);
    int64_t across = MAX((painter->page->width - sizes.gutter) / sizes.cell, 1);
    if (sizes.low + across > sizes.end) /* the first overruns stand for the rest */
        sizes.high = MIN(sizes.high, sizes.low + across);
    if (across < sizes.high - sizes.low && across > 4)
        across -= across % 4;
    for (int64_t low = sizes.low; low < sizes.high; low += across) {
        if (low > sizes.low)
            page_line(painter->page);
        draw_band(painter, layers, count, &sizes, low, MIN(low + across, sizes.high));
    }
}

/* The columns of a matrix from `left` on, or as many as fit. Returns the next column to draw. */
static int64_t draw_panel(ScenePainter *painter, const SceneLayer *layer, int64_t left, Page *panel)
{
    const int64_t columns = layer->array->grid.columns;
    const int label = MAX(digits_of(layer->low / columns), digits_of((layer->high - 1) / columns));
    const int cell = 1 + MAX(MAX(widest_mark(layer), digits_of(columns - 1)), 2);
    const int64_t right =
        MIN(left + MAX((painter->page->width - label - 1) / cell, 1), layer->array->columns);
    Rich *title = page_line(panel);
    rich_add(title, layer->is_first ? INK_BOLD : INK_FAINT, array_title(painter, layer->array));
    rich_addf(title, layer->has_cursor ? INK_PLAIN : INK_FAINT, " %s", layer->label);
    Rich *ruler = page_line(panel);
    rich_repeat(ruler, INK_PLAIN, " ", label + 1);
    for (int64_t column = left; column < right; column++)
        rich_addf(ruler, INK_FAINT, "%*" PRId64, cell, column);
    for (int64_t start = layer->low; start < layer->high; start += columns) {
        Rich *line = page_line(panel);
        rich_addf(line, scene_is_inside(layer->array, start) ? INK_FAINT : INK_BAD, "%*" PRId64 "│",
                  label, start / columns);
        for (int64_t column = left; column < right; column++)
            add_cell(line, painter, layer, start + column, cell);
    }
    return right;
}

static int page_extent(const Page *page, int top)
{
    int width = 0;
    for (int row = top; row < page_height(page); row++)
        width = MAX(width, rich_width(page_at(page, row)));
    return width;
}

/* Puts a panel to the right of those that start at row `*top`, or else below them. */
static void place_panel(Page *page, const Page *panel, int *top)
{
    int x = page_height(page) > *top ? page_extent(page, *top) + PANEL_GAP : 0;
    if (x + page_extent(panel, 0) > page->width) {
        *top = page_height(page);
        x = 0;
    }
    for (int row = 0; row < page_height(panel); row++) {
        Rich *line = *top + row < page_height(page) ? page_at(page, *top + row) : page_line(page);
        rich_fit(line, x);
        rich_append(line, page_at(panel, row));
    }
}

/* An array's panels stay together on a line where that is possible. */
static void draw_matrices(ScenePainter *painter, const SceneLayer *layers, guint count)
{
    int top = page_height(painter->page);
    for (const SceneLayer *layer = layers; layer < layers + count;) {
        g_autoptr(Page) group = page_new(painter->page->width);
        int group_top = 0;
        do {
            for (int64_t left = 0; left < layer->array->columns;) {
                g_autoptr(Page) panel = page_new(group->width);
                left = draw_panel(painter, layer, left, panel);
                place_panel(group, panel, &group_top);
            }
        } while (++layer < layers + count && !layer->is_first);
        place_panel(painter->page, group, &top);
    }
}

static void draw_layers(ScenePainter *painter)
{
    const SceneLayer *layers = (const SceneLayer *)(void *)painter->layers->data;
    for (guint first = 0, end = 0; first < painter->layers->len; first = end) {
        const bool is_matrix = layers[first].array->columns > 0;
        while (end < painter->layers->len && (layers[end].array->columns > 0) == is_matrix)
            end++;
        (is_matrix ? draw_matrices : draw_vectors)(painter, layers + first, end - first);
    }
}

/* ---- The launch above the arrays, and the key below them ---- */

static void add_size(Rich *line, Dim3 size, const char *noun)
{
    rich_addf(line, INK_PLAIN, "%u", size.x);
    if (size.y > 1 || size.z > 1)
        rich_addf(line, INK_PLAIN, "x%u", size.y);
    if (size.z > 1)
        rich_addf(line, INK_PLAIN, "x%u", size.z);
    rich_addf(line, INK_PLAIN, " %s%s", noun, dim3_volume(size) == 1 ? "" : "s");
}

static void add_stage(Rich *line, const Scene *scene, int stage)
{
    if (stage == SCENE_NONE) {
        rich_addf(line, INK_FAINT, "All %u steps.", scene->stages->len);
        return;
    }
    const guint barrier = g_array_index(scene->stages, SceneStage, stage).barrier_line;
    rich_addf(line, INK_ACCENT | INK_BOLD, "Step %d of %u", stage + 1, scene->stages->len);
    if (barrier)
        rich_addf(line, INK_PLAIN, ", up to the barrier on line %u.", barrier);
    else
        rich_add(line, INK_PLAIN, ", to the kernel's end.");
}

/* Each of a launch's threads: faint if it touches nothing, and marked if it is at fault. */
static Rich *list_threads(ScenePainter *painter, const SceneLaunch *launch)
{
    const Scene *scene = painter->scene;
    g_autofree Ink *inks = g_new(Ink, scene->n_threads);
    for (guint thread = 0; thread < scene->n_threads; thread++)
        inks[thread] = INK_FAINT;
    for (guint a = 0; a < scene->arrays->len; a++) {
        const SceneArray *array = scene->arrays->pdata[a];
        for (guint i = 0; i < array->touches->len; i++) {
            const SceneTouch *touch = scene_touch(array, i);
            if (inks[touch->thread] != INK_FAULT && (painter->focus->stage == SCENE_NONE ||
                                                     touch->stage == (guint)painter->focus->stage))
                inks[touch->thread] = touch->is_faulty ? INK_FAULT : INK_PLAIN;
        }
    }
    Rich *line = rich_new();
    const guint size = (guint)dim3_volume(launch->block),
                count = size * (guint)dim3_volume(launch->grid);
    for (guint i = 0; i < count && rich_width(line) <= painter->page->width; i++) {
        const guint thread = launch->first_thread + i;
        const bool is_chosen = painter->focus->has_thread && painter->focus->thread == thread;
        if (i % size == 0 && count > size)
            rich_addf(line, INK_BOLD, "%sb%s:", i ? "  " : "",
                      painter_position_label(painter, launch->grid, i / size));
        rich_add(line, INK_PLAIN, rich_width(line) ? " " : "");
        rich_addf(line,
                  (is_chosen ? INK_ACCENT | INK_BOLD | INK_REVERSE : inks[thread]) |
                      INK_TAG(SCENE_TAG_THREAD + thread),
                  "%s%s", inks[thread] == INK_FAULT ? "!" : "",
                  painter_thread_label(painter, thread, false));
    }
    return line;
}

/* Adds to the page's last line, or to a new one. What no line can hold is left out. */
static void add_beside(Page *page, const Rich *text)
{
    Rich *last = page_at(page, page_height(page) - 1);
    if (rich_width(last) + PANEL_GAP + rich_width(text) <= page->width) {
        rich_repeat(last, INK_PLAIN, " ", PANEL_GAP);
        rich_append(last, text);
    } else if (rich_width(text) <= page->width) {
        rich_append(page_line(page), text);
    }
}

static void draw_launch(ScenePainter *painter)
{
    const Scene *scene = painter->scene;
    const SceneLaunch *launch = scene_place(scene, painter->focus->thread).sizes;
    g_autoptr(Rich) line = rich_of(INK_PLAIN, scene->about);
    rich_addf(line, INK_PLAIN, ": %s%s", scene->launches->len > 1 ? launch->kernel : "",
              scene->launches->len > 1 ? " has " : "");
    add_size(line, launch->grid, "block");
    rich_add(line, INK_PLAIN, " of ");
    add_size(line, launch->block, "thread");
    rich_add(line, INK_PLAIN, ".");
    page_wrap(painter->page, line);
    g_autoptr(Rich) stage = rich_new();
    add_stage(stage, scene, painter->focus->stage);
    if (scene->stages->len > 1)
        add_beside(painter->page, stage);
    g_autoptr(Rich) threads =
        painter->detail == SCENE_IN_FULL ? list_threads(painter, launch) : NULL;
    if (threads)
        add_beside(painter->page, threads);
}

static void draw_key(const ScenePainter *painter)
{
    static const char *const meanings[KEY_COUNT] = {
        [KEY_THREAD] = "t2 thread 2",
        [KEY_BLOCK] = "b1t2 block 1, thread 2",
        [KEY_POSITION] = "t2,0 thread x=2, y=0",
        [KEY_SEVERAL] = "(3) three threads",
        [KEY_UNWRITTEN] = "· unwritten",
        [KEY_WRONG] = "✗ wrong",
        [KEY_FAULT] = "! fault",
    };
    g_autoptr(Rich) line = rich_new();
    for (PictureKey key = 0; key < KEY_COUNT; key++) {
        if (!painter->uses[key] ||
            (key == KEY_THREAD && (painter->uses[KEY_BLOCK] || painter->uses[KEY_POSITION])))
            continue;
        const int start = rich_width(line), mark = (int)strcspn(meanings[key], " ");
        rich_addf(line, INK_PLAIN, "%.*s", mark, meanings[key]);
        rich_add(line, INK_FAINT, meanings[key] + mark);
        rich_mark(line, start, INK_UNBROKEN);
        rich_add(line, INK_PLAIN, "   ");
    }
    g_array_set_size(line, (guint)rich_end(line));
    if (rich_width(line))
        page_wrap(painter->page, line);
}

static void write_line(Document *document, const Rich *rich)
{
    Document *line = document_line(document, INK_PLAIN, "%s", "");
    const Cell *cells = rich_cells(rich);
    g_autoptr(GString) run = g_string_new(NULL);
    for (int i = 0, end = rich_end(rich); i < end; i++) {
        cell_write(cells[i], run);
        if (i + 1 == end || cells[i + 1].ink != cells[i].ink) {
            document_span(line, cells[i].ink, "%s", run->str);
            g_string_truncate(run, 0);
        }
    }
}

void scene_write(Document *document, const Scene *scene, const SceneFocus *focus,
                 SceneDetail detail, int width)
{
    g_autoptr(Page) page = page_new(width);
    g_autoptr(GArray) layers = g_array_new(FALSE, FALSE, sizeof(SceneLayer));
    ScenePainter painter = { scene, focus, page, detail, .layers = layers };
    draw_launch(&painter);
    for (guint i = 0; i < scene->arrays->len; i++)
        if (focus_has_array(scene, focus, scene->arrays->pdata[i]))
            painter_add_layers(&painter, i);
    draw_layers(&painter);
    draw_key(&painter);
    for (int row = 0; row < page_height(page); row++)
        write_line(document, page_at(page, row));
    arena_clear(&painter.memory);
}
