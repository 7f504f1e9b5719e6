#if __CUDA_ARCH__ >= 700
constexpr int THREADS = 256;
#else
constexpr int THREADS = 128;
#endif
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    add<<<(n + THREADS - 1) / THREADS, THREADS>>>(a, b, c, n);
}
