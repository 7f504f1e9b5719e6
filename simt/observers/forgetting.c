/* Clears a block's shared memory whenever some of its threads synchronise, so that no value can
 * pass from one thread to another through it. */
#include "simt/observers/observers.h"

#include <string.h>

static void forget(const Observer *observer)
{
    if (observer->machine->shared_bytes)
        memset(observer->machine->shared_data, 0, observer->machine->shared_bytes);
}

static void on_barrier(Observer *observer, G_GNUC_UNUSED const Barrier *barrier)
{
    forget(observer);
}

static void on_warp_sync(Observer *observer, G_GNUC_UNUSED const Warp *warp,
                         G_GNUC_UNUSED uint32_t lanes)
{
    forget(observer);
}

static void on_fence(Observer *observer, G_GNUC_UNUSED const Warp *warp,
                     G_GNUC_UNUSED const Instr *instr)
{
    forget(observer);
}

static void on_mbarrier(Observer *observer, G_GNUC_UNUSED const Warp *warp,
                        G_GNUC_UNUSED uint32_t lanes, G_GNUC_UNUSED uint32_t address,
                        MbarrierEvent event)
{
    if (event == MBARRIER_COMPLETED)
        forget(observer);
}

void forgetting_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .barrier_release = on_barrier,
        .warp_sync = on_warp_sync,
        .fence = on_fence,
        .mbarrier = on_mbarrier,
    };
    machine_attach(machine, &ops, sizeof(Observer));
}
