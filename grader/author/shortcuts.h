/* Tries the cheap ways to meet a lab's goals, so that its author hears of them before a student
 * finds them: handing in the reference, leaving all the work to one thread, and hiding a slow
 * kernel behind a decoy. */
#pragma once

#include "grader/lab/spec/lab.h"

/* Appends to `found` a string to g_free for each way that works. FALSE only when we could not do
 * the work. */
gboolean shortcuts_find(const Lab *lab, GPtrArray *found, GError **error);
