/* An answer sheet: a `student` column and one `exercise.part` column per answer. */
#pragma once

#include "course/course.h"
#include "grader/class/download/tree.h"

/* Whether a path given to `grade` is meant as an answer sheet. */
gboolean sheet_is_named(const char *path);

/* A folder node with an answers node for each row. A heading that looks like `exercise.part` and
 * is none is an error; other columns are named in a string added to `remarks`. */
Node *sheet_read(Course *course, Spool *spool, const char *path, GPtrArray *remarks,
                 GError **error);
