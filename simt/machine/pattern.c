#include "simt/machine/pattern.h"

#include "simt/machine/paths.h"

#include <stdlib.h>
#include <string.h>

enum { BANKS = 32, WAVEFRONT_BYTES = 128 };
enum { WAYS = 4 }; /* places in the table that one pattern may have */

static const Pattern no_pattern;

void *lanes_allocate(size_t size)
{
    void *memory = aligned_alloc(_Alignof(Lanes), size);
    if (!memory)
        g_error("failed to allocate %zu bytes", size);
    return memory;
}

void patterns_init(Patterns *patterns, uint32_t count, Isa isa)
{
    *patterns = (Patterns){
        .latest = g_new(const Pattern *, count + 1),
        .group_lanes = isa == ISA_AVX512 ? 16 : 8,
        .window_words = isa == ISA_AVX512 ? 32 : 8,
    };
    for (uint32_t i = 0; i < count; i++)
        patterns->latest[i] = &no_pattern;
}

void patterns_clear(Patterns *patterns)
{
    for (uint32_t i = 0; i < PATTERN_TABLE_SIZE; i++)
        free(patterns->table[i]);
    g_free((gpointer)patterns->latest);
}

/* The distinct deltas of some lanes, in rising order. */
static uint32_t distinct_deltas(const Pattern *pattern, uint32_t lanes, int64_t *sorted)
{
    uint32_t count = 0;
    EACH_ACTIVE_LANE (l, lanes) {
        const int64_t delta = (int32_t)pattern->delta.lane[l];
        uint32_t at = count;
        while (at > 0 && sorted[at - 1] > delta)
            at--;
        if (at > 0 && sorted[at - 1] == delta)
            continue;
        memmove(sorted + at + 1, sorted + at, (count++ - at) * sizeof *sorted);
        sorted[at] = delta;
    }
    return count;
}

static uint32_t group_mask(uint32_t first, uint32_t lanes)
{
    return (uint32_t)((UINT64_C(1) << lanes) - 1) << first;
}

/* A wavefront moves 128 bytes, so 8-byte accesses go 16 lanes at a time and 16-byte ones 8. Each
 * group takes as many wavefronts as the distinct words it wants from one bank. */
void pattern_count_wavefronts(Pattern *pattern)
{
    const uint32_t lanes = WAVEFRONT_BYTES / MAX(pattern->size, 4);
    for (uint32_t first = 0; first < WARP_SIZE; first += lanes) {
        int64_t deltas[WARP_SIZE];
        const uint32_t count =
            distinct_deltas(pattern, pattern->mask & group_mask(first, lanes), deltas);
        uint8_t wanted[BANKS] = { 0 };
        uint32_t ways = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint8_t *bank = &wanted[deltas[i] >> 2 & (BANKS - 1)];
            *bank += i == 0 || deltas[i] >> 2 != deltas[i - 1] >> 2;
            ways = MAX(ways, *bank);
        }
        pattern->wavefronts += ways;
        pattern->ways = MAX(pattern->ways, ways);
        pattern->conflicts += ways > 0 ? ways - 1 : 0;
    }
}

/* An aligned access of up to 32 bytes lies within one sector. */
static void count_sectors(Pattern *pattern, const int64_t *deltas, uint32_t count)
{
    for (int64_t shift = 0; shift < SECTOR_BYTES; shift += 4)
        for (uint32_t i = 0; i < count; i++)
            pattern->sectors[shift / 4] +=
                i == 0 || (deltas[i] + shift) >> 5 != (deltas[i - 1] + shift) >> 5;
}

static void find_chunks(Pattern *pattern, const int64_t *deltas, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t byte = 0; byte < pattern->size; byte += 4) {
            const uint32_t word = (uint32_t)((deltas[i] - deltas[0] + byte) / 4);
            const bool is_new =
                pattern->n_chunks == 0 || pattern->chunks[pattern->n_chunks - 1].at < word / 64;
            if (is_new)
                pattern->chunks[pattern->n_chunks++] = (Chunk){ .at = word / 64 };
            pattern->chunks[pattern->n_chunks - 1].bits |= UINT64_C(1) << word % 64;
        }
    }
}

static void plan_gather(Pattern *pattern, const Patterns *patterns)
{
    pattern->fits_windows = true;
    pattern->is_contiguous = pattern->mask == UINT32_MAX && pattern->size == 4;
    EACH_ACTIVE_LANE (l, pattern->mask) {
        pattern->word.lane[l] = (pattern->delta.lane[l] - (uint32_t)pattern->low) / 4;
        pattern->is_contiguous &= pattern->word.lane[l] == l;
    }
    for (uint32_t g = 0; g < WARP_SIZE / patterns->group_lanes; g++) {
        const uint32_t lanes =
            pattern->mask & group_mask(g * patterns->group_lanes, patterns->group_lanes);
        uint32_t lowest = lanes ? UINT32_MAX : 0;
        EACH_ACTIVE_LANE (l, lanes)
            lowest = MIN(lowest, pattern->word.lane[l]);
        pattern->group_word[g] = lowest;
        EACH_ACTIVE_LANE (l, lanes) {
            pattern->within.lane[l] = pattern->word.lane[l] - lowest;
            pattern->fits_windows &= pattern->within.lane[l] < patterns->window_words;
        }
    }
}

static void find_witnesses(Pattern *pattern)
{
    for (uint32_t left = pattern->mask; left;) {
        const uint32_t first = first_lane(left);
        uint32_t same = 0;
        EACH_LANE (l)
            same |= (uint32_t)(pattern->delta.lane[l] == pattern->delta.lane[first]) << l;
        pattern->witnesses |= 1U << first | 0x80000000U >> __builtin_clz(same & left);
        left &= ~same;
    }
}

/* An irregular pattern is seldom in the table, and analysing it is slow, so it costs more of the
 * budget. What is in a core's table depends on the number of cores, so the cost goes by the look
 * of the pattern and not by whether it was found. */
static uint32_t cost_of(const Pattern *pattern)
{
    enum { IRREGULAR_COST = 48 };
    const uint32_t *delta = pattern->delta.lane;
    uint32_t breaks = 0;
    for (uint32_t l = 5; l < WARP_SIZE; l++)
        breaks += delta[l] - delta[l - 1] != delta[l - 4] - delta[l - 5];
    return breaks > WARP_SIZE / 2 ? IRREGULAR_COST : 0;
}

static void analyse(Pattern *pattern, const Patterns *patterns)
{
    int64_t deltas[WARP_SIZE] = { 0 };
    const uint32_t count = distinct_deltas(pattern, pattern->mask, deltas);
    pattern->low = (int32_t)deltas[0];
    pattern->span =
        (uint32_t)MIN(deltas[MAX(count, 1) - 1] - deltas[0] + pattern->size, UINT32_MAX);
    pattern->bytes = lane_count(pattern->mask) * pattern->size;
    pattern->distinct_bytes = count * pattern->size;
    pattern->has_overlap = count < lane_count(pattern->mask);
    for (uint32_t i = 0; i < count; i++)
        pattern->stray_bits |= (uint32_t)deltas[i];
    pattern->witnesses = pattern->has_overlap ? 0 : pattern->mask;
    if (pattern->has_overlap)
        find_witnesses(pattern);
    pattern->cost = cost_of(pattern);
    pattern_count_wavefronts(pattern);
    count_sectors(pattern, deltas, count);
    find_chunks(pattern, deltas, count);
    plan_gather(pattern, patterns);
}

const Pattern *patterns_find(Patterns *patterns, const Lanes *delta, uint32_t mask, uint32_t size)
{
    uint32_t hash = mask + size * 0x01000193U;
    EACH_LANE (l)
        hash += delta->lane[l] * (2 * l * l + 0x10001U);
    /* Two patterns of one inner loop may hash alike, and must not keep replacing each other. */
    const uint32_t home = (uint32_t)((uint64_t)(hash * 0x9e3779b1U) * PATTERN_TABLE_SIZE >> 32);
    Pattern **entry = NULL;
    for (uint32_t way = 0; way < WAYS && (!entry || *entry); way++) {
        entry = &patterns->table[home ^ way];
        if (*entry && (*entry)->mask == mask && (*entry)->size == size &&
            memcmp(&(*entry)->delta, delta, sizeof *delta) == 0)
            return *entry;
    }
    if (*entry)
        entry = &patterns->table[home ^ patterns->n_replaced % WAYS];
    patterns->n_replaced += *entry != NULL;
    if (!*entry)
        *entry = lanes_allocate(sizeof(Pattern));
    memset(*entry, 0, offsetof(Pattern, chunks));
    (*entry)->delta = *delta;
    (*entry)->mask = mask;
    (*entry)->size = size;
    analyse(*entry, patterns);
    return *entry;
}
