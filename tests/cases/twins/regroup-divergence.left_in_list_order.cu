// verdict: wrong_result
// says: keys[43] never reached hashes[43]: it was put in hashes[255]
/* Stores each hash where it was computed, and not where its key came from. */
#include "hashes.cuh"

constexpr int BLOCK = 256;

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    __shared__ unsigned list[BLOCK];
    __shared__ int taken[2];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;

    const unsigned key = i < n ? keys[i] : 0;
    if (t < 2)
        taken[t] = 0;
    __syncthreads();

    const int place = atomicAdd(&taken[key % 2], 1);
    const int slot = key % 2 == 0 ? place : BLOCK - 1 - place;
    list[slot] = key;
    __syncthreads();

    const unsigned given = list[t];
    if (given % 2 == 0)
        list[t] = hash_even(given);
    else
        list[t] = hash_odd(given);
    __syncthreads();

    if (i < n)
        hashes[i] = list[t];
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
