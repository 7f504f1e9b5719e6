/* A work-efficient scan of each row, by one block.
 * Before:  Kogge-Stone ran over every element, with 8 additions for each and 18 barriers for 256.
 * Now:     each thread scans a run of 8 neighbours alone. Only the runs' sums take part in
 *          Kogge-Stone, which is done with shuffles.
 * Predict: about 2 stores to shared memory for each element, and 3 barriers for 1,024 elements.
 * Needs:   any rows and cols of at least 1. */

constexpr int BLOCK = 128;
constexpr int WARPS = BLOCK / 32;
constexpr int ITEMS = 8; /* the length of one thread's run */
constexpr int TILE = BLOCK * ITEMS;
constexpr unsigned ALL_LANES = 0xffffffff;

/* Runs start 8 words apart, so the lanes of a warp would meet in 4 banks. An unused word after
 * every 32 spreads them over all the banks. */
__device__ int padded(int i)
{
    return i + i / 32;
}

/* Kogge-Stone across a warp: each lane gets the sum of the values up to and including its own. */
__device__ int warp_scan(int value)
{
    for (int distance = 1; distance < 32; distance *= 2) {
        const int below = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % 32 >= distance)
            value += below;
    }
    return value;
}

__global__ void scan_rows(const int *in, int *out, int cols)
{
    __shared__ int tile[TILE + TILE / 32], warp_sums[WARPS];
    const int tid = threadIdx.x, lane = tid % 32, warp = tid / 32;
    in += (size_t)blockIdx.x * cols;
    out += (size_t)blockIdx.x * cols;

    int carry = 0; /* the sum of the row's earlier tiles */
    for (int first = 0; first < cols; first += TILE) {
        /* Neighbouring lanes load neighbouring elements, and the tile hands them out as runs. */
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            const int i = j * BLOCK + tid;
            tile[padded(i)] = first + i < cols ? in[first + i] : 0;
        }
        __syncthreads(); /* a run is loaded by other threads than the one that scans it */

        int run[ITEMS], of_run = 0;
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            of_run += tile[padded(tid * ITEMS + j)];
            run[j] = of_run;
        }
        const int through_lane = warp_scan(of_run);
        if (lane == 31)
            warp_sums[warp] = through_lane;
        __syncthreads(); /* nobody may read a warp's sum before it is written */

        int offset = carry + through_lane - of_run;
        for (int other = 0; other < WARPS; other++) {
            offset += other < warp ? warp_sums[other] : 0;
            carry += warp_sums[other];
        }
#pragma unroll
        for (int j = 0; j < ITEMS; j++)
            tile[padded(tid * ITEMS + j)] = offset + run[j];
        __syncthreads(); /* a run is stored by other threads than the one that scanned it */

        /* No barrier need follow: in the next tile a thread refills the slots that it reads here. */
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            const int i = j * BLOCK + tid;
            if (first + i < cols)
                out[first + i] = tile[padded(i)];
        }
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, BLOCK>>>(in, out, cols);
}
