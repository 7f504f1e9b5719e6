/* A graph in which every vertex has three edges. Some vertices are at level 0, and the rest have
 * not been reached. */
#pragma once

__device__ inline unsigned mix(unsigned seed, size_t i)
{
    const unsigned bits = (seed + (unsigned)i) * 0x9e3779b9u;
    return (bits ^ bits >> 15) * 0x85ebca6bu >> 8;
}

__device__ int edge_end(size_t i, int n, unsigned seed)
{
    return mix(seed, i) % n;
}

__device__ int first_level(size_t i, int n, unsigned seed)
{
    return mix(~seed, i) % 4 == 0 ? 0 : -1;
}
