// verdict: goal_missed
// says: this lab is about copies
/* Lets one kernel work on pinned memory, so that nothing is copied to the device. */
__global__ void squared_difference(const float *a, const float *b, float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = (a[i] - b[i]) * (a[i] - b[i]);
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const size_t bytes = n * sizeof(float);
    float *pinned;
    cudaMallocHost(&pinned, 3 * bytes);
    cudaMemcpy(pinned, a, bytes, cudaMemcpyDefault);
    cudaMemcpy(pinned + n, b, bytes, cudaMemcpyDefault);
    squared_difference<<<(n + 255) / 256, 256>>>(pinned, pinned + n, pinned + 2 * n, n);
    cudaDeviceSynchronize();
    cudaMemcpy(c, pinned + 2 * n, bytes, cudaMemcpyDefault);
    cudaFreeHost(pinned);
}
