/* The time that threads lose at a barrier. */
#pragma once

#include <glib.h>

typedef struct {
    double last;          /* the latest arrival, when the barrier opens */
    double busy, waiting; /* summed over the threads */
    double share;         /* waiting over busy plus waiting, 0 to 1 */
} BarrierWait;

/* From each thread's arrival time, none of them negative. */
BarrierWait barrier_solve(const double *times, guint count);
