/* Changes rows of the overrides.csv in a folder of marks, and leaves its other rows and columns as
 * they are. Each change reads the file afresh, so edits made meanwhile are not lost. */
#pragma once

#include <glib.h>

typedef struct {
    char *student; /* folded */
    char *item;    /* in lower case */
    char *value, *note;
} Decision;

/* An empty array of Decision, and a way to append to it. */
GArray *decisions_new(void);
void decisions_add(GArray *decisions, const char *student, const char *item, const char *value,
                   const char *note);

/* The file's rows; none if there is no file. */
GArray *decisions_read(const char *folder, GError **error);

/* Removes the rows that equal one of `removed`, and appends `added`. */
gboolean decisions_change(const char *folder, const GArray *removed, const GArray *added,
                          GError **error);
