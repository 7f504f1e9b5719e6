__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    cudaStream_t s;
    cudaStreamCreate(&s);
    for (int trip = 0; trip < 50; trip++) {
        add<<<(n + 255) / 256, 256, 0, s>>>(a, b, c, n);
        while (cudaStreamQuery(s) == cudaErrorNotReady) {
        }
    }
    cudaStreamDestroy(s);
}
