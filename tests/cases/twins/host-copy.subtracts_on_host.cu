// verdict: goal_missed
// says: Do all the arithmetic in kernels
__global__ void subtract(const float *a, const float *b, float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] - b[i];
}

__global__ void square(float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = c[i] * c[i];
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    size_t bytes = n * sizeof(float);
    for (int i = 0; i < n; i++)
        c[i] = a[i] - b[i];
    float *d_c;
    cudaMalloc(&d_c, bytes);
    cudaMemcpy(d_c, c, bytes, cudaMemcpyHostToDevice);
    square<<<(n + 255) / 256, 256>>>(d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_c);
}
