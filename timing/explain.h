/* Turns a simulation's counts into reasons: what limits a launch, and what would help. */
#pragma once

#include "timing/estimate.h"

/* A change that gains less is not worth telling. */
#define WORTHWHILE_GAIN 1.1

/* Fills in a step's time, its limiter and its figures. */
void explain_step(const LaunchStudy *study, const Estimate *estimate, TimingStep *step);

/* Shares the step's seconds among its lines. The result is an array of LineTally by line, in which
 * only the stalls and instructions count, and they count seconds. */
GArray *explain_lines(const LaunchStudy *study, const Estimate *estimate, const TimingStep *step);

/* Simulates the launch again with each of a few likely faults mended, and returns the best. Its
 * gain is for this launch alone. */
TimingChange explain_best_change(const LaunchStudy *study, const Estimate *estimate,
                                 const TimingStep *step, double effort);
