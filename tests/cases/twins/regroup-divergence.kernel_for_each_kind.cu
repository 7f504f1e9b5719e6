// verdict: goal_missed
// says: Each thread still hashes the keys that it loads
/* Launches once for each kind of key, with half of the lanes idle both times. */
#include "hashes.cuh"

constexpr int BLOCK = 256;

template <int KIND> __global__ void hash_kind(const unsigned *keys, unsigned *hashes, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n && keys[i] % 2 == KIND)
        hashes[i] = KIND ? hash_odd(keys[i]) : hash_even(keys[i]);
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_kind<0><<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
    hash_kind<1><<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
