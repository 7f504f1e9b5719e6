/* A sum that spends its time reading, and almost none combining.
 * Before:  a block ran a whole tree, with a barrier at each level, for a few hundred elements.
 * Now:     a thread first adds up 32 elements alone, loading 16 bytes at a time. The lanes of a
 *          warp then combine their sums with shuffles, and only the warps meet in shared memory.
 * Predict: one barrier and one atomic for each block of 8,192 elements.
 * Needs:   `in` aligned to 16 bytes, as cudaMalloc gives it; any n of at least 1. */

constexpr int BLOCK = 256;
constexpr int WARPS = BLOCK / 32;
constexpr int VECTORS = 8; /* the int4 loads of one thread */
constexpr int TILE = BLOCK * VECTORS * 4;
constexpr unsigned ALL_LANES = 0xffffffff;

/* Lane 0 gets the sum of all 32 values. Every lane must call this. */
__device__ int warp_sum(int value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(ALL_LANES, value, distance);
    return value;
}

/* This thread's share of a tile, of which only `length` elements may exist. */
__device__ int thread_sum(const int *tile, int length)
{
    int sum = 0;
    if (length >= TILE) {
        /* No guard stands between these loads, so several are in flight at once. */
        const int4 *vectors = reinterpret_cast<const int4 *>(tile);
#pragma unroll
        for (int j = 0; j < VECTORS; j++) {
            const int4 v = vectors[j * BLOCK + threadIdx.x];
            sum += v.x + v.y + v.z + v.w;
        }
    } else {
        /* Only the last block comes here, so its speed does not matter. */
        for (int i = threadIdx.x; i < length; i += BLOCK)
            sum += tile[i];
    }
    return sum;
}

__global__ void reduce(const int *in, int *sum, int n)
{
    __shared__ int warp_sums[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int first = blockIdx.x * TILE;

    const int of_warp = warp_sum(thread_sum(in + first, n - first));
    if (lane == 0)
        warp_sums[warp] = of_warp;
    __syncthreads(); /* warp 0 must not read a warp's sum before it is written */

    if (warp == 0) {
        const int of_block = warp_sum(lane < WARPS ? warp_sums[lane] : 0);
        if (lane == 0)
            atomicAdd(sum, of_block);
    }
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n - 1) / TILE + 1, BLOCK>>>(in, sum, n);
}
