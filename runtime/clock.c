#include "runtime/clock.h"

Clock *clock_new(void)
{
    Clock *clock = g_new(Clock, 1);
    *clock = (Clock){ .counts = g_array_new(FALSE, TRUE, sizeof(uint32_t)) };
    return clock;
}

void clock_free(Clock *clock)
{
    g_array_unref(clock->counts);
    g_free(clock);
}

uint32_t clock_count(const Clock *clock, uint32_t slot)
{
    return slot < clock->counts->len ? g_array_index(clock->counts, uint32_t, slot) : 0;
}

void clock_raise(Clock *clock, uint32_t slot, uint32_t count)
{
    if (count <= clock_count(clock, slot))
        return;
    g_array_set_size(clock->counts, MAX(clock->counts->len, slot + 1));
    g_array_index(clock->counts, uint32_t, slot) = count;
}

void clock_join(Clock *clock, const Clock *other)
{
    for (guint slot = other->counts->len; slot-- > 0;)
        clock_raise(clock, slot, clock_count(other, slot));
    for (TimeScale scale = 0; scale < TIME_SCALE_COUNT; scale++)
        clock->time[scale] = MAX(clock->time[scale], other->time[scale]);
}

void clock_copy(Clock *clock, const Clock *other)
{
    *clock = (Clock){ .counts = g_array_set_size(clock->counts, 0) };
    clock_join(clock, other);
}

bool clock_covers(const Clock *clock, const Clock *other)
{
    for (guint slot = 0; slot < other->counts->len; slot++)
        if (clock_count(clock, slot) < clock_count(other, slot))
            return false;
    return true;
}
