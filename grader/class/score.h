/* One entrant's result: their items added up, with lateness and the instructor's decisions. */
#pragma once

#include "grader/class/download.h"
#include "grader/class/score_item.h"

typedef struct {
    const Plan *plan;
    const Download *download;
    const Batch *batch;
    const char *due;     /* "YYYY-MM-DD-HH-MM-SS" on the server's clock, or NULL */
    double late_penalty; /* the percentage of the mark that late work loses */
    gboolean reveals;    /* feedback gives the right answers */
} Rules;

typedef struct {
    Record *record;
    ItemScore *items; /* by the plan's items; NULL if nothing was marked */
    guint n_items;
    gboolean is_doubted; /* the work may not be theirs, or not whole: the items are no marks */
    GString *workings;   /* lines on how the total came from the items */
} Score;

/* `course` is the calling thread's own copy. `picks` is from picks_make. */
Score *score_entrant(const Rules *rules, Course *course, const Entrant *entrant,
                     const GArray *picks, GError **error);
void score_free(Score *score);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Score, score_free)

/* The student's feedback file, printable. The caller owns the result. */
char *score_feedback(const Score *score, const Plan *plan);

/* The entrant's record before any marking: who they are, and a hash of what they handed in. */
Record *score_begin_record(const Rules *rules, const Entrant *entrant);
