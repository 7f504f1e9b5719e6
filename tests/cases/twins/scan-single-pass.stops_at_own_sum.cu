// verdict: race
// says: every state that ends the wait is handled
/* Takes whatever its neighbour has published to be a running sum. */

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

/* One thread calls this. It publishes the tile's sums, and returns the sum of earlier tiles. */
__device__ int look_back(volatile unsigned long long *status, int tile, int own)
{
    status[tile] = 1ull << 32 | (unsigned)own;
    int before = 0;
    for (int other = tile - 1; other >= 0; other--) {
        unsigned long long seen;
        do
            seen = status[other];
        while (seen >> 32 == 0);
        before += (int)seen;
        break;
    }
    status[tile] = 2ull << 32 | (unsigned)(before + own);
    return before;
}

__global__ void scan(const int *in, int *out, int n, unsigned long long *status)
{
    __shared__ int sums[BLOCK], tile, offset;
    if (threadIdx.x == 0)
        tile = atomicAdd(status + gridDim.x, 1);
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
    unsigned long long *status;
    cudaMalloc(&status, (tiles + 1) * 8);
    cudaMemset(status, 0, (tiles + 1) * 8);
    scan<<<tiles, BLOCK>>>(in, out, n, status);
    cudaFree(status);
}
