/* Runs a launcher, or a kernel's grid. */
#pragma once

#include "simt/run.h"

/* `parameters` are packed as program_parameter_offset says. */
void launch_host(SimtRun *run, const SimtFunction *launcher, const uint8_t *parameters);

/* Checks the launch against the device, adds it to the plan and runs it. `parameter_states` goes
 * with step.bytes, and may be NULL. */
void launch_kernel(SimtRun *run, SimtStep step, const uint8_t *parameter_states);
