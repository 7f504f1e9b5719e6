/* The tutor's full-screen interface. It presents what the layers below work out, and takes input.
 *
 * term/ talks to curses and turns input into keys. app/ keeps a stack of views and runs the event
 * loop: a key becomes an action, the action updates the top view's state, and the view lays that
 * state out on pages, which are drawn in scrolling panes (widgets/). Slow work runs as a job on
 * another thread. screens/ holds the course map, lessons, questions and labs, pictures/ the
 * interactive diagrams, and debugger/ the screen that steps through a kernel. */
#pragma once

#include "grader/class/review/queue.h"
#include "grader/lab/debug/debug.h"
#include "workspace/session.h"

/* Runs on the terminal of stdin and stdout until the learner quits, and restores it. */
gboolean tui_run(Session *session, GError **error);

/* The same with only the debugger, which needs no course or workspace. */
gboolean tui_debug(Debuggee *debuggee, GError **error);

/* The same with only the playground. `command` is as `exec` takes it, quoted as for a shell. */
gboolean tui_play(const char *command, const char *device_id, GError **error);

/* The same for an instructor's review of a queue that has a case. If `may_regrade`, a key asks for
 * the class to be graded again, which sets `*regrades`. */
gboolean tui_review(ReviewQueue *queue, gboolean may_regrade, gboolean *regrades, GError **error);
