/* A scan in one pass, by decoupled look-back.
 * Before:  one launch read the input to find each tile's sum, and another read it again to scan it.
 * Now:     a block keeps its tile in registers while it learns from earlier blocks what comes
 *          before the tile.
 * Predict: 8 bytes of traffic for each element, which is what a plain copy moves.
 * Needs:   arrays aligned to 16 bytes, as cudaMalloc gives them; any n of at least 1. */

constexpr int BLOCK = 256;
constexpr int WARPS = BLOCK / 32;
constexpr int VECTORS = 8;     /* the int4 loads of one thread */
constexpr int STRIP = 32 * 4;  /* the elements that a warp fetches with one load */
constexpr int TILE = WARPS * VECTORS * STRIP;
constexpr unsigned ALL_LANES = 0xffffffff;

/* Elements i to i + 3, with zeros past the end. i is a multiple of 4. */
__device__ int4 load4(const int *in, int i, int n)
{
    if (i + 3 < n)
        return *reinterpret_cast<const int4 *>(in + i);
    return make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0);
}

__device__ void store4(int *out, int i, int n, int4 v)
{
    if (i + 3 < n) {
        *reinterpret_cast<int4 *>(out + i) = v;
        return;
    }
    if (i < n)
        out[i] = v.x;
    if (i + 1 < n)
        out[i + 1] = v.y;
    if (i + 2 < n)
        out[i + 2] = v.z;
}

__device__ int4 plus(int4 v, int amount)
{
    return make_int4(v.x + amount, v.y + amount, v.z + amount, v.w + amount);
}

/* Every lane gets the sum of all 32 values. */
__device__ int warp_sum(int value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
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

/* Scans a warp's strips in place, as one sequence, and returns their sum. */
__device__ int scan_strips(int4 (&v)[VECTORS])
{
    int carry = 0;
#pragma unroll
    for (int j = 0; j < VECTORS; j++) {
        v[j].y += v[j].x;
        v[j].z += v[j].y;
        v[j].w += v[j].z;
        const int through_lane = warp_scan(v[j].w);
        v[j] = plus(v[j], carry + through_lane - v[j].w);
        carry += __shfl_sync(ALL_LANES, through_lane, 31);
    }
    return carry;
}

__global__ void scan(const int *in, int *out, int n, Status *status, Word *tickets)
{
    __shared__ int ticket, warp_sums[WARPS], before_warp[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

    /* Tiles go to blocks in the order in which they start, whatever their blockIdx. So a block only
     * ever waits for blocks that are already running. */
    if (threadIdx.x == 0)
        ticket = atomicAdd(tickets, 1);
    __syncthreads(); /* nobody may read the ticket before it is drawn */
    const int tile = ticket;
    const int first = tile * TILE + warp * VECTORS * STRIP + lane * 4;

    int4 v[VECTORS];
#pragma unroll
    for (int j = 0; j < VECTORS; j++)
        v[j] = load4(in, first + j * STRIP, n);
    const int of_warp = scan_strips(v);
    if (lane == 0)
        warp_sums[warp] = of_warp;
    __syncthreads(); /* warp 0 must not read a warp's sum before it is written */

    if (warp == 0) {
        const int own = lane < WARPS ? warp_sums[lane] : 0;
        const int through_warp = warp_scan(own);
        const int before_tile = look_back(status, tile, __shfl_sync(ALL_LANES, through_warp, 31));
        if (lane < WARPS)
            before_warp[lane] = before_tile + through_warp - own;
    }
    __syncthreads(); /* no warp may read its offset before warp 0 has written it */

    const int offset = before_warp[warp];
#pragma unroll
    for (int j = 0; j < VECTORS; j++)
        store4(out, first + j * STRIP, n, plus(v[j], offset));
}

extern "C" void solve(const int *in, int *out, int n)
{
    const int tiles = (n - 1) / TILE + 1;
    const size_t bytes = (tiles + 1) * sizeof(Status); /* the last word counts the tickets */
    Status *status;
    cudaMalloc(&status, bytes);
    cudaMemset(status, 0, bytes);
    scan<<<tiles, BLOCK>>>(in, out, n, status, &status[tiles].word);
    cudaFree(status);
}
