// verdict: pass
/* Keeps a list of indices for each kind, in blocks of 128, and works through one after the other. */
#include "hashes.cuh"

constexpr int BLOCK = 128;

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    __shared__ int evens[BLOCK], odds[BLOCK], n_even, n_odd;
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    if (t == 0)
        n_even = n_odd = 0;
    __syncthreads();
    if (i < n) {
        if (keys[i] % 2 == 0)
            evens[atomicAdd(&n_even, 1)] = i;
        else
            odds[atomicAdd(&n_odd, 1)] = i;
    }
    __syncthreads();
    if (t < n_even)
        hashes[evens[t]] = hash_even(keys[evens[t]]);
    if (t < n_odd)
        hashes[odds[t]] = hash_odd(keys[odds[t]]);
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
