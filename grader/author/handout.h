/* The students' copy of a course: the same questions, without what gives assessed work away. */
#pragma once

#include "course/course.h"

/* Writes the copy into `folder`, or updates the copy that is there. It holds the items that are out
 * at `time`, in seconds since 1970. Gives a line for each thing that was left out or replaced,
 * which the caller owns. */
GPtrArray *handout_write(Course *course, gint64 time, const char *folder, GError **error);
