/* A radix sort by digits of 8 bits, whose blocks sort their tiles before they store them.
 * Before:  one bit at a time took 32 passes over the keys.
 * Now:     a pass counts each tile's digits, scans the counts, and scatters the keys. A tile is
 *          first put in order in shared memory, so keys with one digit are stored side by side.
 * Predict: 4 passes, each of which reads every key twice and stores it once.
 * Needs:   any n of at least 1. */

#ifndef PER_THREAD
#define PER_THREAD 16
#endif

constexpr int BITS = 8, DIGITS = 1 << BITS;
constexpr int THREADS = DIGITS; /* where a step works on digits, thread d takes digit d */
constexpr int WARPS = THREADS / 32;
constexpr int TILE = THREADS * PER_THREAD;
constexpr unsigned ALL_LANES = 0xffffffff;

__device__ int digit_of(unsigned key, int shift) { return key >> shift & (DIGITS - 1); }

/* Gives each lane the sum of the values of the lanes up to and including itself. */
__device__ int scan_warp(int value)
{
    for (int distance = 1; distance < 32; distance *= 2) {
        const int other = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % 32 >= distance)
            value += other;
    }
    return value;
}

/* Gives each thread the sum of the values of the threads before it. */
__device__ int scan_block(int value)
{
    __shared__ int warp_totals[WARPS];
    const int through_me = scan_warp(value);
    if (threadIdx.x % 32 == 31)
        warp_totals[threadIdx.x / 32] = through_me;
    __syncthreads(); /* nobody reads a total before it is written */
    int before = through_me - value;
    for (int warp = 0; warp < threadIdx.x / 32; warp++)
        before += warp_totals[warp];
    __syncthreads(); /* the next call overwrites the totals */
    return before;
}

/* Step 1: counts[d][tile] is the number of keys in the tile whose digit is d. */
__global__ void count_digits(const unsigned *keys, int *counts, int n, int shift)
{
    __shared__ int histogram[DIGITS];
    histogram[threadIdx.x] = 0;
    __syncthreads(); /* nobody adds to a bin before it is cleared */

    const int end = min((blockIdx.x + 1) * TILE, n);
#pragma unroll 8
    for (int i = blockIdx.x * TILE + threadIdx.x; i < end; i += THREADS)
        atomicAdd(&histogram[digit_of(keys[i], shift)], 1);
    __syncthreads(); /* nobody reads a bin before every key is counted */
    counts[threadIdx.x * gridDim.x + blockIdx.x] = histogram[threadIdx.x];
}

/* Step 2: a warp takes a digit, and finds how many keys have it in earlier tiles, and in all. */
__global__ void scan_counts(const int *__restrict__ counts, int *__restrict__ in_earlier_tiles,
                            int *totals, int tiles)
{
    const int digit = blockIdx.x, lane = threadIdx.x;
    int total = 0;
#pragma unroll 4
    for (int first = 0; first < tiles; first += 32) {
        const int tile = first + lane;
        const int count = tile < tiles ? counts[digit * tiles + tile] : 0;
        const int through_me = scan_warp(count);
        if (tile < tiles)
            in_earlier_tiles[digit * tiles + tile] = total + through_me - count;
        total += __shfl_sync(ALL_LANES, through_me, 31);
    }
    if (lane == 0)
        totals[digit] = total;
}

/* The mask of the lanes whose digit equals mine: each vote rules out those that differ in a bit.
 * __match_any_sync gives the same mask, but takes longer when most of the digits differ. */
__device__ unsigned lanes_with(int digit)
{
    unsigned same = ALL_LANES;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) {
        const bool mine = digit >> bit & 1;
        const unsigned ones = __ballot_sync(ALL_LANES, mine);
        same &= mine ? ones : ~ones;
    }
    return same;
}

/* Counts one key from each lane in `seen`, the warp's own histogram. Returns the key's rank: the
 * number of keys with its digit that came before it in this warp. */
__device__ int rank_in_warp(int digit, int *seen)
{
    const unsigned same = lanes_with(digit);
    const int lower = __popc(same & ((1u << threadIdx.x % 32) - 1));
    const int earlier = seen[digit];
    __syncwarp(); /* nobody changes a count that another lane has still to read */
    if (lower == 0)
        seen[digit] = earlier + __popc(same);
    __syncwarp(); /* the next call reads the new count */
    return earlier + lower;
}

/* Step 3: a block sorts its tile by the digit, and copies each digit's run to its place. */
__global__ void __launch_bounds__(THREADS)
    scatter(const unsigned *keys, unsigned *sorted, const int *in_earlier_tiles, const int *totals,
            int n, int shift)
{
    __shared__ unsigned tile[TILE];
    __shared__ int of_warp[WARPS][DIGITS]; /* first counts, and then places in the tile */
    __shared__ int tile_to_output[DIGITS]; /* what to add to a place in the tile */
    const int warp = threadIdx.x / 32, my_digit = threadIdx.x;
    const int tile_start = blockIdx.x * TILE, length = min(TILE, n - tile_start);

    for (int w = 0; w < WARPS; w++)
        of_warp[w][my_digit] = 0;
    __syncthreads(); /* nobody counts a key before the counts are cleared */

    /* Each warp takes one stretch of the tile from left to right, which keeps the sort stable.
     * Past the end it takes the largest key there is, which sorts last and is never stored. */
    const int stretch = warp * 32 * PER_THREAD;
    unsigned key[PER_THREAD];
    int rank[PER_THREAD];
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        const int i = stretch + 32 * k + threadIdx.x % 32;
        key[k] = i < length ? keys[tile_start + i] : ~0u;
    }
    if (stretch < length)
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++)
            rank[k] = rank_in_warp(digit_of(key[k], shift), of_warp[warp]);
    __syncthreads(); /* nobody reads a warp's counts before they are complete */

    /* In the tile, smaller digits come first, and within a digit, earlier warps. */
    int count = 0;
    for (int w = 0; w < WARPS; w++)
        count += of_warp[w][my_digit];
    int place = scan_block(count);
    tile_to_output[my_digit] =
        scan_block(totals[my_digit]) + in_earlier_tiles[my_digit * gridDim.x + blockIdx.x] - place;
    for (int w = 0; w < WARPS; w++) {
        const int warp_count = of_warp[w][my_digit];
        of_warp[w][my_digit] = place;
        place += warp_count;
    }
    __syncthreads(); /* nobody reads a place before it is written */

    if (stretch < length)
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++)
            tile[of_warp[warp][digit_of(key[k], shift)] + rank[k]] = key[k];
    __syncthreads(); /* nobody reads the tile before all of it is in order */

    for (int i = threadIdx.x; i < length; i += THREADS)
        sorted[i + tile_to_output[digit_of(tile[i], shift)]] = tile[i];
}

extern "C" void solve(const unsigned *in, unsigned *out, int n)
{
    const int tiles = (n + TILE - 1) / TILE;
    unsigned *spare;
    int *counts, *in_earlier_tiles, *totals;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&counts, DIGITS * tiles * sizeof(int));
    cudaMalloc(&in_earlier_tiles, DIGITS * tiles * sizeof(int));
    cudaMalloc(&totals, DIGITS * sizeof(int));

    /* The passes write to spare and out in turn, so that the last writes to out. */
    const unsigned *from = in;
    for (int shift = 0; shift < 32; shift += BITS) {
        unsigned *to = from == spare ? out : spare;
        count_digits<<<tiles, THREADS>>>(from, counts, n, shift);
        scan_counts<<<DIGITS, 32>>>(counts, in_earlier_tiles, totals, tiles);
        scatter<<<tiles, THREADS>>>(from, to, in_earlier_tiles, totals, n, shift);
        from = to;
    }

    cudaFree(spare);
    cudaFree(counts);
    cudaFree(in_earlier_tiles);
    cudaFree(totals);
}
