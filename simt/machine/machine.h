/* The machine that runs one block at a time.
 *
 * A launch is first tried in a quick pass, with a machine per core. That pass only proves that
 * there is nothing to report: on meeting a fault, an unwritten value, an atomic, a printf or memory
 * that two threads share without a barrier, it gives up and its writes are undone. The careful pass
 * then runs the blocks in order on one machine, and keeps the history needed to explain. So results
 * and findings never depend on the number of cores. */
#pragma once

#include "simt/checks/order.h"
#include "simt/checks/pattern.h"
#include "simt/checks/screen.h"
#include "simt/counters.h"
#include "simt/machine/paths.h"
#include "simt/run.h"

typedef struct {
    SimtRun *run;
    const Code *code;
    SimtLaunch step;
    uint32_t index, n_threads, n_warps;
    uint64_t n_blocks;
    uint32_t start_time, first_owner;
    uint32_t overlap_time;   /* the start of the earliest launch that may still be running */
    uint32_t warp_allowance; /* what each warp may spend before it draws on the budget */
    bool is_host;
    bool is_pure;                  /* it has run, and read only memory that no kernel can change */
    bool keeps_readers, is_serial; /* how the quick pass is tried */
    _Atomic uint64_t next_block;
    _Atomic bool is_abandoned; /* by the quick pass */
    _Atomic bool ran_out;      /* of instructions, in a quick pass on several cores */
} Launch;

/* Whether an access that an earlier launch made at `time` may happen during this one. */
bool launch_overlaps(const Launch *launch, uint32_t time);

typedef struct Warp {
    Lanes *reg;      /* indexed by Slot */
    uint32_t *unset; /* per slot: the lanes that hold an unwritten value */
    uint8_t *origin; /* per slot: those lanes' state */
    uint32_t index, present;
    int64_t fuel, turn_end; /* the turn ends at a backward jump once `fuel` is under `turn_end` */
    uint64_t clock;         /* spent in earlier turns */
    uint32_t loop_line;     /* of the latest backward jump */
    uint32_t n_polls;       /* looks at memory that another thread must change */
    const Instr *poll;      /* the latest in this turn */
    uint64_t progress_seen;
    uint64_t multiply_adds; /* since the latest block barrier */
    bool has_loaded;        /* from global memory, since then too */
    Paths paths;
    WarpOrder order;
    GArray *copies; /* pending cp.async */
    uint32_t copy_groups[WARP_SIZE];
    GArray *stacks[WARP_SIZE];              /* of recursive calls */
    uint32_t lines[WARP_SIZE], on_new_line; /* what the observer last heard */
} Warp;

enum { BARRIER_COUNT_LIMIT = 16, TURN_FUEL = 1 << 15 };

typedef struct {
    uint32_t arrived, waiting; /* a bit per warp */
    uint32_t expected;         /* warps, or 0 for all that are live */
    uint32_t n_threads, n_true;
    const Instr *site;
    Known *known;
} Barrier;

/* What an address register was found to hold. */
typedef struct {
    Array *array; /* NULL if its lanes must go one by one */
    const Pattern *pattern;
    uint64_t offset;     /* of the lowest address in the array; may be out of bounds */
    uint32_t n_replaced; /* the Patterns', when `pattern` was found */
} Pointer;

typedef void StepFn(Machine *machine, Warp *warp);

struct Machine {
    Launch *launch;
    SimtRun *run;
    const Code *code;
    const Instr *instrs;
    const Access *accesses;
    StepFn *step;
    bool is_careful, is_observed;
    bool takes_shortcuts; /* accesses may go a whole warp at a time */
    bool is_stopped;
    bool is_alone;  /* no other machine works on this launch */
    bool is_doomed; /* a warp could not go on; the run ends with this block */
    uint64_t block;
    uint32_t live_warps, blocked_warps;
    Warp *warps;
    void *slots;
    Array *shared; /* by number */
    uint32_t n_shared, shared_bytes;
    uint8_t *shared_data, *shared_state;
    Barrier barriers[BARRIER_COUNT_LIMIT];
    GHashTable *mbarriers;
    uint64_t progress; /* changes whenever a spinning thread might see something new */
    uint64_t progress_when_paid;
    int64_t unpaid;      /* negative while the block has some of its allowance left */
    uint64_t block_cost; /* paid so far */
    Order order;
    Screen screen;
    Patterns patterns;
    Pointer *pointers; /* by an Access's pattern number */
    Counts counts;
};

/* The bytes of registers and local memory that a machine needs. */
uint64_t machine_size(const Launch *launch);
Machine *machine_new(Launch *launch, bool is_careful);
void machine_free(Machine *machine);

/* Readies the warps and the shared memory; machine_run_block does this and runs the block. */
void machine_enter_block(Machine *machine, uint64_t block);
void machine_run_block(Machine *machine, uint64_t block);

/* True in the careful pass. Otherwise abandons the quick one. */
bool machine_needs_care(Machine *machine);

/* Charges the budget for work that goes lane by lane. A trace, where all of it does, is spared. */
static inline void machine_charge(Machine *machine, uint32_t cost)
{
    machine->unpaid += machine->is_observed ? 0 : cost;
}

/* At a block barrier or an exit: counts the multiply-adds that shared their phase with a load. */
void machine_end_phase(Machine *machine, Warp *warp);

/* Reports an error and stops. */
void machine_fault(Machine *machine, Verdict kind, uint32_t line, const char *advice,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Ends a warp that cannot go on. The block's other warps run on, as they may show the cause. */
void machine_drop_warp(Machine *machine, Warp *warp);

/* "thread (3, 1) of block (0, 2)", or "the launcher". `thread` is as from machine_thread. */
char *machine_describe_thread(const Machine *machine, uint32_t thread);
char *machine_describe_lane(const Machine *machine, const Warp *warp, uint32_t lane);

/* A thread's number within the launch, each block taking whole warps. */
static inline uint32_t machine_thread(const Machine *machine, const Warp *warp, uint32_t lane)
{
    return ((uint32_t)machine->block * machine->launch->n_warps + warp->index) * WARP_SIZE + lane;
}

/* The array of any space that an address was derived from, or NULL. */
Array *machine_array_at(const Machine *machine, uint64_t address);

/* Completes an event with where it happened, and tells the observer. */
void machine_announce(const Machine *machine, const Warp *warp, const Instr *instr,
                      SimtEvent event);

/* Notes a look at memory that only another thread can change; enough of them end the turn. */
void warp_poll(Warp *warp, const Instr *instr, uint32_t weight);
enum { POLLS_PER_TURN = 64 };

/* One lane's value of one or two words. */
static inline uint64_t warp_get(const Warp *warp, Slot slot, uint32_t words, uint32_t lane)
{
    const uint64_t high = words == 2 ? warp->reg[slot + 1].lane[lane] : 0;
    return high << 32 | warp->reg[slot].lane[lane];
}

static inline uint8_t warp_state(const Warp *warp, Slot slot, uint32_t lane)
{
    return warp->unset[slot] >> lane & 1 ? warp->origin[slot] : STATE_WRITTEN;
}

static inline void warp_put_word(Warp *warp, Slot slot, uint32_t lane, uint32_t word, uint8_t state)
{
    warp->reg[slot].lane[lane] = word;
    warp->unset[slot] &= ~(1U << lane);
    if (state != STATE_WRITTEN) {
        warp->unset[slot] |= 1U << lane;
        warp->origin[slot] = state;
    }
}

static inline void warp_put(Warp *warp, Slot slot, uint32_t words, uint32_t lane, uint64_t value)
{
    for (uint32_t w = 0; w < words; w++)
        warp_put_word(warp, slot + (Slot)w, lane, (uint32_t)(value >> 32 * w), STATE_WRITTEN);
}
