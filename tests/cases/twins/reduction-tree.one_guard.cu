// verdict: out_of_bounds
// says: past the end of in
/* Guards the second load by the first one's index. */

constexpr int BLOCK = 256;
constexpr int TILE = 2 * BLOCK;

__global__ void reduce(const int *in, int *sum, int n)
{
    __shared__ int partial[BLOCK];
    const int tid = threadIdx.x;
    const int i = blockIdx.x * TILE + tid;

    const int lower = i < n ? in[i] : 0;
    const int upper = i < n ? in[i + BLOCK] : 0;
    partial[tid] = lower + upper;
    __syncthreads();

    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (tid < stride)
            partial[tid] += partial[tid + stride];
        __syncthreads();
    }
    if (tid == 0)
        atomicAdd(sum, partial[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + TILE - 1) / TILE, BLOCK>>>(in, sum, n);
}
