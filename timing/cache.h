/* A cache of 128-byte lines, each of four sectors. A hash of the line's address picks its set, and
 * within a set the line that was used longest ago makes way. */
#pragma once

#include "timing/sample.h"

enum { CACHE_WAYS = 8 };

typedef struct {
    uint64_t tag; /* the line's address over 128, plus one; 0 in an empty place */
    uint32_t used;
    uint16_t owner;                /* the group of sites that last wrote it */
    uint8_t valid, dirty;          /* a bit for each sector */
    uint8_t written[LINE_SECTORS]; /* bytes, up to a whole sector */
    double arrives;                /* when its latest sectors come */
} CacheLine;

typedef struct {
    CacheLine *lines;
    uint32_t n_sets, clock;
} LineCache;

static inline void cache_init(LineCache *cache, double bytes)
{
    cache->n_sets = (uint32_t)MAX(bytes / LINE_BYTES / CACHE_WAYS, 1) | 1;
    cache->lines = g_new0(CacheLine, cache->n_sets * CACHE_WAYS);
    cache->clock = 0;
}

static inline void cache_clear(LineCache *cache)
{
    g_free(cache->lines);
}

/* The place that holds the line, or else the one that it would take. */
static inline CacheLine *cache_place(LineCache *cache, uint64_t line)
{
    /* Consecutive lines go to consecutive sets, so that one array fills the cache evenly. */
    const uint64_t start = mix_bits(line >> 20) + line;
    CacheLine *set = &cache->lines[start % cache->n_sets * CACHE_WAYS];
    CacheLine *oldest = set;
    for (CacheLine *way = set; way < set + CACHE_WAYS; way++) {
        if (way->tag == line + 1)
            return way;
        oldest = way->used < oldest->used ? way : oldest;
    }
    return oldest;
}

/* Marks the place as just used, by this line. */
static inline void cache_take(LineCache *cache, CacheLine *place, uint64_t line)
{
    if (place->tag != line + 1)
        *place = (CacheLine){ .tag = line + 1 };
    place->used = ++cache->clock;
}
