/* The threads of a block exchange their keys, so that the lanes of a warp get keys of one kind.
 * Before:  nearly every warp held both even and odd keys, and ran both hash functions.
 * Now:     even keys fill a list from the front and odd keys from the back, and thread t hashes
 *          entry t. Only the warp in which the two kinds meet runs both functions.
 * Predict: a block of 8 warps runs a hash function 9 times, down from 16.
 * Needs:   any n, and any mixture of keys. */
#include "hashes.cuh"

constexpr int BLOCK = 256;

__global__ void hash_keys(const unsigned *keys, unsigned *hashes, int n)
{
    __shared__ unsigned list[BLOCK];
    __shared__ int taken[2]; /* how many slots the even keys, and the odd keys, have taken */
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;

    /* A thread past the end joins in with a key of 0, so that every slot of the list is filled. */
    const unsigned key = i < n ? keys[i] : 0;
    if (t < 2)
        taken[t] = 0;
    __syncthreads(); /* nobody may count before the counters are 0 */

    const int place = atomicAdd(&taken[key % 2], 1);
    const int slot = key % 2 == 0 ? place : BLOCK - 1 - place;
    list[slot] = key;
    __syncthreads(); /* a thread hashes a key that another thread put in the list */

    const unsigned given = list[t];
    if (given % 2 == 0)
        list[t] = hash_even(given);
    else
        list[t] = hash_odd(given);
    __syncthreads(); /* a thread collects a hash that another thread computed */

    /* The hash comes back to the thread that loaded its key, which keeps the stores coalesced. */
    if (i < n)
        hashes[i] = list[slot];
}

extern "C" void solve(const unsigned *keys, unsigned *hashes, int n)
{
    hash_keys<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, hashes, n);
}
