__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = c[i] + a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    cudaMemset(c, 0, n);
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
