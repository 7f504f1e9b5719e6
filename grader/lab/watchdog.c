#include "grader/lab/watchdog.h"

#include <time.h>

enum { POLL_MICROSECONDS = 20000 };

struct Watchdog {
    GThread *thread;
    GMutex lock;
    GCond released;
    bool is_released;
    double seconds;
    const gint *cancel;
    gint flag;
};

static double clock_seconds(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static gpointer watch(gpointer data)
{
    Watchdog *watchdog = data;
    const double deadline = clock_seconds(CLOCK_MONOTONIC) + watchdog->seconds;
    /* The rest of the time is for the compilers, which are other processes. */
    const double cpu_deadline = clock_seconds(CLOCK_PROCESS_CPUTIME_ID) + watchdog->seconds * 2 / 3;
    g_mutex_lock(&watchdog->lock);
    while (!watchdog->is_released) {
        if ((watchdog->cancel && g_atomic_int_get(watchdog->cancel)) ||
            (clock_seconds(CLOCK_MONOTONIC) > deadline &&
             clock_seconds(CLOCK_PROCESS_CPUTIME_ID) > cpu_deadline))
            g_atomic_int_set(&watchdog->flag, 1);
        g_cond_wait_until(&watchdog->released, &watchdog->lock,
                          g_get_monotonic_time() + POLL_MICROSECONDS);
    }
    g_mutex_unlock(&watchdog->lock);
    return NULL;
}

Watchdog *watchdog_start(double seconds, const gint *cancel)
{
    Watchdog *watchdog = g_new0(Watchdog, 1);
    g_mutex_init(&watchdog->lock);
    g_cond_init(&watchdog->released);
    watchdog->seconds = seconds;
    watchdog->cancel = cancel;
    watchdog->thread = g_thread_new("watchdog", watch, watchdog);
    return watchdog;
}

void watchdog_free(Watchdog *watchdog)
{
    if (!watchdog)
        return;
    g_mutex_lock(&watchdog->lock);
    watchdog->is_released = true;
    g_cond_signal(&watchdog->released);
    g_mutex_unlock(&watchdog->lock);
    g_thread_join(watchdog->thread);
    g_cond_clear(&watchdog->released);
    g_mutex_clear(&watchdog->lock);
    g_free(watchdog);
}

const gint *watchdog_flag(const Watchdog *watchdog)
{
    return &watchdog->flag;
}

bool watchdog_barked(const Watchdog *watchdog)
{
    return g_atomic_int_get(&watchdog->flag);
}
