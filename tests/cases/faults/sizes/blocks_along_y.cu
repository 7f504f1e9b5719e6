__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.y * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    add<<<dim3(1, (n + 255) / 256), 256>>>(a, b, c, n);
}
