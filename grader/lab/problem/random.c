#include "grader/lab/problem/random.h"

#include <math.h>

uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

void random_fill(uint64_t *state, ElementType type, void *array, size_t count, double low,
                 double high)
{
    const bool is_integer = element_is_integer(type);
    const double span = high - low + is_integer;
    for (size_t i = 0; i < count; i++) {
        const double value = low + span * ((double)(int64_t)(random_next(state) >> 11) * 0x1p-53);
        element_set(type, array, i, is_integer ? floor(value) : value);
    }
}
