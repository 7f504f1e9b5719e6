/* One array of any memory space, with its own bounds. */
#pragma once

#include "simt/ptx/ptx.h"
#include "simt/sparse.h"

#include <string.h>

typedef enum {
    SPACE_GLOBAL,
    SPACE_MANAGED, /* both the host's thread and kernels reach it */
    SPACE_CONSTANT,
    SPACE_HOST,
    SPACE_SHARED,
    SPACE_LOCAL, /* lives in the warp's slots, and has no `data` */
} Space;

/* The state of a byte or a register: written, never written, or holding a copy of an unwritten
 * value. The states from STATE_FIRST_ORIGIN up number the places where such values were read. */
enum { STATE_WRITTEN, STATE_NEVER_WRITTEN, STATE_FIRST_ORIGIN, STATE_COUNT = 256 };

/* What unwritten bytes hold: a NaN in every floating type. */
enum { POISON = 0xff };

/* A vector load may read this far past the end of `data`. */
enum { ARRAY_SLACK = 256 };

typedef struct Shadow Shadow;

typedef struct Array {
    uint64_t base; /* the generic address of the first byte */
    uint64_t size;
    uint32_t place; /* shared: its offset in the block's memory; local: in the thread's slots */
    uint8_t *data, *state;
    Sparse *sparse; /* in a sampled run, takes the place of those two */
    Space space;
    bool is_read_only, is_output, is_freed;
    bool allows_races;        /* as in SimtBuffer */
    bool is_allocated;        /* by the learner's code, which may free it */
    bool is_pinned;           /* it is managed, but lies in the host's memory */
    bool is_adopted;          /* `data` belongs to a native program */
    bool is_named_by_kernels; /* of a variable */
    PtxSourceName source;
    uint32_t columns, store_line;
    const char *symbol;
    struct Array *device_copy;               /* of the host's copy of a variable */
    struct Array *next_live, *previous_live; /* the run's arrays that are not freed */
    uint8_t *guards; /* of a native program's managed memory: a PageGuard for each page */
    _Atomic uint32_t *saved_in; /* for each of the journal's pages, the last journal to save it */
    Shadow *shadow;             /* kept by the race check */

    /* These are kept by the parallel pass's proof. The three numbers are those of attempts. */
    _Atomic uint32_t *owners; /* for each word */
    uint32_t read_by_first_block, written_by_first_block, presumed_unwritten;
} Array;

/* An array of unwritten bytes; with `has_contents` false, only its bounds. */
Array *array_new(Space space, uint64_t base, uint64_t size, bool has_contents);

/* Frees what the array holds and keeps its name, for reporting a later use. */
void array_release(Array *array);

/* These two change an array that has contents and is not local. `states` is NULL if all the bytes
 * are written. */
void array_write(Array *array, uint64_t offset, uint32_t size, const void *bytes,
                 const uint8_t *states);
void array_set(Array *array, uint64_t offset, uint64_t size, uint8_t value);

/* Gives a variable's array its initial value. */
void array_initialise(Array *array, const PtxVariable *variable);

/* Whether it has dense contents that a kernel could store to. */
static inline bool array_is_writable(const Array *array)
{
    return array->data && !array->is_read_only && array->space != SPACE_HOST;
}

/* Whether it is a buffer that the caller of the launcher expects to get back unchanged. */
static inline bool array_is_input(const Array *array)
{
    return array->is_read_only && array->space != SPACE_CONSTANT;
}

static inline bool bytes_are_all(const uint8_t *bytes, uint64_t size, uint8_t value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Adds some bytes to a hash, about as fast as memory can be read. */
uint64_t bytes_hash(uint64_t hash, const void *data, uint64_t size);

/* "a[2][15]" or "A[70] (row 1, column 3)". `element_size` serves when the source does not say. */
char *array_describe_element(const Array *array, int64_t offset, uint32_t element_size);

/* "a[16][16]" or "A, which has 128 elements". */
char *array_describe_extent(const Array *array, uint32_t element_size);

/* For a finding about the access at `offset`. */
FindingFacts array_facts(const Array *array, Symptom symptom, int64_t offset,
                         uint32_t element_size);

/* Keeps the earliest line in the file that stores to the array. */
static inline void array_note_store(Array *array, uint32_t line)
{
    if (!array->store_line || line < array->store_line)
        array->store_line = line;
}

/* A word counts as unwritten only if all its bytes are: a struct's padding is no fault, and half a
 * word of poison still spoils the result. */
static inline uint8_t state_of_word(const uint8_t *states, uint32_t size)
{
    for (uint32_t i = 1; i < size && states[0] != STATE_WRITTEN; i++)
        if (states[i] == STATE_WRITTEN)
            return STATE_WRITTEN;
    return states[0];
}
