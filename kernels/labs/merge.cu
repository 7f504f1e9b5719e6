/* The output is cut into equal tiles, and a block merges each tile in shared memory.
 * Before:  every element was placed by a binary search in global memory, and stored on its own.
 * Now:     global memory is searched once for each tile. A block loads exactly the inputs of its
 *          tile, each thread merges a few outputs in order, and the tile is stored as a whole.
 * Predict: little over 1 load for each output, down from about log2(n); coalesced stores.
 * Needs:   a and b sorted in rising order; any m and n. Of equal values, those from a go first. */

constexpr int BLOCK = 256;
constexpr int ITEMS = 15; /* outputs per thread; odd, so that lanes write to different banks */
constexpr int TILE = BLOCK * ITEMS;
constexpr int SEARCH_BLOCK = 32; /* small, so that the few searching threads reach every SM */

/* The co-rank of k: how many of the first k outputs come from a. */
__device__ int co_rank(int k, const int *a, int m, const int *b, int n)
{
    int low = max(0, k - n), high = min(k, m);
    while (low < high) {
        const int i = low + (high - low) / 2;
        if (a[i] <= b[k - i - 1])
            low = i + 1; /* a[i] goes before the last element taken from b, so i is too few */
        else
            high = i;
    }
    return low;
}

/* A search is a long chain of loads that each wait for DRAM. In a kernel of their own, all the
 * searches wait at the same time, and no block that could be merging waits with them. */
__global__ void find_splits(const int *a, const int *b, int *splits, int m, int n, int tiles)
{
    const int tile = blockIdx.x * blockDim.x + threadIdx.x;
    if (tile <= tiles)
        splits[tile] = co_rank(min(tile * TILE, m + n), a, m, b, n);
}

__global__ void merge_tiles(const int *a, const int *b, const int *splits, int *c, int total)
{
    /* The tile's part of a, then its part of b. The merge looks ahead to the cell after each
     * part, so the array has one to spare. */
    __shared__ int tile[TILE + 1];
    const int first = blockIdx.x * TILE, count = min(TILE, total - first);
    const int a_first = splits[blockIdx.x], a_count = splits[blockIdx.x + 1] - a_first;
    const int b_first = first - a_first;

    int items[ITEMS];
#pragma unroll
    for (int step = 0; step < ITEMS; step++) {
        const int k = step * BLOCK + threadIdx.x;
        const int *source = k < a_count ? a + a_first + k : b + b_first + (k - a_count);
        items[step] = k < count ? *source : 0;
    }
#pragma unroll
    for (int step = 0; step < ITEMS; step++)
        tile[step * BLOCK + threadIdx.x] = items[step];
    if (threadIdx.x == 0)
        tile[TILE] = 0;
    __syncthreads(); /* a thread searches and merges values that other threads loaded */

    /* i and j are the places in the tile of the next values from a and from b. */
    const int own_first = threadIdx.x * ITEMS;
    if (own_first < count) {
        int i = co_rank(own_first, tile, a_count, tile + a_count, count - a_count);
        int j = a_count + own_first - i;
        int next_a = tile[i], next_b = tile[j];
#pragma unroll
        for (int step = 0; step < ITEMS; step++) {
            const bool takes_a = i < a_count && (j >= count || next_a <= next_b);
            items[step] = takes_a ? next_a : next_b;
            if (takes_a)
                next_a = tile[++i];
            else
                next_b = tile[++j];
        }
    }
    __syncthreads(); /* nobody may overwrite the inputs while a slower warp still merges them */

#pragma unroll
    for (int step = 0; step < ITEMS; step++)
        tile[own_first + step] = items[step];
    __syncthreads(); /* a thread stores outputs that other threads merged */

#pragma unroll
    for (int step = 0; step < ITEMS; step++) {
        const int k = step * BLOCK + threadIdx.x;
        if (k < count)
            c[first + k] = tile[k];
    }
}

extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    const int tiles = (m + n + TILE - 1) / TILE;
    int *splits;
    cudaMalloc(&splits, (tiles + 1) * sizeof(int));
    find_splits<<<tiles / SEARCH_BLOCK + 1, SEARCH_BLOCK>>>(a, b, splits, m, n, tiles);
    merge_tiles<<<tiles, BLOCK>>>(a, b, splits, c, m + n);
    cudaFree(splits);
}
