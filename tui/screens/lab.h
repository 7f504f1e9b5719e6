/* The lab screen's state, shared by the files that make it up. */
#pragma once

#include "grader/lab/report/report_text.h"
#include "grader/study/attempt.h"
#include "tui/app/app.h"

typedef enum { LAB_TASK, LAB_SOURCE, LAB_RESULT, LAB_TABS } LabTab; /* each is also a pane */

/* Tags: a tab, a finding or a source line, each plus its index or number. */
enum { LAB_TAG_TAB = 1, LAB_TAG_FINDING = LAB_TAG_TAB + LAB_TABS, LAB_TAG_LINE = 1000 };

typedef struct {
    View view;
    const Item *item;
    const Lab *lab;
    Attempt *predictions;

    char *file_id, *file_name;
    char *path;      /* NULL for the provided kernel, which is only read */
    gboolean is_own; /* the file that is handed in */
    char *source;
    GError *unreadable; /* why `source` is empty, or NULL */
    Report *report;     /* of `source`, or NULL */
    Document *gpu;      /* what the GPU said of it, or NULL */
    cJSON *gpu_roof;    /* its measured roofline, as a picture's settings; or NULL */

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
} LabScreen;

/* Whether or not it meets the goals. `report` may be NULL. */
static inline gboolean lab_report_is_right(const Report *report)
{
    return report && (report->verdict == VERDICT_PASS || report->verdict == VERDICT_GOAL_MISSED);
}

/* lab_runs.c: reading the file and running it. */

/* Reads the file again. TRUE if its text has changed, which drops the results. */
gboolean lab_reread(LabScreen *screen);
void lab_run(LabScreen *screen);
gboolean lab_may_use_gpu(const LabScreen *screen); /* the interpreter found no fault */
void lab_run_on_gpu(LabScreen *screen);

/* Starts whatever is still to be set beside a right result, one thing after another. */
void lab_run_the_rest(LabScreen *screen);

gboolean lab_shows_provided(const LabScreen *screen);

/* lab_listing.c: the source with its margin. Sets the last three fields. */
void lab_make_listing(LabScreen *screen, int width);
void lab_drop_listing(LabScreen *screen);

/* lab_text.c */
void lab_text_task(const LabScreen *screen, Page *page);
void lab_text_result(const LabScreen *screen, Page *page);
void lab_text_status(const LabScreen *screen, Rich *line);

/* lab_layout.c */
void lab_layout(View *view, int width, int height);
void lab_draw(const View *view, Canvas canvas);
