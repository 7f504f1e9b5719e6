/* *sum = in[0] + ... + in[n - 1].
 * Both are device pointers, n is at least 1, and *sum arrives unwritten.
 * This is right, but its tree is in global memory, and its working threads drift apart. */

constexpr int BLOCK = 256;

__global__ void reduce(const int *in, int *sum, int n, int *scratch)
{
    const int tid = threadIdx.x;
    const int i = blockIdx.x * BLOCK + tid;
    int *partial = scratch + blockIdx.x * BLOCK;

    partial[tid] = i < n ? in[i] : 0;
    __syncthreads(); /* nobody may read a slot before it is written */

    for (int stride = 1; stride < BLOCK; stride *= 2) {
        if (tid % (2 * stride) == 0)
            partial[tid] += partial[tid + stride];
        __syncthreads(); /* the next step reads what this one wrote */
    }
    if (tid == 0)
        atomicAdd(sum, partial[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    const int blocks = (n + BLOCK - 1) / BLOCK;
    int *scratch;
    cudaMalloc(&scratch, sizeof(int) * blocks * BLOCK);
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<blocks, BLOCK>>>(in, sum, n, scratch);
    cudaFree(scratch);
}
