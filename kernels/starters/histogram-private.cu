/* bins[v] = how many of the n bytes of `data` equal v, for v from 0 to 255.
 * Both are device pointers, n is at least 1, and `bins` arrives unwritten.
 * This is right, but every byte makes an atomic on global memory. */

constexpr int BINS = 256;
constexpr int BLOCK = 256;

__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    /* Your turn:
     *   1. clear a histogram in shared memory;
     *   2. count many bytes into it;
     *   3. add its counts to `bins`. */
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        atomicAdd(&bins[data[i]], 1);
}

extern "C" void solve(const unsigned char *data, unsigned *bins, int n)
{
    cudaMemset(bins, 0, BINS * sizeof(unsigned));
    histogram<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(data, bins, n);
}
