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

/* The kernel that a function pointer names, or NULL. */
const SimtFunction *program_kernel_at(const SimtProgram *program, uint64_t address);

const Code *program_code(SimtProgram *program, const PtxFunction *function, CodeKind kind);

/* Where a parameter lies among the packed ones; for n_parameters, their whole size. */
uint32_t program_parameter_offset(const PtxFunction *function, uint32_t index);
