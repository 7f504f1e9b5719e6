/* Whether a lane may touch an address. */
#pragma once

#include "simt/machine/machine.h"

typedef struct {
    const Instr *instr;
    uint32_t lane;
    const char *verb; /* "reads" */
    uint64_t address, size;
    uint32_t alignment, element_size;
    bool is_for_runtime; /* a copy or a set, which reaches both host and device memory */
} Reach;

/* The array that holds all of it. Otherwise reports the fault, stops the machine and gives NULL. */
Array *bounds_check(Machine *machine, const Warp *warp, const Reach *reach);

/* Reports a write to an input. The run goes on. */
void bounds_report_input(Machine *machine, const Warp *warp, const Reach *reach,
                         const Array *array);
