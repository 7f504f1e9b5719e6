/* The warp machine: it runs the blocks of one launch, one block at a time.
 *
 * A block is a few warps, and a warp is 32 lanes that run each instruction together under a mask.
 * step_simd.c is the inner loop that does so, paths.h says which lanes run after a branch has split
 * them, and block.c gives the warps their turns. Memory is reached only through access.h, which
 * enforces the bounds. All other checking and counting is left to observers; see observer.h.
 *
 * A machine belongs to one of a launch's two passes, which simt/launch.c explains. In the parallel
 * pass there is a machine for each core, and it abandons the launch at anything that cannot be
 * undone or that would have to be reported. In the serial pass there is one for each block that is
 * resident, and they take turns on one thread. */
#pragma once

#include "simt/machine/observer.h"
#include "simt/machine/paths.h"
#include "simt/run.h"

/* The most that any one warp, block or address of a launch has seen. */
typedef struct {
    uint64_t warp_instructions, warp_read_bytes, block_read_bytes, block_write_bytes, block_atomics;
    uint64_t address_atomics; /* on any one word */
} Peaks;

/* What the machines of one launch share. */
typedef struct {
    SimtRun *run;
    const Code *code;
    SimtLaunch step;
    uint32_t index, n_threads, n_warps;
    uint64_t n_blocks;
    uint32_t warp_allowance; /* what each warp may spend before it draws on the budget */
    uint64_t grid_barrier;   /* of a cooperative launch: the address of what grid.sync() uses */
    uint32_t n_waiting; /* blocks, when they fill the GPU and keep the others from starting; or 0 */
    Peaks peaks;        /* as far as the counters have been told */
    GHashTable
        *atomics; /* the counters' table from an Array to the atomics on each word; or NULL */
    GHashTable *touched;   /* as launch_execute describes it; or NULL */
    SimtSchedule schedule; /* of the serial pass: the run's, if the order of threads can show */
    bool is_host;
    bool is_traced;            /* work that goes lane by lane is then not charged for */
    _Atomic bool is_abandoned; /* by the parallel pass */
    _Atomic bool ran_out;      /* of instructions, in a parallel pass on several cores */
} Launch;

/* A poll that a warp has made: where it looked, and the machine's progress then. */
typedef struct {
    const Instr *instr;
    uint64_t address, progress;
    uint32_t count; /* of polls since there was progress */
} PollMark;

struct Warp {
    Lanes *reg;      /* indexed by Slot */
    uint32_t *unset; /* per slot: the lanes that hold an unwritten value */
    uint8_t *origin; /* per slot: those lanes' state */
    uint32_t index;
    uint32_t present;       /* the lanes that it was launched with */
    int64_t fuel, turn_end; /* the turn ends at a backward jump once `fuel` is under `turn_end` */
    uint64_t clock;         /* instructions run in earlier turns */
    uint32_t loop_line;     /* of the latest backward jump */
    uint32_t n_polls;       /* looks at memory that another thread must change */
    const Instr *poll;      /* the latest */
    PollMark mark;
    uint32_t n_idle_turns;  /* in a row, spent polling while nothing changed */
    bool is_spinning;       /* the latest poll only repeated the marked one */
    bool is_preempted;      /* its turn has ended in the middle of the running path */
    uint64_t progress_seen; /* the machine's, when the latest turn ended */
    Paths paths;
    GArray *copies;                  /* pending cp.async */
    uint32_t copy_groups[WARP_SIZE]; /* how many groups of copies each lane has committed */
    GArray *stacks[WARP_SIZE];       /* of recursive calls */
};

enum {
    BARRIER_COUNT_LIMIT = 16,
    TURN_FUEL = 1 << 15,         /* the instructions that a warp may run in one turn */
    MAX_UNANNOUNCED = WARP_SIZE, /* enough for an access whose lanes all reach different arrays */
};

struct Barrier {
    uint32_t arrived, waiting;  /* a bit per warp */
    uint32_t expected;          /* warps, or 0 for all that are live */
    uint32_t n_threads, n_true; /* the votes, at a barrier that takes them */
    const Instr *site;          /* where the latest warp arrived */
};

/* What an address register was found to hold. */
typedef struct {
    Array *array; /* NULL if its lanes must go one by one */
    const Pattern *pattern;
    uint64_t offset;     /* of the lowest address in the array; may be out of bounds */
    uint32_t n_replaced; /* the Patterns', when `pattern` was found */
} Pointer;

typedef bool AccessFn(Machine *machine, Warp *warp, const Instr *instr, const Access *access,
                      uint32_t mask);

/* The part of the machine that is built once for each instruction set. */
typedef struct {
    /* Runs a warp's ready paths until none is left or its turn is over. */
    void (*step)(Machine *machine, Warp *warp);
    AccessFn *access;
} MachineCore;

struct Machine {
    Launch *launch;
    SimtRun *run;
    const Code *code;
    const Instr *instrs;
    const Access *accesses;
    const MachineCore *core;
    Observer *observers;
    bool is_serial; /* it runs the serial pass */
    bool is_stopped;
    bool announces_instructions; /* an observer sets it, before the first block */
    bool is_alone;               /* no other machine works on this launch */
    bool is_doomed;              /* a warp could not go on; the run ends with this block */
    bool trusts_states;          /* it takes all of shared memory to be written */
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
    uint32_t
        n_global_polls;  /* since the block last made way; they suggest that it waits for another */
    uint32_t shuffle;    /* the state of SCHEDULE_SHUFFLED's fixed sequence */
    int64_t unpaid;      /* negative while the block has some of its allowance left */
    int64_t surcharge;   /* for the slow work of this turn */
    uint64_t block_cost; /* paid so far */
    Patterns patterns;
    Pointer *pointers; /* by an Access's pattern number */
    uint32_t n_unannounced;
    WarpAccess unannounced[MAX_UNANNOUNCED];
};

Launch launch_of(SimtRun *run, SimtLaunch step, CodeKind kind);

/* Allocates what Launch.grid_barrier points at; 0 unless the launch is cooperative. */
uint64_t launch_grid_barrier(SimtRun *run, const SimtLaunch *step);

/* The bytes of registers and local memory that a machine needs. */
uint64_t machine_size(const Launch *launch);
Machine *machine_new(Launch *launch, bool is_serial);

/* Finishes the observers too. */
void machine_free(Machine *machine);

/* The next of a fixed sequence of numbers that look random. */
static inline uint32_t schedule_next(uint32_t *state)
{
    uint32_t bits = *state += 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

typedef enum {
    BLOCK_FINISHED, /* or the machine has stopped */
    BLOCK_WAITS,    /* it keeps looking at global memory, so other blocks should run first */
    BLOCK_YIELDS,   /* the schedule interleaves blocks, and this one has had its turn */
} BlockState;

void machine_start_block(Machine *machine, uint64_t block);

/* In the parallel pass, this always finishes the block. */
BlockState machine_run(Machine *machine);

/* True in the serial pass. In the parallel pass, abandons the launch and stops the machine. */
bool machine_require_serial(Machine *machine);

/* Charges the budget for work that takes the interpreter longer than an instruction does. */
static inline void machine_charge(Machine *machine, uint32_t cost)
{
    machine->surcharge += cost;
}

/* Notes what follows from a write to shared or global memory in the serial pass. */
static inline void machine_note_write(Machine *machine, const WarpAccess *part)
{
    machine->progress += part->changed != 0;
    array_note_store(part->array, part->instr->line);
}

/* Reports an error and stops. */
void machine_fault(Machine *machine, Verdict kind, uint32_t line, const char *advice,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Ends a warp that cannot go on. The block's other warps run on, as they may show the cause. */
void machine_drop_warp(Machine *machine, Warp *warp);

/* "thread (3, 1) of block (0, 2)", or "the launcher". `thread` is as from machine_thread. */
char *machine_describe_thread(const Machine *machine, uint64_t thread);
char *machine_describe_lane(const Machine *machine, const Warp *warp, uint32_t lane);

/* A thread's number within the launch, each block taking whole warps. */
static inline uint32_t machine_thread(const Machine *machine, const Warp *warp, uint32_t lane)
{
    return ((uint32_t)machine->block * machine->launch->n_warps + warp->index) * WARP_SIZE + lane;
}

/* The array of any space that an address was derived from, or NULL. */
Array *machine_array_at(const Machine *machine, uint64_t address);

/* The instructions that the warp has run. */
static inline uint64_t warp_clock(const Warp *warp)
{
    return warp->clock + (uint64_t)(TURN_FUEL - warp->fuel);
}

/* Notes a look at an address that only another thread can change. Enough of them end the turn. */
void machine_poll(Machine *machine, Warp *warp, const Instr *instr, uint64_t address);
enum { POLLS_PER_TURN = 64 };

/* Under a schedule that interleaves finely, ends the warp's turn after this instruction. */
void machine_preempt(const Machine *machine, Warp *warp);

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
