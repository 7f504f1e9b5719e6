/* A scene's selected thread or cell in words. */
#include "base/list.h"
#include "grader/lab/puzzle/scene.h"

enum { MOST_NAMED = 6 };

/* The list owns the name. */
static void add_once(GPtrArray *names, char *name)
{
    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_free(name);
    else
        g_ptr_array_add(names, name);
}

static char *name_thread(const Scene *scene, guint thread)
{
    const ScenePlace place = scene_place(scene, thread);
    if (dim3_volume(place.sizes->grid) > 1)
        return simt_describe_thread(place.sizes->grid, place.sizes->block, place.block,
                                    place.in_block);
    g_autofree char *position = simt_describe_position(place.sizes->block, place.in_block);
    return g_strconcat("thread ", position, NULL);
}

/* "a[3]" for a read, and "out[3] = 7" for a write. */
static char *name_touch(const SceneArray *array, const SceneTouch *touch)
{
    g_autofree char *cell = grid_name_cell(&array->grid, touch->cell);
    if (!scene_is_inside(array, touch->cell))
        return g_strconcat(cell, " (outside the array)", NULL);
    return touch->kind == ACCESS_WRITE && touch->value
               ? g_strconcat(cell, " = ", touch->value, NULL)
               : g_steal_pointer(&cell);
}

static GPtrArray *cells_of_thread(const Scene *scene, const SceneFocus *focus, AccessKind kind)
{
    GPtrArray *names = list_new();
    for (guint a = 0; a < scene->arrays->len; a++) {
        const SceneArray *array = scene->arrays->pdata[a];
        for (guint i = 0; i < array->touches->len; i++) {
            const SceneTouch *touch = scene_touch(array, i);
            if (touch->thread == focus->thread && touch->kind == kind &&
                focus_has_touch(scene, focus, array, touch))
                add_once(names, name_touch(array, touch));
        }
    }
    return names;
}

static void write_thread(Document *text, const Scene *scene, const SceneFocus *focus)
{
    static const char *const verbs[] = {
        [ACCESS_READ] = "reads", [ACCESS_WRITE] = "writes", [ACCESS_UPDATE] = "atomically updates"
    };
    g_autofree char *who = name_thread(scene, focus->thread);
    *who = g_ascii_toupper(*who);
    document_span(text, INK_ACCENT | INK_BOLD, "%s", who);
    bool has_touched = false;
    for (AccessKind kind = ACCESS_READ; kind <= ACCESS_UPDATE; kind++) {
        g_autoptr(GPtrArray) cells = cells_of_thread(scene, focus, kind);
        g_autofree char *listed = list_join(cells, ", ", MOST_NAMED);
        if (cells->len)
            document_span(text, INK_PLAIN, "%s %s %s", has_touched ? ";" : "", verbs[kind], listed);
        has_touched |= cells->len > 0;
    }
    if (!has_touched)
        document_span(text, INK_PLAIN, " reads and writes nothing%s",
                      focus->stage == SCENE_NONE ? "" : " in this step");
    document_span(text, INK_PLAIN, ".");
}

/* Returns whether any thread does so. */
static bool write_visitors(Document *text, const Scene *scene, const SceneFocus *focus, bool writes)
{
    const SceneArray *array = scene->arrays->pdata[focus->array];
    g_autoptr(GPtrArray) threads = list_new();
    for (guint i = 0; i < array->touches->len; i++) {
        const SceneTouch *touch = scene_touch(array, i);
        if (touch->cell == focus->cell && (touch->kind != ACCESS_READ) == writes &&
            focus_has_touch(scene, focus, array, touch))
            add_once(threads, name_thread(scene, touch->thread));
    }
    g_autofree char *listed = list_join(threads, ", ", MOST_NAMED / 2);
    if (threads->len)
        document_span(text, INK_PLAIN, " %s by %s.", writes ? "Written" : "Read", listed);
    return threads->len > 0;
}

static void write_value(Document *text, const Scene *scene, const SceneFocus *focus,
                        const SceneArray *array, guint cell)
{
    g_autofree char *name = grid_name_cell(&array->grid, cell);
    g_autofree const char **values = focus_values(scene, focus, array);
    document_span(text, INK_BOLD, "%s is %s", name, values[cell] ? values[cell] : "unwritten");
    if (array->is_wrong && array->is_wrong[cell] && array->expected[cell])
        document_span(text, INK_BAD | INK_BOLD, ", and should %s %s",
                      focus->stage == SCENE_NONE ? "be" : "end as", array->expected[cell]);
    document_span(text, INK_PLAIN, ".");
}

static void write_cell(Document *text, const Scene *scene, const SceneFocus *focus)
{
    write_value(text, scene, focus, scene->arrays->pdata[focus->array], focus->cell);
    const bool is_written = focus->has_thread || write_visitors(text, scene, focus, true);
    if (!write_visitors(text, scene, focus, false) && !is_written)
        document_span(text, INK_PLAIN, " No thread touches it%s.",
                      focus->stage == SCENE_NONE ? "" : " in this step");
    if (!focus->has_thread)
        return;
    document_span(text, INK_PLAIN, " ");
    write_thread(text, scene, focus);
}

static void write_wrong_cells(Document *text, const Scene *scene)
{
    const SceneFocus whole = { .stage = SCENE_NONE, .array = SCENE_NONE };
    for (guint a = 0; a < scene->arrays->len; a++) {
        const SceneArray *array = scene->arrays->pdata[a];
        guint n_wrong = 0, first = 0;
        for (guint cell = 0; array->is_wrong && cell < array->grid.count; cell++)
            if (array->is_wrong[cell] && n_wrong++ == 0)
                first = cell;
        if (n_wrong == 0)
            continue;
        if (n_wrong > 1)
            document_span(text, INK_PLAIN, "%u of %u cells are wrong. ", n_wrong,
                          (guint)array->grid.count);
        write_value(text, scene, &whole, array, first);
        return;
    }
}

void scene_write_caption(Document *document, const Scene *scene, const SceneFocus *focus)
{
    if (focus->array != SCENE_NONE)
        write_cell(document_add(document, BLOCK_TEXT), scene, focus);
    else if (focus->has_thread)
        write_thread(document_add(document, BLOCK_TEXT), scene, focus);
    else if (scene->fault)
        document_text(document, INK_BAD, "%c%.*s", g_ascii_toupper(*scene->fault),
                      (int)strcspn(scene->fault + 1, "\n"), scene->fault + 1);
    else if (scene->verdict == VERDICT_WRONG_RESULT)
        write_wrong_cells(document_add(document, BLOCK_TEXT), scene);
}
