/* Vector loops for the instructions that kernels spend their time in. Each gives the same bits as
 * the definition in opcode.h. */
#pragma once

#include "simt/alu/types.h"
#include "simt/isa.h"

typedef struct {
    const char *spelling; /* as in Mnemonic */
    uint32_t types, from;
    AluFn *run;
} FastOp;

/* Each build's table, ending with a row that has no spelling. */
typedef const FastOp FastOps[];
extern FastOps ISA_EACH(fast_ops);
