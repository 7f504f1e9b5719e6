/* One thread for each element.
 * Now:     the grid is rounded up to whole blocks, and a guard stops the spare threads.
 * Predict: each addition loads 8 bytes and stores 4, so the memory sets the speed.
 * Needs:   any n of at least 1. */

__global__ void add(const float *a, const float *b, float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const int block = 256;
    const int grid = (n + block - 1) / block;
    add<<<grid, block>>>(a, b, c, n);
}
