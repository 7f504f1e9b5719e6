/* Which accesses happen before which. The race check asks; this observer keeps track.
 *
 * The serial pass runs on one thread, so one clock serves: it ticks at each synchronisation, and an
 * access is stamped with its thread and the time. A thread is ordered after the accesses that its
 * block made before the latest barrier, those its warp made before a __syncwarp, and those it has
 * come to know of through a named barrier, an mbarrier, or a fence and an atomic. */
#pragma once

#include "simt/machine/machine.h"

typedef struct Order Order;

/* The machine owns it. */
Order *order_attach(Machine *machine);

/* When the block began, or last passed a barrier as a whole. */
uint32_t order_block_time(const Order *order);

/* A release is a fence and then a write. */
void order_fence(Order *order, const Warp *warp);
bool order_has_fenced(const Order *order, const Warp *warp);

/* What an atomic or volatile write, and such a read, do at an address. */
void order_publish(Order *order, const Warp *warp, uint64_t address);
void order_acquire(Order *order, const Warp *warp, uint64_t address);

/* Whether the access that another `thread` made at `time` is ordered before this lane. */
bool order_precedes(const Order *order, const Warp *warp, uint32_t lane, uint32_t thread,
                    uint32_t time);
