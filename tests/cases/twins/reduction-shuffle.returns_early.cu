// verdict: uninitialised_read
// says: Keep the whole warp in the shuffle
/* Threads past the end leave before the shuffles. */

__device__ int warp_sum(int value)
{
    for (int d = 16; d > 0; d /= 2)
        value += __shfl_down_sync(0xffffffff, value, d);
    return value;
}

__global__ void reduce(const int *in, int *sum, int n)
{
    int tid = threadIdx.x, thread = blockIdx.x * blockDim.x + tid;
    if (thread >= n)
        return;
    int own = 0;
    for (int i = thread; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 v = ((const int4 *)in)[i];
        own += v.x + v.y + v.z + v.w;
    }
    if (thread < n % 4)
        own += in[n / 4 * 4 + thread];

    __shared__ int sums[32];
    own = warp_sum(own);
    if (tid % 32 == 0)
        sums[tid / 32] = own;
    __syncthreads();
    if (tid < 32) {
        own = warp_sum(tid < blockDim.x / 32 ? sums[tid] : 0);
        if (tid == 0)
            atomicAdd(sum, own);
    }
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + 4095) / 4096, 256>>>(in, sum, n);
}
