/* Tells when another program has written in the workspace or its labs folder. */
#pragma once

#include <glib.h>

typedef struct Watch Watch;

/* Calls `changed` from the main loop, once a burst of writes is over. Where the system has no
 * watches to spare, it is never called. */
Watch *watch_new(const char *workspace, void (*changed)(gpointer data), gpointer data);
void watch_free(Watch *watch);

/* Picks up the folders that did not exist before. */
void watch_renew(const Watch *watch);
