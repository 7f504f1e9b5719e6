/* The contents of an array too large to hold.
 *
 * Such an array is a list of extents, each of which says how to compute its bytes, and on top of
 * those the small pages that have been stored to. A read computes what it needs and keeps nothing.
 * A set or a copy of any size only changes the list. */
#pragma once

#include "simt/simt.h"

typedef struct Sparse Sparse;

/* What the sparse arrays of one run share. */
typedef struct {
    bool guesses; /* as in SimtSampling */
    uint64_t n_guesses;
    uint32_t n_pages;
    uint32_t journal_number; /* changes whenever the journal is emptied */
    GArray *journal;         /* the pages as they were, for sparse_undo; or NULL */
} SparsePool;

/* All its bytes start unwritten. */
Sparse *sparse_new(SparsePool *pool, uint64_t size);
void sparse_free(Sparse *sparse);

/* Gives it the contents that a buffer's `fill` computes. */
void sparse_generate(Sparse *sparse, const SimtBuffer *buffer);

/* Gets bytes and their states (see array.h). Returns true if all are written. */
bool sparse_read(Sparse *sparse, uint64_t offset, uint32_t size, uint8_t *bytes, uint8_t *states);

/* `states` is NULL if all are written. Once the pool has too many pages, a store to a new one is
 * lost. Without guessing, all that lies outside the pages is unwritten from then on. */
void sparse_write(Sparse *sparse, uint64_t offset, uint32_t size, const uint8_t *bytes,
                  const uint8_t *states);

void sparse_set(Sparse *sparse, uint64_t offset, uint64_t size, uint8_t value);
void sparse_copy(Sparse *to, uint64_t to_offset, Sparse *from, uint64_t from_offset, uint64_t size);

/* Makes all its bytes unwritten. */
void sparse_forget(Sparse *sparse);

/* Between the start and the end of a journal, stores can be taken back. Nothing else may change the
 * pool's arrays meanwhile. */
void sparse_start_journal(SparsePool *pool);
void sparse_undo(SparsePool *pool);
void sparse_end_journal(SparsePool *pool);
