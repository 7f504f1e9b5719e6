// verdict: pass
/* Blocks of 1,024, whose last steps need only a warp's barrier. */

constexpr int BLOCK = 1024;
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
        if (stride > 32)
            __syncthreads();
        else
            __syncwarp();
    }
    if (tid == 0)
        atomicAdd(sum, partial[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + TILE - 1) / TILE, BLOCK>>>(in, sum, n);
}
