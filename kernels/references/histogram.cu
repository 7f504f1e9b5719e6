/* The right answer for the histogram lab, worked out the plain way, and the lab's input. */
#include "random.cuh"

/* About `skew` bytes in 100 have one value, and the others are spread evenly. */
__device__ unsigned char skewed_byte(size_t i, int n, int skew, unsigned seed)
{
    const unsigned bits = random_bits(seed, i);
    return (bits >> 8) % 100 < skew ? seed : bits;
}

__global__ void count_bytes(const unsigned char *data, unsigned *bins, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[data[i]], 1);
}

extern "C" void solve(const unsigned char *data, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<(n + 255) / 256, 256>>>(data, bins, n);
}
