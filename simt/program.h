/* A loaded program: the module, and its functions as they get decoded. */
#pragma once

#include "simt/decode/code.h"

struct SimtProgram {
    PtxModule *module;
    GArray *functions; /* SimtFunctions, for the defined ones */
    GPtrArray *syntax; /* the PtxFunction of each of those */
    GPtrArray *owned;
    Code *(*codes)[CODE_KIND_COUNT]; /* by the module's index */
};

const PtxFunction *program_syntax(const SimtProgram *program, const SimtFunction *function);

const Code *program_code(SimtProgram *program, const PtxFunction *function, CodeKind kind);
