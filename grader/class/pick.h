/* Which of an entrant's files is the kernel for a lab. */
#pragma once

#include "grader/class/entrant.h"
#include "grader/class/plan.h"

typedef struct {
    const Node *file;    /* NULL if there is none */
    const Node *unnamed; /* a file that may be meant for this lab, which has none but its starter */
    gboolean is_starter; /* of the instructor's course, or of the students' copy */
    char *review;        /* why the instructor must look, or NULL */
    char *note;          /* or NULL */
    guint64 shape;       /* its Likeness; 0 for a starter or a provided kernel */
    char *content_key;   /* a hash of the lab and the source */
} Pick;

/* An array of Pick, one for each of the plan's items; NULL if the entrant has no kernel at all.
 * Any thread may call it. */
GArray *picks_make(const Plan *plan, Spool *spool, const Entrant *entrant);
