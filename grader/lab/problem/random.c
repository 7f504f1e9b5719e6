#include "grader/lab/problem/random.h"

#include <math.h>

#define STEP UINT64_C(0x9e3779b97f4a7c15)

uint64_t random_skip(uint64_t state, uint64_t count)
{
    return state + count * STEP;
}

uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += STEP;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* For a range so wide that a double would leave the low bits 0. */
static int64_t random_long(uint64_t bits, int64_t low, int64_t high)
{
    return (int64_t)((uint64_t)low + bits % ((uint64_t)high - (uint64_t)low + 1));
}

void random_fill(uint64_t *state, ElementType type, void *array, size_t count, double low,
                 double high)
{
    const bool is_integer = element_is_integer(type);
    const double span = high - low + is_integer;
    uint64_t next = *state;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = random_next(&next);
        const double value = low + span * ((double)(int64_t)(bits >> 11) * 0x1p-53);
        if (type == ELEMENT_FLOAT) /* the usual type, worth sparing a call */
            ((float *)array)[i] = (float)value;
        else if (type == ELEMENT_LONG && MAX(-low, high) > 0x1p53 && MAX(-low, high) < 0x1p63)
            ((int64_t *)array)[i] = random_long(bits, (int64_t)low, (int64_t)high);
        else
            element_set(type, array, i, is_integer ? floor(value) : value);
    }
    *state = next;
}
