/* The device that a check pretends to run on. */
#pragma once

#include "answers/device.h"
#include "grader/lab/spec/lab.h"
#include "simt/simt.h"

/* The chosen device, or the lab's own for NULL. Fails for one that cannot run the lab. */
const Device *lab_device(const Lab *lab, const Device *chosen, GError **error);

/* Limits on launches, memory and output; the caller adds the budget. */
SimtOptions device_run_options(const Device *device);
