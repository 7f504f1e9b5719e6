// verdict: out_of_bounds
// says: At n=33554432
// says: runs past the end of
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
    cudaMalloc((void **)&d_a, 1 << 20);
    cudaMalloc((void **)&d_b, bytes);
    cudaMalloc((void **)&d_c, bytes);
    cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
    subtract<<<grid, 256>>>(d_a, d_b, d_c, n);
    square<<<grid, 256>>>(d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
