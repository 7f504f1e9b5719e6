/* A lab's speed as a score to beat: one run's predicted time beside those of the learner's best,
 * the lab before, the provided kernel and cuBLAS or the roof. It carries no points. */
#pragma once

#include "course/course.h"
#include "grader/lab/profile/profile.h"

typedef enum { MEDAL_NONE, MEDAL_BRONZE, MEDAL_SILVER, MEDAL_GOLD } Medal;

/* "gold"; NULL for MEDAL_NONE. */
const char *medal_name(Medal medal);

/* Times are in seconds, and 0 where there is none to show. */
typedef struct {
    double seconds; /* of this run */
    double best;    /* of the learner's earlier runs; the caller fills it in */
    double before;  /* of the provided kernel of the lab before */
    const char *before_id;
    double provided;
    double limit;
    const char *limit_name; /* "cuBLAS, as measured" or "the roof" */
    bool has_passed;        /* only then is there a medal */
} Scoreboard;

/* The course's kernels that a lab's runs are set beside. An assessed lab's is never among them. */
typedef struct {
    const Lab *lab, *before; /* `before` may be NULL */
    bool shows_provided;
} Rivals;

/* The nearest earlier lab that solves the same problem with the same signature; or NULL. The
 * caller owns the result. */
Lab *scoreboard_lab_before(Course *course, const Lab *lab);

/* Predicts the rivals' times on the profile's device and shape, or recalls them from the user's
 * cache folder. The profile must have a prediction. Any thread may call this. */
Scoreboard scoreboard_make(const Rivals *rivals, const Profile *profile, bool has_passed,
                           const gint *cancel);

Medal scoreboard_medal(const Scoreboard *board);

/* Appends a warning if the run passes and yet is slower than the lab before; else nothing. */
void scoreboard_write_warning(Document *document, const Scoreboard *board, const ReportView *view);

/* Appends the times side by side, the medal, and what the next medal takes. */
void scoreboard_write(Document *document, const Scoreboard *board, const ReportView *view);
