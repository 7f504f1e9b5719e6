/* What a user asks about a kernel's state, in C: `sum`, `tile[ty][k] * 2`, `h == 1 && tid < 4`.
 *
 * The names are the variables in scope, the shared and global arrays, threadIdx, blockIdx, blockDim
 * and gridDim, and unless a variable hides them, warpSize, lane and warp. Types and conversions are
 * C's. A lane has no value where it would read something unset or out of bounds, or divide by 0. */
#pragma once

#include "grader/lab/debug/values.h"

typedef struct Inquiry Inquiry;

Inquiry *inquiry_parse(const char *text, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

const char *inquiry_text(const Inquiry *inquiry);

/* Fails if it has a name that means nothing anywhere in the logbook's kernel. */
gboolean inquiry_check(const Inquiry *inquiry, const Logbook *logbook, GError **error);

typedef struct {
    char path[sizeof(((ValuePart *)NULL)->path)]; /* what follows the text: "[1].x", or "" */
    LaneValues values;
} InquiryResult;

/* The value in some lanes as a step starts: one InquiryResult, or one for each number of an array
 * or a struct. It is an error if a name is not in scope there or the types do not fit. This seeks
 * the logbook to the step. The caller owns the result. */
GArray *inquiry_evaluate(const Inquiry *inquiry, Logbook *logbook, uint32_t step, uint32_t lanes,
                         GError **error);

/* The step's lanes in which it has a value other than 0. */
uint32_t inquiry_holds(const Inquiry *inquiry, Logbook *logbook, uint32_t step);
