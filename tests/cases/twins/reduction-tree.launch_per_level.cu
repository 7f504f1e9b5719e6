// verdict: pass
/* Stores the blocks' sums and reduces them again, with no atomics. */

constexpr int BLOCK = 128;
constexpr int TILE = 2 * BLOCK;

__global__ void reduce(const int *in, int *sum, int n)
{
    __shared__ int partial[BLOCK];
    const int tid = threadIdx.x;
    const int i = blockIdx.x * TILE + tid;

    const int lower = i < n ? in[i] : 0;
    const int upper = i + BLOCK < n ? in[i + BLOCK] : 0;
    partial[tid] = lower + upper;
    __syncthreads();

    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (tid < stride)
            partial[tid] += partial[tid + stride];
        __syncthreads();
    }
    if (tid == 0)
        sum[blockIdx.x] = partial[0];
}

extern "C" void solve(const int *in, int *sum, int n)
{
    int *scratch;
    cudaMalloc(&scratch, (n / 64 + 8) * sizeof(int));
    int *sums = scratch;
    while (n > TILE) {
        const int blocks = (n + TILE - 1) / TILE;
        reduce<<<blocks, BLOCK>>>(in, sums, n);
        in = sums;
        sums += blocks;
        n = blocks;
    }
    reduce<<<1, BLOCK>>>(in, sum, n);
    cudaFree(scratch);
}
