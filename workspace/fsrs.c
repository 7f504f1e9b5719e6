#include "workspace/fsrs.h"

#include <math.h>

static const double w[] = { 0.212,  1.2931, 2.3065, 8.2956, 6.4133, 0.8334, 3.0194,
                            0.001,  1.8722, 0.1666, 0.796,  1.4835, 0.0614, 0.2629,
                            1.6483, 0.6014, 1.8729, 0.5425, 0.0912, 0.0658, 0.1542 };

static const double least_stability = 0.001, most_days = 36500;

double fsrs_recall(FsrsMemory memory, double days)
{
    if (memory.stability <= 0)
        return 0;
    const double factor = pow(0.9, -1 / w[20]) - 1;
    return pow(1 + factor * MAX(days, 0) / memory.stability, -w[20]);
}

static double first_difficulty(FsrsRating rating)
{
    return w[4] - exp(w[5] * (rating - 1)) + 1;
}

/* A step that shrinks towards 10, and a slight pull back to easy. */
static double next_difficulty(double difficulty, FsrsRating rating)
{
    const double stepped = difficulty - w[6] * ((int)rating - FSRS_GOOD) * (10 - difficulty) / 9;
    return w[7] * first_difficulty(FSRS_EASY) + (1 - w[7]) * stepped;
}

static double same_day_stability(FsrsMemory memory, FsrsRating rating)
{
    const double growth =
        exp(w[17] * ((int)rating - FSRS_GOOD + w[18])) * pow(memory.stability, -w[19]);
    return memory.stability * (rating >= FSRS_GOOD ? MAX(growth, 1) : growth);
}

static double recalled_stability(FsrsMemory memory, double recall, FsrsRating rating)
{
    const double effort = rating == FSRS_HARD ? w[15] : rating == FSRS_EASY ? w[16] : 1;
    return memory.stability *
           (1 + exp(w[8]) * (11 - memory.difficulty) * pow(memory.stability, -w[9]) *
                    expm1((1 - recall) * w[10]) * effort);
}

static double forgotten_stability(FsrsMemory memory, double recall)
{
    const double relearned = w[11] * pow(memory.difficulty, -w[12]) *
                             (pow(memory.stability + 1, w[13]) - 1) * exp((1 - recall) * w[14]);
    return MIN(relearned, memory.stability / exp(w[17] * w[18]));
}

static FsrsMemory bounded(double stability, double difficulty)
{
    return (FsrsMemory){ CLAMP(stability, least_stability, most_days), CLAMP(difficulty, 1, 10) };
}

FsrsMemory fsrs_review(FsrsMemory memory, guint days, FsrsRating rating)
{
    if (memory.stability <= 0)
        return bounded(w[rating - 1], first_difficulty(rating));
    memory = bounded(memory.stability, memory.difficulty);
    const double recall = fsrs_recall(memory, days);
    const double stability = days == 0              ? same_day_stability(memory, rating)
                             : rating == FSRS_AGAIN ? forgotten_stability(memory, recall)
                                                    : recalled_stability(memory, recall, rating);
    return bounded(stability, next_difficulty(memory.difficulty, rating));
}

/* At a target of 90%, the interval is the stability by definition. */
guint fsrs_interval(FsrsMemory memory)
{
    return (guint)CLAMP(round(memory.stability), 1, most_days);
}
