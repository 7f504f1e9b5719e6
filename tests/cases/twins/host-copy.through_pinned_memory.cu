// verdict: goal_missed
// says: let cudaMemcpy work straight from a and b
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
    int grid = (n + 255) / 256;
    float *d_a, *d_b, *d_c;
    cudaMalloc((void **)&d_a, bytes);
    cudaMalloc((void **)&d_b, bytes);
    cudaMalloc((void **)&d_c, bytes);
    float *staged;
    cudaMallocHost(&staged, bytes);
    cudaMemcpy(staged, a, bytes, cudaMemcpyHostToHost);
    cudaMemcpyAsync(d_a, staged, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
    subtract<<<grid, 256>>>(d_a, d_b, d_c, n);
    square<<<grid, 256>>>(d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
    cudaFreeHost(staged);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
