/* The right answer for the compaction lab, worked out the plain way, and the lab's input. Each
 * thread of one block walks twice along its own piece of the array: to count, and then to copy. */
#include "random.cuh"

constexpr int PIECES = 128;

/* About `percent` values in 100 are positive. A quarter of the others are zero. */
__device__ int mixed_value(size_t i, int n, int percent, unsigned seed)
{
    const unsigned bits = random_bits(seed, i);
    return (bits >> 10) % 100 < percent ? 1 + (int)(bits % 1024) : -(int)(bits % 4);
}

__global__ void walk_pieces(const int *in, int *out, int *count, int n)
{
    __shared__ int counts[PIECES];
    const int length = (n - 1) / PIECES + 1;
    const int first = threadIdx.x * length, end = min(first + length, n);
    int kept = 0;
    for (int i = first; i < end; i++)
        kept += in[i] > 0;
    counts[threadIdx.x] = kept;
    __syncthreads(); /* nobody may read a piece's count before it is written */

    int next = 0;
    for (int piece = 0; piece < threadIdx.x; piece++)
        next += counts[piece];
    for (int i = first; i < end; i++)
        if (in[i] > 0)
            out[next++] = in[i];
    if (threadIdx.x == PIECES - 1)
        *count = next;
}

extern "C" void solve(const int *in, int *out, int *count, int n)
{
    walk_pieces<<<1, PIECES>>>(in, out, count, n);
}
