/* Cuts decoded code into regions, within which NVIDIA's assembler is free to reorder instructions.
 * A region runs on past a short branch, as the assembler issues both its sides under a predicate,
 * and ends at any other. */
#pragma once

#include "simt/decode/code.h"

/* The lowest and the highest instruction that jumps to one. */
typedef struct {
    uint32_t lowest, highest;
} JumpSources;

/* One for each instruction; `lowest` is NO_PC if nothing jumps there. The caller frees them. */
JumpSources *jump_sources_find(const Code *code);

/* The last instruction of the region that starts at `first`. */
uint32_t region_end(const Code *code, const JumpSources *sources, uint32_t first);
