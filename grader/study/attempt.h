/* A learner's work on one question: their own variant of an item, a drill's or a mock exam's. */
#pragma once

#include "grader/lab/trace/probe.h"
#include "grader/study/study.h"
#include "workspace/drill.h"
#include "workspace/exam.h"

typedef struct {
    char *typed;   /* NULL until a readable answer is given */
    char *earlier; /* what was typed before the question changed, or NULL */
    Mark mark;
    guint hints; /* shown so far */
    gboolean solution_shown;
    double measured; /* on a real kernel; NaN until then */
    char *times;     /* or what a probe that compares launches gave; else NULL */
} PartWork;

typedef struct {
    Study *study;
    const Question *question;
    PartWork *parts; /* by Part.index */

    /* Both are NULL for the learner's own variant, whose answers are handed in. */
    Drill *drill;
    Exam *exam;
    guint place; /* of the question in the exam */
} Attempt;

/* Each borrows its arguments. */
Attempt *attempt_new(Study *study, const Question *question, Drill *drill);
Attempt *attempt_new_in_exam(Study *study, Exam *exam, guint place);
void attempt_free(Attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

/* Reads the stored answers again, and marks them. Does nothing in a drill. */
void attempt_reload(Attempt *attempt);

/* Stores and marks an answer. One that is unreadable, or cannot be stored, is an error and changes
 * nothing. */
gboolean attempt_answer(Attempt *attempt, guint part, const char *typed, GError **error);

void attempt_show_hint(Attempt *attempt, guint part);
void attempt_show_solution(Attempt *attempt, guint part);
void attempt_set_measured(Attempt *attempt, guint part, const Probe *probe);

/* Whether verdicts, hints and solutions are withheld: the item is assessed, or this is an exam. */
gboolean attempt_is_sealed(const Attempt *attempt);

/* Right, or recorded for grading. */
gboolean attempt_is_settled(const Attempt *attempt, guint part);
guint attempt_count_settled(const Attempt *attempt);

/* The first part from `from` on that is not settled, or n_parts. */
guint attempt_next_open(const Attempt *attempt, guint from);
