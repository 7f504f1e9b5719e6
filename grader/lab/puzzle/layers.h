/* Each array of a scene is drawn as a few layers of cells: its values, what they should be, and
 * which threads read and write them. layers.c works out what each cell shows, and scene_text.c puts
 * the layers on a page. Private to grader/lab/puzzle/.
 *
 * Every mark is a character as well as a colour, so the picture can be read without colours. */
#pragma once

#include "base/document/page.h"
#include "grader/lab/puzzle/scene.h"

enum { INK_READ = INK_ACCENT, INK_STORED = INK_WARN, INK_FAULT = INK_BAD | INK_BOLD };

/* The marks that a picture may use, in the order of its key. */
typedef enum {
    KEY_THREAD,
    KEY_BLOCK,
    KEY_POSITION,
    KEY_SEVERAL,
    KEY_UNWRITTEN,
    KEY_WRONG,
    KEY_FAULT,
    KEY_COUNT
} PictureKey;

typedef struct {
    const char *text; /* NULL leaves it blank */
    Ink ink;
} CellMark;

typedef struct {
    const SceneArray *array;
    guint index; /* of the array */
    const char *label;
    bool is_first, has_cursor;
    int64_t low, high; /* the cells that are drawn, which take in any overruns */
    CellMark *marks;   /* from `low` on */
} SceneLayer;

typedef struct {
    const Scene *scene;
    const SceneFocus *focus;
    Page *page;
    SceneDetail detail;
    Arena memory;
    GArray *layers;
    bool uses[KEY_COUNT];
} ScenePainter;

/* These texts last as long as the painter. */
const char *painter_text(ScenePainter *painter, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "3", or "3,1" where there is more than one dimension. */
const char *painter_position_label(ScenePainter *painter, Dim3 size, guint index);

/* "t3", or "b1t3" `with_block` if the launch has several. */
const char *painter_thread_label(ScenePainter *painter, guint thread, bool with_block);

/* Appends the layers of the scene's array with this index. */
void painter_add_layers(ScenePainter *painter, guint index);

/* NULL for a cell that the layer does not draw. */
CellMark *layer_mark(const SceneLayer *layer, int64_t cell);
