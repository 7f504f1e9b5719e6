#include "grader/lab/puzzle/layers.h"

/* How far outside an array its overruns are drawn, in cells of a vector and in rows of a matrix. */
enum { STRAY_CELLS = 16, STRAY_ROWS = 2 };
enum { BANKS = 32, BANK_BYTES = 4, SECTOR_SIZE = 32 };
enum { MOST_STAGE_LAYERS = 8 };

const char *painter_text(ScenePainter *painter, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return arena_own(&painter->memory, text, g_free);
}

const char *painter_position_label(ScenePainter *painter, Dim3 size, guint index)
{
    const Dim3 at = simt_position(size, index);
    painter->uses[KEY_POSITION] |= size.y > 1 || size.z > 1;
    if (size.z > 1)
        return painter_text(painter, "%u,%u,%u", at.x, at.y, at.z);
    return size.y > 1 ? painter_text(painter, "%u,%u", at.x, at.y)
                      : painter_text(painter, "%u", at.x);
}

const char *painter_thread_label(ScenePainter *painter, guint thread, bool with_block)
{
    const ScenePlace place = scene_place(painter->scene, thread);
    const char *position = painter_position_label(painter, place.sizes->block, place.in_block);
    if (!with_block || dim3_volume(place.sizes->grid) == 1) {
        painter->uses[KEY_THREAD] = true;
        return painter_text(painter, "t%s", position);
    }
    painter->uses[KEY_BLOCK] = true;
    return painter_text(painter, "b%st%s",
                        painter_position_label(painter, place.sizes->grid, place.block), position);
}

/* ---- The layers of an array ---- */

/* A layer with no marks yet, which the others of its array are copied from. */
static SceneLayer outline_layer(const ScenePainter *painter, guint index)
{
    const SceneArray *array = painter->scene->arrays->pdata[index];
    const int64_t count = array->end, row = array->columns ? array->grid.columns : 1;
    const int64_t reach = array->columns ? STRAY_ROWS * row : STRAY_CELLS;
    SceneLayer layer = { array, index, .is_first = true, .high = count };
    for (guint i = 0; i < array->touches->len; i++) {
        const SceneTouch *touch = scene_touch(array, i);
        if (!focus_has_block(painter->scene, painter->focus, array, touch))
            continue;
        while (touch->cell < layer.low && layer.low > -reach)
            layer.low -= row;
        while (touch->cell >= layer.high && layer.high < count + reach)
            layer.high += row;
    }
    return layer;
}

/* The result lasts until the next layer is added. */
static SceneLayer *add_layer(ScenePainter *painter, SceneLayer *outline, const char *label)
{
    SceneLayer layer = *outline;
    layer.label = label;
    layer.marks = ARENA_NEW(&painter->memory, CellMark, layer.high - layer.low);
    outline->is_first = false;
    g_array_append_val(painter->layers, layer);
    return &g_array_index(painter->layers, SceneLayer, painter->layers->len - 1);
}

CellMark *layer_mark(const SceneLayer *layer, int64_t cell)
{
    return cell >= layer->low && cell < layer->high ? &layer->marks[cell - layer->low] : NULL;
}

static SceneLayer *add_values(ScenePainter *painter, SceneLayer *outline, const char *label,
                              const char *const *values)
{
    SceneLayer *layer = add_layer(painter, outline, label);
    for (guint cell = 0; cell < layer->array->end; cell += layer->array->stride) {
        painter->uses[KEY_UNWRITTEN] |= !values[cell];
        *layer_mark(layer, cell) =
            values[cell] ? (CellMark){ values[cell], INK_PLAIN } : (CellMark){ "·", INK_FAINT };
    }
    return layer;
}

static bool is_selected(const ScenePainter *painter, const SceneTouch *touch)
{
    return painter->focus->has_thread && touch->thread == painter->focus->thread;
}

/* Before the end, a cell is judged once it has been given the value that it will end with. */
static void judge_outputs(ScenePainter *painter, const SceneLayer *layer, const char *const *values)
{
    const SceneArray *array = layer->array;
    const int stage = painter->focus->stage;
    const bool is_over = stage == SCENE_NONE || (guint)stage + 1 == painter->scene->stages->len;
    for (int64_t cell = 0; array->is_wrong && scene_is_inside(array, cell); cell++) {
        CellMark *mark = layer_mark(layer, cell);
        const bool is_final = (is_over || g_strcmp0(values[cell], array->first[cell]) != 0) &&
                              g_strcmp0(values[cell], array->last[cell]) == 0;
        if (is_final && values[cell] && array->is_wrong[cell]) {
            painter->uses[KEY_WRONG] = true;
            *mark = (CellMark){ painter_text(painter, "✗%s", values[cell]), INK_FAULT };
        } else if (is_final && (values[cell] || array->is_wrong[cell])) {
            mark->ink = values[cell] ? INK_GOOD : INK_FAULT;
        }
    }
}

static void mark_accesses(ScenePainter *painter, const SceneLayer *layer)
{
    const SceneArray *array = layer->array;
    for (guint i = 0; i < array->touches->len; i++) {
        const SceneTouch *touch = scene_touch(array, i);
        CellMark *mark = layer_mark(layer, touch->cell);
        if (!mark || !focus_has_touch(painter->scene, painter->focus, array, touch))
            continue;
        if (touch->is_faulty && (!mark->text || *mark->text != '!')) {
            const char *value = mark->text ? mark->text : "";
            painter->uses[KEY_FAULT] = true;
            mark->text = painter_text(
                painter, "!%s", g_str_has_prefix(value, "✗") ? g_utf8_next_char(value) : value);
            mark->ink = INK_FAULT | (mark->ink & INK_REVERSE);
        }
        if (is_selected(painter, touch) && (mark->ink & INK_COLOUR_MASK) != INK_BAD &&
            mark->ink != (INK_STORED | INK_REVERSE))
            mark->ink = touch->kind == ACCESS_READ ? INK_READ : INK_STORED;
        mark->ink |= is_selected(painter, touch) ? INK_REVERSE : 0;
    }
}

static void add_contents(ScenePainter *painter, SceneLayer *outline)
{
    static const char *const labels[] = { [SCENE_INPUT] = "input",
                                          [SCENE_SHARED] = "shared",
                                          [SCENE_SCRATCH] = "global",
                                          [SCENE_OUTPUT] = "yours" };
    const SceneArray *array = outline->array;
    g_autofree const char **values = focus_values(painter->scene, painter->focus, array);
    SceneLayer *layer = add_values(painter, outline, labels[array->role], values);
    layer->has_cursor = true;
    judge_outputs(painter, layer, values);
    mark_accesses(painter, layer);
}

/* The threads that read one cell, or that write it. */
typedef struct {
    GArray *threads; /* of guint, each once; NULL for none */
    bool is_faulty;
} Visitors;

static void add_visitor(ScenePainter *painter, Visitors *visitors, const SceneTouch *touch)
{
    if (!visitors->threads)
        visitors->threads = arena_own(&painter->memory, g_array_new(FALSE, FALSE, sizeof(guint)),
                                      (GDestroyNotify)g_array_unref);
    if (visitors->is_faulty && !touch->is_faulty)
        return;
    if (touch->is_faulty && !visitors->is_faulty) /* those to blame take the others' place */
        g_array_set_size(visitors->threads, 0);
    visitors->is_faulty |= touch->is_faulty;
    for (guint i = 0; i < visitors->threads->len; i++)
        if (g_array_index(visitors->threads, guint, i) == touch->thread)
            return;
    g_array_append_val(visitors->threads, touch->thread);
}

static CellMark describe_visitors(ScenePainter *painter, const Visitors *visitors, bool with_block,
                                  Ink ink)
{
    const GArray *threads = visitors->threads;
    painter->uses[KEY_SEVERAL] |= threads->len > 1;
    const char *text =
        threads->len > 1
            ? painter_text(painter, "(%u)", threads->len)
            : painter_thread_label(painter, g_array_index(threads, guint, 0), with_block);
    if (visitors->is_faulty && painter->scene->verdict != VERDICT_OUT_OF_BOUNDS)
        text = painter_text(painter, "!%s", text);
    return (CellMark){ text, (visitors->is_faulty ? INK_FAULT : ink) |
                                 (painter->focus->has_thread ? INK_BOLD : 0) };
}

/* There is such a layer if any thread does so, so that the rows stay put as threads are selected.
 */
static void add_visitors(ScenePainter *painter, SceneLayer *outline, bool writes)
{
    const SceneArray *array = outline->array;
    g_autofree Visitors *visitors = g_new0(Visitors, outline->high - outline->low);
    bool is_needed = false;
    for (guint i = 0; i < array->touches->len; i++) {
        const SceneTouch *touch = scene_touch(array, i);
        if ((touch->kind != ACCESS_READ) != writes ||
            !focus_has_touch(painter->scene, painter->focus, array, touch))
            continue;
        is_needed = true;
        if (touch->cell >= outline->low && touch->cell < outline->high &&
            (!painter->focus->has_thread || is_selected(painter, touch)))
            add_visitor(painter, &visitors[touch->cell - outline->low], touch);
    }
    const SceneLayer *layer =
        is_needed ? add_layer(painter, outline, writes ? "written by" : "read by") : NULL;
    for (int64_t i = 0; layer && i < layer->high - layer->low; i++)
        if (visitors[i].threads)
            layer->marks[i] = describe_visitors(painter, &visitors[i], array->role != SCENE_SHARED,
                                                writes ? INK_STORED : INK_READ);
}

static bool writes_in_view(const ScenePainter *painter, const SceneArray *array,
                           const SceneTouch *touch)
{
    return touch->kind != ACCESS_READ && scene_is_inside(array, touch->cell) &&
           focus_has_block(painter->scene, painter->focus, array, touch);
}

/* A shared array that changes between barriers is shown, in the whole run, as the values that each
 * stage writes to it. A tree sum then looks like a tree. False, adding nothing, for any other. */
static bool add_stage_layers(ScenePainter *painter, SceneLayer *outline)
{
    const SceneArray *array = outline->array;
    const SceneFocus *focus = painter->focus;
    if (array->role != SCENE_SHARED || focus->stage != SCENE_NONE || focus->has_thread ||
        focus->array != SCENE_NONE || painter->scene->fault)
        return false;
    g_autofree bool *is_written = g_new0(bool, painter->scene->stages->len);
    guint n_written = 0;
    for (guint i = 0; i < array->touches->len; i++) {
        const SceneTouch *touch = scene_touch(array, i);
        n_written += writes_in_view(painter, array, touch) && !is_written[touch->stage];
        is_written[touch->stage] |= writes_in_view(painter, array, touch);
    }
    if (n_written < 2 || n_written > MOST_STAGE_LAYERS)
        return false;
    for (guint stage = 0; stage < painter->scene->stages->len; stage++) {
        const SceneLayer *layer =
            is_written[stage]
                ? add_layer(painter, outline, painter_text(painter, "step %u", stage + 1))
                : NULL;
        for (guint i = 0; layer && i < array->touches->len; i++) {
            const SceneTouch *touch = scene_touch(array, i);
            if (touch->stage == stage && writes_in_view(painter, array, touch))
                *layer_mark(layer, touch->cell) = (CellMark){ touch->value, INK_STORED };
        }
    }
    return true;
}

/* Numbers each cell's piece of memory, from the array's start, going round after `period` pieces.
 */
static void add_places(ScenePainter *painter, SceneLayer *outline, const char *label, guint bytes,
                       guint period)
{
    const SceneLayer *layer = add_layer(painter, outline, label);
    const SceneArray *array = layer->array;
    for (guint cell = 0; cell < array->end; cell += array->stride)
        *layer_mark(layer, cell) =
            (CellMark){ painter_text(painter, "%u", cell * array->grid.cell->size / bytes % period),
                        INK_CODE };
}

void painter_add_layers(ScenePainter *painter, guint index)
{
    SceneLayer outline = outline_layer(painter, index);
    const SceneArray *array = outline.array;
    if (add_stage_layers(painter, &outline))
        return;
    if (array->expected && array->first[0])
        add_values(painter, &outline, "before", array->first);
    if (array->expected)
        add_values(painter, &outline, "expected", array->expected);
    add_contents(painter, &outline);
    if (painter->detail == SCENE_VALUES_ONLY)
        return;
    add_visitors(painter, &outline, true);
    add_visitors(painter, &outline, false);
    if (array->role == SCENE_SHARED && figures_include(painter->scene->measured, FIGURES_BANKS))
        add_places(painter, &outline, "bank", BANK_BYTES, BANKS);
    if (array->role != SCENE_SHARED && figures_include(painter->scene->measured, FIGURES_SECTORS))
        add_places(painter, &outline, "sector", SECTOR_SIZE, G_MAXUINT);
}
