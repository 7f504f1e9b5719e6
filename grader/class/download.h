/* Everything that was given to `grade`, read and split by who handed it in. */
#pragma once

#include "course/course.h"
#include "grader/class/parallel.h"
#include "grader/class/upload.h"

typedef struct {
    Spool *spool;
    GPtrArray *roots;   /* Node, one for each path */
    GPtrArray *uploads; /* Upload */
    GPtrArray *remarks; /* of strings: what was passed over */
    const char *course_id;
} Download;

/* Fails for a path that does not exist, a bad answer sheet, or a lone archive that cannot be
 * read. Any other trouble belongs to one upload. The course must outlive the result. */
Download *download_read(Course *course, const char *const *paths, guint jobs, GError **error);
void download_free(Download *download);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Download, download_free)
