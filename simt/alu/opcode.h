/* The definition of every arithmetic instruction, one lane at a time, for all its types and
 * modifiers. Each family of instructions keeps a table of them in its own file. */
#pragma once

#include "simt/alu/format.h"
#include "simt/alu/types.h"
#include "simt/isa.h"

/* A comparison is the set of outcomes for which it holds. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4, IF_UNORDERED = 8 };

/* What a mnemonic says, packed so that it fits in AluOp.flags. */
typedef struct {
    uint32_t family : 3, row : 6;
    uint32_t type : 5, from : 5; /* the first Type named, and the second or TYPE_NONE */
    uint32_t rounding : 3;
    uint32_t integral : 1; /* .rni and its like */
    uint32_t ftz : 1, sat : 1, satfinite : 1, relu : 1, nan : 1;
    uint32_t comparison : 4;
} Modifiers;

typedef union {
    Modifiers is;
    uint32_t flags;
} PackedModifiers;
_Static_assert(sizeof(Modifiers) == sizeof(uint32_t), "Modifiers must fit in AluOp.flags");

static inline uint32_t modifiers_flags(Modifiers is)
{
    return (PackedModifiers){ .is = is }.flags;
}

static inline Modifiers modifiers_of(uint32_t flags)
{
    return (PackedModifiers){ .flags = flags }.is;
}

/* One lane's work. Sources are extended to 64 bits as their types say, and those that the
 * instruction lacks are 0. A packed instruction comes one half at a time, as its element type. */
typedef struct {
    uint64_t a, b, c, e;
    Type type, from;
    Modifiers is;
    int variant;
} Operands;

typedef struct {
    const char *name;     /* the mnemonic less its types and what Modifiers holds */
    uint32_t types, from; /* the sets that its first and second types come from */
    /* The result, then each source. T: the first type. F: the second. W: twice as wide as the
     * first. U: u32. P: a predicate. */
    const char *signature;
    uint64_t (*compute)(const Operands *x); /* bits above the result's width are dropped */
    int variant;                            /* tells apart rows that share a function */
} AluOpcode;

/* Each ends with a row that has no name. */
extern const AluOpcode integer_opcodes[], bitwise_opcodes[], float_opcodes[], compare_opcodes[],
    convert_opcodes[];

/* A floating source, after .ftz. */
double float_source(const Operands *x, Type type, uint64_t bits);

/* A floating result of the first type, after its rounding, .ftz, .sat, .satfinite and .relu. */
uint64_t float_result(const Operands *x, double value);

enum { MNEMONIC_MAX = 64 };

typedef struct {
    Modifiers is;                /* complete but for `family` and `row` */
    char name[MNEMONIC_MAX];     /* the words that `is` does not hold: "setp.and" */
    char spelling[MNEMONIC_MAX]; /* all but the types and the defaults: "setp.lt.and" */
} Mnemonic;

/* Takes a mnemonic apart. False if `text` is too long to be an arithmetic instruction. */
bool mnemonic_read(const char *text, Mnemonic *mnemonic);

/* Vector loops for the instructions that kernels spend their time in. Each gives the same bits as
 * the definition in its AluOpcode. */
typedef struct {
    const char *spelling; /* as in Mnemonic */
    uint32_t types, from;
    AluFn *run;
} FastOp;

/* Each build's table, ending with a row that has no spelling. */
typedef const FastOp FastOps[];
extern FastOps ISA_EACH(fast_ops);
