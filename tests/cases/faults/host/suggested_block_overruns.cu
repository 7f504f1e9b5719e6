__global__ void dot(const float *a, const float *b, float *out, int n)
{
    __shared__ float part[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads();
    for (int h = blockDim.x / 2; h > 0; h /= 2) {
        if (t < h)
            part[t] += part[t + h];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(out, part[0]);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    int fewest_blocks, threads;
    cudaOccupancyMaxPotentialBlockSize(&fewest_blocks, &threads, dot);
    cudaMemset(result, 0, sizeof(float));
    dot<<<(n + threads - 1) / threads, threads>>>(a, b, result, n);
}
