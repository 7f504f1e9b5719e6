/* A function's control flow: its basic blocks, where diverged lanes meet again, and its loops. */
#pragma once

#include "simt/ptx/ptx.h"

#define NO_BLOCK UINT32_MAX

typedef struct {
    uint32_t first, end; /* instructions */
    uint32_t join;       /* the immediate post-dominator, or NO_BLOCK */
    uint8_t loop_exits;  /* bit 0: its branch leaves a loop when taken; bit 1: when not */
    bool is_loop_header;
} FlowBlock;

typedef struct {
    FlowBlock *blocks; /* the last is the function's one exit, and is empty */
    uint32_t n_blocks;
    uint32_t *block_of; /* per instruction, and one more for the exit */
} Flow;

Flow *flow_new(const PtxFunction *function);
void flow_free(Flow *flow);

/* Whether the mnemonic is `name`, with or without modifiers. */
bool mnemonic_is(const char *mnemonic, const char *name);

/* Whether other lanes of the warp may run between this instruction and its neighbours. It then has
 * a block to itself. */
bool flow_stands_alone(const PtxInstruction *instruction);
