/* The debugger's screen: the source, every lane's variables, and the arrays, at one step of one
 * warp. grader/lab/debug/ works all of that out. Here debugger.c takes the keys, travel.c moves to
 * another moment, which takes a job if it lies in another block, and layout.c fits the source
 * together with the lanes of variables.c and the grids of memory.c. explain.c is the dialog that
 * says why an element is wrong. */
#pragma once

#include "grader/lab/debug/debug.h"
#include "grader/lab/debug/steps.h"
#include "tui/app/app.h"

typedef enum { DEBUG_SOURCE, DEBUG_VARIABLES, DEBUG_MEMORY, DEBUG_PANES } DebugPane;
typedef enum { CELLS_VALUES, CELLS_WRITERS, CELLS_READERS, CELLS_MODES } CellMode;

/* Tags: a pane, a lane, one of `shown_cells` or a source line, each plus its index or number. */
enum {
    DEBUG_TAG_PANE = 1,
    DEBUG_TAG_LANE = DEBUG_TAG_PANE + DEBUG_PANES,
    DEBUG_TAG_CELL = DEBUG_TAG_LANE + WARP_SIZE,
    DEBUG_TAG_LINE = 1 << 17,
};

/* Bytes of an array, named in a way that outlasts a logbook. */
typedef struct {
    uint64_t base, offset;
} CellAddress;

/* The type that the user has chosen to see an array as. */
typedef struct {
    uint64_t base;
    ElementType type;
} ArrayCast;

typedef struct {
    View view;
    Debuggee *debuggee;
    Page *source;
    GArray *files;

    Logbook *logbook; /* NULL until the first block has been run */
    uint32_t step, lane;
    GArray *breakpoints;
    GPtrArray *watches; /* of Inquiry */

    int finding;      /* the one that the banner tells of, or -1 */
    RunPlace rival;   /* its earlier access, if it is a race; or nowhere */
    Why *why;         /* the latest that was asked for, which then has the banner; or NULL */
    gboolean is_bare; /* the banner is hidden */

    int line; /* the source's cursor */
    CellAddress cell;
    CellMode mode;
    GArray *casts;    /* of ArrayCast */
    gboolean follows; /* scroll to the cursor, and to what has changed */

    /* What the layout leaves for drawing and for keys. */
    Page *banner;
    gboolean shows_memory; /* where there is room for only one of that and the variables */
    int variable_rows;     /* the most that they have needed, so that the panes seldom move */
    uint32_t cells_across; /* in the selected array */
    GArray *shown_cells;   /* of CellAddress */
} Debugger;

static inline const LogbookStep *debugger_step(const Debugger *debugger)
{
    return logbook_step(debugger->logbook, debugger->step);
}

static inline const Finding *debugger_finding(const Debugger *debugger)
{
    return debugger->finding < 0 ? NULL : debugger->debuggee->findings->pdata[debugger->finding];
}

/* The explanation that the banner gives, or NULL. */
static inline const Why *debugger_why(const Debugger *debugger)
{
    return debugger->why ? debugger->why : debugger->finding < 0 ? debugger->debuggee->why : NULL;
}

/* travel.c */

void travel_to_step(Debugger *debugger, uint32_t step);
void travel_to_place(Debugger *debugger, RunPlace place);
void travel_to_finding(Debugger *debugger, guint index);

/* To the same point of the program in another warp, block or launch. */
void travel_sideways(Debugger *debugger, uint32_t launch, uint64_t block, uint32_t warp);

/* Goes on through the launch's other blocks if this one has no further stop. */
void travel_to_breakpoint(Debugger *debugger, const GArray *breakpoints, int direction);

/* Whether the screen is at this place's step. */
gboolean travel_is_at(const Debugger *debugger, RunPlace place);

/* explain.c */

/* Opens what the banner says in full. */
void explain_open(Debugger *debugger);

/* Follows the selected cell back, and then opens that. */
void explain_cell(Debugger *debugger);

/* variables.c */

/* Returns the row that is most worth seeing. */
int variables_lay_out(const Debugger *debugger, Page *page);

/* Repeats the lanes' numbers over the first row in view, if they have scrolled out of it. */
void variables_pin_ruler(const Page *page, int top);

/* memory.c */

/* The array of the selected cell, or else the first; NULL if there is none. */
const LogbookArray *memory_selected(const Debugger *debugger);

/* An array's cells, as they are drawn. */
CellGrid memory_grid(const Debugger *debugger, const LogbookArray *kept);

/* Shows the selected array as the next type, and after the last as it was declared. */
void memory_cast(Debugger *debugger);

/* Returns the row of the selected array's title. */
int memory_lay_out(Debugger *debugger, Page *page, int height);

/* layout.c */

/* "thread 3 of block 0", in the launch on screen. The caller frees it. */
char *debugger_name_thread(const Debugger *debugger, RunPlace place);

/* A copy of a message in which lines of the file's own headers are named as such. */
char *debugger_name_lines(const Debugger *debugger, const char *message);

void debugger_layout(View *view, int width, int height);
void debugger_draw(const View *view, Canvas canvas);
