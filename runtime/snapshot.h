/* One launch of a native program, with all of the device's memory as that launch found it, in a
 * file. Another process can then make the launch again, to profile it or to step through it. */
#pragma once

#include "runtime/native.h"

enum { SNAPSHOT_MAX_BYTES = 512 << 20 }; /* of device memory */

typedef struct {
    GVariant *saved;
    const char *kernel; /* its mangled name */
    SimtLaunch launch;  /* without its kernel. `first_block` is that of a fault, if it had one. */
    const char **texts; /* the PTX of each file of its module, NULL-terminated */
    TimingResources resources;
} Snapshot;

/* False if there is too much memory, or the file cannot be written. */
bool snapshot_save(const char *path, const SimtRun *run, const SimtLaunch *launch,
                   const char *const *texts, TimingResources resources);

Snapshot *snapshot_load(const char *path, GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* A runtime whose device holds that memory. `program` is made of the snapshot's `texts`. The device
 * is ready to launch its kernels, or if `twin` is not NULL, those of that -G build. */
Runtime *snapshot_restore(const Snapshot *snapshot, const SimtOptions *options,
                          SimtProgram *program, SimtProgram *twin);
