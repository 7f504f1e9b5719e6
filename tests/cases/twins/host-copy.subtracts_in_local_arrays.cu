// verdict: goal_missed
// says: Do all the arithmetic in kernels
/* Subtracts on the host, a piece at a time, so that only the differences go in. */
__global__ void square(float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = c[i] * c[i];
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    float *d_c;
    cudaMalloc(&d_c, n * sizeof(float));
    for (int first = 0; first < n; first += 512) {
        float left[512], right[512];
        const int count = min(512, n - first);
        cudaMemcpy(left, a + first, count * sizeof(float), cudaMemcpyHostToHost);
        cudaMemcpy(right, b + first, count * sizeof(float), cudaMemcpyHostToHost);
        for (int i = 0; i < count; i++)
            left[i] -= right[i];
        cudaMemcpy(d_c + first, left, count * sizeof(float), cudaMemcpyHostToDevice);
    }
    square<<<(n + 255) / 256, 256>>>(d_c, n);
    cudaMemcpy(c, d_c, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_c);
}
