/* A puzzle's picture. A Scene is one small run of a file, with every array that its kernels use and
 * every access that each thread makes. scene.c records it, focus.c chooses what to look at, and
 * scene_text.c and caption.c make a document of it, for the tutor and for `run` alike. Nothing here
 * gives marks.
 *
 * A run is divided into stages. A stage ends at each block barrier, and with each launch. The
 * learner sees them as "steps". Threads are numbered through all the blocks and launches. */
#pragma once

#include "grader/lab/debug/open.h"
#include "grader/lab/debug/values.h"

enum { SCENE_MAX_CELLS = 2048, SCENE_MAX_THREADS = 4096, SCENE_MAX_ARRAYS = 32 };

/* Arrays are drawn in this order, which is the way that data flows. */
typedef enum { SCENE_INPUT, SCENE_SHARED, SCENE_SCRATCH, SCENE_OUTPUT } SceneRole;

/* Values are kept as text. NULL is a cell that nothing has written. */
typedef struct {
    CellGrid grid;
    SceneRole role;
    guint launch;          /* of a shared array, of which each block has its own */
    const char **first;    /* before the first access */
    const char **last;     /* after the run; NULL unless it is one of the lab's parameters */
    const char **expected; /* NULL but for an output */
    const bool *is_wrong;  /* by cell; NULL but for an output of a run that finished */
    /* The part that is drawn. Of a large shared array, that is only as much as is used. */
    guint end;     /* the first cell that is left out */
    guint columns; /* of each row; 0 if it is drawn as a vector */
    guint stride; /* from one cell to the next across; more than 1 for a column drawn as a vector */

    GArray *touches; /* of SceneTouch, in the order made */
} SceneArray;

/* One thread's access to one cell. */
typedef struct {
    int64_t cell; /* outside the array, for an overrun */
    guint thread, stage, line;
    AccessKind kind;
    const char *value; /* that was read or written */
    bool is_faulty;    /* an overrun, one side of a race, or the like */
} SceneTouch;

typedef struct {
    const char *kernel;
    Dim3 grid, block;
    guint first_thread;
} SceneLaunch;

typedef struct {
    guint launch;
    guint barrier_line; /* of the barrier that ends it; 0 if it runs to the kernel's end */
} SceneStage;

typedef struct {
    Shape shape;
    const char *about; /* "n=8" */
    GPtrArray *arrays; /* of SceneArray, by role */
    GArray *launches;  /* of SceneLaunch */
    GArray *stages;    /* of SceneStage; at least one */
    guint n_threads;
    FigureGroups
        measured;      /* by the lab's goals; the picture then shows each cell's bank or sector */
    Verdict verdict;   /* on this case alone, whatever the goals */
    const char *fault; /* the message of its first error; NULL if it is right, or only wrong */

    Arena memory;       /* private, like the rest */
    Debuggee *debuggee; /* has the program, whose types the grids point at */
    LabCase *lab_case;
} Scene;

/* The fault in a report that its picture is to show. */
DebugAim scene_aim(const Lab *lab, const Report *report);

/* Records the target's shape, or else the first of the lab's cases. If the file is right on that
 * case, though `aim` names a fault, it takes a small case that shows the fault, where there is one.
 * A file that does not compile or launches nothing, and a case that is too large to draw, are input
 * errors. The target's lab must outlive the result. */
Scene *scene_record(const LaunchTarget *target, const DebugAim *aim, GError **error);
void scene_free(Scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

static inline const SceneTouch *scene_touch(const SceneArray *array, guint index)
{
    return &g_array_index(array->touches, SceneTouch, index);
}

static inline bool scene_is_inside(const SceneArray *array, int64_t cell)
{
    return cell >= 0 && (uint64_t)cell < array->grid.count;
}

/* Where a thread is in the run. */
typedef struct {
    guint launch;
    const SceneLaunch *sizes;
    guint block, in_block; /* linear, x fastest */
} ScenePlace;

ScenePlace scene_place(const Scene *scene, guint thread);

/* ---- What to look at ---- */

enum { SCENE_NONE = -1 };

typedef struct {
    int stage;       /* or SCENE_NONE for the whole run */
    guint thread;    /* the shared arrays that are shown are its block's */
    bool has_thread; /* only that thread's accesses are shown */
    int array;       /* of the selected cell, or SCENE_NONE */
    guint cell;
} SceneFocus;

/* Nothing selected, at the stage and in the block of the scene's fault, if it has one. */
SceneFocus focus_start(const Scene *scene);

/* Whether the array is drawn, and whether an access belongs to the block and the stage in view. */
bool focus_has_array(const Scene *scene, const SceneFocus *focus, const SceneArray *array);
bool focus_has_block(const Scene *scene, const SceneFocus *focus, const SceneArray *array,
                     const SceneTouch *touch);
bool focus_has_touch(const Scene *scene, const SceneFocus *focus, const SceneArray *array,
                     const SceneTouch *touch);

/* What the array's cells hold at the end of the stage in view. The caller frees the list alone. */
const char **focus_values(const Scene *scene, const SceneFocus *focus, const SceneArray *array);

/* Each goes round in a `direction` of 1 or -1, by way of no selection. */
void focus_step_thread(const Scene *scene, SceneFocus *focus, int direction);
void focus_step_stage(const Scene *scene, SceneFocus *focus, int direction);

void focus_select_thread(const Scene *scene, SceneFocus *focus, guint thread);

/* If just one thread writes the cell, that thread is selected too. */
void focus_select_cell(const Scene *scene, SceneFocus *focus, guint array, guint cell);

/* Moves along a row, or up and down through the rows and the arrays. With no cell selected, it
 * selects the first wrong one. */
void focus_move_cell(const Scene *scene, SceneFocus *focus, int across, int down);

/* ---- Drawing ---- */

/* Tags, for the mouse: a thread's number, or a cell's in its array, is added to each. */
enum { SCENE_TAG_THREAD = 1 << 19, SCENE_TAG_CELL = SCENE_TAG_THREAD + SCENE_MAX_THREADS };

static inline int scene_cell_tag(guint array, guint cell)
{
    return SCENE_TAG_CELL + (int)(array * SCENE_MAX_CELLS + cell);
}

/* Appends what the selection did, or else how the case went, in a sentence or two. */
void scene_write_caption(Document *document, const Scene *scene, const SceneFocus *focus);

/* Where rows are scarce, the threads can be left out. */
typedef enum { SCENE_IN_FULL, SCENE_VALUES_ONLY } SceneDetail;

/* Appends the launch, the arrays and a key to their marks, in lines of at most `width` columns. */
void scene_write(Document *document, const Scene *scene, const SceneFocus *focus,
                 SceneDetail detail, int width);
