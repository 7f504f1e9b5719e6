// verdict: goal_missed
// says: Let neighbouring threads take neighbouring bytes
/* Each thread counts 16 neighbouring bytes, one at a time. */

__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    int first = (blockIdx.x * 256 + threadIdx.x) * 16;
    for (int i = first; i < min(first + 16, n); i++)
        atomicAdd(&counts[data[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" void solve(const unsigned char *data, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    histogram<<<(n + 4095) / 4096, 256>>>(data, bins, n);
}
