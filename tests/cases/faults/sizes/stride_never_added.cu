__global__ void add(const float *a, const float *b, float *c, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i = gridDim.x * blockDim.x)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    int blocks = (n + 255) / 256;
    add<<<blocks < 2048 ? blocks : 2048, 256>>>(a, b, c, n);
}
