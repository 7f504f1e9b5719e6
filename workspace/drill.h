/* Drills: endless fresh variants, with each skill scheduled by spaced repetition (fsrs.h).
 *
 * They live in the "drills" section of progress.json and never touch answers.json. Assessed
 * exercises and labs are never drilled. Times are seconds since 1970. */
#pragma once

#include "answers/marking/mark.h"
#include "course/question.h"
#include "workspace/workspace.h"

typedef struct {
    const char *id, *title; /* these live with the Course */
    guint reviews;          /* 0 for a skill that was never drilled */
    double mastery;         /* 0 to 1 */
    const char *level;      /* "new", "weak", "learning", "good" or "mastered" */
    gint64 due;             /* 0 for a new skill */
} SkillMastery;

/* The skills that can be drilled in `unit` (NULL for all), in course order, as an array of
 * SkillMastery. Reads every exercise of the unit. The caller owns the result. */
GArray *drill_mastery(Course *course, const Workspace *workspace, const char *unit, gint64 now,
                      GError **error);

/* How many skills are due again. Reads no exercise. */
guint drill_due_count(const Course *course, const Workspace *workspace, gint64 now);

gint64 drill_now(void);

/* Whether drills may ask the item and explain its answers. */
gboolean drill_takes(const Item *item);

/* The Items that can be drilled in any of `scopes`, each once. That list is NULL-terminated, with
 * each as `unit` is for drill_new, and an empty one means the whole course. Fails when there is
 * nothing to drill. The caller owns the array. */
GPtrArray *drill_exercises(Course *course, const char *const *scopes, GError **error);

/* Draws numbers that are neither the learner's own nor in `seen`, while there are any such. `seen`,
 * which may be NULL, is a set of strings that it owns, and gains them. The caller owns the result.
 */
Question *drill_draw_fresh(const Item *item, const Workspace *workspace, GRand *random,
                           GHashTable *seen, GError **error);

typedef struct Drill Drill;

/* A drill over `unit` (a unit's, an exercise's or a skill's id, or NULL for all). It borrows the
 * course and the workspace. `seed` decides the numbers: pass g_random_int(). Fails when there is
 * nothing to drill. */
Drill *drill_new(Course *course, Workspace *workspace, const char *unit, guint32 seed,
                 GError **error);
void drill_free(Drill *drill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drill, drill_free)

/* Draws a fresh question: due skills first, the weakest of them first, then new skills, then the
 * weakest of the rest. It lives until the next call, and an unfinished one is dropped unrated. */
const Question *drill_next(Drill *drill, gint64 now, GError **error);

/* Why it was chosen: "due", "new" or "practice". */
const char *drill_reason(const Drill *drill);

/* Marks an answer to a part of that question, with follow-through. A part may be tried again, but
 * only its first readable answer counts towards the rating. Clear the result with mark_clear. */
Mark drill_answer(Drill *drill, guint part, const char *typed);

/* Call these on showing a hint or the solution. Before a part's first answer, a hint lowers its
 * credit and the solution forfeits it. */
void drill_note_hint(Drill *drill, guint part);
void drill_note_solution(Drill *drill, guint part);

typedef struct {
    guint tried, right; /* parts answered or given up, and those right at the first try */
    SkillMastery skill; /* the one that the question was chosen for, as it now stands */
} DrillResult;

/* Rates the parts tried, and stores the schedule of the exercise's skills. With none tried, or
 * when called again, it stores nothing. */
gboolean drill_finish(Drill *drill, gint64 now, DrillResult *result, GError **error);

/* "now", "in 10 minutes", "in 3 days". The caller owns the result. */
char *drill_due_text(gint64 due, gint64 now);
