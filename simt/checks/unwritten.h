/* Follows values that were never written, and reports those that come to matter: in the output, an
 * address or a branch. Copying one around, or computing with it and dropping the result, is no
 * error. */
#pragma once

#include "simt/machine/machine.h"

GArray *origins_new(void);

/* The state for a value that a lane has just read from a never-written place. */
uint8_t unwritten_memory_state(Machine *machine, const Warp *warp, const Instr *instr,
                               uint32_t lane, const Array *array, uint32_t offset);

/* The state of a lane's register, as `instr` uses it. */
uint8_t unwritten_register_state(Machine *machine, const Warp *warp, const Instr *instr, Slot slot,
                                 uint32_t lane);

/* The state for a value that a lane has shuffled from a lane that took no part. */
uint8_t unwritten_absent_lane_state(Machine *machine, const Warp *warp, const Instr *instr,
                                    uint32_t lane, uint32_t absent);

/* The running lanes in which an operation's result is unwritten; sets that result's origin. Poisons
 * the unwritten sources, so that the result is the same on every run. */
uint32_t unwritten_spread(Machine *machine, Warp *warp, const Instr *instr);

/* If any of `lanes` holds an unwritten value in `slot`, reports that it `use` ("decides a branch"),
 * drops the warp and returns true. */
bool unwritten_use(Machine *machine, Warp *warp, const Instr *instr, Slot slot, uint32_t lanes,
                   const char *use);

/* Notes where a value in this state was first put into an output. */
void unwritten_note_output(SimtRun *run, uint8_t state, uint32_t line);

/* Reports what is left in the outputs, and warns of what was read and dropped. */
void unwritten_conclude(SimtRun *run);
