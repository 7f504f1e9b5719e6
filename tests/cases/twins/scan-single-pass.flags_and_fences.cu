// verdict: pass
/* Keeps the state apart from the sums, with fences between them. */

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

struct Status {
    int state, own, running;
};

__device__ int look_back(volatile Status *status, int tile, int own)
{
    status[tile].own = own;
    __threadfence();
    status[tile].state = 1;
    int before = 0;
    for (int other = tile - 1; other >= 0; other--) {
        int state;
        do
            state = status[other].state;
        while (state == 0);
        __threadfence();
        if (state == 2) {
            before += status[other].running;
            break;
        }
        before += status[other].own;
    }
    status[tile].running = before + own;
    __threadfence();
    status[tile].state = 2;
    return before;
}

__global__ void scan(const int *in, int *out, int n, Status *status)
{
    __shared__ int sums[BLOCK], tile, offset;
    if (threadIdx.x == 0)
        tile = atomicAdd(&status[gridDim.x].state, 1);
    __syncthreads();
    int i = tile * BLOCK + threadIdx.x;
    int value = block_scan(i < n ? in[i] : 0, sums);
    if (threadIdx.x == BLOCK - 1)
        offset = look_back(status, tile, value);
    __syncthreads();
    if (i < n)
        out[i] = offset + value;
}

extern "C" void solve(const int *in, int *out, int n)
{
    int tiles = (n + BLOCK - 1) / BLOCK;
    Status *status;
    cudaMalloc(&status, (tiles + 1) * sizeof(Status));
    cudaMemset(status, 0, (tiles + 1) * sizeof(Status));
    scan<<<tiles, BLOCK>>>(in, out, n, status);
    cudaFree(status);
}
