/* The marks of a term's assignments, read back from the folders that `grade` wrote. */
#pragma once

#include "course/course.h"
#include "grader/class/output/results.h"

typedef struct {
    char *folder;
    Results *results;
    GHashTable *by_id; /* from results_index */
} AssignmentMarks;

/* An empty list of AssignmentMarks. */
GPtrArray *marks_list_new(void);

/* Adds the marks in `folder`, or else those in each folder directly inside it. Shards, and the
 * folder `except` (which may be NULL), are passed over. Fails for marks that cannot be read. */
gboolean marks_list_add(GPtrArray *list, const char *folder, const char *except, GError **error);

/* The one entry for this assignment of this course. Otherwise NULL, with `*count` 0 or several. */
const AssignmentMarks *marks_list_find(const GPtrArray *list, const char *course_id,
                                       const char *assignment_id, guint *count);

/* The record of the student who has these ids, or NULL. `*is_doubled` is set if there is none
 * because an id is in several records. */
const Record *marks_record_of(const AssignmentMarks *marks, const GPtrArray *ids,
                              gboolean *is_doubled);
