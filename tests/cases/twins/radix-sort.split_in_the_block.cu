// verdict: pass
// A thread for each key. The block sorts its tile by four stable splits, one for each bit.
#define BITS 4
#define DIGITS (1 << BITS)
#define TILE 256

__global__ void count_digits(const unsigned *keys, int *counts, int n, int shift)
{
    __shared__ int bins[DIGITS];
    int lane = threadIdx.x, start = blockIdx.x * TILE;
    if (lane < DIGITS)
        bins[lane] = 0;
    __syncthreads();
    for (int i = start + lane; i < min(start + TILE, n); i += blockDim.x)
        atomicAdd(&bins[keys[i] >> shift & (DIGITS - 1)], 1);
    __syncthreads();
    if (lane < DIGITS)
        counts[lane * gridDim.x + blockIdx.x] = bins[lane];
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
    __shared__ int warp_zeros[TILE / 32], first[DIGITS];
    int t = threadIdx.x, i = blockIdx.x * TILE + t;
    unsigned key = i < n ? keys[i] : 0xffffffff;
    for (int bit = shift; bit < shift + BITS; bit++) {
        bool zero = (key >> bit & 1) == 0;
        unsigned zeros = __ballot_sync(0xffffffff, zero);
        if (t % 32 == 0)
            warp_zeros[t / 32] = __popc(zeros);
        __syncthreads();
        int before = __popc(zeros & ((1u << t % 32) - 1)), all = 0;
        for (int w = 0; w < TILE / 32; w++) {
            before += w < t / 32 ? warp_zeros[w] : 0;
            all += warp_zeros[w];
        }
        tile[zero ? before : all + t - before] = key;
        __syncthreads();
        key = tile[t];
    }
    int digit = key >> shift & (DIGITS - 1);
    if (t == 0 || digit != (tile[t - 1] >> shift & (DIGITS - 1)))
        first[digit] = t;
    __syncthreads();
    if (i < n)
        sorted[places[digit * gridDim.x + blockIdx.x] + t - first[digit]] = key;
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
        count_digits<<<tiles, TILE>>>(from, counts, n, shift);
        scan_counts<<<1, 256>>>(counts, DIGITS * tiles);
        scatter<<<tiles, TILE>>>(from, to, counts, n, shift);
        from = to;
    }
    cudaFree(spare);
    cudaFree(counts);
}
