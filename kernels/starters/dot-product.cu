/* *result = a[0] * b[0] + ... + a[n - 1] * b[n - 1].
 * All three are device pointers, n is at least 1, and *result arrives unwritten. */

#define BLOCK 256

__global__ void dot(const float *a, const float *b, float *result, int n)
{
    /* Your turn:
     *   1. each thread puts its product, or 0 past the end, in a __shared__ array;
     *   2. the block adds that array up;
     *   3. one thread adds the block's sum to *result. */
}

extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, sizeof(float));
    dot<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(a, b, result, n);
}
