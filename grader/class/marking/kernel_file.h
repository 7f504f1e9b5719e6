/* Chooses which of a student's files is the kernel for each lab. */
#pragma once

#include "grader/class/marking/plan.h"
#include "grader/class/students/submission.h"

typedef struct {
    const Node *file;         /* NULL if there is none */
    Blob source;              /* its text, with the files that it includes */
    GPtrArray *read;          /* Node: the file, and those that it includes */
    gboolean is_starter;      /* of the instructor's course, or of the students' copy */
    gboolean is_near_starter; /* it only adds a little to the starter */
    char *review;             /* why the instructor must look, or NULL */
    char *note;               /* or NULL */
    gboolean lacks_solve;     /* the name is nowhere in it */
    char *content_key;        /* a hash of the lab and `source` */
} KernelFile;

/* An array of KernelFile, one for each of the plan's items; NULL if the submission has no kernel
 * at all. Any thread may call it. */
GArray *kernel_files_choose(const Plan *plan, Spool *spool, const Submission *submission);

/* A kernel's text with those of `files` (Node) that it includes. The caller owns the result. */
char *kernel_file_gather(Spool *spool, const GPtrArray *files, const Node *file);
