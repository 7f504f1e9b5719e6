/* Which earlier launches may still be running when another starts.
 *
 * Launches on different streams overlap if nothing lies between them. Any wait, copy, set, free or
 * launch on the default stream is taken to order all streams, so a race may be missed here but is
 * never invented. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { STREAMS_REMEMBERED = 64 }; /* launches */

typedef struct {
    uint64_t stream;
    uint32_t start_time;
} StreamLaunch;

typedef struct {
    uint32_t n_created, n_launches;
    uint32_t n_waits; /* joins, which the launcher is taken to wait for too */
    StreamLaunch launches[STREAMS_REMEMBERED]; /* since the latest join, the running one last */
} Streams;

uint64_t streams_create(Streams *streams);
void streams_join(Streams *streams);

/* Notes a launch that starts after `time` on the race check's clock. True if it may overlap with
 * another, so that its accesses must be remembered. */
bool streams_launch(Streams *streams, uint64_t stream, uint32_t time);

/* Whether an earlier launch's access, made at `time`, may overlap with the running launch. */
bool streams_overlap(const Streams *streams, uint32_t time);
