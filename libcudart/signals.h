/* What happens beside the program's calls: a crash is explained, a long launch shows how far it has
 * come, and Ctrl-C prints what has been found. A program's own signal handlers take precedence. */
#pragma once

#include "runtime/native.h"

void signals_start(SimtRun *run);

/* Says which launch is running, or with NULL, that it has ended. */
void signals_watch_launch(const SimtLaunch *launch);

/* From within a call: reports, and dies of the signal that interrupted the program. */
_Noreturn void signals_end_interrupted(void);
