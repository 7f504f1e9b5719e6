/* How anything watches the machine.
 *
 * The machine runs a program and says what it does. It does not know who listens: the race check,
 * the counters and a trace are all observers, and live in simt/observers/. An observer is a struct
 * that begins with an Observer and holds its own state after it. It is attached to one machine and
 * is called only on that machine's thread. It may read anything in the machine, report findings,
 * charge the instruction budget and stop the machine, but it never changes what a kernel computes.
 */
#pragma once

#include "simt/decode/code.h"
#include "simt/machine/pattern.h"
#include "simt/simt.h"

typedef struct Machine Machine;
typedef struct Warp Warp;
typedef struct Barrier Barrier;
typedef struct Observer Observer;

/* What some lanes of a warp did to one array with one instruction. An instruction whose lanes reach
 * several arrays makes several of these in a row. */
typedef struct {
    const Instr *instr;
    const Access *access;
    Array *array;
    const Pattern *pattern; /* the lanes that take part, and where each lies */
    uint64_t offset;        /* of the lowest address, in the array */
    uint32_t changed;       /* of a write in the serial pass: the lanes that stored something new */
} WarpAccess;

static inline uint64_t access_lane_offset(const WarpAccess *part, uint32_t lane)
{
    return part->offset + (part->pattern->delta.lane[lane] - (uint32_t)part->pattern->low);
}

/* A lane has just picked up a value that nothing ever wrote. */
typedef struct {
    enum { UNWRITTEN_REGISTER, UNWRITTEN_MEMORY, UNWRITTEN_SHUFFLE } kind;
    const Warp *warp;
    const Instr *instr;
    uint32_t lane;
    const Array *array; /* of UNWRITTEN_MEMORY */
    uint32_t where;     /* the offset in that array, or the absent lane that was shuffled from */
} UnwrittenRead;

typedef enum {
    MBARRIER_CREATED,
    MBARRIER_ARRIVED,
    MBARRIER_COMPLETED, /* the last arrival ended a phase */
    MBARRIER_PASSED,    /* the lanes saw that a phase had ended */
} MbarrierEvent;

/* Any callback may be NULL. The lanes that act are warp->paths.mask unless they are
 * given. Pointers last only as long as the call. */
typedef struct {
    void (*block_start)(Observer *observer);

    /* The lanes come to a source line. Only code decoded with its lines says so. */
    void (*line)(Observer *observer, const Warp *warp, const Instr *instr);

    /* The lanes are about to run an instruction. Only a machine that `announces_instructions`
     * says so, since it is several times slower. */
    void (*instruction)(Observer *observer, const Warp *warp, const Instr *instr);

    /* The lanes have run a segment, which `end` ends. At a branch, `taken` has those that jump. */
    void (*segment)(Observer *observer, const Warp *warp, const Instr *end, uint32_t taken);

    /* In the parallel pass, the lanes are about to touch writable global memory, which another
     * core may be touching too. They go ahead unless the machine is stopped here. */
    void (*claim)(Observer *observer, const Warp *warp, const WarpAccess *part);

    /* Accesses that the warp has made, in order. A call for each would slow the machine
     * down, so they are saved up, but they always arrive before any later event. The parts of an
     * access that went by lanes, or to several arrays, come in a call of their own. */
    void (*accesses)(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t count);

    /* In a run that overlooks such faults, a lane's access has fallen outside the array that its
     * address was derived from, and has been dropped. */
    void (*overrun)(Observer *observer, const Warp *warp, uint32_t lane, const Instr *instr,
                    const Access *access, const Array *array, int64_t offset);

    /* A cp.async to these bytes has been waited for: at the mbarrier with this address, or if that
     * is 0, by its own thread. */
    void (*copy_done)(Observer *observer, Array *array, uint32_t offset, uint32_t size,
                      uint32_t mbarrier);

    void (*fence)(Observer *observer, const Warp *warp, const Instr *instr);
    void (*warp_sync)(Observer *observer, const Warp *warp, uint32_t lanes);

    /* Some lanes reach a block barrier; the whole warp has arrived; the barrier lets go. */
    void (*barrier_reach)(Observer *observer, const Warp *warp, const Instr *instr);
    void (*barrier_arrive)(Observer *observer, const Warp *warp, const Barrier *barrier);
    void (*barrier_release)(Observer *observer, const Barrier *barrier);

    void (*mbarrier)(Observer *observer, const Warp *warp, uint32_t lanes, uint32_t address,
                     MbarrierEvent event);

    /* The observer may set `state` to a tag of its own, from STATE_FIRST_ORIGIN up. The machine
     * carries the tag with the value, and gives it back when the value is stored, or when it is
     * put to a `use` such as "decides a branch". */
    void (*unwritten_read)(Observer *observer, const UnwrittenRead *read, uint8_t *state);
    void (*unwritten_store)(Observer *observer, const Instr *instr, const Array *array,
                            uint8_t state);
    void (*unwritten_use)(Observer *observer, const Instr *instr, uint8_t state, const char *use);

    /* The machine has run its last block. This is called on the thread that made the launch, and
     * frees what the observer holds. If the launch is abandoned, what was seen must be dropped. */
    void (*finish)(Observer *observer);
} ObserverOps;

struct Observer {
    const ObserverOps *ops;
    Machine *machine;
    Observer *next;
};

/* Follows a whole run with observers of its own, as SimtOptions.watcher. Every launch of that run
 * is made on one thread, even one that repeats earlier work, from code that keeps its source
 * variables. */
struct SimtTransfer;
struct SimtWatcher {
    /* Called for each machine of a kernel, after the checks have been attached. */
    void (*attach)(SimtWatcher *watcher, Machine *machine);
    /* Called before each copy or set that the host asks for; may be NULL. */
    void (*transfer)(SimtWatcher *watcher, const struct SimtTransfer *transfer);
};

/* Adds a zeroed observer of `size` bytes after the machine's others. The machine frees it. */
void *machine_attach(Machine *machine, const ObserverOps *ops, size_t size);

/* For the machine: NOTIFY(machine, fence, warp, instr) calls every observer's `fence`. */
#define NOTIFY(machine, event, ...)                                                      \
    for (Observer *observer = (machine)->observers; observer; observer = observer->next) \
        if (observer->ops->event)                                                        \
    observer->ops->event(observer, ##__VA_ARGS__)
