/* Random numbers for generators. The same seed and index always give the same number, so any
 * element of an input can be computed without computing those before it. */
#pragma once

__device__ inline unsigned random_bits(unsigned seed, size_t i)
{
    unsigned bits = seed + 0x9e3779b9u * (unsigned)i + (unsigned)(i >> 32);
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return bits ^ bits >> 16;
}

/* From 0 up to, but not including, 1. */
__device__ inline float random_unit(unsigned seed, size_t i)
{
    return (random_bits(seed, i) >> 8) * 0x1p-24f;
}
