/* The files that make up a course: course.json, and all under exercises/ and kernels/. */
#pragma once

#include "course/course.h"

enum { MAX_COURSE_FILE_BYTES = 4 << 20 };

/* Their paths from the course's folder, sorted. Hidden files and editors' backups are left out.
 * The caller owns the result. */
GPtrArray *course_contents(const Course *course, GError **error);
