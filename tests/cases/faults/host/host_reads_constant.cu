__constant__ int width = 256;
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * width + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const int threads = width;
    add<<<(n + 255) / 256, threads>>>(a, b, c, n);
}
