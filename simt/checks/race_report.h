/* Puts a race into words. */
#pragma once

#include "simt/machine/machine.h"

typedef struct {
    uint32_t thread, time;
    uint32_t line : 24, kind : 8; /* TouchKinds */
} Touch;

typedef struct {
    Machine *machine;
    const Warp *warp;
    const Array *array;
    uint32_t offset, element_size;
} RaceSite;

void race_report(const RaceSite *site, const Touch *earlier, const Touch *later);
