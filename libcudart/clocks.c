#include "libcudart/clocks.h"

#include "libcudart/process.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

#define NANO INT64_C(1000000000)

/* All are nanoseconds. Other threads read them while one makes a call. */
static struct {
    int64_t origin, resumed_at;
    int64_t cpu_at_pause;
    _Atomic int64_t paused_at;  /* by the machine's clock; 0 while they run */
    _Atomic int64_t offset;     /* from the machine's clocks to the program's */
    _Atomic int64_t cpu_offset; /* the same, for the time that the process has used */
    _Atomic bool was_read, was_ever_read;
} clocks;

/* Set on the thread that is making a call, whose readings are our own. */
static _Thread_local bool is_in_call;

static int read_real(clockid_t id, struct timespec *time)
{
    static int (*_Atomic real)(clockid_t, struct timespec *);
    if (!real)
        real = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    return real(id, time);
}

static int64_t real_nanoseconds(clockid_t id)
{
    struct timespec time = { 0 };
    read_real(id, &time);
    return time.tv_sec * NANO + time.tv_nsec;
}

double clocks_real_seconds(void)
{
    return (double)real_nanoseconds(CLOCK_MONOTONIC) / NANO;
}

double clocks_pause(bool *were_read)
{
    const int64_t now = real_nanoseconds(CLOCK_MONOTONIC);
    if (!clocks.origin)
        clocks.origin = clocks.resumed_at = now;
    is_in_call = true;
    clocks.paused_at = now;
    clocks.cpu_at_pause = real_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    *were_read = atomic_exchange(&clocks.was_read, false);
    return (double)(now - clocks.resumed_at) / NANO;
}

/* CUDA spins while it waits, so a wait counts as the process's own time too. */
void clocks_resume(double seconds)
{
    const int64_t shown = clocks.origin + (int64_t)(seconds * NANO);
    const int64_t waited = MAX(shown - (clocks.paused_at + clocks.offset), 0);
    clocks.cpu_offset +=
        waited - (real_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - clocks.cpu_at_pause);
    clocks.resumed_at = real_nanoseconds(CLOCK_MONOTONIC);
    clocks.offset = shown - clocks.resumed_at;
    clocks.paused_at = 0;
    is_in_call = false;
}

bool clocks_were_read(void)
{
    return clocks.was_ever_read;
}

void clocks_note_read(void)
{
    clocks.was_ever_read = true;
}

static int64_t shown_nanoseconds(clockid_t id)
{
    const int64_t paused_at = clocks.paused_at, real = real_nanoseconds(id);
    if (id == CLOCK_PROCESS_CPUTIME_ID)
        return (paused_at ? clocks.cpu_at_pause : real) + clocks.cpu_offset;
    return real + clocks.offset - (paused_at ? real_nanoseconds(CLOCK_MONOTONIC) - paused_at : 0);
}

static int64_t read_shown(clockid_t id)
{
    if (is_in_call)
        return real_nanoseconds(id);
    /* GLib reads the time too, before the first call and on the interpreter's threads. */
    if (clocks.origin && !clocks.paused_at)
        clocks.was_read = clocks.was_ever_read = true;
    return shown_nanoseconds(id);
}

#define REPLACES __attribute__((visibility("default")))

REPLACES int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (clock_id < 0 || clock_id > CLOCK_BOOTTIME || clock_id == CLOCK_THREAD_CPUTIME_ID)
        return read_real(clock_id, tp);
    const int64_t now = read_shown(clock_id);
    *tp = (struct timespec){ now / NANO, now % NANO };
    return 0;
}

REPLACES int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    const int64_t now = read_shown(CLOCK_REALTIME);
    *tv = (struct timeval){ now / NANO, now % NANO / 1000 };
    if (tz)
        *(struct timezone *)tz = (struct timezone){ 0 };
    return 0;
}

REPLACES int timespec_get(struct timespec *ts, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, ts) == 0 ? base : 0;
}

REPLACES clock_t clock(void)
{
    return read_shown(CLOCK_PROCESS_CPUTIME_ID) / (NANO / CLOCKS_PER_SEC);
}

/* It is mostly read to seed a generator, which is not timing anything. */
REPLACES time_t time(time_t *timer)
{
    const time_t now = shown_nanoseconds(CLOCK_REALTIME) / NANO;
    if (timer)
        *timer = now;
    return now;
}
