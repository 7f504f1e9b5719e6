/* Lists of strings, for messages that are gathered before they are shown. */
#pragma once

#include <glib.h>

/* An empty list that owns its strings. */
GPtrArray *list_new(void);

void list_add(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The first `most` strings with `separator` between them, followed by "and 3 more" if the list is
 * longer. The caller owns the result. */
char *list_join(const GPtrArray *list, const char *separator, guint most);

/* Sorts it by bytes, so that the order is the same on every machine. */
void list_sort(GPtrArray *list);
