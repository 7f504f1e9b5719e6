// verdict: race
// says: __syncthreads
/* Has no barrier between counting and merging. */

__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
        atomicAdd(&counts[data[i]], 1);
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" void solve(const unsigned char *data, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    histogram<<<(n + 4095) / 4096, 256>>>(data, bins, n);
}
