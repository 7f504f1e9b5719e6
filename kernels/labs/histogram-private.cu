/* Each block counts into a histogram of its own, in shared memory.
 * Before:  every byte made an atomic on global memory, and all blocks queued for 256 counters.
 * Now:     a block counts many bytes privately, and adds each of its 256 counts to the result once.
 * Predict: n atomics on shared memory, and at most 256 on global memory for each block.
 * Needs:   `data` aligned to 16 bytes, as cudaMalloc gives it; any n of at least 1. */

constexpr int BINS = 256;
constexpr int BLOCK = 512;
constexpr int LEAST_BYTES = 16384; /* for a block, so that its merge is a small part of its work */
constexpr int MOST_BLOCKS = 1024;  /* enough to fill a large GPU; more would only add merges */

__device__ void count_word(unsigned *counts, unsigned four_bytes)
{
    for (int shift = 0; shift < 32; shift += 8)
        atomicAdd(&counts[four_bytes >> shift & 0xff], 1);
}

__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += BLOCK)
        counts[bin] = 0;
    __syncthreads(); /* no count may be added to a bin that has yet to be cleared */

    /* A uint4 is four unsigned ints, so one load fetches 16 bytes. */
    const uint4 *vectors = reinterpret_cast<const uint4 *>(data);
    const int thread = blockIdx.x * BLOCK + threadIdx.x;
    for (int i = thread; i < n / 16; i += gridDim.x * BLOCK) {
        const uint4 v = vectors[i];
        count_word(counts, v.x);
        count_word(counts, v.y);
        count_word(counts, v.z);
        count_word(counts, v.w);
    }
    if (thread < n % 16) /* the last bytes, which do not fill a uint4 */
        atomicAdd(&counts[data[n - 1 - thread]], 1);
    __syncthreads(); /* no bin may be merged while another warp still counts into it */

    for (int bin = threadIdx.x; bin < BINS; bin += BLOCK)
        if (counts[bin] > 0)
            atomicAdd(&bins[bin], counts[bin]);
}

extern "C" void solve(const unsigned char *data, unsigned *bins, int n)
{
    cudaMemset(bins, 0, BINS * sizeof(unsigned));
    histogram<<<min((n - 1) / LEAST_BYTES + 1, MOST_BLOCKS), BLOCK>>>(data, bins, n);
}
