/* Where a function's variables lie in its frame of slots.
 *
 * PTX has a fresh register for every value. Those that live within one basic block take turns in a
 * few slots that all functions share, which keeps a warp's working set in the cache. */
#pragma once

#include "simt/decode/flow.h"

/* Frames start at a multiple of this, so local arrays keep their alignment. */
enum { FRAME_ALIGN_SLOTS = 8 };

typedef struct {
    uint32_t slot; /* from the start of the frame, or of the temporaries */
    bool is_temporary;
    bool is_frame_pointer; /* it is %SP or %SPL, which always points at `depot` */
    bool is_set_once, is_read;
} RegisterHome;

typedef struct {
    Flow *flow;
    RegisterHome *homes;        /* by variable index */
    const PtxVariable *depot;   /* the function's local memory, __local_depot in PTX; or NULL */
    uint32_t n_parameter_slots; /* these come first; the rest start unwritten */
    uint32_t n_slots;
    uint32_t return_pc;
    uint32_t *variable_slots; /* by source variable, if they are kept: where each starts; or NULL */
} SlotLayout;

SlotLayout *layout_new(const PtxFunction *function, bool keeps_variables);
void layout_free(SlotLayout *layout);

/* The slots that a variable takes. */
uint32_t layout_words(const PtxVariable *variable);
