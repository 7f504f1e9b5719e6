// verdict: goal_missed
// says: a single thread builds the whole list
/* Thread 0 regroups the whole block by itself. */
#include "hashes.cuh"

constexpr int BLOCK = 256;

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    __shared__ int order[BLOCK];
    int first = blockIdx.x * BLOCK, count = min(BLOCK, n - first);
    if (threadIdx.x == 0) {
        int front = 0, back = count - 1;
        for (int i = first; i < first + count; i++) {
            if (keys[i] % 2 == 0)
                order[front++] = i;
            else
                order[back--] = i;
        }
    }
    __syncthreads();
    if (threadIdx.x < count) {
        int i = order[threadIdx.x];
        hashes[i] = keys[i] % 2 == 0 ? hash_even(keys[i]) : hash_odd(keys[i]);
    }
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
