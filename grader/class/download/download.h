/* Reads everything that was given to `grade`, and splits it into uploads: one for each person
 * who handed something in. A learning-management system says so in the names that it gives to
 * files. In a plain folder it is inferred from where the answers files lie. */
#pragma once

#include "base/parallel.h"
#include "course/course.h"
#include "grader/class/download/tree.h"

typedef struct {
    const Node *top;  /* the folder, archive or file that it is known by */
    char *source;     /* the path of `top` */
    GPtrArray *files; /* Node: every file, and every folder with a problem */

    const LmsName *lms_name; /* NULL unless a learning-management system named it */
    char *uploader;          /* the system's id for them, folded; or NULL */
    char *person;            /* their name, or NULL */

    gboolean is_stray; /* a file that is not read, which lies between the students' work */
} Upload;

/* Appends one Upload of all that is under `root`, whatever its layout. */
void uploads_take_whole(Node *root, GPtrArray *uploads);

/* The student id that the first of its answers files states, or NULL. */
const char *upload_stated_id(const Upload *upload);

/* A node's name without its archive extension, folded like an id; NULL if that is blank. */
char *node_stem(const Node *node);

typedef struct {
    Spool *spool;
    GPtrArray *roots;   /* Node, one for each path */
    GPtrArray *uploads; /* Upload */
    GPtrArray *remarks; /* of strings: what was passed over */
    const char *course_id;
} Download;

/* Fails for a path that does not exist, a bad answer sheet, or a lone archive that cannot be
 * read. Any other trouble belongs to one upload. The course must outlive the result. `users` and
 * `documents` are as in a TreeReader. */
Download *download_read(Course *course, const char *const *paths, GHashTable *users,
                        const char *const *documents, guint jobs, GError **error);
void download_free(Download *download);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Download, download_free)
