/* A tree in shared memory, whose working threads stay side by side.
 * Before:  the tree was in global memory, and at each step its workers moved further apart.
 * Now:     a thread adds two elements as it loads them. Each step then folds the upper half of the
 *          sums onto the lower half, so a warp is full or idle until fewer than 32 threads work.
 * Predict: no bank conflicts, and 5 steps with a partly filled warp, whatever the block's size.
 * Needs:   BLOCK a power of two; any n of at least 1. */

constexpr int BLOCK = 256;
constexpr int TILE = 2 * BLOCK;

__global__ void reduce(const int *in, int *sum, int n)
{
    __shared__ int partial[BLOCK];
    const int tid = threadIdx.x;
    const int i = blockIdx.x * TILE + tid;

    /* The two elements are BLOCK apart, so that each of the two loads is coalesced. */
    const int lower = i < n ? in[i] : 0;
    const int upper = i + BLOCK < n ? in[i + BLOCK] : 0;
    partial[tid] = lower + upper;
    __syncthreads(); /* nobody may read a slot before it is written */

#pragma unroll
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (tid < stride)
            partial[tid] += partial[tid + stride];
        __syncthreads(); /* the next step reads what this one wrote */
    }
    if (tid == 0)
        atomicAdd(sum, partial[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + TILE - 1) / TILE, BLOCK>>>(in, sum, n);
}
