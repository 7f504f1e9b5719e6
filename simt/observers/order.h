/* Which accesses happen before which. The race check asks; this observer keeps track.
 *
 * The serial pass runs on one thread, so one clock serves: it ticks at each synchronisation, and an
 * access is stamped with its thread and the time. A thread is ordered after the accesses that its
 * block made before the latest barrier, those its warp made before a __syncwarp, and those it has
 * come to know of through a named barrier or an mbarrier.
 *
 * Otherwise only a release that an acquire observes orders two threads. A fence makes ready what
 * its thread is ordered after, and orders nothing by itself. An atomic or volatile write then
 * publishes that at its address, and such a read there acquires it. What a block-scope fence made
 * ready is published only to its own block.
 *
 * A read that names a memory order, as cuda::atomic's do, acquires only if that order does or a
 * fence follows. atomicAdd and volatile reads name none, and CUDA's own examples put no fence after
 * them, so they acquire at once. */
#pragma once

#include "simt/machine/machine.h"

typedef struct Order Order;

/* What has been published to all the blocks of a launch, by address. */
GHashTable *order_table_new(void);

/* The machine owns the result. */
Order *order_attach(Machine *machine, GHashTable *published);

/* When the block began, or last passed a barrier as a whole. */
uint32_t order_block_time(const Order *order);

/* What one lane's atomic or volatile write, and its read, do at an address. */
void order_publish(Order *order, const Warp *warp, const Access *access, uint64_t address);
void order_acquire(Order *order, const Warp *warp, const Access *access, uint64_t address);

/* Whether the access that another `thread` made at `time` is ordered before this lane. */
bool order_precedes(const Order *order, const Warp *warp, uint32_t lane, uint32_t thread,
                    uint32_t time);

/* The copies that an mbarrier tracks count as the writes of a thread of this number, which only
 * those who wait at that mbarrier come to know of. */
enum { ORDER_FIRST_COPIER = 1 << 30 };

static inline uint32_t order_copier(uint32_t mbarrier)
{
    return ORDER_FIRST_COPIER + mbarrier / 8;
}
