/* The few operations on a warp's lanes that a compiler does not vectorise well by itself. For the
 * *_simd.c files alone. */
#pragma once

#include "simt/machine/pattern.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* A Vector holds the lanes of one of a Pattern's groups. */
#if defined(__AVX512F__)

typedef __m512i Vector;
enum { VECTOR_LANES = 16 };

static inline uint32_t vector_signs(Vector a)
{
    return _mm512_movepi32_mask(a);
}

static inline Vector vector_blend(uint32_t mask, Vector chosen, Vector otherwise)
{
    return _mm512_mask_blend_epi32((__mmask16)mask, otherwise, chosen);
}

static inline uint32_t vector_differs(Vector a, Vector b, uint32_t by)
{
    return _mm512_cmpneq_epi32_mask(a, _mm512_add_epi32(b, _mm512_set1_epi32((int)by)));
}

static inline Vector vector_permute(const uint32_t *window, Vector within)
{
    return _mm512_permutex2var_epi32(_mm512_loadu_si512(window), within,
                                     _mm512_loadu_si512(window + 16));
}

#elif defined(__AVX2__)

typedef __m256i Vector;
enum { VECTOR_LANES = 8 };

static inline uint32_t vector_signs(Vector a)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(a));
}

static inline Vector vector_blend(uint32_t mask, Vector chosen, Vector otherwise)
{
    const Vector signs = _mm256_sllv_epi32(_mm256_set1_epi32((int)mask),
                                           _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
    return _mm256_blendv_epi8(otherwise, chosen, _mm256_srai_epi32(signs, 31));
}

static inline uint32_t vector_differs(Vector a, Vector b, uint32_t by)
{
    return vector_signs(_mm256_cmpeq_epi32(a, _mm256_add_epi32(b, _mm256_set1_epi32((int)by)))) ^
           0xff;
}

static inline Vector vector_permute(const uint32_t *window, Vector within)
{
    return _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const void *)window), within);
}

#else

enum { VECTOR_LANES = 8 };
typedef struct {
    uint32_t lane[VECTOR_LANES];
} Vector;

static inline uint32_t vector_signs(Vector a)
{
    uint32_t signs = 0;
    for (uint32_t l = 0; l < VECTOR_LANES; l++)
        signs |= a.lane[l] >> 31 << l;
    return signs;
}

static inline Vector vector_blend(uint32_t mask, Vector chosen, Vector otherwise)
{
    for (uint32_t l = 0; l < VECTOR_LANES; l++)
        otherwise.lane[l] = mask >> l & 1 ? chosen.lane[l] : otherwise.lane[l];
    return otherwise;
}

static inline uint32_t vector_differs(Vector a, Vector b, uint32_t by)
{
    uint32_t lanes = 0;
    for (uint32_t l = 0; l < VECTOR_LANES; l++)
        lanes |= (uint32_t)(a.lane[l] != b.lane[l] + by) << l;
    return lanes;
}

static inline Vector vector_permute(const uint32_t *window, Vector within)
{
    for (uint32_t l = 0; l < VECTOR_LANES; l++)
        within.lane[l] = window[within.lane[l]];
    return within;
}

#endif

#define EACH_VECTOR(l) for (uint32_t l = 0; l < WARP_SIZE; l += VECTOR_LANES)

static inline Vector vector_at(const Lanes *lanes, uint32_t first)
{
    Vector vector;
    memcpy(&vector, &lanes->lane[first], sizeof vector);
    return vector;
}

static inline void vector_put(Lanes *lanes, uint32_t first, Vector vector)
{
    memcpy(&lanes->lane[first], &vector, sizeof vector);
}

/* The lanes whose predicate is true. */
static inline uint32_t lanes_true(const Lanes *predicate)
{
    uint32_t mask = 0;
    EACH_VECTOR (l)
        mask |= vector_signs(vector_at(predicate, l)) << l;
    return mask;
}

/* The lanes where a is not b + by. */
static inline uint32_t lanes_differing(const Lanes *a, const Lanes *b, uint32_t by)
{
    uint32_t mask = 0;
    EACH_VECTOR (l)
        mask |= vector_differs(vector_at(a, l), vector_at(b, l), by) << l;
    return mask;
}

static inline void lanes_select(Lanes *d, uint32_t mask, const Lanes *chosen,
                                const Lanes *otherwise)
{
    EACH_VECTOR (l)
        vector_put(d, l, vector_blend(mask >> l, vector_at(chosen, l), vector_at(otherwise, l)));
}

static inline void lanes_copy(Lanes *d, const Lanes *a, uint32_t mask)
{
    if (mask != UINT32_MAX) {
        lanes_select(d, mask, a, d);
        return;
    }
    EACH_VECTOR (l)
        vector_put(d, l, vector_at(a, l));
}

/* A window takes in words that no lane asked for, which another thread may be writing. They are
 * thrown away, but ThreadSanitizer cannot know that, so it is shown only the words that are used.
 */
#ifdef __SANITIZE_THREAD__
enum { READS_WINDOWS = false };
#else
enum { READS_WINDOWS = true };
#endif

/* `lowest` is the word at the pattern's lowest address. */
static inline void lanes_gather(Lanes *d, const uint32_t *lowest, const Pattern *pattern)
{
    if (READS_WINDOWS && pattern->fits_windows) {
        EACH_VECTOR (l)
            vector_put(d, l,
                       vector_permute(lowest + pattern->group_word[l / VECTOR_LANES],
                                      vector_at(&pattern->within, l)));
        return;
    }
    Lanes gathered;
    EACH_LANE (l)
        gathered.lane[l] = lowest[pattern->word.lane[l]];
    lanes_copy(d, &gathered, UINT32_MAX);
}
