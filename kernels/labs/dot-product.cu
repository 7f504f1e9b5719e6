/* Threads add up within a block, and blocks add up with one atomic each.
 * Now:     the products meet in shared memory, where each step halves how many are left.
 * Predict: 1 + log2(BLOCK) barriers for each thread, and one atomic for each block.
 * Needs:   BLOCK a power of two; any n of at least 1. */

#ifndef BLOCK
#define BLOCK 256
#endif
static_assert((BLOCK & (BLOCK - 1)) == 0, "halving needs a power of two");

__global__ void dot(const float *a, const float *b, float *result, int n)
{
    __shared__ float partial[BLOCK];
    const int tid = threadIdx.x;
    const int i = blockIdx.x * BLOCK + tid;

    /* A thread past the end writes a zero, because another thread will read its slot. */
    partial[tid] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads(); /* nobody reads a slot before it is written */

    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (tid < half)
            partial[tid] += partial[tid + half];
        __syncthreads(); /* the next step reads what this one wrote */
    }
    if (tid == 0)
        atomicAdd(result, partial[0]);
}

extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, sizeof(float));
    dot<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(a, b, result, n);
}
