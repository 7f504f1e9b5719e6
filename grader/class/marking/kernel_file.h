/* Chooses which of a student's files is the kernel for each lab. */
#pragma once

#include "grader/class/marking/plan.h"
#include "grader/class/students/submission.h"

typedef struct {
    const Node *file;    /* NULL if there is none */
    const Node *unnamed; /* for a lab with no work: a file that may have been meant for it */
    gboolean is_starter; /* of the instructor's course, or of the students' copy */
    char *review;        /* why the instructor must look, or NULL */
    char *note;          /* or NULL */
    guint64 shape;       /* its Likeness; 0 for a starter or a provided kernel */
    char *content_key;   /* a hash of the lab and the source */
} KernelFile;

/* An array of KernelFile, one for each of the plan's items; NULL if the submission has no kernel
 * at all. Any thread may call it. */
GArray *kernel_files_choose(const Plan *plan, Spool *spool, const Submission *submission);
