/* Which values each decoded instruction reads and writes, and what is known of them beforehand.
 *
 * The decoder keeps short-lived registers in a few slots that it uses again and again. Here each
 * such use is a value of its own. Every other slot is one value, wherever it is written. */
#pragma once

#include "simt/decode/instr.h"

/* What a value may have been computed from. */
typedef enum {
    FROM_THREAD = 1, /* so the lanes of a warp may differ */
    FROM_DATA = 2,   /* a load from global memory */
    FROM_POLL = 4,   /* an atomic, or a load that expects another thread's store */
} ValueSource;

typedef struct {
    uint32_t n_uses, n_definitions;
    uint32_t definition; /* the last instruction that writes it */
    uint32_t pointers;   /* a bit for each pointer parameter that it is computed from */
    uint8_t sources;     /* ValueSources */
    uint8_t n_known;     /* how many of its lowest bits are known, up to KNOWN_BITS */
    uint8_t low;         /* those bits */
    bool is_needed;      /* false for the upper half of an address in shared memory, among others */
    bool is_constant;
    uint32_t constant;
} ValueFacts;

enum { KNOWN_BITS = 4, NO_VALUE = 0 };

typedef struct {
    const uint32_t *at;
    uint32_t count;
} ValueList;

typedef struct {
    const Code *code;
    const Instr *instrs;
    uint32_t n_instrs, n_values;
    ValueFacts *facts;
    uint32_t *lists, *starts; /* for each instruction: its addresses, other sources and results */
} Values;

Values *values_new(const Code *code, const PtxFunction *kernel);
void values_free(Values *values);

/* The values that say where an instruction touches memory, the rest of those that it reads, both
 * together, and those that it writes. The words of a 64-bit operand are two values in a row. */
ValueList values_addresses(const Values *values, uint32_t pc);
ValueList values_operands(const Values *values, uint32_t pc);
ValueList values_read(const Values *values, uint32_t pc);
ValueList values_written(const Values *values, uint32_t pc);

/* Whether an instruction on 64 bits can be done on 32, because nothing needs the upper half of its
 * result. The assembler does that to all the arithmetic behind a shared or local address. */
bool values_is_narrowed(const Values *values, uint32_t pc);

/* The facts of a branch's condition, or of an access's address. */
const ValueFacts *values_first_read(const Values *values, uint32_t pc);
