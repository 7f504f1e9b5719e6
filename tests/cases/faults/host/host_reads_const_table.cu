__device__ const int widths[2] = { 256, 128 };
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * widths[n & 1] + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const int threads = widths[n & 1];
    add<<<(n + threads - 1) / threads, threads>>>(a, b, c, n);
}
