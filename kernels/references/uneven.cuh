/* Shares out the entries of a sparse matrix, or the edges of a graph, very unevenly. */
#pragma once

#include "random.cuh"

/* Where row `row` starts, for a row from 0 to `rows` inclusive. Every 32 rows get an even share of
 * the entries. That share is cut at a random place between the two halves of those rows, and so on
 * down to single rows. Most rows end up short or empty, and a few many times the mean. */
__device__ inline int uneven_start(int row, int rows, int entries, unsigned seed)
{
    if (row == rows)
        return entries;
    int first = row / 32 * 32, last = min(first + 32, rows);
    int begin = (long long)entries * first / rows, end = (long long)entries * last / rows;
    while (first < row) {
        const int middle = (first + last) / 2;
        const int cut = begin + (int)__umulhi(end - begin + 1, random_bits(~seed, middle));
        if (row < middle)
            last = middle, end = cut;
        else
            first = middle, begin = cut;
    }
    return begin;
}
