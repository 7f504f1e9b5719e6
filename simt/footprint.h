/* Which bytes of global and constant memory a launch or a copy touched, and how. */
#pragma once

#include "simt/array.h"

typedef enum {
    BYTE_READ,
    BYTE_WRITE,
    BYTE_REWRITE, /* a write that is known to have left the value as it was */
    BYTE_ATOMIC,
    BYTE_USE_COUNT,
} ByteUse;

/* Some bytes of one array. Byte n is bit n % 64 of word n / 64, and only the words from `first` up
 * to `end` are kept. Start it as { 0 }. */
typedef struct {
    uint64_t *words;
    uint32_t first, end;
} ByteSet;

void byte_set_add(ByteSet *set, uint32_t offset, uint32_t size);
void byte_set_join(ByteSet *set, const ByteSet *other);

/* Takes the other's bytes out. False if none is left. */
bool byte_set_subtract(ByteSet *set, const ByteSet *other);

/* The first byte that both hold, or -1. */
int64_t byte_set_first_common(const ByteSet *a, const ByteSet *b);

typedef struct {
    Array *array;
    ByteSet bytes[BYTE_USE_COUNT];
    uint32_t lines[BYTE_USE_COUNT]; /* the first in the file to make each use */
    uint32_t element_size;
    bool has_volatile_write; /* or an atomic one, either of which may raise a flag for the host */
} ArrayFootprint;

struct SimtFootprint {
    GHashTable *arrays;   /* an Array, to its ArrayFootprint */
    bool is_only_managed; /* a launch leaves out the memory that the host cannot reach */
};

SimtFootprint *simt_footprint_new(void);
void simt_footprint_free(SimtFootprint *footprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtFootprint, simt_footprint_free)

/* The set for one use of one array, to which the caller adds the bytes. */
ByteSet *simt_footprint_use(SimtFootprint *footprint, Array *array, ByteUse use, uint32_t line);

/* Adds, as uses of `array`, the uses that `source` has of `source_array`. */
void simt_footprint_copy(SimtFootprint *footprint, Array *array, const SimtFootprint *source,
                         const Array *source_array);
