/* This folder serves the author of a course. scaffold.h starts a course, handout.h writes the
 * students' copy of it, and this file checks it: each item's variants are tried as students would
 * meet them, and its lab and probes are run. Every message starts with a file and a field. */
#pragma once

#include "course/course.h"
#include "grader/lab/spec/lab.h"

typedef struct {
    const Item *item;    /* NULL when its file cannot be read */
    guint variants;      /* that were tried in full */
    guint distinct;      /* sets of parameters seen, over many more draws than that */
    guint probes;        /* that were run and compared */
    GPtrArray *problems; /* would give a wrong mark, or break for a student */
    GPtrArray *advice;   /* would make it teach better */
    GHashTable *said;    /* private */
} Review;

/* Loads the item and tries variants 0 to `count` - 1, which needs no compiler. The caller owns the
 * result. */
Review *review_variants(Course *course, const char *id, guint count);
void review_free(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)

/* Reads the lab and the probes of `review->item`, without compiling them. */
void review_kernel_definitions(Review *review);

/* Runs the lab's solution and starter, tries shortcuts.h, and compares each probe with its part's
 * answer in variants 0 to `variants` - 1. FALSE only when we could not do the work. */
gboolean review_kernel_runs(Review *review, guint variants, GError **error);

/* Checks that the solution passes, on a learner's run and on a grader's, and that the starter gets
 * its verdict. Each failure appends to `problems` a string to g_free, which starts with the field
 * ("lab.solution: ..."). FALSE only when we could not do the work. */
gboolean review_lab(const Lab *lab, GPtrArray *problems, GError **error);

/* Advice for each file in exercises/ that course.json does not list. The caller owns the result. */
GPtrArray *review_unlisted(const Course *course, GError **error);
