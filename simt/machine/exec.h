/* The handlers of the operations that the inner loop does not do itself. */
#pragma once

#include "simt/host.h"
#include "simt/isa.h"
#include "simt/machine/machine.h"

extern const MachineCore ISA_EACH(machine_core);

/* Acts for the running path, whose pc is already past `instr`. It may park or end the path. */
typedef void ExecFn(Machine *machine, Warp *warp, const Instr *instr);

/* The lanes that meet at a collective, which need not all be at the same instruction. */
typedef struct {
    uint32_t mask;
    const Instr *instr[WARP_SIZE];
} Meeting;

typedef void MeetFn(Machine *machine, Warp *warp, const Meeting *meeting);

#define AS_PROTOTYPE(id, handler) ExecFn handler;
HANDLED_OPS(AS_PROTOTYPE)
#undef AS_PROTOTYPE
#define AS_PROTOTYPE(id, handler) MeetFn handler;
COLLECTIVE_OPS(AS_PROTOTYPE)
#undef AS_PROTOTYPE

ExecFn exec_collective;

/* Readies the warps and the shared memory. */
void machine_enter_block(Machine *machine, uint64_t block);

/* Runs a warp until it waits, or has run `length` instructions, which is at most TURN_FUEL. */
void machine_run_turn(Machine *machine, Warp *warp, uint32_t length);

/* Runs a collective whose lanes arrived separately. False if none is complete. */
bool collective_complete(Machine *machine, Warp *warp);

/* Called when all of a warp's live lanes are at a barrier, and after a warp has exited. */
void barrier_arrive(Machine *machine, Warp *warp);
void barrier_recheck(Machine *machine);

/* Report lanes or warps that would wait for ever. */
void collective_report_stuck(Machine *machine, const Warp *warp);
void barrier_report_stuck(Machine *machine);
void barrier_report_mismatch(Machine *machine, const Warp *a, const Path *at_a, const Warp *b,
                             const Path *at_b);

/* Completes the pending cp.async copies of `lanes`. */
void async_complete(Machine *machine, Warp *warp, uint32_t lanes);

/* Tells the SimtHost of an access by the host's thread. False if it may not be made. */
bool host_note_access(Machine *machine, const SimtHostAccess *access);

/* The lane that a shuffle reads from, or -1 if that is outside this lane's segment. */
static inline int32_t shuffle_source(ShuffleMode mode, int32_t lane, uint32_t b, uint32_t c)
{
    const int32_t offset = (int32_t)(b & 31);
    const int32_t segment = (int32_t)(c >> 8 & 31);
    const int32_t limit = (lane & segment) | ((int32_t)(c & 31) & ~segment);
    if (mode == SHUFFLE_UP)
        return lane - offset >= limit ? lane - offset : -1;
    const int32_t source = mode == SHUFFLE_DOWN        ? lane + offset
                           : mode == SHUFFLE_BUTTERFLY ? lane ^ offset
                                                       : (lane & segment) | (offset & ~segment);
    return source <= limit ? source : -1;
}
