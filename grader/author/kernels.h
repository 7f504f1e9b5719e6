/* Checks the CUDA behind an item: its lab, and the probes of its parts. */
#pragma once

#include "grader/author/review.h"

/* Reads the lab and the probes of `review->item`, without compiling them. */
void review_kernel_definitions(Review *review);

/* Runs the lab's solution and starter, and compares each probe with its part's answer in variants
 * 0 to `variants` - 1. FALSE only when we could not do the work. */
gboolean review_kernel_runs(Review *review, guint variants, GError **error);
