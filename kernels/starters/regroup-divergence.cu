/* hashes[i] = hash_even(keys[i]) if that key is even, and hash_odd(keys[i]) if it is odd. Each of
 * the two functions takes about 290 instructions. This is right, but even and odd keys are mixed at
 * random, so nearly every warp runs both. */
#include "hashes.cuh"

constexpr int BLOCK = 256;

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= n)
        return;

    const unsigned key = keys[i];
    if (key % 2 == 0)
        hashes[i] = hash_even(key);
    else
        hashes[i] = hash_odd(key);
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
