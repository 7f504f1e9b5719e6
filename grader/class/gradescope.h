/* Gradescope's autograder zip. */
#pragma once

#include <glib.h>

typedef struct Course Course;

/* Writes the zip `out`, which holds this program and the instructor's whole course, and grades
 * `assignment` (NULL for the whole course). */
gboolean gradescope_build(const Course *course, const char *assignment, const char *out,
                          GError **error);
