/* A scan of any length: add up each tile, scan those sums, and then scan each tile.
 * Before:  each of log2(n) launches read and wrote the whole array.
 * Now:     the input is read twice and the output written once. Only one sum for each tile passes
 *          between blocks, and the end of a launch is the barrier that makes it safe to read.
 * Predict: 12 bytes of traffic for each element; 3 launches up to 4,096 x 4,096 elements, then 5.
 * Needs:   arrays aligned to 16 bytes, as cudaMalloc gives them; any n of at least 1. */

constexpr int BLOCK = 256;
constexpr int WARPS = BLOCK / 32;
constexpr int VECTORS = 4;    /* the int4 loads of one thread */
constexpr int STRIP = 32 * 4; /* the elements that a warp fetches with one load */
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

/* A warp takes VECTORS strips that follow each other. This is a thread's place in the first. */
__device__ int first_element()
{
    return blockIdx.x * TILE + threadIdx.x / 32 * VECTORS * STRIP + threadIdx.x % 32 * 4;
}

__global__ void sum_tiles(const int *in, int *tile_sums, int n)
{
    __shared__ int warp_sums[WARPS];
    int own = 0;
#pragma unroll
    for (int j = 0; j < VECTORS; j++) {
        const int4 v = load4(in, first_element() + j * STRIP, n);
        own += v.x + v.y + v.z + v.w;
    }
    const int through_lane = warp_scan(own);
    if (threadIdx.x % 32 == 31)
        warp_sums[threadIdx.x / 32] = through_lane;
    __syncthreads(); /* thread 0 must not read a warp's sum before it is written */

    if (threadIdx.x == 0) {
        int sum = 0;
        for (int warp = 0; warp < WARPS; warp++)
            sum += warp_sums[warp];
        tile_sums[blockIdx.x] = sum;
    }
}

/* through_tile[t] is the sum of tiles 0 to t. `out` may be `in`, since a thread stores only the
 * elements that it has loaded. */
__global__ void scan_tiles(const int *in, int *out, const int *through_tile, int n)
{
    __shared__ int warp_sums[WARPS];
    const int warp = threadIdx.x / 32;
    int offset = blockIdx.x > 0 ? through_tile[blockIdx.x - 1] : 0;

    int4 v[VECTORS];
#pragma unroll
    for (int j = 0; j < VECTORS; j++)
        v[j] = load4(in, first_element() + j * STRIP, n);
    const int of_warp = scan_strips(v);
    if (threadIdx.x % 32 == 0)
        warp_sums[warp] = of_warp;
    __syncthreads(); /* nobody may read a warp's sum before it is written */

    for (int other = 0; other < warp; other++)
        offset += warp_sums[other];
#pragma unroll
    for (int j = 0; j < VECTORS; j++)
        store4(out, first_element() + j * STRIP, n, plus(v[j], offset));
}

static void scan(const int *in, int *out, int n)
{
    const int tiles = (n - 1) / TILE + 1;
    int *tile_sums = nullptr;
    if (tiles > 1) {
        cudaMalloc(&tile_sums, tiles * sizeof(int));
        sum_tiles<<<tiles, BLOCK>>>(in, tile_sums, n);
        scan(tile_sums, tile_sums, tiles); /* the same problem, TILE times smaller */
    }
    scan_tiles<<<tiles, BLOCK>>>(in, out, tile_sums, n);
    cudaFree(tile_sums);
}

extern "C" void solve(const int *in, int *out, int n)
{
    scan(in, out, n);
}
