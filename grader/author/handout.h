/* The students' copy of a course: the same questions, without what gives assessed work away. */
#pragma once

#include "course/course.h"

/* Writes the copy into `folder`. Gives a line for each thing that was left out or replaced, which
 * the caller owns. */
GPtrArray *handout_write(Course *course, const char *folder, GError **error);
