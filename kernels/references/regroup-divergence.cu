/* Hashes each key the plain way, and makes keys of which a chosen share is odd. */
#include "../include/hashes.cuh"
#include "random.cuh"

__device__ unsigned mixed_key(size_t i, int n, int percent_odd, unsigned seed)
{
    const bool is_odd = random_bits(seed + 1, i) % 100 < percent_odd;
    return random_bits(seed, i) * 2 + is_odd;
}

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        hashes[i] = keys[i] % 2 == 0 ? hash_even(keys[i]) : hash_odd(keys[i]);
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + 255) / 256, 256>>>(keys, hashes, n);
}
