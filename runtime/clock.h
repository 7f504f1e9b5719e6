/* A vector clock over streams. It has one count for each stream's slot: how many pieces of that
 * stream's work are known to be over. It also has the time by which they all are, so that whoever
 * waits for some work takes on its time too. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Time is kept in two ways: in predicted seconds, and as if a copy between the host and the device
 * took as long as it has bytes while all other work took no time. */
typedef enum { TIME_SECONDS, TIME_COPIED_BYTES, TIME_SCALE_COUNT } TimeScale;

typedef struct {
    GArray *counts; /* of uint32_t */
    double time[TIME_SCALE_COUNT];
} Clock;

Clock *clock_new(void);
void clock_free(Clock *clock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clock, clock_free)

uint32_t clock_count(const Clock *clock, uint32_t slot);
void clock_raise(Clock *clock, uint32_t slot, uint32_t count);

/* Makes `clock` know all that `other` does. */
void clock_join(Clock *clock, const Clock *other);
void clock_copy(Clock *clock, const Clock *other);

/* Whether it knows of all the work that `other` does. */
bool clock_covers(const Clock *clock, const Clock *other);
