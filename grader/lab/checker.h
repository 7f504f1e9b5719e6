/* The state of one check, shared by the files that carry it out. Private to this folder. */
#pragma once

#include "grader/lab/build.h"
#include "grader/lab/check.h"
#include "grader/lab/problem/compare.h"
#include "grader/lab/spec/device.h"
#include "grader/lab/spec/scope.h"
#include "grader/lab/watchdog.h"

/* A kernel with one block size and one amount of shared memory, as some shape launched it. */
typedef struct {
    const SimtFunction *kernel;
    uint32_t threads, static_shared, dynamic_shared, line;
    Shape shape; /* the first to make it */
    bool is_measured;
} SeenLaunch;

typedef struct {
    const Lab *lab;
    const CheckOptions *options;
    const Device *device;
    Shape measured_shape;

    CudaSource *cuda;
    Build debug, optimised, resources, reference, reference_debug, solution;
    GError *failure; /* our own, met in the middle of a run */
    Watchdog *watchdog;
    bool was_cut_short;      /* by the watchdog */
    bool fails_at_real_size; /* which is too large for experiments */
    bool is_only_slow;       /* the run that passed a limit may well be right */

    double unstable_share; /* of the reference kernel's outputs; NaN until it is needed */

    Report *report;
    GPtrArray *right_shapes;
    uint32_t barrier_line; /* where advice found that a barrier removes a race; or 0 */
    uint32_t n_planned;    /* how many shapes were to be tried */
    Shape failing_shapes[VERDICT_COUNT]; /* the first with each kind of error; n_sizes 0 for none */
    Finding *order_finding; /* a race of which the only sign is wrong values in another order */
    GArray *launches;
    SimtCounters idle; /* at the measured shape, of the launches whose results nothing used */
    GArray *lines_run; /* of bool, by source line: whether a kernel ran it under -G */

    Mismatch *mismatch; /* the wrong result that best shows its cause, and where it was seen */
    Shape mismatch_shape;
    uint32_t mismatch_line, mismatch_launch_line;
} Checker;

/* check.c */

/* Waits for one of the checker's builds, starting it if need be. The wait counts as compile time.
 */
gboolean checker_wait(Checker *checker, Build *build, GError **error);

/* For SimtOptions.registers_of, with the Checker as its data. It waits for ptxas. */
uint32_t checker_registers(const SimtFunction *kernel, void *data);

/* Adds a copy of the finding unless there is one like it, naming the shape if that is not NULL. */
void checker_add(Checker *checker, const Finding *finding, const Shape *shape);

/* The verdict so far, counting a wrong result that is not yet among the findings. */
Verdict checker_verdict(const Checker *checker);

/* trial.c: runs one shape and adds what it shows. Each fails only if we cannot do the work. */

typedef enum {
    TRIAL_SMALL,  /* under -G */
    TRIAL_LARGE,  /* optimised, with -G to confirm what the optimiser may have invented */
    TRIAL_CHOSEN, /* the same, and as much under -G as is cheap */
} TrialKind;

gboolean trial_run(Checker *checker, const Shape *shape, TrialKind kind, GError **error);

/* Runs an optimised build at work->shape and fills in the rest of `work`. Adds no findings. */
gboolean trial_measure(Checker *checker, Build *build, bool forgets_shared, Work *work,
                       GError **error);

/* Tries one of the lab's GPU shapes as real_size.h describes, once the others have passed. */
gboolean trial_real_size(Checker *checker, const Shape *shape, GError **error);

/* The options for a run of the learner's file. `slowness` is how many times the instructions of
 * optimised code the build may take. */
SimtOptions trial_options(Checker *checker, uint64_t budget, uint64_t slowness);

/* The right outputs: an array that owns an Expected for each. */
GPtrArray *trial_right_outputs(Checker *checker, const Problem *problem, GError **error);

/* resources.c */

void resources_note_launches(Checker *checker, const Runtime *runtime, const Shape *shape,
                             bool is_measured);

/* The kernels that no shape launched, as a list in words; or NULL. The caller frees it. */
char *resources_unlaunched(const Checker *checker);

/* Whether the figures from ptxas could change the verdict. */
bool resources_matter(const Checker *checker);

/* Reads the finished ptxas build. Adds its errors, refuses launches that need too many registers,
 * and puts the figures in the report. */
void resources_judge(Checker *checker);

/* goals.c */

/* Fills the report's goals, and adds a finding for each one that a right kernel misses. This may
 * run more shapes. */
gboolean goals_judge(Checker *checker, GError **error);

/* Adds an error at `line` if the run's right output is the launcher's work and not the kernels'. */
void host_work_judge(Checker *checker, const Problem *problem, const Runtime *runtime,
                     uint32_t line);

/* Whether a goal needs registers, spills or occupancy. */
bool goals_use_resources(const Lab *lab);

/* supplied.c */

/* The file's tokens without those of the files that the lab supplies. The caller owns the array. */
GArray *supplied_own_tokens(const Checker *checker);

/* A learner's text has no lines for what the lab supplies. So a finding that lies there names its
 * place in words, and the counters of those lines go to line 0. */
void supplied_place_findings(Checker *checker);

/* partial.c */

/* Corrects the score of a finished report by the lab's "credit". This may check the file again. */
gboolean partial_credit_give(Checker *checker, GError **error);
