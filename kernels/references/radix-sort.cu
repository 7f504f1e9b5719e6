/* The inputs of the radix sort lab, and its right answer, which comes from a bitonic sort. */

#include "random.cuh"

/* Keys use all 32 bits. One in eight takes its three high bytes from a pool of 16, so that some
 * keys are equal and the lowest bits decide the order of others. */
__device__ unsigned random_key(size_t i, int n, unsigned seed)
{
    const unsigned bits = random_bits(seed, i);
    if ((bits >> 8) % 8 != 0)
        return random_bits(~seed, i);
    return (random_bits(seed + 1, bits >> 28) & ~0xffu) | (bits & 0xffu);
}

/* Puts key i and key i ^ mask in order. */
__global__ void order_pairs(unsigned *keys, int n, int mask)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ mask;
    if (i < partner && partner < n) {
        const unsigned a = keys[i], b = keys[partner];
        keys[i] = min(a, b);
        keys[partner] = max(a, b);
    }
}

extern "C" void solve(const unsigned *in, unsigned *out, int n)
{
    const int blocks = (n + 255) / 256;
    cudaMemcpy(out, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    for (int run = 1; run < n; run *= 2) {
        order_pairs<<<blocks, 256>>>(out, n, 2 * run - 1);
        for (int distance = run / 2; distance > 0; distance /= 2)
            order_pairs<<<blocks, 256>>>(out, n, distance);
    }
}
