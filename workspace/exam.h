/* A mock exam: a paper of questions from the drills, with fresh numbers, answered against the clock
 * and marked only once it is over.
 *
 * The workspace keeps one exam, the latest, in the "exam" section of progress.json. The deadline
 * and every answer are stored at once, so the exam outlasts the program, and its clock runs
 * meanwhile. It never touches answers.json or the drills' schedule. Times are seconds since 1970.
 */
#pragma once

#include "answers/marking/mark.h"
#include "course/question.h"
#include "workspace/workspace.h"

enum { EXAM_USUAL_MINUTES = 30, EXAM_MOST_MINUTES = 240 };

typedef struct Exam Exam;

/* Draws a paper that takes about `minutes`, spread over the skills of `scopes`, and stores it in
 * place of any earlier exam. `scopes` is NULL-terminated, with each as for drill_new; an empty list
 * means the whole course. The exam borrows the course and the workspace. */
Exam *exam_start(Course *course, Workspace *workspace, const char *const *scopes, int minutes,
                 guint32 seed, gint64 now, GError **error);

typedef enum {
    EXAM_NONE,
    EXAM_RUNNING,
    EXAM_OUT_OF_TIME, /* the deadline has passed, and exam_hand_in has not been called since */
    EXAM_HANDED_IN,
} ExamState;

/* These two are about the stored exam, and read no exercise. */
ExamState exam_stored_state(const Workspace *workspace, gint64 now);
gint64 exam_stored_deadline(const Workspace *workspace);

/* The stored exam. A question is left out if the course no longer has it with the same numbers, or
 * has since made it assessed. Fails when there is no exam. */
Exam *exam_resume(Course *course, Workspace *workspace, GError **error);
void exam_free(Exam *exam);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exam, exam_free)

guint exam_count(const Exam *exam);
guint exam_left_out(const Exam *exam);
const Question *exam_question(const Exam *exam, guint question);

/* EXAM_NONE once another exam has taken this one's place. */
ExamState exam_state(const Exam *exam, gint64 now);

/* 0 unless it is running. */
gint64 exam_seconds_left(const Exam *exam, gint64 now);

/* "4:05", or "1:30:00". The caller owns the result. */
char *exam_clock_text(gint64 seconds);

/* What was typed for a part, or NULL. It is borrowed until the workspace next changes. */
const char *exam_typed(const Exam *exam, guint question, guint part);

/* How many of a question's parts have an answer. */
guint exam_answered(const Exam *exam, guint question);

/* Stores an answer in place of any earlier one. Fails if it cannot be read, or the exam is over. */
gboolean exam_answer(Exam *exam, guint question, guint part, const char *typed, gint64 now,
                     GError **error);

/* A mark that says how the part's answer was read, and nothing of whether it is right. Clear the
 * result with mark_clear. */
Mark exam_receipt(const Exam *exam, guint question, guint part);

/* Ends the exam, if that has not been done. */
gboolean exam_hand_in(Exam *exam, gint64 now, GError **error);

/* The seconds that it allowed, and those that passed until it was handed in. */
gint64 exam_allowed(const Exam *exam);
gint64 exam_taken(const Exam *exam);
