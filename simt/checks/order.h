/* Which accesses happen before which, in the careful pass.
 *
 * That pass runs on one thread, so one clock serves: it ticks at each synchronisation, and an
 * access is stamped with its thread and the time. A thread is ordered after the accesses that its
 * block made before the latest barrier, those its warp made before a __syncwarp, and those it has
 * come to know of through a named barrier, an mbarrier, or a fence and an atomic. */
#pragma once

#include "simt/alu/alu.h"

#include <glib.h>

typedef struct Machine Machine;
typedef struct Warp Warp;

/* Ranges of threads, each with the time before which its accesses are known. NULL is empty. */
typedef GArray Known;
void known_clear(Known **known);
void known_join(Known **into, const Known *from);

typedef struct {
    uint32_t time;                     /* of the latest __syncwarp of all live lanes */
    uint32_t (*lane_times)[WARP_SIZE]; /* [knower][known], after a partial one; or NULL */
    Known *known;
    Known *fenced; /* what the latest fence made ready to publish */
} WarpOrder;

typedef struct {
    uint32_t block_time;
    GHashTable *published; /* an address, to what is Known by whoever reads it atomically */
} Order;

void order_init(Order *order);
void order_clear(Order *order);
void warp_order_clear(WarpOrder *order);

void order_enter_block(Machine *machine);
void order_block_barrier(Machine *machine);
void order_warp_sync(Machine *machine, Warp *warp, uint32_t lanes);

/* Adds all that is ordered before `lanes` to `into`. */
void order_release(Machine *machine, const Warp *warp, uint32_t lanes, Known **into);

/* What an atomic or volatile write, and such a read, do at an address. */
void order_publish(Machine *machine, const Warp *warp, uint64_t address);
void order_acquire(Machine *machine, Warp *warp, uint64_t address);

/* Whether the access that another `thread` made at `time` is ordered before this lane. */
bool order_precedes(const Machine *machine, const Warp *warp, uint32_t lane, uint32_t thread,
                    uint32_t time);
