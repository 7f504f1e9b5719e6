/* A copy of a kernel's code with only the instructions that decide a branch or an address.
 *
 * Time depends on where the warps go and what they touch, not on what they compute. So most of a
 * kernel's arithmetic, loads and stores can be left out, and what remains runs quickly and needs
 * little memory. Markers are put in, so that an observer hears of each region and each access. */
#pragma once

#include "timing/lower.h"

/* A marker is an OP_LINE with one of these as its `flags`. Its `detail` is a region or a site. */
typedef enum { MARKS_REGION, MARKS_SITE } MarkerKind;

typedef struct {
    Code code;         /* shares all but its instructions and accesses with the original */
    uint32_t *origins; /* for each instruction, its pc in the original */
    bool reads_data;   /* what it loads from global memory can change a path or an address */
} Slice;

/* With `ends_waits`, a loop that waits for another thread's store ends on its first trip. */
Slice *slice_new(const Lowered *lowered, bool ends_waits);
void slice_free(Slice *slice);

/* Whether a branch or an address depends on what is in global memory. */
bool slice_needs_data(const Values *values);

static inline bool branch_leaves_loop(const Instr *instr)
{
    return instr->op == OP_BRANCH &&
           instr->flags & (BRANCH_TAKEN_LEAVES_LOOP | BRANCH_OTHER_LEAVES_LOOP);
}
