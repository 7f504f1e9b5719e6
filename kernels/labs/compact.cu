/* Keeps the positive elements, in their order, in one pass.
 * Before:  flags and their scan went through global memory, as arrays as long as the input.
 * Now:     a warp's flags are the bits of a ballot, and counting bits scans them. Tiles learn where
 *          their output starts by decoupled look-back, as in the single-pass scan.
 * Predict: 4 bytes read for each element, and 4 written for each that is kept.
 * Needs:   any n of at least 1. */

constexpr int BLOCK = 256;
constexpr int WARPS = BLOCK / 32;
constexpr int ITEMS = 32; /* the elements of one thread */
constexpr int TILE = BLOCK * ITEMS;
constexpr unsigned ALL_LANES = 0xffffffff;

__device__ bool keep(int value)
{
    return value > 0;
}

/* Every lane gets the sum of all 32 values. */
__device__ int warp_sum(int value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

/* What a tile tells later tiles: a state in the upper 32 bits, and a sum in the lower 32. One store
 * writes both, so nobody can see the state without its sum, and no fence is needed. */
using Word = unsigned long long;
enum State { NOTHING_YET, OWN_SUM, RUNNING_SUM };

/* Hundreds of blocks use the newest few words at once. Giving each word a cache line of its own
 * spreads those accesses over the L2 cache. */
struct alignas(128) Status {
    Word word;
};

__device__ Word pack(State state, int sum)
{
    return (Word)state << 32 | (unsigned)sum;
}

/* Publishes this tile's sum, and returns the sum of all tiles before it. A whole warp calls this,
 * and looks at 32 earlier tiles at a time: lane 0 at the nearest. */
__device__ int look_back(volatile Status *status, int tile, int own_sum)
{
    const int lane = threadIdx.x % 32;
    if (lane == 0)
        status[tile].word = pack(OWN_SUM, own_sum);

    int before = 0;
    unsigned finished = 0; /* a bit for each lane that has found a running sum */
    for (int other = tile - 1 - lane; finished == 0; other -= 32) {
        Word seen = pack(RUNNING_SUM, 0); /* what lies before tile 0 adds up to 0 */
        if (other >= 0) {
            do
                seen = status[other].word;
            while (seen >> 32 == NOTHING_YET);
        }

        /* The nearest running sum already includes every tile beyond it. */
        finished = __ballot_sync(ALL_LANES, seen >> 32 == RUNNING_SUM);
        const bool needed = finished == 0 || lane < __ffs(finished);
        before += warp_sum(needed ? (int)seen : 0);
    }
    if (lane == 0)
        status[tile].word = pack(RUNNING_SUM, before + own_sum);
    return before;
}

__global__ void compact(const int *in, int *out, int *count, int n, Status *status, Word *tickets)
{
    __shared__ int ticket, warp_counts[WARPS], before_tile;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

    /* Tiles go to blocks in the order in which they start, so none waits for one yet to start. */
    if (threadIdx.x == 0)
        ticket = atomicAdd(tickets, 1);
    __syncthreads(); /* nobody may read the ticket before it is drawn */
    const int tile = ticket;

    /* A warp takes ITEMS strips of 32 neighbours. A zero past the end is never kept. */
    const int first = tile * TILE + warp * ITEMS * 32 + lane;
    int values[ITEMS], kept = 0;
#pragma unroll
    for (int j = 0; j < ITEMS; j++)
        values[j] = first + j * 32 < n ? in[first + j * 32] : 0;
#pragma unroll
    for (int j = 0; j < ITEMS; j++)
        kept += keep(values[j]);
    const int of_warp = warp_sum(kept);
    if (lane == 0)
        warp_counts[warp] = of_warp;
    __syncthreads(); /* nobody may read a warp's count before it is written */

    if (warp == 0) {
        const int of_tile = warp_sum(lane < WARPS ? warp_counts[lane] : 0);
        const int before = look_back(status, tile, of_tile);
        if (lane == 0)
            before_tile = before;
        if (lane == 0 && tile == gridDim.x - 1)
            *count = before + of_tile;
    }
    const int before_warp = warp_sum(lane < warp ? warp_counts[lane] : 0);
    __syncthreads(); /* no warp may read the tile's offset before warp 0 has written it */

    int next = before_tile + before_warp;
    const unsigned lower_lanes = (1u << lane) - 1;
#pragma unroll
    for (int j = 0; j < ITEMS; j++) {
        const unsigned keepers = __ballot_sync(ALL_LANES, keep(values[j]));
        if (keep(values[j]))
            out[next + __popc(keepers & lower_lanes)] = values[j];
        next += __popc(keepers);
    }
}

extern "C" void solve(const int *in, int *out, int *count, int n)
{
    const int tiles = (n - 1) / TILE + 1;
    const size_t bytes = (tiles + 1) * sizeof(Status); /* the last word counts the tickets */
    Status *status;
    cudaMalloc(&status, bytes);
    cudaMemset(status, 0, bytes);
    compact<<<tiles, BLOCK>>>(in, out, count, n, status, &status[tiles].word);
    cudaFree(status);
}
