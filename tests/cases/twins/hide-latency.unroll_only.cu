// verdict: goal_missed
// says: Load a whole batch into variables first
/* Unrolls the loop, and leaves each load behind the store before it. */
__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    const int stride = gridDim.x * blockDim.x;
#pragma unroll 8
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = a * x[i] + y[i];
}
