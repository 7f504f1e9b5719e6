__global__ void number(unsigned *order, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        order[n - 1 - i] = n - 1 - i;
    if (i == n / 2)
        *count = n;
}
__global__ void add(const float *a, const float *b, float *c, const unsigned *order, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[order[i]] = a[order[i]] + b[order[i]];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    unsigned *order;
    int *count, counted;
    cudaMalloc(&order, n * sizeof *order);
    cudaMalloc(&count, sizeof *count);
    number<<<(n + 255) / 256, 256>>>(order, count, n);
    add<<<(n + 255) / 256, 256>>>(a, b, c, order, n);
    cudaMemcpy(&counted, count, sizeof counted, cudaMemcpyDeviceToHost);
    if (counted != n)
        exit(1);
}
