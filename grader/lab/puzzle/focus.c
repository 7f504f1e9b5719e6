/* Which stage, block, thread and cell of a scene are being looked at. */
#include "grader/lab/puzzle/scene.h"

static bool share_a_block(const Scene *scene, guint first, guint second)
{
    const ScenePlace a = scene_place(scene, first), b = scene_place(scene, second);
    return a.launch == b.launch && a.block == b.block;
}

SceneFocus focus_start(const Scene *scene)
{
    const SceneTouch *first = NULL;
    for (guint a = 0; a < scene->arrays->len; a++) {
        const SceneArray *array = scene->arrays->pdata[a];
        for (guint i = 0; i < array->touches->len; i++)
            if (scene_touch(array, i)->is_faulty &&
                (!first || scene_touch(array, i)->stage < first->stage))
                first = scene_touch(array, i);
    }
    return (SceneFocus){ .stage = first && scene->stages->len > 1 ? (int)first->stage : SCENE_NONE,
                         .thread = first ? first->thread : 0,
                         .array = SCENE_NONE };
}

bool focus_has_array(const Scene *scene, const SceneFocus *focus, const SceneArray *array)
{
    return array->grid.count > 0 && (array->role != SCENE_SHARED ||
                                     array->launch == scene_place(scene, focus->thread).launch);
}

bool focus_has_block(const Scene *scene, const SceneFocus *focus, const SceneArray *array,
                     const SceneTouch *touch)
{
    return array->role != SCENE_SHARED || share_a_block(scene, focus->thread, touch->thread);
}

/* A race between blocks may span two stages, and both of its sides must be seen. */
bool focus_has_touch(const Scene *scene, const SceneFocus *focus, const SceneArray *array,
                     const SceneTouch *touch)
{
    return (focus->stage == SCENE_NONE || touch->stage == (guint)focus->stage ||
            (touch->is_faulty && scene->verdict == VERDICT_RACE && array->role != SCENE_SHARED)) &&
           focus_has_block(scene, focus, array, touch);
}

static guint launch_of_stage(const Scene *scene, int stage)
{
    return g_array_index(scene->stages, SceneStage, stage).launch;
}

void focus_select_thread(const Scene *scene, SceneFocus *focus, guint thread)
{
    focus->thread = thread;
    focus->has_thread = true;
    focus->array = SCENE_NONE;
    if (focus->stage != SCENE_NONE &&
        launch_of_stage(scene, focus->stage) != scene_place(scene, thread).launch)
        focus->stage = SCENE_NONE;
}

void focus_step_thread(const Scene *scene, SceneFocus *focus, int direction)
{
    const int last = (int)scene->n_threads - 1;
    const int next = focus->has_thread ? (int)focus->thread + direction : direction > 0 ? 0 : last;
    const bool is_past_the_end = next < 0 || next > last;
    focus_select_thread(scene, focus, is_past_the_end ? focus->thread : (guint)next);
    focus->has_thread = !is_past_the_end;
}

void focus_step_stage(const Scene *scene, SceneFocus *focus, int direction)
{
    const int positions = (int)scene->stages->len + 1;
    focus->stage = (focus->stage + 1 + direction + positions) % positions - 1;
    const guint shown = scene_place(scene, focus->thread).launch;
    const guint launch = focus->stage == SCENE_NONE ? shown : launch_of_stage(scene, focus->stage);
    if (launch != shown)
        *focus = (SceneFocus){
            .stage = focus->stage,
            .thread = g_array_index(scene->launches, SceneLaunch, launch).first_thread,
            .array = SCENE_NONE,
        };
    else if (focus->array != SCENE_NONE)
        focus_select_cell(scene, focus, (guint)focus->array, focus->cell);
}

void focus_select_cell(const Scene *scene, SceneFocus *focus, guint array, guint cell)
{
    const SceneArray *chosen = scene->arrays->pdata[array];
    const SceneTouch *writer = NULL;
    bool has_several = false;
    for (guint i = 0; i < chosen->touches->len; i++) {
        const SceneTouch *touch = scene_touch(chosen, i);
        if (touch->cell != cell || touch->kind == ACCESS_READ ||
            !focus_has_touch(scene, focus, chosen, touch))
            continue;
        has_several |= writer && writer->thread != touch->thread;
        writer = touch;
    }
    focus->has_thread = writer && !has_several;
    focus->thread = focus->has_thread ? writer->thread : focus->thread;
    focus->array = (int)array;
    focus->cell = cell;
}

/* The first wrong cell, or else the first cell of the last array. */
static void select_first_cell(const Scene *scene, SceneFocus *focus)
{
    for (guint a = 0; a < scene->arrays->len; a++) {
        const SceneArray *array = scene->arrays->pdata[a];
        for (guint cell = 0; array->is_wrong && cell < array->grid.count; cell++) {
            if (array->is_wrong[cell]) {
                focus_select_cell(scene, focus, a, cell);
                return;
            }
        }
    }
    for (guint a = scene->arrays->len; a-- > 0 && focus->array == SCENE_NONE;)
        if (focus_has_array(scene, focus, scene->arrays->pdata[a]))
            focus_select_cell(scene, focus, a, 0);
}

static guint row_length(const SceneArray *array)
{
    return array->columns ? array->grid.columns : array->end;
}

/* Keeps the column, in the nearest row of the next array that is drawn. */
static void move_to_next_array(const Scene *scene, SceneFocus *focus, int down)
{
    const SceneArray *from = scene->arrays->pdata[focus->array];
    const guint column = focus->cell % row_length(from) / from->stride;
    for (int a = focus->array + down; a >= 0 && a < (int)scene->arrays->len; a += down) {
        const SceneArray *array = scene->arrays->pdata[a];
        if (!focus_has_array(scene, focus, array))
            continue;
        const guint last = array->end - 1, length = row_length(array);
        const guint start = down > 0 ? 0 : last - last % length;
        focus_select_cell(
            scene, focus, (guint)a,
            MIN(start + MIN(column * array->stride, (array->columns ? array->columns : length) - 1),
                last));
        return;
    }
}

void focus_move_cell(const Scene *scene, SceneFocus *focus, int across, int down)
{
    if (focus->array == SCENE_NONE) {
        select_first_cell(scene, focus);
        return;
    }
    const SceneArray *array = scene->arrays->pdata[focus->array];
    const int64_t cell =
        (int64_t)focus->cell + (int64_t)across * array->stride + (int64_t)down * row_length(array);
    if (cell >= 0 && cell < array->end &&
        (!array->columns || cell % row_length(array) < array->columns))
        focus_select_cell(scene, focus, (guint)focus->array, (guint)cell);
    else if (down)
        move_to_next_array(scene, focus, down);
}

const char **focus_values(const Scene *scene, const SceneFocus *focus, const SceneArray *array)
{
    const bool is_final = focus->stage == SCENE_NONE && array->last;
    const char **values =
        g_memdup2(is_final ? array->last : array->first, array->grid.count * sizeof *values);
    for (guint i = 0; !is_final && i < array->touches->len; i++) {
        const SceneTouch *touch = scene_touch(array, i);
        if (scene_is_inside(array, touch->cell) && touch->kind != ACCESS_READ &&
            (focus->stage == SCENE_NONE || touch->stage <= (guint)focus->stage) &&
            focus_has_block(scene, focus, array, touch))
            values[touch->cell] = touch->value;
    }
    return values;
}
