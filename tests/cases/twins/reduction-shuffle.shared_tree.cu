// verdict: goal_missed
// says: Add up each warp with __shfl_down_sync
/* Has the vector loads, but keeps the tree in shared memory. */

__global__ void reduce(const int *in, int *sum, int n)
{
    int tid = threadIdx.x, thread = blockIdx.x * blockDim.x + tid;
    int own = 0;
    for (int i = thread; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 v = ((const int4 *)in)[i];
        own += v.x + v.y + v.z + v.w;
    }
    if (thread < n % 4)
        own += in[n / 4 * 4 + thread];

    __shared__ int sums[256];
    sums[tid] = own;
    for (int stride = 128; stride > 0; stride /= 2) {
        __syncthreads();
        if (tid < stride)
            sums[tid] += sums[tid + stride];
    }
    if (tid == 0)
        atomicAdd(sum, sums[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + 4095) / 4096, 256>>>(in, sum, n);
}
