/* How the lanes of an access lie relative to each other.
 *
 * A kernel makes few such patterns and repeats them at many addresses, so what follows from one
 * (its sectors, its bank conflicts, the words it covers, how to gather it) is worked out once. */
#pragma once

#include "simt/alu/alu.h"
#include "simt/isa.h"

#include <stddef.h>

enum { SECTOR_BYTES = 32, MAX_GROUPS = 4, MAX_CHUNKS = 2 * WARP_SIZE };

/* Which of 64 words are touched, starting `at` * 64 words above the lowest address. */
typedef struct {
    uint64_t bits;
    uint32_t at;
} Chunk;

typedef struct {
    Lanes delta;  /* bytes above a reference address that is a multiple of 4; 0 if inactive */
    Lanes word;   /* words above the lowest address */
    Lanes within; /* words above the lowest of the lane's group */
    uint32_t mask, size;
    int32_t low;         /* the least delta */
    uint32_t span;       /* from the lowest byte to the end of the highest */
    uint32_t stray_bits; /* all the deltas or-ed together, which shows any that is misaligned */
    uint32_t bytes, distinct_bytes; /* in the second, lanes that share an address count once */
    uint32_t witnesses; /* the first and the last lane at each address, which stand for all */
    uint32_t group_word[MAX_GROUPS]; /* the lowest word of each group: the lanes of one vector */
    bool fits_windows;               /* one vector's lanes lie close enough for one permutation */
    bool is_contiguous;              /* all 32 lanes, on consecutive words */
    bool has_overlap;                /* some lanes share an address */
    uint32_t wavefronts, conflicts, ways;
    uint32_t cost;                     /* against the budget, for an access of this pattern */
    uint8_t sectors[SECTOR_BYTES / 4]; /* by the reference's word within its sector */
    uint32_t n_chunks;
    Chunk chunks[MAX_CHUNKS];
} Pattern;

enum { PATTERN_TABLE_SIZE = 512 };

typedef struct {
    const Pattern **latest; /* by an Access's pattern number; may have been replaced since */
    Pattern *table[PATTERN_TABLE_SIZE];
    uint32_t group_lanes, window_words;
    uint32_t n_replaced; /* how often a pattern has made way for another */
} Patterns;

/* Memory aligned for Lanes, to be given to free(). `size` is a multiple of that alignment. */
void *lanes_allocate(size_t size);

void patterns_init(Patterns *patterns, uint32_t count, Isa isa);
void patterns_clear(Patterns *patterns);

/* The pattern of these deltas, which lasts until the next call. */
const Pattern *patterns_find(Patterns *patterns, const Lanes *delta, uint32_t mask, uint32_t size);

/* Fills in `wavefronts`, `conflicts` and `ways`, from `delta`, `mask` and `size`. */
void pattern_count_wavefronts(Pattern *pattern);

/* The sectors that it touches when its lowest address is at `offset` in a global array. */
static inline uint32_t pattern_sectors(const Pattern *pattern, uint32_t offset)
{
    return pattern->sectors[(offset - (uint32_t)pattern->low) % SECTOR_BYTES / 4];
}
