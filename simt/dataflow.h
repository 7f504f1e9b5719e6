/* Follows how data flows from one launch or copy to the next, to tell which launches made nothing
 * that was used.
 *
 * Such a launch still counts, with one exception: a warm-up. That is a launch which writes a single
 * array, if the array is cleared, freed or overwritten before anything reads it, and the next
 * launch to count is of the same kernel. The program would give the same result without it. */
#pragma once

#include "simt/footprint.h"
#include "simt/sample.h"

typedef struct Dataflow Dataflow;

Dataflow *dataflow_new(void);
void dataflow_free(Dataflow *dataflow);

/* How a launch used an array. */
enum { TOUCH_READ = 1, TOUCH_WRITE = 2 };

/* A launch that has been made. */
typedef struct {
    const SimtFunction *kernel;
    GHashTable *touches; /* an Array, to how it was used; NULL if the launch did not have to run */
    const Array *target; /* the only array that it wrote, if that is all it did; or NULL */
    const GArray *lines; /* its counters; NULL for a repeat, which does not count */
} MadeLaunch;

/* Also adds its counters to the run's. */
void dataflow_add_launch(SimtRun *run, const MadeLaunch *launch);
void dataflow_add_copy(SimtRun *run, const SimtTransfer *copy, bool is_counted);

/* Notes that all of an array has been set or freed. */
void dataflow_note_erased(SimtRun *run, const Array *array);

/* Whether a launch of this kernel could show the one before it to be a warm-up. */
bool dataflow_may_have_warmed_up(const SimtRun *run, const SimtFunction *kernel);

/* Takes a warm-up out of the run's counters, and returns whether there was one. To be called before
 * the next launch is added, with its kernel and its footprint, which may be NULL. */
bool dataflow_drop_warm_up(SimtRun *run, const SimtFunction *kernel,
                           const SimtFootprint *footprint);
