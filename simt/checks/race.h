/* Finds accesses to one place that nothing orders, in the careful pass. */
#pragma once

#include "simt/checks/order.h"
#include "simt/checks/pattern.h"
#include "simt/decode/code.h"

typedef enum {
    TOUCH_READ = 0,
    TOUCH_WRITE = 1,
    TOUCH_ATOMIC = 2,    /* does not race with another such */
    TOUCH_PENDING = 4,   /* a cp.async that has not been waited for */
    TOUCH_NO_CHANGE = 8, /* a write of the value that was there */
    TOUCH_SWAP = 16,     /* a compare-and-swap, whose first guess is by custom a plain read */
} TouchKind;

/* Checks one lane's access against what came before, and remembers it. `kind` is TouchKinds. */
void race_touch(Machine *machine, const Warp *warp, const Instr *instr, uint32_t lane, Array *array,
                uint32_t offset, uint32_t size, uint32_t kind);

/* The same for a plain read by a whole warp. False, with nothing done, if any of it is unwritten.
 */
bool race_warp_read(Machine *machine, const Warp *warp, const Instr *instr, Array *array,
                    const Pattern *pattern, uint32_t offset);

/* And for a plain store of written values, which it marks as written and leaves to the caller to
 * make. False, with nothing done, if lanes overlap or the array may not be written. */
bool race_warp_write(Machine *machine, const Warp *warp, const Instr *instr, Array *array,
                     const Pattern *pattern, uint32_t offset);

/* A pending write has now happened. */
void race_complete(Machine *machine, Array *array, uint32_t offset, uint32_t size);

void shadow_free(Shadow *shadow);
