/* It rounds to the nearest value, where the reference rounds down. */
__global__ void count(const uchar3 *in, int *counts, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        atomicAdd(&counts[in[i].x], 1);
        atomicAdd(&counts[in[i].y], 1);
        atomicAdd(&counts[in[i].z], 1);
    }
}

__global__ void spread(const uchar3 *in, uchar3 *out, const int *counts, int n)
{
    __shared__ unsigned char level[256];
    int below = 0;
    for (int value = 0; value <= threadIdx.x; value++)
        below += counts[value];
    level[threadIdx.x] = 255.0f * below / (3 * n) + 0.49f;
    __syncthreads();
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = make_uchar3(level[in[i].x], level[in[i].y], level[in[i].z]);
}

extern "C" void solve(const uchar3 *in, uchar3 *out, int height, int width)
{
    const int n = height * width;
    int *counts;
    cudaMalloc(&counts, 256 * sizeof(int));
    cudaMemset(counts, 0, 256 * sizeof(int));
    count<<<(n + 255) / 256, 256>>>(in, counts, n);
    spread<<<(n + 255) / 256, 256>>>(in, out, counts, n);
    cudaFree(counts);
}
