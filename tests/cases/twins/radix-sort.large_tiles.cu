// verdict: pass
// Digits of 4 bits, in tiles of 8,192 keys.
#define BITS 4
#define DIGITS (1 << BITS)
#define TILE 8192

__global__ void count_digits(const unsigned *keys, int *counts, int n, int shift)
{
    __shared__ int bins[DIGITS];
    int lane = threadIdx.x, start = blockIdx.x * TILE;
    for (int d = lane; d < DIGITS; d += blockDim.x)
        bins[d] = 0;
    __syncthreads();
    for (int i = start + lane; i < min(start + TILE, n); i += blockDim.x)
        atomicAdd(&bins[keys[i] >> shift & (DIGITS - 1)], 1);
    __syncthreads();
    for (int d = lane; d < DIGITS; d += blockDim.x)
        counts[d * gridDim.x + blockIdx.x] = bins[d];
}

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

__global__ void scatter(const unsigned *keys, unsigned *sorted, const int *places, int n, int shift)
{
    __shared__ unsigned tile[TILE];
    __shared__ int next[DIGITS], offset[DIGITS];
    int lane = threadIdx.x, start = blockIdx.x * TILE, length = min(TILE, n - start);
    if (lane == 0)
        for (int digit = 0, before = 0; digit < DIGITS; digit++) {
            const int *place = places + digit * gridDim.x + blockIdx.x;
            next[digit] = before;
            offset[digit] = place[0] - before;
            before += place[1] - place[0];
        }
    __syncwarp();
    for (int step = 0; step < length; step += 32) {
        unsigned active = __ballot_sync(0xffffffff, step + lane < length);
        if (step + lane < length) {
            unsigned key = keys[start + step + lane];
            int digit = key >> shift & (DIGITS - 1);
            unsigned same = __match_any_sync(active, digit);
            int lower = __popc(same & ((1u << lane) - 1));
            tile[next[digit] + lower] = key;
            __syncwarp(active);
            if (lower == 0)
                next[digit] += __popc(same);
        }
        __syncwarp();
    }
    for (int i = lane; i < length; i += 32)
        sorted[offset[tile[i] >> shift & (DIGITS - 1)] + i] = tile[i];
}

extern "C" void solve(const unsigned *in, unsigned *out, int n)
{
    int tiles = (n + TILE - 1) / TILE, *counts;
    unsigned *spare;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&counts, (DIGITS * tiles + 1) * sizeof(int));
    const unsigned *from = in;
    for (int shift = 0; shift < 32; shift += BITS) {
        unsigned *to = from == spare ? out : spare;
        count_digits<<<tiles, 32>>>(from, counts, n, shift);
        scan_counts<<<1, 256>>>(counts, DIGITS * tiles);
        scatter<<<tiles, 32>>>(from, to, counts, n, shift);
        from = to;
    }
    cudaFree(spare);
    cudaFree(counts);
}
