/* Sorts the n keys of `in` into `out`, smallest first. Keys use all 32 bits, and may repeat.
 * `in` must not change.
 *
 * This version is right, but it sorts by one bit at a time, and so moves every key 32 times.
 * Each pass puts the keys whose bit is 0 before those whose bit is 1, and otherwise keeps their
 * order. A warp takes a tile of TILE adjacent keys. */

constexpr int TILE = 1024;
constexpr unsigned ALL_LANES = 0xffffffff;

__global__ void count_zeros(const unsigned *keys, int *zeros, int n, int bit)
{
    int count = 0;
#pragma unroll 8
    for (int step = 0; step < TILE; step += 32) {
        const int i = blockIdx.x * TILE + step + threadIdx.x;
        count += __popc(__ballot_sync(ALL_LANES, i < n && (keys[i] >> bit & 1) == 0));
    }
    if (threadIdx.x == 0)
        zeros[blockIdx.x] = count;
}

/* Replaces each count by the sum of those before it, and puts the total in counts[length]. One
 * block does it all, which is good enough for a table that is far smaller than the keys. */
__global__ void scan_counts(int *counts, int length)
{
    __shared__ int slice_sums[256];
    const int slice = (length + blockDim.x - 1) / blockDim.x;
    const int begin = threadIdx.x * slice, end = min(begin + slice, length);

    int sum = 0;
    for (int i = begin; i < end; i++)
        sum += counts[i];
    slice_sums[threadIdx.x] = sum;
    __syncthreads(); /* nobody reads a slice's sum before it is written */
    if (begin >= length)
        return;

    int before = 0;
    for (int t = 0; t < threadIdx.x; t++)
        before += slice_sums[t];
    for (int i = begin; i < end; i++) {
        const int count = counts[i];
        counts[i] = before;
        before += count;
    }
    if (end == length)
        counts[length] = before;
}

__global__ void scatter(const unsigned *__restrict__ keys, unsigned *__restrict__ sorted,
                        const int *zeros_before_tile, int n, int bit)
{
    const unsigned lower_lanes = (1u << threadIdx.x) - 1;
    const int all_zeros = zeros_before_tile[gridDim.x];
    int zeros_so_far = zeros_before_tile[blockIdx.x];

    for (int first = blockIdx.x * TILE; first < min((blockIdx.x + 1) * TILE, n); first += 32) {
        const int i = first + threadIdx.x;
        const unsigned key = i < n ? keys[i] : ~0u;
        const bool is_zero = (key >> bit & 1) == 0;
        const unsigned zero_lanes = __ballot_sync(ALL_LANES, is_zero);
        const int zeros_before = zeros_so_far + __popc(zero_lanes & lower_lanes);
        if (i < n)
            sorted[is_zero ? zeros_before : all_zeros + i - zeros_before] = key;
        zeros_so_far += __popc(zero_lanes);
    }
}

extern "C" void solve(const unsigned *in, unsigned *out, int n)
{
    const int tiles = (n + TILE - 1) / TILE;
    unsigned *spare;
    int *zeros;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&zeros, (tiles + 1) * sizeof(int));

    /* The passes write to spare and out in turn, so that the last writes to out. */
    const unsigned *from = in;
    for (int bit = 0; bit < 32; bit++) {
        unsigned *to = bit % 2 == 0 ? spare : out;
        count_zeros<<<tiles, 32>>>(from, zeros, n, bit);
        scan_counts<<<1, 256>>>(zeros, tiles);
        scatter<<<tiles, 32>>>(from, to, zeros, n, bit);
        from = to;
    }

    cudaFree(spare);
    cudaFree(zeros);
}
