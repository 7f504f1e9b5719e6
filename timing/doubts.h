/* What makes a prediction less sure, and the range that follows from it. */
#pragma once

#include "timing/estimate.h"

/* Why a prediction may be far off, and by what factor. */
#define DOUBTS(X)                                                                                  \
    X(CAPACITY, 1.3,                                                                               \
      "The data that is used again is near the size of L2, so a small difference decides how "     \
      "much comes from DRAM.")                                                                     \
    X(PARTIAL, 2.0,                                                                                \
      "Sectors leave L2 when stores have filled only a part of them, and how often that happens "  \
      "depends on the exact order of the warps.")                                                  \
    X(DATA, 1.25, "Paths or addresses depend on the data, so other inputs may take another time.") \
    X(GUESSED, 2.0,                                                                                \
      "Paths or addresses depend on the results of a launch that was too large to run in full, "   \
      "so those results were guessed.")                                                            \
    X(WAITS, 1.6, "Blocks wait for each other, and those waits were taken to be short.")           \
    X(EXTENDED, 1.5,                                                                               \
      "A block was too long to follow to its end, so its length was worked out from its loop's "   \
      "bound.")                                                                                    \
    X(UNEVEN, 1.25, "The blocks differ in length, and only a few of them were sampled.")           \
    X(LOCAL, 1.35,                                                                                 \
      "Much of the time goes to local memory, where only the assembler knows which values are "    \
      "kept and when.")                                                                            \
    X(STREAMS, 1.25,                                                                               \
      "Work on different streams overlaps, and no piece was taken to slow another.")               \
    X(PINNED, 1.5,                                                                                 \
      "A kernel uses the host's memory directly, and each byte was taken to cross the link once, " \
      "at its full rate.")                                                                         \
    X(MANAGED, 1.0,                                                                                \
      "That is with managed memory already on the card. Moving it there, or back, can take "       \
      "far longer than the kernels do.")                                                           \
    X(REPEATED, 1.35,                                                                              \
      "There were too many launches to time each, so some were taken to be like earlier ones.")

#define AS_ENUM(id, ...) DOUBT_##id,
typedef enum { DOUBTS(AS_ENUM) DOUBT_COUNT } Doubt;
#undef AS_ENUM

/* A bit for each Doubt about a launch. With `is_guessed`, data that it depends on was guessed. */
uint32_t doubts_of_launch(const LaunchStudy *study, const TimingStep *step, bool is_guessed);

/* Fills in the prediction's range, doubts and confidence, from the bits of each of its steps.
 * Overlap has shortened the steps' sum by `scale`. */
void doubts_set_range(Prediction *prediction, const uint32_t *by_step, double scale);
