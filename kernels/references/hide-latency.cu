/* y = a * x + y, the plain way: a thread for each element. */

__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    const int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = a * x[i] + y[i];
}

extern "C" void solve(float a, const float *x, float *y, int n)
{
    scale_and_add<<<(n + 255) / 256, 256>>>(a, x, y, n);
}
