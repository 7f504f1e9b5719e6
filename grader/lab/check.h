/* Judges a learner's file for a lab. The way from the file to a verdict is:
 *
 * 1. The file is compiled twice (build.h): with -G, which keeps every access as it was written, and
 *    with optimisation, which is what a GPU would run. launcher.h finds its `solve`.
 * 2. The lab (spec/) lists shapes, the sizes to try. For each, problem/ makes random inputs and the
 *    right outputs, and trial.c runs `solve` on the interpreter: small shapes with -G, and large
 *    ones optimised. The interpreter's checks report faults such as races as findings.
 *    real_size.h then samples the shapes that a GPU would be given.
 * 3. An output that differs from the right one is a wrong result, and advice/ looks for its cause.
 * 4. resources.c asks ptxas for registers and spills, and goals.c holds the counters of a right
 *    kernel against the lab's goals.
 * 5. The most serious finding is the verdict. report/ holds it with the score and the counters.
 *
 * trace/ runs a single launch to show what its warps did, and gpu/ repeats a lab on a real card.
 * Neither gives marks. Any thread may call the functions here, several at once. */
#pragma once

#include "answers/device.h"
#include "grader/lab/build.h"
#include "grader/lab/report/report.h"
#include "grader/lab/spec/scope.h"

/* With every member 0, these are the options of a learner's own run. */
typedef struct {
    const Shape *shape;         /* run only this shape, and measure on it; or NULL */
    const Device *device;       /* for launch limits, registers and occupancy; NULL for the lab's */
    const char *const *defines; /* "TILE=16", NULL-terminated; or NULL */
    uint64_t seed;              /* not 0: other inputs and extra shapes, always the same ones */
    bool grading;               /* other people's code: sandboxed, and only what a mark needs */
    uint32_t threads;           /* of the interpreter; 0 for one per core */
    double seconds;             /* for watchdog.h; 0 for WATCHDOG_SECONDS */
    const gint *cancel;         /* set it from another thread to stop; or NULL */
    /* Called on the checking thread before each step ("compiling", "67x45x83"); may be NULL. */
    void (*progress)(const char *step, uint32_t done, uint32_t total, void *data);
    void *progress_data;
    SharedWorker *compiler; /* as in CompileOptions, for the file itself; or NULL */
    Build *optimised;       /* receives the file's finished optimised build, to clear; or NULL */
    /* partial.c sets these to learn what a file would earn without a fault. */
    uint32_t overlooked; /* as in SimtOptions */
    uint32_t n_barriers_added;
} CheckOptions;

#define CHECK_ERROR (check_error_quark())
GQuark check_error_quark(void);
typedef enum { CHECK_ERROR_CANCELLED } CheckError;

/* Compiles, runs and marks `source`. Whatever is wrong with the code is in the report. NULL means
 * that we could not do the work (no compiler, no sandbox, an unknown device), or were cancelled. */
Report *check_source(const Lab *lab, const char *source, const CheckOptions *options,
                     GError **error);

/* Whether a file's tokens (base/tokens.h) are those of the lab's starter or solution. */
Origin check_origin(const Lab *lab, const GArray *tokens);

/* Whether they differ from the starter's at most by names that the starter does not have. */
bool check_is_renamed_starter(const Lab *lab, const GArray *tokens);

/* Whether a right file that did this work would meet every goal. */
bool goals_are_met(const Lab *lab, const Work *work, const Resources *resources);

/* Whether doing more of something could help a file to meet the goal, as it can a ratio of two
 * counters or a floor on one. */
bool goal_rewards_work(const Lab *lab, const LabGoal *goal);
