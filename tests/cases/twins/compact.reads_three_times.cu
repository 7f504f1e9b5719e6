// verdict: pass
/* Loads each element again after the barrier, and keeps no copy of it. */
constexpr int BLOCK = 256;

__global__ void count_tiles(const int *in, int *counts, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    int kept = __syncthreads_count(i < n && in[i] > 0);
    if (threadIdx.x == 0)
        counts[blockIdx.x] = kept;
}

/* One block turns the counts into offsets, 256 at a time. */
__global__ void scan_counts(int *counts, int length, int *total)
{
    __shared__ int sums[256];
    int t = threadIdx.x, carry = 0;
    for (int first = 0; first < length; first += 256) {
        int own = first + t < length ? counts[first + t] : 0;
        sums[t] = own;
        __syncthreads();
        for (int d = 1; d < 256; d *= 2) {
            int left = t >= d ? sums[t - d] : 0;
            __syncthreads();
            sums[t] += left;
            __syncthreads();
        }
        if (first + t < length)
            counts[first + t] = carry + sums[t] - own;
        carry += sums[255];
        __syncthreads();
    }
    if (t == 0)
        *total = carry;
}

__global__ void scatter(const int *in, const int *offsets, int *out, int n)
{
    __shared__ int of_warp[BLOCK / 32];
    int i = blockIdx.x * BLOCK + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned keepers = __ballot_sync(0xffffffff, i < n && in[i] > 0);
    if (lane == 0)
        of_warp[warp] = __popc(keepers);
    __syncthreads();
    int place = offsets[blockIdx.x] + __popc(keepers & ((1u << lane) - 1));
    for (int w = 0; w < warp; w++)
        place += of_warp[w];
    if (i < n && in[i] > 0)
        out[place] = in[i];
}

extern "C" void solve(const int *in, int *out, int *count, int n)
{
    int tiles = (n + BLOCK - 1) / BLOCK, *counts;
    cudaMalloc(&counts, tiles * sizeof(int));
    count_tiles<<<tiles, BLOCK>>>(in, counts, n);
    scan_counts<<<1, 256>>>(counts, tiles, count);
    scatter<<<tiles, BLOCK>>>(in, counts, out, n);
    cudaFree(counts);
}
