/* The launches that a device refuses. */
#pragma once

#include "simt/run.h"

/* False, with a bad_launch finding and the run stopped, if the device would refuse it. */
bool launch_limits_check(SimtRun *run, const SimtStep *step);
