/* Stops a check that takes too many seconds, by raising a flag that the interpreter polls. Budgets
 * of instructions should stop it first. Time spent waiting for a busy machine does not count. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define WATCHDOG_SECONDS 60

typedef struct Watchdog Watchdog;

/* The flag also follows `cancel`, which may be NULL. */
Watchdog *watchdog_start(double seconds, const gint *cancel);
void watchdog_free(Watchdog *watchdog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watchdog, watchdog_free)

const gint *watchdog_flag(const Watchdog *watchdog);
bool watchdog_barked(const Watchdog *watchdog);
