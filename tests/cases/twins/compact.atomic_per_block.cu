// verdict: race
// says: work them out with a scan
/* Is stable within a tile, but tiles claim space as they arrive. */

constexpr int BLOCK = 256;

/* The inclusive scan of one value from each thread. It is also left in `sums`. */
__device__ int block_scan(int value, int *sums)
{
    int tid = threadIdx.x;
    sums[tid] = value;
    __syncthreads();
    for (int stride = 1; stride < BLOCK; stride *= 2) {
        if (tid >= stride)
            value += sums[tid - stride];
        __syncthreads();
        sums[tid] = value;
        __syncthreads();
    }
    return value;
}

__global__ void compact(const int *in, int *out, int *count, int n, unsigned long long *status)
{
    __shared__ int sums[BLOCK], tile, offset;
    if (threadIdx.x == 0)
        tile = atomicAdd(status + gridDim.x, 1);
    __syncthreads();
    int i = tile * BLOCK + threadIdx.x;
    int value = i < n ? in[i] : 0;
    int through = block_scan(value > 0, sums);
    if (threadIdx.x == BLOCK - 1)
        offset = atomicAdd(count, through);
    __syncthreads();
    if (value > 0)
        out[offset + through - 1] = value;
}

extern "C" void solve(const int *in, int *out, int *count, int n)
{
    int tiles = (n + BLOCK - 1) / BLOCK;
    unsigned long long *status;
    cudaMalloc(&status, (tiles + 1) * 8);
    cudaMemset(status, 0, (tiles + 1) * 8);
    cudaMemset(count, 0, sizeof(int));
    compact<<<tiles, BLOCK>>>(in, out, count, n, status);
    cudaFree(status);
}
