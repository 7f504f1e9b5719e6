/* A loop whose iterations run on several threads. */
#pragma once

#include <glib.h>

/* `thread` counts from 0 to below `jobs`, for state that threads cannot share. */
typedef gboolean (*LoopBody)(guint index, guint thread, gpointer data, GError **error);

/* Runs `body` for each index below `count`. The first failure ends the loop. */
gboolean parallel_for(guint count, guint jobs, LoopBody body, gpointer data, GError **error);

/* Told how a long step is going; called from any thread, but from one at a time. */
typedef void (*ProgressReport)(const char *step, guint done, guint total);

/* The same, telling `report` (which may be NULL) before the first iteration and after each. */
gboolean parallel_for_reporting(guint count, guint jobs, LoopBody body, gpointer data,
                                const char *step, ProgressReport report, GError **error);
