/* Makes a timing loop or a warm-up cost nothing: not in the counters, the budget or time.
 *
 * A launch is a repeat if the same kernel has run before with the same grid and block, and it
 * leaves every array that it writes with contents that have been seen before. It has then computed
 * nothing new, so it is not counted. A launch that makes progress, such as one step of an
 * iteration, always is. Once a repeat has run, its outcome is kept: when the same call meets the
 * same contents again, the outcome is copied into place and nothing runs.
 *
 * A loop may also let a sum pile up, and clear it afterwards. So the same call, made again at once,
 * is put off until something needs its result, and dropped if a memset comes first.
 *
 * In a native run (native.h) nothing is put off, every launch counts, and the run's counters are
 * those of its latest launch. A repeat there only saves the time of running it. */
#pragma once

#include "simt/sample.h"

typedef struct Repeats Repeats;

Repeats *repeats_new(void);
void repeats_free(Repeats *repeats);

/* Runs the launches that have been put off. */
void repeats_catch_up(SimtRun *run);

/* To be called before each copy or set. True if the same one has been made before, and is free. */
bool repeats_note_transfer(SimtRun *run, const SimtTransfer *transfer);

/* In launch.c: runs a launch, whether or not it is a repeat. `touched` gets, for each array in
 * global or constant memory other than the inputs, how it was used. */
void launch_execute(SimtRun *run, const SimtLaunch *step, GHashTable *touched);

/* In launch.c: takes a launch's cost from the budget, and stops the run if that is used up. */
void launch_charge(SimtRun *run, const SimtLaunch *step, int64_t cost);
