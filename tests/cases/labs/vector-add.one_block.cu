// expect: goal_missed
// One warp walks the whole vector.
__global__ void kernel(const float *a, const float *b, float *c, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        c[i] = a[i] + b[i];
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    kernel<<<1, 32>>>(a, b, c, n);
}
