/* The lab screen's state, shared by lab.c, which acts, and by lab_layout.c and lab_next.c, which
 * show. puzzle.c shows a puzzle in its own way, with the same state. */
#pragma once

#include "grader/lab/puzzle/scene.h"
#include "grader/lab/report/report_text.h"
#include "grader/study/attempt.h"
#include "grader/study/scoreboard.h"
#include "tui/app/app.h"

typedef enum { LAB_TASK, LAB_SOURCE, LAB_RESULT, LAB_TABS } LabTab; /* each is also a pane */

/* Tags: a tab, a finding or a source line, each plus its index or number. */
enum { LAB_TAG_TAB = 1, LAB_TAG_FINDING = LAB_TAG_TAB + LAB_TABS, LAB_TAG_LINE = 1000 };

/* What keys ask for. */
enum {
    LAB_DOWN,
    LAB_UP,
    LAB_PAGE_DOWN,
    LAB_PAGE_UP,
    LAB_FIRST,
    LAB_LAST, /* the source's cursor */
    LAB_SHOW_TASK,
    LAB_SHOW_SOURCE,
    LAB_SHOW_RESULT,
    LAB_NEXT_TAB,
    LAB_PREVIOUS_TAB,
    LAB_EDIT,
    LAB_RUN,
    LAB_DEBUG,
    LAB_GPU,
    LAB_NEXT_FINDING,
    LAB_PREVIOUS_FINDING,
    LAB_HINT,
    LAB_COUNTERS,
    LAB_PREDICT,
    LAB_PROFILE,
    LAB_PICTURES,
    LAB_WARPS,
    LAB_MEMORY,
    LAB_VARIANTS,
    LAB_PROVIDED,
    LAB_RESET,
    LAB_LESSON,
    LAB_GO_ON,
    LAB_ACTIONS,
};

typedef struct {
    View view;
    const Item *item;
    const Lab *lab;
    Attempt *predictions;
    FigureGroups hidden; /* not taught yet */

    char *file_id, *file_name;
    char *path;      /* NULL for the provided kernel, which is only read */
    gboolean is_own; /* the file that is handed in */
    char *source;
    GError *unreadable; /* why `source` is empty, or NULL */
    Report *report;     /* of `source`, or NULL */
    Profile *profile;   /* of `source`, once that has been found right; or NULL */
    Scoreboard board;   /* if the profile has a prediction */
    Document *gpu;      /* what the GPU said of it, or NULL */
    cJSON *gpu_roof;    /* its measured roofline, as a picture's settings; or NULL */

    gboolean has_debugged; /* the debugger has been asked for on this report */
    guint n_labs,
        n_labs_passed; /* of its kind in the course; 0 until the learner's own file passes */
    const Item *next;  /* then, what the course goes on with; or NULL */

    LabTab tab;
    gboolean wide;   /* the source has a column of its own */
    gboolean bare;   /* the counters are hidden */
    guint hints;     /* shown */
    int line;        /* the cursor, from 1 */
    int finding;     /* the one last jumped to, or -1 */
    gboolean follow; /* scroll to the cursor */
    gboolean follow_hint;

    Page *listing;     /* the source pane's text, kept until it or the width changes; or NULL */
    GArray *line_rows; /* of int: the row where each line starts, and then the height */
    Rich *margin_titles;
    gboolean is_sparing; /* its margin has only the columns that matter most */

    /* Of a puzzle. */
    char *lesson;
    gboolean is_drawn; /* a picture of this report has been tried */
    Scene *scene;      /* or NULL */
    SceneFocus focus;
    gboolean follow_selection;
    LabTab laid_out_tab;
} LabScreen;

extern const ViewOps puzzle_ops;

/* The ViewOps of a lab, which a puzzle's build on. */
void lab_update(View *view, int action);
gboolean lab_offers(const View *view, int action);
const char *lab_caption(const View *view, int action);
void lab_click(View *view, int tag);
void lab_refresh(View *view);
void lab_clear(View *view);

/* Whether the learner may see the provided kernel, and its figures beside their own. */
gboolean lab_shows_provided(const LabScreen *screen);

/* Whether the file is still the starter. */
gboolean lab_is_unchanged(const LabScreen *screen);

/* NULL until there is one. */
static inline const Prediction *lab_prediction(const LabScreen *screen)
{
    return screen->profile ? screen->profile->prediction : NULL;
}

/* Has the source laid out afresh, after it or the report has changed. */
void lab_drop_listing(LabScreen *screen);

/* Appends the one thing that is most worth doing now, with its key. */
void lab_next_step(const LabScreen *screen, Rich *line);

/* Works out `n_labs`, `n_labs_passed` and `next` afresh. */
void lab_take_stock(LabScreen *screen);

/* Adds a box with what a pass has earned. False, adding nothing, unless the own file has passed. */
gboolean lab_celebrate(const LabScreen *screen, Page *page);

ReportView lab_report_view(const LabScreen *screen);
void lab_write_goals(Document *document, const LabScreen *screen);

/* The screen must have a profile. `view` needs no source. */
void lab_write_profile(Document *document, const LabScreen *screen, ReportView view,
                       gboolean with_details);

/* Puts the source in its pane; and scrolls that pane to the cursor, if `follow` asks for it. */
void lab_place_listing(LabScreen *screen, Rect area);
void lab_follow_cursor(LabScreen *screen);

/* The pieces around the panes. lab_draw_tab returns the column after the tab. */
void lab_draw_next_step(const LabScreen *screen, Canvas canvas);
int lab_draw_tab(const LabScreen *screen, Canvas canvas, int x, int y, LabTab tab);
void lab_draw_status(const LabScreen *screen, Canvas canvas, int y);
void lab_draw_cursor(const LabScreen *screen, Canvas canvas);

void lab_layout(View *view, int width, int height);
void lab_draw(const View *view, Canvas canvas);
