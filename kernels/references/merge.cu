/* Merges two sorted arrays the plain way, by a search for each element, and makes such arrays. */
#include "random.cuh"

enum Layout { MIXED = 1, LONG_TIES, A_FIRST, B_FIRST };

/* Rises by 1.75 at each step for 512 steps, then by 0.25 for 512, and so on. */
__device__ double uneven(unsigned step)
{
    return step + 0.75 * abs((int)(step % 1024) - 512);
}

/* Element i of a sorted array of `length` values, from 0 to about `span`. Stretches of values lie
 * close together and far apart by turns, so that the share which a piece of the output takes from
 * each array varies widely. */
__device__ int rising(size_t i, int length, int span, unsigned seed)
{
    const unsigned start = seed % 1024;
    const double place = uneven(start + i) - uneven(start) + 0.25 * random_unit(seed, i);
    return (int)(place * ((double)span / length));
}

__device__ int sorted_value(size_t i, int length, int total, int layout, bool is_late, unsigned seed)
{
    const int span = layout == LONG_TIES ? 6 : total / 2 + 1;
    return rising(i, length, span, seed) - span / 2 + (is_late ? 2 * span : 0);
}

__device__ int sorted_a(size_t i, int m, int n, int layout, unsigned seed)
{
    return sorted_value(i, m, m + n, layout, layout == B_FIRST, random_bits(seed, 0));
}

__device__ int sorted_b(size_t i, int m, int n, int layout, unsigned seed)
{
    return sorted_value(i, n, m + n, layout, layout == A_FIRST, random_bits(seed, 1));
}

/* Copies each of `own` to its place among `other`: after the smaller values, and if `is_second`,
 * after the equal ones too. */
__global__ void place(const int *own, int length, const int *other, int other_length,
                      bool is_second, int *c)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= length)
        return;
    const long long limit = (long long)own[i] + is_second;
    int low = 0, high = other_length;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (other[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    c[i + low] = own[i];
}

extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    place<<<(m + 255) / 256, 256>>>(a, m, b, n, false, c);
    place<<<(n + 255) / 256, 256>>>(b, n, a, m, true, c);
}
