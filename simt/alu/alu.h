/* PTX's arithmetic, as pure functions over a whole warp.
 *
 * Each instruction is defined once, for one lane, in a table of its family (see opcode.h). The
 * common ones also have a vector loop that gives the same bits (see fast_simd.c). None knows of
 * lane masks: every lane is computed, whatever it holds, so no input may trap. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WARP_SIZE = 32, ALU_MAX_SOURCES = 4 };

/* One 32-bit word per lane. A 64-bit value takes two in a row, low half first. A predicate is 0 or
 * all ones. A narrower value is in the low bits: a function ignores the bits above in its sources,
 * and extends its result to the whole word, with the sign for a signed type. */
typedef struct {
    _Alignas(64) uint32_t lane[WARP_SIZE];
} Lanes;

#define EACH_LANE(l) for (unsigned l = 0; l < WARP_SIZE; l++)

/* `d` may be one of the sources, but may not partly overlap one. Sources that an instruction lacks
 * point at something readable. `flags` is the AluOp's. */
typedef void AluFn(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c, const Lanes *e,
                   uint32_t flags);

typedef enum { ALU_PRED, ALU_INT, ALU_FLOAT } AluClass;

typedef struct {
    uint8_t bits;  /* 1, 8, 16, 32 or 64 */
    uint8_t class; /* an AluClass: how to read a literal given for this operand */
    bool is_signed;
} AluType;

typedef struct {
    AluFn *run;
    uint32_t flags; /* modifiers that `run` reads */
    AluType result, sources[ALU_MAX_SOURCES];
    uint8_t n_sources;
    uint8_t extra_cost; /* what it takes from the budget for having no vector loop */
} AluOp;

/* Looks up an instruction with one destination by its whole mnemonic, such as "fma.rn.f32",
 * "setp.lt.and.s32" or "cvt.rzi.s32.f64". False if it is not arithmetic that we know.
 *
 * The machine itself does mov, cvta, selp, the second destination of setp, and all that touches
 * memory or other lanes. For the carry instructions (add.cc, addc, sub.cc, subc, mad.cc, madc) it
 * passes the carry flag, 0 or 1, as a last source to those that read it, and gets the new flag
 * from a second operation on the same sources, named by the mnemonic followed by ".carry". */
bool alu_find(const char *mnemonic, AluOp *op);
