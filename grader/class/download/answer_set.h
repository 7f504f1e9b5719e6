/* One student's answers, gathered from all their answers files and rows of answer sheets. */
#pragma once

#include "course/course.h"
#include "grader/class/download/tree.h"

typedef struct AnswerSet AnswerSet;

/* A checked answers document in a form that is quick to read back, for Node.packed. The caller
 * owns the result. */
GString *answer_set_pack(const cJSON *answers);

/* The answers in those of `files` (Node) that bear the id `student`. Any thread may call it. The
 * arguments must outlive the result. */
AnswerSet *answer_set_read(Spool *spool, const GPtrArray *files, const char *student);
void answer_set_free(AnswerSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnswerSet, answer_set_free)

typedef struct {
    const char *typed;
    const char *question;    /* the hash of what was asked, or NULL */
    const Node *file;        /* where it is; NULL if there is no answer */
    const Node *conflicting; /* a file with a different answer, or NULL */
} GivenAnswer;

/* Fills one GivenAnswer for each of the item's parts, and says whether any was answered.
 * `*unknown` gets the id of an answered part that the item lacks, or NULL. */
gboolean answer_set_find(const AnswerSet *set, const Item *item, GivenAnswer *answers,
                         const char **unknown);

/* An answered exercise that the course lacks, or NULL. */
const char *answer_set_unknown_exercise(const AnswerSet *set, const Course *course);

/* Whether there is an answer to anything, in the assignment or not. */
gboolean answer_set_has_any(const AnswerSet *set);
