// verdict: goal_missed
// says: Each thread still hashes the keys that it loads
/* Has no branch, and computes both hashes for every key. */
#include "hashes.cuh"

constexpr int BLOCK = 256;

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= n)
        return;

    const unsigned key = keys[i];
    const unsigned even = hash_even(key), odd = hash_odd(key);
    hashes[i] = (1 - key % 2) * even + key % 2 * odd;
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
