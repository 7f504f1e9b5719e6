typedef float (*Operation)(float, float);
__device__ float plus(float x, float y) { return x + y; }
__device__ Operation chosen = plus;
__global__ void add(const float *a, const float *b, float *c, Operation op, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = op(a[i], b[i]);
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    Operation op;
    cudaMemcpyFromSymbol(&op, chosen, sizeof op);
    add<<<(n + 255) / 256, 256>>>(a, b, c, op, n);
}
