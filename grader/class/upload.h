/* Splits a download into what each uploader handed in. */
#pragma once

#include "grader/class/tree.h"

typedef struct {
    const Node *top;  /* the folder, archive or file that it is known by */
    char *source;     /* the path of `top` */
    GPtrArray *files; /* Node: every file, and every folder with a problem */

    const Stamp *stamp; /* NULL unless a learning-management system named it */
    char *uploader;     /* the system's id for them, folded; or NULL */
    char *person;       /* their name, or NULL */
} Upload;

/* Appends an Upload to `uploads` for each uploader (and Blackboard attempt) under `roots`, whose
 * answers nodes must know their students. */
void uploads_find(const GPtrArray *roots, Spool *spool, GPtrArray *uploads);

/* Appends one Upload of all that is under `root`, whatever its layout. */
void uploads_take_whole(Node *root, GPtrArray *uploads);

void upload_free(Upload *upload);

/* The student id in its first answers that have one, or NULL. */
const char *upload_claim(const Upload *upload);

/* A node's name without its archive extension, folded like an id; NULL if that is blank. */
char *node_stem(const Node *node);
