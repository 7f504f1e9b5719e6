__global__ void add(const float *a, const float *b, float *c, int n)
{
    long long block = blockIdx.x, blocks = gridDim.x;
    int first = block * n / blocks;
    int last = (block + 1) * n / blocks;
    for (int i = first + threadIdx.x; i < last; i += blockDim.x)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
