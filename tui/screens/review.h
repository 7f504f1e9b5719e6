/* The instructor's screen for `warptutor review`: one case at a time, with the work on the left and
 * what was found on the right. review.c takes the keys, and review_layout.c fills the two panes. */
#pragma once

#include "grader/class/review/queue.h"
#include "tui/app/app.h"

typedef struct {
    View view;
    ReviewQueue *queue;
    guint at;           /* the case on the screen */
    guint ticked;       /* the lines of its rubric that apply, as bits */
    int digit;          /* of the key being handled, or -1 */
    gboolean is_new;    /* the case has not been laid out yet */
    gboolean *regrades; /* NULL if that is not on offer */
} ReviewScreen;

static inline const ReviewCase *review_screen_case(const ReviewScreen *screen)
{
    return &g_array_index(screen->queue->cases, ReviewCase, screen->at);
}

void review_layout(View *view, int width, int height);
