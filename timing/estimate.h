/* The time of a whole launch, from a simulation of some of its busiest SM's blocks. */
#pragma once

#include "timing/sm.h"

/* All that is known of a launch before it is timed. */
typedef struct {
    const Chip *chip;
    LaunchSample *sample;
    GridTraffic *traffic;
    uint32_t resident;      /* the blocks that an SM can hold */
    uint32_t most_resident; /* if only their threads limited that */
    double l1_bytes;
} LaunchStudy;

typedef struct {
    double cycles;        /* without the fixed cost of a launch */
    double balance;       /* the mean SM's time at work, over the busiest's */
    double scale;         /* the launch's instructions over those that `sm` counts */
    double sm_scale;      /* the same for the busiest SM's */
    double blocks_per_sm; /* that the busiest runs */
    SmResult sm;
} Estimate;

/* Simulates about `effort` instructions. */
Estimate estimate_launch(const LaunchStudy *study, Remedy remedy, double effort);

static inline void estimate_clear(Estimate *estimate)
{
    g_free(estimate->sm.lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Estimate, estimate_clear)

static inline double estimate_seconds(const LaunchStudy *study, double cycles)
{
    return LAUNCH_SECONDS + cycles / study->chip->hertz;
}
