/* Matrix-core instructions, as pure functions: which lane holds which element, and the product. */
#pragma once

#include "simt/alu/alu.h"

enum { MATRIX_MAX_WORDS = 16 };

/* A warp's share of one matrix: `n_words` Lanes, in the order of the instruction's register list
 * (a 64-bit register is two). */
typedef struct {
    uint8_t rows, columns, element_bytes, n_words;
    uint8_t layout; /* private */
} MatrixFragment;

typedef enum { MATRIX_LOAD, MATRIX_STORE, MATRIX_MULTIPLY } MatrixKind;

typedef struct {
    MatrixKind kind;
    MatrixFragment moved; /* of a load or store */
    bool column_major;    /* in memory, for a load or store */
    MatrixFragment a, b, c, d;
    uint32_t multiply_adds; /* m * n * k */
    uint32_t flags;         /* private */
} MatrixOp;

/* Looks up wmma.load.*, wmma.store.*, wmma.mma.* or mma.* by its whole mnemonic, ignoring the
 * state space. False if it is none that we know. */
bool matrix_find(const char *mnemonic, MatrixOp *op);

/* The element at byte `byte` of `lane`'s part of the fragment (its words in order, little end
 * first), as an A100 lays it out. `byte` is a multiple of element_bytes. */
void matrix_position(const MatrixFragment *fragment, unsigned lane, unsigned byte, unsigned *row,
                     unsigned *column);

/* d = a * b + c, for contiguous fragments. `d` is apart from the others. */
void matrix_multiply(const MatrixOp *op, Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c);

/* Given one lane mask per word that marks unwritten values, marks the words of d that depend on
 * them. */
void matrix_spread_unwritten(const MatrixOp *op, uint32_t *d, const uint32_t *a, const uint32_t *b,
                             const uint32_t *c);
