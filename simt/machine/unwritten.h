/* Carries values that were never written through the machine.
 *
 * Every register lane and every byte of memory has a state beside its value (see array.h). Copying
 * an unwritten value, or computing with it, is no error and only passes the state on. A warp cannot
 * go on once such a value decides an address or a branch. Observers put both into words. */
#pragma once

#include "simt/machine/machine.h"

/* The state for a value that a lane has just read from a never-written place. */
uint8_t unwritten_memory_state(Machine *machine, const Warp *warp, const Instr *instr,
                               uint32_t lane, const Array *array, uint32_t offset);

/* The state of a lane's register, as `instr` uses it. */
uint8_t unwritten_register_state(Machine *machine, const Warp *warp, const Instr *instr, Slot slot,
                                 uint32_t lane);

/* The state for a value that a lane has shuffled from a lane that took no part. */
uint8_t unwritten_absent_lane_state(Machine *machine, const Warp *warp, const Instr *instr,
                                    uint32_t lane, uint32_t absent);

/* A word of which only some bytes were written counts as written, since a struct's padding is no
 * fault. This is what the other bytes hold. It differs from one schedule to the next, so that a
 * result which depends on it shows. */
uint8_t unwritten_garbage(Machine *machine, const Instr *instr);

/* The running lanes in which an operation's result is unwritten. It sets that result's origin, and
 * fills the unwritten sources with ones, so that the result is the same on every run. */
uint32_t unwritten_spread(Machine *machine, Warp *warp, const Instr *instr);

/* If any of `lanes` holds an unwritten value in `slot`, announces its `use` ("decides a branch"),
 * drops the warp and returns true. */
bool unwritten_use(Machine *machine, Warp *warp, const Instr *instr, Slot slot, uint32_t lanes,
                   const char *use);
